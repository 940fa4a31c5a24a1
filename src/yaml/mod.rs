//! YAML and JSON as kubectl reads them: text in, flat trees of spans out.

mod cell;
mod characters;
#[cfg(any(test, fuzzing))]
pub mod equivalence;
mod fast;
mod full_parser;
mod json;
mod node;
mod respell;
mod stream;
mod tags;
mod tree;
mod typing;
mod unescape;
mod write;

pub use node::{Entry, Node, Segment, dotted};
pub use stream::{Document, documents_of, read, read_one, readable};
pub use tree::Tree;
pub use typing::{Scalar, typed};
pub use write::write;

use crate::limits;

/// Why a document could not be read, and the byte at which that showed.
#[derive(Debug)]
struct Refusal {
    offset: usize,
    message: String,
}

impl Refusal {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    fn too_deep(offset: usize) -> Self {
        Self::new(offset, format!("nesting is past the limit of {} levels", limits::NESTING))
    }

    fn too_large(offset: usize) -> Self {
        Self::new(offset, format!("this document is past the limit of {} values", limits::NODES_PER_DOCUMENT))
    }
}
