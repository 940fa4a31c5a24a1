//! The steps of a sync, and which of them wait.
//!
//! Mirrors `gitops-engine/pkg/sync/sync_tasks.go` and `sync_context.go` of Argo CD 3.6.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use rustc_hash::FxHashMap;

use super::{Member, Role};
use crate::manifest::annotations::Phase;
use crate::manifest::{Kind, Resource};

const KIND_ORDER: [&str; 35] = [
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "SecretList",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleList",
    "ClusterRoleBinding",
    "ClusterRoleBindingList",
    "Role",
    "RoleList",
    "RoleBinding",
    "RoleBindingList",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wave {
    pub phase: Phase,
    pub wave: i64,
}

impl Display for Wave {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} wave {}", self.phase.name(), self.wave)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitsFor {
    ForAll,
    ForHooks,
    No,
}

impl WaitsFor {
    pub fn holds_for(self, member: &Member<'_>) -> bool {
        self == Self::ForAll || (self == Self::ForHooks && member.sync.is_hook)
    }
}

pub struct Step {
    pub position: Wave,
    pub members: Vec<usize>,
    pub waits: WaitsFor,
}

/// The order in which the objects of one step are applied.
pub fn order_in_step(resource: &Resource) -> (usize, &str) {
    (KIND_ORDER.iter().position(|kind| *kind == resource.kind_name()).unwrap_or(KIND_ORDER.len()), &resource.name)
}

/// `group/Kind` of what a CRD defines.
pub fn defined_kind(crd: &Resource) -> String {
    format!("{}/{}", crd.spec().get("group").text(), crd.spec().at("names.kind").text())
}

/// A Namespace and a CRD go in the step of the first object that uses them.
fn move_up(members: &[Member<'_>], tasks: &mut [(Wave, usize)]) {
    let is_movable = |id: usize| matches!(members[id].resource.kind, Kind::Namespace | Kind::CustomResourceDefinition);
    if !tasks.iter().any(|(_, id)| is_movable(*id)) {
        return;
    }
    let mut first_use: FxHashMap<&str, Wave> = FxHashMap::default();
    for (position, id) in tasks.iter() {
        let member = &members[*id];
        for used in member.namespace.into_iter().chain(member.is_custom.then_some(&*member.resource.group_kind)) {
            first_use.entry(used).and_modify(|first| *first = (*first).min(*position)).or_insert(*position);
        }
    }
    for (position, id) in tasks.iter_mut().filter(|(_, id)| is_movable(*id)) {
        let resource = members[*id].resource;
        let provided = if resource.kind == Kind::CustomResourceDefinition {
            defined_kind(resource)
        } else {
            resource.name.to_string()
        };
        *position = first_use.get(provided.as_str()).map_or(*position, |first| (*first).min(*position));
    }
}

/// Also tells each member its first step and whether it is waited on.
pub(super) fn build(members: &mut [Member<'_>]) -> Vec<Step> {
    let applied = members.iter().filter(|member| member.role == Role::Applied);
    let mut tasks: Vec<(Wave, usize)> = applied
        .flat_map(|member| member.sync.phases().map(|phase| (Wave { phase, wave: member.sync.wave }, member.id)))
        .collect();
    move_up(members, &mut tasks);
    let mut by_position: BTreeMap<Wave, Vec<usize>> = BTreeMap::new();
    for (position, id) in tasks {
        by_position.entry(position).or_default().push(id);
    }
    // A SyncFail hook never runs in a sync that succeeds, but it counts as a step.
    let is_multi_step = by_position.len() > 1;
    by_position.retain(|position, _| position.phase != Phase::SyncFail);

    let count = by_position.len();
    let mut steps = Vec::with_capacity(count);
    for (index, (position, ids)) in by_position.into_iter().enumerate() {
        let waits = match (index + 1 < count, ids.iter().any(|id| members[*id].sync.is_hook)) {
            (false, false) => WaitsFor::No,
            (false, true) if !is_multi_step => WaitsFor::ForHooks,
            _ => WaitsFor::ForAll,
        };
        for id in &ids {
            let member = &mut members[*id];
            if member.position.is_none() {
                member.position = Some(position);
                member.is_waited_on = waits.holds_for(member);
            }
        }
        steps.push(Step { position, members: ids, waits });
    }
    steps
}
