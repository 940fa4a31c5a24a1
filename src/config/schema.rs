//! Holds a file that users store to the JSON Schema of its type, so that errors have a line and a hint.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::span::{InputError, Location, SourceFile};
use crate::text;
use crate::yaml::{self, Node, Tree};

pub fn json_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// `newest` is the highest `version` of the format that this release reads.
pub fn read_validated<T: JsonSchema + DeserializeOwned + Default>(
    file: &Arc<SourceFile>,
    newest: u32,
) -> Result<(T, Arc<Tree>), InputError> {
    // serde_yaml has no bound on nesting that holds in time, so the bounded reader goes first.
    let tree = yaml::read_one(file)?;
    let root = tree.root();
    if !root.exists() {
        return Ok((T::default(), tree));
    }
    if let Some(version) = root.get("version").int().filter(|version| !(1..=i64::from(newest)).contains(version)) {
        let message =
            format!("this synclint reads version {newest} of the format, not {version}; is there a newer release?");
        return Err(InputError::at(root.get("version").location(), message));
    }
    validate(root, &json_schema::<T>())?;
    let value = serde_yaml::from_str(&file.text).map_err(|error| {
        let offset = error.location().map_or(0, |place| place.index());
        let message = error.to_string();
        InputError::at(Location::new(file, offset..offset + 1), message.split(" at line ").next().unwrap_or_default())
    })?;
    Ok((value, tree))
}

/// serde_yaml reads YAML 1.2, in which `off` is a word and a version such as `2.10` can be a string.
pub(super) fn as_written(node: Node<'_>) -> Cow<'_, str> {
    node.str().unwrap_or_else(|| if node.is_alias() { node.text() } else { node.file().text[node.range()].into() })
}

fn words(schema: &Value) -> Vec<&str> {
    let listed = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]).filter_map(Value::as_str);
    listed.chain(schema["oneOf"].as_array().into_iter().flatten().flat_map(words)).collect()
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    schema["type"].as_array().into_iter().flatten().chain([&schema["type"]]).filter_map(Value::as_str)
}

fn has_type(node: Node<'_>, name: &str) -> bool {
    match name {
        "object" => node.is_map(),
        "array" => node.is_list(),
        "integer" => node.int().is_some(),
        "boolean" => node.bool().is_some() && matches!(as_written(node).to_lowercase().as_str(), "true" | "false"),
        "string" => node.scalar().is_some(),
        _ => false,
    }
}

fn validate(node: Node<'_>, schema: &Value) -> Result<(), InputError> {
    let refuse = |node: Node<'_>, message: String| Err(InputError::at(node.location(), message));
    if !node.exists() {
        return Ok(());
    }
    if let Some(choices) = schema["anyOf"].as_array() {
        let fitting = choices.iter().find(|choice| types(choice).any(|name| has_type(node, name)));
        return fitting.or(choices.first()).map_or(Ok(()), |choice| validate(node, choice));
    }
    if let Some(expected) = types(schema).next().filter(|_| !types(schema).any(|name| has_type(node, name))) {
        let expected = match expected {
            "object" => "a map",
            "array" => "a list",
            "integer" => "a whole number",
            "boolean" => "true or false",
            _ => "a string",
        };
        let subject = node.key().map_or("this".to_owned(), |key| format!("`{}`", key.text()));
        return refuse(node, format!("{subject} must be {expected}"));
    }
    let words = words(schema);
    if !words.is_empty() && !words.contains(&as_written(node).as_ref()) {
        return refuse(node, text::unknown("value", &text::shortened(&as_written(node), 60), words));
    }
    for (key, value) in node.pairs() {
        let name = as_written(key);
        match (schema["properties"].get(name.as_ref()), &schema["additionalProperties"]) {
            (Some(property), _) => validate(value, property)?,
            (None, Value::Bool(false)) => {
                let known = schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
                return refuse(key, text::unknown("key", &name, known));
            }
            (None, others) => validate(value, others)?,
        }
    }
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(missing) = required.find(|name| !node.get(name).exists()) {
        return refuse(node, format!("`{missing}` is missing"));
    }
    node.items().try_for_each(|item| validate(item, &schema["items"]))
}
