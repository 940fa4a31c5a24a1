//! The files that a directory source reads, and those that it rejects.
//!
//! Mirrors `findManifests` in `reposerver/repository/repository.go` of Argo CD 3.6.

use std::path::{Path, PathBuf};

use crate::argo::glob::glob_matches;
use crate::argo::{RenderError, Source, SourceFault, SourceType};
use crate::manifest::ManifestFile;
use crate::span::Location;
use crate::vfs::paths::{file_name, relative};
use crate::vfs::{FileType, Files};
use crate::yaml;

pub const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

pub fn is_jsonnet(path: &Path) -> bool {
    file_name(path).ends_with(".jsonnet")
}

/// Only in lower case.
pub fn has_known_extension(path: &Path) -> bool {
    [".yaml", ".yml", ".json", ".jsonnet"].iter().any(|extension| file_name(path).ends_with(extension))
}

/// In order, with links not followed.
pub fn chosen(files: &Files, source: Source<'_>, folder: &Path) -> Vec<(PathBuf, FileType)> {
    let option = |key: &str| source.option(SourceType::Directory, key);
    let [include, exclude] = ["include", "exclude"].map(|key| option(key).non_empty_str());
    let fits = |glob: &str, path: &Path| glob_matches(glob, &relative(folder, path));
    let takes_any_extension = option("disableExtensionFilter").is_true();
    let mut entries = files.contents(folder, option("recurse").is_true());
    entries.retain(|(path, kind)| {
        *kind != FileType::Folder
            && (takes_any_extension || has_known_extension(path))
            && !files.repository.is_excluded(path, false)
            && include.as_ref().is_none_or(|glob| fits(glob, path))
            && !exclude.as_ref().is_some_and(|glob| fits(glob, path))
    });
    entries
}

/// Argo CD's own test of whether a text is meant to be a manifest.
pub fn looks_like_manifest(text: &str) -> bool {
    ["apiVersion:", "kind:", "metadata:"].iter().all(|word| text.contains(word))
}

/// YAML that starts with something other than an object is passed over, unless it looks like a manifest.
pub fn rejection(manifest: &ManifestFile) -> Option<RenderError> {
    if manifest.others.is_empty() && manifest.broken.is_empty() && manifest.unreadable.is_empty() {
        return None;
    }
    let file = &manifest.file;
    let mut is_fatal = file.path.ends_with(".json") || looks_like_manifest(&file.text);
    for document in yaml::read(file) {
        let tree = match document.tree {
            Ok(tree) => tree,
            Err(error) => return is_fatal.then(|| SourceFault::unparsed(&file.path, &error)),
        };
        let (root, kind) = (tree.root(), tree.root().get("kind"));
        if root.at("apiVersion").text().starts_with("kustomize.config.k8s.io/") && kind.exists() {
            return Some(SourceFault::KustomizationAsObject(file.path.clone()).at(kind.location()));
        }
        if root.exists() && kind.non_empty_str().is_none() {
            let first_line = Location::line(file, file.position(root.range().start).line);
            return is_fatal.then(|| SourceFault::NoKind(file.path.clone()).at(first_line));
        }
        is_fatal |= root.exists();
    }
    None
}
