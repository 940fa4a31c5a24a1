//! A pod's spec, and what its containers must agree on.
//!
//! Mirrors `ValidatePodSpec` in `pkg/apis/core/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{DNS_LABEL, DNS_SUBDOMAIN, IP, QUALIFIED_NAME, Table, v1};
use super::containers::USER_ID;
use super::metadata::labels_and_annotations;
use crate::api::objection::{Doubt, FieldError, Response};
use crate::api::review::{Review, Seen, is_set};
use crate::api::values::names::{self, Reason, unless};
use crate::api::values::quantity::Quantity;
use crate::manifest::Kind;
use crate::manifest::pod::PodTemplate;
use crate::yaml::Node;

pub(super) const CHECKS: Table = &[
    ("Pod", &[Required(&["spec"]), Also(profile_annotations)]),
    ("PodTemplate", &[Required(&["template"])]),
    ("PodTemplateSpec", &[Required(&["spec"]), Field("metadata", labels_and_annotations), Also(profile_annotations)]),
    (
        "PodSpec",
        &[
            Required(&["containers"]),
            Is("restartPolicy", OneOf(&["Always", "OnFailure", "Never"])),
            Is("dnsPolicy", OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"])),
            IsEvenEmpty("preemptionPolicy", OneOf(&["PreemptLowerPriority", "Never"])),
            Is("serviceAccountName", DNS_SUBDOMAIN),
            Is("nodeName", DNS_SUBDOMAIN),
            Is("priorityClassName", DNS_SUBDOMAIN),
            IsEvenEmpty("runtimeClassName", DNS_SUBDOMAIN),
            Is("hostname", DNS_LABEL),
            Is("subdomain", DNS_LABEL),
            Is("activeDeadlineSeconds", Between(1, i32::MAX as i64)),
            Labels("nodeSelector"),
            Unique("volumes", "name"),
            Unique("schedulingGates", "name"),
            Unique("resourceClaims", "name"),
            ListKeys("imagePullSecrets", &["name"]),
            ListKeys("hostAliases", &["ip"]),
            Field("ephemeralContainers", |review, list| review.forbid(list, "can only be added to a running pod")),
            Field("topologySpreadConstraints", distinct_constraints),
            Field("initContainers", init_containers),
            With("containers", containers),
            With("serviceAccount", |review, spec| {
                if !is_set(spec.get("serviceAccountName")) && is_set(spec.get("serviceAccount")) {
                    DNS_SUBDOMAIN.apply(review, spec.get("serviceAccount"));
                }
            }),
            With("dnsPolicy", |review, spec| {
                if spec.get("dnsPolicy").is("None") {
                    review.require(spec, "dnsConfig.nameservers", "with `dnsPolicy: None`");
                }
            }),
            With("shareProcessNamespace", |review, spec| {
                if spec.get("shareProcessNamespace").is_true() && spec.get("hostPID").is_true() {
                    review.invalid(spec.get("shareProcessNamespace"), "must not be true beside `hostPID`");
                }
            }),
            With("priority", priority),
            With("hostUsers", user_namespace),
            With("securityContext", host_sysctls),
            With("resources", pod_resources),
            With("os", operating_system),
            Since("resources", 32),
            Since("hostnameOverride", 34),
            Since("schedulingGroup", 36),
            Since("evictionResponders", 37),
        ],
    ),
    (
        "PodSecurityContext",
        &[
            Is("runAsUser", USER_ID),
            Is("runAsGroup", USER_ID),
            Is("fsGroup", USER_ID),
            Is("supplementalGroups", USER_ID),
            IsEvenEmpty("fsGroupChangePolicy", OneOf(&["OnRootMismatch", "Always"])),
            IsEvenEmpty("supplementalGroupsPolicy", OneOf(&["Merge", "Strict"])),
            Is("seLinuxChangePolicy", OneOf(&["Recursive", "MountOption"])),
            Unique("sysctls", "name"),
            Since("appArmorProfile", 30),
            Since("supplementalGroupsPolicy", 31),
            Since("seLinuxChangePolicy", 32),
        ],
    ),
    ("Sysctl", &[Required(&["name"]), Is("name", Form(sysctl_name))]),
    (
        "PodDNSConfig",
        &[
            MaxItems("nameservers", 3),
            Is("nameservers", IP),
            MaxItems("searches", 32),
            Is("searches", Form(search_domain)),
        ],
    ),
    ("PodDNSConfigOption", &[Required(&["name"])]),
    ("HostAlias", &[Required(&["ip"]), Is("ip", IP), Is("hostnames", DNS_SUBDOMAIN)]),
    ("PodReadinessGate", &[Required(&["conditionType"]), Is("conditionType", QUALIFIED_NAME)]),
    ("PodSchedulingGate", &[Required(&["name"]), Is("name", QUALIFIED_NAME)]),
    ("PodOS", &[Required(&["name"]), Is("name", OneOf(&["linux", "windows"]))]),
    (
        "PodResourceClaim",
        &[
            Required(&["name"]),
            Is("name", DNS_LABEL),
            ExactlyOne(&["resourceClaimName", "resourceClaimTemplateName"]),
            Is("resourceClaimName", DNS_SUBDOMAIN),
            Is("resourceClaimTemplateName", DNS_SUBDOMAIN),
        ],
    ),
];

fn sysctl_name(name: &str) -> Reason {
    let is_part = |part: &str| names::dns_label(&part.replace('_', "-")).is_none();
    unless(name.split(['.', '/']).all(is_part), "must be lower-case words joined by `.` or `/`")
}

fn search_domain(domain: &str) -> Reason {
    let relaxed = domain.strip_suffix('.').unwrap_or(domain).replace('_', "x");
    names::dns_subdomain(&relaxed).filter(|_| domain != ".")
}

fn all_containers(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    PodTemplate { metadata: spec.absent(), spec }.all_containers()
}

fn profile_annotations<'a>(review: &mut Review<'a>, pod: Node<'a>) {
    const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
    for entry in pod.at("metadata.annotations").entries_if_any(|key, _| key.text().starts_with(APP_ARMOR)) {
        let Some(name) = entry.name.strip_prefix(APP_ARMOR).filter(|_| !review.is_full()) else { continue };
        if !all_containers(pod.get("spec")).any(|container| container.get("name").is(name)) {
            review.invalid(entry.key, "must name a container of the pod");
        }
        let profile = entry.value.text();
        if !matches!(&*profile, "" | "runtime/default" | "unconfined") && !profile.starts_with("localhost/") {
            review.invalid(entry.value, "must be `runtime/default`, `unconfined` or `localhost/NAME`");
        }
    }
}

fn distinct_constraints<'a>(review: &mut Review<'a>, constraints: Node<'a>) {
    let mut seen = Seen::default();
    for constraint in constraints.items() {
        let [key, action] = constraint.get_each(["topologyKey", "whenUnsatisfiable"]);
        review.unique(&mut seen, (key.text(), action.text()), key.or(constraint));
    }
}

fn init_containers<'a>(review: &mut Review<'a>, list: Node<'a>) {
    for container in list.items() {
        let policy = container.get("restartPolicy");
        if !policy.is("Always") {
            restart_policy(review, policy, "must be `Always` on an init container");
        }
        for field in container.get_each(["livenessProbe", "readinessProbe", "startupProbe", "lifecycle"]) {
            if field.exists() && !policy.is("Always") {
                review.invalid(field, "may be set on an init container only with `restartPolicy: Always`");
            }
        }
        host_ports(review, container.get("ports"), &mut Seen::default());
    }
}

/// For a container that is no sidecar. Kubernetes 1.34 alone drops its policy unseen, and later ones take it.
fn restart_policy<'a>(review: &mut Review<'a>, policy: Node<'a>, reason: &str) {
    let version = review.request.kube_version;
    if !policy.exists() || version == Some(v1(34)) {
        return;
    }
    if ["Always", "OnFailure", "Never"].iter().any(|known| policy.is(known)) {
        return review.invalid_before(v1(35), policy, reason);
    }
    let error = FieldError::Invalid("must be `Always`, `OnFailure` or `Never`".into());
    review.add(policy, error, Response::RefusedOnApply, version.is_none().then_some(Doubt::KubeVersion));
}

fn host_ports<'a>(review: &mut Review<'a>, ports: Node<'a>, seen: &mut Seen) {
    for port in ports.items() {
        let number = port.get("hostPort");
        if number.int() > Some(0) {
            let protocol = port.get("protocol").non_empty_str().unwrap_or("TCP".into());
            review.unique(seen, (number.int(), protocol, port.get("hostIP").text()), number);
        }
    }
}

/// What the containers must agree on with each other and with the pod.
fn containers<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [list, volumes, host_network] = spec.get_each(["containers", "volumes", "hostNetwork"]);
    let (mut names, mut ports, mut volume_names) = (Seen::default(), Seen::default(), Seen::default());
    let is_stateful = review.resource.kind == Kind::StatefulSet;
    for claim in review.resource.spec().get("volumeClaimTemplates").items().filter(|_| is_stateful) {
        volume_names.insert(claim.at("metadata.name").text(), claim);
    }
    for volume in volumes.items() {
        volume_names.insert(volume.get("name").text(), volume);
    }
    for container in list.items() {
        let [own_ports, policy] = container.get_each(["ports", "restartPolicy"]);
        host_ports(review, own_ports, &mut ports);
        restart_policy(review, policy, "may be set only on an init container");
        for port in own_ports.items().filter(|_| host_network.is_true()) {
            let [host, own] = port.get_each(["hostPort", "containerPort"]);
            if host.int() > Some(0) && host.int() != own.int() {
                review.invalid(host, "must equal `containerPort` with `hostNetwork: true`");
            }
        }
    }
    for container in all_containers(spec) {
        let name = container.get("name");
        if is_set(name) {
            review.unique(&mut names, name.text(), name);
        }
        mounts(review, container, &volume_names);
        within_pod(review, container, spec);
    }
}

fn mounts<'a>(review: &mut Review<'a>, container: Node<'a>, volumes: &Seen) {
    let [mounts, devices] = container.get_each(["volumeMounts", "volumeDevices"]);
    for mount in mounts.items().chain(devices.items()) {
        let [name, propagation] = mount.get_each(["name", "mountPropagation"]);
        if is_set(name) && volumes.get(name.text()).is_none() && !review.request.may_patch {
            review.invalid(name, "must name a volume of the pod");
        }
        if propagation.is("Bidirectional") && !container.at("securityContext.privileged").is_true() {
            review.invalid(propagation, "may be `Bidirectional` only in a privileged container");
        }
    }
    for device in devices.items().take(crate::limits::OBJECTIONS) {
        let [name, path] = device.get_each(["name", "devicePath"]);
        let volume = volumes.get(name.text()).map(|index| review.resource.tree().node(index));
        let is_claim = |volume: Node<'_>| {
            volume.get_each(["persistentVolumeClaim", "ephemeral", "spec"]).iter().any(|source| source.exists())
        };
        if volume.is_some_and(|volume| !is_claim(volume)) {
            review.invalid(name, "must name a volume that is a claim");
        }
        if mounts.items().any(|mount| mount.get("name").is(&name.text()) || mount.get("mountPath").is(&path.text())) {
            review.invalid(name, "must not share its volume or path with a mount");
        }
    }
}

fn within_pod<'a>(review: &mut Review<'a>, container: Node<'a>, spec: Node<'a>) {
    let [lifecycle, resources, security] = container.get_each(["lifecycle", "resources", "securityContext"]);
    for handler in lifecycle.get_each(["preStop", "postStart"]) {
        let seconds = handler.at("sleep.seconds");
        if seconds.exists()
            && seconds.int() > Some(spec.get("terminationGracePeriodSeconds").int().unwrap_or(30).max(1))
        {
            review.invalid(seconds, "must not be above `terminationGracePeriodSeconds`, which is 30 by default");
        }
    }
    for claim in resources.get("claims").items().take(crate::limits::OBJECTIONS) {
        let name = claim.get("name");
        if !spec.get("resourceClaims").items().any(|own| own.get("name").is(&name.text())) {
            review.invalid(name.or(claim), "must name one of the pod's `resourceClaims`");
        }
    }
    if security.get("procMount").is("Unmasked") && spec.get("hostUsers").bool() != Some(false) {
        review.invalid_since(v1(33), security.get("procMount"), "may be `Unmasked` only with `hostUsers: false`");
    }
}

fn priority<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    if spec.get("priority").int() != Some(0) && !is_set(spec.get("priorityClassName")) {
        review.invalid_in_pod(spec.get("priority"), "must be left to `priorityClassName`");
    }
}

fn user_namespace<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    for flag in spec.get_each(["hostNetwork", "hostPID", "hostIPC"]) {
        if flag.is_true() && spec.get("hostUsers").bool() == Some(false) {
            review.invalid_by_default(flag, "must not be true beside `hostUsers: false`");
        }
    }
}

fn host_sysctls<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    for name in spec.at("securityContext.sysctls").items().map(|sysctl| sysctl.get("name")) {
        let text = name.text().replace('/', ".");
        let is_ipc =
            ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|start| text.starts_with(start));
        if (text.starts_with("net.") && spec.get("hostNetwork").is_true()) || (is_ipc && spec.get("hostIPC").is_true())
        {
            review.invalid(name, "must not be set in a namespace that the pod shares with its node");
        }
    }
}

fn pod_resources<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [requests, limits] = spec.get("resources").get_each(["requests", "limits"]);
    let amounts = |list: &'static str, name: &'static str| {
        spec.get("containers").items().map(move |container| container.get("resources").get(list).get(name))
    };
    for entry in requests.entries().into_iter().chain(limits.entries()) {
        if !matches!(&*entry.name, "cpu" | "memory") && !entry.name.starts_with("hugepages-") {
            review.invalid_since(v1(34), entry.key, "must be `cpu`, `memory` or `hugepages-SIZE` for a whole pod");
        }
    }
    for name in ["cpu", "memory"] {
        let sum: Quantity = amounts("requests", name).filter_map(Quantity::of).sum();
        if Quantity::of(requests.get(name)).is_some_and(|own| own < sum) {
            review.invalid_since(v1(34), requests.get(name), format!("must cover what the containers request, {sum}"));
        }
        let most = Quantity::of(limits.get(name));
        for limit in amounts("limits", name).filter(|limit| most.is_some() && Quantity::of(*limit) > most) {
            review.invalid_since(v1(34), limit, "must not be above the limit of the whole pod");
        }
    }
}

fn operating_system<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let (foreign, reason): (&[&str], _) = match &*spec.at("os.name").text() {
        "linux" => (&["windowsOptions"], "must not be set in a Linux pod"),
        "windows" => (LINUX_ONLY, "must not be set in a Windows pod"),
        _ => return,
    };
    for context in all_containers(spec).chain([spec]).map(|owner| owner.get("securityContext")) {
        foreign.iter().for_each(|name| review.forbid(context.get(name), reason));
    }
}

const LINUX_ONLY: &[&str] = &[
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroups",
    "sysctls",
];
