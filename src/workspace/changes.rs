//! The files that a change touches, and that no application was read from.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::Workspace;
use crate::fleet::Fleet;
use crate::render::directory::looks_like_manifest;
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

/// By their names, in order. Texts are compared here, since `git diff` would run the clone's filters.
pub fn unread(now: &Workspace, fleet: &Fleet, before: &Workspace) -> Vec<String> {
    let objects = fleet.applications.iter().flat_map(|application| &application.resources).map(|one| one.tree());
    let trees = objects.chain(fleet.given_trees()).chain(fleet.applications.iter().flat_map(|one| &one.documents));
    let read = trees.filter_map(|tree| tree.file.disk_path()).chain(&fleet.read_files);
    let read: FxHashSet<&Path> = read.map(AsRef::as_ref).collect();
    let is_changed = |path: &Path| {
        let text = |workspace: &Workspace| workspace.files.text(&workspace.files.reach_file(path).ok()?).ok();
        text(now).zip(text(before)).is_none_or(|(now, before)| !now.text.lines().eq(before.text.lines()))
    };
    let paths = now.listing.files.iter().map(|file| file.path.as_path());
    let unread = paths.filter(|path| !read.contains(path) && is_for_argo_cd(&now.files, path) && is_changed(path));
    unread.map(|path| now.files.repository.display(path)).collect()
}
