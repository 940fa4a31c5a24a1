//! What the API server and kubectl make of one object: what they refuse, and what they drop.
//!
//! It knows no finding. Every check is held against a real server by `tests/api_server`.

mod builtin;
mod checks;
mod custom;
mod objection;
mod request;
mod review;
mod served;
mod size;
mod values;

pub use objection::{Consequence, Doubt, Expected, Fault, Hint, NotServed, Objection, Part};
pub use request::{Method, Request};
use review::Review;
pub use served::api_versions;

use crate::manifest::{Kind, Resource};
use crate::text;
use crate::yaml::Segment;

/// The objections to an object that is not in the cluster yet, in the order of its text.
pub fn review<'a>(resource: &'a Resource, request: &Request) -> Vec<Objection<'a>> {
    let mut review = Review::new(resource, *request);
    if served::check(&mut review) {
        builtin::check(&mut review, builtin::type_of(resource));
        checks::metadata::check(&mut review);
        size::check(&mut review);
    }
    if review.objections.is_empty() { Vec::new() } else { conclude(review) }
}

/// Keeps one objection for each value, and settles what depends on where the value is.
#[cold]
fn conclude(review: Review<'_>) -> Vec<Objection<'_>> {
    let Review { resource, request, mut objections } = review;
    // What is mistyped reads as empty to the checks, and they would object to that too.
    let mistyped: Vec<_> =
        objections.iter().filter(|objection| objection.is_of_type()).map(|objection| objection.field).collect();
    objections.retain(|objection| {
        objection.is_of_type() || mistyped.iter().all(|field| field.index() != objection.field.index())
    });
    objections.sort_by_key(|objection| (objection.field.index(), objection.consequence));
    objections.dedup_by(|later, earlier| {
        let is_same = later.field.index() == earlier.field.index()
            && match (&later.fault, &earlier.fault) {
                (Fault::Required { name, .. }, Fault::Required { name: other, .. }) => name == other,
                (Fault::Required { .. }, _) | (_, Fault::Required { .. }) => false,
                _ => true,
            };
        earlier.uses += usize::from(is_same);
        is_same
    });
    // SOPS leaves its own key beside the values that it encrypts, and a plugin decrypts them.
    let is_encrypted = resource.root().get("sops").is_map();
    for objection in &mut objections {
        let is_about_value = matches!(objection.fault, Fault::WrongType(_) | Fault::Invalid(_));
        if is_encrypted || (is_about_value && text::is_placeholder(&objection.field.text())) {
            objection.doubt = Some(Doubt::Placeholder);
        }
        if objection.is_of_type() {
            place_wrong_type(resource, request, objection);
        }
    }
    objections
}

/// kubectl decodes `metadata` itself, and `kubectl auth reconcile` all of a role, so the dry run fails on those.
fn place_wrong_type(resource: &Resource, request: Request, objection: &mut Objection<'_>) {
    let path = objection.path(resource);
    let keys: Vec<&str> =
        path.iter().map(|segment| if let Segment::Key(key) = segment { key.as_str() } else { "" }).collect();
    let is_reconciled = matches!(resource.kind, Kind::Role | Kind::RoleBinding) && request.method != Method::Replace;
    if is_reconciled || matches!(keys[..], ["metadata", "name" | "namespace" | "labels" | "annotations", ..]) {
        objection.consequence = Consequence::RefusedInDryRun;
    }
    if matches!(keys[..], ["metadata", "annotations", _] | [.., "template", _, "annotations", _]) {
        objection.fault = Fault::AnnotationType;
    }
}
