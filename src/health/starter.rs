//! A health check for a user to start from. It is safe on a new object and heeds the generation.

use std::sync::LazyLock;

use super::{StatusSchema, keys};
use crate::text;

const OPENING: &str = r#"local s = obj.status or {}
local latest = obj.metadata.generation
if (s.observedGeneration or latest) ~= latest then
  return {status = "Progressing"}
end
"#;

const BY_CONDITION: &str = r#"for _, c in ipairs(s.conditions or {}) do
  if c.type == "Ready" and c.status == "True"
      and (c.observedGeneration or latest) == latest then
    return {status = "Healthy", message = c.message}
  end
end
"#;

const BY_FLAG: &str = r#"if s.ready == true then return {status = "Healthy"} end
"#;

const BY_PHASE: &str = r#"if s.phase == "Ready" then return {status = "Healthy"} end
if s.phase == "Failed" then return {status = "Degraded"} end
"#;

const CLOSING: &str = r#"return {status = "Progressing"}"#;

/// An entry for the `data` of `argocd-cm`, indented as it stands there.
pub fn starter_check(group_kind: &str, schema: Option<StatusSchema<'_>>) -> String {
    static SCRIPTS: LazyLock<[String; 3]> = LazyLock::new(|| {
        [BY_FLAG, BY_PHASE, BY_CONDITION].map(|test| text::indented(&format!("{OPENING}{test}{CLOSING}"), 4))
    });
    let [by_flag, by_phase, by_condition] = &*SCRIPTS;
    let script = match schema.and_then(StatusSchema::readiness_field) {
        Some(("ready", _)) => by_flag,
        Some(("phase", _)) => by_phase,
        _ => by_condition,
    };
    ["  ", &keys::split_key(group_kind), ": |\n", script].concat()
}
