//! The applications of a repository as they were read, which is what an analysis starts from.

mod application;
mod gap;

use std::sync::Arc;

pub use self::application::{Application, ContextObjects, Coverage, Destination, Grouping, RemoteChart};
pub use self::gap::Gap;
use crate::source_map::SourceMap;
use crate::span::InputError;
use crate::yaml::Tree;

/// All that was read.
#[derive(Clone, Default)]
pub struct Fleet {
    /// With distinct names, in order.
    pub applications: Vec<Application>,
    pub renderings: Vec<Arc<SourceMap>>,
    pub given: ContextObjects,
    /// For each entry of the settings' `clusters`, with `given` included.
    pub given_by_cluster: Vec<ContextObjects>,
    pub errors: Vec<InputError>,
    pub stats: InputStats,
}

impl Fleet {
    pub fn given_trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        std::iter::once(&self.given).chain(&self.given_by_cluster).flat_map(|given| {
            given.context.iter().chain(&given.snapshot).map(|resource| resource.tree()).chain(&given.documents)
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct InputStats {
    pub files: usize,
    /// Documents that are no manifests.
    pub passed_over: usize,
    /// What else the reader should know of what was left out.
    pub notices: Vec<String>,
}
