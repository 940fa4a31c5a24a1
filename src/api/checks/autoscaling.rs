//! HorizontalPodAutoscalers, in both versions.
//!
//! Mirrors `pkg/apis/autoscaling/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{PATH_SEGMENT, Table, v1};
use super::resources::CONTAINER_RESOURCE;
use crate::api::review::{Review, is_set};
use crate::yaml::Node;

const SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub(super) const CHECKS: Table = &[
    ("HorizontalPodAutoscaler", &[Required(&["spec"])]),
    (
        "HorizontalPodAutoscalerSpec",
        &[
            Required(&["scaleTargetRef", "maxReplicas"]),
            Is("maxReplicas", AtLeast(1)),
            Is("minReplicas", AtLeast(0)),
            Is("targetCPUUtilizationPercentage", AtLeast(1)),
            With("minReplicas", replicas),
            Field("scaleTargetRef", |review, target| {
                let [version, kind] = target.get_each(["apiVersion", "kind"]);
                if !version.text().contains('/') && !kind.is("ReplicationController") {
                    review.invalid_since(
                        v1(34),
                        version.or(target),
                        "must name the target's API group, as in `apiVersion: apps/v1`",
                    );
                }
            }),
        ],
    ),
    ("CrossVersionObjectReference", &[Required(&["kind", "name"]), Is("kind", PATH_SEGMENT), Is("name", PATH_SEGMENT)]),
    (
        "MetricSpec",
        &[
            Required(&["type"]),
            Is("type", OneOf(&["Resource", "ContainerResource", "Pods", "Object", "External"])),
            OneSourceBeside(&["type"]),
            With("type", |review, metric| {
                for (_, field) in SOURCES.into_iter().filter(|(kind, _)| metric.get("type").is(kind)) {
                    review.require(metric, field, "for a metric of this type");
                }
            }),
        ],
    ),
    ("ResourceMetricSource", &[Required(&["name", "target"]), Field("target", usage_target)]),
    (
        "ContainerResourceMetricSource",
        &[
            Required(&["name", "container", "target"]),
            Is("name", CONTAINER_RESOURCE),
            Is("container", super::check::DNS_LABEL),
            Field("target", usage_target),
        ],
    ),
    (
        "PodsMetricSource",
        &[
            Required(&["metric", "target"]),
            Field("target", |review, target| review.require(target, "averageValue", "for a Pods metric")),
        ],
    ),
    (
        "ObjectMetricSource",
        &[
            Required(&["describedObject", "metric", "target"]),
            Field("target", |review, target| {
                if !target.get("averageValue").exists() {
                    review.require(target, "value", "unless it has `averageValue`");
                }
            }),
        ],
    ),
    (
        "ExternalMetricSource",
        &[Required(&["metric", "target"]), Field("target", |review, target| either(review, target, "value"))],
    ),
    ("MetricIdentifier", &[Required(&["name"]), Is("name", PATH_SEGMENT), Unchecked("selector")]),
    (
        "MetricTarget",
        &[
            Required(&["type"]),
            Is("type", OneOf(&["Utilization", "Value", "AverageValue"])),
            Is("value", Positive),
            Is("averageValue", Positive),
            Is("averageUtilization", AtLeast(1)),
        ],
    ),
    (
        "HPAScalingRules",
        &[
            Is("stabilizationWindowSeconds", Between(0, 3600)),
            IsEvenEmpty("selectPolicy", OneOf(&["Max", "Min", "Disabled"])),
            Field("policies", |review, policies| {
                if !is_set(policies) {
                    review.invalid(policies, "must have an item, or be left out");
                }
            }),
            Since("tolerance", 33),
        ],
    ),
    (
        "HPAScalingPolicy",
        &[
            Required(&["type", "value", "periodSeconds"]),
            Is("type", OneOf(&["Pods", "Percent"])),
            Is("value", AtLeast(1)),
            Is("periodSeconds", Between(1, 1800)),
        ],
    ),
];

fn replicas<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [least, most, metrics] = spec.get_each(["minReplicas", "maxReplicas", "metrics"]);
    let can_wake =
        || metrics.items().any(|metric| metric.get("type").is("Object") || metric.get("type").is("External"));
    match (least.int(), most.int()) {
        (Some(0), _) if can_wake() => review.invalid_before(v1(36), least, "must be at least 1"),
        (Some(0), _) => review.invalid(least, "must be at least 1"),
        (Some(least), Some(limit)) if least > limit && limit > 0 => {
            review.invalid(most, "must not be below `minReplicas`")
        }
        _ => {}
    }
}

fn usage_target<'a>(review: &mut Review<'a>, target: Node<'a>) {
    either(review, target, "averageUtilization");
}

/// A target has `averageValue` or one other field.
fn either<'a>(review: &mut Review<'a>, target: Node<'a>, other: &'static str) {
    match target.get("averageValue").existing() {
        Some(_) => review.forbid(target.get(other), "must not be set beside `averageValue`"),
        None => review.require(target, other, "unless it has `averageValue`"),
    }
}
