//! What can be read of a file that SOPS has encrypted: its keys, and whatever was left in the clear.

use serde_json::Value;

/// It passes for a name, a label and base64.
pub const PLACEHOLDER: &str = "encrypted000";

pub fn is_encrypted(document: &Value) -> bool {
    document["sops"]["mac"].is_string()
}

/// With a placeholder for each encrypted string. Other encrypted values are left out, so that defaults hold.
pub fn readable_part(document: &Value) -> Value {
    let mut readable = masked(document).unwrap_or_default();
    readable.as_object_mut().map(|fields| fields.shift_remove("sops"));
    readable
}

fn masked(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) if text.starts_with("ENC[") => text.ends_with("type:str]").then(|| PLACEHOLDER.into()),
        Value::Array(items) => Some(items.iter().filter_map(masked).collect()),
        Value::Object(fields) => Some(fields.iter().filter_map(|(key, field)| Some((key, masked(field)?))).collect()),
        other => Some(other.clone()),
    }
}
