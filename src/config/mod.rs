//! `synclint.yaml`: its keys, and what they mean.
//!
//! The doc comments on the keys are the descriptions in the JSON Schema.

mod load;
mod schema;

use std::collections::BTreeMap;

pub use schema::{json_schema, read_validated};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalog::Severity;
use crate::knowledge::{ArgoVersion, Capabilities, Knowledge, KnowledgeFile, KubeVersion};
use crate::span::Location;

pub const FILE_NAME: &str = "synclint.yaml";
/// Settings for synclint. Paths are relative to this file, and `*` in a pattern matches any text.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields, title = "synclint.yaml")]
pub struct Settings {
    /// The version of this format: 1.
    version: Option<u32>,
    /// The Argo CD that syncs the manifests, such as "3.2".
    #[schemars(with = "Option<String>")]
    pub argocd_version: Option<ArgoVersion>,
    /// The version of Kubernetes, such as "1.34". It says which APIs exist, and charts are rendered for it.
    pub kube_version: Option<String>,
    /// API versions that charts may ask about.
    pub api_versions: Vec<String>,
    /// The destination namespace of applications that name none.
    pub namespace: Option<String>,
    /// The sync options of applications whose Application is not in sight, such as ServerSideApply=true.
    pub sync_options: Vec<String>,
    #[serde(flatten)]
    pub everywhere: ClusterFacts,
    /// Clusters that differ. What one leaves out comes from the top level.
    pub clusters: Vec<ClusterSettings>,
    /// The elements of those generators of ApplicationSets that need a server.
    pub generators: Vec<GeneratorElements>,
    /// Files that hold health customizations: argocd-cm, a patch of it, or chart values.
    pub health_checks: Vec<String>,
    /// Workloads that must count in health, as Kind/name or namespace/Kind/name.
    pub critical: Vec<String>,
    /// Severities and options by rule.
    pub rules: BTreeMap<String, RuleSetting>,
    /// Run only these rules.
    pub select: Vec<String>,
    /// Do not run these rules.
    pub ignore: Vec<String>,
    /// Paths to pass over, as in .gitignore.
    pub exclude: Vec<String>,
    pub suppressions: Vec<Suppression>,
    /// A file of findings that are known and not reported.
    pub baseline: Option<String>,
    /// Turns discovery off and says what one application is.
    pub app_per: Option<AppPer>,
    /// Whether kustomize and helm are run.
    pub render: Option<bool>,
    /// Seconds that one run of kustomize or helm may take.
    pub render_timeout: Option<u64>,
    /// Files to read instead of rendering, by application name.
    pub rendered: BTreeMap<String, String>,
    /// The percentage of applications that must be checked in full.
    pub min_coverage: Option<u8>,
    pub fail_on: Option<FailOn>,
    pub min_severity: Option<MinSeverity>,
    /// A format of the report.
    pub format: Option<String>,
    /// A file to write the report to.
    pub output: Option<String>,
    pub color: Option<Color>,
    pub jobs: Option<usize>,
    /// Rows that add to the bundled knowledge of platforms and operators.
    facts: KnowledgeFile,

    #[serde(skip)]
    pub knowledge: Knowledge,
    #[serde(skip)]
    pub flags: ClusterFacts,
}

/// What is known of a cluster.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterFacts {
    /// A preset for what the cluster ships with, such as kind, k3s, eks or bare-metal.
    pub cluster: Option<String>,
    /// Objects that the cluster already has.
    pub context: Vec<String>,
    /// Like context, but the complete list of each kind in it.
    pub snapshot: Vec<String>,
    /// Folders of CRDs, or of JSON schemas as kubeconform reads them.
    pub schemas: Vec<String>,
    #[serde(flatten)]
    pub stated: Capabilities,
}

impl ClusterFacts {
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.context.iter_mut().chain(&mut self.snapshot).chain(&mut self.schemas)
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct ClusterSettings {
    /// As in an Application's destination.
    pub name: String,
    pub server: Option<String>,
    /// For the cluster generator of ApplicationSets.
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// The applications at or below these paths run here.
    pub paths: Vec<String>,
    /// The applications with these names run here.
    pub applications: Vec<String>,
    #[serde(flatten)]
    pub facts: ClusterFacts,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct GeneratorElements {
    /// The name of the set, or a pattern.
    pub application_set: String,
    pub generator: RemoteGenerator,
    /// The parameters of each element, as the generator would give them.
    pub elements: Vec<serde_json::Map<String, serde_json::Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RemoteGenerator {
    PullRequest,
    ScmProvider,
    Plugin,
    ClusterDecisionResource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum RuleSetting {
    Level(Level),
    Options(RuleOptions),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleOptions {
    severity: Option<Level>,
    /// For progress-deadline-too-long: the longest deadline that passes, in seconds.
    max: Option<u32>,
}

/// Silences the findings that match all that is given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suppression {
    pub rule: Option<String>,
    /// Kind/name or namespace/Kind/name.
    pub resource: Option<String>,
    pub application: Option<String>,
    pub path: Option<String>,
    pub reason: String,
    /// The last day on which it holds, as YYYY-MM-DD.
    pub expires: Option<String>,
    #[serde(skip)]
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum AppPer {
    Dir,
    File,
    Arg,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Note,
    #[default]
    Warning,
    Error,
    Never,
}

impl FailOn {
    pub fn fails(self, severity: Severity) -> bool {
        severity as u8 >= self as u8
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum MinSeverity {
    #[default]
    Note,
    Warning,
    Error,
}

impl MinSeverity {
    pub fn shows(self, severity: Severity) -> bool {
        severity as u8 >= self as u8
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

impl Settings {
    /// The entry of `clusters` that an application runs in.
    pub fn cluster_of(&self, name: &str, path: &str, destination: Option<&str>) -> Option<usize> {
        let claims = |cluster: &ClusterSettings| {
            cluster.applications.iter().any(|pattern| crate::text::wildcard_matches(pattern, name))
                || cluster.paths.iter().any(|pattern| covers_path(pattern, path))
        };
        let is_destination = |cluster: &ClusterSettings| {
            destination.is_some_and(|destination| {
                cluster.name == destination || cluster.server.as_deref() == Some(destination)
            })
        };
        self.clusters.iter().position(claims).or_else(|| self.clusters.iter().position(is_destination))
    }

    /// The files and folders that say what the clusters have.
    pub fn given_paths(&self) -> impl Iterator<Item = &String> {
        let facts = self.clusters.iter().map(|cluster| &cluster.facts).chain([&self.flags, &self.everywhere]);
        facts.flat_map(|facts| facts.context.iter().chain(&facts.snapshot).chain(&facts.schemas))
    }

    /// Whether a rule's findings are reported at all.
    pub fn reports(&self, rule: &str) -> bool {
        let lists = |patterns: &[String]| patterns.iter().any(|pattern| crate::text::wildcard_matches(pattern, rule));
        (self.select.is_empty() || lists(&self.select)) && !lists(&self.ignore) && self.level(rule) != Some(Level::Off)
    }

    pub fn version(&self) -> ArgoVersion {
        self.argocd_version.unwrap_or_default()
    }

    pub fn stated_kube_version(&self) -> Option<KubeVersion> {
        self.kube_version.as_ref()?.parse().ok()
    }

    pub fn level(&self, rule: &str) -> Option<Level> {
        match self.rules.get(rule)? {
            RuleSetting::Level(level) => Some(*level),
            RuleSetting::Options(options) => options.severity,
        }
    }

    pub fn longest_deadline(&self) -> i64 {
        match self.rules.get("progress-deadline-too-long") {
            Some(RuleSetting::Options(RuleOptions { max: Some(max), .. })) => i64::from(*max),
            _ => 1800,
        }
    }
}

pub fn parse_date(text: &str) -> Result<jiff::civil::Date, String> {
    text.parse().map_err(|_| format!("`{text}` is not a date such as 2027-01-31"))
}

/// Whether `Kind/name` or `namespace/Kind/name`, with wildcards, names a resource. A bare word is a name.
pub fn names_resource(pattern: &str, namespace: Option<&str>, kind: &str, name: &str) -> bool {
    let parts = [name, kind, namespace.unwrap_or_default()];
    pattern.rsplitn(3, '/').zip(parts).all(|(pattern, part)| crate::text::wildcard_matches(pattern, part))
}

/// Whether a path is, or lies below, what a pattern names.
pub fn covers_path(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let mut prefixes = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
    prefixes.any(|prefix| crate::text::wildcard_matches(pattern, prefix))
}
