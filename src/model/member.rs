//! One object as a part of its application: its namespace, its step and its health check.

use std::fmt::{self, Display};

use super::Workload;
use super::plan::Wave;
use crate::health::HealthCheck;
use crate::manifest::annotations::{Phase, SyncAnnotations};
use crate::manifest::pod::PodTemplate;
use crate::manifest::{Label, Resource};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Applied,
    /// A later member, with this id, has the same identity and is applied instead.
    Shadowed(usize),
}

pub struct Member<'a> {
    pub id: usize,
    pub resource: &'a Resource,
    /// `None` for a cluster-scoped object, and where the destination is not known.
    pub namespace: Option<&'a str>,
    pub is_namespaced: bool,
    pub is_custom: bool,
    pub role: Role,
    pub sync: SyncAnnotations<'a>,
    /// Its first step, if a sync that succeeds applies it.
    pub position: Option<Wave>,
    pub is_waited_on: bool,
    /// `ignore-healthcheck` is set, and this Argo CD knows it.
    pub is_ignored: bool,
    pub check: HealthCheck<'a>,
    pub workload: Option<Workload<'a>>,
}

impl<'a> Member<'a> {
    pub fn phase(&self) -> Option<Phase> {
        self.position.map(|position| position.phase)
    }

    pub fn pod(&self) -> Option<PodTemplate<'a>> {
        self.workload?.pod
    }

    /// The pod template, if pods are made from it as soon as the member is applied.
    pub fn started_pod(&self) -> Option<PodTemplate<'a>> {
        self.workload?.started_pod()
    }

    pub fn is_long_running(&self) -> bool {
        self.workload.is_some_and(Workload::is_long_running)
    }

    /// A label about this member, on a field that may be in a pod template which it borrows.
    pub fn pod_label(&self, field: Node<'_>, message: impl Into<String>) -> Label {
        let owner = self.workload.map_or(self.resource, |workload| workload.pod_owner);
        Label { resource: Some(self.resource.resource_name()), ..owner.label(field, message) }
    }

    pub fn counts_in_health(&self) -> bool {
        !self.sync.is_hook && !self.sync.is_skipped && !self.is_ignored && self.check.exists()
    }

    /// Whether a sync applies it only after `other`'s step.
    pub fn is_later_than(&self, other: &Member<'_>) -> bool {
        self.position.zip(other.position).is_some_and(|(own, other)| own > other)
    }

    /// "Sync wave 1".
    pub fn step_name(&self) -> String {
        self.position.map_or_else(|| "no step".to_owned(), |position| position.to_string())
    }

    /// A label on what decides its step.
    pub fn step_label(&self, message: impl Into<String>) -> Label {
        self.resource.label(self.sync.hook_node.or(self.sync.wave_node), message)
    }

    /// A label on what puts it in another step than `other`: its phase or its wave.
    pub fn order_label(&self, other: &Member<'_>, message: impl Into<String>) -> Label {
        self.resource
            .label(if self.phase() == other.phase() { self.sync.wave_node } else { self.sync.hook_node }, message)
    }
}

impl Display for Member<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resource.fmt(formatter)
    }
}
