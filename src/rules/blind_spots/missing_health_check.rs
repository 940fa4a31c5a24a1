//! A custom kind that Argo CD cannot see, because no check judges it.

use rustc_hash::FxHashSet;

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::{StatusSchema, starter_check};
use crate::knowledge;
use crate::manifest::{Kind, Label, Resource};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, Task};
use crate::text;

enum Readiness {
    /// By this evidence.
    Reported(String, Option<Label>),
    Unknown,
}

/// `None` for a kind that has nothing to check.
fn readiness(target: &Target<'_>, group_kind: &str, crd: Option<&Resource>) -> Option<Readiness> {
    let (group, kind) = group_kind.split_once('/').filter(|(group, kind)| !group.is_empty() && !kind.is_empty())?;
    // Application has a rule of its own, and Argo CD does not judge itself.
    if matches!(Kind::of(group, kind), Kind::Application | Kind::ArgoCd) {
        return None;
    }
    let schema = crd.map(StatusSchema::of);
    match (
        knowledge::bundled_since(group, kind),
        target.settings.knowledge.reports_readiness(group_kind),
        schema.and_then(StatusSchema::reports_readiness),
    ) {
        (Some(since), ..) => Some(Readiness::Reported(
            format!("Argo CD bundles one only from {since}, and this is {}", target.version()),
            None,
        )),
        (_, Some(false), _) | (_, None, Some(false)) => None,
        (_, _, Some(true)) => {
            let (name, field) = schema?.readiness_field()?;
            Some(Readiness::Reported(
                format!("It reports readiness in `status.{name}`"),
                Some(crd?.label(field, "the kind reports readiness here")),
            ))
        }
        (_, Some(true), _) => Some(Readiness::Reported("It is known to report readiness".to_owned(), None)),
        (None, None, None) => Some(Readiness::Unknown),
    }
}

fn help(group_kind: &str, crd: Option<&Resource>) -> String {
    let starter = starter_check(group_kind, crd.map(StatusSchema::of));
    format!(
        "Add a check to the `data` of argocd-cm, such as:\n{starter}\nIf you have one, pass argocd-cm with `--context`."
    )
}

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let is_seen = |task: &&Task<'_>| {
        task.is_waited_on || !(task.ignores_health || task.annotations.is_hook || task.annotations.is_skipped)
    };
    let mut unchecked: Vec<&Task<'_>> =
        target.tasks.iter().filter(|task| task.is_custom && !task.check.exists()).filter(is_seen).collect();
    unchecked.sort_by_key(|task| &task.resource.group_kind);
    for instances in unchecked.chunk_by(|one, other| one.resource.group_kind == other.resource.group_kind) {
        let group_kind = &*instances[0].resource.group_kind;
        let crd = target.cluster.crd(group_kind);
        let Some(readiness) = readiness(target, group_kind, crd) else { continue };
        let help = help(group_kind, crd);
        for task in instances {
            out.report(Effect::BlindSpot, instance(task, &readiness, &help));
        }
    }
    unused_crds(target, out);
}

fn instance(task: &Task<'_>, readiness: &Readiness, help: &str) -> FindingBuilder {
    let (resource, group_kind) = (task.resource, &*task.resource.group_kind);
    let is_reported = matches!(readiness, Readiness::Reported(..));
    let severity = if is_reported || task.is_waited_on { Severity::Warning } else { Severity::Note };
    let primary = resource.label(resource.root().get("kind"), "invisible to Argo CD: neither Progressing nor Healthy");
    let gate = if task.is_waited_on {
        format!("{} does not wait for {task}, and the", task.step_name())
    } else {
        "The".to_owned()
    };
    let builder = FindingBuilder::new(severity, format!("{group_kind} has no health check"), primary)
        .help(help)
        .cause(group_kind);
    match readiness {
        Readiness::Reported(evidence, label) => builder.because(format!("{evidence}.")).related(label.clone()),
        Readiness::Unknown => builder.because("Nothing says whether it reports readiness.").help(format!(
            "If it has nothing to check, say so in synclint.yaml:\n  facts: {{readiness: {{none: [{group_kind}]}}}}"
        )),
    }
    .because(format!("{gate} application stays green if {task} fails."))
}

fn unused_crds(target: &Target<'_>, out: &mut Reporter<'_>) {
    let mut used: Option<FxHashSet<&str>> = None;
    let mut kinds: Vec<(bool, String, &Task<'_>)> = Vec::new();
    for crd in target.of_kind(Kind::CustomResourceDefinition) {
        let group_kind = crd.resource.defined_kind();
        let used = used.get_or_insert_with(|| target.tasks.iter().map(|task| &*task.resource.group_kind).collect());
        if !used.contains(group_kind.as_str()) && !target.checks.for_kind(&group_kind).exists() {
            kinds.extend(
                readiness(target, &group_kind, Some(crd.resource))
                    .map(|readiness| (matches!(readiness, Readiness::Unknown), group_kind, crd)),
            );
        }
    }
    kinds.sort_by(|one, other| (one.0, &one.1).cmp(&(other.0, &other.1)));
    let Some((is_unknown, first, crd)) = kinds.first() else { return };
    let only_crds = target.tasks.iter().all(|task| task.resource.kind == Kind::CustomResourceDefinition);
    let names = text::list(kinds.iter().map(|(_, kind, _)| kind), 2);
    let title = format!("{names} {} no health check", if kinds.len() == 1 { "has" } else { "have" });
    let label = |crd: &Task<'_>| {
        crd.resource.label(crd.resource.spec().at("names.kind"), "objects of this kind are invisible to Argo CD")
    };
    let builder = FindingBuilder::new(
        if only_crds && !is_unknown { Severity::Warning } else { Severity::Note },
        title,
        label(crd),
    )
    .related(kinds[1..].iter().map(|(.., other)| label(other)))
    .because(
        "The application holds the CRD but no such object. Wherever one is synced, no wave waits for it and its \
             application stays green if it fails.",
    )
    .help(help(first, Some(crd.resource)));
    out.report(Effect::BlindSpot, builder);
}
