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

pub use node::{Entry, Node, Segment};
pub use stream::{Document, documents_of, read, read_one, readable};
pub use tree::Tree;
pub use typing::typed;
pub use write::write;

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
}
