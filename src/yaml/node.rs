//! Navigation of a tree: aliases, merge keys and duplicate keys resolved as kubectl does.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::cell::{Cell, NUMBER_SHIFT, Shape, packed_key};
use super::tree::Tree;
use super::typing::{self, Scalar};
use super::unescape;
use crate::source::{Location, Origin, SourceFile};

/// A value, or the lack of one. An absent node stays at the nearest value that is there, so a
/// chain of `get` calls needs no checks and can always be pointed at.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    /// The cell's index, and the shape behind any alias. As two words, a node is passed in registers.
    packed: u32,
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub name: Cow<'a, str>,
    pub key: Node<'a>,
    pub value: Node<'a>,
}

/// One step of a path from a document's root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    /// With the item's `name`, by which patches address it.
    Item {
        index: usize,
        name: Option<String>,
    },
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn new(tree: &'a Tree, index: u32) -> Self {
        Self::of_cell(tree, index, tree.cells[index as usize])
    }

    #[inline(always)]
    fn of_cell(tree: &'a Tree, index: u32, cell: Cell) -> Self {
        let target = if cell.is(Shape::Alias) { tree.cells[cell.alias_target() as usize] } else { cell };
        Self { tree, packed: index << NUMBER_SHIFT | target.packed & 15 }
    }

    #[inline]
    pub fn index(self) -> u32 {
        self.packed >> NUMBER_SHIFT
    }

    #[inline]
    pub fn absent(self) -> Self {
        Self { packed: self.index() << NUMBER_SHIFT | Shape::Absent as u32, ..self }
    }

    #[inline]
    fn written(self) -> Cell {
        self.tree.cells[self.index() as usize]
    }

    /// The index and cell behind an alias.
    #[inline]
    fn resolved(self) -> (u32, Cell) {
        match self.written() {
            alias if alias.is(Shape::Alias) => (alias.alias_target(), self.tree.cells[alias.alias_target() as usize]),
            cell => (self.index(), cell),
        }
    }

    #[inline]
    fn shape(self) -> Shape {
        Shape::from_bits(self.packed)
    }

    #[inline]
    fn bytes(self) -> &'a [u8] {
        &self.tree.file.text.as_bytes()[self.resolved().1.range()]
    }

    /// Whether the key is written at all, even with a null value.
    #[inline]
    pub fn is_written(self) -> bool {
        self.shape() != Shape::Absent
    }

    /// Written, and not null. To Go, null and absent are the same.
    #[inline]
    pub fn exists(self) -> bool {
        match self.shape() {
            Shape::Absent | Shape::Empty => false,
            Shape::Plain | Shape::Tagged => !self.is_null_scalar(),
            _ => true,
        }
    }

    fn is_null_scalar(self) -> bool {
        if self.shape() == Shape::Plain { typing::is_null(self.bytes()) } else { self.decoded() == Scalar::Null }
    }

    pub fn existing(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn is_map(self) -> bool {
        self.shape().is_map()
    }

    pub fn is_list(self) -> bool {
        self.shape().is_list()
    }

    pub fn is_flow(self) -> bool {
        matches!(self.shape(), Shape::FlowMap | Shape::FlowList)
    }

    pub fn is_alias(self) -> bool {
        self.is_written() && self.written().is(Shape::Alias)
    }

    #[inline]
    pub fn is_text(self) -> bool {
        match self.shape() {
            Shape::Plain if typing::is_plainly_text(self.bytes()) => true,
            Shape::Wrapped | Shape::SingleQuoted | Shape::DoubleQuoted | Shape::Block => true,
            _ => matches!(self.scalar(), Some(Scalar::Text(_))),
        }
    }

    /// `None` for a collection.
    pub fn scalar(self) -> Option<Scalar<'a>> {
        match self.shape() {
            Shape::Absent | Shape::Empty => Some(Scalar::Null),
            Shape::Plain | Shape::Merge => Some(typing::resolve(&self.tree.file.text[self.resolved().1.range()])),
            Shape::BlockMap | Shape::FlowMap | Shape::BlockList | Shape::FlowList => None,
            _ => Some(self.decoded()),
        }
    }

    fn decoded(self) -> Scalar<'a> {
        let (index, cell) = self.resolved();
        if let Ok(found) = self.tree.decoded.binary_search_by_key(&index, |(cell, _)| *cell) {
            return self.tree.decoded[found].1.borrowed();
        }
        let text = &self.tree.file.text;
        let inside_quotes = || &text[cell.start as usize + 1..cell.end as usize - 1];
        Scalar::Text(match cell.shape() {
            Shape::SingleQuoted => unescape::flow(inside_quotes(), b'\''),
            Shape::DoubleQuoted => unescape::flow(inside_quotes(), b'\\'),
            Shape::Block => {
                unescape::block(&text[cell.start as usize..self.tree.range.end], cell.range().len(), None).into()
            }
            _ => unescape::flow(&text[cell.range()], b'\n'),
        })
    }

    /// The commonest scalar, an unquoted string, without the cost of the others.
    #[inline(always)]
    fn plain_text(self) -> Option<&'a str> {
        let cell = (self.shape() == Shape::Plain).then(|| self.resolved().1)?;
        self.tree.file.text.get(cell.range()).filter(|text| typing::is_plainly_text(text.as_bytes()))
    }

    pub fn str(self) -> Option<Cow<'a, str>> {
        self.plain_text().map(Cow::Borrowed).or_else(|| match self.scalar()? {
            Scalar::Text(text) => Some(text),
            _ => None,
        })
    }

    /// A string that is not empty.
    pub fn name(self) -> Option<Cow<'a, str>> {
        self.str().filter(|text| !text.is_empty())
    }

    /// Any scalar as text; empty for null and for collections.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        if self.is_written() { self.written_text() } else { Cow::Borrowed("") }
    }

    fn written_text(self) -> Cow<'a, str> {
        self.plain_text().map(Cow::Borrowed).unwrap_or_else(|| match self.scalar() {
            Some(Scalar::Null) | None => Cow::Borrowed(""),
            Some(scalar) => scalar.into_text(),
        })
    }

    pub fn is(self, text: &str) -> bool {
        self.str().is_some_and(|own| own == text)
    }

    pub fn int(self) -> Option<i64> {
        match self.scalar()? {
            Scalar::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn bool(self) -> Option<bool> {
        match self.scalar()? {
            Scalar::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    /// "a string", "a number": for messages.
    pub fn type_name(self) -> &'static str {
        match self.scalar() {
            Some(Scalar::Null) => "null",
            Some(Scalar::Bool(_)) => "a boolean",
            Some(Scalar::Int(_) | Scalar::Float(_)) => "a number",
            Some(Scalar::Text(_)) => "a string",
            None if self.is_map() => "a map",
            None => "a list",
        }
    }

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
            let [item, rest @ ..] = cells else { return None };
            let node = Self::of_cell(tree, next, *item);
            (next, cells) = (next + 1 + item.descendants(), rest.get(item.descendants() as usize..)?);
            Some(node)
        })
    }

    /// The index of each key, with its cell and that of its value.
    #[inline(always)]
    fn cell_pairs(self) -> impl Iterator<Item = (u32, Cell, Cell)> + use<'a> {
        let (mut next, mut cells) = self.below(self.is_map());
        std::iter::from_fn(move || {
            let [key, value, rest @ ..] = cells else { return None };
            let index = next;
            (next, cells) = (next + 2 + value.descendants(), rest.get(value.descendants() as usize..)?);
            Some((index, *key, *value))
        })
    }

    /// Keys and values as written: duplicates stay, and `<<` is a key like any other.
    #[inline]
    pub fn pairs(self) -> impl Iterator<Item = (Self, Self)> + use<'a> {
        let tree = self.tree;
        self.cell_pairs()
            .map(move |(index, key, value)| (Self::of_cell(tree, index, key), Self::of_cell(tree, index + 1, value)))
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
        let [value] = self.get_each([name]);
        value
    }

    /// [`Self::get`] for several keys, in one pass.
    #[inline(always)]
    pub fn get_each<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let wanted = names.map(|name| packed_key(Shape::Plain, name.bytes().next().unwrap_or_default(), name.len()));
        // No key has the index 0.
        let mut found = [0; N];
        for (index, key, _) in self.cell_pairs() {
            if !key.is(Shape::Plain) {
                return names.map(|name| self.look_up_by_text(name));
            }
            for (found, wanted) in found.iter_mut().zip(wanted) {
                *found = if key.packed == wanted { index } else { *found };
            }
        }
        let text = self.tree.file.text.as_bytes();
        let mut values = [self.absent(); N];
        for ((value, index), name) in values.iter_mut().zip(found).zip(names) {
            *value = match self.tree.cells.get(index as usize..index as usize + 2) {
                _ if index == 0 => continue,
                Some([key, value]) if text.get(key.range()) == Some(name.as_bytes()) => {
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
        match path.split_once('[').and_then(|(before, rest)| Some((self.at(before), rest.split_once(']')?))) {
            Some((list, ("", rest))) => list.items().flat_map(|item| item.select(rest)).collect(),
            Some((map, (key, rest))) => map.get(key).select(rest),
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

    /// The bytes that this value is written in.
    pub fn range(self) -> Range<usize> {
        self.written().range()
    }

    pub fn file(self) -> &'a Arc<SourceFile> {
        &self.tree.file
    }

    /// The key that this value belongs to.
    pub fn key(self) -> Option<Self> {
        let before = Self::new(self.tree, self.index().checked_sub(1)?);
        before.written().is_key().then_some(before)
    }

    /// A short place to point at: a one-line value itself, or else its key.
    pub fn location(self) -> Location {
        let file = self.file();
        let first_line = |range: Range<usize>| {
            let length = memchr::memchr2(b'\n', b'\r', &file.text.as_bytes()[range.clone()]);
            range.start..length.map_or(range.end, |length| range.start + length)
        };
        let is_short = self.is_written()
            && !matches!(self.written().shape(), Shape::Empty | Shape::Block | Shape::BlockMap | Shape::BlockList);
        let range = match self.key() {
            Some(key) if !is_short => key.range(),
            _ => self.range(),
        };
        Location::new(file, first_line(range))
    }

    /// A string as a file of its own, whose places map back to this one.
    pub fn embedded(self) -> Arc<SourceFile> {
        let written = Location::new(self.file(), self.resolved().1.range());
        let literal_block = (self.shape() == Shape::Block && written.text().starts_with('|')).then_some(written);
        SourceFile::new(
            self.file().path.clone(),
            self.text().into_owned(),
            Origin::Embedded { string: self.location(), literal_block },
        )
    }

    /// The innermost node written at `offset`, and the way there. On a key, that is its value.
    pub fn descend_to(self, offset: usize) -> (Self, Vec<Segment>) {
        let (mut node, mut path) = (self, Vec::new());
        while !node.is_alias() {
            let entry = node.pairs().take_while(|(key, _)| key.range().start <= offset).last();
            let item = node.items().enumerate().take_while(|(_, item)| item.range().start <= offset).last();
            let (segment, child) = match (entry, item) {
                (Some((key, value)), _) => (Segment::Key(key.text().into_owned()), value),
                (_, Some((index, item))) => {
                    (Segment::Item { index, name: item.get("name").name().map(Cow::into_owned) }, item)
                }
                _ => break,
            };
            if offset > child.range().end {
                break;
            }
            path.push(segment);
            node = child;
        }
        (node, path)
    }

    /// The node at the end of a path. A named item is found by its name, wherever it stands.
    pub fn follow(self, path: &[Segment]) -> Self {
        path.iter().fold(self, |node, segment| match segment {
            Segment::Key(name) => node.get(name),
            Segment::Item { name: Some(name), .. } => {
                node.items().find(|item| item.get("name").is(name)).unwrap_or(node.absent())
            }
            Segment::Item { index, .. } => node.items().nth(*index).unwrap_or(node.absent()),
        })
    }
}
