//! How a stored object differs from its manifest, in a way that Argo CD's comparison sees.

use serde_json::Value;

use crate::yaml::{Node, Segment};

#[derive(Clone)]
pub struct Drift<'a> {
    pub cause: DriftCause,
    pub differences: Vec<Difference<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriftCause {
    ListDefault,
    EmptyClusterIp,
    PreserveUnknownFields,
    EmptyMap,
    AggregatedRules,
    InjectedBundle,
    EmptySourceOptions,
    RandomOutput,
}

#[derive(Clone)]
pub struct Difference<'a> {
    /// The field; for one that the server adds, the map that gets it.
    pub field: Node<'a>,
    pub path: Vec<Segment>,
    /// What the server adds at the end of the path.
    pub default: Option<Value>,
}
