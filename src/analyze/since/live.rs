//! What a revision leaves in the cluster, if each of its syncs has gone as far as it can.

use std::sync::Arc;

use crate::api::Method;
use crate::fault::{Cause, Symptom};
use crate::fleet::LiveObject;
use crate::manifest::Kind;
use crate::sync::{SyncResult, request};
use crate::target::{Target, Task};

pub(in crate::analyze) fn objects<'a>(target: &Target<'a>, sync: &SyncResult<'a>) -> Vec<LiveObject> {
    let (mut is_stuck, mut is_gone) = (vec![false; target.tasks.len()], vec![false; target.tasks.len()]);
    for fault in &sync.faults {
        let shown_by = fault.impact.map_or(fault.task, |impact| impact.task).id;
        match (&fault.cause, fault.symptom) {
            (Cause::JobDeletesItself(_), _) => is_gone[shown_by] = true,
            (cause, _) if !cause.is_lasting() || fault.doubt.is_some() => {}
            (_, Symptom::Refused(_)) => is_gone[shown_by] = true,
            (_, Symptom::Drifts | Symptom::Unseen) => {}
            _ => is_stuck[shown_by] = true,
        }
    }
    let application = target.application;
    let live = |task: &Task<'a>| {
        let expires = task.resource.kind == Kind::Job && task.resource.spec().get("ttlSecondsAfterFinished").exists();
        LiveObject {
            resource: Arc::clone(&application.resources[task.id]),
            destination: target.destination.map(Into::into),
            was_server_side: request(target, task).method == Method::ServerSideApply,
            is_stuck: is_stuck[task.id],
            is_gone: is_gone[task.id] || expires || task.wave.is_none() || task.annotations.deleted_on_success,
            is_own: true,
            random: application.random_fields(task.resource).map(|field| field.index()).collect(),
            moves_to: None,
        }
    };
    target.tasks.iter().filter(|task| task.duplicate_of.is_none() && !task.annotations.is_skipped).map(live).collect()
}
