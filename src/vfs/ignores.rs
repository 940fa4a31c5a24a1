//! Which files of the work tree are no part of the repository: those that are ignored and not committed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::{disk, git, lock};
use crate::span::{Origin, SourceFile};

/// Each overrides the ones before it.
const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];

/// A folder that counts as ignored even where no pattern says so.
pub(super) const DEPENDENCIES: &str = "node_modules";

/// A Git work tree. Git is asked for its files only once a pattern matches something.
struct WorkTree {
    root: PathBuf,
    tracked: OnceLock<Option<Vec<PathBuf>>>,
}

impl WorkTree {
    /// Whether a file, or anything in a folder, is committed. `None` if Git cannot be asked.
    fn tracks(&self, path: &Path) -> Option<bool> {
        let sorted = || {
            let mut paths = git::tracked(&self.root, Path::new("."))?;
            paths.sort();
            Some(paths)
        };
        let tracked = self.tracked.get_or_init(sorted).as_ref()?;
        let first = tracked.partition_point(|file| file.as_path() < path);
        Some(tracked.get(first).is_some_and(|file| file.starts_with(path)))
    }
}

/// What holds for the entries of one folder.
#[derive(Clone, Default)]
pub(super) struct Rules {
    /// Outermost first.
    patterns: Vec<Arc<Gitignore>>,
    /// A pattern matches the folder itself, and so all that is in it.
    matches_all: bool,
    work_tree: Option<Arc<WorkTree>>,
}

impl Rules {
    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.patterns.iter().rev().map(|patterns| patterns.matched(path, is_folder));
        self.matches_all
            || (is_folder && path.ends_with(DEPENDENCIES))
            || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    /// Where Git cannot say what is committed, no ignore file is heeded, so that nothing passes unread.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let is_untracked = |tree: &Arc<WorkTree>| tree.tracks(path).map_or(path.ends_with(DEPENDENCIES), |is| !is);
        self.matches(path, is_folder) && self.work_tree.as_ref().is_none_or(is_untracked)
    }
}

/// As in Git, an ignore file that is a link is passed over, and so is a line that is no pattern.
fn patterns_in(folder: &Path) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for path in IGNORE_FILES.map(|name| folder.join(name)) {
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            let file = SourceFile::decode("", disk::read_regular(&path).unwrap_or_default(), Origin::Stream);
            file.text.lines().for_each(|line| _ = builder.add_line(None, line));
        }
    }
    builder.build().ok().filter(|patterns| !patterns.is_empty())
}

#[derive(Default)]
pub(super) struct Ignores(Mutex<FxHashMap<PathBuf, Arc<Rules>>>);

impl Ignores {
    /// Nothing above `root` counts, nor above a repository inside it.
    pub fn rules_in(&self, folder: &Path, root: &Path) -> Arc<Rules> {
        if let Some(known) = lock(&self.0).get(folder) {
            return Arc::clone(known);
        }
        let mut rules = Rules::default();
        if folder.join(".git").exists() {
            rules.work_tree = Some(Arc::new(WorkTree { root: folder.to_owned(), tracked: OnceLock::new() }));
        } else if let Some(parent) = folder.parent().filter(|parent| parent.starts_with(root)) {
            let outer = self.rules_in(parent, root);
            rules = Rules { matches_all: outer.matches(folder, true), ..Rules::clone(&outer) };
        }
        rules.patterns.extend(patterns_in(folder).map(Arc::new));
        Arc::clone(lock(&self.0).entry(folder.to_owned()).or_insert_with(|| Arc::new(rules)))
    }

    pub fn forget(&self) {
        lock(&self.0).clear();
    }
}
