//! Finds YAML anchors in a template. It does not parse, so its indentation tells how far each reaches.

use std::ops::Range;

fn has_anchor(line: &str) -> bool {
    let code = line.split(" #").next().unwrap_or(line);
    let is_anchor = |word: &str| word.strip_prefix('&').is_some_and(|name| !name.is_empty() && !name.starts_with('&'));
    code.split([' ', '\t', '[', '{', ',']).any(is_anchor)
}

/// The lines that have an anchor, each with those below it. They are in order, and do not overlap.
pub(super) fn anchored(text: &str, document: Range<usize>) -> Vec<Range<usize>> {
    let (mut parts, mut open, mut end) = (Vec::<Range<usize>>::new(), None, document.start);
    for line in text[document].split_inclusive('\n') {
        let (start, content) = (end, line.trim());
        end += line.len();
        // An item of a list may stand in the column of its key, and still lies below it.
        let depth = 2 * (line.len() - line.trim_start().len()) + usize::from(content.starts_with('-'));
        if !(content.is_empty() || content.starts_with('#') || content.starts_with("{{")) {
            open = open.filter(|outer| depth > *outer);
        }
        match (open, parts.last_mut()) {
            (Some(_), Some(part)) => part.end = end,
            _ if !content.starts_with('#') && has_anchor(content) => {
                // An anchor on a line of its own stands beside what it names.
                open = Some(if content.starts_with('&') { depth.saturating_sub(1) } else { depth });
                parts.push(start..end);
            }
            _ => {}
        }
    }
    parts
}

pub(super) fn is_anchored(parts: &[Range<usize>], offset: usize) -> bool {
    parts.get(parts.partition_point(|part| part.end <= offset)).is_some_and(|part| part.contains(&offset))
}
