//! How a fault shows on a resource, and what that does to the sync.

use crate::health::Health;
use crate::manifest::annotations::Wave;
use crate::target::Task;

/// Where a sync stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SyncStage {
    /// Argo CD cannot generate the manifests, or load its settings.
    Comparison,
    DryRun,
    /// In the resource's step, on applying it.
    Apply,
    /// In the resource's step, on waiting for it.
    Wait,
}

/// In the order in which a resource meets them. Of several, only the first shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    Refused(SyncStage),
    PodsRefused,
    PodsUnscheduled,
    /// On a node, and waiting for a volume or an init container.
    PodsPending,
    InitContainerFails,
    /// `CreateContainerConfigError`.
    ContainerConfigError,
    ContainerFails,
    /// Running, and never ready or never done.
    PodsNotReady,
    /// Its health check ends in an error.
    CheckFails,
    /// Its health check says this of the object as it is written.
    Assessed(Health),
    /// Argo CD's own check would say this.
    Stays(Health),
    /// It is OutOfSync again after the sync.
    Drifts,
    /// Nothing shows in this Argo CD, or on this Kubernetes.
    Unseen,
}

impl Symptom {
    pub const REFUSED_ON_APPLY: Self = Self::Refused(SyncStage::Apply);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    Refused(SyncStage),
    /// The operation ends in an error at once, whatever else is running.
    Aborts,
    Hangs,
    /// The step fails, once nothing else in it is running.
    Fails,
    /// It shows only in the application's health.
    Unhealthy,
    OutOfSync,
}

impl Consequence {
    pub fn stops_sync(self) -> bool {
        !matches!(self, Self::Unhealthy | Self::OutOfSync)
    }
}

#[derive(Clone, Copy)]
pub struct Impact<'a> {
    /// The task that shows the symptom.
    pub task: &'a Task<'a>,
    /// `None` outside the steps of a sync that succeeds.
    pub wave: Option<Wave>,
    pub consequence: Consequence,
    /// `None` for an object that is not created, or that is Healthy.
    pub health: Option<Health>,
    /// The seconds that it takes to turn Degraded.
    pub deadline: Option<i64>,
}
