//! Statuses that built-in kinds pass through, on which a user's own check can be tried.

use serde_json::{Value, json};

use crate::manifest::{Kind, Resource};

/// The status in which the API server stores a new object of a built-in kind.
pub fn first_status(kind: Kind) -> Value {
    match kind {
        Kind::PersistentVolumeClaim | Kind::Pod | Kind::PersistentVolume => json!({"phase": "Pending"}),
        Kind::Service | Kind::Ingress => json!({"loadBalancer": {}}),
        Kind::StatefulSet => json!({"replicas": 0, "availableReplicas": 0}),
        Kind::ReplicaSet => json!({"replicas": 0}),
        Kind::DaemonSet => {
            json!({"currentNumberScheduled": 0, "desiredNumberScheduled": 0, "numberMisscheduled": 0, "numberReady": 0})
        }
        Kind::PodDisruptionBudget => {
            json!({"currentHealthy": 0, "desiredHealthy": 0, "disruptionsAllowed": 0, "expectedPods": 0})
        }
        Kind::HorizontalPodAutoscaler => json!({"desiredReplicas": 0}),
        Kind::Namespace => json!({"phase": "Active"}),
        _ => json!({}),
    }
}

/// The status of an object that a trap holds.
pub fn stuck_status(resource: &Resource) -> Option<Value> {
    let replicas = resource.spec().get("replicas").int().unwrap_or(1);
    let failing =
        |kind: &str, reason: &str| json!([{"type": kind, "status": "False", "reason": reason, "message": ""}]);
    Some(match resource.kind {
        Kind::PersistentVolumeClaim | Kind::Service | Kind::Ingress | Kind::Pod => first_status(resource.kind),
        Kind::Job if resource.spec().get("suspend").is_true() => {
            json!({"conditions": [{"type": "Suspended", "status": "True", "message": ""}]})
        }
        Kind::Job => json!({"active": 1, "ready": 0}),
        Kind::Deployment => json!({
            "observedGeneration": 1, "replicas": replicas, "updatedReplicas": replicas, "unavailableReplicas": replicas,
            "conditions": failing("Available", "MinimumReplicasUnavailable"),
        }),
        Kind::StatefulSet => {
            json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 0})
        }
        Kind::DaemonSet => {
            json!({
                "observedGeneration": 1,
                "desiredNumberScheduled": 1,
                "currentNumberScheduled": 1,
                "numberReady": 0,
                "numberUnavailable": 1,
            })
        }
        Kind::HorizontalPodAutoscaler => {
            json!({"desiredReplicas": 0, "conditions": failing("ScalingActive", "FailedGetResourceMetric")})
        }
        Kind::PodDisruptionBudget => {
            json!({
                "observedGeneration": 1,
                "disruptionsAllowed": 0,
                "conditions": failing("DisruptionAllowed", "SyncFailed"),
            })
        }
        Kind::ApiService => json!({"conditions": failing("Available", "ServiceNotFound")}),
        _ => return None,
    })
}
