//! Containers: their ports, environment, mounts, probes and security context.
//!
//! Mirrors `pkg/apis/core/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{Check, DNS_LABEL, DNS_SUBDOMAIN, Names, PORT_NUMBER, PROTOCOL, Rule, Table, choices, v1};
use crate::api::review::{Review, is_set};
use crate::api::values::names;
use crate::api::values::quantity::Quantity;
use crate::yaml::Node;

pub(super) const USER_ID: Rule = Between(0, i32::MAX as i64);
const PROFILE_TYPE: Rule = OneOf(&["RuntimeDefault", "Localhost", "Unconfined"]);
const KEY_REFERENCE: &[Check] =
    &[Required(&["name", "key"]), Is("name", DNS_SUBDOMAIN), Is("key", Form(names::data_key))];
const WHOLE_REFERENCE: &[Check] =
    &[Required(&["name"]), Is("name", Form(|name| names::dns_subdomain(name.trim_end_matches('-'))))];

pub(super) const CHECKS: Table = &[
    (
        "Container",
        &[
            Required(&["name", "image"]),
            Is("name", DNS_LABEL),
            Field("image", image),
            Is("imagePullPolicy", OneOf(&["Always", "IfNotPresent", "Never"])),
            Is("terminationMessagePolicy", OneOf(&["File", "FallbackToLogsOnError"])),
            Unique("ports", "name"),
            Unique("volumeMounts", "mountPath"),
            Unique("volumeDevices", "name"),
            Unique("volumeDevices", "devicePath"),
            Unique("resizePolicy", "resourceName"),
            ListKeys("env", &["name"]),
            ListKeys("ports", &["containerPort", "protocol"]),
            Field("livenessProbe", one_success),
            Field("startupProbe", one_success),
            Field("readinessProbe", |review, probe| {
                review.forbid(probe.get("terminationGracePeriodSeconds"), "must not be set on a readiness probe");
            }),
            Since("resizePolicy", 27),
            Since("restartPolicy", 28),
            Since("restartPolicyRules", 34),
        ],
    ),
    (
        "ContainerPort",
        &[
            Required(&["containerPort"]),
            Is("containerPort", PORT_NUMBER),
            Is("hostPort", Between(0, 65535)),
            Is("name", Form(names::port_name)),
            Is("protocol", PROTOCOL),
        ],
    ),
    (
        "ContainerResizePolicy",
        &[
            Required(&["resourceName", "restartPolicy"]),
            Is("resourceName", OneOf(&["cpu", "memory"])),
            Is("restartPolicy", OneOf(&["NotRequired", "RestartContainer"])),
        ],
    ),
    (
        "EnvVar",
        &[
            Required(&["name"]),
            Field("name", variable_name),
            With("valueFrom", |review, variable| {
                review.forbid(variable.get("value"), "must not be set beside `valueFrom`");
            }),
        ],
    ),
    (
        "EnvVarSource",
        &[
            ExactlyOne(&["secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"]),
            Field("fieldRef", |review, reference| field_path(review, reference, VARIABLE_FIELDS)),
            Since("fileKeyRef", 34),
        ],
    ),
    ("EnvFromSource", &[ExactlyOne(&["configMapRef", "secretRef"]), Field("prefix", variable_name)]),
    ("ConfigMapKeySelector", KEY_REFERENCE),
    ("SecretKeySelector", KEY_REFERENCE),
    ("ConfigMapEnvSource", WHOLE_REFERENCE),
    ("SecretEnvSource", WHOLE_REFERENCE),
    ("ObjectFieldSelector", &[Required(&["fieldPath"]), Is("apiVersion", OneOf(&["v1"]))]),
    ("ResourceFieldSelector", &[Required(&["resource"]), With("resource", resource_field)]),
    (
        "VolumeMount",
        &[
            Required(&["name", "mountPath"]),
            AtMostOne(&["subPath", "subPathExpr"]),
            Is("subPath", Form(names::relative_path)),
            Is("subPathExpr", Form(names::relative_path)),
            IsEvenEmpty("mountPropagation", OneOf(&["None", "HostToContainer", "Bidirectional"])),
            IsEvenEmpty("recursiveReadOnly", OneOf(&["Disabled", "IfPossible", "Enabled"])),
            With("recursiveReadOnly", recursive_read_only),
            Since("recursiveReadOnly", 30),
            Since("bindMountOptions", 37),
        ],
    ),
    ("VolumeDevice", &[Required(&["name", "devicePath"]), Is("devicePath", Form(names::without_parent_steps))]),
    (
        "Probe",
        &[
            ExactlyOne(&["exec", "httpGet", "tcpSocket", "grpc"]),
            Is("initialDelaySeconds", AtLeast(0)),
            Is("timeoutSeconds", AtLeast(0)),
            Is("periodSeconds", AtLeast(0)),
            Is("successThreshold", AtLeast(0)),
            Is("failureThreshold", AtLeast(0)),
            Is("terminationGracePeriodSeconds", AtLeast(1)),
        ],
    ),
    ("Lifecycle", &[Since("stopSignal", 33)]),
    ("LifecycleHandler", &[ExactlyOne(&["exec", "httpGet", "tcpSocket", "sleep"]), Since("sleep", 29)]),
    ("SleepAction", &[Is("seconds", AtLeast(0))]),
    ("ExecAction", &[Required(&["command"])]),
    (
        "HTTPGetAction",
        &[Required(&["port"]), Is("port", Port), Is("scheme", OneOf(&["HTTP", "HTTPS"])), Since("protocol", 37)],
    ),
    ("HTTPHeader", &[Required(&["name"]), Is("name", Form(names::header_name))]),
    ("TCPSocketAction", &[Required(&["port"]), Is("port", Port)]),
    ("GRPCAction", &[Required(&["port"]), Is("port", PORT_NUMBER), Since("mode", 37)]),
    (
        "SecurityContext",
        &[
            Is("runAsUser", USER_ID),
            Is("runAsGroup", USER_ID),
            Is("procMount", OneOf(&["Default", "Unmasked"])),
            With("allowPrivilegeEscalation", escalation),
            Since("appArmorProfile", 30),
        ],
    ),
    (
        "SeccompProfile",
        &[
            Required(&["type"]),
            Is("type", PROFILE_TYPE),
            Is("localhostProfile", Form(names::relative_path)),
            With("type", localhost_profile),
        ],
    ),
    ("AppArmorProfile", &[Required(&["type"]), Is("type", PROFILE_TYPE), With("type", localhost_profile)]),
];

const VARIABLE_FIELDS: Names = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

fn image<'a>(review: &mut Review<'a>, image: Node<'a>) {
    let text = image.text();
    if text.trim().len() != text.len() {
        review.invalid_in_pod(image, "must not start or end with white space");
    }
}

fn one_success<'a>(review: &mut Review<'a>, probe: Node<'a>) {
    let threshold = probe.get("successThreshold");
    if threshold.int() > Some(1) {
        review.invalid(threshold, "must be 1 on a liveness or startup probe");
    }
}

fn variable_name<'a>(review: &mut Review<'a>, name: Node<'a>) {
    let text = name.text();
    if let Some(reason) = names::variable_name(&text) {
        review.invalid(name, reason);
    } else if review.is_before(v1(32)) && !names::is_strict_variable_name(&text) {
        review.invalid_before(v1(32), name, "must be letters, digits, `-`, `_` and `.`, and not start with a digit,");
    }
}

/// A field of the pod that the downward API offers, or one label or annotation.
pub(super) fn field_path<'a>(review: &mut Review<'a>, reference: Node<'a>, offered: Names) {
    let field = reference.get("fieldPath");
    let Some(path) = field.non_empty_str() else { return };
    let reason = match path.strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => names::qualified_name(key),
        Some(("metadata.annotations", key)) => names::annotation_key(key),
        // An old name of `spec.nodeName`.
        _ if path == "spec.host" && offered.contains(&"spec.nodeName") => None,
        _ if offered.contains(&&*path) => None,
        _ => {
            let keyed = ["metadata.labels['key']", "metadata.annotations['key']"];
            return review.invalid(field, format!("must be {}", choices(offered.iter().chain(&keyed))));
        }
    };
    reason.into_iter().for_each(|reason| review.invalid(field, format!("has a key that {reason}")));
}

fn resource_field<'a>(review: &mut Review<'a>, selector: Node<'a>) {
    let [field, divisor] = selector.get_each(["resource", "divisor"]);
    let path = field.text();
    let divisors: Names = match path.strip_prefix("limits.").or(path.strip_prefix("requests.")) {
        Some("cpu") => &["1m", "1"],
        Some(name) if matches!(name, "memory" | "ephemeral-storage") || name.starts_with("hugepages-") => {
            &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"]
        }
        _ => {
            let reason = "must be `limits.` or `requests.`, and then `cpu`, `memory` or `ephemeral-storage`";
            return review.forbid(field, reason);
        }
    };
    let amount = Quantity::of(divisor).filter(|amount| *amount != Quantity::ZERO);
    if amount.is_some() && !divisors.iter().any(|allowed| Quantity::parse(allowed) == amount) {
        review.invalid(divisor, format!("must be {}", choices(divisors)));
    }
}

fn recursive_read_only<'a>(review: &mut Review<'a>, mount: Node<'a>) {
    let [mode, read_only, propagation] = mount.get_each(["recursiveReadOnly", "readOnly", "mountPropagation"]);
    if !mode.is("Disabled") && (!read_only.is_true() || (propagation.exists() && !propagation.is("None"))) {
        review.invalid(mode, "needs `readOnly: true`, and no mount propagation");
    }
}

fn escalation<'a>(review: &mut Review<'a>, context: Node<'a>) {
    let [allowed, privileged, capabilities] =
        context.get_each(["allowPrivilegeEscalation", "privileged", "capabilities"]);
    let is_admin = || capabilities.get("add").items().any(|capability| capability.is("CAP_SYS_ADMIN"));
    if allowed.bool() == Some(false) && (privileged.is_true() || is_admin()) {
        review.invalid(allowed, "must not be false in a container that is privileged or adds `CAP_SYS_ADMIN`");
    }
}

fn localhost_profile<'a>(review: &mut Review<'a>, profile: Node<'a>) {
    let [kind, path] = profile.get_each(["type", "localhostProfile"]);
    match (kind.is("Localhost"), path.exists()) {
        (true, false) => review.missing(profile, "localhostProfile", "with type `Localhost`"),
        (false, true) if is_set(kind) => review.invalid(path, "may be set only with type `Localhost`"),
        _ => {}
    }
}
