//! Go's own functions, and Sprig's on defaults and types.
//!
//! Mirrors `text/template/funcs.go` of Go 1.26, and `defaults.go` and `reflect.go` of Sprig 3.3.

use std::cmp::Ordering;
use std::sync::LazyLock;

use super::call::{Call, Outcome, Table};
use crate::argo::go_template::value::{MapType, Stop, Value};
use crate::text::shortened;

pub const FUNCTIONS: Table = &[
    // The caller has stopped at any argument that decides.
    ("and or", |call| call.rest(Call::shallow)?.pop().map_or_else(|| call.shallow(), Ok)),
    ("not empty", |call| Ok((!call.shallow()?.is_true()).into())),
    ("eq", |call| {
        let first = scalar(call)?;
        let mut is_equal = equals(call, &first)?;
        while call.left() > 0 {
            is_equal = if is_equal { call.shallow().map(|_| true)? } else { equals(call, &first)? };
        }
        Ok(is_equal.into())
    }),
    ("ne", |call| {
        let first = scalar(call)?;
        Ok((!equals(call, &first)?).into())
    }),
    ("lt", |call| Ok(order(call)?.is_lt().into())),
    ("le", |call| Ok(order(call)?.is_le().into())),
    ("gt", |call| Ok(order(call)?.is_gt().into())),
    ("ge", |call| Ok(order(call)?.is_ge().into())),
    ("len", |call| match call.shallow()? {
        Value::Text(text) => Ok((text.len() as i64).into()),
        Value::List(items) => Ok((items.len() as i64).into()),
        Value::Map(map) => Ok((map.entries.borrow().len() as i64).into()),
        other => Err(call.needs("a string, list or map", &other)),
    }),
    ("index", index),
    ("print", |call| Ok(printed(call)?.into())),
    ("println", |call| {
        let texts: Vec<String> = call.rest(Call::any)?.iter().map(Value::to_string).collect();
        Ok((texts.join(" ") + "\n").into())
    }),
    ("printf", printf),
    ("html", |call| Ok(gotmpl::html_escape(&printed(call)?).into())),
    ("js", |call| Ok(gotmpl::js_escape(&printed(call)?).into())),
    ("urlquery", |call| Ok(gotmpl::url_encode(&printed(call)?).into())),
    ("call", |call| Err(call.fails("needs a function"))),
    ("default", |call| {
        let fallback = call.shallow()?;
        Ok(call.rest(Call::shallow)?.into_iter().next().filter(Value::is_true).unwrap_or(fallback))
    }),
    ("coalesce", |call| Ok(call.rest(Call::shallow)?.into_iter().find(Value::is_true).unwrap_or(Value::Nil))),
    ("all", |call| Ok(call.rest(Call::shallow)?.iter().all(Value::is_true).into())),
    ("any", |call| Ok(call.rest(Call::shallow)?.iter().any(Value::is_true).into())),
    ("ternary", |call| {
        let (yes, no) = (call.shallow()?, call.shallow()?);
        Ok(if call.bool()? { yes } else { no })
    }),
    ("fail", |call| {
        let message = call.text()?;
        Err(call.fails(format_args!("is reached: {}", shortened(&message, 200))))
    }),
    ("typeOf", |call| Ok(call.shallow()?.type_name().into())),
    ("typeIs typeIsLike", |call| Ok((*call.text()? == *call.shallow()?.type_name()).into())),
    ("kindOf", |call| Ok(kind(&call.shallow()?).into())),
    ("kindIs", |call| Ok((*call.text()? == *kind(&call.shallow()?)).into())),
    ("deepEqual", |call| Ok((call.any()? == call.any()?).into())),
    ("deepCopy", |call| match call.any()? {
        Value::Nil => Err(call.needs("a value", &Value::Nil)),
        value => Ok(value.deep_copy()),
    }),
];

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Missing | Value::Nil => "invalid",
        Value::List(_) => "slice",
        Value::Map(_) => "map",
        other => other.type_name(),
    }
}

/// An argument of which only a string's length counts.
fn scalar(call: &mut Call<'_>) -> Outcome {
    let value = call.shallow()?;
    if let Value::Text(text) = &value {
        call.scope.spend(text.len())?;
    }
    Ok(value)
}

fn incomparable(call: &Call<'_>, one: &Value, other: &Value) -> Stop {
    call.fails(format_args!("cannot compare {} with {}", one.described(), other.described()))
}

fn equals(call: &mut Call<'_>, first: &Value) -> Result<bool, Stop> {
    let other = scalar(call)?;
    let is_comparable = kind(first) == kind(&other) && !matches!(first, Value::List(_) | Value::Map(_));
    if is_comparable || first.is_nil() || other.is_nil() {
        Ok(*first == other)
    } else {
        Err(incomparable(call, first, &other))
    }
}

fn order(call: &mut Call<'_>) -> Result<Ordering, Stop> {
    match (scalar(call)?, scalar(call)?) {
        (Value::Int(one), Value::Int(other)) => Ok(one.cmp(&other)),
        (Value::Float(one), Value::Float(other)) => Ok(one.partial_cmp(&other).unwrap_or(Ordering::Greater)),
        (Value::Text(one), Value::Text(other)) => Ok(one.cmp(&other)),
        (one, other) => Err(incomparable(call, &one, &other)),
    }
}

fn index(call: &mut Call<'_>) -> Outcome {
    let mut value = call.shallow()?;
    for key in call.rest(scalar)? {
        let past_end = |at: i64| call.fails(format_args!("asks for item {at}, which is past the end"));
        value = match (&value, key) {
            (Value::Map(map), Value::Text(key)) => map.get(&key).unwrap_or_else(|| {
                if map.map_type == MapType::SomeStrings || call.scope.may_lack_any_key {
                    call.scope.asked = Some(key);
                }
                if map.map_type == MapType::Any { Value::Nil } else { "".into() }
            }),
            (Value::List(items), Value::Int(at)) => items.get(at as usize).ok_or_else(|| past_end(at))?.clone(),
            (Value::Text(text), Value::Int(at)) => {
                i64::from(*text.as_bytes().get(at as usize).ok_or_else(|| past_end(at))?).into()
            }
            (Value::Map(_), key) => return Err(call.needs("a string as the key of a map", &key)),
            (Value::List(_), key) => return Err(call.needs("an integer as the place in a list", &key)),
            (other, _) => return Err(call.needs("a map or a list", other)),
        };
    }
    Ok(value)
}

/// A blank stands between two arguments of which neither is a string.
fn printed(call: &mut Call<'_>) -> Result<String, Stop> {
    let (mut text, mut follows_other) = (String::new(), false);
    for value in call.rest(Call::any)? {
        let is_other = !matches!(value, Value::Text(_));
        text += if is_other && follows_other { " " } else { "" };
        text += &value.to_string();
        follows_other = is_other;
    }
    Ok(text)
}

/// Formats one value by one verb, such as `%-5s`.
pub fn formatted(verb: &str, value: &Value) -> String {
    static PRINTF: LazyLock<Option<gotmpl::Template>> =
        LazyLock::new(|| gotmpl::Template::new("").parse("{{printf (index . 0) (index . 1)}}").ok());
    let scalar = match value {
        _ if verb == "%v" => return value.to_string(),
        // gotmpl would print a float by `%d`, where Go complains.
        Value::Float(_) if verb.ends_with(['d', 's', 'q', 't']) => {
            return format!("%!{}(float64={value})", &verb[verb.len() - 1..]);
        }
        Value::List(items) => return Value::list(items.iter().map(|item| formatted(verb, item))).to_string(),
        Value::Map(map) => {
            let entry = |(key, value)| (formatted(verb, &Value::Text(key)), formatted(verb, &value).into());
            return Value::map(map.pairs().into_iter().map(entry)).to_string();
        }
        Value::Missing | Value::Nil => gotmpl::Value::Nil,
        Value::Bool(value) => gotmpl::Value::Bool(*value),
        Value::Int(number) => gotmpl::Value::Int(*number),
        Value::Float(number) => gotmpl::Value::Float(*number),
        Value::Text(text) => (**text).into(),
    };
    let arguments = vec![verb.into(), scalar].into();
    PRINTF.as_ref().and_then(|printf| printf.execute_to_string(&arguments).ok()).unwrap_or_default()
}

fn printf(call: &mut Call<'_>) -> Outcome {
    let (format, mut text) = (call.text()?, String::new());
    let mut rest = &*format;
    while let Some(start) = rest.find('%') {
        let after = rest[start + 1..].trim_start_matches(|next: char| next.is_ascii_digit() || "+-# .".contains(next));
        let Some(letter) = after.chars().next().filter(|letter| !matches!(letter, '*' | '[')) else {
            return Err(call.unknown("this format"));
        };
        let end = rest.len() - after.len() + letter.len_utf8();
        let verb = &rest[start..end];
        text += &rest[..start];
        rest = &rest[end..];
        if letter == '%' {
            text.push('%');
        } else if call.left() == 0 {
            text += &format!("%!{letter}(MISSING)");
        } else {
            // A width or a precision is paid for each item of a list.
            let widths = verb.split(|next: char| !next.is_ascii_digit()).filter(|digits| !digits.is_empty());
            let width = widths.map(|digits| digits.parse().unwrap_or(usize::MAX)).max().unwrap_or(0);
            let value = call.shallow()?;
            let size = call.scope.weigh(&value)?;
            call.makes(size.div_ceil(32), width)?;
            text += &formatted(verb, &value);
        }
    }
    text += rest;
    let describe =
        |value: &Value| if value.is_nil() { value.to_string() } else { format!("{}={value}", value.type_name()) };
    let extra: Vec<String> = call.rest(Call::any)?.iter().map(describe).collect();
    if !extra.is_empty() {
        text += &format!("%!(EXTRA {})", extra.join(", "));
    }
    Ok(text.into())
}
