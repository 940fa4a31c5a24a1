//! What an unquoted scalar means to kubectl: YAML 1.1 as go-yaml 2 has it (Kubernetes 1.34).

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
}

impl<'a> Scalar<'a> {
    /// As a key, or in a message.
    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Null => Cow::Borrowed("null"),
            Self::Bool(value) => value.to_string().into(),
            Self::Int(value) => value.to_string().into(),
            Self::Float(value) => value.to_string().into(),
            Self::Text(text) => text,
        }
    }

    pub(super) fn borrowed(&self) -> Scalar<'_> {
        match self {
            Self::Text(text) => Scalar::Text(Cow::Borrowed(text)),
            other => other.clone(),
        }
    }
}

#[inline]
pub(super) fn resolve(text: &str) -> Scalar<'_> {
    typed(text).unwrap_or(Scalar::Text(Cow::Borrowed(text)))
}

/// The value of `text` if it is anything but a string.
#[inline]
pub fn typed(text: &str) -> Option<Scalar<'static>> {
    match text.as_bytes().first() {
        None => Some(Scalar::Null),
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => number(text),
        Some(_) if text.len() > 5 => None,
        Some(_) => match text {
            _ if is_null(text.as_bytes()) => Some(Scalar::Null),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Some(Scalar::Bool(true))
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
                Some(Scalar::Bool(false))
            }
            _ => None,
        },
    }
}

/// A quick test that most strings pass, and nothing else.
#[inline(always)]
pub(super) fn is_plainly_text(text: &[u8]) -> bool {
    match text {
        [b':'..=u8::MAX, _, _, _, _, _, ..] => true,
        [first, ..] => {
            !matches!(first | 0x20, 0..=b'9' | b'f' | b'n' | b'o' | b't' | b'y' | b'~')
                || matches!(text, b"name" | b"type")
        }
        [] => false,
    }
}

#[inline]
pub(super) fn is_null(text: &[u8]) -> bool {
    matches!(text, b"~" | b"null" | b"Null" | b"NULL")
}

fn number(text: &str) -> Option<Scalar<'static>> {
    if let (Some(b'1'..=b'9'), Ok(value)) = (text.bytes().next(), text.parse()) {
        return Some(Scalar::Int(value));
    }
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte)) {
        return None;
    }
    let digits: Cow<'_, str> =
        if text.bytes().any(|byte| byte == b'_') { text.replace('_', "").into() } else { text.into() };
    let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(&digits);
    let (radix, body) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if let Some(magnitude) = u64::from_str_radix(body, radix).ok().filter(|_| !body.starts_with('+')) {
        let value = if digits.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
        return Some(i64::try_from(value).map_or(Scalar::Float(value as f64), Scalar::Int));
    }
    let decimal = unsigned.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'));
    let value = digits.parse::<f64>().ok().filter(|value| decimal && value.is_finite())?;
    // On its way through JSON, a whole float becomes an integer.
    Some(if value.fract() == 0.0 && value.abs() < 9e18 { Scalar::Int(value as i64) } else { Scalar::Float(value) })
}

/// Infinity and not-a-number, which JSON cannot carry.
#[inline]
pub(super) fn is_non_finite(text: &[u8]) -> bool {
    matches!(text.len(), 4 | 5)
        && (matches!(text, b".nan" | b".NaN" | b".NAN")
            || matches!(text, [b'+' | b'-', rest @ ..] | rest if matches!(rest, b".inf" | b".Inf" | b".INF")))
}
