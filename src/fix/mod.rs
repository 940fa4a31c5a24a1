//! Turns fixes into replacements of text that change the fields which they are about, and no others.

pub mod copies;
pub mod diff;
mod edits;
mod intent;
mod outline;
mod plan;
mod replacement;
mod template;

pub use edits::line_break;
pub use plan::plan;
pub use replacement::{Replacement, apply, by_file};

/// Why a fix is not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Withheld {
    Shared,
    AnchoredInTemplate,
    Copied,
    Inexact,
    Unwritable,
    Undecodable,
    Overlaps,
    BringsTrouble,
    BringsError,
    DoesNotMend,
    Untried,
}

impl Withheld {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Shared => "another field shares the value through a YAML anchor",
            Self::AnchoredInTemplate => "the value is under a YAML anchor in a template, so other fields may share it",
            Self::Copied => "rendering copies the value into another field",
            Self::Inexact => "the edited text would not read as just that change",
            Self::Unwritable => "the place is not written out as plain YAML that can be edited",
            Self::Undecodable => "the file has bytes that cannot be written back",
            Self::Overlaps => "another fix changes the same text",
            Self::BringsTrouble => "with the fix, less of the input could be read or rendered",
            Self::BringsError => "the fix would bring a new error",
            Self::DoesNotMend => "the fix would not mend it, or would undo another",
            Self::Untried => "the run used up its trials; pick fewer fixes with `--select` or a path",
        }
    }
}
