//! How an object is named, and how a place in one is pointed at, once the object itself is gone.

use std::fmt::{self, Display};

use crate::span::Location;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceName {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

/// The group of `group/version` or `group/Kind`; empty for the core group.
pub fn group_of(name: &str) -> &str {
    name.bytes().position(|byte| byte == b'/').map_or("", |slash| &name[..slash])
}

impl Display for ResourceName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.kind, self.name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub location: Location,
    pub message: String,
    pub resource: Option<ResourceName>,
}
