//! Look-up by name and namespace, where a namespace that is not known matches any.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

#[derive(Debug)]
pub struct Entry<'a, T> {
    /// Of the kind and name. It comes first in the order, so that few texts are compared.
    hash: u64,
    kind: Cow<'a, str>,
    name: Cow<'a, str>,
    namespace: Option<Cow<'a, str>>,
    item: T,
}

impl<'a, T> Entry<'a, T> {
    pub fn new(kind: impl Into<Cow<'a, str>>, name: Cow<'a, str>, namespace: Option<Cow<'a, str>>, item: T) -> Self {
        let kind = kind.into();
        Self { hash: FxBuildHasher.hash_one((&*kind, &*name)), kind, name, namespace, item }
    }

    fn identity(&self) -> (u64, &str, &str) {
        (self.hash, &self.kind, &self.name)
    }
}

/// One sorted list: most are small, and are asked less often than they have entries.
#[derive(Debug)]
pub struct Index<'a, T>(Vec<Entry<'a, T>>);

impl<T> Default for Index<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, T> FromIterator<Entry<'a, T>> for Index<'a, T> {
    fn from_iter<I: IntoIterator<Item = Entry<'a, T>>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|one, other| (one.identity(), &one.namespace).cmp(&(other.identity(), &other.namespace)));
        Self(entries)
    }
}

fn equal_range<E>(sorted: &[E], compare: impl Fn(&E) -> Ordering) -> &[E] {
    let rest = &sorted[sorted.partition_point(|entry| compare(entry).is_lt())..];
    &rest[..rest.partition_point(|entry| compare(entry).is_eq())]
}

impl<'a, T> Index<'a, T> {
    /// Those without a namespace come first. Within a namespace, they keep the order in which they were given.
    pub fn get<'s>(
        &'s self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'s T> + use<'s, 'a, T> {
        let identity = (FxBuildHasher.hash_one((kind, name)), kind, name);
        let named = equal_range(&self.0, |entry| entry.identity().cmp(&identity));
        let within = |wanted: Option<&str>| equal_range(named, |entry| entry.namespace.as_deref().cmp(&wanted));
        let parts = if namespace.is_some() { [within(None), within(namespace)] } else { [named, &[]] };
        parts.into_iter().flatten().map(|entry| &entry.item)
    }
}

pub fn key(kind: &str, name: &str) -> String {
    [kind, "/", name].concat()
}

pub fn may_be_same(one: Option<&str>, other: Option<&str>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}
