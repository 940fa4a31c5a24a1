//! Sends an object to the model of the API server, and turns what that objects to into faults.

use crate::api::{self, Definitions, Doubt, FieldError, Method, Objection, Part, Request, Response};
use crate::argo::fields::{self, Meant};
use crate::fact::Unknown;
use crate::fault::{Cause, Fault, Status, Symptom, SyncStage};
use crate::fleet::Grouping;
use crate::health::customizations::Customizations;
use crate::manifest::Kind;
use crate::target::{Target, Task};
use crate::yaml::{Node, dotted};

pub fn request(target: &Target<'_>, task: &Task<'_>) -> Request {
    let request = Request::new(task.resource, &target.application.sync_options);
    let is_replaced = target.counterpart(task).is_some_and(|old| old.annotations.has_option("Replace=true"));
    Request {
        method: if is_replaced { Method::Replace } else { request.method },
        kube_version: target.cluster.kube_version,
        is_namespaced: task.is_namespaced,
        is_hook: task.annotations.is_hook,
        may_patch: request.may_patch || target.application.is_unrendered,
        is_rendered: target.application.grouping == Grouping::Stdin,
    }
}

pub fn review<'a>(target: &Target<'a>, task: &'a Task<'a>, status: &mut Status<'a>) {
    // The real render may have the value that this one lacked.
    let is_unnamed = task.resource.name.is_empty();
    if is_unnamed && target.is_incomplete() {
        return;
    }
    let definitions = if task.is_custom { target.cluster.definitions(task.resource) } else { Definitions::default() };
    let request = request(target, task);
    let dropped = fields::dropped(task.resource);
    for field in &dropped {
        let symptom = if request.method == Method::ServerSideApply {
            Symptom::Refused(SyncStage::Apply)
        } else {
            Symptom::Drifts
        };
        // A later Argo CD may have it.
        let doubt = (field.meant == Meant::Unknown).then(|| Unknown::Schema(task.resource.group_kind.clone()));
        status.add(Fault::new(task, Cause::DroppedField(*field), symptom).unless(doubt));
    }
    let objections = api::review(task.resource, &request, &definitions).into_iter();
    for objection in
        objections.filter(|objection| dropped.iter().all(|field| field.key.index() != objection.field.index()))
    {
        let doubt = match objection.doubt {
            _ if matches!(objection.error, FieldError::Undecided) => {
                status.unknowns.push(Unknown::Validation(task.resource.group_kind.clone()));
                continue;
            }
            _ if has_own_cause(task, &objection) => continue,
            Some(Doubt::Placeholder) if names_no_plugin(target) => Some(Unknown::Values),
            Some(Doubt::Placeholder | Doubt::Plugin | Doubt::Patch) => {
                status.unknowns.push(Unknown::Values);
                continue;
            }
            _ if may_pass_as_update(target, task, request.method, &objection) => {
                Some(Unknown::Validation(task.resource.group_kind.clone()))
            }
            Some(Doubt::KubeVersion) => Some(Unknown::KubeVersion),
            Some(Doubt::Wraps) => Some(Unknown::Values),
            Some(Doubt::Schema) => Some(Unknown::Schema(task.resource.group_kind.clone())),
            None if matches!(objection.error, FieldError::TooLarge { part: Part::LastApplied, .. }) => {
                (!knows_sync_options(target)).then_some(Unknown::SyncOptions)
            }
            None => (is_unnamed && matches!(objection.error, FieldError::NoName)).then_some(Unknown::Values),
        };
        let is_deferred = matches!(objection.error, FieldError::NotServed(_))
            && (target.skips_dry_run(task) || target.cluster.has_own_crd(task.resource));
        let symptom = match objection.response {
            Response::RefusedInDryRun if !is_deferred => Symptom::Refused(SyncStage::DryRun),
            Response::RefusedInDryRun | Response::RefusedOnApply => Symptom::Refused(SyncStage::Apply),
            Response::PodsRefused => Symptom::PodsRefused,
            Response::Dropped => Symptom::Drifts,
            Response::Deprecated => Symptom::Unseen,
        };
        status.add(Fault::new(task, Cause::Objection(objection), symptom).unless(doubt));
    }
}

/// The server validates what a patch leaves of the live object, which is not always the manifest.
fn may_pass_as_update(target: &Target<'_>, task: &Task<'_>, method: Method, objection: &Objection<'_>) -> bool {
    let Some(old) = target.counterpart(task).filter(|old| !old.is_gone() && !task.annotations.is_hook) else {
        return false;
    };
    let is_under = |prefix: &str| dotted(&objection.path(task.resource)).starts_with(prefix);
    match (&objection.error, method) {
        // An update ignores a Namespace's own finalizers.
        _ if task.resource.kind == Kind::Namespace && is_under("spec") => true,
        // A headless Service stays so, and needs no ports.
        (FieldError::Required { name, .. }, _)
            if task.resource.kind == Kind::Service && ["spec", "ports"].contains(&&**name) =>
        {
            old.resource.at("spec.clusterIP").is("None")
        }
        (_, Method::Replace) => false,
        // A list or map that it leaves empty goes, and is then not there for a rule to read.
        (FieldError::BreaksRule { .. }, Method::ServerSideApply) => {
            let is_empty = |value: Node<'_>| {
                (value.is_list() && value.items().next().is_none())
                    || (value.is_map() && value.pairs().next().is_none())
            };
            objection.field.pairs().any(|(_, value)| is_empty(value))
        }
        // What `stringData` has put into `data` stays.
        (FieldError::Required { .. }, _) if task.resource.kind == Kind::Secret => {
            old.resource.at("stringData").exists()
        }
        // It removes only what it set itself, and a map that this leaves empty goes too.
        (FieldError::Required { .. }, Method::ServerSideApply) => {
            !old.live.is_some_and(|live| live.was_server_side) || objection.field.entries().is_empty()
        }
        // A strategic merge folds the items of a list that have one key.
        (FieldError::Duplicate { .. }, Method::ClientSideApply) => !task.is_custom,
        (_, method) => method == Method::ClientSideApply && is_under("metadata.ownerReferences"),
    }
}

/// Argo CD fills in nothing itself. That leaves a plugin which finds the source by its files.
fn names_no_plugin(target: &Target<'_>) -> bool {
    let application = target.application;
    application.definition.is_some() && application.gaps.is_empty() && !application.is_unrendered
}

/// Piped input has the options of the command line, and no others.
fn knows_sync_options(target: &Target<'_>) -> bool {
    let application = target.application;
    application.definition.is_some() || !application.sync_options.is_empty() || application.grouping == Grouping::Stdin
}

/// Argo CD stumbles over an annotation's type before kubectl does, and a health check's key has its own rules.
fn has_own_cause(task: &Task<'_>, objection: &Objection<'_>) -> bool {
    let is_health_check_key = || {
        Customizations::can_be_in(task.resource)
            && objection.field.is_key()
            && objection.field.text().starts_with("resource.customizations.health.")
    };
    match objection.error {
        FieldError::AnnotationType => true,
        FieldError::Invalid(_) => is_health_check_key(),
        _ => false,
    }
}
