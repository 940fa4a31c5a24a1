//! Holds an object of a custom kind to its schema, and the schema in a CRD to what the server asks of one.

mod hints;
mod keywords;
mod rules;
mod structural;
mod transitions;
mod walk;

pub(super) use self::structural::check_schema;
pub use self::transitions::broken_transitions;
use self::walk::Walk;
use super::objection::{Doubt, FieldError, NotServed, Objection, Response};
use super::review::Review;
use super::schema::{Definition, Stored};

/// What the cluster may have for an object's kind.
#[derive(Clone, Default)]
pub struct Definitions<'a> {
    /// The likeliest comes first.
    pub candidates: Vec<Definition<'a>>,
    /// The cluster is sure to have one of them.
    pub are_sure: bool,
}

/// What the first candidate objects to is certain only if the others agree, and the cluster is sure to have one.
pub(super) fn check<'a>(review: &mut Review<'a>, definitions: &Definitions<'a>) {
    let Some((first, others)) = definitions.candidates.split_first() else { return };
    let mut found = objections(review, *first);
    for other in others {
        if found.is_empty() {
            break;
        }
        let theirs = objections(review, *other);
        found.retain_mut(|objection| {
            let is_shared = theirs.iter().any(|their| their.is_same_as(objection));
            objection.doubt = objection.doubt.or((!is_shared).then_some(Doubt::Schema));
            is_shared || definitions.are_sure
        });
    }
    for objection in &mut found {
        objection.doubt = objection.doubt.or((!definitions.are_sure).then_some(Doubt::Schema));
    }
    review.objections.extend(found);
}

fn objections<'a>(outer: &Review<'a>, definition: Definition<'a>) -> Vec<Objection<'a>> {
    let (resource, mut review) = (outer.resource, Review::new(outer.resource, outer.request));
    let is_served = match definition {
        Definition::Crd(crd) => check_version(&mut review, crd),
        Definition::JsonSchema(_) => true,
    };
    if let Some(schema) = definition.schema_of(resource).filter(|_| is_served) {
        Walk::new(&mut review, resource.root()).object(Stored::new(resource.root(), schema, outer.request.method));
    }
    review.objections
}

fn check_version<'a>(review: &mut Review<'a>, crd: &'a crate::manifest::Resource) -> bool {
    let versions = crd.spec().get("versions");
    // One without versions only says that the kind is served.
    if !versions.exists() {
        return false;
    }
    let own = Definition::version_of(crd, review.resource);
    let (why, response, part) = match own.map(|own| own.get_each(["served", "deprecated"])) {
        Some([served, deprecated]) if served.is_true() && !deprecated.is_true() => return true,
        Some([served, deprecated]) if served.is_true() => {
            (NotServed::DeprecatedByCrd, Response::Deprecated, deprecated)
        }
        _ => {
            let served = versions.items().filter(|version| version.get("served").is_true());
            let served = served.map(|version| version.get("name").text()).collect();
            (NotServed::ByCrd { served }, Response::RefusedInDryRun, own.map_or(versions, |own| own.get("served")))
        }
    };
    review.add_by(part, review.resource.root().get("apiVersion"), FieldError::NotServed(why), response);
    response == Response::Deprecated
}
