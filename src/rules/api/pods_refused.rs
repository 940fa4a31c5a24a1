//! A workload that the API server takes, and whose pods it refuses.

use super::field;
use crate::api::{FieldError, Objection};
use crate::manifest::Resource;
use crate::rules::builder::FindingBuilder;

pub fn explain(resource: &Resource, objection: &Objection<'_>) -> Option<FindingBuilder> {
    let FieldError::Invalid(reason) = &objection.error else { return None };
    let title = format!("{} {reason}", field::name(resource, objection));
    let builder =
        field::finding(resource, objection, field::severity(objection), title, field::path(resource, objection))
            .help(format!("Change it: it {reason}."));
    Some(field::rejected(builder, objection, "each pod, though it takes the workload"))
}
