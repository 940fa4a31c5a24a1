//! One document as a flat list of spans in reading order, and the builder that all readers fill.

use std::ops::Range;
use std::sync::Arc;

use super::cell::{Cell, Shape};
use super::typing::{self, Scalar};
use crate::span::SourceFile;

#[derive(Debug)]
pub struct Tree {
    pub file: Arc<SourceFile>,
    /// The document's text, with the comments around it.
    pub range: Range<usize>,
    comments_end: usize,
    pub(super) has_aliases: bool,
    pub(super) cells: Box<[Cell]>,
    /// Values that the full parser had to decode anyway, by cell.
    pub(super) decoded: Box<[(u32, Scalar<'static>)]>,
}

impl Tree {
    /// The end of the document in which there is sure to be no comment.
    pub fn uncommented(&self) -> Range<usize> {
        self.comments_end.min(self.range.end)..self.range.end
    }
}

pub(super) fn is_in_anchor_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
}

/// The bytes that a node is written in. A collection ends where its last descendant does.
pub(super) fn span(cells: &[Cell], index: usize, text: &str) -> Range<usize> {
    let last = cells[index + cells[index].descendants() as usize];
    let end = match last.shape() {
        Shape::Alias => {
            let name = text.as_bytes().get(last.start() + 1..).unwrap_or_default();
            last.start() + 1 + name.iter().take_while(|byte| is_in_anchor_name(**byte)).count()
        }
        _ => last.scalar_range().end,
    };
    cells[index].start()..end
}

/// The index of each key of a map, with its cell and that of its value. `cells` are its descendants, from `next` on.
#[inline(always)]
pub(super) fn pairs_in(mut next: u32, mut cells: &[Cell]) -> impl Iterator<Item = (u32, Cell, Cell)> {
    std::iter::from_fn(move || {
        let [key, value, rest @ ..] = cells else { return None };
        let index = next;
        (next, cells) = (next + 2 + value.descendants(), rest.get(value.descendants() as usize..)?);
        Some((index, *key, *value))
    })
}

/// Most keys are told from the others by one bit, and from numbers and booleans by one byte.
#[inline(always)]
fn has_distinct_keys(descendants: &[Cell], text: &str) -> bool {
    let mut seen = 0;
    for (index, key, _) in pairs_in(0, descendants) {
        let is_text = text.as_bytes().get(key.scalar_range()).is_some_and(typing::is_plainly_text);
        let is_new = key.is(Shape::Plain) && is_text && seen & key.key_bit() == 0;
        if !is_new && !is_new_key(key, &descendants[..index as usize], text) {
            return false;
        }
        seen |= key.key_bit();
    }
    true
}

/// A map with very many keys is not worth the search.
#[inline(never)]
fn is_new_key(key: Cell, earlier: &[Cell], text: &str) -> bool {
    let name = |key: Cell| text.get(key.scalar_range()).unwrap_or_default();
    let differs = |other: Cell| other.unplaced() != key.unplaced() || name(other) != name(key);
    key.is(Shape::Plain)
        && typing::typed(name(key)).is_none()
        && pairs_in(0, earlier).enumerate().all(|(count, (_, other, _))| count < 64 && differs(other))
}

#[derive(Default)]
pub(super) struct Builder {
    cells: Vec<Cell>,
    decoded: Vec<(u32, Scalar<'static>)>,
    brackets: usize,
    has_aliases: bool,
    /// No comment starts at or after this, as far as the reader knows.
    pub comments_end: usize,
    /// Where the last token ended. Empty values sit there, whichever reader met them.
    pub last_end: usize,
}

impl Builder {
    /// With room for a usual document of this text.
    pub fn for_text(text: &str) -> Self {
        Self { cells: Vec::with_capacity((text.len() / 8).min(4096)), ..Self::default() }
    }

    pub fn restart(&mut self, offset: usize) {
        self.cells.clear();
        self.decoded.clear();
        self.brackets = 0;
        self.has_aliases = false;
        self.comments_end = usize::MAX;
        self.last_end = offset;
    }

    pub fn size(&self) -> usize {
        self.cells.len()
    }

    pub fn cell(&self, index: usize) -> Cell {
        self.cells[index]
    }

    /// How many keys and values there are so far.
    pub fn values(&self) -> usize {
        self.cells.len() - self.brackets
    }

    pub fn span(&self, index: usize, text: &str) -> Range<usize> {
        span(&self.cells, index, text)
    }

    #[inline(always)]
    pub fn scalar(&mut self, shape: Shape, range: Range<usize>) {
        self.last_end = range.end;
        self.cells.push(Cell::new(shape, range.start, range.end - range.start));
    }

    #[inline(always)]
    pub fn key(&mut self, shape: Shape, range: Range<usize>, first_byte: u8) {
        self.last_end = range.end;
        self.cells.push(Cell::new(shape, range.start, range.end - range.start).as_key(first_byte));
    }

    pub fn empty(&mut self) {
        self.scalar(Shape::Empty, self.last_end..self.last_end);
    }

    pub fn alias(&mut self, target: usize, range: Range<usize>, is_key: bool) {
        let cell = Cell::new(Shape::Alias, range.start, target);
        self.has_aliases = true;
        self.last_end = range.end;
        self.cells.push(if is_key { cell.as_key(b'*') } else { cell });
    }

    /// Records the value of the scalar that was added last.
    pub fn remember(&mut self, value: Scalar<'static>) {
        self.decoded.push((self.cells.len() as u32 - 1, value));
    }

    #[inline]
    pub fn open_block(&mut self, shape: Shape) -> usize {
        self.cells.push(Cell::new(shape, 0, 0));
        self.cells.len() - 1
    }

    pub fn open_flow(&mut self, shape: Shape, bracket: usize) -> usize {
        self.last_end = bracket + 1;
        self.cells.push(Cell::new(shape, bracket, 0));
        self.cells.len() - 1
    }

    /// It starts where its first child does.
    #[inline]
    pub fn close_block(&mut self, index: usize) {
        let Some([cell, descendants @ ..]) = self.cells.get_mut(index..) else { return };
        let start = descendants.first().map_or(self.last_end, |first| first.start());
        *cell = Cell::new(cell.shape(), start, descendants.len());
    }

    pub fn close_flow(&mut self, index: usize, bracket: usize) {
        self.scalar(Shape::Bracket, bracket..bracket + 1);
        self.brackets += 1;
        let Some([cell, descendants @ ..]) = self.cells.get_mut(index..) else { return };
        *cell = Cell::new(cell.shape(), cell.start(), descendants.len());
    }

    /// Copies the cells out at their exact size; the buffer is kept for the next document.
    pub fn finish(&mut self, file: &Arc<SourceFile>, range: Range<usize>) -> Tree {
        if self.cells.is_empty() {
            self.empty();
        }
        let mut rest = self.cells.as_mut_slice();
        while let [cell, after @ ..] = rest {
            if cell.shape().is_map() && has_distinct_keys(&after[..cell.descendants() as usize], &file.text) {
                *cell = cell.with_distinct_keys();
            }
            rest = after;
        }
        Tree {
            file: Arc::clone(file),
            comments_end: self.comments_end,
            has_aliases: self.has_aliases,
            range,
            cells: self.cells.as_slice().into(),
            decoded: std::mem::take(&mut self.decoded).into(),
        }
    }
}
