//! Writes a value as YAML that kubectl reads back the same.
//!
//! serde_yaml writes YAML 1.2, and would leave `yes` or `1_000` unquoted.

use serde_json::Value;

use super::typing;
use crate::text::is_unprintable;

pub fn write(value: &Value) -> String {
    let mut text = String::new();
    node(value, 0, true, &mut text);
    text
}

fn string(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "-_./".contains(character));
    if is_plain && typing::typed(text).is_none() {
        return text.to_owned();
    }
    let escape = |character: char| {
        if is_unprintable(character) || character == '\u{feff}' {
            format!("\\u{:04x}", u32::from(character))
        } else {
            character.to_string()
        }
    };
    // In the log of GitHub Actions, `##[` would start a command.
    Value::from(text).to_string().replace("##[", "##\\u005b").chars().map(escape).collect()
}

/// The chomping indicator, for a string that a literal block can hold.
fn as_block(text: &str) -> Option<&'static str> {
    let is_legible = text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        // A block has no escapes, and the runner of GitHub Actions obeys these.
        && !text.contains("##[")
        && !text.lines().any(|line| line.trim_start().starts_with("::"))
        && !text
            .contains(|character: char| (is_unprintable(character) && character != '\n') || character == '\u{feff}');
    is_legible
        .then(|| text.strip_prefix(text.trim_end()))
        .flatten()
        .and_then(|ending| [("", "-"), ("\n", "")].into_iter().find(|(own, _)| *own == ending))
        .map(|(_, indicator)| indicator)
}

/// With `is_inline`, the first line is already indented.
fn node(value: &Value, indent: usize, mut is_inline: bool, text: &mut String) {
    let mut line = |text: &mut String, lead: &str| {
        text.push_str(&" ".repeat(if std::mem::take(&mut is_inline) { 0 } else { indent }));
        text.push_str(lead);
    };
    let is_nested = |value: &Value| {
        value.as_object().is_some_and(|fields| !fields.is_empty())
            || value.as_array().is_some_and(|items| !items.is_empty())
    };
    match value {
        Value::Object(fields) if is_nested(value) => fields.iter().for_each(|(key, field)| {
            line(text, &format!("{}:{}", string(key), if is_nested(field) { "\n" } else { " " }));
            node(field, indent + 2, !is_nested(field), text);
        }),
        Value::Array(items) if is_nested(value) => items.iter().for_each(|item| {
            line(text, "- ");
            node(item, indent + 2, true, text);
        }),
        Value::String(words) => match as_block(words) {
            Some(indicator) => {
                *text += &format!(
                    "|{indicator}\n{}",
                    words
                        .lines()
                        .map(|line| format!("{}{line}\n", " ".repeat(if line.is_empty() { 0 } else { indent.max(2) })))
                        .collect::<String>()
                )
            }
            None => *text += &format!("{}\n", string(words)),
        },
        other => *text += &format!("{other}\n"),
    }
}
