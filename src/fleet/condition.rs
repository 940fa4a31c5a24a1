//! What Argo CD will hold against an Application, apart from what its sync does.

use crate::argo::SourceFault;
use crate::argo::application_set::SetFault;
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
    Set(SetFault),
    InvalidSpec(SpecFault),
    /// With the project's name.
    Forbidden(String, Forbidden),
    /// The object that `related` points at is held by this other application too.
    Shared {
        other: String,
        object: Label,
        sharing: Sharing,
    },
    /// The `group/Kind` of the object that `related` points at, and the setting that drops it.
    Excluded(String, Exclusion),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SpecFault {
    NoRepository,
    NoPathOrChart,
    NoChartVersion,
    NameAndServer,
    NoDestination,
    /// The objects that have none.
    NoNamespace(Vec<String>),
    /// With the nearest project that is in sight.
    UnknownProject(String, Option<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Forbidden {
    Source(String),
    Destination {
        cluster: String,
        namespace: String,
    },
    /// A `group/Kind`, and its objects.
    Kind(String, Vec<Label>),
    Namespace(String, Vec<Label>),
    ManagedNamespace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    /// Each sync takes the object from the other.
    TakesOver,
    /// `FailOnSharedResource=true`.
    Fails,
    /// A CRD, which is not tracked, or a Namespace that both write alike.
    Harmless,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exclusion {
    Always,
    /// By the stock `argocd-cm`; and whether the version is known to have that.
    ByDefault(bool),
    /// By this key, written here.
    Stated(&'static str, Location),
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
    /// The kind's CRD is out of sight, so it may or may not have a namespace.
    Scope,
    /// The root chart is installed with values that are not in sight.
    RootValues,
    /// A person may have made it by hand.
    OutsideGit,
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

    pub fn with_related(self, label: Label) -> Self {
        Self { related: Some(label), ..self }
    }
}
