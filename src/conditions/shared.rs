//! Objects that another application of the cluster holds too.

use rustc_hash::FxHashMap;

use crate::argo::{self, IN_CLUSTER};
use crate::fleet::{Application, Condition, ConditionCause, Sharing};
use crate::manifest::annotations::SyncAnnotations;
use crate::manifest::{Kind, Resource};
use crate::target::Target;

pub(super) fn check<'a>(target: &'a Target<'a>, definition: &argo::Application, conditions: &mut Vec<Condition>) {
    let own = target.application;
    let mut shared: Vec<(&Resource, &Application, &Resource)> = Vec::new();
    for task in target.synced().filter(|task| !task.annotations.is_hook && !task.resource.name_is_generated) {
        let is_tracked = |annotations: SyncAnnotations<'_>| annotations.is_applied() && !annotations.is_hook;
        let mut holders = target.cluster.other_holders(task.resource).into_iter();
        let holder = holders.find(|(other, copy)| is_tracked(SyncAnnotations::of(copy)) && !is_namesake(own, other));
        shared.extend(holder.map(|(other, copy)| (task.resource, other, copy)));
    }
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    shared.iter().for_each(|(_, other, _)| *counts.entry(&other.name).or_default() += 1);
    for (object, other, copy) in shared {
        if may_be_alternatives(own, other, counts[other.name.as_str()]) {
            continue;
        }
        let sharing = match object.kind {
            Kind::CustomResourceDefinition => Sharing::Harmless,
            _ if own.has_option("FailOnSharedResource=true") => Sharing::Fails,
            Kind::Namespace
                if [object.labels(), object.annotations()].map(|map| map.to_json())
                    == [copy.labels(), copy.annotations()].map(|map| map.to_json()) =>
            {
                Sharing::Harmless
            }
            _ => Sharing::TakesOver,
        };
        let cause =
            ConditionCause::Shared { other: other.name.clone(), object: object.name_label("held here"), sharing };
        let related = copy.name_label(format!("and by {}", other.name));
        conditions.push(Condition::new(cause, definition.location()).with_related(related));
    }
}

/// One Argo CD cannot hold both.
fn is_namesake(one: &Application, other: &Application) -> bool {
    let name = |application: &Application| application.definition.as_ref().map(|definition| definition.name.clone());
    name(one) == name(other)
}

/// Each cluster may have an Argo CD of its own, and to each the local cluster is another. Two roots that deploy much
/// the same are taken to be of two.
fn may_be_alternatives(one: &Application, other: &Application, shared: usize) -> bool {
    one.root != other.root
        && one.cluster.as_ref().is_some_and(|cluster| cluster.destination == IN_CLUSTER)
        && shared * 2 >= one.resources.len().min(other.resources.len())
}
