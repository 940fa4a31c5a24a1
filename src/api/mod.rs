//! What the API server and kubectl make of one object: what they refuse, and what they drop.
//!
//! It knows no finding. Every check is held against a real server by `tests/api_server`.

mod budget;
mod builtin;
mod cel;
mod checks;
mod custom;
mod memo;
mod objection;
pub mod pod_security;
pub mod quota;
mod request;
mod review;
mod schema;
mod served;
mod size;
pub mod updates;
pub mod values;

pub use checks::choices_in;
pub use custom::Definitions;
pub use objection::{Doubt, Expected, FieldError, Hint, NotServed, Objection, Part, Response};
pub use request::{Method, Request};
use review::Review;
pub use schema::{Definition, Stored};
pub use served::api_versions;

use crate::manifest::{Kind, Resource};
use crate::yaml::Segment;

/// The objections to an object that is not in the cluster yet, in the order of its text.
pub fn review<'a>(resource: &'a Resource, request: &Request, definitions: &Definitions<'a>) -> Vec<Objection<'a>> {
    let mut review = Review::new(resource, *request);
    if served::check(&mut review) {
        builtin::check(&mut review, builtin::type_of(resource));
        checks::metadata::check(&mut review);
        custom::check(&mut review, definitions);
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
    objections.sort_by_key(|objection| (objection.field.index(), objection.response));
    let mut distinct: Vec<Objection<'_>> = Vec::new();
    for objection in objections {
        match distinct.iter_mut().find(|earlier| earlier.is_same_as(&objection)) {
            // A schema may say again what is known of the kind, which is no further use of the value.
            Some(earlier) => earlier.uses += usize::from(objection.schema.is_some() == earlier.schema.is_some()),
            None => distinct.push(objection),
        }
    }
    let mut objections = distinct;
    // SOPS leaves its own key beside the values that it encrypts, and a plugin decrypts them.
    let is_encrypted = resource.root().get("sops").is_map();
    // The Vault plugin takes `<key>` with this annotation, and `<path:...>` without it.
    let names_vault_path = resource.annotation("avp.kubernetes.io/path").exists();
    for objection in &mut objections {
        let is_open = objection.rests_on_placeholder();
        if is_encrypted || (is_open && (names_vault_path || objection.rests_on(|text| text.contains("<path:")))) {
            objection.doubt = Some(Doubt::Plugin);
        } else if is_open && !request.is_rendered {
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
        objection.response = Response::RefusedInDryRun;
    }
    let is_on_pods = objection.schema.is_none() && matches!(keys[..], [.., "template", _, "annotations", _]);
    if is_on_pods || matches!(keys[..], ["metadata", "annotations", _]) {
        objection.error = FieldError::AnnotationType;
    }
}
