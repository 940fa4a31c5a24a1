//! The steps of a sync, and which of them wait.
//!
//! Mirrors `gitops-engine/pkg/sync/sync_tasks.go` and `sync_context.go` of Argo CD 3.6.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::task::Task;
use crate::manifest::annotations::{Phase, Wave};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitsFor {
    All,
    Hooks,
    Nothing,
}

impl WaitsFor {
    /// As far as it concerns a task in its first step.
    pub fn of(task: &Task<'_>) -> Self {
        if task.is_waited_on { Self::All } else { Self::Nothing }
    }

    pub fn includes(self, task: &Task<'_>) -> bool {
        self == Self::All || (self == Self::Hooks && task.annotations.is_hook)
    }
}

pub struct Step {
    pub wave: Wave,
    /// By id.
    pub tasks: Vec<usize>,
    /// The live objects that the manifests no longer have, whether or not they are pruned.
    pub prunes: Vec<usize>,
    pub waits: WaitsFor,
    /// An object that is refused keeps the last step from ending at once, as a hook does.
    pub waits_after_refusal: WaitsFor,
}

/// The order in which the objects of one step are applied.
pub fn order_in_step(resource: &Resource) -> (usize, &str) {
    (KIND_ORDER.iter().position(|kind| *kind == resource.kind_name()).unwrap_or(KIND_ORDER.len()), &resource.name)
}

/// A Namespace and a CRD go in the step of the first object that uses them.
fn hoist_crds_and_namespaces(tasks: &[&Task<'_>], waves: &mut [(Wave, usize)]) {
    let is_movable = |id: usize| matches!(tasks[id].resource.kind, Kind::Namespace | Kind::CustomResourceDefinition);
    if !waves.iter().any(|(_, id)| is_movable(*id)) {
        return;
    }
    let mut first_use: FxHashMap<&str, Wave> = FxHashMap::default();
    for (wave, id) in waves.iter() {
        let task = &tasks[*id];
        for used in task.namespace.into_iter().chain(task.is_custom.then_some(&*task.resource.group_kind)) {
            first_use.entry(used).and_modify(|first| *first = (*first).min(*wave)).or_insert(*wave);
        }
    }
    for (wave, id) in waves.iter_mut().filter(|(_, id)| is_movable(*id)) {
        let resource = tasks[*id].resource;
        let provided =
            if resource.kind == Kind::Namespace { resource.name.to_string() } else { resource.defined_kind() };
        *wave = first_use.get(provided.as_str()).map_or(*wave, |first| (*first).min(*wave));
    }
}

/// The steps of a sync that succeeds. Also tells each task its first step and whether it is waited on.
pub(super) fn build<'a>(tasks: &mut [Task<'a>], previous: &mut [Task<'a>]) -> Vec<Step> {
    let applied = tasks.iter().filter(|task| task.duplicate_of.is_none());
    let pruned = previous.iter().filter_map(|task| Some((task.wave?, task.id)));
    let mut waves: Vec<(Wave, usize)> =
        applied.flat_map(|task| task.annotations.waves().map(|wave| (wave, task.id))).chain(pruned).collect();
    hoist_crds_and_namespaces(&Vec::from_iter(tasks.iter().chain(&*previous)), &mut waves);
    let mut by_wave: BTreeMap<(Wave, usize), Vec<usize>> = BTreeMap::new();
    for (wave, id) in waves {
        let turn = id.checked_sub(tasks.len()).map_or(0, |place| previous[place].turn);
        by_wave.entry((wave, turn)).or_default().push(id);
    }
    // A SyncFail hook never runs in a sync that succeeds, but it counts as a step, as does what is left alone.
    let unless_over = if by_wave.len() > 1 { WaitsFor::All } else { WaitsFor::Hooks };
    by_wave.retain(|(wave, _), ids| {
        for id in ids.extract_if(.., |id| tasks.get(*id).is_some_and(|task| task.is_left_alone)).collect::<Vec<_>>() {
            tasks[id].wave.get_or_insert(*wave);
        }
        wave.phase != Phase::SyncFail && !ids.is_empty()
    });

    let count = by_wave.len();
    let mut steps = Vec::with_capacity(count);
    for (index, ((wave, _), mut ids)) in by_wave.into_iter().enumerate() {
        let prunes: Vec<usize> = ids.extract_if(.., |id| *id >= tasks.len()).collect();
        prunes.iter().for_each(|id| previous[id - tasks.len()].wave = Some(wave));
        let is_over = index + 1 == count && !ids.iter().any(|id| tasks[*id].annotations.is_hook);
        let waits = if is_over { WaitsFor::Nothing } else { unless_over };
        for id in &ids {
            let task = &mut tasks[*id];
            if task.wave.is_none() {
                task.wave = Some(wave);
                task.is_waited_on = waits.includes(task);
            }
        }
        steps.push(Step { wave, tasks: ids, prunes, waits, waits_after_refusal: unless_over });
    }
    steps
}
