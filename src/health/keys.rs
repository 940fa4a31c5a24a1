//! The keys under which `argocd-cm` holds health checks, and what can be wrong with one.
//!
//! Mirrors `util/settings/settings.go` of Argo CD 3.6.

use crate::knowledge;
use crate::text;

pub const MERGED: &str = "resource.customizations";
const TYPES: [&str; 6] =
    ["health", "useOpenLibs", "actions", "ignoreDifferences", "ignoreResourceUpdates", "knownTypeFields"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyEffect {
    /// The API server refuses the ConfigMap.
    Rejected,
    /// Argo CD cannot load its settings.
    BreaksSettings,
    Ignored,
}

#[derive(Clone, Debug)]
pub struct KeyError {
    pub effect: KeyEffect,
    pub reason: String,
    pub help: String,
}

impl KeyError {
    pub fn new(effect: KeyEffect, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self { effect, reason: reason.into(), help: help.into() }
    }
}

pub fn split_key(group_kind: &str) -> String {
    format!("{MERGED}.health.{}", group_kind.replace('/', "_"))
}

/// The type of customization and the `group/Kind` that a split key stands for.
pub fn parse_split(key: &str) -> Result<(&str, String), KeyError> {
    let form = format!("Write it as `{MERGED}.health.<group>_<Kind>`.");
    if let Some(bad) = key.chars().find(|character| !character.is_ascii_alphanumeric() && !"-_.".contains(*character)) {
        let help = if bad == '*' {
            format!(
                "Only the YAML under `{MERGED}` can hold a wildcard, as in `\"example.com/*\":` with `health.lua:` \
                 below it."
            )
        } else {
            form
        };
        return Err(KeyError::new(KeyEffect::Rejected, format!("a ConfigMap key cannot hold `{bad}`"), help));
    }
    let [_, _, what, subject] = key.splitn(4, '.').collect::<Vec<_>>()[..] else {
        return Err(KeyError::new(KeyEffect::Ignored, "it names no kind", form));
    };
    if !TYPES.contains(&what) {
        return Err(KeyError::new(
            KeyEffect::BreaksSettings,
            text::unknown("type of customization", what, TYPES),
            form,
        ));
    }
    if subject.is_empty() || subject.matches('_').count() > 1 {
        return Err(KeyError::new(
            KeyEffect::BreaksSettings,
            "it needs one underscore, between the group and the kind, and no version",
            form,
        ));
    }
    Ok((what, if subject == "all" { "*/*".to_owned() } else { subject.replace('_', "/") }))
}

pub fn is_pattern(key: &str) -> bool {
    key.contains(['*', '?', '[', '{'])
}

/// Why no kind can have this `group/Kind`, whatever CRDs there are.
pub fn unmatchable(key: &str) -> Option<String> {
    let kubernetes = knowledge::kubernetes();
    match key.split('/').collect::<Vec<_>>()[..] {
        _ if is_pattern(key) => None,
        [kind] if kubernetes.is_core_kind(kind) => None,
        [word] if word.contains(['.', '_']) => Some("its group and kind are not separated".to_owned()),
        [kind] => Some(format!("`{kind}` is not a core kind, so it needs its group")),
        ["" | "core" | "v1", _] => Some("a core kind is written alone, without a group".to_owned()),
        [group, _] if !(group.contains('.') || kubernetes.is_built_in(group)) || group.contains(char::is_uppercase) => {
            Some(format!("`{group}` is not an API group"))
        }
        [_, kind] if kind.is_empty() || kind.contains('.') => Some(format!("`{kind}` is not a kind")),
        [group, kind] if kubernetes.is_built_in(group) && kind.starts_with(char::is_lowercase) => {
            Some(format!("`{kind}` is not a kind; case matters"))
        }
        [_, _] => None,
        _ => Some("it holds more than a group and a kind".to_owned()),
    }
}
