//! A workload that states `replicas` while an autoscaler sets them.

use crate::catalog::Severity;
use crate::finding::{Change, Effect};
use crate::manifest::{Kind, Resource};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;
use crate::yaml::Segment;

/// Whether it can choose another number. An HPA leaves a workload with no replicas alone.
fn can_change(autoscaler: &Resource, replicas: i64) -> bool {
    let (names, defaults) = match autoscaler.kind {
        Kind::ScaledObject => (["minReplicaCount", "maxReplicaCount"], [0, 100]),
        _ if replicas == 0 => return false,
        _ => (["minReplicas", "maxReplicas"], [1, 1]),
    };
    names.iter().zip(defaults).any(|(name, default)| autoscaler.spec().get(name).int().unwrap_or(default) != replicas)
}

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let path = ["spec", "replicas"].map(|key| Segment::Key(key.to_owned()));
    for (task, _) in target.workloads().filter(|(task, _)| task.wave.is_some() && !task.annotations.is_hook) {
        let (resource, field) = (task.resource, task.resource.spec().get("replicas"));
        let Some(replicas) = field.int() else { continue };
        let autoscalers = target.cluster.autoscalers_of(resource, task.namespace);
        let Some(autoscaler) = autoscalers.into_iter().find(|own| can_change(own, replicas)) else { continue };
        if target.ignores(task, &path, |manager| manager.contains("controller-manager") || manager.contains("keda")) {
            continue;
        }
        let title = format!("{task} states `replicas`, and {autoscaler} scales it");
        let builder = FindingBuilder::new(Severity::Warning, title, resource.label(field, "each sync sets this again"))
            .related([autoscaler.label(autoscaler.spec().at("scaleTargetRef.name"), "scales it")])
            .because(format!(
                "Once it has scaled, the application is OutOfSync, and each sync goes back to {replicas}."
            ))
            .help(format!(
                "Remove `replicas`; under client-side apply the next sync then scales to 1, once. Or add \
                 `RespectIgnoreDifferences=true` to the Application's sync options, with:\n  \
                 ignoreDifferences:\n    - {{group: {}, kind: {}, jsonPointers: [/spec/replicas]}}",
                resource.group(),
                resource.kind_name()
            ))
            .cause(resource.to_string())
            .unsafe_fix("Remove replicas", field, Change::RemoveEntry);
        out.report(Effect::Drift, builder);
    }
}
