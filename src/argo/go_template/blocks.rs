//! Checks that a template's blocks are closed as Go demands. gotmpl lets an `end` too many or too few pass.

use std::ops::Range;

use super::Error;
use super::value::Stop;
use crate::limits;

struct Action {
    /// Between the braces.
    inner: Range<usize>,
    parentheses: usize,
    declares_in_parentheses: bool,
}

struct Block<'a> {
    keyword: &'a str,
    offset: usize,
    has_else: bool,
    depth: usize,
}

/// The byte after the string or character that opens at `start`.
fn after_quoted(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < bytes.len() && bytes[at] != bytes[start] {
        at += if bytes[at] == b'\\' && bytes[start] != b'`' { 2 } else { 1 };
    }
    at + 1
}

/// `None` at the end, and for an action that is not closed, which the parser reports.
fn next_action(text: &str, from: usize) -> Option<Action> {
    let start = from + text[from..].find("{{")? + 2;
    let mut action = Action { inner: start..start, parentheses: 0, declares_in_parentheses: false };
    let (bytes, mut at, mut open) = (text.as_bytes(), start, 0_usize);
    loop {
        match bytes.get(at..)? {
            [] => return None,
            [b'}', b'}', ..] => return Some(Action { inner: start..at, ..action }),
            [b'"' | b'`' | b'\'', ..] => at = after_quoted(bytes, at) - 1,
            [b'/', b'*', ..] => at += text[at + 2..].find("*/")? + 3,
            [b'(', ..] => open += 1,
            [b')', ..] => open = open.saturating_sub(1),
            [b'=', ..] => {
                action.declares_in_parentheses |= open > 0 && bytes[at - 1] != b'=' && bytes.get(at + 1) != Some(&b'=')
            }
            _ => {}
        }
        action.parentheses = action.parentheses.max(open);
        at += 1;
    }
}

/// Gives the text for the parser: the same, less any `|` at the end of an action, which Go lets pass.
pub fn checked(text: &str) -> Result<String, Error> {
    let (mut open, mut from, mut checked) = (Vec::<Block<'_>>::new(), 0, text.to_owned());
    while let Some(action) = next_action(text, from) {
        from = action.inner.end + 2;
        let (offset, inner) = (action.inner.start, &text[action.inner.clone()]);
        let stopped = |stop: Stop| Err(Error { stop, offset });
        let inner = inner.strip_suffix('-').unwrap_or(inner).trim_end();
        if inner.ends_with('|') {
            checked.replace_range(offset + inner.len() - 1..offset + inner.len(), " ");
        }
        let depth = open.last().map_or(0, |block| block.depth);
        if depth + action.parentheses > limits::TEMPLATE_NESTING {
            return stopped(Stop::PastLimit);
        }
        if action.declares_in_parentheses {
            return stopped(Stop::Unknown("a variable that is set within parentheses is not evaluated".to_owned()));
        }
        let inner = inner.strip_prefix('-').unwrap_or(inner).trim_start();
        let (keyword, rest) =
            inner.split_at(inner.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(inner.len()));
        match (keyword, open.last_mut()) {
            ("define", Some(_)) => return stopped(Stop::Fails("a `define` stands within a block".to_owned())),
            ("if" | "range" | "with" | "define" | "block", _) => {
                open.push(Block { keyword, offset, has_else: matches!(keyword, "define" | "block"), depth: depth + 1 });
            }
            ("else", Some(block)) if !block.has_else => {
                block.has_else = rest.is_empty();
                block.depth += usize::from(!rest.is_empty());
            }
            ("end", Some(_)) => _ = open.pop(),
            ("else" | "end", _) => return stopped(Stop::Fails(format!("this `{keyword}` belongs to no block"))),
            _ => {}
        }
    }
    match open.pop().filter(|_| !text[from..].contains("{{")) {
        Some(Block { keyword, offset, .. }) => {
            Err(Error { stop: Stop::Fails(format!("this `{keyword}` has no `end`")), offset })
        }
        None => Ok(checked),
    }
}
