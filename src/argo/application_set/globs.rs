//! Finds what a git generator's pattern matches, reading only the folders that it can lead to.
//!
//! Mirrors Go's `path.Match`, and `LsFiles` in `util/git/client.go` of Argo CD 3.6.

use std::collections::BTreeSet;

use glob::Pattern;

use super::element::spend;
use super::failure::Failure;
use super::inputs::{Checkout, Entry};
use crate::argo::budget::Budget;
use crate::argo::go_template::cleaned;
use crate::limits;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Globbing {
    /// `*` and `**` each match one level, and hidden folders are passed over.
    Directories,
    /// As `git ls-files`: `*` crosses slashes, and a folder stands for all that is in it.
    Files,
    /// As doublestar: `*` matches within one level, `**` any number of them, and `{a,b}` either.
    NewFiles,
}

pub(super) struct Search<'a> {
    pub checkout: &'a dyn Checkout,
    pub globbing: Globbing,
    pub budget: &'a Budget,
}

fn literal_start(pattern: &str) -> &str {
    &pattern[..pattern.find(['*', '?', '[', '\\']).unwrap_or(pattern.len())]
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The crate writes escapes and negations otherwise, and has a meaning of its own for `**`.
fn compiled(pattern: &str) -> Option<Pattern> {
    let (mut written, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => written += &Pattern::escape(&characters.next()?.to_string()),
            '*' if written.ends_with('*') => {}
            '^' if written.ends_with('[') => written.push('!'),
            _ => written.push(character),
        }
    }
    Pattern::new(&written).ok()
}

/// The patterns that the first `{a,b}` to close stands for.
fn alternatives(pattern: &str) -> Option<impl Iterator<Item = String>> {
    let (head, tail) = pattern.split_once('}')?;
    let (head, choices) = head.rsplit_once('{')?;
    Some(choices.split(',').map(move |choice| format!("{head}{choice}{tail}")))
}

impl Search<'_> {
    pub fn add_matches(&self, pattern: &str, found: &mut BTreeSet<String>) -> Result<(), Failure> {
        if pattern.len() > limits::NAME_CHARACTERS {
            return Err(Failure::PastLimit(format!(
                "a pattern is past the limit of {} characters",
                limits::NAME_CHARACTERS
            )));
        }
        spend(self.budget, 64 + pattern.len())?;
        let names = |pattern: &'_ str| pattern.split('/').map(str::to_owned).collect::<Vec<_>>();
        match self.globbing {
            Globbing::Directories => self.by_level("", &names(pattern), found),
            Globbing::Files => self.as_git(&cleaned(pattern), found),
            Globbing::NewFiles => match alternatives(pattern) {
                Some(mut patterns) => patterns.try_for_each(|pattern| self.add_matches(&pattern, found)),
                None => self.by_level("", &names(cleaned(pattern).trim_start_matches('/')), found),
            },
        }
    }

    fn entries(&self, folder: &str, prefix: &str) -> Result<Vec<Entry>, Failure> {
        if folder.matches('/').count() > limits::NESTING {
            return Err(Failure::PastLimit(format!("folders are nested past the limit of {}", limits::NESTING)));
        }
        let entries = self.checkout.entries(folder, prefix);
        spend(self.budget, 64 + entries.len() * 8)?;
        Ok(entries)
    }

    fn by_level(&self, folder: &str, names: &[String], found: &mut BTreeSet<String>) -> Result<(), Failure> {
        let Some((name, rest)) = names.split_first() else { return Ok(()) };
        let Some(pattern) = compiled(name) else { return Ok(()) };
        let (wants_folders, is_open) = (self.globbing == Globbing::Directories, name == "**");
        let spans_levels = is_open && !wants_folders;
        if spans_levels {
            self.by_level(folder, rest, found)?;
        }
        for entry in self.entries(folder, literal_start(name))? {
            if !pattern.matches(&entry.name) || (wants_folders && entry.name.starts_with('.')) {
                continue;
            }
            let path = joined(folder, &entry.name);
            if entry.is_folder {
                self.by_level(&path, if spans_levels { names } else { rest }, found)?;
            }
            if rest.is_empty() && entry.is_folder == wants_folders && (!wants_folders || self.holds_file(&path)?) {
                found.insert(path);
            }
        }
        Ok(())
    }

    /// Git has no empty folders, but a move leaves them in the work tree.
    fn holds_file(&self, folder: &str) -> Result<bool, Failure> {
        let entries = self.entries(folder, "")?;
        let mut holds = entries.iter().any(|entry| !entry.is_folder);
        for entry in &entries {
            holds = holds || self.holds_file(&joined(folder, &entry.name))?;
        }
        Ok(holds)
    }

    fn as_git(&self, pattern: &str, found: &mut BTreeSet<String>) -> Result<(), Failure> {
        let pattern = if pattern == "." { "*" } else { pattern };
        let (literal, compiled) = (literal_start(pattern), compiled(pattern));
        let fits = |path: &str| {
            path.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                || compiled.as_ref().is_some_and(|compiled| compiled.matches(path))
        };
        if literal.starts_with('/') || literal.split('/').any(|name| name == "..") {
            return Ok(());
        }
        let (folder, prefix) = literal.rsplit_once('/').unwrap_or(("", literal));
        let mut open = vec![(folder.to_owned(), prefix)];
        while let Some((folder, prefix)) = open.pop() {
            for entry in self.entries(&folder, prefix)? {
                let path = joined(&folder, &entry.name);
                if !entry.is_folder {
                    found.extend(fits(&path).then_some(path));
                } else if literal != pattern || fits(&path) {
                    open.push((path, ""));
                }
            }
        }
        Ok(())
    }
}
