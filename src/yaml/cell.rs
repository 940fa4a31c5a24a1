//! One node as a tree stores it: its place, its shape, and what lets a search pass it quickly.

use std::fmt;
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
    /// The closing bracket, which is a flow collection's last descendant and no value.
    Bracket,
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
            10 => Self::Bracket,
            11 => Self::BlockMap,
            12 => Self::FlowMap,
            13 => Self::BlockList,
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

/// Eight bytes, since trees are most of the memory after the text itself.
///
/// From the low end: the shape, whether it is a key, five bits of a key's first byte, a number, and the start.
/// The number is a scalar's length, an alias's target, or how many descendants a collection has. A map uses one of the
/// five bits to say that its keys are distinct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell(u64);

const IS_KEY: u64 = 1 << 4;
const INITIAL_SHIFT: u32 = 5;
const HAS_DISTINCT_KEYS: u64 = 1 << INITIAL_SHIFT;
const NUMBER_SHIFT: u32 = 10;
const OFFSET_BITS: u32 = 27;
const START_SHIFT: u32 = NUMBER_SHIFT + OFFSET_BITS;
/// Any longer, and an offset would not fit.
pub(super) const LONGEST_TEXT: usize = (1 << OFFSET_BITS) - 1;
const _: () = assert!(limits::FILE_BYTES == 1 << OFFSET_BITS);

impl Cell {
    #[inline(always)]
    pub fn new(shape: Shape, start: usize, number: usize) -> Self {
        Self(shape as u64 | (number as u64) << NUMBER_SHIFT | (start as u64) << START_SHIFT)
    }

    #[inline(always)]
    pub fn as_key(self, first_byte: u8) -> Self {
        Self(self.0 | IS_KEY | u64::from(first_byte & 31) << INITIAL_SHIFT)
    }

    /// Without its start. Of a key, that is enough to tell it from most others without a look at the text.
    #[inline(always)]
    pub fn unplaced(self) -> Self {
        Self(self.0 & ((1 << START_SHIFT) - 1))
    }

    /// One of 64 bits, the same for keys that are [`Self::unplaced`] alike.
    #[inline(always)]
    pub fn key_bit(self) -> u64 {
        1 << (self.unplaced().0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
    }

    pub fn with_distinct_keys(self) -> Self {
        Self(self.0 | HAS_DISTINCT_KEYS)
    }

    /// Of a map: its keys are sure to be unquoted strings that all differ, and none is `<<`.
    #[inline(always)]
    pub fn has_distinct_keys(self) -> bool {
        self.0 & (HAS_DISTINCT_KEYS | IS_KEY) == HAS_DISTINCT_KEYS
    }

    #[inline(always)]
    pub fn shape_bits(self) -> u32 {
        self.0 as u32 & 15
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        Shape::from_bits(self.shape_bits())
    }

    #[inline(always)]
    pub fn is(self, shape: Shape) -> bool {
        self.shape_bits() == shape as u32
    }

    pub fn is_key(self) -> bool {
        self.0 & IS_KEY != 0
    }

    #[inline(always)]
    pub fn is_collection(self) -> bool {
        self.shape_bits() >= Shape::BlockMap as u32
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        (self.0 >> START_SHIFT) as usize
    }

    #[inline(always)]
    fn number(self) -> u32 {
        (self.0 >> NUMBER_SHIFT) as u32 & LONGEST_TEXT as u32
    }

    #[inline(always)]
    pub fn alias_target(self) -> u32 {
        self.number()
    }

    #[inline(always)]
    pub fn descendants(self) -> u32 {
        if self.is_collection() { self.number() } else { 0 }
    }

    #[inline(always)]
    pub fn scalar_range(self) -> Range<usize> {
        self.start()..self.start() + self.number() as usize
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}@{}:{}", self.shape(), self.start(), self.number())
    }
}
