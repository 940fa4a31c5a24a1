//! A workload that needs a hook which the sync deletes.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::controllers::pods::dependencies_of;
use crate::fault::{Cause, Dependency, Fault};
use crate::finding::Effect;
use crate::kinds::provided::takes_along;
use crate::knowledge::Starts;
use crate::manifest::annotations::{DELETE_POLICY, HELM_DELETE_POLICY};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, Task};
use crate::text;

type Lost<'a> = (Dependency<'a>, &'a Task<'a>);

pub fn explain(fault: &Fault<'_>, lost: &[Lost<'_>]) -> Option<FindingBuilder> {
    let (task, hook) = (fault.task, lost.first()?.1);
    // Only SyncFail hooks run after a hook has gone, and last-step pods race with its going.
    Some(match fault.doubt {
        None => describe(task, lost, "fails", "failure")?
            .because("Argo CD deletes HookFailed hooks before it starts the SyncFail hooks.")
            .help(format!("Take HookFailed out of the delete policy of {hook}, or make it a SyncFail hook too.")),
        Some(_) => {
            on_success(task, lost)?.because("The last step does not wait, so even the first pods may be too late.")
        }
    })
}

/// A workload that outlives the sync.
pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    if !target.synced().any(|task| task.annotations.deleted_on_success) {
        return;
    }
    let mut racing: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for id in out.faults(|fault| matches!(fault.cause, Cause::HookDeleted(_))) {
        racing.entry(out.sync.faults[id].task.id).or_default().push(id);
    }
    for (task, workload) in target.workloads().filter(|(task, _)| task.wave.is_some() && !task.annotations.is_hook) {
        let outlives = workload.is_long_running() || workload.row.starts == Starts::Later;
        let Some(pod) = workload.pod.filter(|_| outlives) else { continue };
        let with_hook = |dependency: Dependency<'a>| Some((deleted_provider(target, &dependency)?, dependency));
        let found = dependencies_of(pod, task.namespace).into_iter().filter_map(with_hook);
        let lost: Vec<Lost<'a>> = found.map(|(hook, dependency)| (dependency, hook)).collect();
        let Some(builder) = on_success(task, &lost) else { continue };
        let builder = builder
            .because("The application may show green at first, but any pod that starts after the sync is stuck.");
        match racing.get(&task.id) {
            Some(faults) => {
                out.explain(faults, builder.shows(format!("{task} may not even start, since its step does not wait.")))
            }
            None => _ = out.report(Effect::BlindSpot, builder),
        }
    }
}

fn deleted_provider<'a>(target: &'a Target<'a>, dependency: &Dependency<'_>) -> Option<&'a Task<'a>> {
    let providers = || {
        let all = target.providers_of(&dependency.kind, &dependency.name, dependency.namespace.as_deref());
        all.filter(|provider| provider.wave.is_some())
    };
    let hook = providers().min_by_key(|hook| (hook.wave, &hook.resource.group_kind, &hook.resource.name))?;
    (providers().all(|provider| provider.annotations.deleted_on_success)
        && takes_along(hook.resource, &dependency.kind))
    .then_some(hook)
}

fn on_success(task: &Task<'_>, lost: &[Lost<'_>]) -> Option<FindingBuilder> {
    let names = text::list(hooks(lost), 4);
    let mend = format!("Make {names} an ordinary resource, or leave only BeforeHookCreation as its delete policy.");
    Some(describe(task, lost, "succeeds", "success")?.at_most(Severity::Warning).help(mend))
}

fn hooks<'a>(lost: &[Lost<'a>]) -> Vec<&'a Task<'a>> {
    let mut hooks: Vec<&Task<'_>> = lost.iter().map(|(_, hook)| *hook).collect();
    hooks.sort_by_key(|hook| (hook.to_string(), hook.id));
    hooks.dedup_by_key(|hook| hook.id);
    hooks
}

fn describe(task: &Task<'_>, lost: &[Lost<'_>], ends: &str, end: &str) -> Option<FindingBuilder> {
    let title = format!("{task} needs {}, which the sync deletes when it {ends}", text::list(hooks(lost), 4));
    let primary = task.pod_label(lost.first()?.0.field, "needed whenever a pod starts");
    let policy = |hook: &Task<'_>| {
        let resource = hook.resource;
        let field = resource.annotation(DELETE_POLICY).or(resource.annotation(HELM_DELETE_POLICY));
        resource.label(field, format!("deleted on {end}"))
    };
    Some(FindingBuilder::new(Severity::Error, title, primary).related(hooks(lost).into_iter().map(policy)))
}
