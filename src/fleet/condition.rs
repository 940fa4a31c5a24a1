//! What Argo CD will hold against an Application, apart from what its sync does.

use crate::argo::SourceFault;
use crate::manifest::Label;
use crate::span::Location;

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub cause: ConditionCause,
    /// The field of the Application; or, where there is none, of the kustomization or chart.
    pub location: Location,
    /// The other party.
    pub related: Option<Label>,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConditionCause {
    BrokenSource(SourceFault),
    PassedOver(PassedOver),
}

/// Why a condition may not come to pass.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// This address is only taken to mean the repository.
    Repository(String),
    /// No Application names the kustomization or chart, so its options are not known.
    NoApplication,
    /// Not every Application could be followed.
    UnreadApplications,
}

/// Manifests in the folder of a directory source that it does not read.
#[derive(Clone, Debug, PartialEq)]
pub struct PassedOver {
    pub why: Unread,
    /// From the source's folder.
    pub files: Vec<String>,
    /// The application yields no object at all.
    pub is_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    InSubFolder,
    OtherExtension,
    LeftOutByGlobs,
}

impl Condition {
    pub fn new(cause: ConditionCause, location: Location) -> Self {
        Self { cause, location, related: None, doubt: None }
    }
}
