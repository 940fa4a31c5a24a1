//! Health checks and Argo CD's other settings in values and patches, which no rendered object shows.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::layout::Layout;
use super::scope::Scope;
use super::skipped;
use crate::argo::config;
use crate::fleet::{Application, Fleet, Grouping};
use crate::health::customizations::{Customizations, mentions_checks};
use crate::manifest::{Kind, Resource};
use crate::yaml::Tree;

fn holds_checks(resource: &&Arc<Resource>) -> bool {
    matches!(resource.kind, Kind::ConfigMap | Kind::ArgoCd) && Customizations::can_be_in(resource)
}

/// Each file that has any becomes an application of its own.
pub(super) fn add_undeployed(scope: &Scope<'_>, layout: &Layout<'_>, fleet: &mut Fleet) {
    let resources = fleet.applications.iter().flat_map(|application| &application.resources);
    let deployed: FxHashSet<_> = resources.filter(holds_checks).map(|resource| Arc::as_ptr(resource.tree())).collect();
    let files = layout.manifests.iter().map(|(path, manifest)| (Some(path), manifest));
    for (path, manifest) in files.chain(scope.stdin.map(|stdin| (None, stdin))) {
        let holders = manifest.resources.iter().filter(holds_checks).map(|resource| resource.tree());
        let unused = holders.filter(|tree| !deployed.contains(&Arc::as_ptr(tree)));
        let documents: Vec<_> = unused.chain(&manifest.others).filter(|tree| mentions_checks(tree)).cloned().collect();
        if !documents.is_empty() && !path.is_some_and(|path| skipped::is_in_side_folder(scope, path)) {
            fleet.applications.push(Application {
                name: path.map_or_else(|| manifest.file.path.clone(), |path| scope.name_of(path)),
                path: manifest.file.full_path(),
                grouping: Grouping::Loose,
                documents,
                ..Application::default()
            });
        }
    }
}

pub(super) fn documents_with_settings(scope: &Scope<'_>, layout: &Layout<'_>) -> Vec<Arc<Tree>> {
    let in_use = layout.manifests.iter().filter(|(path, _)| !skipped::is_in_side_folder(scope, path));
    let mut trees = Vec::new();
    for (_, manifest) in in_use {
        let holders = manifest.resources.iter().filter(|resource| config::may_be_in(resource));
        let others = manifest.others.iter().filter(|tree| config::are_mentioned_in(tree));
        trees.extend(holders.map(|resource| resource.tree()).chain(others).cloned());
    }
    trees
}
