//! A claim that waits for a pod, in a step that the pod's own step waits for.

use std::path::Path;

use crate::catalog::Severity;
use crate::fleet::Grouping;
use crate::health::Health;
use crate::knowledge::BindingMode;
use crate::manifest::{Kind, Label};
use crate::model::storage::{Claim, Class};
use crate::model::{App, Member, Provenance, Start, Symptom};
use crate::rules::order::moves;
use crate::rules::{FindingBuilder, Reporter};

const PENDING: Symptom = Symptom::Stays(Health::Progressing);

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for claim in app.of_kind(Kind::PersistentVolumeClaim).filter(|claim| claim.position.is_some()) {
        let class = app.cluster.class_of(Claim(claim.resource.root()));
        let may_wait = matches!(class, Class::Unknown | Class::Known { mode: BindingMode::WaitForFirstConsumer, .. });
        if !may_wait || app.cluster.binds_without_pod(claim.resource, claim.namespace) {
            continue;
        }
        match app.uses_of(claim).into_iter().find(|using| matches!(using.start, Start::AtOnce)) {
            Some(first) => {
                let consumer = &app.members[first.member];
                let is_child = matches!(consumer.resource.kind, Kind::Application | Kind::ApplicationSet);
                if consumer.is_later_than(claim) && (is_child || app.foreign_uses_of(claim, true).is_none()) {
                    out.stuck(claim, PENDING, in_application(app, claim, &class, consumer, &first.label));
                }
            }
            None => in_sibling_folder(app, claim, &class, out),
        }
    }
}

fn in_application(
    app: &App<'_>,
    claim: &Member<'_>,
    class: &Class,
    consumer: &Member<'_>,
    mount: &Label,
) -> FindingBuilder {
    let (early, late) = (claim.step_name(), consumer.step_name());
    let is_certain = matches!(class, Class::Known { .. }) && !app.input.unread_names(&claim.resource.name);
    let title = format!("{claim} is applied before {consumer}, the first to mount it");
    let draft = FindingBuilder::new(
        Severity::error_if(is_certain),
        title,
        claim.order_label(consumer, format!("applied in {early}")),
    )
    .related([
        consumer.order_label(claim, format!("not applied until {late}")),
        Label { message: "mounts the claim".into(), ..mount.clone() },
    ])
    .help(moves::advice(claim, consumer))
    .fix(moves::into_step_of(claim, consumer));
    explain_class(draft, claim, class).because(format!(
        "On a first sync, {early} then waits for the claim, which waits for a pod of {consumer}, which is in {late}."
    ))
}

pub(super) fn binds_late(draft: FindingBuilder, class: &str, provenance: &Provenance) -> FindingBuilder {
    draft
        .because(format!("Its class `{class}` binds only when a pod mounts it, as {} says.", provenance.source))
        .with_provenance(provenance, "binds only for a pod")
}

fn explain_class(draft: FindingBuilder, claim: &Member<'_>, class: &Class) -> FindingBuilder {
    if let Class::Known { name, provenance, .. } = class {
        return binds_late(draft, name, provenance);
    }
    let (which, settle) = match Claim(claim.resource.root()).class_name() {
        Some(name) => (format!("its class `{name}`"), format!("pass `--storage-class {name}=Immediate`, or name the cluster with `--cluster`.")),
        None => ("the default class".to_owned(), "name the cluster with `--cluster`, or put this in synclint.yaml:\n  defaultStorageClass: standard\n  storageClasses: {standard: Immediate}".to_owned()),
    };
    draft
        .because(format!(
            "Nothing says how {which} binds; many bind only when a pod mounts the claim (WaitForFirstConsumer)."
        ))
        .help(format!("If the class binds at once, {settle}"))
}

/// Folders were taken for applications; were two of them one, the sync would deadlock.
fn in_sibling_folder(app: &App<'_>, claim: &Member<'_>, class: &Class, out: &mut Reporter<'_, '_>) {
    let parent = Path::new(&app.input.path).parent().unwrap_or(Path::new(""));
    let uses = app
        .foreign_uses_of(claim, false)
        .filter(|_| app.input.grouping == Grouping::GuessedDirectory)
        .unwrap_or_default();
    let Some(first) = uses
        .iter()
        .filter(|foreign| foreign.guessed_folder.as_ref().is_some_and(|folder| Path::new(folder).starts_with(parent)))
        .min_by_key(|foreign| foreign.position)
    else {
        return;
    };
    let (Some(late), Some(folder), Some(outcome)) = (
        first.position.filter(|late| Some(*late) > claim.position),
        &first.guessed_folder,
        app.outcome(claim, PENDING, true),
    ) else {
        return;
    };
    let consumer = &first.resource;
    let draft = FindingBuilder::new(
        Severity::Warning,
        format!("{claim} is in an earlier step than {consumer}, which mounts it from another folder"),
        claim.step_label(format!("applied in {}", claim.step_name())),
    )
    .related([consumer.label(consumer.tree().node(first.field), format!("mounts it in {late}"))]);
    let draft = explain_class(draft, claim, class)
        .because(format!(
            "This assumes that the folders `{}` and `{}` are synced as one application.",
            last_name(&app.input.path),
            last_name(folder)
        ))
        .help(format!(
            "Put the claim in {late}. Or say what one application is, with `--app-per arg` or `--app-per dir`."
        ));
    out.with_outcome(claim, outcome, draft);
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
