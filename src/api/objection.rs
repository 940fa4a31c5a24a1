//! What the API server or kubectl has against an object.

use std::borrow::Cow;

use crate::knowledge::KubeVersion;
use crate::manifest::Resource;
use crate::text;
use crate::yaml::{Node, Segment};

#[derive(Clone)]
pub struct Objection<'a> {
    /// The value at fault; for a field that is missing, the map that lacks it.
    pub field: Node<'a>,
    pub error: FieldError<'a>,
    pub response: Response,
    /// `None` if it is certain.
    pub doubt: Option<Doubt>,
    /// How many fields have this very value, through aliases, and are at fault for it.
    pub uses: usize,
    /// The part of a CRD that says so.
    pub schema: Option<Node<'a>>,
}

impl Objection<'_> {
    pub fn is_of_type(&self) -> bool {
        matches!(self.error, FieldError::WrongType(_))
    }

    /// One value has one objection, but a map has one for each field that it lacks and each rule that it breaks.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.field.index() == other.field.index() && self.error.detail() == other.error.detail()
    }

    /// Whether the value, or a part of one that a rule reads, is still to be filled in by another tool.
    pub fn rests_on_placeholder(&self) -> bool {
        self.rests_on(text::is_placeholder)
    }

    pub(super) fn rests_on(&self, is_sought: fn(&str) -> bool) -> bool {
        let mut is_found = is_sought(&self.field.text());
        match self.error {
            FieldError::WrongType(_) | FieldError::Invalid(_) => {}
            FieldError::BreaksRule { .. } => self.field.walk(&mut |_, part| is_found |= is_sought(&part.text())),
            _ => return false,
        }
        is_found
    }

    /// The way to the field. For one that an alias brings, that is the way to its anchor.
    pub fn path(&self, resource: &Resource) -> Vec<Segment> {
        resource.root().path_to(self.field)
    }
}

#[derive(Clone)]
pub enum FieldError<'a> {
    WrongType(Expected),
    /// A value of the object's annotations, or of its pods', that is no string.
    AnnotationType,
    /// Completes "the field ...", as in "must be 1 to 65535". It quotes no value of a Secret.
    Invalid(Cow<'static, str>),
    Required {
        /// A path with dots.
        name: Cow<'a, str>,
        /// Completes "it is required ...", or is empty.
        when: &'static str,
    },
    Duplicate {
        first: Node<'a>,
        /// Client-side apply would take it.
        only_server_side: bool,
    },
    /// Only one of it and this other field may be set.
    Conflict(Node<'a>),
    /// A Deployment's `progressDeadlineSeconds` is not above its `minReadySeconds`.
    DeadlineTooLow {
        deadline: i64,
        min_ready: i64,
    },
    /// A CEL rule of the CRD does not hold.
    BreaksRule {
        source: Cow<'a, str>,
        message: String,
        /// Why it could not be evaluated, which the server takes for a refusal.
        failure: Option<String>,
    },
    /// A pattern or rule of the schema is past what is modelled, or past the limit on steps. It is no finding.
    Undecided,
    /// It has `generateName` or an empty name, and `kubectl apply` needs a name.
    NoName,
    UnknownField(Hint<'a>),
    NotServed(NotServed<'a>),
    TooLarge {
        part: Part,
        bytes: usize,
        limit: usize,
    },
}

impl FieldError<'_> {
    /// What tells it from others that the same value can have.
    fn detail(&self) -> Option<&str> {
        match self {
            Self::Required { name: detail, .. } | Self::BreaksRule { source: detail, .. } => Some(detail),
            Self::Undecided => Some(""),
            _ => None,
        }
    }
}

/// What kubectl or the server does about it. The order is that of a sync.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// Argo CD's dry run stops the sync before anything is applied.
    RefusedInDryRun,
    RefusedOnApply,
    /// The workload is stored, and its pods are refused.
    PodsRefused,
    /// The object is stored without the field.
    Dropped,
    /// The object is stored as it is. A later Kubernetes will refuse it.
    Deprecated,
}

/// Why an objection may not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The value is a placeholder such as `${NAME}`, which another tool may fill in first.
    Placeholder,
    /// The object is written for a plugin, which decrypts it or fills it in.
    Plugin,
    /// It depends on the version of Kubernetes or on the server's flags, and no version is stated.
    KubeVersion,
    /// The CRD in sight may not be the one that the cluster has.
    Schema,
    /// The manifest may only patch an object that has the rest.
    Patch,
    /// Server-side apply cuts a number to 32 bits, and validates what is left.
    Wraps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Boolean,
    Int32,
    Integer,
    Number,
    Text,
    IntegerOrText,
    Quantity,
    List,
    Map,
}

impl Expected {
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "a boolean",
            Self::Int32 => "a 32-bit integer",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::Text => "a string",
            Self::IntegerOrText => "an integer or a string",
            Self::Quantity => "a number or a string",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }
}

/// What may have been meant by a field that the schema lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint<'a> {
    None,
    Misspelt(Cow<'a, str>),
    /// The path of a map that has such a field, as `spec.containers[]`. It is empty for the object itself.
    Misplaced(String),
    /// The first Kubernetes that has it.
    Since(KubeVersion),
}

impl<'a> Hint<'a> {
    /// The field that `name` misspells by at most so many edits, and by fewer if it is short. Case is no edit.
    pub(super) fn nearest(name: &str, fields: impl Iterator<Item = Cow<'a, str>>, edits: usize) -> Option<Self> {
        let fields: Vec<_> = fields.collect();
        let meant = text::nearest(name, fields.iter().map(AsRef::as_ref), edits.min((name.len() + 1) / 4))?;
        fields.iter().find(|field| *field == meant).cloned().map(Self::Misspelt)
    }
}

#[derive(Clone)]
pub enum NotServed<'a> {
    Removed {
        removed: KubeVersion,
        successor: Option<&'static str>,
    },
    NotYet {
        since: KubeVersion,
    },
    /// No Kubernetes has had the kind in this version. `meant` is an `apiVersion` and a kind.
    Never {
        meant: Option<(&'static str, &'static str)>,
    },
    /// The versions that the CRD does serve.
    ByCrd {
        served: Vec<Cow<'a, str>>,
    },
    /// The CRD serves it, and marks it as deprecated.
    DeprecatedByCrd,
}

/// The part of an object that is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Annotations,
    /// The annotations, once client-side apply has added a copy of the whole object to them.
    LastApplied,
    /// What a ConfigMap or Secret holds.
    Data,
    /// The whole object, as JSON.
    Request,
}
