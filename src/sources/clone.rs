//! A local clone, and what a `targetRevision` means in it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::Address;
use crate::argo::version;
use crate::fleet::Gap;
use crate::limits;
use crate::vfs::{Files, Repository, Revision, git, git_root, lock};

/// Where CI systems name the branch that a pull request is aimed at, that is built, or that is the default.
const BRANCH_VARIABLES: [&str; 8] = [
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_COMMIT_BRANCH",
    "CI_DEFAULT_BRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
];
const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];

pub(super) enum Resolved {
    WorkTree,
    Commit(String),
    /// The highest tag in a range, and its commit.
    Tag(String, String),
    Lacking,
}

struct References {
    /// By full name.
    commits: FxHashMap<String, String>,
    checked_out: Option<String>,
    default: Option<String>,
    /// The commit that is checked out, if no branch is.
    detached: Option<String>,
}

impl References {
    fn of(root: &Path) -> Self {
        let (all, checked_out) = (git::references(root), git::current_branch(root));
        let default = all.iter().find(|reference| reference.name == "refs/remotes/origin/HEAD");
        Self {
            default: default.and_then(|head| head.target.strip_prefix("refs/remotes/origin/")).map(str::to_owned),
            detached: checked_out.is_none().then(|| git::commit(root, "HEAD")).flatten(),
            commits: all.into_iter().map(|reference| (reference.name, reference.commit)).collect(),
            checked_out,
        }
    }

    /// Argo CD sees the remote's branch, which the local one may be ahead of.
    fn branch(&self, name: &str) -> Option<&String> {
        ["refs/remotes/origin/", "refs/heads/"].iter().find_map(|prefix| self.commits.get(&format!("{prefix}{name}")))
    }

    /// A clone made for CI does not know the default branch. If Applications follow the one that is checked out,
    /// then `main` is another environment.
    fn is_default(&self, branch: &str, followed: &FxHashSet<String>) -> bool {
        let is_mainline = |name: &String| USUAL_DEFAULTS.contains(&name.as_str()) || followed.contains(name);
        match &self.default {
            Some(default) => default == branch,
            None if branch == "master" && self.branch("main").is_some() => false,
            None => USUAL_DEFAULTS.contains(&branch) && !self.checked_out.as_ref().is_some_and(is_mainline),
        }
    }

    fn highest_tag(&self, range: &str, prefix: &str) -> Option<Resolved> {
        let tags = self.commits.keys().filter_map(|name| name.strip_prefix("refs/tags/"));
        let tag = version::highest_tag(range, prefix, tags)?;
        let commit = self.commits.get(&format!("refs/tags/{tag}"))?;
        Some(Resolved::Tag(tag, commit.clone()))
    }
}

/// Git is asked each thing once, and only when it is needed.
pub(super) struct LocalClone {
    repository: Repository,
    /// The branches that the change under test is aimed at.
    targets: Vec<String>,
    remotes: OnceLock<Vec<Option<Address>>>,
    references: OnceLock<References>,
    commits: Mutex<FxHashMap<String, Option<String>>>,
    pinned: Mutex<FxHashMap<String, Result<Arc<Files>, Gap>>>,
}

impl LocalClone {
    fn new(repository: Repository, targets: Vec<String>) -> Self {
        let (remotes, references, commits, pinned) = Default::default();
        Self { repository, targets, remotes, references, commits, pinned }
    }

    /// `None` for one that is a folder.
    pub fn remotes(&self) -> &[Option<Address>] {
        self.remotes.get_or_init(|| match self.repository.is_git {
            true => git::remotes(&self.repository.root).iter().map(|url| Address::parse(url)).collect(),
            false => Vec::new(),
        })
    }

    pub fn has_remote(&self, address: &Address) -> bool {
        self.remotes().iter().flatten().any(|remote| remote == address)
    }

    /// `followed` are the revisions that Applications name.
    pub fn resolve(&self, revision: &str, tag_prefix: &str, followed: &FxHashSet<String>) -> Resolved {
        let revision = &*format!("{}{revision}", version::parse(revision).map_or("", |_| tag_prefix));
        let branch = revision.trim_start_matches("refs/heads/");
        if matches!(revision, "" | "HEAD") {
            return Resolved::WorkTree;
        }
        if !self.repository.is_git {
            return if USUAL_DEFAULTS.contains(&branch) { Resolved::WorkTree } else { Resolved::Lacking };
        }
        let references = self.references.get_or_init(|| References::of(&self.repository.root));
        let tag = references.commits.get(&format!("refs/tags/{}", revision.trim_start_matches("refs/tags/")));
        let is_hash = git::is_hash(revision);
        let is_target = tag.is_none() && !is_hash && self.targets.iter().any(|target| target == branch);
        let of_branch = references.branch(branch);
        if is_target
            || references.checked_out.as_deref() == Some(branch)
            || references.is_default(branch, followed)
            || (of_branch.is_some() && of_branch == references.detached.as_ref())
        {
            return Resolved::WorkTree;
        }
        let commit = of_branch.or(tag).cloned().or_else(|| is_hash.then(|| self.commit(revision)).flatten());
        commit
            .map(Resolved::Commit)
            .or_else(|| references.highest_tag(revision, tag_prefix))
            .unwrap_or(Resolved::Lacking)
    }

    fn commit(&self, hash: &str) -> Option<String> {
        lock(&self.commits).entry(hash.to_owned()).or_insert_with(|| git::commit(&self.repository.root, hash)).clone()
    }

    pub fn files_at(&self, commit: &str, name: &str) -> Result<Arc<Files>, Gap> {
        let mut pinned = lock(&self.pinned);
        if pinned.len() >= limits::PINNED_REVISIONS && !pinned.contains_key(name) {
            return Err(Gap::TooManyRevisions);
        }
        let open = || match Revision::open(&self.repository.root, commit) {
            Ok(revision) => Ok(Arc::new(Files::pinned(self.repository.clone(), Arc::new(revision), name))),
            Err(_) => Err(Gap::NoRevision(name.to_owned())),
        };
        pinned.entry(name.to_owned()).or_insert_with(open).clone()
    }
}

/// A repository that the user has said to be in a folder.
pub(super) struct NamedClone {
    /// As it was given, for an address that is a placeholder.
    url: String,
    pub folder: PathBuf,
    /// `None` if the folder is in the repository that is checked.
    pub other: Option<(LocalClone, Arc<Files>)>,
}

/// The clone that is checked, and those that `--repository` names. An editor keeps them.
pub struct Clones {
    pub(super) own: LocalClone,
    named: Vec<NamedClone>,
}

impl Clones {
    /// `since` is the revision that the change is compared with.
    pub fn new(repository: &Repository, named: &[(String, PathBuf)], since: Option<&str>) -> Self {
        let of_ci = BRANCH_VARIABLES.iter().filter_map(|variable| std::env::var(variable).ok());
        let branch = |name: String| name.trim_start_matches("refs/heads/").trim_start_matches("origin/").to_owned();
        let targets = of_ci.chain(since.map(str::to_owned)).map(branch).collect();
        let open = |(url, folder): &(String, PathBuf)| {
            let top = git_root(folder);
            let is_own = folder.starts_with(&repository.root) && top.is_none_or(|top| top == repository.root);
            let other = Repository::new(repository.cwd.clone(), folder.clone(), top == Some(folder));
            let clone = || (LocalClone::new(other.clone(), Vec::new()), Arc::new(Files::in_work_tree(other)));
            NamedClone { url: url.clone(), folder: folder.clone(), other: (!is_own).then(clone) }
        };
        Self { own: LocalClone::new(repository.clone(), targets), named: named.iter().map(open).collect() }
    }

    pub(super) fn named(&self, url: &str) -> Option<&NamedClone> {
        let address = Address::parse(url);
        self.named.iter().find(|named| named.url == url || (address.is_some() && Address::parse(&named.url) == address))
    }
}
