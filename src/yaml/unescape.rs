//! The string that a quoted, wrapped or block scalar stands for.

use std::borrow::Cow;

use super::characters::{is_break, leading_spaces, lines};

const BLANKS: [char; 2] = [' ', '\t'];

/// Folds the line break that `rest` starts with, and returns what follows the next indentation.
fn fold_break<'a>(rest: &'a str, value: &mut String, escaped: bool) -> &'a str {
    let after = rest.trim_start_matches(|character| BLANKS.contains(&character) || is_break(character));
    let gap = rest[..rest.len() - after.len()].trim_end_matches(BLANKS);
    let mut breaks = lines(gap).map(|(_, ending)| ending).peekable();
    match breaks.next() {
        _ if escaped => {}
        Some('\n') if breaks.peek().is_some() => {}
        Some('\n') => value.push(' '),
        separator => value.extend(separator),
    }
    value.extend(breaks);
    after
}

/// `escape` is the backslash in double quotes, the quote in single ones, and a line break in neither.
pub(super) fn flow(text: &str, escape: u8) -> Cow<'_, str> {
    let is_ascii = text.is_ascii();
    let next_special = |text: &str| match is_ascii {
        true => memchr::memchr3(escape, b'\n', b'\r', text.as_bytes()),
        false => text.find(|character| character == char::from(escape) || is_break(character)),
    };
    if next_special(text).is_none() {
        return Cow::Borrowed(text);
    }
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = next_special(rest) {
        let (before, special) = rest.split_at(at);
        rest = if special.starts_with(is_break) {
            value.push_str(before.trim_end_matches(BLANKS));
            fold_break(special, &mut value, false)
        } else {
            value.push_str(before);
            match &special[1..] {
                after if after.starts_with(is_break) => fold_break(after, &mut value, true),
                after => {
                    let (character, length) =
                        escape_sequence(after).or_else(|| json_escape(after)).unwrap_or(('\u{fffd}', 0));
                    value.push(character);
                    &after[length..]
                }
            }
        };
    }
    value.push_str(rest);
    Cow::Owned(value)
}

fn hexadecimal(text: &str, digits: usize) -> Option<u32> {
    let code = text.get(1..=digits).filter(|code| code.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    u32::from_str_radix(code, 16).ok()
}

/// The character for the text after a backslash, and how many bytes spell it.
pub(super) fn escape_sequence(text: &str) -> Option<(char, usize)> {
    let coded = |digits: usize| Some((char::from_u32(hexadecimal(text, digits)?)?, digits + 1));
    let character = match text.bytes().next()? {
        b'x' => return coded(2),
        b'u' => return coded(4),
        b'U' => return coded(8),
        b'0' => '\0',
        b'a' => '\x07',
        b'b' => '\x08',
        b't' => '\t',
        b'n' => '\n',
        b'v' => '\x0b',
        b'f' => '\x0c',
        b'r' => '\r',
        b'e' => '\x1b',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        same @ (b' ' | b'\t' | b'"' | b'\'' | b'\\') => char::from(same),
        _ => return None,
    };
    Some((character, 1))
}

/// The escapes that only JSON has. The YAML readers refuse them before they get here.
fn json_escape(text: &str) -> Option<(char, usize)> {
    if text.starts_with('/') {
        return Some(('/', 1));
    }
    let high = hexadecimal(text, 4)? as u16;
    let low = text[5..].strip_prefix('\\').filter(|next| next.starts_with('u')).and_then(|next| hexadecimal(next, 4));
    let pair = low.and_then(|low| char::decode_utf16([high, low as u16]).next()?.ok());
    Some(pair.map_or(('\u{fffd}', 5), |character| (character, 11)))
}

/// From the two bytes after a `|` or `>`: the length of the whole indicator, and the indentation that it adds.
#[inline]
pub(super) fn block_header(after: [u8; 2]) -> (usize, Option<u8>) {
    match after {
        [digit @ b'1'..=b'9', b'-' | b'+'] | [b'-' | b'+', digit @ b'1'..=b'9'] => (3, Some(digit - b'0')),
        [digit @ b'1'..=b'9', _] => (2, Some(digit - b'0')),
        [b'-' | b'+', _] => (2, None),
        _ => (1, None),
    }
}

/// `text` runs from the `|` or `>` to the end of the document, and `length` to the last content.
pub(super) fn block(text: &str, length: usize, known_indent: Option<usize>) -> String {
    let indent = known_indent.unwrap_or_else(|| {
        let mut content = lines(text.get(..length).unwrap_or_default()).skip(1).map(|(line, _)| line);
        content.find(|line| leading_spaces(line) < line.len()).map_or(usize::MAX, leading_spaces)
    });
    let folds = text.starts_with('>');

    let mut value = String::with_capacity(length);
    // The break after the last line that held anything, and those of the empty lines since.
    let (mut last_break, mut empty_lines, mut previous_folds) = (None, String::new(), false);
    // kubectl adds a line feed even after a break of another kind.
    let added_line = text.ends_with(|last: char| is_break(last) && !last.is_ascii()).then_some(("", '\n'));
    for (line, ending) in lines(text).skip(1).chain(added_line) {
        let line = match leading_spaces(line) {
            spaces if spaces >= indent && line.len() > indent => &line[indent..],
            spaces if spaces == line.len() => {
                empty_lines.push(ending);
                continue;
            }
            _ => break,
        };
        let this_folds = folds && !line.starts_with(BLANKS);
        match last_break {
            Some('\n') if previous_folds && this_folds => value.extend(empty_lines.is_empty().then_some(' ')),
            Some(ending) => value.push(ending),
            None => {}
        }
        if !empty_lines.is_empty() {
            value.extend(empty_lines.drain(..));
        }
        value.push_str(line);
        (last_break, previous_folds) = (Some(ending), this_folds);
    }
    match text.bytes().skip(1).find(|byte| !byte.is_ascii_digit()) {
        Some(b'-') => {}
        Some(b'+') => value.extend(last_break.into_iter().chain(empty_lines.chars())),
        _ => value.extend(last_break),
    }
    value
}
