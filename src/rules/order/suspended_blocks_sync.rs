//! Something paused or suspended in a step that waits.

use crate::catalog::Severity;
use crate::fault::{Fault, Symptom};
use crate::health::Health;
use crate::manifest::Kind;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, Task, WaitsFor};
use crate::yaml::Node;

const LET_IT_RUN: &str = "Let it run, or make it a suspended CronJob, which is Healthy.";

/// `None` where nothing waits: pausing is then the very point.
pub fn paused(fault: &Fault<'_>, field: Node<'_>) -> Option<FindingBuilder> {
    let task = Some(fault.task).filter(|_| fault.stops_sync())?;
    let (state, mend) = match task.resource.kind {
        Kind::Rollout => return Some(unpromoted(task, field)),
        Kind::Job => ("is suspended", LET_IT_RUN),
        _ => ("is paused", "Unpause it."),
    };
    Some(describe(task, state, field, Health::Suspended, mend).because("Suspended does not end a wait."))
}

pub fn no_parallelism(fault: &Fault<'_>, field: Node<'_>) -> Option<FindingBuilder> {
    let builder = describe(fault.task, "may run no pod", field, Health::Progressing, LET_IT_RUN);
    fault.stops_sync().then(|| builder.because("A Job with no parallelism neither completes nor fails by itself."))
}

pub fn manual_approval(fault: &Fault<'_>, field: Node<'_>) -> FindingBuilder {
    describe(fault.task, "needs manual approval", field, Health::Progressing, "Use `installPlanApproval: Automatic`.")
        .at_most(Severity::Warning)
        .because("On a first install nobody may be there to approve its InstallPlan.")
}

/// A Rollout's first revision skips its steps, so a pause among them holds only an update.
pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for rollout in target.of_kind(Kind::Rollout).filter(|rollout| rollout.is_waited_on) {
        let spec = rollout.resource.spec();
        if let Some(field) = endless_pause(spec).filter(|_| !spec.get("paused").is_true()) {
            out.report_risk(rollout, Symptom::Stays(Health::Suspended), WaitsFor::All, unpromoted(rollout, field));
        }
    }
}

fn endless_pause(spec: Node<'_>) -> Option<Node<'_>> {
    let mut pauses = spec.at("strategy.canary.steps").items().map(|step| step.get("pause"));
    let promotion = spec.at("strategy.blueGreen.autoPromotionEnabled");
    pauses
        .find(|pause| pause.is_map() && !pause.get("duration").exists())
        .or((promotion.bool() == Some(false)).then_some(promotion))
}

fn unpromoted(rollout: &Task<'_>, field: Node<'_>) -> FindingBuilder {
    let mend = "Give each pause a `duration` and let promotion be automatic.";
    describe(rollout, "pauses until someone promotes it", field, Health::Suspended, mend)
        .at_most(Severity::Warning)
        .because("On an update nobody may be there to promote it, and Suspended does not end a wait.")
}

fn describe(task: &Task<'_>, state: &str, field: Node<'_>, health: Health, mend: &str) -> FindingBuilder {
    let primary = task.resource.label(field, format!("{health} for as long as this holds"));
    FindingBuilder::new(Severity::Error, format!("{task} {state}, and the sync waits for it"), primary)
        .help(format!("{mend} Or make it an ordinary resource in a last step that has no hook, which does not wait."))
}
