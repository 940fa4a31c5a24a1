//! Which folder of this repository, if any, an Application's source points at.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Workspace;
use crate::argo::json::text;
use crate::text::is_placeholder;
use crate::vfs::paths::file_name;
use crate::vfs::{Unreachable, git};

/// A URL that a tool replaces when it makes a repository from this one.
pub(super) fn is_stand_in(url: &str) -> bool {
    is_placeholder(url) || url.starts_with("cnoe://")
}

pub(super) fn repository_name(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default()
}

impl Workspace {
    /// The folders that the paths in Applications may start from.
    pub(super) fn bases(&self) -> impl Iterator<Item = &Path> {
        let named = self.project.arguments.iter().take(8).flat_map(|path| path.ancestors()).filter(|folder| {
            folder.starts_with(&self.project.repository.root) && *folder != self.project.repository.root
        });
        std::iter::once(self.project.repository.root.as_path()).chain(named)
    }

    fn is_this_repository(&self, url: &str) -> bool {
        let repository = &self.files.repository;
        let ask = || if repository.is_git { git::remotes(&repository.root) } else { Vec::new() };
        let mut remotes = self.remotes.get_or_init(ask).iter().map(|url| repository_name(url)).peekable();
        remotes.peek().is_none()
            || remotes
                .chain([file_name(&self.project.repository.root)])
                .any(|name| name.eq_ignore_ascii_case(repository_name(url)))
    }

    /// The folder that a source points at, with the folder that stands for the repository's root.
    ///
    /// A `repoURL` seldom equals the remote, so a path that exists is taken as proof; `.` always exists.
    pub(super) fn locate(&self, source: &Value, home: &Path) -> Result<(PathBuf, &Path), String> {
        let (url, path) = (text(&source["repoURL"]), text(&source["path"]).trim_start_matches("./").trim_matches('/'));
        let elsewhere = || format!("the path `{path}` of {url} is not in this repository");
        if matches!(path, "" | ".") && !self.is_this_repository(url) && !is_stand_in(url) {
            return Err(format!("{url} is another repository"));
        }
        let is_stand_in = is_stand_in(url);
        for base in self.bases().filter(|_| !is_stand_in || !matches!(path, "" | ".")) {
            match self.files.reach_folder(&base.join(path)) {
                Ok(folder) => return Ok((folder, base)),
                Err(Unreachable::Outside) => {
                    return Err(format!("the path `{path}` leads out of the repository, and is refused"));
                }
                _ => {}
            }
        }
        // In a template for a repository, files are yet to be moved; the end of the path still holds.
        let written = format!("{}/{path}", url.strip_prefix("cnoe://").unwrap_or_default());
        let parts: Vec<&str> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let known = parts.iter().rposition(|part| part.contains(['<', '$'])).map_or(0, |last| last + 1);
        let endings = (known..parts.len().max(known + 1)).map(|start| parts[start..].join("/")).filter(|_| is_stand_in);
        let mut nearby = endings.flat_map(|ending| home.ancestors().map(move |folder| folder.join(&ending)));
        nearby
            .find_map(|folder| self.files.reach_folder(&folder).ok())
            .map(|folder| (folder, self.project.repository.root.as_path()))
            .ok_or_else(elsewhere)
    }
}
