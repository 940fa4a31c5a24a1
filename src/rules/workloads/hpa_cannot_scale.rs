//! An autoscaler that cannot read its target or its metrics.

use crate::catalog::Severity;
use crate::fault::{AutoscalerFault, Cause, Fault, Symptom};
use crate::finding::Effect;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;

pub fn explain(fault: &Fault<'_>, why: &AutoscalerFault<'_>) -> FindingBuilder {
    let (hpa, resource) = (fault.task, fault.task.resource);
    let reference = resource.spec().get("scaleTargetRef");
    match why {
        AutoscalerFault::NotScalable(scaled) => {
            let primary = resource.label(reference.get("kind"), "has no scale subresource");
            FindingBuilder::of(fault, format!("{hpa} targets {scaled}, which cannot be scaled"), primary)
                .help("Remove the autoscaler, or run the pods as a Deployment.")
        }
        AutoscalerFault::WrongReference { field, meant } => {
            let title = format!("{hpa} probably cannot find its target `{}`", reference.get("name").text());
            FindingBuilder::of(fault, title, resource.label(*field, format!("the target is served as `{meant}`")))
                .because(format!("Nothing in sight has that name as `{}`.", field.text()))
                .help(format!("Write `{meant}` here."))
        }
        AutoscalerFault::NoRequest { workload, container, resource: name, metric } => {
            let owner = container.get("name");
            let title =
                format!("{hpa} scales on {name} utilization, but container `{}` requests no {name}", owner.text());
            let pod_owner = workload.workload.map_or(workload.resource, |workload| workload.pod_owner);
            FindingBuilder::of(fault, title, resource.label(*metric, "a share of what every container requests"))
                .related([pod_owner.label(owner, format!("has no {name} request or limit"))])
                .because(match fault.doubt {
                    None => "It cannot work out a replica count.",
                    Some(_) => "It fails whenever its other metrics would scale down.",
                })
                .help(format!("Set `resources.requests.{name}` on every container, or use an `AverageValue` target."))
        }
        AutoscalerFault::NoMetrics(field) => {
            let title = format!("{hpa} needs resource metrics, and no metrics server is in sight");
            FindingBuilder::of(fault, title, resource.label(*field, "read from the metrics API"))
                .at_most(Severity::Warning)
                .because(format!("By {}, the cluster has none unless someone has added it.", fault.provenance))
                .help("Install metrics-server. If the cluster has it, put `metrics: true` in synclint.yaml.")
                .cause("no metrics")
        }
    }
}

/// A failure that this version of Argo CD does not see.
pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for fault in out.sync.faults.iter().filter(|fault| fault.symptom == Symptom::Unseen) {
        if let Cause::Autoscaler(why) = &fault.cause
            && fault.task.counts_in_health()
        {
            let unseen =
                format!("Argo CD {} shows it Healthy all the same; from 3.5 it is Degraded.", target.version());
            out.report(Effect::BlindSpot, explain(fault, why).at_most(Severity::Note).because(unseen));
        }
    }
}
