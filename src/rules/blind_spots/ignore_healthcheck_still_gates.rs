//! `ignore-healthcheck` on something that a wave waits for all the same.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::fault::Consequence;
use crate::finding::Effect;
use crate::manifest::Kind;
use crate::manifest::annotations::IGNORE_HEALTH;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::{Reporter, effect_of};
use crate::target::{Target, Task};

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let impacts =
        out.sync.faults.iter().filter_map(|fault| fault.impact.filter(|impact| impact.task.id == fault.task.id));
    let blocked: FxHashMap<usize, Effect> = impacts
        .filter(|impact| {
            impact.task.ignores_health && matches!(impact.consequence, Consequence::Hangs | Consequence::Fails)
        })
        .map(|impact| (impact.task.id, effect_of(impact.consequence)))
        .collect();
    let is_gating = |task: &&Task<'_>| task.is_waited_on && task.check.exists() && task.resource.kind != Kind::CronJob;
    for task in target.synced().filter(|task| task.ignores_health).filter(is_gating) {
        let blocked = blocked.get(&task.id).copied();
        if blocked.is_none() && task.is_long_running() {
            continue;
        }
        let title = format!("{} still waits for {task}, despite ignore-healthcheck", task.step_name());
        let primary = task.resource.label(task.resource.annotation(IGNORE_HEALTH), "never releases a wave");
        let builder = FindingBuilder::new(Severity::Warning, title, primary)
            .because(
                "The annotation is read only when the application's health is summed up. The sync waits until the \
                 resource is Healthy, and meanwhile the application can show green.",
            )
            .help(format!(
                "Mend what keeps {task} from being Healthy, move it to a last step that has no hook, or override the \
                 health check for {} in argocd-cm.",
                task.resource.kind_name()
            ));
        out.report(blocked.unwrap_or(Effect::BlindSpot), builder);
    }
}
