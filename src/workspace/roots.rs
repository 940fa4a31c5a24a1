//! Follows the units that define Applications, generation by generation.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::applications::{Definition, destination, home_of};
use super::json::text;
use super::loaded::Loaded;
use super::units::defines_applications;
use super::{Workspace, generators};
use crate::limits;
use crate::manifest::Kind;
use crate::model::ApplicationInput;
use crate::source::{Problem, slashed};

/// An application that a root leads to.
pub(super) struct Descendant {
    pub loaded: Arc<Loaded>,
    /// Its name, spec and folder: the same Application met twice.
    pub identity: Arc<str>,
    pub destination: String,
    pub variant: Option<String>,
    pub home: PathBuf,
}

pub(super) struct Root {
    pub unit: usize,
    pub loaded: Arc<Loaded>,
    pub variant: Option<String>,
    pub descendants: Vec<Descendant>,
    /// Every folder and file that its descendants are made from.
    pub reached: FxHashSet<PathBuf>,
}

/// The Applications that an application's objects define, and whether those are all that they do.
fn definitions(workspace: &Workspace, parent: &ApplicationInput) -> (Vec<Definition>, bool) {
    let (mut found, mut is_complete) = (Vec::new(), true);
    for resource in parent.resources.iter().filter(|resource| defines_applications(resource)) {
        let define = |name: &str, spec: Value, gaps: Vec<String>| Definition {
            name: name.to_owned(),
            spec,
            location: resource.location(),
            home: home_of(&resource.tree().file, parent),
            gaps,
        };
        if resource.kind == Kind::Application {
            found.push(define(&resource.name, resource.spec().to_json(), Vec::new()));
            continue;
        }
        let (generated, failures) = generators::expand(workspace, resource);
        is_complete &= failures.is_empty() && generated.iter().all(|generated| generated.gaps.is_empty());
        found.extend(generated.into_iter().map(|generated| {
            define(
                text(&generated.application["metadata"]["name"]),
                generated.application["spec"].clone(),
                generated.gaps,
            )
        }));
        found.extend((!failures.is_empty()).then(|| define(&resource.to_string(), Value::Null, failures)));
    }
    (found, is_complete)
}

/// Follows all roots together, so that each generation is rendered in parallel.
pub(super) fn follow(workspace: &Workspace, roots: &mut [Root], problems: &mut Vec<Problem>) -> bool {
    let variant_files: FxHashMap<PathBuf, String> =
        roots.iter().filter_map(|root| Some((root.loaded.sources.last()?.clone(), root.variant.clone()?))).collect();
    let mut parents: Vec<(usize, Arc<Loaded>, Option<String>)> =
        roots.iter().enumerate().map(|(index, root)| (index, Arc::clone(&root.loaded), root.variant.clone())).collect();
    let (mut seen, mut is_complete) = (FxHashSet::default(), true);
    let mut followed: FxHashMap<Arc<str>, Arc<Loaded>> = FxHashMap::default();
    for _ in 0..limits::APPLICATION_DEPTH {
        let defined: Vec<_> =
            parents.par_iter().map(|(_, parent, _)| definitions(workspace, &parent.application)).collect();
        let mut generation = Vec::new();
        for ((root, _, variant), (definitions, are_all)) in parents.iter().zip(defined) {
            is_complete &= are_all;
            for definition in definitions {
                let spec = definition.spec.to_string();
                let relative_to = if spec.contains('<') || spec.contains("cnoe://") || definition.spec.is_null() {
                    slashed(&definition.home)
                } else {
                    String::new()
                };
                let identity: Arc<str> = format!("{} {relative_to} {spec}", definition.name).into();
                if seen.insert((*root, Arc::clone(&identity))) {
                    generation.push((*root, variant.clone(), identity, definition));
                }
            }
        }
        let fresh: FxHashMap<&Arc<str>, &Definition> = generation
            .iter()
            .rev()
            .filter(|(_, _, identity, _)| !followed.contains_key(identity))
            .map(|(_, _, identity, definition)| (identity, definition))
            .collect();
        if generation.is_empty() {
            return is_complete;
        }
        if followed.len() + fresh.len() > limits::APPLICATIONS {
            problems.push(Problem::new(format!(
                "the Applications are past the limit of {}; the rest are not checked",
                limits::APPLICATIONS
            )));
            return false;
        }
        workspace.renderer.expect(fresh.len());
        followed.par_extend(fresh.into_par_iter().map(|(identity, definition)| {
            (Arc::clone(identity), Arc::new(workspace.renderer.counted(|| workspace.follow(definition))))
        }));
        parents.clear();
        for (root, variant, identity, definition) in generation {
            let Some(loaded) = followed.get(&identity).cloned() else { continue };
            let variant = loaded.sources.iter().find_map(|source| variant_files.get(source)).cloned().or(variant);
            roots[root].reached.extend(loaded.sources.iter().cloned());
            parents.push((root, Arc::clone(&loaded), variant.clone()));
            roots[root].descendants.push(Descendant {
                loaded,
                identity,
                destination: destination(&workspace.project.settings, &definition.spec),
                variant,
                home: definition.home,
            });
        }
    }
    if parents
        .iter()
        .any(|(_, parent, _)| parent.application.resources.iter().any(|resource| defines_applications(resource)))
    {
        problems.push(Problem::new(format!(
            "Applications are nested past the limit of {} generations; the rest are not checked",
            limits::APPLICATION_DEPTH
        )));
    }
    is_complete
}

impl Root {
    pub fn is_reached_by(&self, other: &Self) -> bool {
        let defining = |source: &&PathBuf| {
            let mut files = self
                .loaded
                .application
                .resources
                .iter()
                .filter(|resource| defines_applications(resource))
                .map(|resource| resource.tree().file.disk_path());
            files.any(|file| file.is_none_or(|file| file == *source))
        };
        self.loaded.sources.iter().filter(defining).all(|source| other.reached.contains(source))
    }
}

/// Drops the roots that another leads to. Of two that lead to each other, the first stays.
pub(super) fn outermost(roots: Vec<Root>) -> Vec<Root> {
    let mut reachers: FxHashMap<&PathBuf, Vec<usize>> = FxHashMap::default();
    roots.iter().enumerate().for_each(|(index, root)| {
        root.reached.iter().for_each(|source| reachers.entry(source).or_default().push(index))
    });
    let is_inner = |(index, root): (usize, &Root)| {
        let others: FxHashSet<usize> = root
            .loaded
            .sources
            .iter()
            .filter_map(|source| reachers.get(source))
            .flatten()
            .copied()
            .filter(|other| *other != index)
            .collect();
        others
            .into_iter()
            .any(|other| root.is_reached_by(&roots[other]) && (other < index || !roots[other].is_reached_by(root)))
    };
    let inner: Vec<bool> = roots.iter().enumerate().map(is_inner).collect();
    roots.into_iter().zip(inner).filter(|(_, is_inner)| !is_inner).map(|(root, _)| root).collect()
}

/// Roots that define the same Applications differently are environments, each with its own clusters.
pub(super) fn mark_variants(roots: &mut [Root]) {
    let mut definers: FxHashMap<(&str, &str), FxHashSet<&str>> = FxHashMap::default();
    for descendant in roots.iter().flat_map(|root| &root.descendants).filter(|descendant| descendant.variant.is_none())
    {
        definers
            .entry((&descendant.loaded.application.name, &descendant.destination))
            .or_default()
            .insert(&descendant.identity);
    }
    let clashes = |descendant: &Descendant| {
        definers
            .get(&(descendant.loaded.application.name.as_str(), descendant.destination.as_str()))
            .is_some_and(|identities| identities.len() > 1)
    };
    let is_variant: Vec<bool> = roots.iter().map(|root| root.descendants.iter().any(clashes)).collect();
    for (root, _) in roots.iter_mut().zip(is_variant).filter(|(_, is_variant)| *is_variant) {
        let name = &root.loaded.application.name;
        root.descendants.iter_mut().for_each(|descendant| _ = descendant.variant.get_or_insert_with(|| name.clone()));
    }
}
