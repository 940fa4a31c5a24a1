//! An autoscaler that cannot read its target or its metrics.

use std::borrow::Cow;

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::Health;
use crate::knowledge::ArgoVersion;
use crate::manifest::{Kind, group_of};
use crate::model::{App, Member, Symptom, may_be_same};
use crate::rules::{FindingBuilder, Reporter};
use crate::text;
use crate::yaml::Node;

const DEGRADED: Symptom = Symptom::Stays(Health::Degraded);
const SCALABLE: [&str; 4] = ["Deployment", "StatefulSet", "Rollout", "ReplicaSet"];

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for hpa in app.of_kind(Kind::HorizontalPodAutoscaler) {
        let reference = hpa.resource.spec().get("scaleTargetRef");
        let target = app.find(&reference.get("kind").text(), &reference.get("name").text(), hpa.namespace);
        if let Some(draft) = wrong_target(app, hpa, reference, target) {
            out.stuck(hpa, DEGRADED, draft);
            continue;
        }
        // With no replicas, scaling is off and no metric is read.
        if target.and_then(|target| target.workload).is_some_and(|workload| workload.started_pod().is_none()) {
            continue;
        }
        let is_seen = app.version() >= ArgoVersion::ANY_HPA_FAILURE_WINS;
        let graded = |certain: bool| if is_seen { Severity::error_if(certain) } else { Severity::Note };
        match target
            .and_then(|target| missing_request(app, hpa, target, graded))
            .or_else(|| no_metrics(app, hpa, graded(false)))
        {
            Some(draft) if is_seen => out.stuck(hpa, DEGRADED, draft),
            Some(draft) if hpa.counts_in_health() => out.report(
                Effect::BlindSpot,
                draft.because(format!(
                    "Argo CD {} shows it Healthy all the same; from 3.5 it is Degraded.",
                    app.version()
                )),
            ),
            _ => {}
        }
    }
}

/// The controller looks a target up by group and kind, so an old version of a living group still works.
fn wrong_target(
    app: &App<'_>,
    hpa: &Member<'_>,
    reference: Node<'_>,
    target: Option<&Member<'_>>,
) -> Option<FindingBuilder> {
    let (kind, name, api_version) = (reference.get("kind"), reference.get("name").text(), reference.get("apiVersion"));
    if let Some(target) = target.filter(|target| matches!(target.resource.kind, Kind::DaemonSet | Kind::Job)) {
        let title = format!("{hpa} targets {target}, which cannot be scaled");
        let draft = FindingBuilder::new(Severity::Error, title, hpa.resource.label(kind, "has no scale subresource"));
        return Some(draft.help("Remove the autoscaler, or run the pods as a Deployment."));
    }
    let written = api_version.text();
    let group = group_of(&written);
    let (field, meant) = match target {
        Some(target) if api_version.exists() && !text::is_placeholder(&written) && group != target.resource.group() => {
            (api_version, target.resource.root().get("apiVersion").text().into_owned())
        }
        _ if group == "extensions" => (api_version, "apps/v1".to_owned()),
        None if !app.is_incomplete() && !app.cluster.has_already(&kind.text(), &name, hpa.namespace) => {
            (kind, SCALABLE.iter().find(|other| app.find(other, &name, hpa.namespace).is_some())?.to_string())
        }
        _ => return None,
    };
    let draft = FindingBuilder::new(
        Severity::Warning,
        format!("{hpa} probably cannot find its target `{name}`"),
        hpa.resource.label(field, format!("the target is served as `{meant}`")),
    );
    Some(
        draft
            .because(format!("Nothing in sight has that name as `{}`.", field.text()))
            .help(format!("Write `{meant}` here.")),
    )
}

/// The resources that are scaled on, each with whether by utilization, and where that is said.
fn resource_metrics<'a>(hpa: &Member<'a>) -> Vec<(Cow<'a, str>, bool, Node<'a>)> {
    let spec = hpa.resource.spec();
    if spec.get("metrics").items().next().is_none() {
        return vec![("cpu".into(), true, spec.get("targetCPUUtilizationPercentage"))];
    }
    let resources = spec
        .get("metrics")
        .items()
        .filter(|metric| metric.get("type").is("Resource"))
        .map(|metric| metric.get("resource"));
    resources
        .map(|resource| {
            (
                resource.get("name").text(),
                resource.at("target.averageUtilization").exists() || resource.get("targetAverageUtilization").exists(),
                resource.get("name"),
            )
        })
        .collect()
}

fn missing_request(
    app: &App<'_>,
    hpa: &Member<'_>,
    target: &Member<'_>,
    graded: impl Fn(bool) -> Severity,
) -> Option<FindingBuilder> {
    let workload = target.workload?;
    let pod = workload.pod?;
    let sets = |owner: Node<'_>, name: &str| {
        ["requests", "limits"].iter().any(|side| owner.get("resources").get(side).get(name).exists())
    };
    let has_default = |name: &str| {
        let ranges = app
            .cluster
            .possible_of_kind(Kind::LimitRange)
            .filter(|range| may_be_same(range.namespace.as_deref(), hpa.namespace));
        let mut limits = ranges.flat_map(|range| range.resource.spec().get("limits").items());
        limits.any(|limit| {
            ["default", "defaultRequest", "max", "min"].iter().any(|side| limit.get(side).get(name).exists())
        }) || app.cluster.unread_may_hold(&["LimitRange"])
    };
    let lacking: Vec<_> = resource_metrics(hpa)
        .into_iter()
        .filter(|(name, by_utilization, _)| *by_utilization && !sets(pod.spec, name))
        .filter_map(|(name, _, field)| {
            Some((pod.running_containers().find(|container| !sets(*container, &name))?, name, field))
        })
        .filter(|(_, name, _)| !has_default(name))
        .collect();
    let (container, name, field) = lacking.first()?;
    // While another metric can be read, the autoscaler fails only when it would scale down.
    let all_fail = lacking.len() >= hpa.resource.spec().get("metrics").items().count();
    let owner = container.get("name");
    let draft = FindingBuilder::new(
        graded(all_fail),
        format!("{hpa} scales on {name} utilization, but container `{}` requests no {name}", owner.text()),
        hpa.resource.label(*field, "a share of what every container requests"),
    );
    let when = if all_fail {
        "It cannot work out a replica count."
    } else {
        "It fails whenever its other metrics would scale down."
    };
    Some(
        draft
            .related([workload.pod_owner.label(owner, format!("has no {name} request or limit"))])
            .because(when)
            .help(format!("Set `resources.requests.{name}` on every container, or use an `AverageValue` target.")),
    )
}

fn no_metrics(app: &App<'_>, hpa: &Member<'_>, severity: Severity) -> Option<FindingBuilder> {
    let provenance = app.cluster.lacks_metrics()?;
    let (_, _, field) = resource_metrics(hpa).into_iter().next()?;
    let draft = FindingBuilder::new(
        severity,
        format!("{hpa} needs resource metrics, and no metrics server is in sight"),
        hpa.resource.label(field, "read from the metrics API"),
    );
    Some(
        draft
            .because(format!("By {}, the cluster has none unless someone has added it.", provenance.source))
            .help("Install metrics-server. If the cluster has it, put `metrics: true` in synclint.yaml.")
            .cause("no metrics"),
    )
}
