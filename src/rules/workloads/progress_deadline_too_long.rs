//! A progress deadline so long that a broken rollout passes for a slow one.

use crate::catalog::Severity;
use crate::controllers::health_with;
use crate::fault::Symptom;
use crate::finding::{Change, Effect};
use crate::manifest::pod::DEFAULT_DEADLINE;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;
use crate::text::duration;

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let longest = target.settings.longest_deadline();
    for (task, workload) in target.workloads().filter(|(task, _)| task.is_waited_on || task.counts_in_health()) {
        let Some((deadline, field)) = workload.progress_deadline().filter(|(seconds, _)| *seconds > longest) else {
            continue;
        };
        let justified = 2 * workload.startup_time().map_or(0, |startup| startup.most);
        let is_off = workload.deadline_is_off();
        if (deadline <= justified && !is_off)
            || workload.only_lends
            || health_with(target, task, Symptom::PodsNotReady).is_none()
        {
            continue;
        }
        let (title, label, how_long) = match is_off {
            true => (
                format!("{task} has its progress deadline turned off"),
                "2147483647 means no deadline".to_owned(),
                "for ever".to_owned(),
            ),
            false => (
                format!("{task} has a progress deadline of {}", duration(deadline)),
                format!("longer than {}", duration(longest)),
                format!("for {}", duration(deadline)),
            ),
        };
        let held = if task.is_waited_on {
            format!(", and the sync waits in {} all that time", task.step_name())
        } else {
            String::new()
        };
        let better = DEFAULT_DEADLINE.min(longest).max(justified).min(i64::from(i32::MAX) - 1);
        let builder = FindingBuilder::new(Severity::Warning, title, task.resource.label(field, label))
            .because(format!(
                "Only the deadline turns a broken rollout Degraded, so one would show Progressing {how_long}{held}."
            ))
            .help(format!(
                "Set `progressDeadlineSeconds: {better}`. If the pods really start so slowly, give them a startupProbe \
                 that says so, or raise the limit in synclint.yaml:\n  \
                 rules: {{progress-deadline-too-long: {{max: {deadline}}}}}"
            ));
        let builder = match field.exists() {
            true => builder.unsafe_fix(format!("Lower the deadline to {better}"), field, Change::SetNumber(better)),
            false => builder,
        };
        out.report(Effect::SlowToFail, builder);
    }
}
