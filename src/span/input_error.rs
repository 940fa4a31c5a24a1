//! What went wrong in reading the input.

use super::Location;

pub const WITHHELD: &str =
    "The file is outside the repository, so its text is shown only if `--config` names the settings.";

/// Something that kept synclint from doing its job. Any problem makes the exit code 2.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputError {
    pub location: Option<Location>,
    pub message: String,
}

impl InputError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { location: None, message: message.into() }
    }

    /// A message may quote the text that it is about, so there is none for text that is withheld.
    pub fn at(location: Location, message: impl Into<String>) -> Self {
        match location.redacted() {
            Some(place) => Self { location: Some(place), message: format!("this cannot be read. {WITHHELD}") },
            None => Self { location: Some(location), message: message.into() },
        }
    }
}

impl std::fmt::Display for InputError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.location {
            Some(location) => write!(formatter, "{location}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}
