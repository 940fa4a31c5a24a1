//! Whether a claim binds: it needs a volume and, in some classes, a pod that the scheduler places.

use super::live::Live;
use super::provisioning::{self, PENDING};
use crate::cluster::storage::{self, StorageClass};
use crate::fact::{Fact, Unknown};
use crate::fault::{Cause, Fault, Status};
use crate::kinds::{PodStart, Pvc};
use crate::knowledge::BindingMode;
use crate::manifest::Kind;
use crate::target::{Mount, Task};

/// The class of a claim that may wait for its first consumer.
pub fn late_class<'a>(live: &Live<'a>, claim: &Task<'a>) -> Option<Fact<'a, Option<StorageClass>>> {
    let pvc = Pvc(claim.resource.root());
    if pvc.asks_for_no_class() || provisioning::binds_without_pod(live, claim) {
        return None;
    }
    let is_late =
        |class: &Option<StorageClass>| class.as_ref().is_some_and(|class| class.mode != BindingMode::Immediate);
    Some(storage::class_of(live.target.cluster, pvc)).filter(|class| class.believed().is_none_or(is_late))
}

/// `unscheduled` gives what keeps a workload's pods from a node.
pub fn status<'a>(
    live: &Live<'a>,
    claim: &'a Task<'a>,
    unscheduled: &mut impl FnMut(&'a Task<'a>) -> Option<Fault<'a>>,
) -> Status<'a> {
    let mut status = provisioning::of_claim(live, claim);
    let Some(class) = late_class(live, claim) else { return status };
    let known_class = class.known().cloned().flatten();
    let starts_now = |mount: &Mount<'a>| {
        matches!(mount.start, PodStart::AtOnce) && (mount.consumer.wave.is_some() || live.has(mount.consumer))
    };
    let (started, idle): (Vec<_>, Vec<_>) = live.target.mounts_of(claim).into_iter().partition(starts_now);
    let mut consumers = started.iter().map(|mount| mount.consumer).filter(|consumer| live.has(consumer));
    let fault = match (consumers.next(), started.first()) {
        (Some(first), _) => {
            let fault = unscheduled(first).filter(|fault| fault.task.id != claim.id && known_class.is_some());
            status.inherit(fault.filter(|_| consumers.all(|other| unscheduled(other).is_some())), PENDING);
            // What names a claim and shows no pod is only taken to start one.
            status.unknowns.extend(first.pod().is_none().then_some(Unknown::Consumer));
            return status;
        }
        (None, Some(first)) => consumer_later(live, claim, *first, known_class),
        (None, None) => known_class.and_then(|class| no_consumer(live, claim, &idle, class)),
    };
    match fault {
        Some(fault) => status.add(fault.resting_on(&class)),
        None => status.unknowns.push(Unknown::Consumer),
    }
    status
}

fn consumer_later<'a>(
    live: &Live<'a>,
    claim: &'a Task<'a>,
    first: Mount<'a>,
    class: Option<StorageClass>,
) -> Option<Fault<'a>> {
    let (target, name) = (live.target, &claim.resource.name);
    // The mounts of a child Application are those that its own manifests show.
    let is_child = matches!(first.consumer.resource.kind, Kind::Application | Kind::ApplicationSet);
    let is_only = is_child || target.cluster.external_mounts(name, claim.namespace, true).is_none();
    let doubt = target.application.unread_names(name).then_some(Unknown::Unread);
    (is_only && first.consumer.is_later_than(claim))
        .then(|| Fault::new(claim, Cause::ConsumerLater(first, class), PENDING).unless(doubt))
}

/// `idle` are the mounts that start no pod now.
fn no_consumer<'a>(live: &Live<'a>, claim: &'a Task<'a>, idle: &[Mount<'a>], class: StorageClass) -> Option<Fault<'a>> {
    let target = live.target;
    if target.cluster.external_mounts(&claim.resource.name, claim.namespace, false).is_some()
        || target.is_incomplete()
        || target.cluster.unread_may_hold(&["claim", "Claim"])
    {
        return None;
    }
    let occasional = idle.iter().find(|mount| matches!(mount.start, PodStart::Later | PodStart::AtOnce));
    let blocked = idle.iter().find(|mount| matches!(mount.start, PodStart::Blocked(..)));
    let doubt = (occasional.is_some() || blocked.is_none()).then_some(Unknown::Consumer);
    Some(Fault::new(claim, Cause::NoConsumer(occasional.or(blocked).copied(), class), PENDING).unless(doubt))
}

/// A claim stays Terminating while any pod mounts it, even one that has ended. `goes_too` tells the workloads that
/// are deleted with it.
pub fn holder<'a>(live: &Live<'a>, claim: &Task<'a>, goes_too: impl Fn(&Task<'a>) -> bool) -> Option<Mount<'a>> {
    let mut mounts = live.target.mounts_of(claim).into_iter().chain(live.target.previous.mounts_of(claim));
    mounts.find(|Mount { consumer, .. }| {
        let current = consumer.live.and(consumer.counterpart).map_or(*consumer, |id| &live.target.tasks[id]);
        live.has(consumer) && consumer.started_pod().is_some() && !goes_too(current)
    })
}
