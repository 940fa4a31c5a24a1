//! Requests and limits, and the quotas and ranges that bound them.
//!
//! Mirrors `pkg/apis/core/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{Names, Rule, Table};
use super::metadata::values_go_with_operator;
use crate::api::review::Review;
use crate::api::values::names::{self, Reason, unless};
use crate::api::values::quantity::Quantity;
use crate::yaml::Node;

pub(super) const CONTAINER_RESOURCE: Rule = Form(container_resource);
const SCOPES: Names = &[
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "PriorityClass",
    "CrossNamespacePodAffinity",
    "VolumeAttributesClass",
];
const COUNTED: Names = &[
    "pods",
    "services",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
    "services.nodeports",
    "services.loadbalancers",
];

pub(super) const CHECKS: Table = &[
    (
        "ResourceRequirements",
        &[
            Keys("limits", CONTAINER_RESOURCE),
            Keys("requests", CONTAINER_RESOURCE),
            Is("limits", NotNegative),
            Is("requests", NotNegative),
            Field("limits", whole_numbers),
            With("requests", requests_within_limits),
            With("limits", huge_pages),
            ListKeys("claims", &["name"]),
        ],
    ),
    (
        "ResourceQuotaSpec",
        &[
            Keys("hard", Form(any_resource)),
            Is("hard", NotNegative),
            Field("hard", whole_numbers),
            Is("scopes", OneOf(SCOPES)),
            Also(scopes),
        ],
    ),
    (
        "ScopedResourceSelectorRequirement",
        &[
            Required(&["scopeName", "operator"]),
            Is("scopeName", OneOf(SCOPES)),
            Is("operator", OneOf(&["In", "NotIn", "Exists", "DoesNotExist"])),
            With("operator", values_go_with_operator),
            With("operator", |review, requirement| {
                let has_values =
                    matches!(&*requirement.get("scopeName").text(), "PriorityClass" | "VolumeAttributesClass");
                if !has_values && !requirement.get("operator").is("Exists") {
                    review.invalid(requirement.get("operator"), "must be `Exists` for this scope");
                }
            }),
        ],
    ),
    ("LimitRangeSpec", &[Unique("limits", "type")]),
    ("LimitRangeItem", &[Required(&["type"]), Is("type", Form(limit_type)), With("type", limit_range)]),
];

fn is_compute(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-")
}

/// One that a device plugin offers, such as a GPU.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.")
}

fn container_resource(name: &str) -> Reason {
    if matches!(name, "cpu" | "memory") {
        return None;
    }
    names::qualified_name(name).or(unless(
        is_compute(name) || is_extended(name) || name.contains("kubernetes.io/"),
        "must be `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a name with a domain",
    ))
}

fn any_resource(name: &str) -> Reason {
    let is_standard = is_compute(name.strip_prefix("requests.").unwrap_or(name))
        || matches!(name, "limits.cpu" | "limits.memory" | "limits.ephemeral-storage" | "requests.storage" | "storage")
        || COUNTED.contains(&name);
    names::qualified_name(name).or(unless(
        is_standard || name.contains('/'),
        "must be a standard resource such as `requests.cpu` or `pods`, or have the form `count/deployments.apps`",
    ))
}

fn limit_type(name: &str) -> Reason {
    let is_known = matches!(name, "Container" | "Pod" | "PersistentVolumeClaim") || name.contains('/');
    unless(is_known, "must be `Container`, `Pod` or `PersistentVolumeClaim`")
}

fn whole_numbers<'a>(review: &mut Review<'a>, amounts: Node<'a>) {
    let is_counted = |name: &str| !matches!(name, "cpu" | "memory") && (is_extended(name) || COUNTED.contains(&name));
    for entry in amounts.entries_if_any(|key, _| is_counted(&key.text())) {
        if is_counted(&entry.name) && Quantity::of(entry.value).is_some_and(|amount| !amount.is_whole()) {
            review.invalid(entry.value, "must be a whole number");
        }
    }
}

fn requests_within_limits<'a>(review: &mut Review<'a>, resources: Node<'a>) {
    let [requests, limits] = resources.get_each(["requests", "limits"]);
    requests.each_entry(|key, request| {
        let name = key.text();
        let limit = limits.get(&name);
        let is_exact = name.starts_with("hugepages-") || is_extended(&name);
        // A null that reaches the server is stored as zero.
        let most = if limit.exists() { Quantity::of(limit) } else { review.is_sent(limit).then_some(Quantity::ZERO) };
        match (Quantity::of(request), most) {
            (Some(_), None) if is_exact && !limit.is_written() => {
                review.invalid(request, "needs a limit of the same amount")
            }
            (Some(asked), Some(most)) if is_exact && asked != most => {
                review.invalid(request, format!("must request just what its limit is, {most}"));
            }
            (Some(asked), Some(most)) if asked > most => {
                review.invalid(request, format!("must not request more than its limit, {most}"));
            }
            _ => {}
        }
    });
}

fn huge_pages<'a>(review: &mut Review<'a>, resources: Node<'a>) {
    let lists = resources.get_each(["limits", "requests"]);
    let Some((key, _)) = lists[0].pairs().find(|(key, _)| key.text().starts_with("hugepages-")) else { return };
    if !lists.iter().any(|list| list.get("cpu").is_written() || list.get("memory").is_written()) {
        review.invalid(key, "needs `cpu` or `memory` beside it");
    }
}

fn scopes<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let selected = spec.at("scopeSelector.matchExpressions").items().map(|requirement| requirement.get("scopeName"));
    let hard = spec.get("hard").entries();
    for list in [spec.get("scopes").items().take(SCOPES.len() * 2).collect(), Vec::from_iter(selected.take(64))] {
        for scope in &list {
            let name = scope.text();
            if name.strip_prefix("Not").is_some_and(|opposite| list.iter().any(|other| other.is(opposite))) {
                review.invalid(*scope, "must not stand beside its opposite");
            }
            let covers = |resource: &str| match &*name {
                "BestEffort" => resource == "pods",
                "VolumeAttributesClass" => matches!(resource, "persistentvolumeclaims" | "requests.storage"),
                _ => matches!(resource.rsplit('.').next(), Some("pods" | "cpu" | "memory")),
            };
            let is_standard = |resource: &str| !resource.contains('/') && resource != "storage";
            if let Some(entry) = hard.iter().find(|entry| is_standard(&entry.name) && !covers(&entry.name)) {
                review.invalid(entry.key, format!("is not counted in the scope `{name}`"));
            }
        }
    }
}

/// From the least to the most.
const BOUNDS: [&str; 4] = ["min", "defaultRequest", "default", "max"];

fn limit_range<'a>(review: &mut Review<'a>, item: Node<'a>) {
    let kind = item.get("type").text();
    let (lists, ratios) = (item.get_each(BOUNDS), item.get("maxLimitRequestRatio"));
    let name_rule = if matches!(&*kind, "Container" | "Pod") { CONTAINER_RESOURCE } else { Form(any_resource) };
    for (position, list) in lists.into_iter().enumerate() {
        for entry in list.entries() {
            name_rule.apply(review, entry.key);
            if kind == "Pod" && matches!(position, 1 | 2) {
                review.invalid(entry.key, "must not have a default with type `Pod`");
            }
            let mut higher = BOUNDS.iter().zip(lists).skip(position + 1);
            let is_below = |list: Node<'_>| {
                Quantity::of(list.get(&entry.name)).is_some_and(|bound| Some(bound) < Quantity::of(entry.value))
            };
            if let Some((bound, _)) = higher.find(|(_, list)| is_below(*list)) {
                review.invalid(entry.value, format!("must not be higher in `{}` than in `{bound}`", BOUNDS[position]));
            }
        }
    }
    for entry in ratios.entries() {
        name_rule.apply(review, entry.key);
        let [least, most] = [lists[0], lists[3]].map(|list| Quantity::of(list.get(&entry.name)));
        match (Quantity::of(entry.value), least, most) {
            (Some(ratio), ..) if ratio < Quantity::whole(1) => {
                review.invalid(entry.value, "must be a ratio of at least 1")
            }
            (Some(ratio), Some(least), Some(most)) if ratio.0.saturating_mul(least.0) > most.0 * 1000 => {
                review.invalid(entry.value, "must not be a ratio above that of `max` to `min`");
            }
            _ => {}
        }
    }
    if kind == "PersistentVolumeClaim" && ![lists[0], lists[3]].iter().any(|list| list.get("storage").is_written()) {
        review.missing(item, "max.storage", "with type `PersistentVolumeClaim`, unless it has `min.storage`");
    }
}
