//! Files as text, places in them, and what went wrong in reading them.

mod file;
mod lines;
mod location;
mod problem;

pub use file::{Encoding, Origin, SourceFile, slashed};
pub use lines::Position;
pub use location::Location;
pub use problem::{Problem, WITHHELD};
