//! A workload that is Healthy on its old pods, because it never replaces them.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::HealthCheck;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for (task, _) in target.workloads().filter(|(task, _)| {
        matches!(task.check, HealthCheck::BuiltIn) && (task.is_waited_on || task.counts_in_health())
    }) {
        let strategy = task.resource.spec().at("updateStrategy.type");
        if strategy.is("OnDelete") {
            let builder = FindingBuilder::new(
                Severity::Note,
                format!("{task} updates OnDelete, so it is Healthy on its old pods"),
                task.resource.label(strategy, "a change replaces no pod"),
            )
            .because("A bad change shows green until someone deletes a pod.")
            .help("Use RollingUpdate, unless something else replaces the pods after each change.");
            out.report(Effect::BlindSpot, builder);
        }
    }
}
