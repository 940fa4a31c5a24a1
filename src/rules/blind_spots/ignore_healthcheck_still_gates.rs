//! `ignore-healthcheck` on something that a wave waits for all the same.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::manifest::Kind;
use crate::manifest::annotations::IGNORE_HEALTH;
use crate::model::{App, Stage};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let blocked: FxHashMap<usize, Effect> = out
        .results
        .impacts
        .iter()
        .filter(|impact| impact.stops == Some(Stage::Wait))
        .map(|impact| (impact.member, impact.effect))
        .collect();
    for member in app.synced().filter(|member| {
        member.is_ignored && member.is_waited_on && member.check.exists() && member.resource.kind != Kind::CronJob
    }) {
        let blocked = blocked.get(&member.id).copied();
        if blocked.is_none() && member.is_long_running() {
            continue;
        }
        let step = member.step_name();
        let draft = FindingBuilder::new(Severity::Warning, format!("{step} still waits for {member}, despite ignore-healthcheck"), member.resource.label(member.resource.annotation(IGNORE_HEALTH), "never releases a wave"))
            .because("The annotation is read only when the application's health is summed up. The sync waits until the resource is Healthy, and meanwhile the application can show green.")
            .help(format!("Mend what keeps {member} from being Healthy, move it to a last step that has no hook, or override the health check for {} in argocd-cm.", member.resource.kind_name()));
        out.report(blocked.unwrap_or(Effect::BlindSpot), draft);
    }
}
