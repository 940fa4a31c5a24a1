//! An ordinary Job that deletes itself.

use crate::catalog::Severity;
use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::text::duration;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, field: Node<'_>) -> FindingBuilder {
    let job = fault.task;
    let primary = job.resource.label(field, format!("gone {} after it ends", duration(field.int().unwrap_or(0))));
    FindingBuilder::new(Severity::Warning, format!("{job} deletes itself, and is no hook"), primary)
        .shows("Once it is gone the application is OutOfSync, and self-heal runs the Job again.")
        .help("Make it a hook, with `argocd.argoproj.io/hook: Sync`, or remove `ttlSecondsAfterFinished`.")
}
