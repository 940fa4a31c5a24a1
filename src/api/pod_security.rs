//! The Pod Security Standards, as the API server enforces them on a pod.
//!
//! Mirrors the checks in `policy/` of Kubernetes' pod-security-admission 0.34.

use crate::manifest::pod::PodTemplate;
use crate::yaml::Node;

const CAPABILITIES: &str =
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";
const SELINUX_TYPES: &str = "container_t container_init_t container_kvm_t container_engine_t";
const SYSCTLS: &str = "kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies \
    net.ipv4.ping_group_range net.ipv4.ip_unprivileged_port_start net.ipv4.ip_local_reserved_ports \
    net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes \
    net.ipv4.tcp_rmem net.ipv4.tcp_wmem";
const VOLUME_FIELDS: &str =
    "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret";

#[derive(Clone, Copy)]
pub struct Violation<'a> {
    /// The value that is forbidden, or the container that lacks one.
    pub field: Node<'a>,
    /// What the level demands, as in "no `hostNetwork`".
    pub demand: &'static str,
    pub is_lacking: bool,
}

struct Violations<'a>(Vec<Violation<'a>>);

fn is_among(list: &str, word: Node<'_>) -> bool {
    list.split_whitespace().any(|own| word.is(own))
}

impl<'a> Violations<'a> {
    fn forbid(&mut self, field: Node<'a>, is_forbidden: bool, demand: &'static str) {
        self.0.extend(is_forbidden.then_some(Violation { field, demand, is_lacking: !field.exists() }));
    }

    /// A container's own value wins over the pod's, and neither may be a forbidden one.
    fn require(&mut self, values: [Node<'a>; 2], is_met: impl Fn(Node<'a>) -> bool, demand: &'static str) {
        let wrong = values.into_iter().find(|value| value.exists() && !is_met(*value));
        self.forbid(wrong.unwrap_or(values[0]), wrong.is_some() || !values.iter().any(|value| value.exists()), demand);
    }

    fn baseline(&mut self, pod: PodTemplate<'a>, minor: u16) {
        let namespaces =
            [("hostNetwork", "no `hostNetwork`"), ("hostPID", "no `hostPID`"), ("hostIPC", "no `hostIPC`")];
        for (field, demand) in namespaces.map(|(name, demand)| (pod.spec.get(name), demand)) {
            self.forbid(field, field.is_true(), demand);
        }
        pod.spec.select("volumes[].hostPath").into_iter().for_each(|path| self.forbid(path, true, "no `hostPath`"));
        for name in pod.spec.select("securityContext.sysctls[].name") {
            self.forbid(name, !is_among(SYSCTLS, name), "only safe sysctls");
        }
        for (key, value) in pod.metadata.get("annotations").pairs() {
            let is_profile = key.text().starts_with("container.apparmor.security.beta.kubernetes.io/");
            self.forbid(value, is_profile && value.is("unconfined"), "no unconfined AppArmor profile");
        }
        for context in pod.all_containers().chain([pod.spec]).map(|holder| holder.get("securityContext")) {
            let process = context.at("windowsOptions.hostProcess");
            self.forbid(process, process.is_true(), "no `hostProcess`");
            for profile in [context.at("seccompProfile.type"), context.at("appArmorProfile.type")] {
                self.forbid(profile, profile.is("Unconfined"), "no `Unconfined` profile");
            }
            let [own_type, user, role] = context.get("seLinuxOptions").get_each(["type", "user", "role"]);
            for field in [own_type, user, role].into_iter().filter(|field| field.non_empty_str().is_some()) {
                self.forbid(field, !is_among(SELINUX_TYPES, field), "only the SELinux types of containers");
            }
        }
        for container in pod.all_containers() {
            // Only a container has these. In the pod's own context, they are dropped.
            let [privileged, mount, capabilities] =
                container.get("securityContext").get_each(["privileged", "procMount", "capabilities"]);
            self.forbid(privileged, privileged.is_true(), "no `privileged`");
            self.forbid(mount, mount.is("Unmasked") && !has_user_namespace(pod), "the default `procMount`");
            for added in capabilities.get("add").items() {
                self.forbid(added, !is_among(CAPABILITIES, added), "no capability beyond the default ones");
            }
            for port in container.select("ports[].hostPort") {
                self.forbid(port, port.int() != Some(0), "no `hostPort`");
            }
            let handlers =
                ["livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"];
            for host in handlers
                .iter()
                .flat_map(|path| ["httpGet", "tcpSocket"].map(|how| container.at(path).get(how).get("host")))
            {
                self.forbid(host, minor >= 34 && host.non_empty_str().is_some(), "no `host` in a probe or hook");
            }
        }
    }

    fn restricted(&mut self, pod: PodTemplate<'a>, minor: u16) {
        for (key, value) in pod.spec.get("volumes").items().flat_map(Node::pairs).filter(|(key, _)| !key.is_merge_key())
        {
            self.forbid(
                value,
                value.is_map() && !is_among(VOLUME_FIELDS, key) && !key.is("hostPath"),
                "no such type of volume",
            );
        }
        let (shared, is_linux) = (pod.spec.get("securityContext"), !pod.spec.at("os.name").is("windows"));
        for own in pod.all_containers().map(|container| container.get("securityContext")) {
            let both = |path: &str| [own.at(path), shared.at(path)];
            if !has_user_namespace(pod) {
                self.require(both("runAsNonRoot"), Node::is_true, "`runAsNonRoot: true`");
                both("runAsUser")
                    .into_iter()
                    .for_each(|user| self.forbid(user, minor >= 23 && user.int() == Some(0), "a user other than 0"));
            }
            if is_linux {
                let escalation = own.get("allowPrivilegeEscalation");
                self.forbid(escalation, escalation.bool() != Some(false), "`allowPrivilegeEscalation: false`");
            }
            if is_linux && minor >= 19 {
                self.require(
                    both("seccompProfile.type"),
                    |own| !own.is("Unconfined"),
                    "`seccompProfile: {type: RuntimeDefault}`",
                );
            }
            if is_linux && minor >= 22 {
                let dropped = own.at("capabilities.drop");
                self.forbid(dropped, !dropped.items().any(|item| item.is("ALL")), "`capabilities: {drop: [ALL]}`");
                for added in own.select("capabilities.add[]").into_iter().filter(|added| is_among(CAPABILITIES, *added))
                {
                    self.forbid(added, !added.is("NET_BIND_SERVICE"), "no capability but NET_BIND_SERVICE");
                }
            }
        }
    }
}

/// Later versions relax the checks on users and `procMount` for such a pod.
fn has_user_namespace(pod: PodTemplate<'_>) -> bool {
    pod.spec.get("hostUsers").bool() == Some(false)
}

/// `minor` is the version of the standards.
pub fn violations<'a>(pod: PodTemplate<'a>, level: &str, minor: u16) -> Vec<Violation<'a>> {
    let mut found = Violations(Vec::new());
    if matches!(level, "baseline" | "restricted") {
        found.baseline(pod, minor);
    }
    if level == "restricted" {
        found.restricted(pod, minor);
    }
    found.0
}
