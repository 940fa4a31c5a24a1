//! Something paused or suspended in a step that waits.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::yaml::Node;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for member in app.synced().filter(|member| member.is_waited_on) {
        let spec = member.resource.spec();
        let set = |field: &str| Some(spec.get(field)).filter(|switch| switch.is_true());
        let (field, severity, health, state, reason) = match member.resource.kind {
            Kind::Job if set("suspend").is_none() => (
                no_parallelism(spec),
                Severity::Error,
                Health::Progressing,
                "may run no pod",
                "A Job with no parallelism neither completes nor fails by itself.",
            ),
            Kind::Job => {
                (set("suspend"), Severity::Error, Health::Suspended, "is suspended", "Suspended does not end a wait.")
            }
            Kind::Deployment => {
                (set("paused"), Severity::Error, Health::Suspended, "is paused", "Suspended does not end a wait.")
            }
            Kind::Rollout => (
                set("paused").or_else(|| endless_pause(spec)),
                Severity::Warning,
                Health::Suspended,
                "pauses until someone promotes it",
                "On an update nobody may be there to promote it, and Suspended does not end a wait.",
            ),
            Kind::Subscription => (
                manual_approval(app, member),
                Severity::Warning,
                Health::Progressing,
                "needs manual approval",
                "On a first install nobody may be there to approve its InstallPlan.",
            ),
            _ => continue,
        };
        let Some(field) = field else { continue };
        let mend = match member.resource.kind {
            Kind::Job => "Let it run, or make it a suspended CronJob, which is Healthy.",
            Kind::Rollout => "Give each pause a `duration` and let promotion be automatic.",
            Kind::Subscription => "Use `installPlanApproval: Automatic`.",
            _ => "Unpause it.",
        };
        let draft = FindingBuilder::new(
            severity,
            format!("{member} {state}, and the sync waits for it"),
            member.resource.label(field, format!("{health} for as long as this holds")),
        )
        .because(reason)
        .help(format!("{mend} Or make it an ordinary resource in a last step that has no hook, which does not wait."));
        // Unlike a suspended Job, one without pods runs into its active deadline.
        let is_idle = member.resource.kind == Kind::Job && health == Health::Progressing;
        out.stuck(member, if is_idle { Symptom::PodsNotReady } else { Symptom::Stays(health) }, draft);
    }
}

fn no_parallelism(spec: Node<'_>) -> Option<Node<'_>> {
    Some(spec.get("parallelism")).filter(|count| count.int() == Some(0) && spec.get("completions").int() != Some(0))
}

fn endless_pause(spec: Node<'_>) -> Option<Node<'_>> {
    let mut pauses = spec.at("strategy.canary.steps").items().map(|step| step.get("pause"));
    let promotion = spec.at("strategy.blueGreen.autoPromotionEnabled");
    pauses
        .find(|pause| pause.is_map() && !pause.get("duration").exists())
        .or((promotion.bool() == Some(false)).then_some(promotion))
}

fn manual_approval<'a>(app: &App<'_>, subscription: &Member<'a>) -> Option<Node<'a>> {
    let approves = |job: &Member<'_>| {
        !job.is_later_than(subscription)
            && job.resource.root().to_json().to_string().to_lowercase().contains("installplan")
    };
    Some(subscription.resource.spec().get("installPlanApproval"))
        .filter(|approval| approval.is("Manual") && !app.of_kind(Kind::Job).any(approves))
}
