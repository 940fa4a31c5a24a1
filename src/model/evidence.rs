//! What objects show about their cluster: classes, pools, CRDs, add-ons and health checks.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::claims::{self, ForeignUse};
use super::index::{self};
use super::installed::{Installed, Sign, addon_named, addon_running, addon_set_up_by};
use super::{Workload, plan, storage};
use crate::argo::Spec;
use crate::config::Settings;
use crate::fleet::{Application, ContextObjects, RemoteChart};
use crate::health::customizations::Customizations;
use crate::knowledge::Knowledge;
use crate::manifest::{Kind, Label, Resource};
use crate::span::Location;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Seen {
    pub resource: Arc<Resource>,
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    by_kind: FxHashMap<Kind, Vec<Seen>>,
    /// By `Kind/name`; a CRD by the `group/Kind` that it defines, a volume by its class and claim.
    by_name: FxHashMap<String, Vec<Seen>>,
    pub pools: Vec<Seen>,
    pub addons: Vec<Arc<Installed>>,
    pub customizations: Customizations,
    /// Mounts of claims that the mounting application does not define, by the claim's name. A name
    /// with no mount is one that an unrendered chart's values give.
    pub claim_uses: FxHashMap<String, Vec<ForeignUse>>,
    /// Namespaces that Argo CD creates for an application.
    pub created_namespaces: FxHashSet<String>,
    pub unread: Vec<Location>,
    /// Every object that the above rests on, to tell whether an edit changed any of it.
    sources: Vec<Arc<Resource>>,
    charts: Vec<RemoteChart>,
}

impl Evidence {
    pub fn of_application(input: &Application, settings: &Settings) -> Self {
        input.prefetch();
        let destination = input.namespace.as_deref().or(settings.namespace.as_deref());
        let mut evidence =
            Self::of_resources(&input.resources, destination, !input.children_followed, &settings.knowledge);
        input.documents.iter().for_each(|tree| evidence.customizations.add_document(tree));
        input.charts.iter().for_each(|chart| evidence.add_chart(chart.clone(), &settings.knowledge));
        for (claim, foreign) in claims::foreign_uses(input, destination, &settings.knowledge) {
            evidence.sources.push(Arc::clone(&foreign.resource));
            evidence.claim_uses.entry(claim).or_default().push(foreign);
        }
        evidence.created_namespaces.extend(destination.filter(|_| input.creates_namespace()).map(str::to_owned));
        evidence.unread.clone_from(&input.unread);
        evidence
    }

    pub fn of_given(given: &ContextObjects, knowledge: &Knowledge) -> Self {
        let resources: Vec<_> = given.snapshot.iter().chain(&given.context).cloned().collect();
        let mut evidence = Self::of_resources(&resources, None, true, knowledge);
        given.documents.iter().for_each(|tree| evidence.customizations.add_document(tree));
        evidence
    }

    fn of_resources(
        resources: &[Arc<Resource>],
        destination: Option<&str>,
        read_applications: bool,
        knowledge: &Knowledge,
    ) -> Self {
        let mut evidence = Self::default();
        let seen = |resource: &Arc<Resource>| Seen {
            resource: Arc::clone(resource),
            namespace: resource.namespace.as_deref().or(destination).map(str::to_owned),
        };
        let mut services: Option<Vec<Seen>> = None;
        for resource in resources {
            let before = (evidence.addons.len(), evidence.pools.len());
            evidence.customizations.add_resource(resource);
            match resource.kind {
                Kind::StorageClass
                | Kind::PersistentVolume
                | Kind::IngressClass
                | Kind::CustomResourceDefinition
                | Kind::Namespace
                | Kind::LimitRange
                | Kind::Gateway
                | Kind::GatewayClass
                | Kind::ApiService => evidence.add(seen(resource)),
                Kind::Subscription => evidence.add_named(resource.spec().get("name"), || Value::Null, knowledge),
                Kind::Application | Kind::ApplicationSet if read_applications => {
                    let spec = Spec::of(resource).0;
                    for source in Spec(spec).sources() {
                        evidence.add_named(source.node.get("chart"), || source.inline_values(), knowledge);
                    }
                    let creates =
                        spec.at("syncPolicy.syncOptions").items().any(|option| option.is("CreateNamespace=true"));
                    evidence
                        .created_namespaces
                        .extend(spec.at("destination.namespace").non_empty_str().filter(|_| creates).map(Into::into));
                }
                Kind::ConfigMap if let Some(addon) = addon_set_up_by(resource, knowledge) => {
                    let sign = Sign::Chart { values: Value::Null };
                    evidence.addons.push(Installed::new(addon.clone(), sign, resource.name_label("")));
                }
                Kind::Other if knowledge.pools().any(|row| *row.kind == *resource.group_kind) => {
                    evidence.pools.push(seen(resource))
                }
                Kind::Deployment | Kind::DaemonSet | Kind::StatefulSet | Kind::Pod => {
                    for container in Workload::pod_of(resource, knowledge).into_iter().flat_map(|pod| pod.containers())
                    {
                        let Some(addon) = addon_running(container, knowledge) else { continue };
                        let is_balanced = |service: &&Arc<Resource>| {
                            service.kind == Kind::Service && service.spec().get("type").is("LoadBalancer")
                        };
                        let services =
                            services.get_or_insert_with(|| resources.iter().filter(is_balanced).map(seen).collect());
                        let named = |service: &&Seen| {
                            addon.ingress.is_some() && container.to_json().to_string().contains(&*service.resource.name)
                        };
                        let services: Vec<Seen> = services.iter().take(100).filter(named).cloned().collect();
                        evidence.sources.extend(services.iter().map(|service| Arc::clone(&service.resource)));
                        let sign =
                            Sign::Container { workload: Arc::clone(resource), container: container.index(), services };
                        evidence.addons.push(Installed::new(
                            addon.clone(),
                            sign,
                            resource.label(container.get("image"), ""),
                        ));
                    }
                }
                _ => {}
            }
            if before != (evidence.addons.len(), evidence.pools.len()) || Customizations::can_be_in(resource) {
                evidence.sources.push(Arc::clone(resource));
            }
        }
        evidence
    }

    fn add(&mut self, seen: Seen) {
        let resource = &seen.resource;
        let keys = match resource.kind {
            Kind::CustomResourceDefinition => vec![plan::defined_kind(resource)],
            Kind::PersistentVolume => storage::volume_keys(resource),
            _ => vec![index::key(resource.kind_name(), &resource.name)],
        };
        self.sources.push(Arc::clone(resource));
        keys.into_iter().for_each(|key| self.by_name.entry(key).or_default().push(seen.clone()));
        self.by_kind.entry(seen.resource.kind).or_default().push(seen);
    }

    fn add_named(&mut self, name: Node<'_>, values: impl FnOnce() -> Value, knowledge: &Knowledge) {
        if let Some(text) = name.non_empty_str() {
            self.add_chart(
                RemoteChart { name: text.into_owned(), values: values(), location: name.location() },
                knowledge,
            );
        }
    }

    fn add_chart(&mut self, chart: RemoteChart, knowledge: &Knowledge) {
        if let Some(addon) = addon_named(&chart.name, knowledge) {
            let label = Label { location: chart.location.clone(), message: String::new(), resource: None };
            self.addons.push(Installed::new(addon.clone(), Sign::Chart { values: chart.values.clone() }, label));
            self.charts.push(chart.clone());
        }
        for claim in claims::named_in_values(&chart.values) {
            self.claim_uses.entry(claim).or_default();
        }
    }

    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        fn extend<K: std::hash::Hash + Eq + Clone, V: Clone>(
            all: &mut FxHashMap<K, Vec<V>>,
            part: &FxHashMap<K, Vec<V>>,
        ) {
            part.iter().for_each(|(key, values)| all.entry(key.clone()).or_default().extend_from_slice(values));
        }
        let mut all = Self::default();
        for part in parts {
            extend(&mut all.by_kind, &part.by_kind);
            extend(&mut all.by_name, &part.by_name);
            extend(&mut all.claim_uses, &part.claim_uses);
            all.pools.extend_from_slice(&part.pools);
            all.addons.extend_from_slice(&part.addons);
            all.customizations.extend(&part.customizations);
            all.created_namespaces.extend(part.created_namespaces.iter().cloned());
            all.unread.extend_from_slice(&part.unread);
        }
        all
    }

    /// Whether other applications would learn the same from both, down to the places.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let same_file = |one: &Location, other: &Location| Arc::ptr_eq(&one.file, &other.file);
        self.sources.iter().map(Arc::as_ptr).eq(other.sources.iter().map(Arc::as_ptr))
            && self.charts == other.charts
            && self.created_namespaces == other.created_namespaces
            && self.claim_uses.keys().collect::<FxHashSet<_>>() == other.claim_uses.keys().collect()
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

    pub fn of_kind(&self, kind: Kind) -> &[Seen] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, key: &str) -> &[Seen] {
        self.by_name.get(key).map_or(&[], Vec::as_slice)
    }
}
