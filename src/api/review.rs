//! Gathers the objections to one object. A valid object costs it no allocation.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::objection::{Doubt, FieldError, Hint, Objection, Response};
use super::request::{Method, Request};
use crate::knowledge::KubeVersion;
use crate::limits;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

pub struct Review<'a> {
    pub resource: &'a Resource,
    pub request: Request,
    pub objections: Vec<Objection<'a>>,
}

/// Whether Go reads more than a zero value here: not null, `""` or `[]`. A struct counts even when it is empty.
#[inline]
pub fn is_set(node: Node<'_>) -> bool {
    if node.is_list() { node.items().next().is_some() } else { node.exists() && !node.is_empty_text() }
}

impl<'a> Review<'a> {
    pub fn new(resource: &'a Resource, request: Request) -> Self {
        Self { resource, request, objections: Vec::new() }
    }

    pub fn is_server_side(&self) -> bool {
        self.request.method == Method::ServerSideApply
    }

    /// Client-side apply drops an entry that is null before the server sees its key.
    pub fn is_sent(&self, value: Node<'_>) -> bool {
        value.exists() || (value.is_written() && self.request.method != Method::ClientSideApply)
    }

    pub fn is_full(&self) -> bool {
        self.objections.len() >= limits::OBJECTIONS
    }

    #[cold]
    pub fn add(&mut self, field: Node<'a>, error: FieldError<'a>, response: Response, doubt: Option<Doubt>) {
        self.push(Objection { field, error, response, doubt, uses: 1, schema: None });
    }

    /// For what a part of a CRD or of a JSON schema objects to.
    #[cold]
    pub fn add_by(&mut self, part: Node<'a>, field: Node<'a>, error: FieldError<'a>, response: Response) {
        let may_be_there = matches!(error, FieldError::Required { .. } | FieldError::BreaksRule { .. });
        let doubt = (self.request.may_patch && may_be_there).then_some(Doubt::Patch);
        self.push(Objection { field, error, response, doubt, uses: 1, schema: Some(part) });
    }

    fn push(&mut self, objection: Objection<'a>) {
        if self.has_room_to_drop() || (objection.response != Response::Dropped && !self.is_full()) {
            self.objections.push(objection);
        }
    }

    /// Dropped fields must leave room for what is refused.
    pub fn has_room_to_drop(&self) -> bool {
        self.objections.len() < limits::OBJECTIONS / 2
    }

    /// A field that synclint does not know may be one that a later Kubernetes has.
    pub fn doubt_about_fields(&self) -> Option<Doubt> {
        self.request.kube_version.is_none_or(|stated| stated > KubeVersion::NEWEST).then_some(Doubt::KubeVersion)
    }

    pub fn refuse(&mut self, field: Node<'a>, error: FieldError<'a>) {
        self.add(field, error, Response::RefusedOnApply, None);
    }

    pub fn invalid(&mut self, field: Node<'a>, reason: impl Into<Cow<'static, str>>) {
        self.refuse(field, FieldError::Invalid(reason.into()));
    }

    /// Refuses a field if it is set.
    pub fn forbid(&mut self, field: Node<'a>, reason: &'static str) {
        if is_set(field) {
            self.invalid(field, reason);
        }
    }

    pub fn missing(&mut self, parent: Node<'a>, name: impl Into<Cow<'a, str>>, when: &'static str) {
        let doubt = self.request.may_patch.then_some(Doubt::Patch);
        self.add(parent, FieldError::Required { name: name.into(), when }, Response::RefusedOnApply, doubt);
    }

    /// Refuses the lack of a field, which may be a path with dots.
    pub fn require(&mut self, parent: Node<'a>, name: &'static str, when: &'static str) {
        if !is_set(parent.at(name)) {
            self.missing(parent, name, when);
        }
    }

    /// For a field that goes with one choice, and with no other.
    pub fn require_only_if(&mut self, is_chosen: bool, parent: Node<'a>, name: &'static str, when: &'static str) {
        match is_set(parent.get(name)) {
            false if is_chosen => self.missing(parent, name, when),
            true if !is_chosen => self.invalid(parent.get(name), format!("may be set only {when}")),
            _ => {}
        }
    }

    /// Refuses `field` if its key was seen before.
    pub fn unique(&mut self, seen: &mut Seen, key: impl Hash, field: Node<'a>) {
        if let Some(first) = seen.insert(key, field) {
            self.refuse(
                field,
                FieldError::Duplicate { first: self.resource.tree().node(first), only_server_side: false },
            );
        }
    }

    /// Only server-side apply minds an unknown field that is null.
    pub fn minds_unknown(&self, value: Node<'_>) -> bool {
        self.is_server_side() || value.exists()
    }

    pub fn unknown(&mut self, key: Node<'a>, hint: Hint<'a>, doubt: Option<Doubt>) {
        let response = if self.is_server_side() { Response::RefusedOnApply } else { Response::Dropped };
        self.add(key, FieldError::UnknownField(hint), response, doubt);
    }

    /// Whether the stated version is older than this one.
    pub fn is_before(&self, version: KubeVersion) -> bool {
        self.request.kube_version.is_some_and(|stated| stated < version)
    }

    /// For what Kubernetes came to accept in a version.
    pub fn invalid_before(&mut self, version: KubeVersion, field: Node<'a>, reason: &str) {
        if self.request.kube_version.is_none_or(|stated| stated < version) {
            self.invalid_by_default(field, format!("{reason} before Kubernetes {version}"));
        }
    }

    /// For what Kubernetes came to refuse in a version.
    pub fn invalid_since(&mut self, version: KubeVersion, field: Node<'a>, reason: impl Into<Cow<'static, str>>) {
        if !self.is_before(version) {
            self.invalid_by_default(field, reason);
        }
    }

    /// For what a server's flags or feature gates can allow.
    pub fn invalid_by_default(&mut self, field: Node<'a>, reason: impl Into<Cow<'static, str>>) {
        let doubt = self.request.kube_version.is_none().then_some(Doubt::KubeVersion);
        self.add(field, FieldError::Invalid(reason.into()), Response::RefusedOnApply, doubt);
    }

    /// For what is refused in a Pod, and passes in a template.
    pub fn invalid_in_pod(&mut self, field: Node<'a>, reason: impl Into<Cow<'static, str>>) {
        let is_pod = self.resource.kind == Kind::Pod;
        let response = if is_pod { Response::RefusedOnApply } else { Response::PodsRefused };
        self.add(field, FieldError::Invalid(reason.into()), response, None);
    }
}

const FEW: usize = 16;

/// Keys that were met, by their hash, each with the index of its node. A few of them need no allocation.
#[derive(Default)]
pub struct Seen {
    few: [(u64, u32); FEW],
    count: usize,
    more: FxHashMap<u64, u32>,
}

impl Seen {
    fn hash(key: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        hasher.finish()
    }

    fn find(&self, hash: u64) -> Option<u32> {
        let among_few = self.few[..self.count].iter().find(|(own, _)| *own == hash);
        among_few.map(|(_, index)| *index).or_else(|| self.more.get(&hash).copied())
    }

    pub fn get(&self, key: impl Hash) -> Option<u32> {
        self.find(Self::hash(key))
    }

    /// The node that had the key first, if this one did not.
    pub fn insert(&mut self, key: impl Hash, node: Node<'_>) -> Option<u32> {
        let hash = Self::hash(key);
        let first = self.find(hash);
        match self.few.get_mut(self.count) {
            _ if first.is_some() => {}
            Some(place) => (*place, self.count) = ((hash, node.index()), self.count + 1),
            None => drop(self.more.insert(hash, node.index())),
        }
        first
    }
}
