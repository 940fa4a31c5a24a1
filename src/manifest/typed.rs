//! Holds the built-in kinds that synclint reads to their types in the Kubernetes API.
//!
//! As in Go, null passes for any type, and an unknown field is passed over.

use std::sync::{Arc, LazyLock};

use k8s_openapi::api::{apps, autoscaling, batch, core, networking, policy};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::api_type::{ApiType, Fields};
use super::{Kind, Resource};
use crate::yaml::Node;

const MAX_MISMATCHES: usize = 50;

pub struct Mismatch<'a> {
    pub node: Node<'a>,
    pub expected: &'static str,
}

/// A test holds every type to being learnt, so the fallback to any value is never taken.
macro_rules! learnt {
    ($type:ty) => {
        LazyLock::new(|| ApiType::of::<$type>().unwrap_or_default())
    };
}

/// By kind and `apiVersion`.
static SPECS: [(Kind, &str, LazyLock<ApiType>); 14] = [
    (Kind::Deployment, "apps/v1", learnt!(apps::v1::DeploymentSpec)),
    (Kind::StatefulSet, "apps/v1", learnt!(apps::v1::StatefulSetSpec)),
    (Kind::DaemonSet, "apps/v1", learnt!(apps::v1::DaemonSetSpec)),
    (Kind::ReplicaSet, "apps/v1", learnt!(apps::v1::ReplicaSetSpec)),
    (Kind::Job, "batch/v1", learnt!(batch::v1::JobSpec)),
    (Kind::CronJob, "batch/v1", learnt!(batch::v1::CronJobSpec)),
    (Kind::Pod, "v1", learnt!(core::v1::PodSpec)),
    (Kind::Service, "v1", learnt!(core::v1::ServiceSpec)),
    (Kind::PersistentVolumeClaim, "v1", learnt!(core::v1::PersistentVolumeClaimSpec)),
    (Kind::Ingress, "networking.k8s.io/v1", learnt!(networking::v1::IngressSpec)),
    (Kind::HorizontalPodAutoscaler, "autoscaling/v2", learnt!(autoscaling::v2::HorizontalPodAutoscalerSpec)),
    (Kind::HorizontalPodAutoscaler, "autoscaling/v1", learnt!(autoscaling::v1::HorizontalPodAutoscalerSpec)),
    (Kind::PodDisruptionBudget, "policy/v1", learnt!(policy::v1::PodDisruptionBudgetSpec)),
    (Kind::Rollout, "argoproj.io/v1alpha1", LazyLock::new(rollout_spec)),
];

/// The fields that the rules read.
fn rollout_spec() -> ApiType {
    let mut fields = Fields::default();
    ["replicas", "minReadySeconds", "progressDeadlineSeconds"].iter().for_each(|name| fields.add(name, ApiType::Int32));
    fields.add("selector", ApiType::of::<LabelSelector>().unwrap_or_default());
    ApiType::Struct(Arc::new(fields))
}

fn typed_part(resource: &Resource) -> Option<(Node<'_>, &'static ApiType)> {
    match SPECS.iter().find(|row| row.0 == resource.kind && row.1 == resource.api_version) {
        Some((.., spec)) => Some((resource.spec(), spec)),
        None => (resource.kind == Kind::StorageClass).then(|| (resource.at("volumeBindingMode"), &ApiType::Text)),
    }
}

/// Asked once, as the object is read: then it is in the processor's cache, and an editor need not ask again.
pub(super) fn is_plainly_well_typed(resource: &Resource) -> bool {
    typed_part(resource).is_none_or(|(node, wanted)| wanted.plainly_fits(node))
}

/// The fields outside `metadata` whose type the API server will reject.
pub fn mismatches(resource: &Resource) -> Vec<Mismatch<'_>> {
    let mut found = Vec::new();
    if !resource.is_plainly_well_typed
        && let Some((node, wanted)) = typed_part(resource)
    {
        wanted.collect_mismatches(node, &mut found);
    }
    found
}

impl ApiType {
    /// What a value should be, unless it is that. What it holds is not looked at.
    #[inline(always)]
    fn wanted_instead_of(&self, node: Node<'_>) -> Option<&'static str> {
        let (fits, wanted) = match self {
            Self::Any => (true, ""),
            Self::Boolean => (node.bool().is_some(), "a boolean"),
            Self::Int32 => (node.int().is_some_and(|value| i32::try_from(value).is_ok()), "a 32-bit integer"),
            Self::Int64 => (node.int().is_some(), "an integer"),
            Self::Text => (node.is_text(), "a string"),
            Self::NumberOrText => (!node.is_map() && !node.is_list() && node.bool().is_none(), "a number or a string"),
            Self::List(_) => (node.is_list(), "a list"),
            Self::Map(_) | Self::Struct(_) => (node.is_map(), "a map"),
        };
        (!fits && node.exists()).then_some(wanted)
    }

    /// A quick test of the values as written. A merge, or a duplicate key that is hidden, may fail it too.
    #[inline(always)]
    fn plainly_fits(&self, node: Node<'_>) -> bool {
        self.wanted_instead_of(node).is_none()
            && (!(node.is_map() || node.is_list()) || self.contents_plainly_fit(node))
    }

    fn contents_plainly_fit(&self, node: Node<'_>) -> bool {
        match self {
            Self::List(wanted) => node.items().all(|item| wanted.plainly_fits(item)),
            Self::Map(wanted) => node.pairs().all(|(key, value)| !key.is_merge_key() && wanted.plainly_fits(value)),
            Self::Struct(fields) => node.pairs().all(|(key, value)| match key.as_plain() {
                Some(name) => fields.guess(name).is_none_or(|wanted| wanted.plainly_fits(value)),
                None if key.is_merge_key() => false,
                None => fields.guess(key.text().as_bytes()).is_none_or(|wanted| wanted.plainly_fits(value)),
            }),
            _ => true,
        }
    }

    fn collect_mismatches<'a>(&self, node: Node<'a>, found: &mut Vec<Mismatch<'a>>) {
        match (self.wanted_instead_of(node), self) {
            _ if found.len() >= MAX_MISMATCHES => {}
            (Some(expected), _) => found.push(Mismatch { node, expected }),
            (None, Self::List(wanted)) => node.items().for_each(|item| wanted.collect_mismatches(item, found)),
            (None, Self::Map(wanted)) => {
                node.entries().iter().for_each(|entry| wanted.collect_mismatches(entry.value, found))
            }
            (None, Self::Struct(fields)) => node.entries().iter().for_each(|entry| {
                fields.get(&entry.name).into_iter().for_each(|wanted| wanted.collect_mismatches(entry.value, found));
            }),
            (None, _) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_is_learnt_and_its_fields_are_told_apart() {
        for (kind, version, spec) in &SPECS {
            assert!(matches!(&**spec, ApiType::Struct(_)) && spec.can_be_guessed(), "{kind:?} of {version}");
        }
    }
}
