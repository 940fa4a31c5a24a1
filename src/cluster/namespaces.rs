//! What a namespace of the cluster demands of pods, and what scales its workloads.

use super::inventory::Key;
use super::{Cluster, may_be_same};
use crate::manifest::annotations::SyncAnnotations;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

/// Real namespaces have one or two of each.
const MAX_OBJECTS: usize = 32;

impl<'a> Cluster<'a> {
    /// The objects under a key that are sure to be in the cluster, each once.
    fn sure_objects(&self, key: &Key, namespace: Option<&str>) -> Vec<&'a Resource> {
        let mut found: Vec<&Resource> = Vec::new();
        for object in self.sure().into_iter().flat_map(|inventory| inventory.get(key).iter().take(MAX_OBJECTS)) {
            let resource = &*object.resource;
            let is_new = found.iter().all(|own| (own.kind, &own.name) != (resource.kind, &resource.name));
            if is_new
                && may_be_same(object.namespace.as_deref(), namespace)
                && SyncAnnotations::of(resource).is_applied()
            {
                found.push(resource);
            }
        }
        found
    }

    /// Its LimitRanges and ResourceQuotas.
    pub fn limits_of(&self, namespace: Option<&str>) -> Vec<&'a Resource> {
        self.sure_objects(&Key::Limits(namespace.unwrap_or_default().into()), namespace)
    }

    /// Whether a LimitRange that is not sure to be there may fill in what a pod leaves out.
    pub fn may_have_other_limit_range(&self, namespace: Option<&str>, sure: &[&Resource]) -> bool {
        let keys = [namespace.unwrap_or_default(), ""].map(|namespace| Key::Limits(namespace.into()));
        let mut all = self.possible().into_iter().flat_map(|inventory| keys.iter().flat_map(|key| inventory.get(key)));
        all.any(|one| one.resource.kind == Kind::LimitRange && sure.iter().all(|own| own.name != one.resource.name))
    }

    /// The label that says which level of Pod Security it enforces, with its holder and the labels beside it.
    pub fn pod_security(&self, namespace: &str) -> Option<(&'a Resource, Node<'a>)> {
        let written = self.sure_objects(&Key::Name(Kind::Namespace, namespace.into()), None);
        let managers = self.sure().into_iter().filter_map(|inventory| inventory.managed_namespaces.get(namespace));
        let managed = managers
            .flatten()
            .map(|own| (&*own.resource, own.spec().0.at("syncPolicy.managedNamespaceMetadata.labels")));
        let mut holders = written.into_iter().map(|namespace| (namespace, namespace.labels())).chain(managed);
        holders.find(|(_, labels)| labels.get("pod-security.kubernetes.io/enforce").exists())
    }

    pub fn may_mutate_pods(&self) -> bool {
        self.preset().is_some_and(|preset| preset.name == "openshift")
            || self.possible().iter().flat_map(|own| &own.kinds).any(|kind| self.settings.knowledge.mutates_pods(kind))
    }

    pub fn autoscalers_of(&self, workload: &Resource, namespace: Option<&str>) -> Vec<&'a Resource> {
        let mut all = self.sure_objects(&Key::Scales(workload.name.clone()), namespace);
        all.retain(|own| {
            own.spec().at("scaleTargetRef.kind").non_empty_str().unwrap_or("Deployment".into()) == workload.kind_name()
        });
        all
    }
}
