//! CustomResourceDefinitions, but for their schemas.
//!
//! Mirrors `pkg/apis/apiextensions/validation/validation.go` of Kubernetes apiextensions-apiserver 0.34.

use super::admission::review_versions;
use super::check::Check::*;
use super::check::Rule::*;
use super::check::{Rule, Table};
use crate::api::review::{Review, is_set};
use crate::api::values::names::{self, unless};
use crate::yaml::Node;

const NAME: Rule = Form(names::letter_first_label);
const KIND: Rule = Form(|kind| {
    unless(names::letter_first_label(&kind.to_lowercase()).is_none(), "must be letters and digits, with a letter first")
});
const JSON_PATH: Rule = Form(|path| unless(path.starts_with('.'), "must be a JSON path that starts with `.`"));
const APPROVAL: &str = "api-approved.kubernetes.io";

pub(super) const CHECKS: Table = &[
    ("CustomResourceDefinition", &[Required(&["spec"]), With("spec", name_and_approval)]),
    (
        "CustomResourceDefinitionSpec",
        &[
            Required(&["group", "names", "scope", "versions"]),
            Is("group", Form(|group| names::dns_subdomain(group).or(unless(group.contains('.'), "must have a dot")))),
            Is("scope", OneOf(&["Namespaced", "Cluster"])),
            Unique("versions", "name"),
            Field("versions", one_stored_version),
            Field("preserveUnknownFields", |review, flag| {
                if flag.is_true() {
                    review.invalid(flag, "must not be true in a new CRD");
                }
            }),
        ],
    ),
    (
        "CustomResourceDefinitionNames",
        &[
            Required(&["plural", "kind"]),
            Is("plural", NAME),
            Is("singular", NAME),
            Is("shortNames", NAME),
            Is("categories", NAME),
            Is("kind", KIND),
            Is("listKind", KIND),
            With("listKind", |review, names| {
                if is_set(names.get("kind")) && names.get("listKind").is(&names.get("kind").text()) {
                    review.invalid(names.get("listKind"), "must differ from `kind`");
                }
            }),
        ],
    ),
    (
        "CustomResourceDefinitionVersion",
        &[
            Required(&["name", "schema"]),
            Is("name", NAME),
            With("deprecationWarning", |review, version| {
                if !version.get("deprecated").is_true() {
                    review.invalid(version.get("deprecationWarning"), "may be set only with `deprecated: true`");
                }
            }),
            MaxItems("selectableFields", 8),
            Since("selectableFields", 30),
        ],
    ),
    ("CustomResourceValidation", &[Required(&["openAPIV3Schema"])]),
    (
        "CustomResourceColumnDefinition",
        &[
            Required(&["name", "type", "jsonPath"]),
            Is("type", OneOf(&["integer", "number", "string", "boolean", "date"])),
            Is("format", OneOf(&["int32", "int64", "float", "double", "byte", "date", "date-time", "password"])),
            Is("jsonPath", JSON_PATH),
        ],
    ),
    (
        "CustomResourceSubresourceScale",
        &[
            Required(&["specReplicasPath", "statusReplicasPath"]),
            Is("specReplicasPath", Form(|path| unless(path.starts_with(".spec."), "must start with `.spec.`"))),
            Is("statusReplicasPath", Form(|path| unless(path.starts_with(".status."), "must start with `.status.`"))),
            Is("labelSelectorPath", JSON_PATH),
        ],
    ),
    ("SelectableField", &[Required(&["jsonPath"]), Is("jsonPath", JSON_PATH)]),
    (
        "CustomResourceConversion",
        &[Required(&["strategy"]), Is("strategy", OneOf(&["None", "Webhook"])), With("strategy", conversion)],
    ),
    (
        "WebhookConversion",
        &[Field("conversionReviewVersions", review_versions), Unique("conversionReviewVersions", "")],
    ),
];

fn name_and_approval<'a>(review: &mut Review<'a>, crd: Node<'a>) {
    let (resource, group, plural) = (review.resource, crd.at("spec.group"), crd.at("spec.names.plural"));
    let (domain, name) = (group.text(), format!("{}.{}", plural.text(), group.text()));
    if is_set(group) && is_set(plural) && !resource.name.is_empty() && resource.name != name {
        review.invalid(resource.name_node(), format!("must be its plural and its group, `{name}`"));
    }
    let is_protected = ["k8s.io", "kubernetes.io"]
        .iter()
        .any(|own| domain.strip_suffix(own).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')));
    let approval = resource.annotation(APPROVAL).text();
    if is_protected && !approval.starts_with("unapproved") && !approval.contains("://") {
        review.invalid(group, format!("may be one of Kubernetes' own only with a URL in the annotation `{APPROVAL}`"));
    }
}

fn one_stored_version<'a>(review: &mut Review<'a>, versions: Node<'a>) {
    let mut stored = versions.items().map(|version| version.get("storage")).filter(|flag| flag.is_true());
    match (stored.next(), stored.next()) {
        (None, _) => review.forbid(versions, "must have one version with `storage: true`"),
        (_, Some(second)) => review.invalid(second, "may be true for only one version"),
        _ => {}
    }
}

fn conversion<'a>(review: &mut Review<'a>, conversion: Node<'a>) {
    for name in ["webhook.clientConfig", "webhook.conversionReviewVersions"] {
        if conversion.get("strategy").is("Webhook") {
            review.require(conversion, name, "with strategy `Webhook`");
        } else {
            review.forbid(conversion.at(name), "may be set only with strategy `Webhook`");
        }
    }
}
