//! Roles and their bindings.
//!
//! Mirrors `pkg/apis/rbac/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{DNS_SUBDOMAIN, PATH_SEGMENT, Table};
use crate::api::review::{Review, is_set};
use crate::yaml::Node;

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) const CHECKS: Table = &[
    ("PolicyRule", &[Required(&["verbs"]), Also(rule)]),
    ("AggregationRule", &[Required(&["clusterRoleSelectors"])]),
    ("RoleBinding", &[Required(&["roleRef"])]),
    (
        "ClusterRoleBinding",
        &[
            Required(&["roleRef"]),
            Field("roleRef", |review, role| {
                if role.get("kind").is("Role") {
                    review.invalid(role.get("kind"), "must be `ClusterRole` in a ClusterRoleBinding");
                }
            }),
        ],
    ),
    (
        "RoleRef",
        &[
            Required(&["kind", "name"]),
            Is("apiGroup", OneOf(&[GROUP])),
            Is("kind", OneOf(&["Role", "ClusterRole"])),
            Is("name", PATH_SEGMENT),
        ],
    ),
    ("Subject", &[Required(&["kind"]), Is("kind", OneOf(&["ServiceAccount", "User", "Group"])), Also(subject)]),
];

fn rule<'a>(review: &mut Review<'a>, rule: Node<'a>) {
    let [urls, groups, resources, names] =
        rule.get_each(["nonResourceURLs", "apiGroups", "resources", "resourceNames"]);
    if !is_set(urls) {
        for (name, _) in
            [("apiGroups", groups), ("resources", resources)].into_iter().filter(|(_, list)| !is_set(*list))
        {
            review.missing(
                rule,
                name,
                if name == "apiGroups" { "in a rule; the core group is `\"\"`" } else { "in a rule" },
            );
        }
    } else if review.resource.kind_name() == "Role" {
        review.invalid(urls, "may be set only in a ClusterRole");
    } else if [groups, resources, names].into_iter().any(is_set) {
        review.invalid(urls, "must be in a rule of its own, without groups or resources");
    }
}

/// A FlowSchema has a type of the same name, with other fields.
fn subject<'a>(review: &mut Review<'a>, subject: Node<'a>) {
    let [kind, name, group] = subject.get_each(["kind", "name", "apiGroup"]);
    if review.resource.group() != GROUP {
        return;
    }
    review.require(subject, "name", "");
    if kind.is("ServiceAccount") {
        review.forbid(group, "must be left out for a ServiceAccount");
        if is_set(name) {
            DNS_SUBDOMAIN.apply(review, name);
        }
        if review.resource.kind_name() == "ClusterRoleBinding" {
            review.require(subject, "namespace", "for a ServiceAccount in a ClusterRoleBinding");
        }
    } else if is_set(group) {
        OneOf(&[GROUP]).apply(review, group);
    }
}
