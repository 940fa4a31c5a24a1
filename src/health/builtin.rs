//! The twelve health checks that Argo CD has in Go.
//!
//! Each mirrors `gitops-engine/pkg/health/health_<kind>.go` of Argo CD 3.6 in its verdict; the
//! reasons are worded here. A field that is absent counts as zero, as in Go.

use super::Health::{Degraded, Healthy, Progressing, Suspended, Unknown};
use super::HealthStatus;
use crate::knowledge::ArgoVersion;
use crate::manifest::annotations::{IGNORE_RESTART_POLICY, SyncAnnotations};
use crate::manifest::{Kind, Resource};
use crate::yaml::{self, Node};

type BuiltIn = fn(&Resource, ArgoVersion) -> HealthStatus;

pub fn check_for(kind: Kind) -> Option<BuiltIn> {
    Some(match kind {
        Kind::ApiService => api_service,
        Kind::PersistentVolumeClaim => claim,
        Kind::DaemonSet => daemon_set,
        Kind::Deployment => deployment,
        Kind::HorizontalPodAutoscaler => autoscaler,
        Kind::Ingress => addressed,
        Kind::Job => job,
        Kind::Pod => pod,
        Kind::ReplicaSet => replica_set,
        Kind::Service => service,
        Kind::StatefulSet => stateful_set,
        Kind::Workflow => workflow,
        _ => return None,
    })
}

fn status(resource: &Resource) -> Node<'_> {
    resource.root().get("status")
}

fn number(resource: &Resource, field: &str) -> i64 {
    status(resource).get(field).int().unwrap_or(0)
}

fn condition<'a>(resource: &'a Resource, kind: &str) -> Option<Node<'a>> {
    status(resource).get("conditions").items().find(|condition| condition.get("type").is(kind))
}

fn explained(health: super::Health, by: Node<'_>) -> HealthStatus {
    HealthStatus::new(health, by.get("message").or(by.get("reason")).text())
}

fn unobserved(resource: &Resource) -> Option<HealthStatus> {
    let generation = resource.metadata().get("generation").int().unwrap_or(0);
    (generation > number(resource, "observedGeneration"))
        .then(|| HealthStatus::new(Progressing, "its controller has not seen the latest spec"))
}

/// Progressing while a count in the status is below what is wanted.
fn short_of(resource: &Resource, field: &str, wanted: Option<i64>, state: &str) -> Option<HealthStatus> {
    let have = number(resource, field);
    wanted
        .filter(|wanted| have < *wanted)
        .map(|wanted| HealthStatus::new(Progressing, format!("{have} of {wanted} pods are {state}")))
}

fn healthy() -> HealthStatus {
    HealthStatus::new(Healthy, "")
}

fn is_on_delete(resource: &Resource) -> bool {
    resource.spec().at("updateStrategy.type").is("OnDelete")
}

fn deployment(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    if resource.spec().get("paused").is_true() {
        return HealthStatus::new(Suspended, "it is paused");
    }
    let updated = number(resource, "updatedReplicas");
    let old = number(resource, "replicas").saturating_sub(updated);
    let overdue =
        condition(resource, "Progressing").filter(|condition| condition.get("reason").is("ProgressDeadlineExceeded"));
    unobserved(resource)
        .or_else(|| overdue.map(|_| HealthStatus::new(Degraded, "its progress deadline has passed")))
        .or_else(|| short_of(resource, "updatedReplicas", resource.spec().get("replicas").int(), "updated"))
        .or_else(|| (old > 0).then(|| HealthStatus::new(Progressing, format!("{old} old pods have yet to stop"))))
        .or_else(|| short_of(resource, "availableReplicas", Some(updated), "available"))
        .unwrap_or_else(healthy)
}

fn stateful_set(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    if number(resource, "observedGeneration") == 0 {
        return HealthStatus::new(Progressing, "its controller has not seen it yet");
    }
    let (replicas, strategy) = (resource.spec().get("replicas").int(), resource.spec().get("updateStrategy"));
    let rollout = || {
        if strategy.get("type").is("RollingUpdate") && strategy.get("rollingUpdate").exists() {
            let wanted =
                replicas.zip(strategy.at("rollingUpdate.partition").int()).map(|(all, held)| all.saturating_sub(held));
            return short_of(resource, "updatedReplicas", wanted, "updated");
        }
        let rolling = status(resource).get("updateRevision").text() != status(resource).get("currentRevision").text();
        (rolling && !is_on_delete(resource)).then(|| HealthStatus::new(Progressing, "a rolling update is under way"))
    };
    unobserved(resource)
        .or_else(|| short_of(resource, "readyReplicas", replicas, "ready"))
        .or_else(rollout)
        .unwrap_or_else(healthy)
}

fn daemon_set(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    let wanted = Some(number(resource, "desiredNumberScheduled")).filter(|_| !is_on_delete(resource));
    unobserved(resource)
        .or_else(|| short_of(resource, "updatedNumberScheduled", wanted, "updated"))
        .or_else(|| short_of(resource, "numberAvailable", wanted, "available"))
        .unwrap_or_else(healthy)
}

fn replica_set(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    let failure = condition(resource, "ReplicaFailure").filter(|condition| condition.get("status").is("True"));
    unobserved(resource)
        .or_else(|| failure.map(|failure| explained(Degraded, failure)))
        .or_else(|| short_of(resource, "availableReplicas", resource.spec().get("replicas").int(), "available"))
        .unwrap_or_else(healthy)
}

/// Only the type of a condition counts, so a Job that was resumed is Healthy while it runs.
fn job(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    match ["Failed", "Suspended", "Complete"].map(|kind| condition(resource, kind)) {
        [Some(failed), ..] => explained(Degraded, failed),
        [_, Some(suspended), _] if suspended.get("status").is("True") => explained(Suspended, suspended),
        [_, _, Some(ended)] | [_, Some(ended), _] => explained(Healthy, ended),
        [None, None, None] => HealthStatus::new(Progressing, "it has not finished"),
    }
}

/// Whether a running Pod is judged by its readiness, and not awaited to its end.
pub fn pod_is_judged_running(resource: &Resource, version: ArgoVersion) -> bool {
    let opted_out =
        version >= ArgoVersion::IGNORE_RESTART_POLICY && resource.annotation(IGNORE_RESTART_POLICY).is("true");
    let policy = resource.spec().get("restartPolicy");
    policy.is("Always") || !policy.exists() || (opted_out && !SyncAnnotations::of(resource).is_hook)
}

fn pod(resource: &Resource, version: ArgoVersion) -> HealthStatus {
    let (status, keeps_running) = (status(resource), pod_is_judged_running(resource, version));
    let containers = || status.get("containerStatuses").items();
    let is_fault = |waiting: &Node<'_>| {
        let reason = waiting.get("reason").text();
        reason.starts_with("Err") || reason.ends_with("Error") || reason.ends_with("BackOff")
    };
    if let Some(fault) =
        containers().map(|container| container.at("state.waiting")).find(is_fault).filter(|_| keeps_running)
    {
        return explained(Degraded, fault);
    }
    let is_ready = condition(resource, "Ready").is_some_and(|ready| ready.get("status").is("True"));
    match status.get("phase").text().as_ref() {
        "Pending" => HealthStatus::new(Progressing, "it has not started"),
        "Succeeded" => healthy(),
        "Failed" => {
            let mut ends = status
                .get("initContainerStatuses")
                .items()
                .chain(containers())
                .map(|container| container.at("state.terminated"));
            let bad_end = ends.find(|end| end.get("exitCode").int().is_some_and(|code| code != 0));
            explained(Degraded, bad_end.filter(|_| !status.get("message").exists()).unwrap_or(status))
        }
        "Running" if !keeps_running => {
            HealthStatus::new(Progressing, "with its restart policy, it is awaited to its end")
        }
        "Running" if is_ready => healthy(),
        "Running" if containers().any(|container| container.at("lastState.terminated").exists()) => {
            HealthStatus::new(Degraded, "it is not ready, and a container has ended before")
        }
        "Running" => HealthStatus::new(Progressing, "it is not ready"),
        _ => explained(Unknown, status),
    }
}

fn addressed(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    match status(resource).at("loadBalancer.ingress").items().next() {
        Some(_) => healthy(),
        None => HealthStatus::new(Progressing, "it has no address"),
    }
}

fn service(resource: &Resource, version: ArgoVersion) -> HealthStatus {
    if resource.spec().get("type").is("LoadBalancer") { addressed(resource, version) } else { healthy() }
}

fn claim(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    match status(resource).get("phase").text().as_ref() {
        "Bound" => healthy(),
        "Pending" => HealthStatus::new(Progressing, "it is not bound"),
        "Lost" => HealthStatus::new(Degraded, "its volume is lost"),
        _ => HealthStatus::new(Unknown, "it has no phase"),
    }
}

fn autoscaler(resource: &Resource, version: ArgoVersion) -> HealthStatus {
    const FAILURES: [(&str, &str, ArgoVersion); 8] = [
        ("AbleToScale", "FailedGetScale", ArgoVersion::OLDEST),
        ("AbleToScale", "FailedUpdateScale", ArgoVersion::OLDEST),
        ("ScalingActive", "FailedGetResourceMetric", ArgoVersion::OLDEST),
        ("ScalingActive", "InvalidSelector", ArgoVersion::OLDEST),
        ("ScalingActive", "FailedGetObjectMetric", ArgoVersion::ANY_HPA_FAILURE_WINS),
        ("ScalingActive", "FailedGetPodsMetric", ArgoVersion::ANY_HPA_FAILURE_WINS),
        ("ScalingActive", "FailedGetExternalMetric", ArgoVersion::ANY_HPA_FAILURE_WINS),
        ("ScalingActive", "FailedComputeMetricsReplicas", ArgoVersion::ANY_HPA_FAILURE_WINS),
    ];
    // autoscaling/v1 has no conditions, and carries them as JSON in an annotation.
    let carried = yaml::read_one(&resource.annotation("autoscaling.alpha.kubernetes.io/conditions").embedded());
    let conditions = match &carried {
        _ if &*resource.api_version != "autoscaling/v1" => status(resource).get("conditions"),
        Ok(tree) => tree.root(),
        Err(_) => return HealthStatus::new(Unknown, "its conditions annotation is not JSON"),
    };
    let verdicts = conditions.items().filter_map(|condition| {
        let (kind, reason) = (condition.get("type").text(), condition.get("reason").text());
        if FAILURES.iter().any(|(failing, why, since)| *failing == kind && *why == reason && version >= *since) {
            return Some(explained(Degraded, condition));
        }
        (matches!(kind.as_ref(), "AbleToScale" | "ScalingLimited") && condition.get("status").is("True"))
            .then(|| explained(Healthy, condition))
    });
    let outranks = |verdict: &HealthStatus| version >= ArgoVersion::ANY_HPA_FAILURE_WINS && verdict.health == Degraded;
    verdicts
        .min_by_key(|verdict| !outranks(verdict))
        .unwrap_or_else(|| HealthStatus::new(Progressing, "it has not scaled yet"))
}

fn api_service(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    match condition(resource, "Available") {
        Some(available) => explained(if available.get("status").is("True") { Healthy } else { Progressing }, available),
        None => HealthStatus::new(Progressing, "it has not been tried yet"),
    }
}

fn workflow(resource: &Resource, _: ArgoVersion) -> HealthStatus {
    let health = match status(resource).get("phase").text().as_ref() {
        "" | "Pending" | "Running" => Progressing,
        "Succeeded" => Healthy,
        "Failed" | "Error" => Degraded,
        _ => Unknown,
    };
    explained(health, status(resource))
}
