//! Code actions: a finding's fix, a comment that suppresses it, and all the safe fixes of a file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::checker::Checker;
use super::diagnostics::Diagnostic;
use super::documents::Documents;
use super::protocol::Range;
use crate::finding::{Edit, Finding, Fix};
use crate::fix::{self, Replacement};
use crate::span::Location;
use crate::triage::suppression::MARKER;
use crate::{text, yaml};

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.synclint";
/// The protocol has no way to ask for text, so the user types over this.
const REASON: &str = "TODO: say why this is safe";

pub struct Actions<'a> {
    pub checker: &'a Checker,
    pub documents: &'a Documents,
    /// The findings that are shown in the file.
    pub shown: Vec<(&'a Finding, Diagnostic)>,
    /// The editor can show an action that is not available, with the reason.
    pub shows_disabled: bool,
}

fn quick_fix(title: &str, diagnostic: &Diagnostic, is_preferred: bool, (key, outcome): (&str, Value)) -> Value {
    json!({
        "title": text::one_line(&text::capitalized(title)),
        "kind": QUICK_FIX,
        "diagnostics": [diagnostic],
        "isPreferred": is_preferred,
        key: outcome,
    })
}

impl Actions<'_> {
    pub fn quick_fixes(&self, range: Range) -> Vec<Value> {
        let (mut fixes, mut suppressions, mut offered) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (finding, diagnostic) in self.shown.iter().filter(|(_, shown)| shown.range.shares_a_line_with(range)) {
            if let Some(fix) = finding.fix.as_ref().and_then(|fix| self.in_present_text(fix)) {
                match fix::plan([&fix]).pop() {
                    Some(Ok(replacements)) if offered.insert(replacements.clone()) => {
                        fixes.push(quick_fix(&fix.title, diagnostic, fix.safe, ("edit", self.edit(&replacements))));
                    }
                    Some(Err(why)) if self.shows_disabled => {
                        let reason = json!({"reason": text::capitalized(why.reason())});
                        fixes.push(quick_fix(&fix.title, diagnostic, false, ("disabled", reason)));
                    }
                    _ => {}
                }
            }
            if let Some(comment) = self.suppression(finding).filter(|comment| offered.insert(vec![comment.clone()])) {
                let title = format!("Suppress {} here, with a reason", finding.rule);
                suppressions.push(quick_fix(&title, diagnostic, false, ("edit", self.edit(&[comment]))));
            }
        }
        fixes.append(&mut suppressions);
        fixes
    }

    /// Editors run this on save, so it stays within the file.
    pub fn fix_all(&self, path: &Path) -> Option<Value> {
        let is_here = |edit: &Edit| edit.location.file.disk_path().is_some_and(|own| own == path);
        let safe = self.shown.iter().filter_map(|(finding, _)| finding.fix.as_ref()).filter(|fix| fix.safe);
        let fixes: Vec<Fix> =
            safe.filter_map(|fix| self.in_present_text(fix)).filter(|fix| fix.edits.iter().all(is_here)).collect();
        let taken: Vec<Replacement> = fix::plan(&fixes).into_iter().flatten().flatten().collect();
        (!taken.is_empty()).then(|| json!({"title": "Make the safe fixes", "kind": FIX_ALL, "edit": self.edit(&taken)}))
    }

    fn in_present_text(&self, fix: &Fix) -> Option<Fix> {
        let moved = |edit: &Edit| {
            edit.location.file.disk_path()?;
            Some(Edit { location: self.checker.present(&edit.location)?, change: edit.change.clone() })
        };
        Some(Fix { edits: fix.edits.iter().map(moved).collect::<Option<_>>()?, ..fix.clone() })
    }

    fn edit(&self, replacements: &[Replacement]) -> Value {
        let mut changes: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for Replacement { location, text } in fix::by_file(replacements).into_values().flatten() {
            if let Some(path) = location.file.disk_path() {
                let edit = json!({"range": Range::of(&location.file, &location.range), "newText": text});
                changes.entry(self.documents.uri(path)).or_default().push(edit);
            }
        }
        json!({"changes": changes})
    }

    fn suppression(&self, finding: &Finding) -> Option<Replacement> {
        let location = self.checker.present(finding.location())?;
        let file = &location.file;
        let is_json = file.path.ends_with(".json");
        if is_json || finding.rule == "unused-suppression" || !self.checker.reads(file) {
            return None;
        }
        let line = file.line_range(line_for_comment(&location)?);
        let indent: String = file.text[line.clone()].chars().take_while(|character| *character == ' ').collect();
        Some(Replacement {
            location: Location::new(file, line.start..line.start),
            text: format!("{indent}# {MARKER} ignore[{}] {REASON}{}", finding.rule, fix::line_break(file)),
        })
    }
}

/// The nearest line above which a comment is a comment, and not a part of a script or a template's output.
fn line_for_comment(location: &Location) -> Option<usize> {
    let file = &location.file;
    let document = yaml::read(file).into_iter().find(|document| document.range.contains(&location.range.start))?;
    // A template may parse by chance, and one that trims line breaks would join its output to the comment.
    let trims = ["{{-", "-}}"].iter().any(|mark| file.text[document.range.clone()].contains(mark));
    let Some(tree) = document.tree.ok().filter(|_| !trims) else {
        let mut lines = file.position(document.range.start).line..=file.position(document.range.end).line;
        return lines.find(|line| {
            ["apiVersion:", "kind:"].iter().any(|key| file.text[file.line_range(*line)].starts_with(key))
        });
    };
    let mut line = location.start().line;
    loop {
        let start = file.line_range(line).start;
        let (node, _) = tree.root().descend_to(start);
        if node.scalar().is_none() || !(node.range().start + 1..node.range().end).contains(&start) {
            return Some(line);
        }
        line = file.position(node.key().unwrap_or(node).range().start).line.min(line - 1);
    }
}
