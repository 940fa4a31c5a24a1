//! Completes Argo CD's annotations and their values, from the lines alone: half-typed text has no tree.

use serde_json::{Value, json};

use super::protocol::Range;
use crate::knowledge::{self, ArgoVersion};
use crate::span::SourceFile;

pub const TRIGGERS: [&str; 4] = ["/", "\"", ",", " "];
/// The protocol's numbers for kinds of item.
const PROPERTY: u8 = 10;
const ENUM_MEMBER: u8 = 20;

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "./-_=".contains(character)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn names_annotations(text: &str) -> bool {
    let key = text.trim_end().trim_end_matches([':', '"', '\'']);
    key.ends_with("annotations") || key.ends_with("commonAnnotations")
}

/// Whether a key of a map of annotations may follow `before` on the line that begins at `line_start`.
fn expects_key(file: &SourceFile, line_start: usize, before: &str) -> bool {
    let before = before.trim_end_matches(['"', '\'']);
    if let Some((key, entries)) = before.rsplit_once('{') {
        let is_between = entries.trim().is_empty() || entries.trim_end().ends_with(',');
        return names_annotations(key) && is_between && !entries.contains('}');
    }
    let above = file.text[..line_start].lines().rev().map(|line| line.split('#').next().unwrap_or(line));
    let mut parents = above.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("{{"));
    before.trim().is_empty() && parents.find(|line| indent(line) < before.len()).is_some_and(names_annotations)
}

/// Only what that version of Argo CD reads is offered.
pub fn complete(file: &SourceFile, offset: usize, version: ArgoVersion) -> Vec<Value> {
    let line = file.line_range(file.position(offset).line);
    let before = file.text[line.start..offset].trim_end_matches(is_word);
    let after = file.text[offset..line.end].trim_start_matches(is_word);
    let range = Range::of(file, &(line.start + before.len()..line.end - after.len()));
    let is_read = |since: Option<ArgoVersion>| since.is_none_or(|since| since <= version);
    let item = |label: &str, kind: u8, about: &str, text: String| {
        json!({
            "label": label,
            "kind": kind,
            "documentation": about,
            "textEdit": {"range": range, "newText": text},
        })
    };
    let annotations = knowledge::annotations().iter().filter(|annotation| is_read(annotation.since));

    let (key, written) = before.rsplit_once(':').unwrap_or_default();
    let key = key.trim_end_matches(['"', '\'']);
    let is_in_value = written.matches(['"', '\'']).count() < 2 && !written.contains(['#', '}']);
    if let Some(annotation) = annotations.clone().find(|annotation| is_in_value && key.ends_with(&annotation.key)) {
        let is_new = |value: &str| !written.split([',', ' ', '"', '\'']).any(|listed| listed == value);
        let values = annotation.values.iter().filter(|(value, since)| is_read(**since) && is_new(value));
        let gap = if written.is_empty() { " " } else { "" };
        // An annotation is a string, and a bare `true` is not.
        let quote = |value: &str| if value == "true" && !written.contains(['"', '\'']) { "\"" } else { "" };
        return values
            .map(|(value, _)| {
                item(value, ENUM_MEMBER, &annotation.about, [gap, quote(value), value, quote(value)].concat())
            })
            .collect();
    }
    let colon = if after.starts_with([':', '"', '\'']) || before.ends_with(['"', '\'']) { "" } else { ": " };
    let is_key = expects_key(file, line.start, before);
    annotations
        .filter(|_| is_key)
        .map(|annotation| item(&annotation.key, PROPERTY, &annotation.about, format!("{}{colon}", annotation.key)))
        .collect()
}
