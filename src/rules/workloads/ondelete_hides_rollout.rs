//! A workload that is Healthy on its old pods, because it never replaces them.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::HealthCheck;
use crate::model::App;
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for (member, _) in app.workloads().filter(|(member, _)| {
        matches!(member.check, HealthCheck::BuiltIn) && (member.is_waited_on || member.counts_in_health())
    }) {
        let strategy = member.resource.spec().at("updateStrategy.type");
        if strategy.is("OnDelete") {
            let draft = FindingBuilder::new(
                Severity::Note,
                format!("{member} updates OnDelete, so it is Healthy on its old pods"),
                member.resource.label(strategy, "a change replaces no pod"),
            )
            .because("A bad change shows green until someone deletes a pod.")
            .help("Use RollingUpdate, unless something else replaces the pods after each change.");
            out.report(Effect::BlindSpot, draft);
        }
    }
}
