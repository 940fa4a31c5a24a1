//! All that is known of one application's cluster, by how far each source can be trusted.

use std::sync::Arc;

use super::evidence::{Evidence, Seen};
use super::existing::Existing;
use super::installed::Installed;
use super::{Declared, index};
use crate::config::Settings;
use crate::health::HealthChecks;
use crate::knowledge::{Capabilities, Preset};
use crate::manifest::{Kind, Label, Resource};

/// Where a fact came from.
#[derive(Clone, Debug)]
pub struct Provenance {
    /// Completes "... says so": "the kind preset".
    pub source: String,
    pub label: Option<Label>,
}

impl Provenance {
    pub fn words(source: impl Into<String>) -> Self {
        Self { source: source.into(), label: None }
    }
}

pub struct Cluster<'a> {
    pub settings: &'a Settings,
    pub declared: &'a Declared,
    /// The application's own manifests.
    pub own: &'a Evidence,
    /// Those of all applications that are sure to share the cluster. They can raise an error.
    pub near: &'a Evidence,
    /// Those of all applications that may share it. They can only silence a finding.
    pub far: &'a Evidence,
    /// Those of the whole run. One Argo CD serves many clusters, and a kind is the same in all.
    pub anywhere: &'a Evidence,
    pub deployed: Existing,
}

impl<'a> Cluster<'a> {
    pub fn preset(&self) -> Option<&'a Preset> {
        self.declared.preset.as_ref()
    }

    pub(super) fn stated<T>(&self, fact: impl Fn(&'a Capabilities) -> Option<T>) -> Option<(T, Provenance)> {
        self.declared
            .stated
            .iter()
            .find_map(|(provisions, source)| Some((fact(provisions)?, Provenance::words(*source))))
    }

    pub(super) fn by_preset<T>(&self, fact: impl Fn(&'a Capabilities) -> Option<T>) -> Option<(T, Provenance)> {
        let preset = self.preset()?;
        Some((fact(&preset.has)?, Provenance::words(format!("the {} preset", preset.name))))
    }

    /// What is stated outright, or else the preset.
    pub fn declared<T>(&self, fact: impl Fn(&'a Capabilities) -> Option<T>) -> Option<(T, Provenance)> {
        self.stated(&fact).or_else(|| self.by_preset(&fact))
    }

    /// The evidence that an error may rest on, that which wins first.
    pub fn sure(&self) -> [&'a Evidence; 3] {
        [&self.declared.evidence, self.own, self.near]
    }

    /// All evidence that may apply.
    pub fn possible(&self) -> [&'a Evidence; 2] {
        [&self.declared.evidence, self.far]
    }

    pub fn sure_object(&self, kind: &str, name: &str, namespace: Option<&str>) -> Option<&'a Resource> {
        let key = index::key(kind, name);
        let mut candidates = self.sure().into_iter().flat_map(|evidence| evidence.named(&key));
        candidates.find(|seen| index::may_be_same(seen.namespace.as_deref(), namespace)).map(|seen| &*seen.resource)
    }

    pub fn possible_objects(&self, kind: &str, name: &str) -> impl Iterator<Item = &'a Seen> + use<'a> {
        let key = index::key(kind, name);
        self.possible().into_iter().flat_map(move |evidence| evidence.named(&key))
    }

    pub fn possible_of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a Seen> + use<'a> {
        self.possible().into_iter().flat_map(move |evidence| evidence.of_kind(kind))
    }

    pub fn possible_addons(&self) -> impl Iterator<Item = &'a Arc<Installed>> + Clone + use<'a> {
        self.possible().into_iter().flat_map(|evidence| &evidence.addons)
    }

    pub fn sure_addons(&self) -> impl Iterator<Item = &'a Arc<Installed>> + Clone + use<'a> {
        self.declared.evidence.addons.iter().chain(&self.near.addons)
    }

    /// Whether a snapshot lists every object of a kind.
    pub fn knows_all(&self, kind: Kind) -> bool {
        self.declared.complete.contains(&kind)
    }

    pub fn has_already(&self, kind: &str, name: &str, namespace: Option<&str>) -> bool {
        [&self.declared.existing, &self.deployed].iter().any(|existing| existing.find(kind, name, namespace).is_some())
    }

    pub fn existing_roles(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.declared.existing.roles.iter().chain(&self.deployed.roles)
    }

    /// Whether a manifest that could not be parsed may be one that holds any of these words.
    pub fn unread_may_hold(&self, words: &[&str]) -> bool {
        self.far
            .unread
            .iter()
            .any(|unread| !unread.text().contains("kind:") || words.iter().any(|word| unread.text().contains(word)))
    }

    pub fn crd(&self, group_kind: &str) -> Option<&'a Resource> {
        self.sure()
            .into_iter()
            .chain([self.anywhere])
            .find_map(|evidence| evidence.named(group_kind).first())
            .map(|seen| &*seen.resource)
    }

    pub fn crds(&self) -> impl Iterator<Item = &'a Resource> + use<'a> {
        [&self.declared.evidence, self.anywhere]
            .into_iter()
            .flat_map(|evidence| evidence.of_kind(Kind::CustomResourceDefinition))
            .map(|seen| &*seen.resource)
    }

    /// A check that an application ships replaces the one in the cluster, so its own come first.
    pub fn checks(&self) -> HealthChecks<'a> {
        let layers =
            [self.own, &self.declared.evidence, self.near, self.anywhere].map(|evidence| &evidence.customizations);
        HealthChecks {
            version: self.settings.version(),
            layers: layers
                .into_iter()
                .filter(|layer| !layer.checks.is_empty() || !layer.open_libs_keys.is_empty())
                .collect(),
        }
    }

    /// The source that says there is no metrics API, unless one is in sight.
    pub fn lacks_metrics(&self) -> Option<Provenance> {
        let in_sight = self.possible_addons().any(|installed| installed.addon.metrics)
            || self.possible_objects("APIService", "v1beta1.metrics.k8s.io").next().is_some()
            || self.unread_may_hold(&["metrics"]);
        self.declared(|has| has.metrics).filter(|(has, _)| !has && !in_sight).map(|(_, provenance)| provenance)
    }
}
