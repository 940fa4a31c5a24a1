//! Regular expressions as Go reads them. As in Go, `\w` and `\d` of regex-lite are ASCII, and no search backtracks.

use std::rc::Rc;

use regex_lite::{Regex, RegexBuilder};

use crate::api::budget::Budget;
use crate::api::memo::Memo;

/// The smallest size that suffices is all that the crate tells of what a search costs.
const SIZES: [usize; 5] = [1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18];
/// Bytes of a compiled expression for which a byte of the text costs one step.
const BYTES_PER_STEP: usize = 256;
const SHORT_TEXT: usize = 64;

pub struct Pattern {
    regex: Option<Regex>,
    size: usize,
    /// regex-lite folds the case of ASCII alone.
    ignores_case: bool,
    /// Whether each short text matches. Most are durations and amounts, and few of those differ.
    answers: Memo<bool>,
}

/// Visits each character, with the text after it and whether a backslash escapes it.
fn characters(pattern: &str) -> impl Iterator<Item = (char, bool, &str)> {
    let mut characters = pattern.chars();
    std::iter::from_fn(move || match characters.next()? {
        '\\' => Some((characters.next().unwrap_or('\\'), true, characters.as_str())),
        plain => Some((plain, false, characters.as_str())),
    })
}

/// `\<` and `\>` are the ends of a word to regex-lite, and the signs themselves to Go.
fn respelled(pattern: &str) -> String {
    let spell =
        |(own, is_escaped, _)| (is_escaped && !matches!(own, '<' | '>')).then_some('\\').into_iter().chain([own]);
    characters(pattern).flat_map(spell).collect()
}

impl Pattern {
    pub fn of(pattern: &str) -> Rc<Self> {
        thread_local!(static KNOWN: Memo<Pattern> = Memo::default());
        KNOWN.with(|known| {
            known.get(pattern, || {
                let respelled = respelled(pattern);
                let build = |size: usize| Some((RegexBuilder::new(&respelled).size_limit(size).build().ok()?, size));
                let (regex, size) = SIZES.into_iter().find_map(build).unzip();
                let size = size.unwrap_or(SIZES[0]);
                (Self { regex, size, ignores_case: pattern.contains("(?i"), answers: Memo::default() }, size)
            })
        })
    }

    /// The expression, if it is sure to treat this text as Go would, and there is time for one search.
    pub fn for_text(&self, text: &str, budget: &Budget) -> Option<&Regex> {
        budget.spend((text.len() + 1).saturating_mul(self.size / BYTES_PER_STEP)).ok()?;
        self.regex.as_ref().filter(|_| !self.ignores_case || text.is_ascii())
    }

    /// `None` where [`Self::for_text`] is.
    pub fn is_match(&self, text: &str, budget: &Budget) -> Option<bool> {
        let regex = self.for_text(text, budget)?;
        Some(match text.len() {
            ..=SHORT_TEXT => *self.answers.get(text, || (regex.is_match(text), SHORT_TEXT)),
            _ => regex.is_match(text),
        })
    }
}

/// What Go is sure to refuse in an expression, though other languages take it.
pub fn unsupported_by_go(pattern: &str) -> Option<&'static str> {
    if pattern.contains("\\Q") {
        return None;
    }
    let (mut depth, mut is_in_class) = (0_usize, false);
    let mut characters = characters(pattern);
    while let Some((own, is_escaped, rest)) = characters.next() {
        match own {
            '1'..='9' if is_escaped && !rest.starts_with(|next| matches!(next, '0'..='7')) => {
                return Some("a back reference");
            }
            'u' | 'Z' | 'h' | 'e' | 'k' if is_escaped => return Some("an escape that Go lacks"),
            _ if is_escaped => {}
            '[' if is_in_class && rest.starts_with(':') && rest.contains(":]") => {
                characters.find(|(own, ..)| *own == ']');
            }
            '[' if !is_in_class => {
                is_in_class = true;
                // A `]` at the start is a member.
                let skipped = if rest.starts_with("^]") { 2 } else { usize::from(rest.starts_with(']')) };
                characters.by_ref().take(skipped).for_each(drop);
            }
            ']' => is_in_class = false,
            _ if is_in_class => {}
            '(' if ["?=", "?!", "?<=", "?<!"].iter().any(|start| rest.starts_with(start)) => {
                return Some("a look-ahead or look-behind");
            }
            '(' => depth += 1,
            ')' if depth == 0 => return Some("a `)` that closes nothing"),
            ')' => depth -= 1,
            _ => {}
        }
    }
    let is_open = is_in_class || depth > 0;
    is_open
        .then_some("a bracket that is not closed")
        .or(pattern.starts_with(['*', '+', '?']).then_some("nothing to repeat"))
}
