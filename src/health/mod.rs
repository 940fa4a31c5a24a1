//! How Argo CD judges health: which check applies, the built-in checks, Lua checks, and the roll-up.

pub mod builtin;
pub mod customizations;
pub mod keys;
pub mod live;
mod lookup;
pub mod lua;
pub mod made_up;
mod schema;
mod starter;
mod status;

pub use lookup::{Check, Checks};
pub use schema::StatusSchema;
pub use starter::starter_check;
pub use status::{Health, Verdict, roll_up};
