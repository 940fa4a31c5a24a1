//! What pruning does to the rest of an application. These are findings of the rules that they are nearest to.

use super::data_pruned::holds_data;
use crate::catalog::Severity;
use crate::controllers::pods::dependencies_of;
use crate::fault::{Cause, Fault};
use crate::finding::Effect;
use crate::kinds::provided::takes_along;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Fate, Mount, Orphan, Target, Task};
use crate::yaml::Node;

pub fn node_port_taken(fault: &Fault<'_>, field: Node<'_>, holder: &Task<'_>) -> FindingBuilder {
    let task = fault.task;
    FindingBuilder::of(
        fault,
        format!("the node port {} of {task} is taken", field.text()),
        task.resource.label(field, "in use"),
    )
    .because(format!("{holder} of the earlier revision still has it when this one is applied."))
    .help(format!("Have {holder} pruned first, in a sync or a wave before this one."))
    .subject("nodePort")
}

pub fn namespace_pruned(fault: &Fault<'_>, namespace: &Task<'_>) -> FindingBuilder {
    let (task, resource) = (fault.task, fault.task.resource);
    FindingBuilder::of(
        fault,
        format!("{task} goes into {namespace}, which this change prunes"),
        resource.label(resource.namespace_node(), "refused"),
    )
    .because("A namespace that is being deleted takes no new object.")
    .help("Keep the Namespace, or give it `Prune=false` in an earlier change.")
    .cause(namespace.to_string())
}

/// For a claim that holds no data. `data-pruned` tells of the others.
pub fn in_use(fault: &Fault<'_>, mount: &Mount<'_>) -> FindingBuilder {
    let title = format!("{} needs {}, which this change prunes", mount.consumer, fault.task);
    FindingBuilder::of(fault, title, mount.label("still mounts it"))
        .help("Remove the volume too, in the same wave or before.")
}

/// On what holds data it is the guard that `data-pruned` asks for, and that rule tells of it.
pub fn unconfirmed(target: &Target<'_>, fault: &Fault<'_>) -> Option<FindingBuilder> {
    let task = fault.task;
    let builder = FindingBuilder::of(
        fault,
        format!("the sync waits until someone confirms that {task} is pruned"),
        task.resource.name_label("removed"),
    )
    .because("It has `Prune=confirm`, and Argo CD asks even if it is not going to prune.")
    .shows("Until then the sync stays Running, and later commits wait.")
    .help("Confirm it in Argo CD after the merge.")
    .subject("prune");
    (!holds_data(target, task)).then_some(builder)
}

/// Running pods outlive what they read, so the sync meets no fault.
pub fn check_references<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let goes =
        |old: &&Task<'a>| matches!(target.previous.fate(old), Fate::Deleted | Fate::Orphaned(Orphan::NoAutomatedPrune));
    if !target.previous.tasks.iter().any(|old| goes(&old)) {
        return;
    }
    let is_missing = |fault: &&Fault<'a>| matches!(fault.cause, Cause::Missing(_));
    let told: rustc_hash::FxHashSet<usize> =
        out.sync.faults.iter().filter(is_missing).map(|fault| fault.task.id).collect();
    for task in target.synced().filter(|task| !told.contains(&task.id)) {
        for dependency in task.pod().map(|pod| dependencies_of(pod, task.namespace)).unwrap_or_default() {
            let (kind, name, namespace) = (&*dependency.kind, &*dependency.name, dependency.namespace.as_deref());
            let mut providers = target.previous.providers_of(&target.settings.knowledge, (kind, name, namespace));
            let Some(old) =
                providers.find(goes).filter(|old| takes_along(old.resource, kind) && !holds_data(target, old))
            else {
                continue;
            };
            if out.sync.start.first_provider(&dependency).is_some()
                || target.cluster.provided_by_other(kind, name, namespace).is_some()
                || out.sync.start.may_write(kind, name)
            {
                continue;
            }
            let title = format!("{task} needs {}, which this change removes", dependency.object());
            let builder =
                FindingBuilder::new(Severity::Warning, title, task.pod_label(dependency.field, "still refers to it"))
                    .because(format!("The sync passes. Once {old} is pruned, no new pod can start."))
                    .help("Keep it until nothing refers to it, or point the reference at what replaces it.")
                    .subject(dependency.object())
                    .cause(dependency.object());
            out.report(Effect::SlowToFail, builder);
        }
    }
}
