//! The characters that kubectl refuses in YAML, or reads in a way of its own.

use std::ops::Range;

use wide::{i8x16, u8x16};

use super::Refusal;

/// Whether every reader takes a character as text, wherever it stands.
pub(super) fn is_ordinary(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The line break that `text` starts with: what it stands for in a value, and its length.
#[inline]
pub(super) fn line_break(text: &[u8]) -> Option<(char, usize)> {
    match text {
        // kubectl drops one CR as it cuts the file into lines, and go-yaml drops the other.
        [b'\r', b'\r', b'\n', ..] => Some(('\n', 3)),
        [b'\r', b'\n', ..] | [0xc2, 0x85, ..] => Some(('\n', 2)),
        [b'\n' | b'\r', ..] => Some(('\n', 1)),
        [0xe2, 0x80, 0xa8, ..] => Some(('\u{2028}', 3)),
        [0xe2, 0x80, 0xa9, ..] => Some(('\u{2029}', 3)),
        _ => None,
    }
}

/// The offset of the first line break, or else the length.
#[inline]
fn next_break(text: &[u8]) -> usize {
    let mut at = 0;
    while at < text.len() {
        // With a sign, all that is not ASCII is below a space too.
        let suspects = |chunk: &[u8; 16]| u8x16::from(*chunk).cast_signed().simd_lt(i8x16::splat(b' ' as i8));
        match text[at..].first_chunk().map_or(1, |chunk| suspects(chunk).to_bitmask()) {
            0 => at += 16,
            found if line_break(&text[at + found.trailing_zeros() as usize..]).is_some() => {
                return at + found.trailing_zeros() as usize;
            }
            found => at += found.trailing_zeros() as usize + 1,
        }
    }
    text.len()
}

#[inline]
pub(super) fn leading_spaces(line: &str) -> usize {
    let (words, _) = line.as_bytes().as_chunks::<8>();
    let whole = 8 * words.iter().take_while(|word| **word == [b' '; 8]).count();
    whole + line.as_bytes()[whole..].iter().take_while(|byte| **byte == b' ').count()
}

/// Each line, and what its break stands for. kubectl gives the last line one if it has none.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = (&str, char)> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text).filter(|text| !text.is_empty())?.split_at(next_break(text.as_bytes()));
        let (ending, length) = line_break(rest.as_bytes()).unwrap_or(('\n', 0));
        text = &rest[length..];
        Some((line, ending))
    })
}

/// Text that is pasted from a web page has them, and they cannot be seen.
pub(super) fn has_no_break_space_near(text: &str, document_start: usize, offset: usize) -> bool {
    let before = text.get(document_start..offset).unwrap_or_default().rsplit('\n').take(2);
    before.chain(text.get(offset..).and_then(|rest| rest.lines().next())).any(|line| line.contains('\u{a0}'))
}

pub(super) fn check(text: &str, range: Range<usize>) -> Result<(), Refusal> {
    for (at, character) in text[range.clone()].char_indices().filter(|(_, character)| !is_ordinary(*character)) {
        let message = match character {
            '\t' | '\u{feff}' => continue,
            _ if is_break(character) => continue,
            '\0' => "a NUL byte is not allowed; is this a binary file, or UTF-16 without a byte-order mark?".to_owned(),
            control => format!("the control character U+{:04X} is not allowed", u32::from(control)),
        };
        return Err(Refusal::new(range.start + at, message));
    }
    Ok(())
}
