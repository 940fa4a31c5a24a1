//! A temporary folder that holds only files which were checked to be in the repository.

use std::path::{Path, PathBuf};

use crate::argo::{Limit, RenderError};
use crate::limits;
use crate::vfs::temporary::TemporaryFolder;
use crate::vfs::{Files, io_message};

pub(super) struct StagingDir<'a> {
    pub files: &'a Files,
    pub folder: TemporaryFolder,
    pub copied: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
}

impl<'a> StagingDir<'a> {
    pub fn new(files: &'a Files) -> Result<Self, RenderError> {
        let folder = TemporaryFolder::new()
            .map_err(|error| RenderError::Io("make a temporary folder".to_owned(), io_message(&error)))?;
        Ok(Self { files, folder, copied: Vec::new(), entries: 0, bytes: 0 })
    }

    pub fn root(&self) -> &Path {
        &self.folder.path
    }

    /// Where a path of the repository has its copy.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let inner = path.strip_prefix(&self.files.repository.root).unwrap_or(Path::new(""));
        self.root().join("repository").join(inner)
    }

    pub fn write(&self, to: &Path, content: &str) -> Result<(), RenderError> {
        let written = self.folder.write(to, content.as_bytes());
        written.map_err(|error| RenderError::Io("write a temporary file".to_owned(), io_message(&error)))
    }

    /// Counts a file, folder or link that is met, whether or not anything is copied for it.
    pub fn count_entry(&mut self) -> Result<(), RenderError> {
        self.entries += 1;
        if self.entries > limits::RENDER_FILES { Err(Limit::Files.into()) } else { Ok(()) }
    }

    /// `from` has been through `Files::reach`.
    pub fn copy(&mut self, from: &Path, to: &Path) -> Result<(), RenderError> {
        let files = self.files;
        let cannot = |error| RenderError::Io(format!("copy {}", files.repository.name_of(from)), io_message(&error));
        self.copied.push(from.to_owned());
        let bytes = files.bytes(from).map_err(cannot)?;
        self.bytes += bytes.len() as u64;
        if self.bytes > limits::RENDER_BYTES {
            return Err(Limit::Bytes.into());
        }
        self.folder.write(to, &bytes).map_err(cannot)
    }

    /// A tool's message, without the temporary paths that would differ from run to run.
    pub fn without_paths(&self, message: &str) -> String {
        let root = self.root().to_string_lossy();
        message.replace(&format!("{root}/repository/"), "").replace(&format!("{root}/"), "").replace(&*root, "")
    }
}
