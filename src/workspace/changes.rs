//! The files that a change touches. Texts are compared here, since `git diff` would run the clone's filters.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use super::Workspace;
use crate::fleet::{Fleet, Hunk};
use crate::render::directory::looks_like_manifest;
use crate::span::{Encoding, Location, SourceFile};
use crate::vfs::paths::{file_name, parent};
use crate::vfs::{CHART, Files, KUSTOMIZATIONS};

/// Other YAML, such as that of CI, is no concern of Argo CD.
fn is_for_argo_cd(files: &Files, path: &Path) -> bool {
    let is_beside = |names: &[&str]| files.child_named(parent(path), names).is_some();
    is_beside(&KUSTOMIZATIONS)
        || is_beside(&[CHART])
        || file_name(path).contains("values")
        || files.text(path).is_ok_and(|file| looks_like_manifest(&file.text))
}

/// For each file that differs, among those that applications are read from and the YAML that was listed.
pub fn hunks(now: &Workspace, fleet: &Fleet, before: &Workspace) -> FxHashMap<PathBuf, Vec<Hunk>> {
    let read = fleet.applications.iter().flat_map(|application| &application.files);
    let paths: FxHashSet<&PathBuf> = read.chain(now.listing.files.iter().map(|file| &file.path)).collect();
    let of_file = |path: &PathBuf| {
        let text = |workspace: &Workspace| workspace.files.text(&workspace.files.reach_file(path).ok()?).ok();
        let (new, old) = (text(now).filter(|file| file.encoding != Encoding::Damaged)?, text(before));
        let old = old.as_ref().map_or("", |file| &file.text);
        (old != new.text && !old.lines().eq(new.text.lines())).then(|| (path.clone(), differing(old, &new)))
    };
    paths.into_par_iter().filter_map(of_file).collect()
}

fn differing(old: &str, new: &Arc<SourceFile>) -> Vec<Hunk> {
    let [before, after] = [old, &new.text].map(|text| Vec::from_iter(text.lines()));
    let deadline = Instant::now() + Duration::from_millis(200);
    let operations = capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(deadline));
    let changed = operations.iter().map(DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let start = |line: usize| new.line_range(line + 1).start;
    let hunk = |(_, removed, added): (_, Range<usize>, Range<usize>)| Hunk {
        added: Location::new(new, start(added.start)..start(added.end)),
        removed: before[removed].join("\n"),
    };
    changed.map(hunk).collect()
}

/// The changed files that no application was read from, by their names and in order.
pub fn unread(now: &Workspace, fleet: &Fleet, hunks: &FxHashMap<PathBuf, Vec<Hunk>>) -> Vec<String> {
    let objects = fleet.applications.iter().flat_map(|application| &application.resources).map(|one| one.tree());
    let trees = objects.chain(fleet.given_trees()).chain(fleet.applications.iter().flat_map(|one| &one.documents));
    let read = trees.filter_map(|tree| tree.file.disk_path()).chain(&fleet.read_files);
    let read: FxHashSet<&Path> = read.map(AsRef::as_ref).collect();
    let changed = now.listing.files.iter().map(|file| file.path.as_path()).filter(|path| hunks.contains_key(*path));
    let unread = changed.filter(|path| !read.contains(path) && is_for_argo_cd(&now.files, path));
    unread.map(|path| now.files.repository.display(path)).collect()
}
