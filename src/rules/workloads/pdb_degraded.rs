//! A disruption budget that must know a replica count, over pods whose owner has none.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let is_unscalable = |owner: &&Member<'_>| {
        matches!(owner.resource.kind, Kind::DaemonSet | Kind::Job)
            && owner.position.is_some()
            && !owner.sync.deleted_on_success
            && owner.workload.is_some_and(|workload| workload.started_pod().is_some())
    };
    if !app.members.iter().any(|member| is_unscalable(&member)) {
        return;
    }
    for budget in app.of_kind(Kind::PodDisruptionBudget) {
        let spec = budget.resource.spec();
        let percentage = Some(spec.get("minAvailable")).filter(|least| least.text().ends_with('%'));
        let Some(field) = spec.get("maxUnavailable").existing().or(percentage) else { continue };
        let selected = app.selected_by(budget);
        let Some(owner) = selected
            .iter()
            .map(|id| &app.members[*id])
            .filter(is_unscalable)
            .min_by_key(|owner| (owner.position, &owner.resource.name))
        else {
            continue;
        };
        // With no pods yet it is Healthy, so a wait that comes before the owner is over in time.
        let Some(outcome) =
            app.outcome(budget, Symptom::Stays(Health::Degraded), budget.is_waited_on && !owner.is_later_than(budget))
        else {
            continue;
        };
        let draft = FindingBuilder::new(
            Severity::Error,
            format!("{budget} needs a replica count, but selects the pods of {owner}"),
            budget.resource.label(field, "needs the owner's scale"),
        )
        .related([owner.resource.name_label(format!("a {} cannot be scaled", owner.resource.kind_name()))])
        .because("The disruption controller reports SyncFailed.")
        .help(format!("Use a whole number in `minAvailable`, or a selector that leaves out {owner}."));
        out.with_outcome(budget, outcome, draft);
    }
}
