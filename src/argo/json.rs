//! Lenient reading and merging of JSON values, as Applications, kustomizations and charts' values need.

use serde_json::Value;

use crate::yaml::Node;

/// A later map's entries replace an earlier one's, at any depth.
pub fn merge(into: &mut Value, from: &Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            from.iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value))
        }
        (into, from) => *into = from.clone(),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// About the bytes of memory that a value takes.
pub fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => fields.iter().map(|(key, field)| key.len() + weight(field)).sum(),
            _ => 0,
        }
}

/// The same for a node with its aliases expanded. The count stops once it is past `most`.
pub fn weight_of_node(node: Node<'_>, most: usize) -> usize {
    let mut sum = size_of::<Value>() + node.str().map_or(0, |text| text.len());
    for child in node.items().chain(node.pairs().flat_map(<[Node<'_>; 2]>::from)) {
        if sum > most {
            break;
        }
        sum += weight_of_node(child, most - sum);
    }
    sum
}
