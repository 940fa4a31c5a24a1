//! Paths that are named, and how far a pull request may have chosen where they lead.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::{absolute, display_path, parent, resolved};
use super::repository::{git_root, is_inside};
use super::{disk, git};
use crate::span::{InputError, Origin, SourceFile};

#[derive(Clone, Debug)]
pub enum NamedBy {
    /// The command line, or the settings that `--config` names.
    User,
    /// Settings that were found in the repository with this root.
    FoundSettings(PathBuf),
}

impl NamedBy {
    /// Whether a file's text must not be shown.
    pub(super) fn withholds(&self, path: &Path) -> bool {
        let leads_out = |root: &Path| !is_inside(root, &resolved(path).unwrap_or_else(|_| absolute(root, path)));
        matches!(self, Self::FoundSettings(root) if leads_out(root))
    }

    /// Reads a file of the work tree.
    pub fn read(&self, cwd: &Path, path: &Path) -> Result<Arc<SourceFile>, InputError> {
        let name = display_path(cwd, path);
        if matches!(self, Self::User) {
            return refuse_committed_link(cwd, path).and_then(|()| disk::read_file(path, name));
        }
        let bytes = disk::read_regular(path).map_err(|error| disk::unreadable(&name, &error))?;
        let origin =
            if self.withholds(path) { Origin::Withheld(path.to_owned()) } else { Origin::File(path.to_owned()) };
        Ok(SourceFile::decode(name, bytes, origin))
    }
}

/// The links on the way to a path, each by its real folder and its own name.
pub(super) fn links_on(path: &Path) -> impl Iterator<Item = PathBuf> {
    let links = path.ancestors().filter(|step| step.is_symlink());
    links.filter_map(|link| Some(resolved(parent(link)).ok()?.join(link.file_name()?)))
}

pub(super) fn leads_out_of(root: &Path, link: &Path) -> bool {
    !resolved(link).is_ok_and(|target| is_inside(root, &target))
}

/// The user named the path, but a link on it that is committed is the repository's choice.
pub fn refuse_committed_link(cwd: &Path, path: &Path) -> Result<(), InputError> {
    let is_committed = |root: &Path, link: &Path| git::tracked(root, link).is_none_or(|files| !files.is_empty());
    let escapes = |link: &PathBuf| {
        git_root(parent(link)).is_some_and(|root| leads_out_of(root, link) && is_committed(root, link))
    };
    // `..` is taken both as the system takes it, and as synclint does.
    let ways = [cwd.join(path), absolute(cwd, path)];
    match ways.iter().flat_map(|way| links_on(way)).find(escapes) {
        Some(link) => Err(link_out(cwd, &link)),
        None => Ok(()),
    }
}

pub(super) fn link_out(cwd: &Path, link: &Path) -> InputError {
    let name = display_path(cwd, link);
    InputError::new(format!("{name} is a link out of the repository, and is not followed; name its target instead"))
}
