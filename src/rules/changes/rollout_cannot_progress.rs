//! A rollout whose new pod cannot start until the old one goes, which the strategy keeps.

use super::immutable_field_changed::telling_texts;
use crate::catalog::Severity;
use crate::controllers::rollouts;
use crate::fault::{Contention, Fault, Symptom};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, Task, WaitsFor, differences};
use crate::text;

pub fn explain<'a>(target: &Target<'a>, fault: &Fault<'a>, contention: Contention<'_>) -> FindingBuilder {
    finding(target, fault.task, contention, Severity::error_if(fault.doubt.is_none()))
}

/// The sync takes the new pod to go to the old one's node, as it often does.
pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for task in target.synced().filter(|task| task.is_changed && !out.sync.recreated.contains(&task.id)) {
        if let Some(contention @ Contention::ReadWriteOnce { .. }) = rollouts::contention(&out.sync.start, task) {
            let builder = finding(target, task, contention, Severity::Warning);
            out.report_risk(task, Symptom::PodsPending, WaitsFor::of(task), builder);
        }
    }
}

fn finding<'a>(target: &Target<'a>, task: &Task<'a>, contention: Contention<'_>, severity: Severity) -> FindingBuilder {
    let (field, why) = match contention {
        Contention::ReadWriteOncePod { mount, claim } => (mount, format!("Only one pod at a time can mount {claim}")),
        Contention::ReadWriteOnce { mount, claim } => {
            (mount, format!("Only one node at a time can attach {claim}, and nothing keeps the new pod on that node"))
        }
        Contention::HostPort(port) => {
            (port, format!("The host port {} is taken on the one node that it can run on", port.text()))
        }
    };
    let all = target.counterpart(task).map(|old| differences(target.application, old, task)).unwrap_or_default();
    let change = all.into_iter().find(|difference| difference.path.starts_with("spec.template"));
    let primary = task.resource.label(change.as_ref().map_or(field, |change| change.new), "starts a new pod");
    let builder =
        FindingBuilder::new(severity, format!("the new pod of {task} may have to wait for the old one"), primary);
    let builder = match &change {
        Some(change) => {
            let [old, new] =
                [change.old, change.new].map(|value| text::shortened(&value.to_json().to_string(), 60).into_owned());
            builder
                .because(format!("`{}` goes from {old} to {new}.", change.path))
                .on_change(telling_texts(change.old, change.new))
        }
        None => builder,
    };
    builder
        .related([task.pod_label(field, "both pods need this")])
        .because(format!("{why}, while the strategy keeps the old pod until the new one is ready."))
        .help("Set `strategy: {type: Recreate}`, or `maxUnavailable: 1` under `rollingUpdate`.")
}

pub fn awaits_stuck_pod(fault: &Fault<'_>) -> FindingBuilder {
    let task = fault.task;
    FindingBuilder::of(
        fault,
        format!("{task} waits for its stuck pod, whatever its new template"),
        task.resource.name_label("does not roll"),
    )
    .because("The pod of the earlier revision cannot become ready, and an ordered rollout replaces only ready pods.")
    .help("Delete the stuck pod after the sync has applied the change.")
    .subject("stuck")
}
