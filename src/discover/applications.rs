//! Decides which applications a repository has.
//!
//! Every plain folder, top-level kustomization and chart is a candidate. Those that define Applications
//! are roots, and are followed. The others count only if the roots cannot tell what is deployed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{AppCandidate, candidates};
use super::definitions::defines_applications;
use super::layout::Layout;
use super::loaded::Loaded;
use super::roots::{self, ChildApp, RootApp};
use super::scope::Scope;
use crate::argo::application::cluster_of;
use crate::fleet::{Application, Destination, Fleet, Grouping};
use crate::text;
use crate::vfs::paths::parent;

pub(super) fn add_all(scope: &Scope<'_>, layout: &Layout<'_>, fleet: &mut Fleet) {
    scope.renderer.learn_api_versions(&fleet.given);
    let candidates = candidates(scope, layout, &mut fleet.stats);
    let (mut roots, unrendered) = find_roots(scope, layout, &candidates);
    let is_complete = roots::add_children(scope, layout, &mut roots, fleet);
    let mut roots = roots::outermost(roots);
    roots::mark_environments(&mut roots);
    add_children(scope, &roots, fleet);
    for root in roots.iter().filter(|root| !root.is_deployed_by(root)) {
        let destination = cluster_of(scope.settings, "", "");
        add(fleet, &root.loaded).cluster =
            root.environment.clone().map(|name| Destination { variant: Some(name), destination });
    }

    let deployed = Deployed::by(&roots);
    let knows_what_is_deployed = is_complete && !deployed.folders.is_empty();
    let is_root: FxHashSet<usize> = roots.iter().map(|root| root.candidate).collect();
    let rest = (0..candidates.len()).filter(|index| !is_root.contains(index) && !deployed.holds(&candidates[*index]));
    // A root that could not be rendered is checked, so that the report says why; but what it deploys is not known.
    let (checked, left): (Vec<usize>, Vec<usize>) =
        rest.partition(|index| !knows_what_is_deployed || candidates[*index].is_named() || unrendered.contains(index));
    add_others(scope, &candidates, checked, !deployed.folders.is_empty(), fleet);
    let mut names: Vec<String> = left.iter().map(|index| scope.name_of(candidates[*index].path())).collect();
    names.dedup();
    names.iter().for_each(|name| tracing::info!("{name} is not checked: no Application deploys it"));
    if !names.is_empty() {
        let names = text::list(names, 2);
        let notice = format!("Not checked, since no Application deploys them: {names}. Name a folder to check it.");
        fleet.stats.notices.push(notice);
    }
    scope.progress.finish();
}

fn add<'f>(fleet: &'f mut Fleet, loaded: &Loaded) -> &'f mut Application {
    fleet.errors.extend_from_slice(&loaded.errors);
    fleet.renderings.extend_from_slice(&loaded.source_maps);
    fleet.applications.push_mut(Application { children_followed: true, ..loaded.application.clone() })
}

fn load(scope: &Scope<'_>, candidates: &[AppCandidate<'_>], indices: Vec<usize>) -> Vec<(usize, Loaded)> {
    scope.progress.expect(indices.len());
    indices.into_par_iter().map(|index| (index, scope.progress.counted(|| candidates[index].load(scope)))).collect()
}

/// With the candidates that may be roots, and could not be rendered.
fn find_roots(scope: &Scope<'_>, layout: &Layout<'_>, candidates: &[AppCandidate<'_>]) -> (Vec<RootApp>, Vec<usize>) {
    let may_be_root = |index: &usize| candidates[*index].may_define_applications(scope, layout);
    let possible = (0..candidates.len()).into_par_iter().filter(may_be_root).collect();
    let (mut roots, mut unrendered) = (Vec::new(), Vec::new());
    for (candidate, loaded) in load(scope, candidates, possible) {
        let application = &loaded.application;
        if application.resources.iter().any(|resource| defines_applications(resource)) {
            tracing::info!("{} defines Applications, which are followed", application.name);
            roots.push(RootApp {
                candidate,
                loaded: Arc::new(loaded),
                environment: candidates[candidate].environment().map(str::to_owned),
                children: Vec::new(),
                deployed_paths: FxHashSet::default(),
            });
        } else if application.resources.is_empty() && !application.gaps.is_empty() {
            unrendered.push(candidate);
        }
    }
    (roots, unrendered)
}

/// Each once, named by its environment too, and by its folder if it has a namesake there.
fn add_children(scope: &Scope<'_>, roots: &[RootApp], fleet: &mut Fleet) {
    let mut seen = FxHashSet::default();
    let all = roots.iter().flat_map(|root| &root.children);
    let children: Vec<&ChildApp> = all.filter(|child| seen.insert((&child.environment, &child.identity))).collect();
    let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
    for child in &children {
        *namesakes.entry((&child.environment, &child.loaded.application.name)).or_default() += 1;
    }
    for ChildApp { loaded, destination, environment, defined_in, .. } in children {
        let own_name = &loaded.application.name;
        let mut name = environment.as_ref().map_or_else(|| own_name.clone(), |prefix| format!("{prefix}/{own_name}"));
        if namesakes.get(&(environment, own_name)) > Some(&1) {
            name += &format!(" ({})", scope.name_of(defined_in));
        }
        let prerendered = (name != *own_name).then(|| prerendered(scope, loaded, &name)).flatten();
        let application = add(fleet, prerendered.as_ref().unwrap_or(loaded));
        application.name = name;
        application.cluster = Some(Destination { variant: environment.clone(), destination: destination.clone() });
    }
}

/// The application with the file that the settings give for its full name, in place of what was rendered.
fn prerendered(scope: &Scope<'_>, loaded: &Loaded, name: &str) -> Option<Loaded> {
    scope.settings.rendered.get(name)?;
    let application =
        Application { resources: Vec::new(), gaps: Vec::new(), charts: Vec::new(), ..loaded.application.clone() };
    let mut prerendered = Loaded { application, ..Loaded::default() };
    prerendered.add_prerendered(scope, name).then_some(prerendered)
}

/// What the Applications point at.
struct Deployed<'a> {
    folders: FxHashSet<&'a Path>,
    paths: FxHashSet<&'a Path>,
}

impl<'a> Deployed<'a> {
    fn by(roots: &'a [RootApp]) -> Self {
        let children = roots.iter().flat_map(|root| &root.children);
        Self {
            folders: children.flat_map(|child| &child.loaded.folders).map(PathBuf::as_path).collect(),
            paths: roots.iter().flat_map(|root| &root.deployed_paths).map(PathBuf::as_path).collect(),
        }
    }

    fn holds(&self, candidate: &AppCandidate<'_>) -> bool {
        let AppCandidate::Plain(group) = candidate else { return self.folders.contains(candidate.path()) };
        group.files.iter().all(|(file, _)| {
            self.paths.contains(file.path.as_path()) || (!file.is_named && self.folders.contains(parent(&file.path)))
        })
    }
}

/// Adds candidates that no Application deploys. Beside Applications, broken YAML in them does not fail the run.
fn add_others(
    scope: &Scope<'_>,
    candidates: &[AppCandidate<'_>],
    indices: Vec<usize>,
    has_applications: bool,
    fleet: &mut Fleet,
) {
    let others = load(scope, candidates, indices);
    // A file that stands in for an application's render is not an application of its own as well.
    let is_rendered = |application: &&Application| {
        matches!(application.grouping, Grouping::Application | Grouping::Kustomization | Grouping::Chart)
    };
    let all = fleet.applications.iter().chain(others.iter().map(|(_, loaded)| &loaded.application));
    let prerendered: FxHashSet<&Path> = (all.filter(is_rendered))
        .filter_map(|application| scope.settings.rendered.get(&application.name).map(Path::new))
        .collect();
    for (index, mut loaded) in others {
        if let AppCandidate::Plain(group) = &candidates[index]
            && group.files.iter().all(|(file, _)| prerendered.contains(file.path.as_path()))
        {
            continue;
        }
        if has_applications && !candidates[index].is_named() {
            loaded.errors.clear();
        }
        tracing::info!("{} is taken to be an application", loaded.application.name);
        add(fleet, &loaded);
    }
}
