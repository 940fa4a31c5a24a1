//! Functions on strings.
//!
//! Mirrors `strings.go` of Sprig 3.3.

use super::builtin::formatted;
use super::call::{Call, Outcome, Table};
use crate::argo::go_template::scope::STEP;
use crate::argo::go_template::value::{Map, MapType, Stop, Value};

pub const FUNCTIONS: Table = &[
    ("hello", |_| Ok("Hello!".into())),
    ("toString", |call| Ok(call.any()?.to_string().into())),
    ("lower", |call| Ok(call.text()?.to_lowercase().into())),
    ("upper", |call| Ok(call.text()?.to_uppercase().into())),
    ("trim", |call| Ok(call.text()?.trim().into())),
    ("trimAll trimall", |call| {
        let (characters, text) = call.two_texts()?;
        call.makes(characters.len(), text.len())?;
        Ok(text.trim_matches(|next| characters.contains(next)).into())
    }),
    ("trimPrefix", |call| call.two_texts().map(|(prefix, text)| text.strip_prefix(&*prefix).unwrap_or(&text).into())),
    ("trimSuffix", |call| call.two_texts().map(|(suffix, text)| text.strip_suffix(&*suffix).unwrap_or(&text).into())),
    ("contains", |call| call.two_texts().map(|(part, text)| text.contains(&*part).into())),
    ("hasPrefix", |call| call.two_texts().map(|(prefix, text)| text.starts_with(&*prefix).into())),
    ("hasSuffix", |call| call.two_texts().map(|(suffix, text)| text.ends_with(&*suffix).into())),
    ("nospace", |call| Ok(call.text()?.replace(char::is_whitespace, "").into())),
    ("replace", |call| {
        let (old, new, text) = (call.text()?, call.text()?, call.text()?);
        call.makes(text.matches(&*old).count(), new.len())?;
        Ok(text.replace(&*old, &new).into())
    }),
    ("repeat", |call| {
        let (count, text) = (call.count()?, call.text()?);
        call.makes(count, text.len())?;
        Ok(text.repeat(count).into())
    }),
    ("trunc", |call| {
        let (count, text) = (call.int()?, call.text()?);
        let kept = text.len().min(count.unsigned_abs() as usize);
        let start = if count < 0 { text.len() - kept } else { 0 };
        Ok(call.cut(&text, start, start + kept)?.into())
    }),
    ("substr", |call| {
        let (start, end, text) = (call.int()?, call.int()?, call.text()?);
        let end = if start < 0 { end as usize } else { text.len().min(end as usize) };
        Ok(call.cut(&text, start.max(0) as usize, end)?.into())
    }),
    ("abbrev", |call| {
        let (width, text) = (call.int()?, call.text()?);
        if width < 4 || text.len() <= width as usize {
            return Ok(Value::Text(text));
        }
        Ok(format!("{}...", call.cut(&text, 0, width as usize - 3)?).into())
    }),
    ("indent", |call| Ok(indented(call)?.into())),
    ("nindent", |call| Ok(format!("\n{}", indented(call)?).into())),
    ("cat", |call| joined(call, str::to_owned)),
    ("squote", |call| joined(call, |text| format!("'{text}'"))),
    ("quote", |call| joined(call, |text| formatted("%q", &text.into()))),
    ("plural", |call| {
        let (one, many) = call.two_texts()?;
        Ok(Value::Text(if call.int()? == 1 { one } else { many }))
    }),
    ("join", |call| {
        let (separator, texts) = (call.text()?, strings(call)?);
        call.makes(texts.len(), separator.len())?;
        Ok(texts.join(&separator).into())
    }),
    ("toStrings", |call| Ok(Value::list(strings(call)?))),
    ("sortAlpha", |call| {
        let mut texts = strings(call)?;
        texts.sort();
        Ok(Value::list(texts))
    }),
    ("splitList", |call| {
        let (separator, text) = call.two_texts()?;
        Ok(Value::list(parts(call, &text, &separator, usize::MAX)?))
    }),
    ("split", |call| {
        let (separator, text) = call.two_texts()?;
        Ok(numbered(parts(call, &text, &separator, usize::MAX)?))
    }),
    ("splitn", |call| {
        let (separator, most, text) = (call.text()?, call.int()?, call.text()?);
        Ok(numbered(parts(call, &text, &separator, most as usize)?))
    }),
];

fn indented(call: &mut Call<'_>) -> Result<String, Stop> {
    let (width, text) = (call.count()?, call.text()?);
    call.makes(text.matches('\n').count() + 1, width)?;
    let margin = " ".repeat(width);
    Ok(margin.clone() + &text.replace('\n', &format!("\n{margin}")))
}

fn joined(call: &mut Call<'_>, write: fn(&str) -> String) -> Outcome {
    let values = call.rest(Call::any)?;
    let texts: Vec<String> =
        values.iter().filter(|value| !value.is_nil()).map(|value| write(&value.to_string())).collect();
    Ok(texts.join(" ").into())
}

/// A list's items, or any other value alone.
fn strings(call: &mut Call<'_>) -> Result<Vec<String>, Stop> {
    let items = match call.any()? {
        Value::List(items) => items,
        other => [other].into(),
    };
    Ok(items.iter().filter(|item| !item.is_nil()).map(Value::to_string).collect())
}

fn parts<'t>(call: &mut Call<'_>, text: &'t str, separator: &str, most: usize) -> Result<Vec<&'t str>, Stop> {
    call.makes(text.matches(separator).count(), 2 * STEP)?;
    if !separator.is_empty() {
        return Ok(text.splitn(most, separator).collect());
    }
    let count = text.chars().count().min(most);
    let characters = text.char_indices().take(count).enumerate();
    Ok(characters
        .map(|(index, (at, own))| if index + 1 == count { &text[at..] } else { &text[at..at + own.len_utf8()] })
        .collect())
}

fn numbered(parts: Vec<&str>) -> Value {
    let entries = parts.into_iter().enumerate().map(|(index, part)| (format!("_{index}"), part.into()));
    Value::Map(Map::new(MapType::Strings, entries))
}
