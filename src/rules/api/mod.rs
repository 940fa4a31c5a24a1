//! What the API server refuses or drops. `api` finds the objections; these rules only word them.

mod api_version_removed;
mod field;
mod invalid_field;
mod object_too_large;
pub mod pods_refused;
mod unknown_field;

use std::collections::BTreeMap;

use super::builder::FindingBuilder;
use super::reporter::Reporter;
use crate::api::{FieldError, Objection, Response};
use crate::catalog::Severity;
use crate::fact::Unknown;
use crate::fault::Cause;
use crate::finding::Effect;
use crate::manifest::Resource;

/// Takes the objections to one object together, since one of them keeps the fingerprint without a subject.
pub fn explain_all(out: &mut Reporter<'_>) {
    let faults = &out.sync.faults;
    let mut by_task: BTreeMap<usize, Vec<(usize, &Objection<'_>)>> = BTreeMap::new();
    for (id, fault) in faults.iter().enumerate() {
        if let Cause::Objection(objection) = &fault.cause {
            by_task.entry(fault.task.id).or_default().push((id, objection));
        }
    }
    for mut objections in by_task.into_values() {
        let resource = faults[objections[0].0].task.resource;
        objections.sort_by_key(|(id, objection)| (objection.field.index(), !faults[*id].stops_sync()));
        let bare = invalid_field::without_subject(resource, objections.iter().map(|(_, objection)| *objection));
        // The sync meets a refusal of pods again in each task that it holds up.
        for met in objections.chunk_by(|(_, one), (_, other)| is_same_refusal_of_pods(one, other)) {
            let objection = met[0].1;
            let Some((rule, builder)) = explain(resource, objection).filter(|_| !out.is_full()) else { continue };
            let builder =
                if bare.is_some_and(|bare| std::ptr::eq(bare, objection)) { builder.subject("") } else { builder };
            let builder = match faults[met[0].0].doubt {
                Some(Unknown::SyncOptions) => object_too_large::with_unknown_options(builder),
                Some(Unknown::Validation(_)) => builder
                    .at_most(Severity::Warning)
                    .because("An update is merged with the live object first, which may make up for it."),
                _ => builder,
            };
            out.rule = rule;
            match objection.response {
                Response::Dropped => _ = out.report(Effect::Drift, builder),
                Response::Deprecated => _ = out.report(Effect::SyncFails, builder),
                _ => out.explain(&Vec::from_iter(met.iter().map(|(id, _)| *id)), builder),
            }
        }
    }
}

fn is_same_refusal_of_pods(one: &Objection<'_>, other: &Objection<'_>) -> bool {
    [one, other].iter().all(|objection| objection.response == Response::PodsRefused)
        && one.field.index() == other.field.index()
}

/// With the id of its rule.
fn explain(resource: &Resource, objection: &Objection<'_>) -> Option<(&'static str, FindingBuilder)> {
    Some(match &objection.error {
        _ if objection.response == Response::PodsRefused => {
            ("pods-refused", pods_refused::explain(resource, objection)?)
        }
        FieldError::UnknownField(hint) => ("unknown-field", unknown_field::explain(resource, objection, hint)),
        FieldError::NotServed(why) => ("api-version-removed", api_version_removed::explain(resource, objection, why)),
        FieldError::TooLarge { part, bytes, limit } => {
            ("object-too-large", object_too_large::explain(resource, objection, *part, *bytes, *limit))
        }
        _ => ("invalid-field", invalid_field::explain(resource, objection)?),
    })
}
