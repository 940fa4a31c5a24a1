//! From a resource's symptom to what that does to the sync.

use crate::controllers::health_with;
use crate::controllers::provisioning::PENDING;
use crate::fault::{Consequence, Impact, Status, Symptom, SyncStage};
use crate::health::Health;
use crate::manifest::Kind;
use crate::manifest::annotations::Wave;
use crate::target::{Target, Task, WaitsFor};

fn refusal(task: &Task<'_>, symptom: Symptom) -> Option<SyncStage> {
    match symptom {
        Symptom::Refused(stage) => Some(stage),
        Symptom::PodsRefused if task.resource.kind == Kind::Pod => Some(SyncStage::Apply),
        _ => None,
    }
}

pub(super) fn is_refused(task: &Task<'_>, status: &Status<'_>) -> bool {
    status.faults.iter().any(|fault| refusal(task, fault.symptom).is_some())
}

/// `None` if the symptom harms neither the sync nor the application's status.
pub fn impact_of<'a>(
    target: &Target<'a>,
    task: &'a Task<'a>,
    symptom: Symptom,
    wave: Option<Wave>,
    waits: WaitsFor,
) -> Option<Impact<'a>> {
    let plain = |consequence: Consequence| Impact { task, wave, consequence, health: None, deadline: None };
    if let Some(stage) = refusal(task, symptom) {
        return Some(plain(Consequence::Refused(stage)));
    }
    if symptom == Symptom::Drifts {
        return Some(plain(Consequence::OutOfSync));
    }
    // Argo CD waits for what it prunes, whatever its kind.
    if task.live.is_some() && waits == WaitsFor::All {
        return Some(Impact {
            health: (symptom == PENDING).then_some(Health::Progressing),
            ..plain(Consequence::Hangs)
        });
    }
    let (health, deadline) = health_with(target, task, symptom)?;
    // The application's own health is worked out anew on each turn of the sync, and an error there ends it.
    let aborts = symptom == Symptom::CheckFails && task.counts_in_health() && waits != WaitsFor::Nothing;
    // Mirrors `getOperationPhase` in `sync_context.go` for hooks.
    let consequence = match (waits.includes(task), task.annotations.is_hook, health) {
        _ if aborts => Consequence::Aborts,
        (true, true, Health::Missing | Health::Empty) => return None,
        (true, _, Health::Degraded) | (true, true, Health::Unknown) => Consequence::Fails,
        (true, ..) => Consequence::Hangs,
        _ if task.counts_in_health() && health != Health::Empty => Consequence::Unhealthy,
        _ => return None,
    };
    Some(Impact { health: Some(health), deadline, ..plain(consequence) })
}
