//! One node as a tree stores it: its span, its shape, and what lets a search pass it quickly.

use std::ops::Range;

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Only a node has this shape, never a cell.
    Absent,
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

impl Shape {
    /// The inverse of `as u32`, for the low four bits. It compiles to next to nothing.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        match bits & 15 {
            0 => Self::Absent,
            1 => Self::Empty,
            2 => Self::Plain,
            3 => Self::Wrapped,
            4 => Self::SingleQuoted,
            5 => Self::DoubleQuoted,
            6 => Self::Block,
            7 => Self::Tagged,
            8 => Self::Merge,
            9 => Self::Alias,
            10 => Self::BlockMap,
            11 => Self::FlowMap,
            12 => Self::BlockList,
            _ => Self::FlowList,
        }
    }

    #[inline(always)]
    pub fn is_map(self) -> bool {
        matches!(self, Self::BlockMap | Self::FlowMap)
    }

    #[inline(always)]
    pub fn is_list(self) -> bool {
        matches!(self, Self::BlockList | Self::FlowList)
    }
}

/// Twelve bytes, since trees are most of the memory after the text itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub start: u32,
    pub end: u32,
    /// The shape, [`IS_KEY`], and a number: a collection's descendants, an alias's target, or see [`packed_key`].
    pub packed: u32,
}

const IS_KEY: u32 = 1 << 4;
pub(super) const NUMBER_SHIFT: u32 = 8;
const _: () = assert!(limits::NODES_PER_DOCUMENT * 2 < 1 << (u32::BITS - NUMBER_SHIFT));

/// A key's first byte and length tell it from most others, without a look at the text.
#[inline(always)]
pub(super) fn packed_key(shape: Shape, first: u8, length: usize) -> u32 {
    shape as u32 | IS_KEY | (u32::from(first) | (length as u32) << 8) << NUMBER_SHIFT
}

impl Cell {
    #[inline(always)]
    pub fn new(range: Range<usize>, packed: u32) -> Self {
        Self { start: range.start as u32, end: range.end as u32, packed }
    }

    pub fn alias(target: usize, range: Range<usize>, is_key: bool) -> Self {
        Self::new(range, Shape::Alias as u32 | if is_key { IS_KEY } else { 0 } | (target as u32) << NUMBER_SHIFT)
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        Shape::from_bits(self.packed)
    }

    #[inline(always)]
    pub fn is(self, shape: Shape) -> bool {
        self.packed & 15 == shape as u32
    }

    pub fn is_key(self) -> bool {
        self.packed & IS_KEY != 0
    }

    #[inline(always)]
    pub fn is_collection(self) -> bool {
        self.packed & 15 >= Shape::BlockMap as u32
    }

    #[inline(always)]
    pub fn alias_target(self) -> u32 {
        self.packed >> NUMBER_SHIFT
    }

    #[inline(always)]
    pub fn descendants(self) -> u32 {
        if self.is_collection() { self.packed >> NUMBER_SHIFT } else { 0 }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
