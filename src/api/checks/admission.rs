//! Webhooks, admission policies, and what else extends or shields the API server.
//!
//! Mirrors the validation in `pkg/apis/{admissionregistration,flowcontrol}` and of the aggregator in Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{Check, DNS_SUBDOMAIN, NOT_EMPTY, PATH_SEGMENT, PORT_NUMBER, QUALIFIED_NAME, Rule, Table};
use crate::api::review::{Review, is_set};
use crate::api::values::names::{self, Reason, unless};
use crate::yaml::Node;

const FAILURE_POLICY: Rule = OneOf(&["Fail", "Ignore"]);
const MATCH_POLICY: Rule = OneOf(&["Exact", "Equivalent"]);
const CONFIGURATION: &[Check] = &[Unique("webhooks", "name")];
const WEBHOOK: &[Check] = &[
    Required(&["name", "clientConfig", "sideEffects", "admissionReviewVersions"]),
    Is("name", Form(names::three_part_domain)),
    Is("sideEffects", OneOf(&["None", "NoneOnDryRun"])),
    IsEvenEmpty("failurePolicy", FAILURE_POLICY),
    IsEvenEmpty("matchPolicy", MATCH_POLICY),
    IsEvenEmpty("reinvocationPolicy", OneOf(&["Never", "IfNeeded"])),
    Is("timeoutSeconds", Between(1, 30)),
    Field("admissionReviewVersions", review_versions),
    Unique("admissionReviewVersions", ""),
    Unique("matchConditions", "name"),
    MaxItems("matchConditions", 64),
];
const RULE: &[Check] = &[
    Required(&["operations", "apiGroups", "apiVersions", "resources"]),
    Is("operations", OneOf(&["CREATE", "UPDATE", "DELETE", "CONNECT", "*"])),
    Is("apiVersions", NOT_EMPTY),
    Is("resources", NOT_EMPTY),
    IsEvenEmpty("scope", OneOf(&["Cluster", "Namespaced", "*"])),
    Field("operations", star_alone),
    Field("apiGroups", star_alone),
    Field("apiVersions", star_alone),
    Field("resources", resources_once),
];

pub(super) const CHECKS: Table = &[
    ("ValidatingWebhookConfiguration", CONFIGURATION),
    ("MutatingWebhookConfiguration", CONFIGURATION),
    ("ValidatingWebhook", WEBHOOK),
    ("MutatingWebhook", WEBHOOK),
    ("RuleWithOperations", RULE),
    ("NamedRuleWithOperations", RULE),
    ("MatchCondition", &[Required(&["name", "expression"]), Is("name", QUALIFIED_NAME)]),
    ("WebhookClientConfig", &[ExactlyOne(&["service", "url"]), Is("url", Form(webhook_url))]),
    ("ServiceReference", &[Required(&["namespace", "name"]), Is("port", PORT_NUMBER), Is("path", Form(service_path))]),
    ("ValidatingAdmissionPolicy", &[Required(&["spec"])]),
    (
        "ValidatingAdmissionPolicySpec",
        &[
            Required(&["matchConstraints"]),
            IsEvenEmpty("failurePolicy", FAILURE_POLICY),
            Field("matchConstraints", |review, constraints| review.require(constraints, "resourceRules", "")),
            Unique("matchConditions", "name"),
            Unique("auditAnnotations", "key"),
            ListKeys("variables", &["name"]),
            Also(|review, spec| {
                if !is_set(spec.get("auditAnnotations")) {
                    review.require(spec, "validations", "unless it has `auditAnnotations`");
                }
            }),
        ],
    ),
    ("MatchResources", &[IsEvenEmpty("matchPolicy", MATCH_POLICY)]),
    ("ParamKind", &[Required(&["apiVersion", "kind"])]),
    (
        "Validation",
        &[
            Required(&["expression"]),
            IsEvenEmpty("reason", OneOf(&["Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge"])),
        ],
    ),
    ("Variable", &[Required(&["name", "expression"]), Is("name", Form(names::identifier))]),
    ("AuditAnnotation", &[Required(&["key", "valueExpression"])]),
    ("ValidatingAdmissionPolicyBinding", &[Required(&["spec"])]),
    (
        "ValidatingAdmissionPolicyBindingSpec",
        &[
            Required(&["policyName", "validationActions"]),
            Is("policyName", DNS_SUBDOMAIN),
            Is("validationActions", OneOf(&["Deny", "Warn", "Audit"])),
            Unique("validationActions", ""),
            Field("validationActions", |review, actions| {
                if ["Deny", "Warn"].iter().all(|wanted| actions.items().any(|action| action.is(wanted))) {
                    review.invalid(actions, "must not have both `Deny` and `Warn`");
                }
            }),
        ],
    ),
    (
        "ParamRef",
        &[
            Required(&["parameterNotFoundAction"]),
            Is("parameterNotFoundAction", OneOf(&["Allow", "Deny"])),
            ExactlyOne(&["name", "selector"]),
            Is("name", PATH_SEGMENT),
        ],
    ),
    ("APIService", &[Required(&["spec"])]),
    (
        "APIServiceSpec",
        &[
            Required(&["version", "groupPriorityMinimum", "versionPriority"]),
            Is("group", DNS_SUBDOMAIN),
            Is("version", Form(names::letter_first_label)),
            Is("groupPriorityMinimum", Between(1, 20000)),
            Is("versionPriority", Between(1, 1000)),
            Also(api_service),
        ],
    ),
    ("FlowSchemaSpec", &[Required(&["priorityLevelConfiguration"]), Is("matchingPrecedence", Between(0, 10000))]),
    ("PriorityLevelConfigurationReference", &[Required(&["name"]), Is("name", DNS_SUBDOMAIN)]),
    ("FlowDistinguisherMethod", &[Required(&["type"]), Is("type", OneOf(&["ByUser", "ByNamespace"]))]),
    ("PolicyRulesWithSubjects", &[Required(&["subjects"])]),
    ("ResourcePolicyRule", &[Required(&["verbs", "apiGroups", "resources"])]),
    ("NonResourcePolicyRule", &[Required(&["verbs", "nonResourceURLs"])]),
    (
        "PriorityLevelConfigurationSpec",
        &[
            Required(&["type"]),
            Is("type", OneOf(&["Limited", "Exempt"])),
            With("type", |review, spec| {
                review.require_only_if(spec.get("type").is("Limited"), spec, "limited", "with type `Limited`");
            }),
        ],
    ),
    (
        "LimitedPriorityLevelConfiguration",
        &[
            Required(&["limitResponse"]),
            Is("nominalConcurrencyShares", AtLeast(0)),
            Is("lendablePercent", Between(0, 100)),
        ],
    ),
    ("LimitResponse", &[Required(&["type"]), Is("type", OneOf(&["Queue", "Reject"]))]),
];

pub(super) fn review_versions<'a>(review: &mut Review<'a>, versions: Node<'a>) {
    versions.items().for_each(|version| Form(names::letter_first_label).apply(review, version));
    if is_set(versions) && !versions.items().any(|version| version.is("v1") || version.is("v1beta1")) {
        review.invalid(versions, "must have `v1` or `v1beta1`");
    }
}

fn star_alone<'a>(review: &mut Review<'a>, list: Node<'a>) {
    if let Some(star) = list.items().find(|item| item.is("*")).filter(|_| list.items().nth(1).is_some()) {
        review.invalid(star, "must be the only item if it is `*`");
    }
}

fn resources_once<'a>(review: &mut Review<'a>, list: Node<'a>) {
    let has = |wanted: &str| list.items().any(|item| item.is(wanted));
    // The server asks this of the last resource without a subresource, and of no other.
    let last_plain = list.items().filter(|item| !item.text().contains('/')).last();
    if (has("*/*") && list.items().nth(1).is_some()) || (has("*") && last_plain.is_some_and(|last| !last.is("*"))) {
        review.invalid(list, "must not name a resource that a wildcard in it covers");
    }
}

fn webhook_url(url: &str) -> Reason {
    let rest = url.get(..8).filter(|scheme| scheme.eq_ignore_ascii_case("https://")).map(|_| &url[8..]);
    let host = rest.and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let has_more = url.trim_end_matches(['?', '#']).contains(['?', '#']);
    unless(
        !host.is_empty() && !host.contains('@') && !has_more,
        "must be an `https://` URL with no user, query or fragment",
    )
}

fn service_path(path: &str) -> Reason {
    let steps = path.strip_prefix('/').map(|steps| steps.strip_suffix('/').unwrap_or(steps));
    let fits =
        path == "/" || steps.is_some_and(|steps| steps.split('/').all(|step| names::dns_subdomain(step).is_none()));
    unless(fits, "must start with `/`, and have only lower-case letters, digits, `-` and `.` in each step")
}

fn api_service<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [group, version, service, bundle, insecure] =
        spec.get_each(["group", "version", "service", "caBundle", "insecureSkipTLSVerify"]);
    let name = format!("{}.{}", version.text(), group.text());
    if is_set(version) && review.resource.name != name {
        review.invalid(review.resource.name_node(), format!("must be its version and group, `{name}`"));
    }
    if !service.exists() {
        review.forbid(bundle, "may be set only with a `service`");
    }
    if insecure.is_true() && (is_set(bundle) || !service.exists()) {
        review.invalid(insecure, "may be true only with a `service` and no `caBundle`");
    }
}
