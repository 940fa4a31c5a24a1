//! Why a source yields no objects.

use std::fmt::{self, Display};

use thiserror::Error;

use crate::limits;
use crate::span::InputError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Helm,
    Kustomize,
    Kubectl,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::Kustomize => "kustomize",
            Self::Kubectl => "kubectl",
        }
    }
}

impl Display for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Error)]
pub enum RenderError {
    /// With the kind of file, and its path as written.
    #[error("{0} {1} is not in this repository")]
    MissingFile(&'static str, String),
    #[error("{0} {1} leads out of the repository, and is refused")]
    Outside(&'static str, String),
    #[error("{file} names {name}, which does not exist")]
    MissingEntry { file: String, name: String },
    #[error("the dependency at {0} does not exist")]
    MissingDependency(String),
    #[error("{0} has no kustomization")]
    NoKustomization(String),
    #[error("the kustomization in {0} includes itself")]
    Cycle(String),
    #[error("synclint does not know the key `{0}` of a kustomization")]
    UnknownKey(String),
    #[error("{0}")]
    Unparsed(InputError),
    #[error("{tool} failed: {message}")]
    ToolFailed { tool: Tool, message: String },

    #[error("rendering is turned off")]
    TurnedOff,
    #[error("it is not rendered yet")]
    NotYet,
    #[error("helm is not on the PATH")]
    NoHelm,
    #[error("neither kustomize nor kubectl is on the PATH")]
    NoKustomize,
    #[error(transparent)]
    PastLimit(#[from] Limit),
    /// What could not be done, and the system's words.
    #[error("cannot {0}: {1}")]
    Io(String, String),
    #[error("{}", .0.message)]
    Unreadable(InputError),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Limit {
    #[error("it is past the limit of {} files for one render", limits::RENDER_FILES)]
    Files,
    #[error("it is past the limit of {} MiB of files for one render", limits::RENDER_BYTES >> 20)]
    Bytes,
    #[error("its dependencies are nested past the limit of {}", limits::APPLICATION_DEPTH)]
    Dependencies,
    #[error("{0} wrote past the limit of {mib} MiB", mib = limits::FILE_BYTES >> 20)]
    Output(Tool),
    #[error("{0} was stopped at the time limit of {1} s")]
    Time(Tool, u64),
    #[error("{0} ran out of memory; its limit is {gib} GiB", gib = limits::RENDER_MEMORY >> 30)]
    Memory(Tool),
}
