//! One document as a flat list of spans in reading order, and the builder that all readers fill.

use std::ops::Range;
use std::sync::Arc;

use super::cell::{Cell, NUMBER_SHIFT, Shape, packed_key};
use super::node::Node;
use super::typing::Scalar;
use crate::source::SourceFile;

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
    /// With room for a usual document of this text.
    pub fn for_text(text: &str) -> Self {
        Self { cells: Vec::with_capacity((text.len() / 8).min(4096)), ..Self::default() }
    }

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
    fn push(&mut self, cell: Cell) {
        self.last_end = cell.end as usize;
        self.cells.push(cell);
    }

    #[inline(always)]
    pub fn scalar(&mut self, shape: Shape, range: Range<usize>) {
        self.push(Cell::new(range, shape as u32));
    }

    #[inline(always)]
    pub fn key(&mut self, shape: Shape, range: Range<usize>, first: u8) {
        self.push(Cell::new(range.clone(), packed_key(shape, first, range.end - range.start)));
    }

    pub fn empty(&mut self) {
        self.scalar(Shape::Empty, self.last_end..self.last_end);
    }

    pub fn alias(&mut self, target: usize, range: Range<usize>, is_key: bool) {
        self.push(Cell::alias(target, range, is_key));
    }

    /// Records the value of the scalar that was added last.
    pub fn remember(&mut self, value: Scalar<'static>) {
        self.decoded.push((self.cells.len() as u32 - 1, value));
    }

    #[inline]
    pub fn open_block(&mut self, shape: Shape) -> usize {
        self.cells.push(Cell::new(0..0, shape as u32));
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
        *cell = Cell::new(start..self.last_end, cell.packed | (descendants.len() as u32) << NUMBER_SHIFT);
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
