//! Keeps the values of a Secret out of the source lines that a report quotes. Logs and audits are passed on.

use crate::manifest::Label;
use crate::manifest::annotations::{DELETE_POLICY, HOOK, SYNC_OPTIONS, WAVE};

const HARMLESS_KEYS: [&str; 8] = ["apiVersion", "kind", "name", "namespace", HOOK, DELETE_POLICY, SYNC_OPTIONS, WAVE];

pub(super) fn is_on_secret(label: &Label) -> bool {
    label.resource.as_ref().is_some_and(|resource| resource.kind == "Secret")
}

/// Whether the label's own line may hold a value. Its neighbours always may.
pub(super) fn hides_line(label: &Label) -> bool {
    if !is_on_secret(label) {
        return false;
    }
    let (file, number) = (&label.location.file, label.location.start().line);
    let key = file.text[file.line_range(number)].trim_start().split_once(": ").map(|(key, _)| key);
    let is_value = ["data.", "stringData."].iter().any(|path| label.message.starts_with(path));
    is_value || key.is_none_or(|key| !HARMLESS_KEYS.contains(&key))
}
