//! What a render gives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::argo::RenderError;
use crate::fleet::{Gap, RemoteChart};
use crate::source_map::SourceMap;
use crate::span::InputError;
use crate::vfs::CHART;
use crate::vfs::paths::parent;

/// A tool's output with its sources; `None` if all that it could build was left out.
pub type Rendered = Option<Arc<SourceMap>>;

pub struct Outcome {
    pub result: Result<Rendered, RenderError>,
    pub notes: Notes,
}

/// What was learned in copying the files, which holds whether or not the tool then succeeds.
#[derive(Default)]
pub struct Notes {
    /// What was left out.
    pub gaps: Vec<Gap>,
    pub charts: Vec<RemoteChart>,
    /// Broken manifests among the sources.
    pub errors: Vec<InputError>,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
}

impl Notes {
    /// A new file counts if it stands beside one that was read, or anywhere in a chart.
    pub fn depends_on(&self, path: &Path) -> bool {
        let folder = parent(path);
        self.inputs
            .iter()
            .any(|input| parent(input) == folder || (input.ends_with(CHART) && path.starts_with(parent(input))))
    }
}
