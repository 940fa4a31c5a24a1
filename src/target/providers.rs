//! Which tasks provide an object: by being it, or by having their controller make it.

use super::task::Task;
use crate::cluster::index::{Entry, Index, may_be_same};
use crate::kinds::provided::Provided;
use crate::text::wildcard_matches;

pub(super) struct Providers<'a> {
    by_name: Index<'a, usize>,
    /// Those whose name is known only as a pattern.
    patterns: Vec<(Provided<'a>, Option<&'a str>, usize)>,
}

impl<'a> Providers<'a> {
    pub fn new<'t>(all: impl Iterator<Item = (&'t Task<'a>, Provided<'a>)>) -> Self
    where
        'a: 't,
    {
        let (mut named, mut patterns) = (Vec::with_capacity(all.size_hint().0), Vec::new());
        for (task, provided) in all.filter(|(task, _)| task.is_applied()) {
            let namespace = task.namespace.filter(|_| !provided.everywhere);
            match provided.name.contains('*') {
                true => patterns.push((provided, namespace, task.id)),
                false => named.push(Entry::new(provided.kind, provided.name, namespace.map(Into::into), task.id)),
            }
        }
        Self { by_name: Index::from_iter(named), patterns }
    }

    pub fn of<'s>(&'s self, kind: &'s str, name: &'s str, namespace: Option<&'s str>) -> impl Iterator<Item = usize> {
        let by_pattern = self.patterns.iter().filter(move |(provided, own_namespace, _)| {
            provided.kind == kind && wildcard_matches(&provided.name, name) && may_be_same(*own_namespace, namespace)
        });
        self.by_name.get(kind, name, namespace).copied().chain(by_pattern.map(|(.., id)| *id))
    }
}
