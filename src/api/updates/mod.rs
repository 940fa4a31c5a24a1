//! What the API server has against changing an object that it holds.

mod defaults;
mod difference;
mod immutable;

pub use super::custom::broken_transitions;
pub use difference::{Difference, as_stored, as_written};
pub use immutable::{Immutable, Reason, Update, immutable_fields};
