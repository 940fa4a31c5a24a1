//! One object as a part of its application's sync: its namespace, its step and its health check.

use std::fmt::{self, Display};

use crate::api::updates::as_stored;
use crate::fleet::LiveObject;
use crate::health::HealthCheck;
use crate::kinds::Workload;
use crate::manifest::annotations::{Phase, SyncAnnotations, Wave};
use crate::manifest::pod::PodTemplate;
use crate::manifest::{Kind, Label, Resource};
use crate::yaml::Node;

pub struct Task<'a> {
    pub id: usize,
    pub resource: &'a Resource,
    /// `None` for a cluster-scoped object, and where the destination is not known.
    pub namespace: Option<&'a str>,
    pub is_namespaced: bool,
    pub is_custom: bool,
    /// A later task, with this id, has the same identity and is applied instead.
    pub duplicate_of: Option<usize>,
    pub annotations: SyncAnnotations<'a>,
    /// Its first step, if a sync that succeeds applies it.
    pub wave: Option<Wave>,
    /// For one that is pruned, which of the steps with that wave it is in.
    pub turn: usize,
    pub is_waited_on: bool,
    /// `ignore-healthcheck` is set, and this Argo CD knows it.
    pub ignores_health: bool,
    pub check: HealthCheck<'a>,
    pub workload: Option<Workload<'a>>,
    /// Set for an object that an earlier sync left, which is no task of this one unless it is pruned.
    pub live: Option<&'a LiveObject>,
    /// The id of the same object in the other revision.
    pub counterpart: Option<usize>,
    /// It differs from its counterpart, or has none.
    pub is_changed: bool,
    /// The sync passes it over, though it has a step.
    pub is_left_alone: bool,
}

impl<'a> Task<'a> {
    pub fn phase(&self) -> Option<Phase> {
        self.wave.map(|wave| wave.phase)
    }

    pub fn pod(&self) -> Option<PodTemplate<'a>> {
        self.workload?.pod
    }

    /// The pod template that is written inside it. A Pod has none, and a Rollout may borrow one.
    pub fn own_pod_template(&self) -> Option<PodTemplate<'a>> {
        let workload = self.workload.filter(|workload| std::ptr::eq(workload.pod_owner, self.resource))?;
        workload.pod.filter(|_| self.resource.kind != Kind::Pod)
    }

    /// The pod template, if pods are made from it as soon as the task is applied.
    pub fn started_pod(&self) -> Option<PodTemplate<'a>> {
        self.workload?.started_pod()
    }

    pub fn is_gone(&self) -> bool {
        self.live.is_some_and(|live| live.is_gone)
    }

    pub fn is_stuck(&self) -> bool {
        self.live.is_some_and(|live| live.is_stuck)
    }

    /// Whether applying it over `old` replaces running pods.
    pub fn restarts(&self, old: &Task<'_>) -> bool {
        let template = self.workload.and_then(|workload| workload.row.template.as_deref());
        !matches!(self.resource.kind, Kind::Pod | Kind::ReplicaSet)
            && !self.resource.spec().at("updateStrategy.type").is("OnDelete")
            && template.is_some_and(|path| !as_stored(old.resource.root(), self.resource.root(), path).is_empty())
    }

    pub fn is_long_running(&self) -> bool {
        self.workload.is_some_and(Workload::is_long_running)
    }

    /// A label about this task, on a field that may be in a pod template which it borrows.
    pub fn pod_label(&self, field: Node<'_>, message: impl Into<String>) -> Label {
        let owner = self.workload.map_or(self.resource, |workload| workload.pod_owner);
        Label { resource: Some(self.resource.resource_name()), ..owner.label(field, message) }
    }

    /// Whether a sync that succeeds or one that fails applies it.
    pub fn is_applied(&self) -> bool {
        self.duplicate_of.is_none() && self.annotations.is_applied()
    }

    pub fn runs_on_failure(&self) -> bool {
        self.duplicate_of.is_none() && self.annotations.waves().any(|wave| wave.phase == Phase::SyncFail)
    }

    pub fn counts_in_health(&self) -> bool {
        !self.annotations.is_hook && !self.annotations.is_skipped && !self.ignores_health && self.check.exists()
    }

    /// Whether a sync applies it only after `other`'s step.
    pub fn is_later_than(&self, other: &Task<'_>) -> bool {
        self.wave.zip(other.wave).is_some_and(|(own, other)| own > other)
    }

    /// "Sync wave 1".
    pub fn step_name(&self) -> String {
        match self.wave {
            Some(wave) => wave.to_string(),
            None if self.runs_on_failure() => "the SyncFail phase".to_owned(),
            None => "no step".to_owned(),
        }
    }

    /// A label on what decides its step.
    pub fn step_label(&self, message: impl Into<String>) -> Label {
        self.resource.label(self.annotations.hook_node.or(self.annotations.wave_node), message)
    }

    /// A label on what puts it in another step than `other`: its phase or its wave.
    pub fn order_label(&self, other: &Task<'_>, message: impl Into<String>) -> Label {
        self.resource.label(
            if self.phase() == other.phase() { self.annotations.wave_node } else { self.annotations.hook_node },
            message,
        )
    }
}

impl Display for Task<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resource.fmt(formatter)
    }
}
