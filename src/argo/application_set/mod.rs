//! Expands an ApplicationSet into Applications, as far as that can be done offline.

mod generators;
mod inputs;
mod substitution;

pub use generators::{Failure, Generated, expand};
pub use inputs::{Checkout, Entry, Inputs};
pub use substitution::normalized;
