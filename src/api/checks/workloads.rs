//! Deployments, StatefulSets, DaemonSets and ReplicaSets, and the budgets that guard their pods.
//!
//! Mirrors the validation in `pkg/apis/{apps,policy}` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{Check, DNS_LABEL, Rule, Table, percentage, v1};
use crate::api::objection::FieldError;
use crate::api::review::{Review, is_set};
use crate::manifest::pod::DEFAULT_DEADLINE;
use crate::manifest::selector::{Selector, labels};
use crate::yaml::Node;

const NEEDS_SPEC: &[Check] = &[Required(&["spec"])];
const RETENTION: Rule = OneOf(&["Retain", "Delete"]);

pub(super) const CHECKS: Table = &[
    ("Deployment", NEEDS_SPEC),
    (
        "DeploymentSpec",
        &[
            Required(&["selector", "template"]),
            Is("replicas", AtLeast(0)),
            Is("minReadySeconds", AtLeast(0)),
            Is("revisionHistoryLimit", AtLeast(0)),
            Also(progress_deadline),
            With("selector", selects_own_pods),
            Field("template", runs_for_ever),
        ],
    ),
    (
        "DeploymentStrategy",
        &[
            Is("type", OneOf(&["RollingUpdate", "Recreate"])),
            With("rollingUpdate", |review, strategy| {
                if strategy.get("type").is("Recreate") {
                    review.invalid(strategy.get("rollingUpdate"), "must not be set with type `Recreate`");
                }
            }),
        ],
    ),
    (
        "RollingUpdateDeployment",
        &[
            IsEvenEmpty("maxUnavailable", Share),
            IsEvenEmpty("maxSurge", Count),
            Also(|review, update| {
                if is_zero(update.get("maxUnavailable")) && is_zero(update.get("maxSurge")) {
                    review.invalid(update.get("maxUnavailable"), "must not be zero while `maxSurge` is");
                }
            }),
        ],
    ),
    ("ReplicaSet", NEEDS_SPEC),
    (
        "ReplicaSetSpec",
        &[
            Required(&["selector", "template"]),
            Is("replicas", AtLeast(0)),
            Is("minReadySeconds", AtLeast(0)),
            With("selector", selects_own_pods),
            Field("template", runs_for_ever),
        ],
    ),
    ("ReplicationController", NEEDS_SPEC),
    (
        "ReplicationControllerSpec",
        &[Required(&["template"]), Is("replicas", AtLeast(0)), Field("template", runs_for_ever)],
    ),
    ("StatefulSet", NEEDS_SPEC),
    (
        "StatefulSetSpec",
        &[
            Required(&["selector", "template"]),
            Is("replicas", AtLeast(0)),
            Is("minReadySeconds", AtLeast(0)),
            Is("podManagementPolicy", OneOf(&["OrderedReady", "Parallel"])),
            Is("serviceName", DNS_LABEL),
            With("selector", selects_own_pods),
            Field("template", runs_for_ever),
            Field("volumeClaimTemplates", claim_names),
        ],
    ),
    (
        "StatefulSetUpdateStrategy",
        &[
            Is("type", OneOf(&["RollingUpdate", "OnDelete"])),
            With("rollingUpdate", |review, strategy| {
                if strategy.get("type").is("OnDelete") {
                    review.invalid(strategy.get("rollingUpdate"), "must not be set with type `OnDelete`");
                }
            }),
        ],
    ),
    ("RollingUpdateStatefulSetStrategy", &[Is("partition", AtLeast(0))]),
    ("StatefulSetPersistentVolumeClaimRetentionPolicy", &[Is("whenDeleted", RETENTION), Is("whenScaled", RETENTION)]),
    ("StatefulSetOrdinals", &[Is("start", AtLeast(0))]),
    ("DaemonSet", NEEDS_SPEC),
    (
        "DaemonSetSpec",
        &[
            Required(&["selector", "template"]),
            Is("minReadySeconds", AtLeast(0)),
            Is("revisionHistoryLimit", AtLeast(0)),
            With("selector", selects_own_pods),
            Field("template", runs_for_ever),
        ],
    ),
    (
        "DaemonSetUpdateStrategy",
        &[Is("type", OneOf(&["RollingUpdate", "OnDelete"])), With("rollingUpdate", node_by_node)],
    ),
    (
        "PodDisruptionBudgetSpec",
        &[
            AtMostOne(&["minAvailable", "maxUnavailable"]),
            IsEvenEmpty("minAvailable", Share),
            IsEvenEmpty("maxUnavailable", Share),
            IsEvenEmpty("unhealthyPodEvictionPolicy", OneOf(&["IfHealthyBudget", "AlwaysAllow"])),
        ],
    ),
];

fn is_zero(amount: Node<'_>) -> bool {
    amount.int() == Some(0) || percentage(&amount.text()) == Some(0)
}

fn progress_deadline<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [field, least] = spec.get_each(["progressDeadlineSeconds", "minReadySeconds"]);
    let (deadline, min_ready) = (field.int().unwrap_or(DEFAULT_DEADLINE), least.int().unwrap_or(0));
    if deadline <= min_ready {
        review.refuse(field.or(least), FieldError::DeadlineTooLow { deadline, min_ready });
    }
}

pub(super) fn selects_own_pods<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [selector, template] = spec.get_each(["selector", "template"]);
    let [wanted, expressions] = selector.get_each(["matchLabels", "matchExpressions"]);
    let own = template.at("metadata.labels");
    if wanted.pairs().next().is_none() && !is_set(expressions) {
        return review.missing(selector, "matchLabels", "unless it has `matchExpressions`");
    }
    if !template.exists() || review.request.may_patch {
        return;
    }
    let is_plain_subset = wanted.pairs().enumerate().all(|(position, (key, value))| {
        position < 32 && Some(own.get(&key.text())).is_some_and(|own| own.is_written() && own.text() == value.text())
    });
    if is_plain_subset && !is_set(expressions) {
        return;
    }
    let own = labels(own);
    let differing =
        wanted.entries().into_iter().find(|entry| own.get(&*entry.name).is_none_or(|own| *own != entry.value.text()));
    match differing {
        Some(entry) => {
            review.invalid(entry.value, "must be the same in the selector as in the labels of the pod template")
        }
        None if Selector::new(selector).excludes(&own) => {
            review.invalid(expressions, "must match the labels of the pod template");
        }
        None => {}
    }
}

fn runs_for_ever<'a>(review: &mut Review<'a>, template: Node<'a>) {
    let [policy, deadline] = template.get("spec").get_each(["restartPolicy", "activeDeadlineSeconds"]);
    if policy.is("Never") || policy.is("OnFailure") {
        review.invalid(policy, "must be `Always` in any workload but a Job");
    }
    review.forbid(deadline, "may be set only in a Job or a bare Pod");
}

/// Each template becomes a volume of the pod.
fn claim_names<'a>(review: &mut Review<'a>, claims: Node<'a>) {
    for claim in claims.items() {
        match claim.at("metadata.name") {
            name if is_set(name) => DNS_LABEL.apply(review, name),
            _ if review.is_before(v1(33)) => {}
            _ => review.missing(claim, "metadata.name", ""),
        }
    }
}

fn node_by_node<'a>(review: &mut Review<'a>, strategy: Node<'a>) {
    if strategy.get("type").is("OnDelete") {
        return;
    }
    let [unavailable, surge] = strategy.get("rollingUpdate").get_each(["maxUnavailable", "maxSurge"]);
    [unavailable, surge].into_iter().for_each(|amount| Share.apply(review, amount));
    match (is_zero(unavailable), !surge.exists() || is_zero(surge)) {
        (true, true) => review.invalid(unavailable, "must not be zero while `maxSurge` is"),
        (false, false) => review.invalid(surge, "must be zero unless `maxUnavailable` is, which is 1 by default"),
        _ => {}
    }
}
