//! A temporary folder that holds only files which were checked to be in the repository.

use std::path::{Path, PathBuf};

use crate::limits;
use crate::vfs::io_message;
use crate::vfs::temporary::TemporaryFolder;
use crate::workspace::Workspace;

pub(super) struct Stage<'a> {
    pub workspace: &'a Workspace,
    pub folder: TemporaryFolder,
    pub copied: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
}

impl<'a> Stage<'a> {
    pub fn new(workspace: &'a Workspace) -> Result<Self, String> {
        let folder = TemporaryFolder::new()
            .map_err(|error| format!("cannot make a temporary folder: {}", io_message(&error)))?;
        Ok(Self { workspace, folder, copied: Vec::new(), entries: 0, bytes: 0 })
    }

    pub fn root(&self) -> &Path {
        &self.folder.path
    }

    /// Where a path of the repository has its copy.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let inner = path.strip_prefix(&self.workspace.files.repository.root).unwrap_or(Path::new(""));
        self.root().join("repository").join(inner)
    }

    pub fn write(&self, to: &Path, content: &str) -> Result<(), String> {
        let written = self.folder.write(to, content.as_bytes());
        written.map_err(|error| format!("cannot write a temporary file: {}", io_message(&error)))
    }

    /// Counts a file, folder or link that is met, whether or not anything is copied for it.
    pub fn count_entry(&mut self) -> Result<(), String> {
        self.entries += 1;
        match self.entries > limits::RENDER_FILES {
            true => Err(format!("it is past the limit of {} files for one render", limits::RENDER_FILES)),
            false => Ok(()),
        }
    }

    /// `from` has been through `Files::reach`.
    pub fn copy(&mut self, from: &Path, to: &Path) -> Result<(), String> {
        let files = &self.workspace.files;
        let cannot = |error| format!("cannot copy {}: {}", files.repository.name_of(from), io_message(&error));
        self.copied.push(from.to_owned());
        let bytes = files.bytes(from).map_err(cannot)?;
        self.bytes += bytes.len() as u64;
        if self.bytes > limits::RENDER_BYTES {
            return Err(format!("it is past the limit of {} MiB of files for one render", limits::RENDER_BYTES >> 20));
        }
        self.folder.write(to, &bytes).map_err(cannot)
    }

    /// A tool's message, without the temporary paths that would differ from run to run.
    pub fn without_paths(&self, message: &str) -> String {
        let root = self.root().to_string_lossy();
        message.replace(&format!("{root}/repository/"), "").replace(&format!("{root}/"), "").replace(&*root, "")
    }
}
