//! Finds a field of Helm's output in its template, which is not YAML, by a unique match of its key.

use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;

use super::names::NameIndex;
use super::{Field, line_within};
use crate::span::{Location, SourceFile};
use crate::text::wildcard_matches;
use crate::yaml::{self, Segment};

/// A line of a template that starts with a key.
struct KeyLine {
    key: CompactString,
    key_range: Range<usize>,
    value: CompactString,
    value_start: usize,
    /// The keys that it is indented under, outermost first.
    parents: Vec<CompactString>,
}

impl KeyLine {
    fn unquoted(&self) -> &str {
        self.value.trim_matches(['"', '\''])
    }
}

/// Its lines are sorted by key, and those of one key are in order.
struct Document(Vec<KeyLine>);

impl Document {
    fn lines_with(&self, key: &str) -> impl Iterator<Item = &KeyLine> {
        self.0[self.0.partition_point(|line| line.key.as_str() < key)..].iter().take_while(move |line| line.key == key)
    }

    fn lines_at(&self, parents: &[&str], key: &str) -> impl Iterator<Item = &KeyLine> {
        self.lines_with(key).filter(move |line| line.parents == parents)
    }

    /// A literal kind or name tells documents apart.
    fn may_have(&self, parents: &[&str], key: &str, value: &str) -> bool {
        let mut written = self.lines_at(parents, key).peekable();
        written.peek().is_none() || written.any(|line| wildcard_matches(&pattern(line.unquoted()), value))
    }

    /// The longest text that the name of each of its objects holds.
    fn part_of_name(&self) -> String {
        let [only] = self.lines_at(&["metadata"], "name").collect::<Vec<_>>()[..] else { return String::new() };
        pattern(only.unquoted()).split('*').max_by_key(|part| part.len()).unwrap_or_default().to_owned()
    }
}

pub(super) struct Template {
    file: Arc<SourceFile>,
    documents: Vec<Document>,
    names: NameIndex,
}

fn key_lines(text: &str, document: Range<usize>) -> Document {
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
            key: key.into(),
            key_range: start + indent..start + indent + written.len(),
            value: value.into(),
            value_start,
            parents: open.iter().map(|(_, key)| (*key).into()).collect(),
        });
        open.push((indent, key));
    }
    lines.sort_by(|one, other| one.key.cmp(&other.key));
    Document(lines)
}

/// What a value may be rendered as, told from the text around its actions.
fn pattern(written: &str) -> String {
    let mut parts = written.split("{{");
    let head = parts.next().unwrap_or_default();
    let literals = parts.map(|part| part.split_once("}}").map_or("", |(_, after)| after.trim()));
    // What stands between two actions may be a branch that was not taken.
    literals.last().map_or_else(|| head.to_owned(), |tail| format!("{}*{tail}", head.trim()))
}

impl Template {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        let documents: Vec<Document> =
            yaml::documents_of(&file.text).into_iter().map(|range| key_lines(&file.text, range)).collect();
        Self { file: Arc::clone(file), names: NameIndex::of(documents.iter().map(Document::part_of_name)), documents }
    }

    pub fn find(&self, field: &Field<'_>, rendered: &Location) -> Location {
        let (template, kind, name) = (&self.file, field.resource.kind_name(), &*field.resource.name);
        let documents: Vec<&Document> = (self.names.within([name]).into_iter().map(|index| &self.documents[index]))
            .filter(|document| document.may_have(&[], "kind", kind) && document.may_have(&["metadata"], "name", name))
            .collect();
        let keys: Vec<&str> = field
            .path
            .iter()
            .filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None })
            .collect();
        let is_below = |line: &KeyLine, parents: &[&str]| {
            parents.len().checked_sub(line.parents.len()).is_some_and(|outer| line.parents == parents[outer..])
        };
        let mut matches: Vec<&KeyLine> = Vec::new();
        if let Some((key, parents)) = keys.split_last() {
            matches.extend(documents.iter().flat_map(|own| own.lines_with(key)).filter(|line| is_below(line, parents)));
        }
        let value = field.node.text();
        if field.node.scalar().is_some() && !value.contains('\n') {
            matches.retain(|line| {
                line.value.is_empty()
                    || line.value.contains("{{")
                    || line.unquoted() == value
                    || line.value == rendered.text()
            });
            if matches.iter().filter(|line| line.unquoted() == value).count() == 1 {
                matches.retain(|line| line.unquoted() == value);
            }
        }
        let [line] = matches[..] else {
            let kind = documents.iter().find_map(|document| document.lines_at(&[], "kind").next());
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
}
