//! The advice and the edits that move one object into the step of another.

use crate::finding::{Change, Edit, Fix};
use crate::manifest::annotations::{HOOK, Phase, WAVE};
use crate::target::Task;

pub fn advice(moved: &Task<'_>, other: &Task<'_>) -> String {
    let wave = format!("`{WAVE}: \"{}\"`", other.annotations.wave);
    match moved.phase() == other.phase() {
        true => format!("Put {moved} in the same wave as {other}: annotate it with {wave}."),
        false if moved.annotations.is_hook && !other.annotations.is_hook => format!(
            "Make {moved} an ordinary resource in the wave of {other}: remove its hook annotations, and \
             annotate it with {wave}."
        ),
        false => format!("Put {moved} and {other} in the same phase and wave."),
    }
}

pub fn set_wave(moved: &Task<'_>, wave: i64) -> Option<Edit> {
    let field = moved.resource.annotation(WAVE);
    (moved.annotations.wave != wave).then(|| match field.exists() {
        true => Edit { location: field.location(), change: Change::SetText(wave.to_string()) },
        false => Edit {
            location: moved.resource.location(),
            change: Change::Annotate { key: WAVE, value: wave.to_string() },
        },
    })
}

/// Within one phase only; across phases there is more than one way.
pub fn into_step_of(moved: &Task<'_>, other: &Task<'_>) -> Option<Fix> {
    let edit = set_wave(moved, other.annotations.wave).filter(|_| moved.phase() == other.phase())?;
    Some(Fix { title: format!("Move {moved} to wave {}", other.annotations.wave), safe: false, edits: vec![edit] })
}

/// A hook is deleted and made anew on every sync, which is harmless only for what holds no data.
pub fn can_be_hook(task: &Task<'_>) -> bool {
    let kind = task.resource.kind_name();
    kind.ends_with("Secret")
        || kind.contains("Role")
        || matches!(kind, "ConfigMap" | "ServiceAccount" | "SecretProviderClass")
}

/// The edits that have `moved` applied no later than `other`.
pub fn ahead_of(moved: &Task<'_>, other: &Task<'_>) -> Option<Vec<Edit>> {
    let wave = set_wave(moved, other.annotations.wave.min(moved.annotations.wave));
    if moved.phase() == other.phase() {
        return Some(wave.into_iter().collect());
    }
    let hook = Edit {
        location: moved.resource.location(),
        change: Change::Annotate { key: HOOK, value: Phase::PreSync.name().to_owned() },
    };
    (!moved.annotations.is_hook && can_be_hook(moved)).then(|| [hook].into_iter().chain(wave).collect())
}
