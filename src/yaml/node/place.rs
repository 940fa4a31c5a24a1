//! Where a node is written, and the way from a place to its node.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::Node;
use crate::span::{Location, Origin, SourceFile};
use crate::text;
use crate::yaml::cell::Shape;
use crate::yaml::tree::{self};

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

impl Segment {
    fn of_item(index: usize, item: Node<'_>) -> Self {
        Self::Item { index, name: item.get("name").non_empty_str().map(Cow::into_owned) }
    }
}

impl<'a> Node<'a> {
    /// The bytes that this value is written in.
    pub fn range(self) -> Range<usize> {
        tree::span(&self.tree.cells, self.index() as usize, &self.tree.file.text)
    }

    pub fn file(self) -> &'a Arc<SourceFile> {
        &self.tree.file
    }

    pub fn is_key(self) -> bool {
        self.is_written() && self.written().is_key()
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
        let written = Location::new(self.file(), self.tree.node(self.resolved().0).range());
        let literal_block = (self.shape() == Shape::Block && written.text().starts_with('|')).then_some(written.range);
        SourceFile::new(
            self.file().path.clone(),
            self.text().into_owned(),
            Origin::Embedded { outer: Arc::clone(self.file()), string: self.location().range, literal_block },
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
                (_, Some((index, item))) => (Segment::of_item(index, item), item),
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

    /// The way to a node below this one. For a key, that is the way to its value.
    pub fn path_to(self, target: Self) -> Vec<Segment> {
        let (mut node, mut path) = (self, Vec::new());
        while node.index() < target.index() && !node.is_alias() {
            let entry = node.pairs().take_while(|(key, _)| key.index() <= target.index()).last();
            let item = node.items().enumerate().take_while(|(_, item)| item.index() <= target.index()).last();
            let (segment, child) = match (entry, item) {
                (Some((key, value)), _) => (Segment::Key(key.text().into_owned()), value),
                (_, Some((index, item))) => (Segment::of_item(index, item), item),
                _ => break,
            };
            path.push(segment);
            node = child;
        }
        path
    }

    /// The node that holds `target`, which is below this one, so many levels down.
    pub fn above(self, target: Self, levels: usize) -> Option<Self> {
        let path = self.path_to(target);
        path[..path.len().checked_sub(levels)?].iter().try_fold(self, |node, segment| match segment {
            Segment::Key(name) => Some(node.get(name)),
            Segment::Item { index, .. } => node.items().nth(*index),
        })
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

/// `spec.containers[web].ports[0]`. An item is told by its name where it has one, so that it may move.
pub fn dotted(segments: &[Segment]) -> String {
    let mut path = String::new();
    for segment in segments {
        let _ = match segment {
            Segment::Key(key) => {
                write!(path, "{}{}", if path.is_empty() { "" } else { "." }, text::short_key(key))
            }
            Segment::Item { name: Some(name), .. } => write!(path, "[{}]", text::short_key(name)),
            Segment::Item { index, .. } => write!(path, "[{index}]"),
        };
    }
    path
}
