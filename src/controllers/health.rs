//! The health that Argo CD sees in a resource with a symptom.

use super::user_checks;
use crate::fault::Symptom;
use crate::health::{Health, HealthCheck, builtin};
use crate::manifest::Kind;
use crate::target::{Target, Task};

/// With the seconds that it takes to turn Degraded. `None` if it is Healthy all the same, or has no health.
pub fn health_with(target: &Target<'_>, task: &Task<'_>, symptom: Symptom) -> Option<(Health, Option<i64>)> {
    let resource = task.resource;
    let deadline = task.workload.and_then(|workload| workload.deadline_seconds());
    let is_on_delete = || resource.kind == Kind::DaemonSet && resource.spec().at("updateStrategy.type").is("OnDelete");
    let health = match (task.check, symptom) {
        (HealthCheck::None, _) | (_, Symptom::Refused(_) | Symptom::Drifts | Symptom::Unseen) => return None,
        (_, Symptom::CheckFails) => Health::Unknown,
        (_, Symptom::Assessed(health)) => health,
        (HealthCheck::User(check), _) => user_checks::when_stuck(target, task, check)?,
        (_, Symptom::Stays(health)) => health,
        (_, Symptom::InitContainerFails | Symptom::ContainerFails) if resource.kind == Kind::Job => Health::Degraded,
        _ if resource.kind == Kind::Pod => of_pod(target, task, symptom),
        _ if deadline.is_some() => return Some((Health::Degraded, deadline)),
        (_, Symptom::PodsRefused) if resource.kind == Kind::ReplicaSet => Health::Degraded,
        _ if is_on_delete() => return None,
        _ => Health::Progressing,
    };
    (health != Health::Healthy).then_some((health, None))
}

/// Argo CD reads why a container waits only in a Pod that is meant to keep running, and never for an init container.
fn of_pod(target: &Target<'_>, pod: &Task<'_>, symptom: Symptom) -> Health {
    let is_degraded = match symptom {
        Symptom::InitContainerFails | Symptom::ContainerFails
            if pod.resource.spec().get("restartPolicy").is("Never") =>
        {
            true
        }
        Symptom::ContainerConfigError | Symptom::ContainerFails => {
            builtin::pod_is_judged_running(pod.resource, target.version())
        }
        _ => false,
    };
    if is_degraded { Health::Degraded } else { Health::Progressing }
}
