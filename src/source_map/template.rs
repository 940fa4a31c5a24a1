//! Finds a field of Helm's output in its template, which is not YAML, by a unique match of its key.

use std::ops::Range;
use std::sync::Arc;

use super::{Field, line_within};
use crate::source::{Location, SourceFile};
use crate::yaml::{self, Segment};

/// A line of a template that starts with a key.
struct KeyLine<'a> {
    key: &'a str,
    key_range: Range<usize>,
    value: &'a str,
    value_start: usize,
    /// The keys that it is indented under, outermost first.
    parents: Vec<&'a str>,
}

fn key_lines(text: &str, document: Range<usize>) -> Vec<KeyLine<'_>> {
    let (mut lines, mut open, mut offset) = (Vec::new(), Vec::<(usize, &str)>::new(), document.start);
    for line in text[document].split_inclusive('\n') {
        let (start, content) = (offset, line.trim_start_matches([' ', '-']));
        offset += line.len();
        let indent = line.len() - content.len();
        let Some((written, rest)) = content.split_once(':').filter(|(key, rest)| {
            !key.contains([' ', '{', '#']) && rest.chars().next().is_none_or(char::is_whitespace)
        }) else {
            continue;
        };
        open.retain(|(outer, _)| *outer < indent);
        let key = written.trim_matches(['"', '\'']);
        let value = rest.split(" #").next().unwrap_or(rest).trim();
        let value_start = offset - rest.trim_start().len();
        lines.push(KeyLine {
            key,
            key_range: start + indent..start + indent + written.len(),
            value,
            value_start,
            parents: open.iter().map(|(_, key)| *key).collect(),
        });
        open.push((indent, key));
    }
    lines
}

/// Whether the text around a value's actions fits what was rendered.
fn may_render(written: &str, rendered: &str) -> bool {
    let mut parts = written.split("{{");
    let head = parts.next().unwrap_or_default();
    let literals = parts.map(|part| part.split_once("}}").map_or("", |(_, after)| after.trim()));
    // What stands between two actions may be a branch that was not taken.
    let pattern = literals.last().map_or_else(|| head.to_owned(), |tail| format!("{}*{tail}", head.trim()));
    crate::text::wildcard_matches(&pattern, rendered)
}

pub(super) fn find(field: &Field<'_>, template: &Arc<SourceFile>, rendered: &Location) -> Location {
    let unquoted = |line: &KeyLine<'_>| line.value.trim_matches(['"', '\'']).to_owned();
    let mut documents: Vec<Vec<KeyLine<'_>>> =
        yaml::documents_of(&template.text).into_iter().map(|range| key_lines(&template.text, range)).collect();
    // Where a literal kind or name tells the documents apart, the others are out.
    for (parents, key, wanted) in
        [(&[][..], "kind", field.resource.kind_name()), (&["metadata"][..], "name", &*field.resource.name)]
    {
        let says_otherwise = |lines: &Vec<KeyLine<'_>>| {
            let mut written = lines.iter().filter(|line| line.key == key && line.parents == parents).peekable();
            written.peek().is_some() && written.all(|line| !may_render(&unquoted(line), wanted))
        };
        documents.retain(|lines| !says_otherwise(lines));
    }
    let keys: Vec<&str> = field
        .path
        .iter()
        .filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None })
        .collect();
    let mut matches: Vec<&KeyLine<'_>> = documents
        .iter()
        .flatten()
        .filter(|line| {
            keys.split_last().is_some_and(|(key, parents)| line.key == *key && parents.ends_with(&line.parents))
        })
        .collect();
    let value = field.node.text();
    if field.node.scalar().is_some() && !value.contains('\n') {
        matches.retain(|line| {
            line.value.is_empty()
                || line.value.contains("{{")
                || unquoted(line) == value
                || line.value == rendered.text()
        });
        if matches.iter().filter(|line| unquoted(line) == value).count() == 1 {
            matches.retain(|line| unquoted(line) == value);
        }
    }
    let [line] = matches[..] else {
        let kind = documents.iter().flatten().find(|line| line.key == "kind" && line.parents.is_empty());
        return kind
            .map_or_else(|| Location::line(template, 1), |line| Location::new(template, line.key_range.clone()))
            .approximately();
    };
    let is_in_list = matches!(field.path.last(), Some(Segment::Item { .. }));
    let range = if field.on_key || is_in_list || line.value.is_empty() {
        line.key_range.clone()
    } else {
        line.value_start..line.value_start + line.value.len()
    };
    let place = Location::new(template, range);
    line_within(field, rendered, &place).unwrap_or(place)
}
