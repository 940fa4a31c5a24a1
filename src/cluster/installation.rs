//! The Argo CD that syncs the applications: its settings and its projects, as far as they are in sight.
//!
//! A repository may set up several, and does not say which syncs what. So a setting that any has can silence a
//! finding, and only one that all agree on can raise it.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::argo::config::{self, each_setting, is_argocd_cm};
use crate::argo::glob::glob_matches;
use crate::argo::ignore_differences::IgnoreDifferences;
use crate::argo::project::Project;
use crate::argo::resource_filter::FilteredResource;
use crate::fleet::{Application, Deployment, Fleet};
use crate::manifest::{Kind, Resource};
use crate::span::{Location, SourceFile};
use crate::yaml::{self, Node, Tree};

/// The value of a key, read as YAML.
pub struct Setting {
    pub text: String,
    tree: Option<Arc<Tree>>,
    filter: OnceLock<Vec<FilteredResource>>,
    pub location: Location,
}

impl Setting {
    fn new(at: Node<'_>, value: Node<'_>) -> Self {
        let is_nested = value.is_map() || value.is_list();
        let file = if is_nested { SourceFile::unnamed(value.to_json().to_string()) } else { value.embedded() };
        let (text, tree) = (file.text.clone(), yaml::read_one(&file).ok());
        Self { text, tree, filter: OnceLock::new(), location: at.location().outermost() }
    }

    /// As `resource.exclusions` or `resource.inclusions`, which each kind of each application is held to.
    pub fn filter(&self) -> &[FilteredResource] {
        self.filter.get_or_init(|| self.root().into_iter().flat_map(Node::items).map(FilteredResource::new).collect())
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.tree.as_ref().map(|tree| tree.root())
    }
}

#[derive(Default)]
pub struct Installation<'a> {
    settings: FxHashMap<String, Vec<Setting>>,
    unread_keys: Vec<&'static str>,
    /// `ignoreDifferences` for all applications, each with its pattern of `group/Kind`.
    ignored: Vec<(String, Setting)>,
    /// A whole `argocd-cm`, or the operator's resource, that is in use.
    pub config_map: Option<&'a Resource>,
    /// By name, each with the root that leads to it.
    projects: FxHashMap<&'a str, Vec<(&'a Resource, Option<&'a str>)>>,
    /// The values of the charts that were not rendered, which may define projects.
    unread_values: Vec<String>,
    /// All that it was read from, to tell whether an edit changed any of it.
    pub sources: Vec<Arc<Tree>>,
}

impl<'a> Installation<'a> {
    pub fn of(fleet: &'a Fleet) -> Self {
        let mut installation = Self::default();
        let in_use = || fleet.applications.iter().filter(|application| application.deployment != Deployment::Nothing);
        let deployed = in_use().flat_map(|application| {
            let root = application.root.as_deref().unwrap_or(&application.name);
            application.resources.iter().map(move |resource| (resource, Some(root)))
        });
        let given = || std::iter::once(&fleet.given).chain(&fleet.given_by_cluster);
        let others = given().flat_map(|given| given.context.iter().chain(&given.snapshot)).chain(&fleet.loose_projects);
        let mut holders = Vec::new();
        for (resource, root) in deployed.chain(others.map(|resource| (resource, None))) {
            if resource.kind == Kind::AppProject {
                installation.projects.entry(&resource.name).or_default().push((resource, root));
                installation.sources.push(Arc::clone(resource.tree()));
            } else if config::may_be_in(resource) {
                let is_whole = resource.kind == Kind::ArgoCd || is_argocd_cm(&resource.name);
                installation.config_map = installation.config_map.or(is_whole.then_some(&**resource));
                holders.push((resource.tree(), resource.root()));
            }
        }
        let documents = fleet.argo_settings.iter().chain(given().flat_map(|given| &given.documents));
        let mut seen = FxHashSet::default();
        for (tree, root) in holders.into_iter().chain(documents.map(|tree| (tree, tree.root()))) {
            if seen.insert((Arc::as_ptr(tree), root.index())) {
                each_setting(root, &mut |key, at, value| installation.add(key, at, value));
                installation.sources.push(Arc::clone(tree));
            }
        }
        let is_named =
            |key: &str| fleet.argo_settings.iter().any(|tree| tree.file.text[tree.range.clone()].contains(key));
        let keys = ["globalProjects", "kustomize.buildOptions"].into_iter();
        installation.unread_keys = keys.filter(|key| installation.settings(key).is_empty() && is_named(key)).collect();
        let values = in_use().flat_map(|application| &application.charts).map(|chart| chart.values.to_string());
        installation.unread_values = values.filter(|values| values.contains("rojects")).collect();
        installation
    }

    fn add(&mut self, key: &str, at: Node<'_>, value: Node<'_>) {
        const KEPT: [&str; 5] = ["resource.", "kustomize.buildOptions", "controller.diff", "global", "application."];
        if let Some(kind) = key.strip_prefix("resource.customizations.ignoreDifferences.") {
            self.ignored
                .push((if kind == "all" { "*".into() } else { kind.replace('_', "/") }, Setting::new(at, value)));
        } else if key == "resource.customizations" {
            let merged = Setting::new(at, value);
            for entry in merged.root().map(Node::entries).unwrap_or_default() {
                let ignored = entry.value.get("ignoreDifferences").existing().map(|own| Setting::new(at, own));
                self.ignored.extend(ignored.map(|ignored| (entry.name.replace("*/*", "*"), ignored)));
            }
        } else if !key.starts_with("resource.customizations") && KEPT.iter().any(|start| key.starts_with(start)) {
            // Each version of kustomize may have options of its own.
            let key = if key.starts_with(KEPT[1]) { KEPT[1] } else { key };
            self.settings.entry(key.to_owned()).or_default().push(Setting::new(at, value));
        }
    }

    pub fn settings(&self, key: &str) -> &[Setting] {
        self.settings.get(key).map_or(&[], Vec::as_slice)
    }

    /// Whether a key is named where its value cannot be read, as among the files of a `configMapGenerator`.
    pub fn may_have_unread(&self, key: &str) -> bool {
        self.unread_keys.contains(&key)
    }

    pub fn ignored_differences(&self, object: &Resource) -> impl Iterator<Item = IgnoreDifferences<'_>> {
        let own = self.ignored.iter().filter(|(pattern, _)| glob_matches(pattern, &object.group_kind));
        own.filter_map(|(_, setting)| setting.root().map(IgnoreDifferences))
    }

    /// Those of that name which the application's own root leads to, or else all.
    pub fn projects(&self, application: &Application, name: &str) -> Vec<Project<'a>> {
        let named = self.projects.get(name).map_or(&[][..], Vec::as_slice);
        let is_near = |root: Option<&str>| root.is_some() && root == application.root.as_deref();
        let has_near = named.iter().any(|(_, root)| is_near(*root));
        named.iter().filter(|(_, root)| !has_near || is_near(*root)).map(|(project, _)| Project(project)).collect()
    }

    pub fn project_names(&self) -> impl Iterator<Item = &'a str> {
        self.projects.keys().copied()
    }

    pub fn may_have_unread_project(&self, name: &str) -> bool {
        self.unread_values.iter().any(|values| values.contains(&format!("\"{name}\"")))
    }
}
