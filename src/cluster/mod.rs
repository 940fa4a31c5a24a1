//! What is known of one application's cluster before the sync, by how far each source can be trusted.

mod addons;
pub mod addresses;
mod allocation;
mod argo_version;
mod config;
mod existing;
mod external_mounts;
mod flags;
pub mod gateways;
pub mod index;
pub mod ingress;
pub mod installation;
mod inventory;
mod namespaces;
mod object;
mod others;
mod pools;
mod schemas;
mod sharing;
pub mod snapshot;
pub mod storage;

use std::sync::Arc;

pub use self::addons::DetectedAddon;
use self::config::ClusterConfig;
use self::existing::Existing;
pub use self::external_mounts::ExternalMount;
pub use self::index::may_be_same;
use self::installation::Installation;
pub use self::inventory::Inventory;
use self::inventory::Key;
pub use self::object::ClusterObject;
pub use self::others::{OtherApplications, provide_the_same};
pub use self::sharing::Clusters;
use self::snapshot::METRICS;
use crate::config::Settings;
use crate::fact::{Fact, Provenance, Unknown};
use crate::fleet::Application;
use crate::health::HealthChecks;
use crate::health::customizations::UserCheck;
use crate::kinds::provided::Provided;
use crate::knowledge::{ArgoVersion, Capabilities, KubeVersion, Preset};
use crate::manifest::{Kind, Resource};

/// The objects in sight that can serve one which does not name them. Any one of them is enough.
pub struct ImplicitProviders<'a> {
    pub objects: Vec<&'a Resource>,
    /// Why the cluster may have another.
    pub doubt: Option<Unknown>,
}

pub struct Cluster<'a> {
    pub settings: &'a Settings,
    pub argo_cd: &'a Installation<'a>,
    /// As stated, or as the repository installs it.
    pub argo_version: Option<ArgoVersion>,
    /// As stated, or as the nodes of a snapshot run it.
    pub kube_version: Option<KubeVersion>,
    config: &'a ClusterConfig,
    pub this_app: &'a Inventory,
    /// Of all applications that are sure to share the cluster. It can raise an error.
    same_cluster: &'a Inventory,
    /// Of all applications that may share it. It can only silence a finding.
    maybe_same_cluster: &'a Inventory,
    /// Of the whole run. One Argo CD serves many clusters, and a kind is the same in all.
    all_apps: &'a Inventory,
    others: &'a OtherApplications<'a>,
    /// This application's place among them.
    index: usize,
}

impl<'a> Cluster<'a> {
    pub fn preset(&self) -> Option<&'a Preset> {
        self.config.preset.as_ref()
    }

    /// What a flag or a setting says.
    fn configured<T>(&self, fact: impl Fn(&'a Capabilities) -> Option<T>) -> Option<(T, Provenance<'a>)> {
        self.config.configured.iter().find_map(|(has, provenance)| Some((fact(has)?, *provenance)))
    }

    fn by_preset<T>(&self, fact: impl Fn(&'a Capabilities) -> Option<T>) -> Option<(T, Provenance<'a>)> {
        let preset = self.preset()?;
        Some((fact(&preset.has)?, Provenance::Preset(&preset.name)))
    }

    /// What is configured, or else what a snapshot shows to work, or else the preset.
    pub fn declared<T>(&self, fact: impl Fn(&'a Capabilities) -> Option<T>) -> Option<(T, Provenance<'a>)> {
        let observed = || Some((fact(&self.config.observed)?, Provenance::Snapshot));
        self.configured(&fact).or_else(observed).or_else(|| self.by_preset(&fact))
    }

    /// The inventories that an error may rest on, that which wins first.
    fn sure(&self) -> [&'a Inventory; 3] {
        [&self.config.inventory, self.this_app, self.same_cluster]
    }

    /// All inventories that may apply.
    fn possible(&self) -> [&'a Inventory; 2] {
        [&self.config.inventory, self.maybe_same_cluster]
    }

    /// For the kinds that an [`Inventory`] holds.
    pub fn sure_object(&self, kind: Kind, name: &str, namespace: Option<&str>) -> Option<&'a Resource> {
        let key = Key::Name(kind, name.into());
        let mut candidates = self.sure().into_iter().flat_map(|inventory| inventory.get(&key));
        candidates.find(|object| may_be_same(object.namespace.as_deref(), namespace)).map(|object| &*object.resource)
    }

    pub fn possible_object(&self, kind: Kind, name: &str) -> Option<&'a Resource> {
        let key = Key::Name(kind, name.into());
        self.possible().into_iter().find_map(|inventory| inventory.get(&key).first()).map(|object| &*object.resource)
    }

    pub fn possible_of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a ClusterObject> + use<'a> {
        self.possible().into_iter().flat_map(move |inventory| inventory.of_kind(kind))
    }

    fn possible_addons(&self) -> impl Iterator<Item = &'a Arc<DetectedAddon>> + Clone + use<'a> {
        self.possible().into_iter().flat_map(|inventory| &inventory.addons)
    }

    fn is_sure_of(&self, addon: &Arc<DetectedAddon>) -> bool {
        self.config.inventory.addons.iter().chain(&self.same_cluster.addons).any(|sure| Arc::ptr_eq(sure, addon))
    }

    /// Whether a snapshot lists every object of a kind.
    pub fn snapshot_covers(&self, kind: &str) -> bool {
        self.config.snapshot_kinds.contains(kind)
    }

    /// What `--context` and `--snapshot` put there.
    pub fn existing(&self) -> &'a Existing {
        &self.config.existing
    }

    /// What this application's resources provide, each with the place of that resource.
    pub fn provided(&self) -> &'a [(usize, Provided<'a>)] {
        &self.others.provided[self.index]
    }

    /// The object by which another application provides this one.
    pub fn provided_by_other(&self, kind: &str, name: &str, namespace: Option<&str>) -> Option<Fact<'a, &'a Resource>> {
        self.others.provider(self.index, kind, name, namespace)
    }

    /// The other applications that are sure to hold this very object, each with its copy.
    pub fn other_holders(&self, object: &Resource) -> Vec<(&'a Application, &'a Resource)> {
        self.others.holders(self.index, object)
    }

    /// Whether an Application has Argo CD create a namespace.
    pub fn gets_namespace(&self, name: &str) -> Option<Fact<'a, ()>> {
        let creates = |inventory: &&Inventory| inventory.created_namespaces.contains(name);
        let doubt = || (!self.sure().iter().any(creates)).then(|| Unknown::object("Namespace", name));
        self.possible().iter().any(creates).then(|| Fact::new((), Provenance::Manifests, doubt()))
    }

    /// Mounts of a claim in other applications: those sure to share the cluster, or all that may. A chart that was
    /// not rendered gives an empty list.
    pub fn external_mounts(&self, claim: &str, namespace: Option<&str>, sure: bool) -> Option<Vec<&'a ExternalMount>> {
        let mounts = if sure { self.same_cluster } else { self.maybe_same_cluster }.external_mounts.get(claim)?;
        let matching: Vec<_> =
            mounts.iter().filter(|mount| may_be_same(mount.namespace.as_deref(), namespace)).collect();
        (mounts.is_empty() || !matching.is_empty()).then_some(matching)
    }

    /// Whether a manifest that could not be parsed may be one that holds any of these words.
    pub fn unread_may_hold(&self, words: &[&str]) -> bool {
        let mut texts = self.maybe_same_cluster.unread.iter().map(|unread| unread.text());
        texts.any(|text| !text.contains("kind:") || words.iter().any(|word| text.contains(word)))
    }

    /// Whether a part of the cluster was not read, in which an add-on or a pool may be.
    fn has_unread_part(&self) -> bool {
        self.maybe_same_cluster.has_unread_source || self.maybe_same_cluster.has_unread_chart
    }

    /// From any cluster of the run, that which is surest first.
    pub fn crd(&self, group_kind: &str) -> Option<&'a Resource> {
        let key = Key::Defines(group_kind.into());
        let mut inventories = self.sure().into_iter().chain([self.all_apps]);
        inventories.find_map(|inventory| inventory.get(&key).first()).map(|object| &*object.resource)
    }

    pub fn crds(&self) -> impl Iterator<Item = &'a Resource> + use<'a> {
        [&self.config.inventory, self.all_apps]
            .into_iter()
            .flat_map(|inventory| inventory.of_kind(Kind::CustomResourceDefinition))
            .map(|object| &*object.resource)
    }

    /// Whether the cluster has a custom kind without this application's help. `None` if nothing in sight gives it.
    pub fn serves(&self, object: &Resource) -> Option<Fact<'a, ()>> {
        let key = Key::Defines(object.group_kind.clone());
        let own = self.this_app.get(&key).len();
        let is_aggregated = |service: &ClusterObject| {
            service.resource.spec().get("group").is(object.group()) && service.resource.spec().get("service").exists()
        };
        if !self.config.inventory.get(&key).is_empty() || self.same_cluster.get(&key).len() > own {
            return Some(Fact::by_manifests(()));
        }
        let may_be_served = self.maybe_same_cluster.get(&key).len() > own
            || self.possible_of_kind(Kind::ApiService).any(is_aggregated)
            || self.unread_may_hold(&["CustomResourceDefinition"]);
        may_be_served.then(|| Fact::likely((), Unknown::Crd(object.group_kind.clone())))
    }

    /// A check that an application ships replaces the one in the cluster, so its own come first.
    pub fn checks(&self) -> HealthChecks<'a> {
        let layers = [self.this_app, &self.config.inventory, self.same_cluster, self.all_apps];
        let layers = layers.into_iter().map(|inventory| &inventory.customizations);
        HealthChecks {
            version: self.argo_version.unwrap_or_default(),
            layers: layers.filter(|layer| !layer.checks.is_empty() || !layer.open_libs_keys.is_empty()).collect(),
        }
    }

    pub fn is_sure_of_check(&self, check: &Arc<UserCheck>) -> bool {
        self.sure().iter().flat_map(|inventory| &inventory.customizations.checks).any(|sure| Arc::ptr_eq(sure, check))
    }

    /// Whether the resource metrics API is served.
    pub fn has_metrics(&self) -> Fact<'a, bool> {
        let servers = || self.possible_addons().filter(|detected| detected.addon.metrics);
        let is_sure = servers().any(|server| self.is_sure_of(server))
            || self.sure_object(Kind::ApiService, METRICS, None).is_some();
        let is_possible = servers().next().is_some()
            || self.possible_object(Kind::ApiService, METRICS).is_some()
            || self.unread_may_hold(&["metrics"]);
        match self.declared(|has| has.metrics) {
            Some((true, provenance)) => Fact::Known(true, provenance),
            _ if is_sure => Fact::by_manifests(true),
            _ if is_possible => Fact::likely(true, Unknown::ResourceMetrics),
            Some((false, provenance)) => {
                let is_preset = matches!(provenance, Provenance::Preset(_));
                Fact::new(false, provenance, is_preset.then_some(Unknown::ResourceMetrics))
            }
            None => Fact::Unknown(Unknown::ResourceMetrics),
        }
    }
}
