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

    pub fn owned(kind: &str, name: &str, namespace: Option<&str>, item: T) -> Self {
        Self::new(kind.to_owned(), name.to_owned().into(), namespace.map(|name| name.to_owned().into()), item)
    }

    fn identity(&self) -> (u64, &str, &str) {
        (self.hash, &self.kind, &self.name)
    }
}

/// One sorted list: most are small, and are asked less often than they have entries.
#[derive(Debug)]
pub struct Index<'a, T> {
    entries: Vec<Entry<'a, T>>,
    /// Where each bucket but the first starts. A search through all of a long list would miss the cache at each step.
    bucket_starts: Vec<usize>,
}

const ENTRIES_PER_BUCKET: usize = 8;

/// Buckets are equal shares of all hashes, in order.
fn bucket_of(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> u64::BITS) as usize
}

impl<T> Default for Index<'_, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), bucket_starts: Vec::new() }
    }
}

impl<'a, T> FromIterator<Entry<'a, T>> for Index<'a, T> {
    fn from_iter<I: IntoIterator<Item = Entry<'a, T>>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        // Entries are large, so they are moved once by their hash, and only equal hashes are compared further.
        entries.sort_by_cached_key(|entry| entry.hash);
        for alike in entries.chunk_by_mut(|one, other| one.hash == other.hash) {
            alike.sort_by(|one, other| (one.identity(), &one.namespace).cmp(&(other.identity(), &other.namespace)));
        }
        let buckets = entries.len() / ENTRIES_PER_BUCKET;
        let start_of = |bucket: usize| entries.partition_point(|entry| bucket_of(entry.hash, buckets) < bucket);
        Self { bucket_starts: (1..buckets).map(start_of).collect(), entries }
    }
}

fn equal_range<E>(sorted: &[E], compare: impl Fn(&E) -> Ordering) -> &[E] {
    let rest = &sorted[sorted.partition_point(|entry| compare(entry).is_lt())..];
    &rest[..rest.partition_point(|entry| compare(entry).is_eq())]
}

impl<'a, T> Index<'a, T> {
    fn bucket(&self, hash: u64) -> &[Entry<'a, T>] {
        let bucket = bucket_of(hash, self.bucket_starts.len() + 1);
        let start = bucket.checked_sub(1).map_or(0, |before| self.bucket_starts[before]);
        &self.entries[start..self.bucket_starts.get(bucket).copied().unwrap_or(self.entries.len())]
    }

    /// Those without a namespace come first. Within a namespace, they keep the order in which they were given.
    pub fn get<'s>(
        &'s self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'s T> + use<'s, 'a, T> {
        let identity = (FxBuildHasher.hash_one((kind, name)), kind, name);
        let named = equal_range(self.bucket(identity.0), |entry| entry.identity().cmp(&identity));
        let within = |wanted: Option<&str>| equal_range(named, |entry| entry.namespace.as_deref().cmp(&wanted));
        let parts = if namespace.is_some() { [within(None), within(namespace)] } else { [named, &[]] };
        parts.into_iter().flatten().map(|entry| &entry.item)
    }
}

pub fn may_be_same(one: Option<&str>, other: Option<&str>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_up_finds_what_a_scan_does() {
        let mut rng = fastrand::Rng::with_seed(5);
        let namespaces = [None, Some("a"), Some("b")];
        for size in (0..40).chain([500]) {
            let name = |number: usize| format!("web-{number}");
            let rows: Vec<_> = (0..size).map(|_| (name(rng.usize(..size)), namespaces[rng.usize(..3)])).collect();
            let index: Index<'_, usize> = (rows.iter().enumerate())
                .map(|(row, (name, namespace))| Entry::new("Secret", name.into(), namespace.map(Cow::from), row))
                .collect();
            for (name, namespace) in (0..=size).flat_map(|number| namespaces.map(|space| (name(number), space))) {
                let mut scanned: Vec<usize> =
                    (0..size).filter(|row| rows[*row].0 == name && may_be_same(rows[*row].1, namespace)).collect();
                scanned.sort_by_key(|row| rows[*row].1);
                assert_eq!(index.get("Secret", &name, namespace).copied().collect::<Vec<_>>(), scanned);
                assert_eq!(index.get("ConfigMap", &name, namespace).count(), 0);
            }
        }
    }
}
