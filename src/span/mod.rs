//! Files as text, places in them, and what went wrong in reading them.

mod file;
mod input_error;
mod lines;
mod location;

pub use file::{Encoding, Origin, SourceFile, slashed};
pub use input_error::{InputError, WITHHELD};
pub use lines::Position;
pub use location::Location;
