//! What the API server refuses or drops. `api` finds the objections; these rules only word them.

mod api_version_removed;
mod field;
mod invalid_field;
mod object_too_large;
mod pods_refused;
mod unknown_field;

use crate::api::{self, Consequence, Doubt, Fault, Objection, Request};
use crate::finding::Effect;
use crate::health::customizations::Customizations;
use crate::manifest::Resource;
use crate::model::{App, Member, Stage, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for member in app.members.iter().filter(|member| member.sync.is_applied()) {
        let objections = api::review(member.resource, &request(app, member));
        for (rule, objection, draft) in explain(member.resource, &objections) {
            out.rule = rule;
            match objection.consequence {
                _ if member.resource.name.is_empty() && app.is_incomplete() => {}
                Consequence::RefusedInDryRun => out.rejected(member, Stage::DryRun, draft),
                Consequence::RefusedOnApply => out.rejected(member, Stage::Apply, draft),
                Consequence::PodsRefused => out.stuck(member, Symptom::PodsRefused, draft),
                Consequence::Dropped => out.report(Effect::Drift, draft),
                Consequence::Deprecated => out.report(Effect::SyncFails, draft),
            }
        }
    }
}

fn request(app: &App<'_>, member: &Member<'_>) -> Request {
    let request = Request::new(member.resource, &app.input.sync_options);
    Request {
        kube_version: app.settings.stated_kube_version(),
        is_namespaced: member.is_namespaced,
        is_hook: member.sync.is_hook,
        may_patch: request.may_patch || app.input.is_unrendered,
        ..request
    }
}

/// A finding for each objection that its reader should hear of, with the id of its rule.
pub fn explain<'o, 'a>(
    resource: &Resource,
    objections: &'o [Objection<'a>],
) -> Vec<(&'static str, &'o Objection<'a>, FindingBuilder)> {
    let told =
        || objections.iter().filter(|objection| !matches!(objection.doubt, Some(Doubt::Placeholder | Doubt::Patch)));
    let without_subject = invalid_field::without_subject(resource, told());
    let explained = told().filter_map(|objection| {
        let (rule, draft) = match &objection.fault {
            // `invalid-annotation` has it, since Argo CD stumbles before kubectl does.
            Fault::AnnotationType => return None,
            Fault::Invalid(_) if is_health_check_key(resource, objection) => return None,
            _ if objection.consequence == Consequence::PodsRefused => {
                ("pods-refused", pods_refused::explain(resource, objection)?)
            }
            Fault::UnknownField(hint) => ("unknown-field", unknown_field::explain(resource, objection, hint)),
            Fault::NotServed(why) => ("api-version-removed", api_version_removed::explain(resource, objection, why)),
            Fault::TooLarge { part, bytes, limit } => {
                ("object-too-large", object_too_large::explain(resource, objection, *part, *bytes, *limit))
            }
            _ => ("invalid-field", invalid_field::explain(resource, objection)?),
        };
        let is_bare = without_subject.is_some_and(|bare| std::ptr::eq(bare, objection));
        Some((rule, objection, if is_bare { draft.subject("") } else { draft }))
    });
    explained.collect()
}

/// `health-check-key` has those, and knows how to write them.
fn is_health_check_key(resource: &Resource, objection: &Objection<'_>) -> bool {
    Customizations::can_be_in(resource)
        && objection.field.is_key()
        && objection.field.text().starts_with("resource.customizations.")
}
