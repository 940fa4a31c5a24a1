//! Follows the units that define Applications, generation by generation.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::Workspace;
use super::applications::{Definition, destination, home_of};
use super::loaded::Loaded;
use super::units::defines_applications;
use crate::argo::application_set::{self, Failure, Generated};
use crate::argo::budget::Budget;
use crate::argo::json::text;
use crate::fleet::Application;
use crate::limits;
use crate::manifest::Kind;
use crate::span::{InputError, slashed};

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

/// The Applications that an application's objects define.
#[derive(Default)]
struct Defined {
    definitions: Vec<Definition>,
    may_be_more: bool,
    errors: Vec<InputError>,
}

fn defined_by(workspace: &Workspace, parent: &Application, budget: &Budget) -> Defined {
    let mut found = Defined::default();
    for resource in parent.resources.iter().filter(|resource| defines_applications(resource)) {
        let define = |name: &str, spec: Value, gaps: Vec<String>| Definition {
            name: name.to_owned(),
            spec,
            location: resource.location(),
            home: home_of(&resource.tree().file, parent),
            gaps,
        };
        if resource.kind == Kind::Application {
            found.definitions.push(define(&resource.name, resource.spec().to_json(), Vec::new()));
            continue;
        }
        let (generated, failures) = application_set::expand(workspace, resource, budget);
        found.may_be_more |= !failures.is_empty() || generated.iter().any(|generated| !generated.gaps.is_empty());
        found.definitions.extend(generated.into_iter().map(|Generated { mut application, gaps }| {
            let spec = application.get_mut("spec").map(Value::take).unwrap_or_default();
            define(text(&application["metadata"]["name"]), spec, gaps)
        }));
        let mut gaps = Vec::new();
        for failure in failures {
            if let Failure::PastLimit(why) = &failure {
                found.errors.push(InputError::at(resource.location(), format!("{resource} is refused: {why}")));
            }
            let (Failure::Unknown(why) | Failure::PastLimit(why)) = failure;
            gaps.push(why);
        }
        found.definitions.extend((!gaps.is_empty()).then(|| define(&resource.to_string(), Value::Null, gaps)));
    }
    found
}

fn past_limit(what: &str, limit: impl Display) -> InputError {
    InputError::new(format!("{what} past the limit of {limit}; the rest are not checked"))
}

/// Follows all roots together, so that each generation is rendered in parallel.
///
/// Threads race for the budgets, so all of a generation that exceeds one is dropped.
pub(super) fn follow(workspace: &Workspace, roots: &mut [Root], errors: &mut Vec<InputError>) -> bool {
    let variant_files: FxHashMap<PathBuf, String> =
        roots.iter().filter_map(|root| Some((root.loaded.sources.last()?.clone(), root.variant.clone()?))).collect();
    let mut parents: Vec<(usize, Arc<Loaded>, Option<String>)> =
        roots.iter().enumerate().map(|(index, root)| (index, Arc::clone(&root.loaded), root.variant.clone())).collect();
    let (mut seen, mut is_complete) = (FxHashSet::default(), true);
    let mut followed: FxHashMap<Arc<str>, Arc<Loaded>> = FxHashMap::default();
    let (bytes, objects) = (Budget::new(limits::GENERATED_BYTES), Budget::new(limits::DEPLOYED_OBJECTS));
    for _ in 0..limits::APPLICATION_DEPTH {
        let defined: Vec<_> =
            parents.par_iter().map(|(_, parent, _)| defined_by(workspace, &parent.application, &bytes)).collect();
        if bytes.is_exceeded() {
            errors.push(past_limit(
                "what the ApplicationSets generate is",
                format!("{} MiB", limits::GENERATED_BYTES >> 20),
            ));
            return false;
        }
        let mut generation = Vec::new();
        for ((root, _, variant), mut defined) in parents.iter().zip(defined) {
            is_complete &= !defined.may_be_more;
            errors.append(&mut defined.errors);
            for definition in defined.definitions {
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
            errors.push(past_limit("the Applications are", limits::APPLICATIONS));
            return false;
        }
        workspace.renderer.expect(fresh.len());
        followed.par_extend(fresh.into_par_iter().filter(|_| !objects.is_exceeded()).map(|(identity, definition)| {
            let loaded = workspace.renderer.counted(|| workspace.follow(definition));
            objects.spend(loaded.application.resources.len());
            (Arc::clone(identity), Arc::new(loaded))
        }));
        if objects.is_exceeded() {
            errors.push(past_limit("the Applications are", format!("{} objects", limits::DEPLOYED_OBJECTS)));
            return false;
        }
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
        errors.push(past_limit("Applications are nested", format!("{} generations", limits::APPLICATION_DEPTH)));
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
