//! What ready looks like, as far as a CRD's own words establish it: its columns, enums and descriptions.
//!
//! That a kind has conditions does not tell which, and a check that waits for the wrong one hangs the sync.

use crate::knowledge::Ready;
use crate::yaml::Node;

/// The conditions that stand for the whole object, the most telling first.
const CONDITIONS: [&str; 8] =
    ["Ready", "Available", "Healthy", "Programmed", "Established", "Synced", "Reconciled", "Accepted"];
/// A description counts only if it lists the types, in one of these ways.
const LISTING: [&str; 5] = ["known", "valid", "values in", "currently", "look for"];
/// Generators put these into the CRDs of controllers that write no such condition.
const SCAFFOLDING: [&str; 3] = [
    "consistent across resources",
    "\"Available\", \"Progressing\", and \"Degraded\"",
    "Standard condition types include",
];

const ENDED: [&str; 3] = ["completed", "complete", "succeeded"];
const WORKING: [&str; 9] =
    ["ready", "available", "active", "bound", "deployed", "healthy", "enabled", "installed", "valid"];
/// For a kind that never ends, these mean that it works.
const UP: [&str; 2] = ["running", "provisioned"];
/// Someone chose these, and no wave should wait for them to pass.
const AT_REST: [&str; 8] =
    ["stopped", "suspended", "paused", "hibernated", "disabled", "ignored", "inactive", "cordoned"];
/// Parts of the values that an object passes through.
const PASSING: [&str; 9] =
    ["ing", "progress", "new", "unknown", "notready", "not-ready", "unavailable", "deleted", "queued"];
const FAILED: [&str; 4] = ["fail", "error", "invalid", "degraded"];

/// `status` is the schema of that field.
pub(super) fn ready(kind: Node<'_>, columns: Node<'_>, status: Node<'_>) -> Option<Ready> {
    let by_condition = |named: Vec<String>| {
        let mut preferred = std::iter::once(format!("{}Ready", kind.text())).chain(CONDITIONS.map(str::to_owned));
        Some(Ready { condition: preferred.find(|name| named.contains(name))?, ..Ready::default() })
    };
    let is_in_use = |field: &Node<'_>| !field.get("description").text().to_lowercase().contains("deprecated");
    let field = |name: &str| Some(status.get("properties").get(name)).filter(is_in_use);
    by_condition(in_columns(columns))
        .or_else(|| by_condition(in_schema(field("conditions")?)))
        .or_else(|| ["phase", "state"].into_iter().find_map(|name| by_enum(name, field(name)?)))
        .or_else(|| {
            let name = ["ready", "readyToUse"]
                .into_iter()
                .find(|name| field(name).is_some_and(|own| own.get("type").is("boolean")))?;
            Some(Ready { field: name.to_owned(), healthy: vec!["true".to_owned()], ..Ready::default() })
        })
}

/// From paths such as `.status.conditions[?(@.type=="Ready")].status`.
fn in_columns(columns: Node<'_>) -> Vec<String> {
    let condition = |column: Node<'_>| {
        let path = column.get("jsonPath").or(column.get("JSONPath")).text().replace([' ', '"', '\''], "");
        Some(path.strip_prefix(".status.conditions[?(@.type==")?.strip_suffix(")].status")?.to_owned())
    };
    columns.items().filter_map(condition).collect()
}

fn in_schema(conditions: Node<'_>) -> Vec<String> {
    let of_type = conditions.at("items.properties.type");
    let mut named: Vec<String> = of_type.get("enum").items().map(|name| name.text().into_owned()).collect();
    for description in [conditions, of_type].map(|schema| schema.get("description").text()) {
        let text = description.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let lowered = text.to_ascii_lowercase();
        if LISTING.iter().any(|words| lowered.contains(words)) && !SCAFFOLDING.iter().any(|words| text.contains(words))
        {
            named.extend(text.split(|next: char| !next.is_alphanumeric()).map(str::to_owned));
        }
    }
    named
}

fn by_enum(name: &str, field: Node<'_>) -> Option<Ready> {
    let is_plain = |value: &String| value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let values = || field.get("enum").items().map(|value| value.text().into_owned()).filter(is_plain);
    let among = |words: &[&str]| Vec::from_iter(values().filter(|value| words.contains(&&*value.to_lowercase())));
    let (ended, mut healthy) = (among(&ENDED), among(&WORKING));
    healthy.extend(if ended.is_empty() { among(&UP) } else { ended });
    if healthy.is_empty() {
        return None;
    }
    healthy.extend(among(&AT_REST));
    // A phase such as `FinalizingPartiallyFailed` is not the end yet, but no good can come of it.
    let failed: Vec<_> =
        values().filter(|value| FAILED.iter().any(|word| value.to_lowercase().contains(word))).collect();
    let passes = |value: &str| value.is_empty() || PASSING.iter().any(|part| value.to_lowercase().contains(part));
    // An object may rest for good at a value that is not understood.
    (values().all(|value| healthy.contains(&value) || failed.contains(&value) || passes(&value))).then(|| Ready {
        field: name.to_owned(),
        healthy,
        failed,
        ..Ready::default()
    })
}
