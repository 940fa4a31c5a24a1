//! What a run looks at, and the means to read it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::progress::Progress;
use crate::config::Settings;
use crate::manifest::ManifestFile;
use crate::render::Renderer;
use crate::sources::Sources;
use crate::vfs::{FileList, Files, NamedBy};

pub struct Scope<'a> {
    pub files: &'a Files,
    /// The paths that were named, and the files that they stand for.
    pub arguments: &'a [PathBuf],
    pub listing: &'a FileList,
    pub stdin: Option<&'a Arc<ManifestFile>>,
    pub settings: &'a Settings,
    pub named_in_settings: &'a NamedBy,
    pub sources: Sources<'a>,
    pub renderer: &'a Renderer,
    pub progress: &'a Progress,
}

impl Scope<'_> {
    pub(super) fn name_of(&self, path: &Path) -> String {
        self.files.repository.name_of(path)
    }
}
