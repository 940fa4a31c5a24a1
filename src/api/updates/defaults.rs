//! What the API server stores for a field of a built-in kind that a manifest leaves out.
//!
//! Mirrors the `defaults.go` files under `pkg/apis` of Kubernetes 1.34, for pod templates and for what cannot change.

use crate::manifest::pod::image_repository;
use crate::yaml::Node;

/// Pointers in Go, so that `false` or `0` is more than leaving them out.
const KEEP_ZERO: [&str; 14] = [
    "allowPrivilegeEscalation",
    "attachRequired",
    "automountServiceAccountToken",
    "backoffLimitPerIndex",
    "completions",
    "enableServiceLinks",
    "fsGroup",
    "optional",
    "privileged",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsNonRoot",
    "runAsUser",
    "terminationGracePeriodSeconds",
];

/// `owner` is the map that has the field, and `owner_key` the key that it stands under.
pub fn of(owner_key: &str, owner: Node<'_>, key: &str) -> Option<&'static str> {
    Some(match (owner_key, key) {
        (_, "imagePullPolicy") => pull_policy(&owner.get("image").text()),
        (_, "dnsPolicy") => "ClusterFirst",
        (_, "schedulerName") => "default-scheduler",
        (_, "terminationGracePeriodSeconds") if owner_key == "spec" => "30",
        (_, "terminationMessagePath") => "/dev/termination-log",
        (_, "terminationMessagePolicy") => "File",
        (_, "defaultMode") => "420",
        (_, "volumeMode") => "Filesystem",
        (_, "podManagementPolicy") => "OrderedReady",
        (_, "completionMode") => "NonIndexed",
        (_, "reclaimPolicy") => "Delete",
        (_, "volumeBindingMode") => "Immediate",
        (_, "preemptionPolicy") if owner_key.is_empty() => "PreemptLowerPriority",
        (_, "attachRequired") => "true",
        (_, "timeoutSeconds" | "successThreshold") => "1",
        (_, "periodSeconds") => "10",
        (_, "failureThreshold") => "3",
        ("", "type") => "Opaque",
        ("spec", "restartPolicy") => "Always",
        ("ports", "protocol") => "TCP",
        ("httpGet", "scheme") => "HTTP",
        ("httpGet", "path") => "/",
        ("fieldRef", "apiVersion") => "v1",
        ("roleRef", "apiGroup") => "rbac.authorization.k8s.io",
        ("serviceAccountToken", "expirationSeconds") => "3600",
        ("onPodConditions", "status") => "True",
        _ => return None,
    })
}

fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let is_latest = name.ends_with(":latest") || (digest.is_empty() && image_repository(name) == name);
    if is_latest { "Always" } else { "IfNotPresent" }
}

pub fn drops_zero(key: &str) -> bool {
    !KEEP_ZERO.contains(&key)
}

/// What the server sets or drops itself, whatever a manifest says.
pub fn is_overwritten(owner_key: &str, key: &str) -> bool {
    matches!((owner_key, key), ("volumeClaimTemplates", "apiVersion" | "kind" | "status") | (_, "creationTimestamp"))
}
