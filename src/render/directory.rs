//! The files that a directory source reads.
//!
//! Mirrors `findManifests` in `reposerver/repository/repository.go` of Argo CD 3.6.

use std::path::{Path, PathBuf};

use crate::argo::{Source, SourceType};
use crate::health::keys::glob_matches;
use crate::vfs::paths::{file_name, relative};
use crate::vfs::{FileType, Files, has_manifest_extension};

pub const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

pub fn is_jsonnet(path: &Path) -> bool {
    file_name(path).ends_with(".jsonnet")
}

/// In order, with links not followed.
pub fn chosen(files: &Files, source: Source<'_>, folder: &Path) -> Vec<(PathBuf, FileType)> {
    let options = source.block(SourceType::Directory);
    let (include, exclude) = (options.get("include").text(), options.get("exclude").text());
    let fits_globs = |path: &Path| {
        let name = relative(folder, path);
        (include.is_empty() || glob_matches(&include, &name)) && !glob_matches(&exclude, &name)
    };
    let mut entries = files.contents(folder, options.get("recurse").is_true());
    entries.retain(|(path, kind)| {
        *kind != FileType::Folder
            && (is_jsonnet(path) || has_manifest_extension(path))
            && !files.repository.is_excluded(path, false)
            && ((include.is_empty() && exclude.is_empty()) || fits_globs(path))
    });
    entries
}
