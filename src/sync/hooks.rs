//! What the delete policies of hooks do during a sync.

use crate::controllers::provisioning::PENDING;
use crate::controllers::{Live, State, claims};
use crate::fault::{Cause, Fault, Symptom};
use crate::manifest::Kind;
use crate::manifest::annotations::SyncAnnotations;
use crate::target::{Step, Task};

/// The hooks of a step that must be deleted before they are made anew, and do not go.
pub fn held_before_creation<'a>(live: &Live<'a>, step: &Step) -> Vec<Fault<'a>> {
    let is_recreated = |task: &Task<'a>| {
        task.annotations.deleted_before_creation && task.annotations.waves().any(|wave| wave == step.wave)
    };
    let tasks = step.tasks.iter().map(|id| &live.target.tasks[*id]);
    let claims = tasks.filter(|task| {
        task.resource.kind == Kind::PersistentVolumeClaim
            && (live.has(task) || live.counterpart(task).is_some())
            && is_recreated(task)
    });
    // A generated name is a new one in each phase, so the old pod stays.
    let goes_too = |task: &Task<'a>| is_recreated(task) && !task.resource.name_is_generated;
    claims
        .filter_map(|claim| Some(Fault::new(claim, Cause::HookInUse(claims::holder(live, claim, goes_too)?), PENDING)))
        .collect()
}

/// Deletes the live hooks that a step makes anew.
pub fn delete_before_creation<'a>(live: &mut Live<'a>, hooks: impl Iterator<Item = &'a Task<'a>>) {
    for hook in hooks.filter(|hook| hook.annotations.deleted_before_creation) {
        live.counterpart(hook).into_iter().for_each(|old| live.set(old, State::Deleted));
    }
}

/// Deletes the hooks that are there and have a policy. Tells whether there were any.
pub fn delete(live: &mut Live<'_>, has_policy: impl Fn(&SyncAnnotations<'_>) -> bool) -> bool {
    let doomed: Vec<&Task<'_>> =
        live.target.tasks.iter().filter(|task| has_policy(&task.annotations) && live.has(task)).collect();
    doomed.iter().for_each(|hook| live.set(hook, State::Deleted));
    !doomed.is_empty()
}

/// What is left of a fault about deleted hooks if the pods were admitted and scheduled in time, as is likely.
pub fn after_admission(mut fault: Fault<'_>) -> Option<Fault<'_>> {
    let Cause::HookDeleted(lost) = &mut fault.cause else { return None };
    lost.retain(|(dependency, _)| dependency.symptom > Symptom::PodsUnscheduled);
    fault.symptom = lost.iter().map(|(dependency, _)| dependency.symptom).min()?;
    Some(fault)
}
