//! An add-on that the manifests show to be in a cluster, and the sign by which they do.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::evidence::Seen;
use crate::knowledge::{Addon, ConfigMapSign, Knowledge};
use crate::manifest::pod::image_repository;
use crate::manifest::{Label, Resource};
use crate::text::wildcard_matches;
use crate::yaml::Node;

#[derive(Debug)]
pub enum Sign {
    /// A container runs it. `services` are the LoadBalancer Services beside it.
    Container { workload: Arc<Resource>, container: u32, services: Vec<Seen> },
    /// Something installs it that could not be rendered.
    Chart { values: Value },
}

#[derive(Debug)]
pub struct Installed {
    pub addon: Addon,
    pub sign: Sign,
    pub label: Label,
    /// Its container or values, as text to search.
    settings: OnceLock<String>,
    /// For an ingress controller, whether it takes an Ingress that names no class.
    pub(super) takes_classless: OnceLock<bool>,
}

impl Installed {
    pub(super) fn new(addon: Addon, sign: Sign, label: Label) -> Arc<Self> {
        Arc::new(Self { addon, sign, label, settings: OnceLock::new(), takes_classless: OnceLock::new() })
    }

    pub fn container(&self) -> Option<Node<'_>> {
        match &self.sign {
            Sign::Container { workload, container, .. } => Some(workload.tree().node(*container)),
            Sign::Chart { .. } => None,
        }
    }

    pub fn workload(&self) -> Option<&Resource> {
        match &self.sign {
            Sign::Container { workload, .. } => Some(workload),
            Sign::Chart { .. } => None,
        }
    }

    /// Whether its flags or values hold a word, such as the name of a class.
    pub fn mentions(&self, word: &str) -> bool {
        let settings = self.settings.get_or_init(|| match &self.sign {
            Sign::Container { workload, container, .. } => workload.tree().node(*container).to_json().to_string(),
            Sign::Chart { values } => values.to_string(),
        });
        settings.contains(word)
    }
}

/// The add-on that a container runs.
pub(super) fn addon_running<'a>(container: Node<'_>, knowledge: &'a Knowledge) -> Option<&'a Addon> {
    let image = container.get("image").text();
    let repository = image_repository(&image);
    knowledge.addons().find(|addon| addon.images.iter().any(|end| image_matches(end, repository)))
}

/// The add-on that a chart, an operator's package or a remote base installs.
pub(super) fn addon_named<'a>(name: &str, knowledge: &'a Knowledge) -> Option<&'a Addon> {
    let parts: Vec<&str> =
        name.split(['/', '?', '@', ':']).map(|part| part.strip_suffix(".git").unwrap_or(part)).collect();
    knowledge
        .addons()
        .find(|addon| addon.charts.iter().any(|pattern| parts.iter().any(|part| wildcard_matches(pattern, part))))
}

/// The add-on whose settings a ConfigMap holds.
pub(super) fn addon_set_up_by<'a>(map: &Resource, knowledge: &'a Knowledge) -> Option<&'a Addon> {
    let shows =
        |sign: &ConfigMapSign| map.name == sign.name && map.at("data").get(&sign.key).text().contains(&sign.holds);
    knowledge.addons().find(|addon| addon.config_map.as_ref().is_some_and(shows))
}

fn image_matches(end: &str, repository: &str) -> bool {
    let is_whole = |registry: &str| registry.is_empty() || registry.ends_with('/');
    wildcard_matches(end, repository)
        || (end.bytes().last() == repository.bytes().last() && repository.strip_suffix(end).is_some_and(is_whole))
}
