//! What every layer does with text.

mod credentials;
mod inert;
mod matching;
mod wording;

pub use credentials::{without_credentials, without_login};
pub use inert::{is_unprintable, one_line, printable};
pub use matching::{AnyOf, around, is_placeholder, is_same, nearest, wildcard_matches};
pub use wording::{capitalized, count, duration, indented, list, short_key, shortened, unknown};
