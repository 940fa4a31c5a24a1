//! Where kubectl and the library differ on escapes, comments and tags.

use base64::Engine;
use granit_parser::{ErrorKind, Tag};

use super::typing::{self, Scalar};
use super::{Refusal, unescape};

const MASK: &str = "^";

/// Rewrites, at the same length, what kubectl accepts and the library does not.
pub(super) fn repair(input: &str, kind: &ErrorKind, offset: usize) -> Option<String> {
    let (before, rest) = input.split_at_checked(offset)?;
    match kind {
        ErrorKind::UnknownQuotedScalarEscape => Some(mask_escaped_quotes(input)).filter(|masked| masked != input),
        ErrorKind::CommentNotSeparated if before.ends_with(['"', '\'', ']', '}']) => {
            let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
            Some(format!("{before}{}{}", " ".repeat(length), &rest[length..]))
        }
        _ => None,
    }
}

/// All at once, and so outside double quotes too. There the mask means as little to YAML as a backslash does.
fn mask_escaped_quotes(input: &str) -> String {
    let mut masked = String::with_capacity(input.len());
    for part in input.split_inclusive('\'') {
        let before = part.strip_suffix('\'').unwrap_or_default();
        match before.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 {
            0 => masked.push_str(part),
            _ => masked.extend([&before[..before.len() - 1], MASK, "'"]),
        }
    }
    masked
}

/// Gives a value its backslashes back. Outside double quotes, it has the same ones as its text, in the same order.
pub(super) fn unmask(value: &str, written: &str) -> String {
    let is_candidate = |character: &char| *character == '\\' || MASK.contains(*character);
    let mut originals = written.chars().filter(is_candidate);
    value.chars().map(|own| if is_candidate(&own) { originals.next().unwrap_or(own) } else { own }).collect()
}

pub(super) fn check_escapes(written: &str, start: usize) -> Result<(), Refusal> {
    let mut at = 0;
    while let Some(found) = written.get(at..).and_then(|rest| rest.find('\\')) {
        at += found + 1;
        let after = &written[at..];
        if !after.starts_with(['\n', '\r']) && unescape::escape_sequence(after).is_none() {
            return Err(Refusal::new(start + at - 1, "kubectl does not know this escape in YAML"));
        }
        at += 1;
    }
    Ok(())
}

/// Tags other than YAML's own are ignored, but make the scalar a string.
pub(super) fn tagged(tag: &Tag, text: &str) -> Result<Scalar<'static>, String> {
    let name = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
    match (name.as_ref(), typing::typed(text)) {
        ("null", Some(value @ Scalar::Null))
        | ("bool", Some(value @ Scalar::Bool(_)))
        | ("int" | "float", Some(value @ Scalar::Int(_)))
        | ("float", Some(value @ Scalar::Float(_))) => Ok(value),
        ("null" | "bool" | "int" | "float", _) => Err(format!("this value is not a !!{name}")),
        ("binary", _) => base64::engine::general_purpose::STANDARD
            .decode(text.replace(['\n', '\r'], ""))
            .map(|bytes| Scalar::Text(String::from_utf8_lossy(&bytes).into_owned().into()))
            .map_err(|_| "this !!binary value is not base64".to_owned()),
        _ => Ok(Scalar::Text(text.to_owned().into())),
    }
}
