//! Follows the candidates that define Applications, generation by generation.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clusters::ClusterSecrets;
use super::definitions::{Defined, Definition, defines_applications, mentions_kind, waits_for_clusters};
use super::follow::follow;
use super::layout::Layout;
use super::loaded::Loaded;
use super::scope::Scope;
use super::set_inputs::{SetInputs, has_new_globbing};
use crate::argo::Spec;
use crate::argo::application_set::Clusters;
use crate::argo::budget::Budget;
use crate::fleet::{Fleet, Gap};
use crate::limits;
use crate::manifest::{Kind, Resource};
use crate::span::InputError;

/// An application that a root leads to.
pub(super) struct ChildApp {
    pub loaded: Arc<Loaded>,
    /// Equal for the same Application met twice.
    pub identity: Arc<str>,
    pub destination: String,
    pub environment: Option<String>,
    pub defined_in: PathBuf,
    /// The set that generates it.
    set: Option<Arc<Resource>>,
}

pub(super) struct RootApp {
    /// Its index among the candidates.
    pub candidate: usize,
    pub loaded: Arc<Loaded>,
    pub environment: Option<String>,
    /// It seems switched off, or a sample.
    pub is_set_aside: bool,
    /// A value that its chart prints and that is not given, so that its Applications are not quite the real ones.
    pub lacking_value: Option<String>,
    /// Of every generation.
    pub children: Vec<ChildApp>,
    /// Every folder and file that its children are made from.
    pub deployed_paths: FxHashSet<PathBuf>,
}

impl RootApp {
    pub fn new(candidate: usize, loaded: Arc<Loaded>, environment: Option<String>, is_set_aside: bool) -> Self {
        let (children, deployed_paths) = Default::default();
        Self { candidate, loaded, environment, is_set_aside, lacking_value: None, children, deployed_paths }
    }

    /// Whether the other's children are made from all that defines this one's Applications.
    pub fn is_deployed_by(&self, other: &Self) -> bool {
        let definitions = self.loaded.application.resources.iter().filter(|resource| defines_applications(resource));
        let files: FxHashSet<_> = definitions.map(|resource| resource.tree().file.disk_path()).collect();
        let is_defining = |source: &&PathBuf| files.contains(&None) || files.contains(&Some(*source));
        self.loaded.sources.iter().filter(is_defining).all(|source| other.deployed_paths.contains(source))
    }
}

/// An application whose objects are yet to be searched for Applications.
struct Parent {
    root: usize,
    loaded: Arc<Loaded>,
    environment: Option<String>,
}

/// An Application that is yet to be followed.
struct Pending {
    root: usize,
    environment: Option<String>,
    identity: Arc<str>,
    definition: Definition,
}

fn past_limit(what: &str, limit: impl Display) -> InputError {
    InputError::new(format!("{what} past the limit of {limit}; the rest are not checked"))
}

/// Follows all roots together, so that each generation is rendered in parallel.
///
/// Threads race for the budgets, so all of a generation that exceeds one is dropped.
struct Descent<'a> {
    scope: &'a Scope<'a>,
    errors: &'a mut Vec<InputError>,
    /// The environment that each root's values file stands for.
    environments: FxHashMap<PathBuf, String>,
    seen: FxHashSet<(usize, Arc<str>)>,
    followed: FxHashMap<Arc<str>, Arc<Loaded>>,
    secrets: ClusterSecrets,
    has_new_globbing: bool,
    bytes: Budget,
    objects: Budget,
    is_complete: bool,
}

/// Gives each root its children, and tells whether all Applications are known.
pub(super) fn add_children(scope: &Scope<'_>, layout: &Layout<'_>, roots: &mut [RootApp], fleet: &mut Fleet) -> bool {
    let environment = |root: &RootApp| Some((root.loaded.sources.last()?.clone(), root.environment.clone()?));
    let mut descent = Descent {
        scope,
        errors: &mut fleet.errors,
        secrets: ClusterSecrets::new(scope, layout, &fleet.given),
        has_new_globbing: has_new_globbing(layout, &fleet.given),
        environments: roots.iter().filter_map(environment).collect(),
        seen: FxHashSet::default(),
        followed: FxHashMap::default(),
        bytes: Budget::new(limits::GENERATED_BYTES),
        objects: Budget::new(limits::DEPLOYED_OBJECTS),
        is_complete: true,
    };
    descent.run(roots).map_err(|error| descent.errors.push(error)).is_ok() && descent.is_complete
}

impl Descent<'_> {
    fn run(&mut self, roots: &mut [RootApp]) -> Result<(), InputError> {
        let as_parent = |(index, root): (usize, &RootApp)| Parent {
            root: index,
            loaded: Arc::clone(&root.loaded),
            environment: root.environment.clone(),
        };
        let mut parents: Vec<Parent> = roots.iter().enumerate().map(as_parent).collect();
        let mut waiting = Vec::new();
        for _ in 0..limits::APPLICATION_DEPTH {
            let mut generation = self.defined_by(&parents, None)?;
            for parent in parents {
                self.secrets.add_deployed(parent.root, &parent.loaded);
                if parent.loaded.application.resources.iter().any(|resource| waits_for_clusters(resource)) {
                    waiting.push(parent);
                }
            }
            if generation.is_empty() && !waiting.is_empty() {
                let clusters = self.secrets.by_root(self.scope, &waiting.iter().map(|parent| parent.root).collect());
                generation = self.defined_by(&std::mem::take(&mut waiting), Some(&clusters))?;
            }
            if generation.is_empty() {
                return Ok(());
            }
            self.follow_all(&generation)?;
            parents = generation.into_iter().filter_map(|pending| self.attach(pending, roots)).collect();
            self.is_complete &= !parents.iter().any(|parent| self.may_hide_applications(&parent.loaded));
        }
        let mut last = parents.iter().chain(&waiting).flat_map(|parent| &parent.loaded.application.resources);
        if last.any(|resource| defines_applications(resource)) {
            let limit = format!("{} generations", limits::APPLICATION_DEPTH);
            self.errors.push(past_limit("Applications are nested", limit));
        }
        Ok(())
    }

    /// Whether it could not be rendered, and its files speak of Applications.
    fn may_hide_applications(&self, loaded: &Loaded) -> bool {
        let files = self.scope.files;
        let mentions = |path: &PathBuf| {
            files.reach_file(path).is_ok()
                && files.text(path).is_ok_and(|file| mentions_kind(&file.text, "Application"))
        };
        let templates = loaded.folders.iter().flat_map(|folder| files.contents(&folder.join("templates"), true));
        loaded.application.gaps.iter().any(|gap| matches!(gap, Gap::Render(_)))
            && templates.map(|(path, _)| path).chain(loaded.inputs.iter().cloned()).any(|path| mentions(&path))
    }

    /// Without those that their root has led to before. With each root's clusters, by the sets that waited for them.
    fn defined_by(
        &mut self,
        parents: &[Parent],
        clusters: Option<&FxHashMap<usize, Arc<Clusters>>>,
    ) -> Result<Vec<Pending>, InputError> {
        let resources = || parents.iter().flat_map(|parent| &parent.loaded.application.resources).map(AsRef::as_ref);
        let written = resources().filter(|resource| defines_applications(resource)).map(Spec::of);
        self.scope.sources.learn(written, resources().filter(|resource| resource.kind == Kind::ApplicationSet));
        let define = |parent: &Parent| {
            let own = clusters.and_then(|clusters| clusters.get(&parent.root).cloned()).unwrap_or_default();
            let inputs = SetInputs { scope: self.scope, clusters: &own, has_new_globbing: self.has_new_globbing };
            Defined::by(&inputs, &parent.loaded.application, clusters.is_some(), &self.bytes)
        };
        let defined: Vec<Defined> = parents.par_iter().map(define).collect();
        if self.bytes.is_exceeded() {
            let limit = format!("{} MiB", limits::GENERATED_BYTES >> 20);
            return Err(past_limit("what the ApplicationSets generate is", limit));
        }
        let mut generation = Vec::new();
        for (Parent { root, environment, .. }, mut defined) in parents.iter().zip(defined) {
            self.is_complete &= !defined.may_be_more;
            self.errors.append(&mut defined.errors);
            for definition in defined.definitions {
                let identity = definition.identity();
                if self.seen.insert((*root, Arc::clone(&identity))) {
                    generation.push(Pending { root: *root, environment: environment.clone(), identity, definition });
                }
            }
        }
        let generated = generation.iter().map(|pending| &pending.definition.application);
        self.scope.sources.learn(generated.filter(|one| one.is_generated()).map(|one| one.spec()), std::iter::empty());
        Ok(generation)
    }

    fn follow_all(&mut self, generation: &[Pending]) -> Result<(), InputError> {
        let unknown = generation.iter().rev().filter(|pending| !self.followed.contains_key(&pending.identity));
        let fresh: FxHashMap<_, _> = unknown.map(|pending| (&pending.identity, &pending.definition)).collect();
        if self.followed.len() + fresh.len() > limits::APPLICATIONS {
            return Err(past_limit("the Applications are", limits::APPLICATIONS));
        }
        let (scope, objects) = (self.scope, &self.objects);
        scope.progress.expect(fresh.len());
        let load = |(identity, definition): (&Arc<str>, &Definition)| {
            let loaded = scope.progress.counted(|| follow(scope, definition));
            objects.spend(loaded.application.resources.len());
            (Arc::clone(identity), Arc::new(loaded))
        };
        self.followed.par_extend(fresh.into_par_iter().filter(|_| !objects.is_exceeded()).map(load));
        if objects.is_exceeded() {
            return Err(past_limit("the Applications are", format!("{} objects", limits::DEPLOYED_OBJECTS)));
        }
        Ok(())
    }

    /// Gives a followed Application to its root. It is a parent in the next generation.
    fn attach(&self, pending: Pending, roots: &mut [RootApp]) -> Option<Parent> {
        let Pending { root, environment, identity, definition } = pending;
        let loaded = self.followed.get(&identity)?;
        let by_values = loaded.sources.iter().find_map(|source| self.environments.get(source));
        let environment = by_values.cloned().or(environment);
        roots[root].deployed_paths.extend(loaded.sources.iter().cloned());
        roots[root].children.push(ChildApp {
            loaded: Arc::clone(loaded),
            identity,
            destination: definition.application.spec().destination().cluster(self.scope.settings),
            environment: environment.clone(),
            defined_in: definition.defined_in,
            set: definition.application.is_generated().then_some(definition.application.resource),
        });
        Some(Parent { root, loaded: Arc::clone(loaded), environment })
    }
}

/// Drops the roots that another leads to. Of two that lead to each other, the first stays.
pub(super) fn outermost(roots: Vec<RootApp>) -> Vec<RootApp> {
    let mut deployers: FxHashMap<&PathBuf, Vec<usize>> = FxHashMap::default();
    for (index, root) in roots.iter().enumerate() {
        for path in &root.deployed_paths {
            deployers.entry(path).or_default().push(index);
        }
    }
    let is_inner = |(index, root): (usize, &RootApp)| {
        let others = root.loaded.sources.iter().filter_map(|source| deployers.get(source)).flatten();
        let others: FxHashSet<usize> = others
            .copied()
            .filter(|other| *other != index && (root.is_set_aside || !roots[*other].is_set_aside))
            .collect();
        others
            .into_iter()
            .any(|other| root.is_deployed_by(&roots[other]) && (other < index || !roots[other].is_deployed_by(root)))
    };
    let inner: Vec<bool> = roots.iter().enumerate().map(is_inner).collect();
    roots.into_iter().zip(inner).filter(|(_, is_inner)| !is_inner).map(|(root, _)| root).collect()
}

/// Roots that define the same Applications or sets differently are environments, each with its own clusters.
pub(super) fn mark_environments(roots: &mut [RootApp]) {
    fn key(child: &ChildApp) -> (&str, &str) {
        (&child.loaded.application.name, &child.destination)
    }
    let mut identities: FxHashMap<_, FxHashSet<&str>> = FxHashMap::default();
    for child in roots.iter().flat_map(|root| &root.children).filter(|child| child.environment.is_none()) {
        identities.entry(key(child)).or_default().insert(&child.identity);
    }
    let clashes = |child: &ChildApp| identities.get(&key(child)).is_some_and(|identities| identities.len() > 1);
    let by_sets = with_clashing_sets(roots);
    let is_environment: Vec<bool> = roots
        .iter()
        .enumerate()
        .map(|(index, root)| by_sets.contains(&index) || root.children.iter().any(clashes))
        .collect();
    for (root, _) in roots.iter_mut().zip(is_environment).filter(|(_, is_environment)| *is_environment) {
        let name = &root.loaded.application.name;
        tracing::info!("{name} is an environment: another root defines the same Applications differently");
        for child in &mut root.children {
            child.environment.get_or_insert_with(|| name.clone());
        }
    }
}

/// One Argo CD cannot hold two sets of one name.
fn with_clashing_sets(roots: &[RootApp]) -> FxHashSet<usize> {
    let mut by_name: FxHashMap<_, Vec<(usize, &Resource)>> = FxHashMap::default();
    for (index, root) in roots.iter().enumerate().filter(|(_, root)| !root.is_set_aside) {
        for set in
            root.children.iter().filter(|child| child.environment.is_none()).filter_map(|child| child.set.as_deref())
        {
            let namesakes = by_name.entry((&set.name, &set.namespace)).or_default();
            namesakes.extend(Some((index, set)).filter(|_| namesakes.last().is_none_or(|(last, _)| *last != index)));
        }
    }
    let differ = |namesakes: &Vec<(usize, &Resource)>| {
        namesakes.windows(2).any(|pair| pair[0].1.spec().to_json() != pair[1].1.spec().to_json())
    };
    by_name.into_values().filter(differ).flatten().map(|(index, _)| index).collect()
}
