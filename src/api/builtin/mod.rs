//! Holds an object of a built-in kind to its type and to the checks of that type, in one walk.

mod hints;
mod kinds;
mod types;
mod walk;

pub(super) use kinds::type_of;
pub(super) use walk::check;
