//! Patterns as Argo CD matches them (`util/glob/glob.go` of Argo CD 3.6).

use std::cell::RefCell;

use globset::{GlobBuilder, GlobSet};
use regex_lite::Regex;
use rustc_hash::FxHashMap;

use crate::text;

/// In gobwas/glob `**` is no more than `*`, and only `!` negates a class.
fn compile(pattern: &str) -> Result<GlobSet, globset::Error> {
    let mut pattern = pattern.replace("[^", "[\0^");
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    GlobSet::builder().add(GlobBuilder::new(&pattern).empty_alternates(true).backslash_escape(true).build()?).build()
}

/// Argo CD matches with gobwas/glob and no separators, so `*` spans the slash. A faulty pattern matches nothing.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    thread_local!(static COMPILED: RefCell<FxHashMap<String, GlobSet>> = RefCell::default());
    if !pattern.bytes().any(|byte| matches!(byte, b'?' | b'[' | b'{' | b'\\')) {
        return text::wildcard_matches(pattern, text);
    }
    COMPILED.with_borrow_mut(|compiled| {
        compiled.entry(pattern.to_owned()).or_insert_with(|| compile(pattern).unwrap_or_default()).is_match(text)
    })
}

/// With the slash as a separator: `*` stops at one, and `**` does not.
pub fn glob_matches_path(pattern: &str, text: &str) -> bool {
    let (mut expression, mut rest, mut braces) = (String::from("^"), pattern, 0_usize);
    while let Some(next) = rest.chars().next() {
        let class = rest.find(']').filter(|_| next == '[');
        let (length, meaning) = match next {
            '*' if rest.starts_with("**") => (2, ".*".to_owned()),
            '*' => (1, "[^/]*".to_owned()),
            '?' => (1, "[^/]".to_owned()),
            '{' => (1, "(?:".to_owned()),
            ',' if braces > 0 => (1, "|".to_owned()),
            '}' if braces > 0 => (1, ")".to_owned()),
            _ if let Some(end) = class => (end + 1, rest[..=end].replacen("[!", "[^", 1)),
            _ => (next.len_utf8(), regex_lite::escape(&rest[..next.len_utf8()])),
        };
        braces = (braces + usize::from(next == '{')).saturating_sub(usize::from(next == '}'));
        expression += &meaning;
        rest = &rest[length..];
    }
    Regex::new(&(expression + "$")).is_ok_and(|expression| expression.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_argo_cd() {
        for (pattern, matching, other) in [
            ("{a,b}.example.com/{Cat,Dog}", "b.example.com/Dog", "c.example.com/Dog"),
            ("{*.{yml,yaml},one.json}", "apps/web.yaml", "two.json"),
            ("values{,-prod}.yaml", "values.yaml", "values-dev.yaml"),
            ("**/?.yaml", "apps/web/a.yaml", "a.yaml"),
            ("[!a-c]?*", "d/e", "b/e"),
            ("[^a]", "a", "b"),
            (r"a\*", "a*", "ab"),
        ] {
            assert!(glob_matches(pattern, matching) && !glob_matches(pattern, other), "{pattern}");
        }
        assert!(!glob_matches("[a", "[a"));
    }

    #[test]
    fn a_single_star_stops_at_a_separator() {
        for (pattern, matching, other) in [
            ("https://example.com/*", "https://example.com/a", "https://example.com/a/b"),
            ("https://example.com/**", "https://example.com/a/b", "https://example.org/a"),
            ("{a,b}.example.com/?[!x]", "b.example.com/ab", "b.example.com/ax"),
        ] {
            assert!(glob_matches_path(pattern, matching) && !glob_matches_path(pattern, other), "{pattern}");
        }
    }
}
