//! Which tasks of an application name which claim.

use super::task::Task;
use crate::cluster::index::{Entry, Index};
use crate::kinds::PodStart;
use crate::kinds::mounts::{named_claims, pod_namespace};
use crate::manifest::Label;
use crate::manifest::pod::CLAIM;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Mount<'a> {
    pub consumer: &'a Task<'a>,
    pub field: Node<'a>,
    /// When the scheduler gets a pod with the claim.
    pub start: PodStart<'a>,
}

impl Mount<'_> {
    pub fn label(&self, message: &str) -> Label {
        self.consumer.pod_label(self.field, message)
    }
}

pub(super) struct Mounts<'a>(Index<'a, Mount<'a>>);

impl<'a> Mounts<'a> {
    pub fn new(tasks: &'a [Task<'a>]) -> Self {
        let mut entries = Vec::new();
        for consumer in tasks.iter().filter(|task| task.is_applied()) {
            for (name, field) in named_claims(consumer.resource, consumer.pod()) {
                let namespace = pod_namespace(consumer.resource, consumer.namespace);
                entries.push(Entry::new(
                    CLAIM,
                    name,
                    namespace,
                    Mount { consumer, field, start: scheduling(consumer) },
                ));
            }
        }
        Self(Index::from_iter(entries))
    }

    /// In the order of their steps.
    pub fn of(&self, claim: &Task<'_>) -> Vec<Mount<'a>> {
        let mut mounts: Vec<Mount<'a>> = self.0.get(CLAIM, &claim.resource.name, claim.namespace).copied().collect();
        mounts.sort_by_key(|Mount { consumer, .. }| {
            (consumer.wave, consumer.resource.kind_name(), &consumer.resource.name)
        });
        mounts
    }
}

/// Only the scheduler makes a late claim bind, and a pod with `nodeName` never meets it.
fn scheduling<'a>(task: &Task<'a>) -> PodStart<'a> {
    match (
        task.workload.map_or(PodStart::AtOnce, |workload| workload.start),
        task.pod().and_then(|pod| pod.node_name()),
    ) {
        (PodStart::AtOnce | PodStart::Later, Some(node)) => {
            PodStart::Blocked(node, "sets nodeName, which bypasses the scheduler")
        }
        (start, _) => start,
    }
}
