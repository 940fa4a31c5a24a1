//! Wildcards, near misses and searches.

use std::sync::OnceLock;

use aho_corasick::packed::Searcher;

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

/// As `==`. Most keys are as short as two words, and comparing those in place is quicker than a call.
#[inline(always)]
pub fn is_same(one: &[u8], other: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> (usize, Option<&[u8; N]>, Option<&[u8; N]>) {
        (bytes.len(), bytes.first_chunk(), bytes.last_chunk())
    }
    match one.len() {
        4..8 => ends::<4>(one) == ends(other),
        8..=16 => ends::<8>(one) == ends(other),
        _ => one == other,
    }
}

/// Whether a value is still to be filled in by another tool: `<TOKEN>`, `${NAME}` or `{{ name }}`.
pub fn is_placeholder(text: &str) -> bool {
    if memchr::memchr3(b'<', b'$', b'{', text.as_bytes()).is_none() {
        return false;
    }
    let is_token = |rest: &str| {
        let name = rest.split_once('>').map_or("", |(name, _)| name);
        name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    };
    (text.starts_with('<') && text.ends_with('>'))
        || text.split('<').skip(1).take(8).any(is_token)
        || text.contains("${")
        || text.contains("$(")
        || text.contains("{{")
}

/// What stands before, between and after the first pair of these ASCII brackets.
pub fn around(text: &str, [opening, closing]: [u8; 2]) -> Option<[&str; 3]> {
    let start = text.bytes().position(|byte| byte == opening)?;
    let end = start + text.as_bytes()[start..].iter().position(|byte| *byte == closing)?;
    Some([text.get(..start)?, text.get(start + 1..end)?, text.get(end + 1..)?])
}

/// Matches a pattern in which `*` stands for any text, slashes included.
#[inline(always)]
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    // Most patterns are tried on most kinds, and nearly all fail at one end.
    let fits = |own: Option<&u8>, other: Option<&u8>| own == other || own == Some(&b'*');
    fits(pattern.as_bytes().first(), text.as_bytes().first())
        && fits(pattern.as_bytes().last(), text.as_bytes().last())
        && matches_throughout(pattern, text)
}

fn matches_throughout(pattern: &str, text: &str) -> bool {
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

fn holds_in_order<'t>(parts: &str, text: &'t str) -> bool {
    let mut parts = parts.as_bytes().split(|byte| *byte == b'*').filter(|part| !part.is_empty());
    let after = |rest: &'t [u8], part: &[u8]| {
        memchr::memchr_iter(*part.first()?, rest).find_map(|start| rest[start..].strip_prefix(part))
    };
    parts.try_fold(text.as_bytes(), after).is_some()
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
