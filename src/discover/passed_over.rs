//! Manifests that stand in the folder of a directory source, and that it does not read.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::loaded::{Loaded, UnreadFiles};
use super::skipped;
use crate::argo::{Source, SourceType};
use crate::fleet::{Condition, ConditionCause, Doubt, PassedOver, Unread};
use crate::manifest::Label;
use crate::render::directory::{self, has_known_extension};
use crate::span::Location;
use crate::vfs::paths::{file_name, parent, relative};
use crate::vfs::{CHART, FileType, Files, KUSTOMIZATIONS};

/// So many entries below one source are looked at.
const SAMPLE: usize = 200;

/// Beside objects that are read, only plain manifests in sub-folders are a sign of a mistake.
pub(super) fn find(
    files: &Files,
    source: Source<'_>,
    folder: &Path,
    is_empty: bool,
) -> Vec<(PathBuf, Unread, Location)> {
    let option = |key: &str| source.option(SourceType::Directory, key);
    let (recurses, has_globs) = (option("recurse").is_true(), option("include").exists() || option("exclude").exists());
    if !is_empty && (recurses || has_globs || option("recurse").exists()) {
        return Vec::new();
    }
    let is_apart = |inner: &Path| {
        let is_rendered = files.child_named(inner, &[&KUSTOMIZATIONS[..], &[CHART]].concat()).is_some();
        is_rendered || skipped::is_side_name(file_name(inner))
    };
    let (mut open, mut found, mut seen) = (vec![folder.to_owned()], Vec::new(), 0);
    while let Some(inner) = open.pop() {
        for (path, kind) in files.children(&inner).iter().take(SAMPLE.saturating_sub(seen)) {
            seen += 1;
            let why = match kind {
                _ if files.is_ignored(path, *kind) || files.repository.is_excluded(path, false) => continue,
                FileType::Folder => {
                    open.extend((is_empty || !is_apart(path)).then(|| path.clone()));
                    continue;
                }
                FileType::File if has_known_extension(path) && inner != folder && !recurses => Unread::InSubFolder,
                FileType::File if has_known_extension(path) && is_empty && has_globs => Unread::LeftOutByGlobs,
                FileType::File if !has_known_extension(path) && is_empty && is_yaml_like(path) => {
                    Unread::OtherExtension
                }
                _ => continue,
            };
            found.extend(first_kind(files, path).map(|location| (path.clone(), why, location)));
        }
    }
    found.sort_by(|one, other| one.0.cmp(&other.0));
    found
}

/// Prose that quotes a manifest is none.
fn is_yaml_like(path: &Path) -> bool {
    ![".md", ".mdx", ".rst", ".adoc", ".sh", ".py", ".html"].iter().any(|end| file_name(path).ends_with(end))
}

fn first_kind(files: &Files, path: &Path) -> Option<Location> {
    let file = files.text(path).ok().filter(|file| directory::looks_like_manifest(&file.text))?;
    let line = file.text.lines().position(|line| line.starts_with("kind:"))?;
    (!file.text.contains(directory::SKIP_MARKER)).then(|| Location::line(&file, line + 1))
}

/// `deployed` has every file and folder that any application is made from.
pub(super) fn conditions(loaded: &Loaded, deployed: &FxHashSet<&Path>, is_complete: bool) -> Vec<Condition> {
    let is_all = loaded.application.resources.is_empty() && loaded.application.gaps.is_empty();
    let condition = |UnreadFiles { field, folder, files }: &UnreadFiles| {
        let is_left = |path: &Path| is_all || !(deployed.contains(path) || deployed.contains(parent(path)));
        let left: Vec<_> = files.iter().filter(|(path, ..)| is_left(path)).collect();
        let (_, why, location) = left.first()?;
        let files = left.iter().map(|(path, ..)| relative(folder, path)).collect();
        Some(Condition {
            related: Some(Label { location: location.clone(), message: String::new(), resource: None }),
            doubt: (!is_all && !is_complete).then_some(Doubt::UnreadApplications),
            ..Condition::new(ConditionCause::PassedOver(PassedOver { why: *why, files, is_all }), field.clone())
        })
    };
    loaded.passed_over.iter().filter_map(condition).collect()
}
