//! A value in a tree, with aliases resolved.

mod children;
mod place;
mod scalar;

pub use self::children::Entry;
pub use self::place::{Segment, dotted};
use crate::yaml::cell::{Cell, Shape};
use crate::yaml::tree::Tree;
use crate::yaml::typing::{self, Scalar};

const INDEX_SHIFT: u32 = 4;

/// A value, or the lack of one. An absent node stays at the nearest value that is there, so a
/// chain of `get` calls needs no checks and can always be pointed at.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    /// The cell's index, and the shape behind any alias. As two words, a node is passed in registers.
    packed: u32,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node::new(self, index)
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn new(tree: &'a Tree, index: u32) -> Self {
        Self::of_cell(tree, index, tree.cells[index as usize])
    }

    #[inline(always)]
    fn of_cell(tree: &'a Tree, index: u32, cell: Cell) -> Self {
        let target = if cell.is(Shape::Alias) { tree.cells[cell.alias_target() as usize] } else { cell };
        Self { tree, packed: index << INDEX_SHIFT | target.shape_bits() }
    }

    #[inline]
    pub fn index(self) -> u32 {
        self.packed >> INDEX_SHIFT
    }

    #[inline]
    pub fn absent(self) -> Self {
        Self { packed: self.index() << INDEX_SHIFT | Shape::Absent as u32, ..self }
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
        &self.tree.file.text.as_bytes()[self.resolved().1.scalar_range()]
    }

    /// An unquoted scalar of one line, as it is written.
    #[inline]
    pub fn as_plain(self) -> Option<&'a [u8]> {
        (self.shape() == Shape::Plain).then(|| self.bytes())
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
            // No spelling of null is that long.
            Shape::Plain if self.written().is(Shape::Plain) && self.written().scalar_range().len() > 4 => true,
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

    /// The node that an alias names, or else this one.
    pub fn target(self) -> Self {
        if self.is_alias() { Self::new(self.tree, self.resolved().0) } else { self }
    }

    pub fn is_alias(self) -> bool {
        self.is_written() && self.written().is(Shape::Alias)
    }
}
