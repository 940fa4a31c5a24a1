//! What manifests put in their cluster for others to use: classes, pools, CRDs, add-ons and health checks.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::addons::{DetectedAddon, DetectedBy, addon_by_chart, addon_by_config_map, addon_by_image};
use super::external_mounts::{self, ExternalMount};
use super::object::ClusterObject;
use crate::argo::{self, Spec};
use crate::config::Settings;
use crate::fleet::{Application, ContextObjects, Gap, RemoteChart};
use crate::health::customizations::Customizations;
use crate::kinds::mounts::named_in_values;
use crate::kinds::{Pvc, Workload, is_load_balancer};
use crate::knowledge::{Installer, Knowledge};
use crate::manifest::annotations::SyncAnnotations;
use crate::manifest::{Kind, ManifestFile, Resource};
use crate::span::{Location, Origin};
use crate::yaml::Node;

/// Of the Services beside an ingress controller, so many are searched for the one that it publishes.
const MAX_SERVICES: usize = 1000;

/// What an object is looked up by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(Kind, CompactString),
    /// A CRD, by the `group/Kind` that it defines.
    Defines(CompactString),
    /// The same, if a sync applies it and its schemas are where those of `v1` are.
    SchemaOf(CompactString),
    /// A LimitRange or ResourceQuota, by its namespace; empty if that is not known.
    Limits(CompactString),
    /// An autoscaler, by the name of its workload.
    Scales(CompactString),
    VolumeOfClass(CompactString),
    VolumeForClaim(CompactString),
}

impl Key {
    pub fn volume_for(claim: Pvc<'_>) -> Self {
        Self::VolumeOfClass(claim.class_name().unwrap_or_default().into())
    }

    fn all_of(ClusterObject { resource, namespace }: &ClusterObject) -> Vec<Self> {
        match resource.kind {
            Kind::LimitRange | Kind::ResourceQuota => {
                vec![Self::Limits(namespace.as_deref().unwrap_or_default().into())]
            }
            Kind::HorizontalPodAutoscaler | Kind::ScaledObject => {
                vec![Self::Scales(resource.spec().at("scaleTargetRef.name").text().into())]
            }
            Kind::CustomResourceDefinition => {
                let kind = CompactString::from(resource.defined_kind());
                let has_schema = resource.api_version.ends_with("/v1") && SyncAnnotations::of(resource).is_applied();
                has_schema.then(|| Self::SchemaOf(kind.clone())).into_iter().chain([Self::Defines(kind)]).collect()
            }
            Kind::PersistentVolume => {
                let claim = resource.spec().at("claimRef.name").non_empty_str();
                let reservation = claim.map(|claim| Self::VolumeForClaim(claim.into()));
                reservation.into_iter().chain([Self::volume_for(Pvc(resource.root()))]).collect()
            }
            kind => vec![Self::Name(kind, resource.name.clone())],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    by_kind: FxHashMap<Kind, Vec<ClusterObject>>,
    by_key: FxHashMap<Key, Vec<ClusterObject>>,
    pub pools: Vec<ClusterObject>,
    pub addons: Vec<Arc<DetectedAddon>>,
    pub customizations: Customizations,
    /// Mounts of claims that the mounting application does not define, by the claim's name. A name
    /// with no mount is one that an unrendered chart's values give.
    pub external_mounts: FxHashMap<String, Vec<ExternalMount>>,
    /// Namespaces that Argo CD creates for an application.
    pub created_namespaces: FxHashSet<String>,
    /// Applications with `managedNamespaceMetadata`, by the namespace that it is for.
    pub managed_namespaces: FxHashMap<String, Vec<argo::Application>>,
    /// Each `group/Kind` that has an object, of the groups that may be custom.
    pub kinds: FxHashSet<CompactString>,
    pub unread: Vec<Location>,
    /// A source was not read whose name does not tell what it holds.
    pub has_unread_source: bool,
    pub has_unread_chart: bool,
    /// An annotation or a kind shows that Services get addresses.
    pub shows_provider: bool,
    /// One shows a provider that is added to a cluster, and is no part of a cloud.
    pub shows_added_provider: bool,
    /// Every object that the above rests on, to tell whether an edit changed any of it.
    sources: Vec<Arc<Resource>>,
    charts: Vec<RemoteChart>,
}

fn installs(row: &Installer, resource: &Resource) -> bool {
    *row.kind == *resource.group_kind && row.name.as_ref().is_none_or(|name| **name == *resource.name)
}

impl Inventory {
    pub fn of_application(application: &Application, settings: &Settings) -> Self {
        let knowledge = &settings.knowledge;
        let destination = application.namespace.as_deref().or(settings.namespace.as_deref());
        let mut inventory =
            Self::of_resources(&application.resources, destination, !application.children_followed, knowledge);
        application.documents.iter().for_each(|tree| inventory.customizations.add_document(tree));
        application.charts.iter().for_each(|chart| inventory.add_chart(chart.clone(), knowledge));
        for (claim, mount) in external_mounts::of(application, destination, knowledge) {
            inventory.sources.push(Arc::clone(&mount.resource));
            inventory.external_mounts.entry(claim).or_default().push(mount);
        }
        inventory.created_namespaces.extend(destination.filter(|_| application.creates_namespace()).map(str::to_owned));
        if let Some((namespace, definition)) = destination.zip(application.definition.as_ref())
            && application.managed_namespace().is_some()
        {
            inventory.managed_namespaces.insert(namespace.to_owned(), vec![definition.clone()]);
            inventory.sources.push(Arc::clone(&definition.resource));
        }
        inventory.unread.clone_from(&application.unread);
        let is_chart = |gap: &Gap| matches!(gap, Gap::RemoteChart(_));
        inventory.has_unread_chart = application.gaps.iter().any(is_chart);
        inventory.has_unread_source = application.gaps.iter().any(|gap| gap.hides_objects() && !is_chart(gap));
        inventory
    }

    /// Only the add-ons, pools and ingress classes of files that someone may apply by hand.
    pub fn of_undeployed(files: &[Arc<ManifestFile>], knowledge: &Knowledge) -> Self {
        let resources: Vec<_> = files.iter().flat_map(|file| file.resources.iter().cloned()).collect();
        let mut all = Self::of_resources(&resources, None, false, knowledge);
        for tree in files.iter().flat_map(|file| &file.others) {
            let rows = knowledge.installers().filter(|row| row.kind.is_empty());
            rows.for_each(|row| all.add_installed(row, tree.root(), knowledge));
        }
        let classes = all.of_kind(Kind::IngressClass).to_vec();
        let Self { pools, addons, shows_provider, shows_added_provider, .. } = all;
        let mut kept = Self { pools, addons, shows_provider, shows_added_provider, ..Self::default() };
        classes.into_iter().for_each(|class| kept.add(class));
        kept
    }

    pub fn of_context(context: &ContextObjects, knowledge: &Knowledge) -> Self {
        let resources: Vec<_> = context.snapshot.iter().chain(&context.context).cloned().collect();
        let mut inventory = Self::of_resources(&resources, None, true, knowledge);
        context.documents.iter().for_each(|tree| inventory.customizations.add_document(tree));
        inventory
    }

    fn of_resources(
        resources: &[Arc<Resource>],
        destination: Option<&str>,
        read_applications: bool,
        knowledge: &Knowledge,
    ) -> Self {
        let mut inventory = Self::default();
        for resource in resources {
            let before = (inventory.addons.len(), inventory.pools.len());
            inventory.customizations.add_resource(resource);
            if resource.group().contains('.') && !inventory.kinds.contains(&resource.group_kind) {
                inventory.kinds.insert(resource.group_kind.clone());
                inventory.shows_provider |= knowledge.is_provider_kind(&resource.group_kind);
            }
            match resource.kind {
                Kind::StorageClass
                | Kind::PersistentVolume
                | Kind::IngressClass
                | Kind::CustomResourceDefinition
                | Kind::Namespace
                | Kind::LimitRange
                | Kind::ResourceQuota
                | Kind::HorizontalPodAutoscaler
                | Kind::ScaledObject
                | Kind::Gateway
                | Kind::GatewayClass
                | Kind::ApiService => inventory.add(ClusterObject::new(resource, destination)),
                Kind::Service if is_load_balancer(resource) => {
                    inventory.add_load_balancer(ClusterObject::new(resource, destination), knowledge);
                }
                Kind::Application | Kind::ApplicationSet if read_applications => {
                    inventory.add_application(resource, knowledge);
                }
                Kind::ConfigMap if let Some(addon) = addon_by_config_map(resource, knowledge) => {
                    let by = DetectedBy::ConfigMap(Arc::clone(resource));
                    inventory.addons.push(DetectedAddon::new(addon, by, resource.name_label(""), None));
                }
                Kind::ConfigMap | Kind::Subscription | Kind::Other
                    if let Some(row) = knowledge.installers().find(|row| installs(row, resource)) =>
                {
                    inventory.add_installed(row, resource.root(), knowledge);
                    inventory.sources.push(Arc::clone(resource));
                }
                Kind::Other if knowledge.gateways().any(|row| *row.parameters == *resource.group_kind) => {
                    inventory.add(ClusterObject::new(resource, destination));
                }
                Kind::Other if knowledge.pools().any(|row| *row.kind == *resource.group_kind) => {
                    inventory.pools.push(ClusterObject::new(resource, destination));
                }
                Kind::Deployment | Kind::DaemonSet | Kind::StatefulSet | Kind::Pod => {
                    inventory.add_workload(resource, resources, destination, knowledge);
                }
                _ => {}
            }
            if before != (inventory.addons.len(), inventory.pools.len()) || Customizations::can_be_in(resource) {
                inventory.sources.push(Arc::clone(resource));
            }
        }
        inventory
    }

    fn add(&mut self, object: ClusterObject) {
        self.sources.push(Arc::clone(&object.resource));
        for key in Key::all_of(&object) {
            self.by_key.entry(key).or_default().push(object.clone());
        }
        self.by_kind.entry(object.resource.kind).or_default().push(object);
    }

    fn add_load_balancer(&mut self, service: ClusterObject, knowledge: &Knowledge) {
        for (key, _) in service.resource.annotations().pairs() {
            self.shows_added_provider |= knowledge.is_provider_annotation(&key.text());
            self.shows_provider |= self.shows_added_provider || knowledge.is_cloud_annotation(&key.text());
        }
        self.add(service);
    }

    fn add_installed(&mut self, row: &Installer, root: Node<'_>, knowledge: &Knowledge) {
        let values = || match row.values.as_ref().map(|path| root.at(path)) {
            Some(map) if map.is_map() => map.to_json(),
            Some(text) => argo::source::values_in(&text.embedded()),
            None => Value::Null,
        };
        row.charts.iter().flat_map(|path| root.select(path)).for_each(|name| self.add_named(name, values, knowledge));
        for text in row.manifests.iter().flat_map(|path| root.select(path)) {
            // A string in a string could nest as deep as the file is long.
            if !matches!(text.file().origin, Origin::Embedded { .. }) {
                let inner = Self::of_resources(&ManifestFile::read(text.embedded()).resources, None, false, knowledge);
                self.extend(&inner);
            }
        }
    }

    fn add_application(&mut self, application: &Resource, knowledge: &Knowledge) {
        let spec = Spec::of(application);
        for source in spec.sources() {
            self.add_named(source.node.get("chart"), || source.inline_values(), knowledge);
        }
        if spec.0.at("syncPolicy.syncOptions").items().any(|option| option.is("CreateNamespace=true")) {
            self.created_namespaces.extend(spec.0.at("destination.namespace").non_empty_str().map(Into::into));
        }
    }

    fn add_workload(
        &mut self,
        workload: &Arc<Resource>,
        all: &[Arc<Resource>],
        destination: Option<&str>,
        knowledge: &Knowledge,
    ) {
        for container in Workload::pod_of(workload, knowledge).into_iter().flat_map(|pod| pod.containers()) {
            let Some(addon) = addon_by_image(container, knowledge) else { continue };
            let text = addon.ingress.as_ref().map(|_| container.to_json().to_string());
            let beside =
                all.iter().filter(|own| own.kind == Kind::Service).take(text.as_ref().map_or(0, |_| MAX_SERVICES));
            let named = beside.filter(|service| text.as_ref().is_some_and(|text| text.contains(&*service.name)));
            let services: Vec<_> = named.map(|service| ClusterObject::new(service, destination)).collect();
            self.sources.extend(services.iter().map(|service| Arc::clone(&service.resource)));
            let by = DetectedBy::Container { workload: Arc::clone(workload), container: container.index(), services };
            let (label, namespace) = (workload.label(container.get("image"), ""), workload.namespace.as_deref());
            self.addons.push(DetectedAddon::new(addon, by, label, namespace.or(destination)));
        }
    }

    fn add_named(&mut self, name: Node<'_>, values: impl FnOnce() -> Value, knowledge: &Knowledge) {
        if let Some(text) = name.non_empty_str() {
            self.add_chart(RemoteChart::new(text, values(), name.location()), knowledge);
        }
    }

    fn add_chart(&mut self, chart: RemoteChart, knowledge: &Knowledge) {
        if let Some(addon) = addon_by_chart(&chart.name, knowledge) {
            self.addons.extend(DetectedAddon::of_chart(addon, chart.clone()));
            self.charts.push(chart.clone());
        }
        for claim in named_in_values(&chart.values) {
            self.external_mounts.entry(claim).or_default();
        }
    }

    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.extend(part));
        all
    }

    fn extend(&mut self, part: &Self) {
        fn extend<K: std::hash::Hash + Eq + Clone, V: Clone>(
            all: &mut FxHashMap<K, Vec<V>>,
            part: &FxHashMap<K, Vec<V>>,
        ) {
            part.iter().for_each(|(key, values)| all.entry(key.clone()).or_default().extend_from_slice(values));
        }
        extend(&mut self.by_kind, &part.by_kind);
        extend(&mut self.by_key, &part.by_key);
        extend(&mut self.external_mounts, &part.external_mounts);
        extend(&mut self.managed_namespaces, &part.managed_namespaces);
        self.kinds.extend(part.kinds.iter().cloned());
        self.pools.extend_from_slice(&part.pools);
        self.addons.extend_from_slice(&part.addons);
        self.customizations.extend(&part.customizations);
        self.created_namespaces.extend(part.created_namespaces.iter().cloned());
        self.unread.extend_from_slice(&part.unread);
        self.has_unread_source |= part.has_unread_source;
        self.has_unread_chart |= part.has_unread_chart;
        self.shows_provider |= part.shows_provider;
        self.shows_added_provider |= part.shows_added_provider;
    }

    /// Whether other applications would learn the same from both, down to the places.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let same_file = |one: &Location, other: &Location| Arc::ptr_eq(&one.file, &other.file);
        self.sources.iter().map(Arc::as_ptr).eq(other.sources.iter().map(Arc::as_ptr))
            && (&self.charts, &self.kinds) == (&other.charts, &other.kinds)
            && (self.has_unread_source, self.has_unread_chart) == (other.has_unread_source, other.has_unread_chart)
            && self.created_namespaces == other.created_namespaces
            && self.external_mounts.keys().collect::<FxHashSet<_>>() == other.external_mounts.keys().collect()
            && self.customizations.checks.len() == other.customizations.checks.len()
            && self
                .customizations
                .checks
                .iter()
                .zip(&other.customizations.checks)
                .all(|(one, other)| same_file(&one.key_location, &other.key_location))
            && self.customizations.open_libs_keys == other.customizations.open_libs_keys
            && self.unread.iter().map(Location::text).eq(other.unread.iter().map(Location::text))
    }

    pub fn of_kind(&self, kind: Kind) -> &[ClusterObject] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, key: &Key) -> &[ClusterObject] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }
}
