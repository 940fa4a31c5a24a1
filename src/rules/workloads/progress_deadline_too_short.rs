//! A progress deadline that ends before the pods' own probes let them be ready.

use crate::catalog::Severity;
use crate::finding::{Change, Effect};
use crate::health::{Health, HealthCheck};
use crate::model::{App, Outcome, Stage, Start};
use crate::rules::{FindingBuilder, Reporter};
use crate::text::duration;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for (member, workload) in app.workloads().filter(|(member, _)| member.is_waited_on || member.counts_in_health()) {
        let Some((deadline, field)) = workload.progress_deadline().filter(|(seconds, _)| *seconds > 0) else {
            continue;
        };
        let Some(start_up) = workload
            .start_up()
            .filter(|_| matches!(workload.start, Start::AtOnce) && !matches!(member.check, HealthCheck::User(_)))
        else {
            continue;
        };
        if deadline >= start_up.most {
            continue;
        }
        let primary = member.resource.label(
            field,
            format!("gives up after {}{}", duration(deadline), if field.exists() { "" } else { ", the default" }),
        );
        let enough = (start_up.most + start_up.most / 4).max(start_up.most + 60);
        let help = format!("Set `progressDeadlineSeconds` to {enough} or more.");
        let (delay, delay_field) = start_up.least;
        if deadline < delay {
            let (effect, shown) = match member.is_waited_on {
                true => (
                    Effect::SyncFails,
                    format!("Every rollout turns Degraded first, so the sync fails in {}.", member.step_name()),
                ),
                false => (
                    Effect::NeverHealthy,
                    "Every rollout turns the application Degraded until its pods are ready.".to_owned(),
                ),
            };
            let draft = FindingBuilder::new(
                Severity::Error,
                format!("the progress deadline of {member} ends before its first probe"),
                primary,
            )
            .related([workload.pod_owner.label(delay_field, format!("no pod is ready for {}", duration(delay)))])
            .help(help);
            let draft = if field.exists() {
                draft.unsafe_fix(format!("Raise the deadline to {enough}"), field, Change::SetNumber(enough))
            } else {
                draft
            };
            out.with_outcome(
                member,
                Outcome {
                    effect,
                    stops: member.is_waited_on.then_some(Stage::Wait),
                    health: Some(Health::Degraded),
                    shown,
                },
                draft,
            );
        } else if let Some((budget, probe)) = start_up.budget.filter(|(budget, _)| deadline < *budget) {
            let title = format!(
                "{member} gives up after {}, though its startup probe allows {}",
                duration(deadline),
                duration(budget)
            );
            let draft = FindingBuilder::new(Severity::Note, title, primary)
                .related([workload.pod_owner.label(probe, format!("allows {}", duration(budget)))])
                .because("A start that is slow but allowed would turn it Degraded.")
                .help(help);
            out.report(if member.is_waited_on { Effect::SyncFails } else { Effect::NeverHealthy }, draft);
        }
    }
}
