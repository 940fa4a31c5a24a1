//! A fail-closed webhook that is asked about an object before its backend can answer.

use crate::fault::{Fault, Symptom, WebhookFault};
use crate::rules::builder::FindingBuilder;

const OTHER_WAYS: &str = "Or exempt it with a selector, or set `failurePolicy: Ignore`.";

pub fn explain(
    fault: &Fault<'_>,
    WebhookFault { configuration, webhook, backend }: &WebhookFault<'_>,
) -> FindingBuilder {
    let task = fault.task;
    let what = if fault.symptom == Symptom::PodsRefused { format!("the pods of {task}") } else { task.to_string() };
    let policy = webhook.get("failurePolicy").or(webhook.get("name"));
    let title = format!("the webhook `{}` rejects {what} before its backend is up", webhook.get("name").text());
    let builder = FindingBuilder::of(fault, title, task.step_label(format!("applied in {}", task.step_name())))
        .related([configuration.resource.label(policy, format!("fails closed from {}", configuration.step_name()))])
        .cause(configuration.to_string());
    let Some((backend, ready)) = backend else {
        let service = webhook.at("clientConfig.service.name").text();
        return builder
            .because(format!(
                "{configuration} makes the API server ask Service/{service}, which nothing in sight provides."
            ))
            .help(format!("Add the Service and its pods in a wave before {configuration}. {OTHER_WAYS}"));
    };
    let is_itself = backend.id == task.id;
    let movable = if is_itself { configuration.to_string() } else { format!("{configuration}, or {task},") };
    builder
        .related((!is_itself).then(|| backend.step_label(format!("serves it only after {ready}"))))
        .because(format!(
            "On a first sync, {configuration} makes the API server ask {backend} about {what}, and {backend} cannot \
             answer until {ready} is over."
        ))
        .help(format!("Move {movable} to a wave after {ready}. {OTHER_WAYS}"))
}
