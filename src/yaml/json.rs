//! JSON into the same tree. serde_json judges the syntax; this only finds the spans.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::Refusal;
use super::cell::Shape;
use super::tree::Builder;
use crate::limits;

/// Where the JSON value that starts at `start` ends.
pub(super) fn value_end(text: &str, start: usize) -> Result<usize, Refusal> {
    let rest = &text[start..];
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Err(error)) => {
            let line_start: usize = rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let message = error.to_string();
            let reason = message.split(" at line ").next().unwrap_or_default();
            Err(Refusal::new(start + line_start + error.column().saturating_sub(1), format!("invalid JSON: {reason}")))
        }
        _ => Ok(start + values.byte_offset()),
    }
}

/// `range` holds one value that [`value_end`] accepted.
pub(super) fn read(text: &str, range: Range<usize>, tree: &mut Builder) -> Result<(), Refusal> {
    tree.restart(range.start);
    let bytes = &text.as_bytes()[..range.end];
    let mut open = Vec::new();
    let mut at = range.start;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'{' | b'[' if open.len() >= limits::NESTING => return Err(Refusal::too_deep(start)),
            b'{' => open.push(tree.open_flow(Shape::FlowMap, start)),
            b'[' => open.push(tree.open_flow(Shape::FlowList, start)),
            b'}' | b']' => open.pop().into_iter().for_each(|collection| tree.close_flow(collection, start)),
            b'"' => {
                while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
                    at += found + 1;
                    if bytes[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                }
                match bytes[at..].iter().find(|byte| !byte.is_ascii_whitespace()) {
                    Some(b':') => tree.key(Shape::DoubleQuoted, start..at, byte),
                    _ => tree.scalar(Shape::DoubleQuoted, start..at),
                }
            }
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => continue,
            _ => {
                at +=
                    bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
                tree.scalar(Shape::Plain, start..at);
            }
        }
        if tree.values() > limits::NODES_PER_DOCUMENT {
            return Err(Refusal::too_large(start));
        }
    }
    Ok(())
}
