//! A workload that outlives the sync, and needs a hook that does not.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::knowledge::Starts;
use crate::manifest::annotations::{DELETE_POLICY, HELM_DELETE_POLICY};
use crate::model::App;
use crate::model::needs::pod_needs;
use crate::rules::{FindingBuilder, Reporter};
use crate::text;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    if !app.synced().any(|member| member.sync.deleted_on_success) {
        return;
    }
    for (member, workload) in app.workloads().filter(|(member, _)| member.position.is_some() && !member.sync.is_hook) {
        let Some(pod) = workload.pod.filter(|_| workload.is_long_running() || workload.row.starts == Starts::Later)
        else {
            continue;
        };
        let mut doomed = Vec::new();
        for need in pod_needs(pod, member.namespace) {
            let all_go = app
                .providers_of(&need.kind, &need.name, need.namespace.as_deref())
                .all(|provider| provider.sync.deleted_on_success);
            // What a controller has made may outlive the hook that asked for it.
            let hook = app.first_provider(&need).filter(|hook| {
                let owns_it = hook.resource.kind_name().ends_with("Secret")
                    && !hook.resource.spec().at("target.creationPolicy").is("Orphan");
                all_go && (hook.to_string() == need.target() || owns_it)
            });
            doomed.extend(hook.map(|hook| (need.field, hook)));
        }
        let Some((field, _)) = doomed.first().copied() else { continue };
        doomed.sort_by_key(|(_, hook)| hook.to_string());
        doomed.dedup_by_key(|(_, hook)| hook.id);
        let names = text::list(doomed.iter().map(|(_, hook)| hook), 4);
        let primary = member.pod_label(field, "needed whenever a pod starts");
        let draft = FindingBuilder::new(
            Severity::Warning,
            format!("{member} needs {names}, which the sync deletes when it succeeds"),
            primary,
        )
        .related(doomed.iter().map(|(_, hook)| {
            hook.resource.label(
                hook.resource.annotation(DELETE_POLICY).or(hook.resource.annotation(HELM_DELETE_POLICY)),
                "deleted on success",
            )
        }))
        .because("The application may show green at first, but any pod that starts after the sync is stuck.")
        .help(format!("Make {names} an ordinary resource, or leave only BeforeHookCreation as its delete policy."));
        out.report(Effect::BlindSpot, draft);
    }
}
