//! Where pods may run: affinities, tolerations, spread, priority and runtime classes.
//!
//! Mirrors the validation in `pkg/apis/{core,scheduling,node}` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{DNS_LABEL, LABEL_KEY, LABEL_VALUE, Rule, Table, v1};
use super::metadata::values_go_with_operator;
use super::resources::CONTAINER_RESOURCE;
use crate::api::review::{Review, is_set};
use crate::api::values::names;
use crate::yaml::Node;

const NODE_POLICY: Rule = OneOf(&["Honor", "Ignore"]);

pub(super) const CHECKS: Table = &[
    ("NodeSelector", &[Required(&["nodeSelectorTerms"]), Field("nodeSelectorTerms", required_values)]),
    ("NodeSelectorTerm", &[Field("matchFields", match_fields)]),
    (
        "NodeSelectorRequirement",
        &[
            Required(&["key", "operator"]),
            Is("key", LABEL_KEY),
            Is("operator", OneOf(&["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])),
            With("operator", values_go_with_operator),
            With("operator", |review, requirement| {
                let compares = matches!(&*requirement.get("operator").text(), "Gt" | "Lt");
                if compares && requirement.get("values").items().count() != 1 {
                    review.invalid(requirement.get("operator"), "needs exactly one value");
                }
            }),
        ],
    ),
    ("PreferredSchedulingTerm", &[Required(&["weight"]), Is("weight", Between(1, 100))]),
    ("WeightedPodAffinityTerm", &[Required(&["weight", "podAffinityTerm"]), Is("weight", Between(1, 100))]),
    (
        "PodAffinityTerm",
        &[
            Required(&["topologyKey"]),
            Is("topologyKey", LABEL_KEY),
            Is("namespaces", DNS_LABEL),
            Is("matchLabelKeys", LABEL_KEY),
            Is("mismatchLabelKeys", LABEL_KEY),
            Also(label_keys_need_selector),
            Since("matchLabelKeys", 29),
            Since("mismatchLabelKeys", 29),
        ],
    ),
    (
        "TopologySpreadConstraint",
        &[
            Required(&["maxSkew", "topologyKey", "whenUnsatisfiable"]),
            Is("maxSkew", AtLeast(1)),
            Is("minDomains", AtLeast(1)),
            Is("whenUnsatisfiable", OneOf(&["DoNotSchedule", "ScheduleAnyway"])),
            IsEvenEmpty("nodeAffinityPolicy", NODE_POLICY),
            IsEvenEmpty("nodeTaintsPolicy", NODE_POLICY),
            Is("matchLabelKeys", LABEL_KEY),
            With("matchLabelKeys", label_keys_need_selector),
            With("minDomains", |review, constraint| {
                if constraint.get("whenUnsatisfiable").is("ScheduleAnyway") {
                    review.invalid(constraint.get("minDomains"), "may be set only with `DoNotSchedule`");
                }
            }),
        ],
    ),
    (
        "Toleration",
        &[
            Is("key", LABEL_KEY),
            Is("effect", OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"])),
            Also(toleration),
        ],
    ),
    (
        "PriorityClass",
        &[IsEvenEmpty("preemptionPolicy", OneOf(&["PreemptLowerPriority", "Never"])), Also(priority_class)],
    ),
    ("RuntimeClass", &[Required(&["handler"]), Is("handler", DNS_LABEL)]),
    ("Scheduling", &[Labels("nodeSelector")]),
    ("Overhead", &[Keys("podFixed", CONTAINER_RESOURCE), Is("podFixed", NotNegative)]),
];

/// The values of a preferred term are not checked.
fn required_values<'a>(review: &mut Review<'a>, terms: Node<'a>) {
    let requirements = terms.items().flat_map(|term| term.get("matchExpressions").items());
    for value in requirements.flat_map(|requirement| requirement.get("values").items()) {
        if let Some(reason) = names::label_value(&value.text()) {
            review.invalid_since(v1(33), value, reason);
        }
    }
}

fn match_fields<'a>(review: &mut Review<'a>, requirements: Node<'a>) {
    for requirement in requirements.items() {
        let [key, operator, values] = requirement.get_each(["key", "operator", "values"]);
        OneOf(&["metadata.name"]).apply(review, key);
        OneOf(&["In", "NotIn"]).apply(review, operator);
        values.items().for_each(|value| Form(names::dns_subdomain).apply(review, value));
        if values.items().count() > 1 {
            review.invalid(values, "must have only one item in `matchFields`");
        }
    }
}

fn label_keys_need_selector<'a>(review: &mut Review<'a>, term: Node<'a>) {
    let [selector, same, other] = term.get_each(["labelSelector", "matchLabelKeys", "mismatchLabelKeys"]);
    if !selector.exists() && (is_set(same) || is_set(other)) {
        review.missing(term, "labelSelector", "with `matchLabelKeys` and `mismatchLabelKeys`");
    }
}

fn toleration<'a>(review: &mut Review<'a>, toleration: Node<'a>) {
    let [key, operator, value, effect, seconds] =
        toleration.get_each(["key", "operator", "value", "effect", "tolerationSeconds"]);
    match &*operator.text() {
        "Exists" => review.forbid(value, "must be empty with `operator: Exists`"),
        "" | "Equal" if !is_set(key) => review.missing(toleration, "key", "unless the operator is `Exists`"),
        "" | "Equal" => LABEL_VALUE.apply(review, value),
        "Lt" | "Gt" => review.invalid_by_default(operator, "must be `Equal` or `Exists`"),
        _ => review.invalid(operator, "must be `Equal` or `Exists`"),
    }
    if seconds.exists() && !effect.is("NoExecute") {
        review.invalid(seconds, "may be set only with `effect: NoExecute`");
    }
}

fn priority_class<'a>(review: &mut Review<'a>, class: Node<'a>) {
    let resource = review.resource;
    match &*resource.name {
        "system-cluster-critical" | "system-node-critical" => {}
        name if name.starts_with("system-") => review.invalid(resource.name_node(), "must not start with `system-`"),
        _ if class.get("value").int() > Some(1_000_000_000) => {
            review.invalid(class.get("value"), "must be at most 1000000000");
        }
        _ => {}
    }
}
