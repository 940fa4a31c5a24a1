//! A temporary folder that holds only files which were checked to be in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::limits;
use crate::workspace::Workspace;
use crate::workspace::disk::reason;
use crate::workspace::paths::{parent, resolved};

/// Links can make a small tree endless.
const MOST_FILES: usize = 20_000;

pub(super) struct Stage<'a> {
    pub workspace: &'a Workspace,
    _folder: TempDir,
    pub root: PathBuf,
    pub copied: Vec<PathBuf>,
}

impl<'a> Stage<'a> {
    pub fn new(workspace: &'a Workspace) -> Result<Self, String> {
        let cannot = |error: std::io::Error| format!("cannot make a temporary folder: {}", reason(&error));
        let folder = tempfile::Builder::new().prefix("synclint").tempdir().map_err(cannot)?;
        Ok(Self { workspace, root: resolved(folder.path()).map_err(cannot)?, _folder: folder, copied: Vec::new() })
    }

    /// Where a path of the repository has its copy.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.root.join("repository").join(path.strip_prefix(&self.workspace.project.root).unwrap_or(Path::new("")))
    }

    pub fn write(&self, to: &Path, content: &str) -> Result<(), String> {
        fs::create_dir_all(parent(to))
            .and_then(|()| fs::write(to, content))
            .map_err(|error| format!("cannot write a temporary file: {}", reason(&error)))
    }

    /// `from` has been through `Project::reach`.
    pub fn copy(&mut self, from: &Path, to: &Path) -> Result<(), String> {
        let name = self.workspace.project.name_of(from);
        if self.copied.len() >= MOST_FILES {
            return Err(format!("it is past the limit of {MOST_FILES} files for one render"));
        }
        self.copied.push(from.to_owned());
        if let Some(file) = self.workspace.files.replacement(from) {
            return self.write(to, &file.text);
        }
        if !from.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= limits::FILE_BYTES) {
            return Err(format!("{name} is not a regular file within the limit of {} MiB", limits::FILE_BYTES >> 20));
        }
        fs::create_dir_all(parent(to))
            .and_then(|()| fs::write(to, fs::read(from)?))
            .map_err(|error| format!("cannot copy {name}: {}", reason(&error)))
    }

    /// A tool's message, without the temporary paths that would differ from run to run.
    pub fn without_paths(&self, message: &str) -> String {
        let root = self.root.to_string_lossy();
        message.replace(&format!("{root}/repository/"), "").replace(&format!("{root}/"), "").replace(&*root, "")
    }
}
