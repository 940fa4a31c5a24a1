//! From a `repoURL` and a revision to a tree of files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use super::address::{Address, split_kustomize_url};
use super::clone::{Clones, Resolved};
use super::evidence::{Evidence, Identity};
use super::folder::SourceTree;
use crate::argo::Spec;
use crate::fleet::Gap;
use crate::manifest::Resource;
use crate::vfs::Files;

/// So many of the paths that the user named are tried as the root of the repository.
const NAMED_BASES: usize = 8;

pub struct Sources<'a> {
    files: &'a Arc<Files>,
    /// The paths that the user named.
    arguments: &'a [PathBuf],
    clones: &'a Clones,
    evidence: RwLock<Evidence>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a Arc<Files>, arguments: &'a [PathBuf], clones: &'a Clones) -> Self {
        Self { files, arguments, clones, evidence: RwLock::default() }
    }

    /// Takes in Applications and sets before their addresses are asked about. Nothing may run beside it, or the
    /// answers would depend on the order of threads.
    pub fn learn<'r>(&self, specs: impl Iterator<Item = Spec<'r>>, sets: impl Iterator<Item = &'r Resource>) {
        let mut evidence = self.evidence.write().unwrap_or_else(PoisonError::into_inner);
        let count = specs.map(|spec| evidence.add_spec(spec)).count();
        sets.for_each(|set| evidence.add_generators(set));
        if count > 0 {
            let root = self.files.repository.root.as_path();
            let named = self.arguments.iter().take(NAMED_BASES).flat_map(|path| path.ancestors());
            let below = named.filter(|folder| folder.starts_with(root) && *folder != root);
            evidence.weigh(self.files, &Vec::from_iter([root].into_iter().chain(below)), self.clones.own.remotes());
        }
    }

    pub fn tree(&self, url: &str, revision: &str) -> Result<SourceTree, Gap> {
        let evidence = self.evidence.read().unwrap_or_else(PoisonError::into_inner);
        let (named, root) = (self.clones.named(url), &self.files.repository.root);
        let (identity, base) = match (named, Address::parse(url)) {
            (Some(named), _) => (Identity::Known, named.folder.clone()),
            (None, None) => (Identity::Template, root.clone()),
            (None, Some(address)) => match evidence.own.get(&address) {
                Some(own) => own.clone(),
                None if self.clones.own.has_remote(&address) => (Identity::Known, root.clone()),
                None => return Err(Gap::OtherRepository(url.to_owned())),
            },
        };
        let other = named.and_then(|named| named.other.as_ref());
        let (clone, files) = other.map_or((&self.clones.own, self.files), |(clone, files)| (clone, files));
        let (files, url) = (Arc::clone(files), url.to_owned());
        let mut tree = SourceTree { files, base, url, identity, commit: None, lacking: None, assumptions: Vec::new() };
        if identity != Identity::Known && !tree.url.is_empty() {
            tree.assumptions.push(format!("{} is taken to be this repository; see `--repository`", tree.url));
        }
        match clone.resolve(revision, &evidence.followed) {
            Resolved::WorkTree => {}
            Resolved::Lacking if identity == Identity::Template => {}
            Resolved::Lacking => tree.lacking = Some(revision.to_owned()),
            Resolved::Commit(commit) => (tree.files, tree.commit) = (clone.files_at(&commit, revision)?, Some(commit)),
            Resolved::Tag(tag, commit) => {
                tree.assumptions.push(format!("`{revision}` is taken to be {tag}, the highest such tag of this clone"));
                (tree.files, tree.commit) = (clone.files_at(&commit, &tag)?, Some(commit));
            }
        }
        Ok(tree)
    }

    /// What a URL in a kustomization means among `files`, if it points back at them.
    pub fn own_path(&self, files: &Files, url: &str) -> Option<PathBuf> {
        let (repository, revision, path) = split_kustomize_url(url)?;
        Address::parse(&repository).filter(|address| self.clones.own.has_remote(address))?;
        let tree = self.tree(&repository, revision).ok().filter(SourceTree::is_evidence)?;
        std::ptr::eq(&*tree.files, files).then(|| tree.base.join(Path::new(path)))
    }
}
