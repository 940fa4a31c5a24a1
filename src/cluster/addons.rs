//! An add-on that the manifests show to be in a cluster, and the sign by which they do.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::object::ClusterObject;
use crate::knowledge::{Addon, ConfigMapSign, Knowledge};
use crate::manifest::pod::image_repository;
use crate::manifest::{Label, Resource};
use crate::text::wildcard_matches;
use crate::yaml::Node;

#[derive(Debug)]
pub enum DetectedBy {
    /// A container runs it. `services` are the LoadBalancer Services beside it.
    Container { workload: Arc<Resource>, container: u32, services: Vec<ClusterObject> },
    /// Something installs it that could not be rendered.
    Chart { values: Value },
}

#[derive(Debug)]
pub struct DetectedAddon {
    pub addon: Addon,
    pub by: DetectedBy,
    pub label: Label,
    /// Its container or values, as text to search.
    settings: OnceLock<String>,
    /// For an ingress controller, whether it takes an Ingress that names no class.
    pub(super) takes_classless: OnceLock<bool>,
}

impl DetectedAddon {
    pub(super) fn new(addon: Addon, by: DetectedBy, label: Label) -> Arc<Self> {
        Arc::new(Self { addon, by, label, settings: OnceLock::new(), takes_classless: OnceLock::new() })
    }

    pub fn container(&self) -> Option<Node<'_>> {
        match &self.by {
            DetectedBy::Container { workload, container, .. } => Some(workload.tree().node(*container)),
            DetectedBy::Chart { .. } => None,
        }
    }

    pub fn workload(&self) -> Option<&Resource> {
        match &self.by {
            DetectedBy::Container { workload, .. } => Some(workload),
            DetectedBy::Chart { .. } => None,
        }
    }

    /// Whether its flags or values hold a word, such as the name of a class.
    pub fn mentions(&self, word: &str) -> bool {
        let settings = self.settings.get_or_init(|| match &self.by {
            DetectedBy::Container { workload, container, .. } => workload.tree().node(*container).to_json().to_string(),
            DetectedBy::Chart { values } => values.to_string(),
        });
        settings.contains(word)
    }
}

/// The add-on that a container runs.
pub(super) fn addon_by_image<'a>(container: Node<'_>, knowledge: &'a Knowledge) -> Option<&'a Addon> {
    let image = container.get("image").text();
    let repository = image_repository(&image);
    knowledge.addons().find(|addon| addon.images.iter().any(|end| image_matches(end, repository)))
}

/// The add-on that a chart, an operator's package or a remote base installs.
pub(super) fn addon_by_chart<'a>(name: &str, knowledge: &'a Knowledge) -> Option<&'a Addon> {
    let parts: Vec<&str> =
        name.split(['/', '?', '@', ':']).map(|part| part.strip_suffix(".git").unwrap_or(part)).collect();
    knowledge
        .addons()
        .find(|addon| addon.charts.iter().any(|pattern| parts.iter().any(|part| wildcard_matches(pattern, part))))
}

/// The add-on whose settings a ConfigMap holds.
pub(super) fn addon_by_config_map<'a>(map: &Resource, knowledge: &'a Knowledge) -> Option<&'a Addon> {
    let shows =
        |sign: &ConfigMapSign| map.name == sign.name && map.at("data").get(&sign.key).text().contains(&sign.holds);
    knowledge.addons().find(|addon| addon.config_map.as_ref().is_some_and(shows))
}

fn image_matches(end: &str, repository: &str) -> bool {
    let is_whole = |registry: &str| registry.is_empty() || registry.ends_with('/');
    wildcard_matches(end, repository)
        || (end.bytes().last() == repository.bytes().last() && repository.strip_suffix(end).is_some_and(is_whole))
}
