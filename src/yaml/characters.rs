//! The characters that kubectl refuses in YAML, or reads in a way of its own.

use std::ops::Range;

use super::Refusal;

#[derive(Clone, Copy, Default)]
pub(super) struct Characters {
    /// A carriage return without a line feed, or a byte-order mark past the start.
    pub unusual: bool,
    /// The first of U+0085, U+2028 and U+2029, which end a line for kubectl.
    pub unicode_break: Option<usize>,
}

const CHUNK: usize = 64;

pub(super) fn survey(text: &str, range: Range<usize>) -> Result<Characters, Refusal> {
    let mut found = Characters::default();
    let bytes = text.as_bytes();
    let special = |byte: u8| (byte.wrapping_sub(b' ') >= 0x5f) & (byte != b'\n');
    // Without an early exit, this compiles to vector instructions.
    let is_ordinary = |chunk: &[u8; CHUNK]| chunk.iter().fold(0, |any, byte| any | u8::from(special(*byte))) == 0;
    for start in range.clone().step_by(CHUNK) {
        if bytes[start..].first_chunk().is_some_and(is_ordinary) {
            continue;
        }
        for at in (start..range.end.min(start + CHUNK)).filter(|at| special(bytes[*at])) {
            match text.get(at..).and_then(|rest| rest.chars().next()) {
                Some('\t') => {}
                Some('\r') => found.unusual |= bytes.get(at + 1) != Some(&b'\n'),
                Some('\u{feff}') => found.unusual = true,
                Some('\u{85}' | '\u{2028}' | '\u{2029}') => found.unicode_break = found.unicode_break.or(Some(at)),
                Some('\0') => {
                    return Err(Refusal::new(
                        at,
                        "a NUL byte is not allowed; is this a binary file, or UTF-16 without a byte-order mark?",
                    ));
                }
                Some(control) if control.is_control() || matches!(control, '\u{fffe}' | '\u{ffff}') => {
                    return Err(Refusal::new(
                        at,
                        format!("the control character U+{:04X} is not allowed", u32::from(control)),
                    ));
                }
                _ => {}
            }
        }
    }
    Ok(found)
}
