//! Whether a PodDisruptionBudget can count the pods that it expects.

use super::live::Live;
use crate::fault::{Cause, Fault, Symptom};
use crate::health::Health;
use crate::manifest::Kind;
use crate::target::Task;

/// A maximum, or a percentage, is worked out from the scale of each pod's owner.
pub fn without_scale<'a>(live: &Live<'a>, budget: &'a Task<'a>) -> Option<Fault<'a>> {
    let [least, most] = budget.resource.spec().get_each(["minAvailable", "maxUnavailable"]);
    let field = most.existing().or(least.text().ends_with('%').then_some(least))?;
    let is_unscalable = |owner: &&Task<'_>| {
        matches!(owner.resource.kind, Kind::DaemonSet | Kind::Job)
            && live.has(owner)
            && !owner.annotations.deleted_on_success
            && owner.started_pod().is_some()
    };
    let selected = live.target.selection().selected_by(budget);
    let owner =
        selected.iter().copied().filter(is_unscalable).min_by_key(|owner| (owner.wave, &owner.resource.name))?;
    Some(Fault::new(budget, Cause::BudgetWithoutScale { field, owner }, Symptom::Stays(Health::Degraded)))
}
