//! A chart's `values.schema.json`, which can make helm load a URL or a file.

use serde_json::Value;

const DRAFTS: [&str; 5] = ["draft-04", "draft-06", "draft-07", "draft/2019-09", "draft/2020-12"];

/// The schema written anew, so that helm cannot read it another way; `None` if it refers to anything but itself.
pub(super) fn self_contained(text: &str) -> Option<String> {
    let schema: Value = serde_json::from_str(text).ok()?;
    is_self_contained(&schema).then(|| schema.to_string())
}

/// Helm has these built in.
fn is_standard(url: &str) -> bool {
    let path = ["http://json-schema.org/", "https://json-schema.org/"].iter().find_map(|host| url.strip_prefix(host));
    path.map(|path| path.trim_end_matches('#')).is_some_and(|path| {
        path == "schema" || path.strip_suffix("/schema").is_some_and(|draft| DRAFTS.contains(&draft))
    })
}

fn is_self_contained(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_self_contained),
        Value::Object(fields) => fields.iter().all(|(key, value)| match (key.as_str(), value.as_str()) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Some(target)) => target.starts_with('#'),
            ("$schema", Some(url)) => is_standard(url),
            // An identifier changes what `#` means, and an older helm loads it.
            ("$id" | "id", Some(_)) => false,
            _ => is_self_contained(value),
        }),
        _ => true,
    }
}
