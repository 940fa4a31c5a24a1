//! Writes YAML in the style of go-yaml 2, since the text itself may become a value. Long lines are not folded.

use serde_json::Value as Json;

use super::builtin::formatted;
use crate::argo::go_template::scope::Scope;
use crate::argo::go_template::value::Stop;
use crate::text::is_unprintable;
use crate::yaml;

pub fn to_yaml(value: &Json, scope: &mut Scope) -> Result<String, Stop> {
    let mut writer = Writer { text: String::new(), scope };
    writer.node(value, 0)?;
    if writer.text.ends_with('\n') {
        writer.text.pop();
    }
    Ok(writer.text)
}

/// Whether YAML 1.1 would read it as a date or a number in base 60.
fn is_like_time(text: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_sixtieth = |part: &str| is_number(part) && (part.len() == 1 || (part.len() == 2 && part < "60"));
    text.split_once(':').is_some_and(|(first, rest)| is_number(first) && rest.split(':').all(is_sixtieth))
        || text.parse::<jiff::civil::Date>().is_ok()
        || text.parse::<jiff::Timestamp>().is_ok()
}

fn one_line(text: &str) -> String {
    let has_indicator = text.starts_with(|first: char| "#,[]{}&*!|>'\"%@` ".contains(first))
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    if text.is_empty() || yaml::typed(text).is_some() || is_like_time(text) || text.contains(is_unprintable) {
        formatted("%q", &text.into())
    } else if has_indicator {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        text.to_owned()
    }
}

fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.contains(" \n")
        && !text.ends_with(' ')
        && !text.contains(|own: char| own != '\n' && is_unprintable(own))
}

struct Writer<'a> {
    text: String,
    scope: &'a mut Scope,
}

impl Writer<'_> {
    /// Indents, unless the line has begun.
    fn write(&mut self, indent: usize, words: &str) -> Result<(), Stop> {
        self.scope.spend(indent + words.len())?;
        if self.text.ends_with('\n') && words != "\n" {
            self.text += &" ".repeat(indent);
        }
        self.text += words;
        Ok(())
    }

    fn node(&mut self, value: &Json, indent: usize) -> Result<(), Stop> {
        match value {
            Json::Object(fields) if !fields.is_empty() => fields.iter().try_for_each(|(key, field)| {
                let (lead, inner) = match field {
                    Json::Object(fields) if !fields.is_empty() => ('\n', indent + 2),
                    Json::Array(items) if !items.is_empty() => ('\n', indent),
                    _ => (' ', indent + 2),
                };
                self.write(indent, &format!("{}:{lead}", one_line(key)))?;
                self.node(field, inner)
            }),
            Json::Array(items) if !items.is_empty() => items.iter().try_for_each(|item| {
                self.write(indent, "- ")?;
                self.node(item, indent + 2)
            }),
            Json::String(text) if fits_block(text) => {
                let margin = if text.starts_with([' ', '\n']) { "2" } else { "" };
                let ending = match text.strip_suffix('\n') {
                    None => "-",
                    Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
                    Some(_) => "",
                };
                self.write(indent, &format!("|{margin}{ending}\n"))?;
                text.lines().try_for_each(|line| self.write(indent.max(2), &format!("{line}\n")))
            }
            Json::String(text) => self.write(indent, &(one_line(text) + "\n")),
            other => self.write(indent, &format!("{other}\n")),
        }
    }
}
