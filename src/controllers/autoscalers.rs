//! Whether a HorizontalPodAutoscaler can read its target and its metrics.

use std::borrow::Cow;

use super::live::Live;
use crate::cluster::may_be_same;
use crate::fact::Unknown;
use crate::fault::{AutoscalerFault, Cause, Fault, Status, Symptom};
use crate::health::Health;
use crate::knowledge::ArgoVersion;
use crate::manifest::{Kind, group_of};
use crate::target::{Target, Task};
use crate::text;
use crate::yaml::Node;

const SCALABLE: [&str; 4] = ["Deployment", "StatefulSet", "Rollout", "ReplicaSet"];

pub fn scale<'a>(live: &Live<'a>, hpa: &'a Task<'a>, status: &mut Status<'a>) {
    let target = live.target;
    let reference = hpa.resource.spec().get("scaleTargetRef");
    let scaled = target.find(&reference.get("kind").text(), &reference.get("name").text(), hpa.namespace);
    if let Some(fault) = wrong_target(live, hpa, reference, scaled) {
        return status.add(fault);
    }
    // With no replicas, scaling is off and no metric is read.
    if scaled.is_some_and(|scaled| scaled.resource.spec().get("replicas").int() == Some(0)) {
        return;
    }
    let is_seen = target.version() >= ArgoVersion::ANY_HPA_FAILURE_WINS;
    let symptom = if is_seen { Symptom::Stays(Health::Degraded) } else { Symptom::Unseen };
    let (metrics, served) = (resource_metrics(hpa), target.cluster.has_metrics());
    let count = hpa.resource.spec().get("metrics").items().count();
    let lacking = scaled.map(|scaled| lacking_requests(target, scaled, &metrics)).unwrap_or_default();
    // While another metric can be read, the autoscaler fails only when it would scale down.
    let doubt = (lacking.len() < count).then_some(Unknown::OtherMetrics);
    match (lacking.into_iter().next(), metrics.first()) {
        (Some(why), _) => status.add(Fault::new(hpa, Cause::Autoscaler(why), symptom).unless(doubt)),
        (None, Some(metric)) if served.believed() == Some(&false) => {
            let cause = Cause::Autoscaler(AutoscalerFault::NoMetrics(metric.field));
            status.add(Fault::new(hpa, cause, symptom).resting_on(&served));
        }
        (None, Some(_)) if is_seen => status.rely_on(&served),
        (None, _) => {}
    }
    status.unknowns.extend((is_seen && metrics.len() < count).then_some(Unknown::OtherMetrics));
}

/// The controller looks a target up by group and kind, so an old version of a living group still works.
fn wrong_target<'a>(
    live: &Live<'a>,
    hpa: &'a Task<'a>,
    reference: Node<'a>,
    scaled: Option<&'a Task<'a>>,
) -> Option<Fault<'a>> {
    let fault = |why: AutoscalerFault<'a>| Fault::new(hpa, Cause::Autoscaler(why), Symptom::Stays(Health::Degraded));
    let [kind, name, api_version] = reference.get_each(["kind", "name", "apiVersion"]);
    let (name, written) = (name.text(), api_version.text());
    let is_group_written = api_version.exists() && !text::is_placeholder(&written);
    let (field, meant) = match scaled {
        Some(scaled) if matches!(scaled.resource.kind, Kind::DaemonSet | Kind::Job) => {
            return Some(fault(AutoscalerFault::NotScalable(scaled)));
        }
        Some(scaled) if is_group_written && group_of(&written) != scaled.resource.group() => {
            (api_version, scaled.resource.api_version.as_str())
        }
        _ if group_of(&written) == "extensions" => (api_version, "apps/v1"),
        None if !live.target.is_incomplete() && live.before_sync(&kind.text(), &name, hpa.namespace).is_none() => {
            (kind, *SCALABLE.iter().find(|other| live.target.find(other, &name, hpa.namespace).is_some())?)
        }
        _ => return None,
    };
    Some(fault(AutoscalerFault::WrongReference { field, meant }).unless(Unknown::object(&kind.text(), &name)))
}

struct ResourceMetric<'a> {
    resource: Cow<'a, str>,
    is_utilization: bool,
    field: Node<'a>,
}

fn resource_metrics<'a>(hpa: &Task<'a>) -> Vec<ResourceMetric<'a>> {
    let [metrics, by_default] = hpa.resource.spec().get_each(["metrics", "targetCPUUtilizationPercentage"]);
    if metrics.items().next().is_none() {
        return vec![ResourceMetric { resource: "cpu".into(), is_utilization: true, field: by_default }];
    }
    let resources =
        metrics.items().filter(|metric| metric.get("type").is("Resource")).map(|metric| metric.get("resource"));
    let metric = |resource: Node<'a>| ResourceMetric {
        resource: resource.get("name").text(),
        is_utilization: resource.at("target.averageUtilization").or(resource.get("targetAverageUtilization")).exists(),
        field: resource.get("name"),
    };
    resources.map(metric).collect()
}

fn lacking_requests<'a>(
    target: &Target<'a>,
    workload: &'a Task<'a>,
    metrics: &[ResourceMetric<'a>],
) -> Vec<AutoscalerFault<'a>> {
    let sets = |owner: Node<'_>, name: &str| {
        ["requests", "limits"].iter().any(|side| owner.get("resources").get(side).get(name).exists())
    };
    let lacking = |metric: &ResourceMetric<'a>| {
        let pod = workload.pod().filter(|pod| metric.is_utilization && !sets(pod.spec, &metric.resource))?;
        let container = pod.running_containers().find(|container| !sets(*container, &metric.resource))?;
        let resource = metric.resource.clone();
        (!may_get_default(target, workload, &resource)).then_some(AutoscalerFault::NoRequest {
            workload,
            container,
            resource,
            metric: metric.field,
        })
    };
    metrics.iter().filter_map(lacking).collect()
}

/// Whether a LimitRange may fill in a request.
fn may_get_default(target: &Target<'_>, workload: &Task<'_>, resource: &str) -> bool {
    let ranges = target.cluster.possible_of_kind(Kind::LimitRange);
    let ranges = ranges.filter(|range| may_be_same(range.namespace.as_deref(), workload.namespace));
    let mut limits = ranges.flat_map(|range| range.resource.spec().get("limits").items());
    limits.any(|limit| {
        ["default", "defaultRequest", "max", "min"].iter().any(|side| limit.get(side).get(resource).exists())
    }) || target.cluster.unread_may_hold(&["LimitRange"])
}
