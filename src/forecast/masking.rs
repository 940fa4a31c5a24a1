//! An object as a report may show it: without a Secret's values, and without what differs at each rendering.

use serde_json::Value;

use crate::manifest::{Kind, Resource};
use crate::source_map::kustomize::without_origin;
use crate::yaml::Segment;

pub const HIDDEN: &str = "(hidden)";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Whether the value at a path with dots, or a part of it, must not be shown.
pub fn is_hidden(resource: &Resource, path: &str) -> bool {
    let is_harmless =
        path == "type" || path == "immutable" || (path.starts_with("metadata.") && !path.ends_with(LAST_APPLIED));
    resource.tree().file.is_withheld() || (resource.kind == Kind::Secret && !is_harmless)
}

/// The old and the new version. `random` are the paths of the fields that differ at each rendering.
pub fn masked(versions: [Option<&Resource>; 2], random: &[Vec<Segment>]) -> [Value; 2] {
    let shown =
        |resource: &Resource| if resource.tree().file.is_withheld() { HIDDEN.into() } else { without_origin(resource) };
    let mut objects = versions.map(|version| version.map_or(Value::Null, shown));
    for object in &mut objects {
        for path in random {
            let field = path.iter().try_fold(&mut *object, |value, segment| match segment {
                Segment::Key(key) => value.get_mut(key),
                Segment::Item { index, .. } => value.get_mut(index),
            });
            field.into_iter().for_each(|field| *field = "(differs at each rendering)".into());
        }
    }
    if versions.iter().flatten().any(|resource| resource.kind == Kind::Secret) {
        let [old, new] = &mut objects;
        let before = old.clone();
        hide(old, None);
        hide(new, Some(&before).filter(|before| before.is_object()));
    }
    objects
}

/// A value that differs from that of `before` is marked, so that the diff has a line for it.
fn hide(secret: &mut Value, before: Option<&Value>) {
    for (name, part) in secret.as_object_mut().into_iter().flatten() {
        match (name.as_str(), part) {
            ("apiVersion" | "kind" | "type" | "immutable", _) => {}
            ("metadata", metadata) => {
                let applied = metadata.get_mut("annotations").and_then(|all| all.get_mut(LAST_APPLIED));
                applied.into_iter().for_each(|copy| *copy = HIDDEN.into());
            }
            (_, Value::Object(entries)) => {
                for (key, value) in entries {
                    let differs = before.and_then(|before| before[name].get(key)).is_some_and(|old| old != value);
                    *value = if differs { "(hidden, and changed)" } else { HIDDEN }.into();
                }
            }
            (_, other) => *other = HIDDEN.into(),
        }
    }
}
