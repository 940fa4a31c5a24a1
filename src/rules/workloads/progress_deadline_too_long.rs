//! A progress deadline so long that a broken rollout passes for a slow one.

use crate::catalog::Severity;
use crate::finding::{Change, Effect};
use crate::health::HealthCheck;
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::text::duration;

const USUAL: i64 = 600;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let longest = app.settings.longest_deadline();
    for (member, workload) in app.workloads().filter(|(member, _)| member.is_waited_on || member.counts_in_health()) {
        let Some((deadline, field)) = workload.progress_deadline() else { continue };
        let is_watched = || {
            !matches!(member.check, HealthCheck::User(_))
                || app.outcome(member, Symptom::PodsNotReady, member.is_waited_on).is_some()
        };
        if deadline <= longest || !is_watched() {
            continue;
        }
        let justified = 2 * workload.start_up().map_or(0, |start_up| start_up.most);
        if deadline <= justified && !workload.deadline_is_off() {
            continue;
        }
        let (title, label, how_long) = match workload.deadline_is_off() {
            true => (
                format!("{member} has its progress deadline turned off"),
                "2147483647 means no deadline".to_owned(),
                "for ever".to_owned(),
            ),
            false => (
                format!("{member} has a progress deadline of {}", duration(deadline)),
                format!("longer than {}", duration(longest)),
                format!("for {}", duration(deadline)),
            ),
        };
        let held = if member.is_waited_on {
            format!(", and the sync waits in {} all that time", member.step_name())
        } else {
            String::new()
        };
        let better = USUAL.min(longest).max(justified).min(i64::from(i32::MAX) - 1);
        let draft = FindingBuilder::new(Severity::Warning, title, member.resource.label(field, label))
            .because(format!("Only the deadline turns a broken rollout Degraded, so one would show Progressing {how_long}{held}."))
            .help(format!("Set `progressDeadlineSeconds: {better}`. If the pods really start so slowly, give them a startupProbe that says so, or raise the limit in synclint.yaml:\n  rules: {{progress-deadline-too-long: {{max: {deadline}}}}}"));
        out.report(
            Effect::SlowToFail,
            if field.exists() {
                draft.unsafe_fix(format!("Lower the deadline to {better}"), field, Change::SetNumber(better))
            } else {
                draft
            },
        );
    }
}
