//! Gathers the cluster Secrets that each root's ApplicationSets can see.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::loaded::Loaded;
use super::scope::Scope;
use super::skipped;
use crate::argo::application_set::Clusters;
use crate::fleet::ContextObjects;
use crate::manifest::Resource;

pub(super) struct ClusterSecrets {
    /// Those that the user says the cluster has.
    given: Vec<Arc<Resource>>,
    /// As they stand in files, which may be applied by hand.
    written: Vec<Arc<Resource>>,
    /// Each with the root that leads to it.
    deployed: Vec<(usize, Arc<Resource>)>,
}

fn secrets<'a>(resources: impl IntoIterator<Item = &'a Arc<Resource>>) -> impl Iterator<Item = Arc<Resource>> {
    resources.into_iter().filter(|resource| Clusters::is_secret(resource)).cloned()
}

impl ClusterSecrets {
    pub fn new(scope: &Scope<'_>, layout: &Layout<'_>, given: &ContextObjects) -> Self {
        let mut written = Vec::new();
        for (path, manifest) in &layout.manifests {
            written.extend(secrets(&manifest.resources).filter(|_| !skipped::is_in_side_folder(scope, path)));
        }
        Self { given: secrets(given.context.iter().chain(&given.snapshot)).collect(), written, deployed: Vec::new() }
    }

    pub fn add_deployed(&mut self, root: usize, loaded: &Loaded) {
        self.deployed.extend(secrets(&loaded.application.resources).map(|secret| (root, secret)));
    }

    /// For each of the roots with a cluster generator. Two that both deploy Secrets are two Argo CDs.
    pub fn by_root(&self, scope: &Scope<'_>, roots: &FxHashSet<usize>) -> FxHashMap<usize, Arc<Clusters>> {
        let owners: FxHashSet<usize> = self.deployed.iter().map(|(root, _)| *root).collect();
        let all = Arc::new(self.seen(scope, |_| true));
        let clusters = |root: usize| match owners.contains(&root) {
            true => Arc::new(self.seen(scope, |owner| owner == root || !roots.contains(&owner))),
            false => Arc::clone(&all),
        };
        roots.iter().map(|root| (*root, clusters(*root))).collect()
    }

    fn seen(&self, scope: &Scope<'_>, counts: impl Fn(usize) -> bool) -> Clusters {
        let deployed = self.deployed.iter().filter(|(root, _)| counts(*root)).map(|(_, secret)| secret);
        let mut names: FxHashSet<&str> = self.given.iter().map(|secret| secret.name.as_str()).collect();
        let deployed: Vec<_> = deployed.filter(|secret| !names.contains(secret.name.as_str())).collect();
        names.extend(self.deployed.iter().map(|(_, secret)| secret.name.as_str()));
        let written = self.written.iter().filter(|secret| !names.contains(secret.name.as_str()));
        // Beside Secrets that are deployed, one that is not may have been switched off.
        let written = written.map(|secret| (&**secret, !names.is_empty()));
        let certain = self.given.iter().chain(deployed).map(|secret| (&**secret, false));
        Clusters::new(&scope.settings.clusters, certain.chain(written))
    }
}
