//! Finds the suppressions that cover a finding, without trying each on each.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::RawFinding;
use super::suppression::{Scope, Suppression};
use crate::config;
use crate::manifest::ResourceName;

/// What a finding must have for a suppression to be tried on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// A file, and the start and end of a part of it.
    Text(&'a str, usize, usize),
    /// With its application.
    Resource(&'a str, &'a ResourceName),
    /// The annotation on an application's own Application.
    Lent(&'a str),
    /// How its name, namespace, application and path begin and end.
    Ends([[&'a str; 2]; 4]),
}

/// A document or an item of a List, and the position of the part that holds it.
struct Part {
    range: Range<usize>,
    outer: Option<usize>,
}

#[derive(Default)]
pub(super) struct Index<'a> {
    /// Suppressions that cover the same findings are one group, and only its first is tried.
    groups: Vec<Vec<&'a Suppression>>,
    by_key: FxHashMap<Key<'a>, Vec<usize>>,
    /// By file, in order.
    parts: FxHashMap<&'a str, Vec<Part>>,
    /// The lengths that occur in [`Key::Ends`].
    lengths: BTreeSet<[[usize; 2]; 4]>,
}

fn ends(entry: &config::Suppression) -> [[&str; 2]; 4] {
    let mut resource = entry.resource.as_deref().unwrap_or_default().rsplitn(3, '/');
    let path = entry.path.as_deref().map(|path| path.trim_end_matches('/'));
    let [name, namespace, application, [folder, _]] =
        [resource.next(), resource.nth(1), entry.application.as_deref(), path].map(|pattern| {
            let mut parts = pattern.unwrap_or_default().split('*');
            [parts.next(), parts.next_back()].map(Option::unwrap_or_default)
        });
    // A path covers all that is below it, so it may end in any way.
    [name, namespace, application, [folder, ""]]
}

fn key(suppression: &Suppression) -> Option<Key<'_>> {
    Some(match &suppression.scope {
        Scope::Text(range) => Key::Text(&suppression.location.file.path, range.start, range.end),
        Scope::Resource if suppression.is_lent => Key::Lent(&suppression.application),
        Scope::Resource => Key::Resource(&suppression.application, suppression.resource.as_ref()?),
        Scope::Settings(entry) => Key::Ends(ends(entry)),
    })
}

fn nest(parts: &mut [Part]) {
    parts.sort_by_key(|part| (part.range.start, Reverse(part.range.end)));
    for index in 1..parts.len() {
        let mut enclosing = std::iter::successors(Some(index - 1), |inner| parts[*inner].outer);
        parts[index].outer = enclosing.find(|outer| parts[*outer].range.end > parts[index].range.start);
    }
}

impl<'a> Index<'a> {
    pub fn of(suppressions: impl Iterator<Item = &'a Suppression>) -> Self {
        let (mut index, mut alike) = (Self::default(), FxHashMap::default());
        for (suppression, key) in suppressions.filter_map(|suppression| Some((suppression, key(suppression)?))) {
            let group = match key {
                Key::Ends(_) => index.groups.len(),
                _ => *alike.entry((key, &suppression.rules)).or_insert(index.groups.len()),
            };
            if group == index.groups.len() {
                index.add_group(key);
            }
            index.groups[group].push(suppression);
        }
        index.parts.values_mut().for_each(|parts| nest(parts));
        index
    }

    fn add_group(&mut self, key: Key<'a>) {
        let groups = self.by_key.entry(key).or_default();
        match key {
            Key::Text(path, start, end) if groups.is_empty() => {
                self.parts.entry(path).or_default().push(Part { range: start..end, outer: None });
            }
            Key::Ends(texts) => _ = self.lengths.insert(texts.map(|ends| ends.map(str::len))),
            _ => {}
        }
        groups.push(self.groups.len());
        self.groups.push(Vec::new());
    }

    fn parts_around(&self, path: &str, offset: usize) -> impl Iterator<Item = &Part> {
        let parts = self.parts.get(path).map_or(&[][..], Vec::as_slice);
        let last = parts[..parts.partition_point(|part| part.range.start <= offset)].last();
        std::iter::successors(last, |part| parts.get(part.outer?))
    }

    /// The groups that cover it.
    pub fn covering(&self, raw: &RawFinding) -> Vec<usize> {
        let (finding, resource, places) = (&raw.finding, &raw.finding.resource, raw.places());
        let paths: Vec<String> =
            places.clone().filter(|_| !self.lengths.is_empty()).map(|place| place.file.full_path()).collect();
        let mut keys = vec![Key::Resource(&finding.application, resource), Key::Lent(&finding.application)];
        for place in places {
            let parts = self.parts_around(&place.file.path, place.range.start);
            keys.extend(parts.map(|part| Key::Text(&place.file.path, part.range.start, part.range.end)));
        }
        for path in &paths {
            let texts = [&resource.name, resource.namespace.as_deref().unwrap_or_default(), &finding.application, path];
            keys.extend(self.lengths.iter().filter_map(|lengths| cut(texts, *lengths)));
        }
        let groups = keys.iter().filter_map(|key| self.by_key.get(key)).flatten().copied();
        groups.filter(|group| self.groups[*group].first().is_some_and(|first| first.covers(raw))).collect()
    }

    pub fn members(&self, group: usize) -> &[&'a Suppression] {
        &self.groups[group]
    }
}

fn cut(texts: [&str; 4], lengths: [[usize; 2]; 4]) -> Option<Key<'_>> {
    let ends = |field: usize| {
        let (text, [first, last]) = (texts[field], lengths[field]);
        Some([text.get(..first)?, text.get(text.len().checked_sub(last)?..)?])
    };
    Some(Key::Ends([ends(0)?, ends(1)?, ends(2)?, ends(3)?]))
}
