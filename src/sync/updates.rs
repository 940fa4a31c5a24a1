//! What it takes to apply an object that is live already: a patch, a refusal, or a deletion first.
//!
//! Mirrors `applyObject` in `gitops-engine/pkg/sync/sync_context.go` of Argo CD 3.6, and what kubectl 1.34 does under
//! `--force`.

use rustc_hash::FxHashSet;

use super::objections;
use crate::api::Method;
use crate::api::updates::{Difference, Immutable, Reason, Update, broken_transitions, immutable_fields};
use crate::cluster::storage;
use crate::controllers::{Live, claims};
use crate::fact::{Fact, Provenance, Unknown};
use crate::fault::{Cause, Fault, Status, Symptom};
use crate::kinds::Pvc;
use crate::manifest::Kind;
use crate::target::{Target, Task};
use crate::text;
use crate::yaml::dotted;

#[derive(Default)]
pub struct Applied<'a> {
    pub status: Status<'a>,
    /// The live object is deleted, to be made anew.
    pub is_recreated: bool,
}

/// Argo CD tries this on the server in the dry run, where it only pretends all else.
pub fn is_tried_in_dry_run(target: &Target<'_>, task: &Task<'_>) -> bool {
    task.resource.kind == Kind::CustomResourceDefinition && objections::request(target, task).method == Method::Replace
}

pub fn apply<'a>(live: &Live<'a>, task: &'a Task<'a>) -> Applied<'a> {
    let target = live.target;
    let Some(old) = live.counterpart(task).filter(|_| !task.is_left_alone) else { return Applied::default() };
    let (method, kind) = (objections::request(target, task).method, task.resource.kind);
    let is_forced = target.has_option(task, "Force=true");
    if is_forced && method == Method::Replace && !matches!(kind, Kind::CustomResourceDefinition | Kind::Namespace) {
        return recreate(live, task, None);
    }
    let was_server_side = old.live.is_some_and(|live| live.was_server_side);
    let mut status = Status::default();
    for immutable in immutable_fields(Update { old: old.resource, new: task.resource, method, was_server_side }) {
        let is_refused = is_refused(target, task, old, &immutable);
        match is_refused.believed() {
            Some(true) => status
                .add(Fault::new(task, Cause::Immutable(immutable), Symptom::REFUSED_ON_APPLY).resting_on(&is_refused)),
            _ => status.rely_on(&is_refused),
        }
    }
    if task.is_custom && task.is_changed {
        by_crd(target, task, old, method, &mut status);
    }
    let is_invalid = |fault: &&Fault<'a>| matches!(&fault.cause, Cause::Immutable(one) if one.reason != Reason::Grows);
    match status.faults.iter().filter(is_invalid).min_by_key(|fault| fault.doubt.is_some()) {
        // `kubectl auth reconcile` makes a binding anew when its role changes.
        Some(_) if method == Method::ClientSideApply && kind == Kind::RoleBinding => recreate(live, task, None),
        Some(refusal) if method == Method::ClientSideApply && is_forced => recreate(live, task, Some(refusal)),
        _ => Applied { status, is_recreated: false },
    }
}

/// `refusal` is what made a forced apply delete the object. Unlike a replacement, that hardly waits for it to go.
fn recreate<'a>(live: &Live<'a>, task: &'a Task<'a>, refusal: Option<&Fault<'a>>) -> Applied<'a> {
    let mut status =
        Status { unknowns: Vec::from_iter(refusal.and_then(|one| one.doubt.clone())), ..Status::default() };
    let slow = |holder| {
        Fault::new(task, Cause::SlowToDelete(holder), Symptom::REFUSED_ON_APPLY)
            .unless(status.unknowns.first().cloned())
    };
    match task.resource.kind {
        Kind::PersistentVolumeClaim if let Some(holder) = claims::holder(live, task, |_| false) => {
            status.faults.push(slow(Some(holder)));
        }
        Kind::Pod if refusal.is_some() => status.faults.push(slow(None)),
        Kind::PersistentVolume => status.unknowns.push(Unknown::Volume),
        // Each has a finalizer, which a controller takes off in a moment.
        Kind::PersistentVolumeClaim | Kind::CustomResourceDefinition if refusal.is_some() => {
            status.unknowns.push(Unknown::Race);
        }
        _ => {}
    }
    Applied { status, is_recreated: true }
}

fn is_refused<'a>(target: &Target<'a>, task: &Task<'a>, old: &Task<'a>, immutable: &Immutable<'a>) -> Fact<'a, bool> {
    let (difference, claim) = (&immutable.difference, Pvc(old.resource.root()));
    let is_filled_in_later = [difference.old, difference.new].iter().any(|value| text::is_placeholder(&value.text()))
        || task.resource.root().get("sops").is_map();
    match &immutable.reason {
        _ if is_filled_in_later => Fact::Unknown(Unknown::Values),
        _ if target.application.is_unrendered => Fact::likely(true, Unknown::Unread),
        // A manifest that only patches says nothing of the fields that it lacks.
        _ if !difference.new.exists() && objections::request(target, task).may_patch => Fact::Unknown(Unknown::Values),
        _ if may_fold(target, task, difference) => {
            Fact::likely(true, Unknown::Validation(task.resource.group_kind.clone()))
        }
        Reason::WhileSuspended => Fact::likely(true, Unknown::KubeVersion),
        Reason::Grows if old.is_stuck() || claim.asks_for_no_class() => Fact::by_manifests(true),
        Reason::Grows => can_expand(target, claim).map(|can| !can),
        Reason::LostByReplace | Reason::ChosenByCluster if old.is_stuck() => Fact::by_manifests(false),
        Reason::ChosenByCluster if immutable.field == "spec.storageClassName" => {
            storage::class_of(target.cluster, claim).map(|class| class.is_some_and(|own| !difference.new.is(&own.name)))
        }
        // People write down what the cluster chose, to keep it.
        Reason::ChosenByCluster => Fact::Unknown(Unknown::LiveValue),
        _ => Fact::by_manifests(true),
    }
}

/// A strategic merge makes one item of those that have one name.
fn may_fold(target: &Target<'_>, task: &Task<'_>, difference: &Difference<'_>) -> bool {
    let mut seen = FxHashSet::default();
    let mut names = difference.new.items().filter_map(|item| item.get("name").str());
    names.any(|name| !seen.insert(name)) && objections::request(target, task).method == Method::ClientSideApply
}

fn can_expand<'a>(target: &Target<'a>, claim: Pvc<'_>) -> Fact<'a, bool> {
    match storage::class_object(target.cluster, claim) {
        (_, Some(class)) => {
            let field = class.root().get("allowVolumeExpansion");
            Fact::Known(field.is_true(), Provenance::Field(class, field))
        }
        (name, None) => Fact::likely(false, Unknown::Expansion(name)),
    }
}

/// An error needs the CRD that the cluster is sure to have.
fn by_crd<'a>(target: &Target<'a>, task: &'a Task<'a>, old: &Task<'a>, method: Method, status: &mut Status<'a>) {
    let (definitions, kind) = (target.cluster.definitions(task.resource), &task.resource.group_kind);
    let schema = definitions.candidates.first().and_then(|crd| crd.schema_of(task.resource));
    let Some(schema) = schema.filter(|_| old.resource.api_version == task.resource.api_version) else { return };
    let transitions = broken_transitions(old.resource, task.resource, schema, method);
    status.unknowns.extend(transitions.is_undecided.then(|| Unknown::Validation(kind.clone())));
    let is_sure = definitions.are_sure && definitions.candidates.len() == 1;
    for (old, new, message) in transitions.broken {
        let path = dotted(&task.resource.root().path_to(new));
        let immutable =
            Immutable { field: "", reason: Reason::Rule(message), difference: Difference { path, old, new } };
        let doubt = (!is_sure || text::is_placeholder(&new.text())).then(|| Unknown::Schema(kind.clone()));
        status.add(Fault::new(task, Cause::Immutable(immutable), Symptom::REFUSED_ON_APPLY).unless(doubt));
    }
}
