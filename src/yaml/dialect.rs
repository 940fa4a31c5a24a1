//! Where kubectl and the library differ on escapes, comments and tags.

use base64::Engine;
use granit_parser::{ErrorKind, Tag};

use super::typing::{self, Scalar};
use super::{Refusal, unescape};

/// Rewrites, at the same length, what kubectl accepts and the library does not.
pub(super) fn repair(input: &str, kind: &ErrorKind, offset: usize) -> Option<String> {
    let (before, rest) = input.split_at_checked(offset)?;
    match kind {
        ErrorKind::UnknownQuotedScalarEscape => {
            let mut repaired = before.to_owned();
            let mut characters = rest.chars();
            repaired.push(characters.next()?);
            while let Some(character) = characters.next() {
                repaired.push(character);
                match character {
                    '\\' => repaired.push(characters.next().map(|next| if next == '\'' { '\\' } else { next })?),
                    '"' => break,
                    _ => {}
                }
            }
            Some(repaired + characters.as_str()).filter(|repaired| repaired != input)
        }
        ErrorKind::CommentNotSeparated if before.ends_with(['"', '\'', ']', '}']) => {
            let length = rest.find(['\n', '\r']).unwrap_or(rest.len());
            Some(format!("{before}{}{}", " ".repeat(length), &rest[length..]))
        }
        _ => None,
    }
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
