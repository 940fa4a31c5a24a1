//! A kind that the API server does not know when Argo CD tries the object.

use crate::fault::{Fault, Symptom, SyncStage};
use crate::manifest::annotations::{SKIP_DRY_RUN, SYNC_OPTIONS};
use crate::rules::builder::FindingBuilder;
use crate::target::Task;

pub fn explain(fault: &Fault<'_>, subscription: Option<&Task<'_>>) -> FindingBuilder {
    let (task, resource) = (fault.task, fault.task.resource);
    let primary = resource.label(resource.root().get("kind"), "no CRD for this is in the application");
    let builder = FindingBuilder::of(fault, format!("the cluster does not yet know the kind of {task}"), primary)
        .cause(resource.group());
    if fault.symptom != Symptom::Refused(SyncStage::DryRun) {
        return builder
            .because("It gets past the dry run, but the snapshot has no CRD for it, and nothing in sight installs one.")
            .help("Add the CRD to the application, as an object that the sync applies.");
    }
    let reason = match subscription.filter(|_| fault.doubt.is_some()) {
        Some(subscription) => {
            format!("Its CRD seems to come with {subscription}, which on a first sync has not run yet.")
        }
        None => "The snapshot lists every CRD, and has none for it.".to_owned(),
    };
    let installer = subscription.map(|subscription| subscription.resource);
    builder
        .related(installer.map(|installer| installer.label(installer.spec().get("name"), "installs it, but too late")))
        .because(format!("Argo CD looks up every kind before the first wave. {reason}"))
        .help(format!(
            "Add the CRD to the application. Or, if an earlier wave installs it, annotate the object with \
             `{SYNC_OPTIONS}: {SKIP_DRY_RUN}`."
        ))
}

pub fn not_in_group(fault: &Fault<'_>) -> FindingBuilder {
    let (task, resource) = (fault.task, fault.task.resource);
    let primary = resource.label(resource.root().get("kind"), "no CRD for this is in sight");
    FindingBuilder::of(fault, format!("the cluster may not know the kind of {task}"), primary)
        .because(format!("This change is the first to use it, and the CRDs of {} in Git lack it.", resource.group()))
        .help("Correct the kind, or add its CRD. If it is installed otherwise, pass it with `--context`.")
        .cause(resource.group())
}
