//! What the user's own health check says of an object, where that does not hang on what a controller writes.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::{Map, Value};

use crate::fact::{Fact, Provenance, Unknown};
use crate::fault::{Cause, Fault, Symptom};
use crate::health::customizations::UserCheck;
use crate::health::lua::{Run, ScriptResult};
use crate::health::{Health, StatusSchema, sample_status};
use crate::limits;
use crate::target::{Target, Task};

/// `None` once the check has proved too slow.
fn run(target: &Target<'_>, check: &UserCheck, object: impl FnOnce() -> Option<Value>) -> Option<Run> {
    if check.slow_runs.load(Ordering::Relaxed) >= limits::STOPPED_SCRIPTS {
        return None;
    }
    let run = target.runner.run(&target.checks.script(check), &object()?);
    if run.took > limits::SLOW_SCRIPT || matches!(run.result, ScriptResult::Stopped(_)) {
        check.slow_runs.fetch_add(1, Ordering::Relaxed);
    }
    Some(run)
}

/// An object as the API server stores it.
fn stored(task: &Task<'_>, status: Option<Value>) -> Option<Value> {
    let mut object = task.resource.to_json();
    let fields = object.as_object_mut()?;
    fields.remove("status");
    fields.extend(status.map(|status| ("status".to_owned(), status)));
    let metadata = fields.get_mut("metadata")?.as_object_mut()?;
    metadata.insert("generation".to_owned(), 1.into());
    metadata.extend(task.namespace.map(|namespace| ("namespace".to_owned(), namespace.into())));
    Some(object)
}

/// Whether a check reads nothing until there is a status. Most are so, and one run then answers for all objects.
fn only_awaits_status(target: &Target<'_>, check: &UserCheck) -> bool {
    run(target, check, || Some(Map::new().into()))
        .is_some_and(|run| run.missing == ["/status"] && !run.result.is_error())
}

/// What the check says of a built-in object that a fault holds.
pub fn when_stuck(target: &Target<'_>, task: &Task<'_>, check: &UserCheck) -> Option<Health> {
    let status = sample_status::stuck_status(task.resource)?;
    Some(run(target, check, || stored(task, Some(status)))?.result.health_status().health)
}

/// The result that the check gives whatever happens to the object, if there is one.
pub fn lasting_result<'a>(target: &Target<'a>, task: &Task<'_>, check: &Arc<UserCheck>) -> Fact<'a, ScriptResult> {
    let unknown = Unknown::HealthCheck(task.resource.group_kind.clone());
    let crd = target.cluster.crd(&task.resource.group_kind).filter(|_| task.is_custom);
    let schema = crd.map(StatusSchema::of);
    // The cluster may yet add what the script missed: a status, a default, or metadata.
    let stays_absent = |field: &str| match field {
        "/status" => schema.is_some_and(StatusSchema::has_no_status),
        field => field.starts_with("/spec") && schema.is_some_and(|schema| schema.leaves_absent(field)),
    };
    let is_never_healthy = || {
        let own = target.tested_checks().iter().find(|tested| Arc::ptr_eq(tested.check, check));
        own.is_some_and(|tested| tested.never_healthy().is_some())
    };
    if !stays_absent("/status") && only_awaits_status(target, check) && !is_never_healthy() {
        return Fact::Unknown(unknown);
    }
    let Some(Run { result, missing, .. }) = run(target, check, || stored(task, None)) else {
        return Fact::Unknown(unknown);
    };
    if missing.iter().all(|field| stays_absent(field)) || (!result.is_error() && is_never_healthy()) {
        // A check from a cluster that may be another's may be another Argo CD's too.
        return Fact::new(result, Provenance::Manifests, (!target.cluster.is_sure_of_check(check)).then_some(unknown));
    }
    // Argo CD assesses an object within moments of applying it, mostly before any controller has.
    let sees_new_object = task.is_custom && schema.and_then(StatusSchema::default_status).is_none();
    match result.is_error() && sees_new_object && task.is_waited_on && missing.iter().all(|field| field == "/status") {
        true => Fact::likely(result, Unknown::Race),
        false => Fact::Unknown(unknown),
    }
}

pub fn fault<'a>(task: &'a Task<'a>, check: &'a Arc<UserCheck>, result: &Fact<'a, ScriptResult>) -> Option<Fault<'a>> {
    let returned = result.believed()?;
    let symptom = match returned.health_status().health {
        Health::Healthy => return None,
        _ if returned.is_error() => Symptom::CheckFails,
        health => Symptom::Assessed(health),
    };
    Some(Fault::new(task, Cause::HealthCheck(check, returned.clone()), symptom).resting_on(result))
}
