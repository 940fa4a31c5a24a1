//! The characters that kubectl refuses in YAML, or reads in a way of its own.

use std::ops::Range;

use super::Refusal;

/// Whether every reader takes a character as text, wherever it stands.
pub(super) fn is_ordinary(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn check(text: &str, range: Range<usize>) -> Result<(), Refusal> {
    for (at, character) in text[range.clone()].char_indices().filter(|(_, character)| !is_ordinary(*character)) {
        let message = match character {
            '\t' | '\n' | '\r' | '\u{feff}' => continue,
            '\u{85}' | '\u{2028}' | '\u{2029}' => {
                "kubectl reads this character (U+0085, U+2028 or U+2029) as a line break; remove or escape it"
                    .to_owned()
            }
            '\0' => "a NUL byte is not allowed; is this a binary file, or UTF-16 without a byte-order mark?".to_owned(),
            control => format!("the control character U+{:04X} is not allowed", u32::from(control)),
        };
        return Err(Refusal::new(range.start + at, message));
    }
    Ok(())
}
