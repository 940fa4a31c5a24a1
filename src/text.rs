//! Small helpers for wording messages, and for keeping users' text inert.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::OnceLock;

use aho_corasick::packed::Searcher;

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// "a", "a and b", "a, b and c"; past `most` items, "a, b and 3 more".
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut words: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        rest => words.push(format!("{rest} more")),
    }
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// "90 s", "10 min", "2 h".
pub fn duration(seconds: i64) -> String {
    match seconds {
        s if s >= 3600 && s % 3600 == 0 => format!("{} h", s / 3600),
        s if s >= 120 && s % 60 == 0 => format!("{} min", s / 60),
        s => format!("{s} s"),
    }
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map_or_else(String::new, |first| first.to_uppercase().chain(characters).collect())
}

/// At most `most` characters, with an ellipsis if some were cut.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((cut, _)) => Cow::Owned(format!("{}…", &text[..cut])),
        None => Cow::Borrowed(text),
    }
}

/// The candidate that `word` is most likely a misspelling of, within `distance` edits.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>, distance: usize) -> Option<&'a str> {
    let fold = |text: &str| -> Vec<char> {
        text.chars()
            .take(100)
            .filter(|character| !matches!(character, '-' | '_'))
            .flat_map(char::to_lowercase)
            .collect()
    };
    let word = fold(word);
    candidates
        .into_iter()
        .map(|candidate| (fold(candidate), candidate))
        .filter(|(folded, _)| folded.len().abs_diff(word.len()) <= distance)
        .map(|(folded, candidate)| {
            (strsim::osa_distance(&String::from_iter(&word), &String::from_iter(folded)), candidate)
        })
        .filter(|(edits, _)| *edits <= distance)
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}

/// "unknown rule `x`; did you mean `y`?"
pub fn unknown<'a>(what: &str, word: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(word, candidates.clone(), (word.len() / 3).max(2)) {
        Some(meant) => format!("unknown {what} `{word}`; did you mean `{meant}`?"),
        None => format!("unknown {what} `{word}`; known are {}", list(candidates, 40)),
    }
}

/// Whether a character could move a terminal's cursor, change its state or reorder its text.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// The text with its control characters spelled out, line breaks included.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_unprintable(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

/// Like [`one_line`], but line breaks stay.
pub fn printable(text: &str) -> String {
    text.split('\n').map(one_line).collect::<Vec<_>>().join("\n")
}

pub fn indented(text: &str, spaces: usize) -> String {
    textwrap::indent(text, &" ".repeat(spaces))
}

/// Whether a value is still to be filled in by another tool: `<TOKEN>`, `${NAME}` or `{{ name }}`.
pub fn is_placeholder(text: &str) -> bool {
    (text.starts_with('<') && text.ends_with('>')) || text.contains("${") || text.contains("$(") || text.contains("{{")
}

/// Matches a pattern in which `*` stands for any text, slashes included.
#[inline]
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    // Most patterns are tried on most kinds, and nearly all fail within a byte or two of either end.
    let is_literal = |(own, other): &(u8, u8)| own == other && *own != b'*';
    let head = pattern.bytes().zip(text.bytes()).take_while(is_literal).count();
    match pattern.as_bytes().get(head) {
        None => head == text.len(),
        Some(b'*') => {
            let (pattern, text) = (&pattern[head..], &text[head..]);
            let tail = pattern.bytes().rev().zip(text.bytes().rev()).take_while(is_literal).count();
            pattern.bytes().nth_back(tail) == Some(b'*')
                && holds_in_order(&pattern[..pattern.len() - tail], &text[..text.len() - tail])
        }
        Some(_) => false,
    }
}

fn holds_in_order(parts: &str, text: &str) -> bool {
    let mut parts = parts.as_bytes().split(|byte| *byte == b'*').filter(|part| !part.is_empty());
    parts
        .try_fold(text.as_bytes(), |rest, part| Some(&rest[memchr::memmem::find(rest, part)? + part.len()..]))
        .is_some()
}

/// Words to look for in a long text, all in one pass where the processor has the instructions for it.
pub struct AnyOf {
    words: &'static [&'static str],
    searcher: OnceLock<Option<Searcher>>,
}

impl AnyOf {
    pub const fn new(words: &'static [&'static str]) -> Self {
        Self { words, searcher: OnceLock::new() }
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self.searcher.get_or_init(|| Searcher::new(self.words)) {
            Some(searcher) => searcher.find(text).is_some(),
            None => self.words.iter().any(|word| text.contains(word)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_span_any_text() {
        assert!(wildcard_matches("*.example.com/*", "data.example.com/Ledger"));
        assert!(wildcard_matches("a*b*c", "abc"));
        assert!(!wildcard_matches("*.example.com/*", "example.com/Ledger"));
        assert!(!wildcard_matches("ab*ba", "aba"));
        assert!(!wildcard_matches("*/*", "Service"));
        assert!(wildcard_matches("*", "") && wildcard_matches("é*é", "é*é") && wildcard_matches("", ""));
        assert!(!wildcard_matches("é*", "è") && !wildcard_matches("*é", "ĩ") && !wildcard_matches("a", "ab"));
    }
}
