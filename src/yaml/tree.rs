//! One document as a flat list of spans in reading order, and the builder that all readers fill.

use std::ops::Range;
use std::sync::Arc;

use super::node::Node;
use super::typing::Scalar;
use crate::limits;
use crate::source::SourceFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Empty,
    Plain,
    /// A plain scalar of several lines.
    Wrapped,
    SingleQuoted,
    DoubleQuoted,
    Block,
    Tagged,
    /// The key `<<`.
    Merge,
    Alias,
    BlockMap,
    FlowMap,
    BlockList,
    FlowList,
}

/// Twelve bytes, since trees are most of the memory after the text itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub start: u32,
    pub end: u32,
    shape: Shape,
    /// [`IS_KEY`], and a number: a collection's descendants, an alias's target, or a key's [`initials`].
    extent: [u8; 3],
}

const IS_KEY: u32 = 1 << 23;
const _: () = assert!(size_of::<Cell>() == 12 && limits::NODES_PER_DOCUMENT * 2 < IS_KEY as usize);

/// A key's first and last byte. With the length, they tell most keys apart without a look at the text.
#[inline(always)]
pub(super) fn initials(key: &[u8]) -> u32 {
    u32::from(key.first().copied().unwrap_or_default()) | u32::from(key.last().copied().unwrap_or_default()) << 8
}

impl Cell {
    #[inline(always)]
    fn new(shape: Shape, range: Range<usize>, extent: u32) -> Self {
        let [extent @ .., _] = extent.to_le_bytes();
        Self { start: range.start as u32, end: range.end as u32, shape, extent }
    }

    #[inline(always)]
    fn extent(self) -> u32 {
        let [low, middle, high] = self.extent;
        u32::from_le_bytes([low, middle, high, 0])
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        self.shape
    }

    pub fn is_key(self) -> bool {
        self.extent() & IS_KEY != 0
    }

    #[inline(always)]
    pub fn is_collection(self) -> bool {
        matches!(self.shape, Shape::BlockMap | Shape::FlowMap | Shape::BlockList | Shape::FlowList)
    }

    /// Whether a plain key may be the one with these initials and this length.
    #[inline(always)]
    pub fn may_be(self, initials: u32, length: usize) -> bool {
        self.extent() == IS_KEY | initials && (self.end - self.start) as usize == length
    }

    #[inline(always)]
    pub fn alias_target(self) -> u32 {
        self.extent() & !IS_KEY
    }

    #[inline(always)]
    pub fn descendants(self) -> u32 {
        if self.is_collection() { self.extent() } else { 0 }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
pub struct Tree {
    pub file: Arc<SourceFile>,
    /// The document's text, with the comments around it.
    pub range: Range<usize>,
    pub(super) cells: Box<[Cell]>,
    /// Values that the library had to decode anyway, by cell.
    pub(super) decoded: Box<[(u32, Scalar<'static>)]>,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node::new(self, index)
    }

    pub fn size(&self) -> usize {
        self.cells.len()
    }
}

#[derive(Default)]
pub(super) struct Builder {
    cells: Vec<Cell>,
    decoded: Vec<(u32, Scalar<'static>)>,
    /// Where the last token ended. Empty values sit there, whichever reader met them.
    pub last_end: usize,
}

impl Builder {
    pub fn restart(&mut self, offset: usize) {
        self.cells.clear();
        self.decoded.clear();
        self.last_end = offset;
    }

    pub fn size(&self) -> usize {
        self.cells.len()
    }

    pub fn cell(&self, index: usize) -> Cell {
        self.cells[index]
    }

    #[inline(always)]
    fn push(&mut self, shape: Shape, range: Range<usize>, extent: u32) {
        self.last_end = range.end;
        self.cells.push(Cell::new(shape, range, extent));
    }

    #[inline(always)]
    pub fn scalar(&mut self, shape: Shape, range: Range<usize>) {
        self.push(shape, range, 0);
    }

    #[inline(always)]
    pub fn key(&mut self, shape: Shape, range: Range<usize>, text: &str) {
        self.push(shape, range.clone(), IS_KEY | initials(text.as_bytes().get(range).unwrap_or_default()));
    }

    pub fn empty(&mut self) {
        self.scalar(Shape::Empty, self.last_end..self.last_end);
    }

    pub fn alias(&mut self, target: usize, range: Range<usize>, is_key: bool) {
        self.push(Shape::Alias, range, target as u32 | if is_key { IS_KEY } else { 0 });
    }

    /// Records the value of the scalar that was added last.
    pub fn remember(&mut self, value: Scalar<'static>) {
        self.decoded.push((self.cells.len() as u32 - 1, value));
    }

    #[inline]
    pub fn open_block(&mut self, shape: Shape) -> usize {
        self.cells.push(Cell::new(shape, 0..0, 0));
        self.cells.len() - 1
    }

    pub fn open_flow(&mut self, shape: Shape, bracket: usize) -> usize {
        self.scalar(shape, bracket..bracket + 1);
        self.cells.len() - 1
    }

    /// A block collection spans its children; a flow one ends at `bracket_end`.
    #[inline]
    pub fn close(&mut self, index: usize, bracket_end: Option<usize>) {
        let Some([cell, descendants @ ..]) = self.cells.get_mut(index..) else { return };
        self.last_end = bracket_end.unwrap_or(self.last_end);
        let start = match bracket_end {
            Some(_) => cell.start as usize,
            None => descendants.first().map_or(self.last_end, |first| first.start as usize),
        };
        *cell = Cell::new(cell.shape, start..self.last_end, descendants.len() as u32);
    }

    /// Copies the cells out at their exact size; the buffer is kept for the next document.
    pub fn finish(&mut self, file: &Arc<SourceFile>, range: Range<usize>) -> Tree {
        if self.cells.is_empty() {
            self.empty();
        }
        Tree {
            file: Arc::clone(file),
            range,
            cells: self.cells.as_slice().into(),
            decoded: std::mem::take(&mut self.decoded).into(),
        }
    }
}
