//! Fills an ApplicationSet's template in either style, as far as substitution goes.
//!
//! Mirrors `applicationset/utils/utils.go` of Argo CD 3.6 for values, `index` and a few string
//! functions. Anything else is left as it is written, and reported.

use std::borrow::Borrow;

use serde_json::Value;

use crate::argo::budget::Budget;
use crate::argo::json::{text_of, weight};

#[derive(Clone, Copy)]
pub(super) struct Parameters<'a> {
    pub values: &'a Value,
    pub go_template: bool,
    /// Once it is exceeded, nothing more is put in.
    pub budget: &'a Budget,
}

/// A name that Kubernetes would take.
pub fn normalized(name: &str) -> String {
    let name: String = name
        .to_lowercase()
        .chars()
        .map(|character| if character.is_ascii_alphanumeric() || character == '.' { character } else { '-' })
        .collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// A dotted key, in which any part may itself hold dots.
pub fn look_up<'v>(values: &'v Value, key: &str) -> Option<&'v Value> {
    let child = |name: &str| values.get(name).or_else(|| values.get(name.parse::<usize>().ok()?));
    child(key).or_else(|| key.match_indices('.').find_map(|(at, _)| look_up(child(&key[..at])?, &key[at + 1..])))
}

/// Splits at blanks, but not within quotes.
fn words(text: &str) -> Vec<&str> {
    let mut quoted = false;
    let splits = |character: char| {
        quoted ^= matches!(character, '"' | '`');
        character.is_whitespace() && !quoted
    };
    text.split(splits).filter(|word| !word.is_empty()).collect()
}

impl Parameters<'_> {
    /// Appends each expression that it cannot work out to `left`.
    pub fn fill(self, template: &Value, left: &mut Vec<String>) -> Value {
        match template {
            Value::String(text) => self.fill_text(text, left).into(),
            Value::Array(items) => items.iter().map(|item| self.fill(item, left)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| (self.fill_text(key, left), self.fill(value, left))).collect()
            }
            other => other.clone(),
        }
    }

    fn fill_text(self, mut rest: &str, left: &mut Vec<String>) -> String {
        let mut filled = String::new();
        while let Some((before, (action, after))) =
            rest.split_once("{{").and_then(|(before, open)| Some((before, open.split_once("}}")?)))
        {
            let expression = action.trim_start_matches("- ").trim_end_matches(" -").trim();
            filled.push_str(if action.starts_with("- ") { before.trim_end() } else { before });
            match if self.go_template { self.pipeline(expression) } else { self.plain(expression) } {
                Some(value) => filled.push_str(&value),
                None => {
                    filled.push_str(&format!("{{{{{action}}}}}"));
                    left.push(expression.to_owned());
                }
            }
            rest = if action.ends_with(" -") { after.trim_start() } else { after };
        }
        filled + rest
    }

    fn charged<V: Borrow<Value>>(self, value: V) -> Option<V> {
        (!self.budget.is_exceeded() && self.budget.spend(weight(value.borrow()))).then_some(value)
    }

    fn plain(self, key: &str) -> Option<String> {
        let key = match key.strip_prefix("path[").and_then(|index| index.strip_suffix(']')) {
            Some(index) => format!("path.segments.{index}"),
            None => key.to_owned(),
        };
        let value = self.charged(look_up(self.values, &key)?)?;
        text_of(value).or_else(|| text_of(value.get("path")?))
    }

    fn operand(self, word: &str) -> Option<Value> {
        match word.trim_start_matches('$').strip_prefix('.') {
            Some(path) => self
                .charged(path.split('.').filter(|key| !key.is_empty()).fold(self.values, |value, key| &value[key]))
                .cloned(),
            None => word
                .strip_prefix('`')
                .and_then(|raw| Some(raw.strip_suffix('`')?.into()))
                .or_else(|| serde_json::from_str(word).ok()),
        }
    }

    fn pipeline(self, expression: &str) -> Option<String> {
        let mut piped: Option<Value> = None;
        for command in expression.split('|') {
            let words = words(command);
            let (first, rest) = words.split_first()?;
            let arguments: Vec<Value> =
                rest.iter().map(|word| self.operand(word)).chain(piped.take().map(Some)).collect::<Option<_>>()?;
            piped =
                Some(if arguments.is_empty() { self.operand(first)? } else { self.charged(call(first, &arguments)?)? });
        }
        text_of(&piped?)
    }
}

fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    let is_empty = |value: &Value| matches!(value, Value::Null | Value::Bool(false)) || value == "";
    match (function, arguments) {
        ("index", [first, keys @ ..]) => {
            let step = |value: &Value, key: &Value| {
                key.as_u64().map_or_else(
                    || value[key.as_str().unwrap_or_default()].clone(),
                    |index| value[index as usize].clone(),
                )
            };
            return Some(keys.iter().fold(first.clone(), |value, key| step(&value, key)));
        }
        ("default", [fallback, value]) | ("or", [value, fallback]) => {
            return Some(if is_empty(value) { fallback } else { value }.clone());
        }
        ("dig", [keys @ .., fallback, values]) => {
            return Some(
                keys.iter().try_fold(values, |value, key| value.get(key.as_str()?)).unwrap_or(fallback).clone(),
            );
        }
        _ => {}
    }
    let texts: Vec<String> = arguments.iter().map(text_of).collect::<Option<_>>()?;
    let text = match (function, &texts[..]) {
        ("lower", [text]) => text.to_lowercase(),
        ("upper", [text]) => text.to_uppercase(),
        ("trim" | "toString", [text]) => text.trim().to_owned(),
        ("quote", [text]) => Value::from(text.as_str()).to_string(),
        ("normalize", [text]) => normalized(text),
        ("base", [text]) => text.rsplit('/').next()?.to_owned(),
        ("dir", [text]) => text.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned(),
        ("trimPrefix", [prefix, text]) => text.strip_prefix(prefix.as_str()).unwrap_or(text).to_owned(),
        ("trimSuffix", [suffix, text]) => text.strip_suffix(suffix.as_str()).unwrap_or(text).to_owned(),
        ("replace", [old, new, text]) if !old.is_empty() && new.len() < 64 && text.len() < 4096 => {
            text.replace(old.as_str(), new)
        }
        _ => return None,
    };
    Some(text.into())
}
