//! A workload that the API server takes, and whose pods it refuses.

use super::field;
use crate::api::pod_security::Violation;
use crate::api::quota::Excess;
use crate::api::{FieldError, Objection};
use crate::fault::Fault;
use crate::manifest::{Label, Resource};
use crate::rules::builder::FindingBuilder;
use crate::text;
use crate::yaml::Node;

pub fn explain(resource: &Resource, objection: &Objection<'_>) -> Option<FindingBuilder> {
    let FieldError::Invalid(reason) = &objection.error else { return None };
    let title = format!("{} {reason}", field::name(resource, objection));
    let builder =
        field::finding(resource, objection, field::severity(objection), title, field::path(resource, objection))
            .help(format!("Change it: it {reason}."));
    Some(field::rejected(builder, objection, "each pod, though it takes the workload"))
}

pub fn by_pod_security(
    fault: &Fault<'_>,
    violations: &[Violation<'_>],
    holder: &Resource,
    level: Node<'_>,
) -> Option<FindingBuilder> {
    let task = fault.task;
    let mut distinct: Vec<&Violation<'_>> = Vec::new();
    for violation in violations {
        distinct.extend(distinct.iter().all(|own| own.demand != violation.demand).then_some(violation));
    }
    let label = |violation: &&Violation<'_>| {
        let label = task.pod_label(violation.field, format!("needs {}", violation.demand));
        Label { location: violation.field.location(), ..label }
    };
    let title = format!("the pods of {task} break the Pod Security level `{}`", level.text());
    // The Application that a set generates has no text of its own.
    let enforced = holder.label(
        Some(level).filter(|own| std::sync::Arc::ptr_eq(own.file(), &holder.tree().file)).unwrap_or(holder.name_node()),
        "enforced here",
    );
    let builder = FindingBuilder::of(fault, title, label(distinct.first()?))
        .related(distinct.iter().skip(1).filter(|own| !own.is_lacking).take(3).map(label).chain([enforced]))
        .because(format!(
            "Its namespace demands {}, so each pod is refused.",
            text::list(distinct.iter().map(|own| own.demand), 6)
        ))
        .help("Meet the level in each container, init containers too, or lower the namespace's `enforce` label.");
    Some(builder.subject("pod security"))
}

pub fn by_limit(fault: &Fault<'_>, Excess { field, by: (holder, bound), clause, .. }: &Excess<'_>) -> FindingBuilder {
    let task = fault.task;
    FindingBuilder::of(fault, format!("{task} {clause}"), task.pod_label(*field, "refused"))
        .related([holder.label(*bound, "set here")])
        .because(format!("{holder} says so, and the API server refuses what is past it."))
        .help(format!("Change the request or limit, or change the {}.", holder.kind_name()))
        .subject(holder.to_string())
}
