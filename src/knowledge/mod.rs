//! Typed access to `rules/facts/`, with the user's own rows ahead of the bundled ones.
//!
//! Each file is parsed when it is first asked for, so a small run pays for little.

mod platforms;
mod readiness;
mod rows;
mod version;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use platforms::*;
pub use readiness::{Readiness, Ready};
pub use rows::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
pub use version::{ArgoVersion, KubeVersion};

use crate::text::{self, wildcard_matches};

/// A test holds every file to parsing, so the fallback to no rows is never taken.
macro_rules! embedded {
    ($name:ident: $type:ty = $file:literal) => {
        static $name: LazyLock<$type> = LazyLock::new(|| {
            serde_yaml::from_str(include_str!(concat!("../../rules/facts/", $file))).unwrap_or_default()
        });
    };
}

embedded!(PRESETS: KnowledgeFile = "presets.yaml");
embedded!(ADDONS: KnowledgeFile = "addons.yaml");
embedded!(NETWORK: KnowledgeFile = "network.yaml");
embedded!(WORKLOADS: KnowledgeFile = "workloads.yaml");
embedded!(PRODUCERS: KnowledgeFile = "producers.yaml");
embedded!(READINESS: KnowledgeFile = "readiness.yaml");
embedded!(DRIFT: KnowledgeFile = "drift.yaml");
embedded!(STORAGE: KnowledgeFile = "storage.yaml");
embedded!(KUBERNETES: Kubernetes = "kubernetes.yaml");
embedded!(BUNDLED_CHECKS: FxHashMap<String, FxHashMap<String, ArgoVersion>> = "bundled-checks.yaml");
embedded!(TOOL_GROUPS: FxHashSet<String> = "tools.yaml");
embedded!(ARGO_CD: ArgoCd = "argo-cd.yaml");
embedded!(WAITING: Vec<Waiting> = "waiting.yaml");
embedded!(ANNOTATIONS: Vec<Annotation> = "annotations.yaml");

/// Parses the files that every check needs. A thread that is idle can do so before the others come to wait for them.
pub fn preload() {
    LazyLock::force(&KUBERNETES);
    [&WORKLOADS, &ADDONS, &NETWORK, &PRODUCERS].into_iter().for_each(|file| _ = LazyLock::force(file));
}

/// What usually keeps a kind from being Healthy, and the commands that show it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiting {
    kinds: Vec<String>,
    pub why: String,
    pub look: Vec<String>,
}

pub fn waiting(group_kind: &str) -> Option<&'static Waiting> {
    WAITING.iter().find(|row| row.kinds.iter().any(|kind| wildcard_matches(kind, group_kind)))
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Kubernetes {
    pub version: String,
    groups: FxHashSet<String>,
    cluster_scoped: FxHashSet<String>,
    core_kinds: FxHashSet<String>,
    aggregated_groups: Vec<String>,
    always_present: Vec<String>,
    /// By `apiVersion`.
    pub apis: FxHashMap<String, Vec<ServedKinds>>,
}

/// Kinds of one `apiVersion` that came and went together.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServedKinds {
    pub kinds: Vec<String>,
    pub since: Option<KubeVersion>,
    pub removed: Option<KubeVersion>,
}

impl ServedKinds {
    pub fn are_served_in(&self, version: KubeVersion) -> bool {
        self.since <= Some(version) && self.removed.is_none_or(|removed| version < removed)
    }
}

impl Kubernetes {
    pub fn is_built_in(&self, group: &str) -> bool {
        group.is_empty() || self.groups.contains(group)
    }

    pub fn is_core_kind(&self, kind: &str) -> bool {
        self.core_kinds.contains(kind)
    }

    pub fn may_be_aggregated(&self, group: &str) -> bool {
        matches_any(self.aggregated_groups.iter(), group)
    }

    pub fn always_has(&self, kind: &str, name: &str) -> bool {
        self.always_present.iter().any(|object| object.split_once('/') == Some((kind, name)))
    }

    /// For a built-in kind.
    pub fn is_cluster_scoped(&self, kind: &str) -> bool {
        self.cluster_scoped.contains(kind)
    }
}

pub fn kubernetes() -> &'static Kubernetes {
    &KUBERNETES
}

/// Where Argo CD itself comes from.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ArgoCd {
    pub repository: String,
    pub image: String,
    pub chart: String,
    /// The first version of the chart that has each.
    pub charts: Vec<(String, ArgoVersion)>,
    pub newest_chart: String,
}

pub fn argo_cd() -> &'static ArgoCd {
    &ARGO_CD
}

pub fn is_tool_group(group: &str) -> bool {
    TOOL_GROUPS.contains(group)
}

/// One of Argo CD's annotations.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Annotation {
    pub key: String,
    pub about: String,
    pub since: Option<ArgoVersion>,
    /// Each value that it takes, with the first version that does.
    #[serde(default)]
    pub values: BTreeMap<String, Option<ArgoVersion>>,
}

pub fn annotations() -> &'static [Annotation] {
    &ANNOTATIONS
}

/// The first Argo CD that bundles a health check for a kind.
pub fn bundled_since(group: &str, kind: &str) -> Option<ArgoVersion> {
    static WILDCARD_GROUPS: LazyLock<Vec<&String>> =
        LazyLock::new(|| BUNDLED_CHECKS.keys().filter(|group| group.starts_with('*')).collect());
    let wildcards =
        WILDCARD_GROUPS.iter().map(|pattern| pattern.as_str()).filter(|pattern| wildcard_matches(pattern, group));
    let tables = std::iter::once(group).chain(wildcards).filter_map(|group| BUNDLED_CHECKS.get(group));
    tables.flat_map(|kinds| [kinds.get(kind), kinds.get("*")]).flatten().min().copied()
}

fn matches_any<'a>(mut patterns: impl Iterator<Item = &'a String>, text: &str) -> bool {
    patterns.any(|pattern| wildcard_matches(pattern, text))
}

#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    own: KnowledgeFile,
}

impl Knowledge {
    pub fn with(own: KnowledgeFile) -> Self {
        Self { own }
    }

    pub fn presets(&self) -> impl Iterator<Item = &Preset> + Clone {
        self.own.presets.iter().chain(&PRESETS.presets)
    }

    pub fn preset(&self, name: &str) -> Result<&Preset, String> {
        self.presets()
            .find(|preset| preset.name == name || preset.aliases.iter().any(|alias| alias == name))
            .ok_or_else(|| text::unknown("cluster preset", name, self.presets().map(|preset| preset.name.as_str())))
    }

    pub fn addons(&self) -> impl Iterator<Item = &Addon> {
        self.own.addons.iter().chain(&ADDONS.addons)
    }

    pub fn pools(&self) -> impl Iterator<Item = &PoolKind> {
        self.own.pools.iter().chain(&NETWORK.pools)
    }

    pub fn installers(&self) -> impl Iterator<Item = &Installer> {
        self.own.installers.iter().chain(&ADDONS.installers)
    }

    pub fn gateways(&self) -> impl Iterator<Item = &GatewayController> {
        self.own.gateways.iter().chain(&NETWORK.gateways)
    }

    pub fn is_provider_annotation(&self, key: &str) -> bool {
        self.own.provider_annotations.iter().chain(&NETWORK.provider_annotations).any(|start| key.starts_with(start))
    }

    pub fn is_provider_kind(&self, group_kind: &str) -> bool {
        matches_any(self.own.provider_kinds.iter().chain(&NETWORK.provider_kinds), group_kind)
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.own.meshes.iter().chain(&NETWORK.meshes)
    }

    pub fn is_cloud_annotation(&self, key: &str) -> bool {
        self.own.cloud_annotations.iter().chain(&NETWORK.cloud_annotations).any(|prefix| key.starts_with(prefix))
    }

    pub fn is_self_addressed_gateway(&self, controller_or_class: &str) -> bool {
        matches_any(
            self.own.self_addressed_gateways.iter().chain(&NETWORK.self_addressed_gateways),
            controller_or_class,
        )
    }

    pub fn workload(&self, group_kind: &str) -> Option<&WorkloadKind> {
        self.own.workloads.iter().chain(&WORKLOADS.workloads).find(|row| row.kind == group_kind)
    }

    pub fn producers_of<'a>(&'a self, group_kind: &'a str) -> impl Iterator<Item = &'a Producer> {
        // Every object is asked about, and few rows have a wildcard.
        static PATTERNS: LazyLock<Vec<&Producer>> =
            LazyLock::new(|| PRODUCERS.producers.iter().filter(|row| row.kind.contains('*')).collect());
        static EXACT: LazyLock<FxHashMap<&str, Vec<&Producer>>> = LazyLock::new(|| {
            let mut by_kind = FxHashMap::<_, Vec<_>>::default();
            for row in PRODUCERS.producers.iter().filter(|row| !row.kind.contains('*')) {
                by_kind.entry(row.kind.as_str()).or_default().push(row);
            }
            by_kind
        });
        let patterns = self.own.producers.iter().chain(PATTERNS.iter().copied());
        let exact = EXACT.get(group_kind).into_iter().flatten().copied();
        patterns.filter(move |row| wildcard_matches(&row.kind, group_kind)).chain(exact)
    }

    pub fn references_of<'a>(&'a self, group_kind: &'a str) -> impl Iterator<Item = &'a Reference> {
        self.own.references.iter().chain(&PRODUCERS.references).filter(move |row| row.kind == group_kind)
    }

    pub fn list_defaults_of<'a>(&'a self, group_kind: &'a str) -> impl Iterator<Item = &'a ListDefaults> {
        let rows = self.own.list_defaults.iter().chain(&DRIFT.list_defaults);
        rows.filter(move |row| wildcard_matches(&row.kind, group_kind))
    }

    pub fn bundle_injectors(&self) -> impl Iterator<Item = &String> {
        self.own.bundle_injectors.iter().chain(&DRIFT.bundle_injectors)
    }

    pub fn mutates_pods(&self, group_kind: &str) -> bool {
        matches_any(self.own.pod_mutators.iter().chain(&DRIFT.pod_mutators), group_kind)
    }

    pub fn holds_data(&self, group_kind: &str) -> bool {
        matches_any(self.own.data_holders.iter().chain(&STORAGE.data_holders), group_kind)
    }

    pub fn is_unattached_storage(&self, class_or_provisioner: &str) -> bool {
        self.own
            .unattached_storage
            .iter()
            .chain(&STORAGE.unattached_storage)
            .any(|part| class_or_provisioner.contains(part))
    }

    /// What the user's rows say, or else those that are written by hand. They outrank a CRD.
    fn stated_readiness(&self, group_kind: &str) -> Option<Readiness> {
        [&self.own.readiness, &READINESS.readiness].into_iter().find_map(|rows| {
            let ready = rows.ready.iter().find(|row| row.kind == group_kind).map(|row| row.ready.clone());
            match ready.is_some() || matches_any(rows.reported.iter(), group_kind) {
                true => Some(Readiness::Reported(ready)),
                false => matches_any(rows.none.iter(), group_kind).then_some(Readiness::None),
            }
        })
    }

    /// `by_crd` is what a CRD in sight says, which outranks the public ones.
    pub fn readiness(&self, group_kind: &str, by_crd: Option<Readiness>) -> Option<Readiness> {
        let mut said =
            self.stated_readiness(group_kind).into_iter().chain(by_crd.or_else(|| Readiness::from_crds(group_kind)));
        match said.next()? {
            Readiness::Reported(None) => {
                said.find(|later| matches!(later, Readiness::Reported(Some(_)))).or(Some(Readiness::Reported(None)))
            }
            Readiness::Reported(Some(ready)) if ready == Ready::default() => Some(Readiness::Reported(None)),
            first => Some(first),
        }
    }

    pub fn only_configures(&self, group_kind: &str) -> bool {
        matches_any(self.own.readiness.configures.iter().chain(&READINESS.readiness.configures), group_kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_parses_and_every_row_has_a_source() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/facts");
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_none_or(|extension| extension != "yaml") {
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let outcome = match path.file_stem().unwrap().to_str().unwrap() {
                "kubernetes" => serde_yaml::from_str::<Kubernetes>(&text).map(drop),
                "annotations" => serde_yaml::from_str::<Vec<Annotation>>(&text).map(drop),
                "waiting" => serde_yaml::from_str::<Vec<Waiting>>(&text).map(drop),
                "argo-cd" => serde_yaml::from_str::<ArgoCd>(&text).map(drop),
                "tools" => serde_yaml::from_str::<Vec<String>>(&text).map(drop),
                "bundled-checks" => {
                    serde_yaml::from_str::<BTreeMap<String, BTreeMap<String, ArgoVersion>>>(&text).map(drop)
                }
                _ => serde_yaml::from_str::<KnowledgeFile>(&text).map(drop),
            };
            assert!(outcome.is_ok(), "{}: {outcome:?}", path.display());
        }
        let knowledge = Knowledge::default();
        let sources = (knowledge.presets().map(|row| &row.source))
            .chain(knowledge.addons().map(|row| &row.source))
            .chain(knowledge.pools().map(|row| &row.source))
            .chain(knowledge.installers().map(|row| &row.source))
            .chain(knowledge.gateways().map(|row| &row.source))
            .chain(knowledge.meshes().map(|row| &row.source))
            .chain(PRODUCERS.producers.iter().map(|row| &row.source))
            .chain(PRODUCERS.references.iter().map(|row| &row.source))
            .chain(READINESS.readiness.ready.iter().map(|row| &row.source))
            .chain(DRIFT.list_defaults.iter().map(|row| &row.source))
            .chain(WORKLOADS.workloads.iter().map(|row| &row.source));
        assert_eq!(sources.filter(|source| source.is_empty()).count(), 0);
    }

    #[test]
    fn bundled_checks_are_found_by_name_and_by_wildcard() {
        assert_eq!(bundled_since("rabbitmq.com", "RabbitmqCluster"), Some(ArgoVersion(2, 14)));
        assert_eq!(bundled_since("apps.kruise.io", "CloneSet"), Some(ArgoVersion(2, 10)));
        assert_eq!(bundled_since("s3.aws.upbound.io", "Bucket"), Some(ArgoVersion(3, 1)));
        assert_eq!(bundled_since("storage.cnrm.cloud.google.com", "StorageBucket"), Some(ArgoVersion(2, 5)));
        assert_eq!(bundled_since("argoproj.io", "Application"), None);
    }
}
