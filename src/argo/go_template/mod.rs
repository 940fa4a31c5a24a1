//! Go's `text/template` with Sprig, as Argo CD runs it.
//!
//! The crate gotmpl parses, and formats for `printf`. The tree is walked here, because a finding needs the place of
//! a failure and Go's exact types, and a limit needs a count of the work. Nothing here reads the environment, a
//! clock or a source of chance.

mod blocks;
mod evaluate;
mod functions;
mod parse;
mod scope;
#[cfg(test)]
mod tests;
mod value;

pub use evaluate::evaluate;
pub use functions::{cleaned, normalized};
pub use parse::Template;
pub use scope::{MissingKey, Scope};
pub use value::{Map, MapType, Stop, Value};

/// Why a template gave no text, and the byte of it at which that showed.
#[derive(Clone, Debug)]
pub struct Error {
    pub stop: Stop,
    pub offset: usize,
}
