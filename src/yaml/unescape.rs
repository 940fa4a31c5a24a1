//! The string that a quoted, wrapped or block scalar stands for.

use std::borrow::Cow;

const BLANKS: [char; 2] = [' ', '\t'];

/// Folds the line break that `rest` starts with, and returns what follows the next indentation.
fn fold_break<'a>(rest: &'a str, value: &mut String, escaped: bool) -> &'a str {
    let after = rest.trim_start_matches([' ', '\t', '\r', '\n']);
    let gap = &rest[..rest.len() - after.len()];
    let breaks = gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count();
    match breaks {
        1 if !escaped => value.push(' '),
        _ => value.extend(std::iter::repeat_n('\n', breaks.saturating_sub(1))),
    }
    after
}

/// `escape` is the backslash in double quotes, the quote in single ones, and a line break in neither.
pub(super) fn flow(text: &str, escape: u8) -> Cow<'_, str> {
    let next_special = |text: &str| memchr::memchr3(escape, b'\n', b'\r', text.as_bytes());
    if next_special(text).is_none() {
        return Cow::Borrowed(text);
    }
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = next_special(rest) {
        let (before, special) = rest.split_at(at);
        rest = if special.starts_with(['\n', '\r']) {
            value.push_str(before.trim_end_matches(BLANKS));
            fold_break(special, &mut value, false)
        } else {
            value.push_str(before);
            match &special[1..] {
                after if after.starts_with(['\n', '\r']) => fold_break(after, &mut value, true),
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

/// `text` runs from the `|` or `>` to the end of the document, and `length` to the last content.
pub(super) fn block(text: &str, length: usize, stated_indent: Option<usize>) -> String {
    let (header, body) = text.split_once('\n').unwrap_or((text, ""));
    let spaces = |line: &str| line.bytes().take_while(|byte| *byte == b' ').count();
    let content = text.get(header.len() + 1..length).unwrap_or_default();
    let indent = stated_indent
        .unwrap_or_else(|| content.lines().find(|line| spaces(line) < line.len()).map_or(usize::MAX, spaces));
    let folds = header.starts_with('>');

    let mut value = String::with_capacity(content.len());
    let (mut breaks, mut previous_folds) = (0, false);
    for line in body.lines() {
        let line = match line.get(indent..) {
            Some(content) if spaces(line) >= indent => content,
            _ if spaces(line) == line.len() => "",
            _ => break,
        };
        if !line.is_empty() {
            let this_folds = folds && !line.starts_with(BLANKS);
            match breaks {
                1 if previous_folds && this_folds => value.push(' '),
                _ => value.extend(std::iter::repeat_n('\n', breaks - usize::from(previous_folds && this_folds))),
            }
            value.push_str(line);
            (breaks, previous_folds) = (0, this_folds);
        }
        breaks += 1;
    }
    let kept = match header.bytes().skip(1).find(|byte| !byte.is_ascii_digit()) {
        Some(b'-') => 0,
        Some(b'+') => breaks,
        _ => usize::from(!value.is_empty()),
    };
    value.extend(std::iter::repeat_n('\n', kept));
    value
}
