//! What a list or a map holds, with merge keys and duplicate keys resolved as kubectl does.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Node;
use crate::text::{self, is_same};
use crate::yaml::cell::{Cell, Shape};
use crate::yaml::tree::pairs_in;
use crate::yaml::typing::Scalar;

#[derive(Clone)]
pub struct Entry<'a> {
    pub name: Cow<'a, str>,
    pub key: Node<'a>,
    pub value: Node<'a>,
}

#[inline(always)]
fn unplaced_key(name: &str) -> Cell {
    Cell::new(Shape::Plain, 0, name.len()).as_key(name.bytes().next().unwrap_or_default())
}

impl<'a> Node<'a> {
    /// The index of the first descendant, and the cells of all.
    #[inline(always)]
    fn below(self, wanted: bool) -> (u32, &'a [Cell]) {
        if !wanted {
            return (0, &[]);
        }
        let (index, cell) = self.resolved();
        (index + 1, &self.tree.cells[index as usize + 1..][..cell.descendants() as usize])
    }

    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        let (tree, (mut next, mut cells)) = (self.tree, self.below(self.is_list()));
        std::iter::from_fn(move || {
            let (item, rest) = cells.split_first().filter(|(item, _)| !item.is(Shape::Bracket))?;
            let node = Self::of_cell(tree, next, *item);
            (next, cells) = (next + 1 + item.descendants(), rest.get(item.descendants() as usize..)?);
            Some(node)
        })
    }

    /// The index of each key, with its cell and that of its value.
    #[inline(always)]
    fn cell_pairs(self) -> impl Iterator<Item = (u32, Cell, Cell)> + use<'a> {
        let (first, cells) = self.below(self.is_map());
        pairs_in(first, cells)
    }

    /// Keys and values as written: duplicates stay, and `<<` is a key like any other.
    #[inline]
    pub fn pairs(self) -> impl Iterator<Item = (Self, Self)> + use<'a> {
        let tree = self.tree;
        self.cell_pairs()
            .map(move |(index, key, value)| (Self::of_cell(tree, index, key), Self::of_cell(tree, index + 1, value)))
    }

    /// With none, what the node holds is no more than its text.
    pub fn has_aliases(self) -> bool {
        self.below(self.tree.has_aliases && (self.is_map() || self.is_list()))
            .1
            .iter()
            .any(|cell| cell.is(Shape::Alias))
    }

    /// How many keys and values it holds at any depth, and the bytes that their scalars are written in.
    pub fn extent(self) -> (usize, usize) {
        let (_, cells) = self.below(self.is_map() || self.is_list());
        let is_scalar = |cell: &&Cell| !cell.is_collection() && !cell.is(Shape::Alias);
        (cells.len(), cells.iter().filter(is_scalar).map(|cell| cell.scalar_range().len()).sum())
    }

    /// The maps that a `<<` brings in, the one that wins first.
    fn merged_maps(self) -> impl Iterator<Item = Self> {
        self.items().chain(self.is_map().then_some(self))
    }

    #[inline]
    pub fn is_merge_key(self) -> bool {
        self.shape() == Shape::Merge && !self.is_alias()
    }

    /// The value of a key. The last one written wins, even if `<<` brings it.
    #[inline]
    pub fn get(self, name: &str) -> Self {
        if self.is_map() { self.look_up(name) } else { self.absent() }
    }

    #[inline(never)]
    fn look_up(self, name: &str) -> Self {
        let (map, first, wanted) = (self.written(), self.index() + 1, unplaced_key(name));
        let cells = self.tree.cells.get(first as usize..(first + map.descendants()) as usize);
        let Some(cells) = cells.filter(|_| map.has_distinct_keys()) else { return self.look_up_by_text(name) };
        let Some((index, key, value)) = pairs_in(first, cells).find(|(_, key, _)| key.unplaced() == wanted) else {
            return self.absent();
        };
        match self.tree.file.text.as_bytes().get(key.scalar_range()) {
            Some(key) if is_same(key, name.as_bytes()) => Self::of_cell(self.tree, index + 1, value),
            _ => self.look_up_by_text(name),
        }
    }

    /// [`Self::get`] for several keys, in one pass.
    #[inline(always)]
    pub fn get_each<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        if !self.has_distinct_keys() {
            return names.map(|name| self.look_up_by_text(name));
        }
        let wanted = names.map(unplaced_key);
        // No key has the index 0.
        let mut found = [0; N];
        for (index, key, _) in self.cell_pairs() {
            for (found, wanted) in found.iter_mut().zip(wanted) {
                *found = if key.unplaced() == wanted { index } else { *found };
            }
        }
        let text = self.tree.file.text.as_bytes();
        let mut values = [self.absent(); N];
        for ((value, index), name) in values.iter_mut().zip(found).zip(names) {
            *value = match self.tree.cells.get(index as usize..index as usize + 2) {
                _ if index == 0 => continue,
                Some([key, value]) if text.get(key.scalar_range()).is_some_and(|key| is_same(key, name.as_bytes())) => {
                    Self::of_cell(self.tree, index + 1, *value)
                }
                _ => self.look_up_by_text(name),
            };
        }
        values
    }

    #[inline(never)]
    fn look_up_by_text(self, name: &str) -> Self {
        self.pairs().fold(self.absent(), |found, (key, value)| match key.shape() {
            _ if key.is_merge_key() => {
                value.merged_maps().map(|map| map.get(name)).find(|merged| merged.is_written()).unwrap_or(found)
            }
            Shape::Plain if key.bytes() == name.as_bytes() => value,
            Shape::Plain => found,
            _ if key.text() == name => value,
            _ => found,
        })
    }

    /// `get` along a path with dots.
    pub fn at(self, path: &str) -> Self {
        let (mut node, mut rest) = (self, path);
        while node.is_written() && !rest.is_empty() {
            let length = rest.bytes().position(|byte| byte == b'.').unwrap_or(rest.len());
            node = if length == 0 { node } else { node.get(&rest[..length]) };
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        node
    }

    /// Every value on a path, where `[]` stands for each item of a list and `[a.b]` for a key with dots.
    pub fn select(self, path: &str) -> Vec<Self> {
        match text::around(path, [b'[', b']']).map(|[before, key, rest]| (self.at(before), key, rest)) {
            Some((list, "", rest)) => list.items().flat_map(|item| item.select(rest)).collect(),
            Some((map, key, rest)) => map.get(key).select(rest),
            None => self.at(path).existing().into_iter().collect(),
        }
    }

    fn collect_entries(self, entries: &mut Vec<Entry<'a>>) {
        for (key, value) in self.pairs() {
            if key.is_merge_key() {
                value.merged_maps().collect::<Vec<_>>().into_iter().rev().for_each(|map| map.collect_entries(entries));
            } else {
                entries.push(Entry { name: key.text(), key, value });
            }
        }
    }

    /// Each key once, with the value that wins.
    pub fn entries(self) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        self.collect_entries(&mut entries);
        let repeats =
            |(index, entry): (usize, &Entry<'_>)| entries[..index].iter().any(|earlier| earlier.name == entry.name);
        if entries.len() > 16 || entries.iter().enumerate().any(repeats) {
            let mut seen = FxHashSet::default();
            entries.reverse();
            entries.retain(|entry| seen.insert(entry.name.clone()));
            entries.reverse();
        }
        entries
    }

    /// [`Self::entries`], if a pair as written passes a test. That spares most maps the cost.
    pub fn entries_if_any(self, test: impl Fn(Self, Self) -> bool) -> Vec<Entry<'a>> {
        if self.pairs().any(|(key, value)| key.is_merge_key() || test(key, value)) {
            self.entries()
        } else {
            Vec::new()
        }
    }

    /// An alias is not followed, and so says no.
    #[inline(always)]
    fn has_distinct_keys(self) -> bool {
        !self.is_map() || self.written().has_distinct_keys()
    }

    /// Visits what [`Self::entries`] gives. Most small maps cost no allocation.
    #[inline]
    pub fn each_entry(self, mut visit: impl FnMut(Self, Self)) {
        if self.has_distinct_keys() {
            self.pairs().for_each(|(key, value)| visit(key, value));
        } else {
            self.entries().into_iter().for_each(|entry| visit(entry.key, entry.value));
        }
    }

    /// Visits every key and value below this node, and every list item with the list as its key.
    pub fn walk(self, visit: &mut impl FnMut(Self, Self)) {
        for (key, value) in self.pairs().chain(self.items().map(|item| (self, item))) {
            visit(key, value);
            value.walk(visit);
        }
    }

    pub fn to_json(self) -> Value {
        match self.scalar() {
            Some(Scalar::Null) => Value::Null,
            Some(Scalar::Bool(value)) => value.into(),
            Some(Scalar::Int(value)) => value.into(),
            Some(Scalar::Float(value)) => value.into(),
            Some(Scalar::Text(text)) => text.into(),
            None if self.is_list() => self.items().map(Self::to_json).collect(),
            None => self.entries().into_iter().map(|entry| (entry.name, entry.value.to_json())).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::span::SourceFile;
    use crate::yaml::read_one;

    #[test]
    fn every_way_to_a_value_finds_the_last_one_written() {
        let (mut rng, names) =
            (fastrand::Rng::with_seed(3), ["name", "note", "nine", "type", "a", "b", "port", "part"]);
        for _ in 0..500 {
            let keys = Vec::from_iter((0..rng.usize(1..7)).map(|_| names[rng.usize(..names.len())]));
            let mut quote = || if rng.usize(..8) == 0 { "'" } else { "" };
            let pairs = keys.iter().enumerate().map(|(at, key)| format!("{0}{key}{0}: [{at}]", quote()));
            let pairs = Vec::from_iter(pairs);
            let text = if rng.bool() { pairs.join("\n") } else { format!("{{ {} }}", pairs.join(", ")) };
            let tree = read_one(&SourceFile::unnamed(&*text)).unwrap();
            let mut visited = Vec::new();
            tree.root().each_entry(|key, value| visited.push((key.text(), value)));
            for (name, of_all) in names.into_iter().zip(tree.root().get_each(names)) {
                let last = Vec::from_iter(keys.iter().rposition(|key| *key == name).map(|at| at as i64));
                let of_visit = Vec::from_iter(visited.iter().filter(|(key, _)| key == name).map(|(_, value)| *value));
                for found in [vec![tree.root().get(name)], vec![of_all], of_visit] {
                    let numbers = found.iter().flat_map(|value| value.items()).filter_map(|item| item.int());
                    assert_eq!(Vec::from_iter(numbers), last, "{name} in {text}");
                }
            }
        }
    }
}
