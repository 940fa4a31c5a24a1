//! From the address and path of a source to a folder of files, or to the reason why it is not here.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::argo::{RenderError, Source};
use crate::fleet::Gap;
use crate::text::is_placeholder;
use crate::vfs::paths::file_name;
use crate::vfs::{Files, Unreachable, git};

/// A URL that a tool replaces when it makes a repository from this one.
pub fn is_placeholder_url(url: &str) -> bool {
    is_placeholder(url) || url.starts_with("cnoe://")
}

pub fn repository_name(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default()
}

/// What Git has said of the clone. An editor keeps it, so that a keystroke starts no program.
#[derive(Clone, Default)]
pub struct Clones {
    remotes: OnceLock<Vec<String>>,
}

pub struct Sources<'a> {
    pub files: &'a Files,
    /// The paths that the user named.
    pub arguments: &'a [PathBuf],
    pub clones: &'a Clones,
}

/// The folder that a source points at.
pub struct SourceFolder<'a> {
    pub path: PathBuf,
    /// The folder that stands for the repository's root.
    pub base: &'a Path,
}

impl Sources<'_> {
    /// The folders that the paths in Applications may start from.
    pub fn bases(&self) -> impl Iterator<Item = &Path> {
        let root = self.files.repository.root.as_path();
        let named = self.arguments.iter().take(8).flat_map(|path| path.ancestors());
        std::iter::once(root).chain(named.filter(move |folder| folder.starts_with(root) && *folder != root))
    }

    pub fn is_this_repository(&self, url: &str) -> bool {
        let repository = &self.files.repository;
        let ask = || if repository.is_git { git::remotes(&repository.root) } else { Vec::new() };
        let mut remotes = self.clones.remotes.get_or_init(ask).iter().map(|url| repository_name(url)).peekable();
        remotes.peek().is_none()
            || remotes.chain([file_name(&repository.root)]).any(|name| name.eq_ignore_ascii_case(repository_name(url)))
    }

    /// A `repoURL` seldom equals the remote, so a path that exists is taken as proof; `.` always exists.
    pub fn locate(&self, source: Source<'_>, defined_in: &Path) -> Result<SourceFolder<'_>, Gap> {
        let (url, path) = (source.repo_url(), source.path());
        let path = path.trim_start_matches("./").trim_matches('/');
        let (is_root, is_placeholder) = (matches!(path, "" | "."), is_placeholder_url(&url));
        if is_root && !is_placeholder && !self.is_this_repository(&url) {
            return Err(Gap::OtherRepository(url.into_owned()));
        }
        for base in self.bases().filter(|_| !is_placeholder || !is_root) {
            match self.files.reach_folder(&base.join(path)) {
                Ok(path) => return Ok(SourceFolder { path, base }),
                Err(Unreachable::Outside) => return Err(RenderError::Outside("the path", format!("`{path}`")).into()),
                Err(Unreachable::Absent) => {}
            }
        }
        match is_placeholder.then(|| self.nearby(&url, path, defined_in)).flatten() {
            Some(path) => Ok(SourceFolder { path, base: &self.files.repository.root }),
            None => Err(Gap::PathNotHere { path: path.to_owned(), url: url.into_owned() }),
        }
    }

    /// In a template for a repository, files are yet to be moved; the end of the path still holds.
    fn nearby(&self, url: &str, path: &str, defined_in: &Path) -> Option<PathBuf> {
        let written = format!("{}/{path}", url.strip_prefix("cnoe://").unwrap_or_default());
        let parts: Vec<&str> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let known = parts.iter().rposition(|part| part.contains(['<', '$'])).map_or(0, |last| last + 1);
        let endings = (known..parts.len().max(known + 1)).map(|start| parts[start..].join("/"));
        let mut nearby = endings.flat_map(|ending| defined_in.ancestors().map(move |folder| folder.join(&ending)));
        nearby.find_map(|folder| self.files.reach_folder(&folder).ok())
    }
}
