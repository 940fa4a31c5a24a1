//! Names, labels, annotations and selectors, which all kinds share.
//!
//! Mirrors `pkg/api/validation/objectmeta.go` and `pkg/apis/meta/v1/validation` of Kubernetes apimachinery 0.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{DNS_LABEL, LABEL_KEY, LABEL_VALUE, QUALIFIED_NAME, Table, v1};
use crate::api::objection::{FieldError, Response};
use crate::api::request::Method;
use crate::api::review::{Review, is_set};
use crate::api::values::names::{self, Reason, unless};
use crate::knowledge;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

pub(super) const CHECKS: Table = &[
    ("ObjectMeta", &[ListKeys("finalizers", &[]), ListKeys("ownerReferences", &["uid"])]),
    ("LabelSelector", &[Labels("matchLabels")]),
    (
        "LabelSelectorRequirement",
        &[
            Required(&["key", "operator"]),
            Is("key", LABEL_KEY),
            Is("operator", OneOf(&["In", "NotIn", "Exists", "DoesNotExist"])),
            Is("values", LABEL_VALUE),
            With("operator", values_go_with_operator),
        ],
    ),
];

/// The server keeps this much of a `generateName`, and adds five characters.
const GENERATED_PREFIX: usize = 58;

pub(super) fn values_go_with_operator<'a>(review: &mut Review<'a>, requirement: Node<'a>) {
    match &*requirement.get("operator").text() {
        "In" | "NotIn" => review.require(requirement, "values", "with `In` and `NotIn`"),
        "Exists" | "DoesNotExist" => {
            review.forbid(requirement.get("values"), "must be empty with `Exists` and `DoesNotExist`");
        }
        _ => {}
    }
}

/// The labels and annotations of an object or of a template.
pub fn labels_and_annotations<'a>(review: &mut Review<'a>, metadata: Node<'a>) {
    let [labels, annotations] = metadata.get_each(["labels", "annotations"]);
    let is_bad = |key: Node<'_>, value: Node<'_>| {
        names::qualified_name(&key.text()).is_some() || names::label_value(&value.text()).is_some()
    };
    for entry in labels.entries_if_any(is_bad) {
        LABEL_KEY.apply(review, entry.key);
        LABEL_VALUE.apply(review, entry.value);
    }
    for entry in annotations.entries_if_any(|key, _| names::annotation_key(&key.text()).is_some()) {
        Form(names::annotation_key).apply(review, entry.key);
    }
}

/// The `metadata` of the object itself.
pub fn check(review: &mut Review<'_>) {
    let resource = review.resource;
    let metadata = resource.metadata();
    name(review);
    if review.request.is_namespaced && is_set(resource.namespace_node()) {
        DNS_LABEL.apply(review, resource.namespace_node());
    }
    labels_and_annotations(review, metadata);
    let [finalizers, owners, managed] = metadata.get_each(["finalizers", "ownerReferences", "managedFields"]);
    for finalizer in finalizers.items() {
        QUALIFIED_NAME.apply(review, finalizer);
        let text = finalizer.text();
        let is_standard = text.contains('/') || matches!(&*text, "kubernetes" | "orphan" | "foregroundDeletion");
        if !is_standard && matches!(resource.group(), "" | "apps" | "batch") {
            review.invalid(finalizer, "must start with a domain, as in `example.com/cleanup`");
        }
    }
    for owner in owners.items() {
        ["apiVersion", "kind", "name", "uid"].into_iter().for_each(|field| review.require(owner, field, ""));
    }
    // The server drops an owner that is given twice.
    let mut controllers = owners.items().filter(|owner| owner.get("controller").is_true());
    let first = controllers.next().map(Node::to_json);
    if let Some(second) = controllers.find(|owner| Some(owner.to_json()) != first) {
        review.invalid(second.get("controller"), "may be true for only one owner");
    }
    if review.is_server_side() {
        review.forbid(managed, "must not be sent with server-side apply");
    }
}

fn name(review: &mut Review<'_>) {
    let (resource, request) = (review.resource, review.request);
    let field = resource.name_node();
    let is_applied_by_name = !request.is_hook && request.method != Method::Replace;
    if resource.name.is_empty() || (resource.name_is_generated && is_applied_by_name) {
        return review.add(field, FieldError::NoName, Response::RefusedInDryRun, None);
    }
    let reason = if resource.name_is_generated {
        let prefix: String = resource.name.chars().take(GENERATED_PREFIX).collect();
        name_reason(resource, &format!("{prefix}x"))
    } else {
        name_reason(resource, &resource.name)
    };
    match reason {
        Some(reason) => review.invalid(field, reason),
        None if resource.kind == Kind::Service && names::letter_first_label(&resource.name[..1]).is_some() => {
            review.invalid_before(v1(36), field, "must start with a letter");
        }
        None => {}
    }
}

fn name_reason(resource: &Resource, name: &str) -> Reason {
    let kubernetes = knowledge::kubernetes();
    match (resource.group(), resource.kind_name()) {
        ("", "Service" | "Namespace") | ("apps", "StatefulSet") => names::dns_label(name),
        ("batch", "CronJob") => names::dns_subdomain(name)
            .or(unless(name.len() <= 52, "must be at most 52 characters, to leave room in the names of its Jobs")),
        ("batch", "Job") if !resource.spec().get("manualSelector").is_true() => names::dns_subdomain(name)
            .or(unless(name.len() <= 63, "must be at most 63 characters, since its pods get it as a label")),
        ("rbac.authorization.k8s.io" | "policy" | "certificates.k8s.io" | "apiregistration.k8s.io", _)
        | ("", "PersistentVolume" | "Event")
        | ("storage.k8s.io", "CSIDriver")
        | ("networking.k8s.io", "IPAddress") => names::path_segment(name),
        // A server of its own may take any name, as OpenShift's does for users and groups.
        (group, _) => names::dns_subdomain(name).and_then(|reason| {
            if kubernetes.may_be_aggregated(group) { names::path_segment(name) } else { Some(reason) }
        }),
    }
}
