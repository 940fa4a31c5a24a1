//! A workload that matters, left out of the application's health.

use crate::catalog::Severity;
use crate::config::names_resource;
use crate::finding::{Change, Effect};
use crate::manifest::Kind;
use crate::manifest::annotations::IGNORE_HEALTH;
use crate::model::{App, Member};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let runs_on = |member: &&Member<'_>| !member.sync.is_hook && !member.sync.is_skipped && member.is_long_running();
    let mut context = None;
    for member in app.members.iter().filter(|member| member.is_ignored && member.check.exists()).filter(runs_on) {
        let (selectors, workloads) = context.get_or_insert_with(|| {
            (
                app.selectors_by_workload(&[Kind::Service, Kind::PodDisruptionBudget]),
                app.members.iter().filter(runs_on).count(),
            )
        });
        let resource = member.resource;
        let pod = member.workload.and_then(|workload| Some((workload.pod_owner, workload.pod?.spec)));
        let priority = pod
            .map(|(owner, spec)| (owner, spec.get("priorityClassName")))
            .filter(|(_, class)| class.is("system-node-critical") || class.is("system-cluster-critical"));
        let mounts_claim = pod.is_some_and(|(_, spec)| {
            spec.get("volumes").items().any(|volume| volume.get("persistentVolumeClaim").exists())
        });
        let is_listed = app
            .settings
            .critical
            .iter()
            .any(|pattern| names_resource(pattern, member.namespace, resource.kind_name(), &resource.name));
        let (severity, why, label) = match (priority, selectors.get(&member.id)) {
            _ if is_listed => (Severity::Error, "synclint.yaml calls it critical".to_owned(), None),
            (Some((owner, class)), _) => (
                Severity::Error,
                "its priority class calls it critical".to_owned(),
                Some(owner.label(class, "critical to the cluster")),
            ),
            (_, Some(selector)) => (
                Severity::Warning,
                format!("{selector} selects it"),
                Some(selector.resource.label(selector.resource.spec().get("selector"), "relies on its pods")),
            ),
            _ if mounts_claim || resource.kind == Kind::StatefulSet => {
                (Severity::Warning, "it holds state".to_owned(), None)
            }
            _ if *workloads == 1 && !app.is_incomplete() => {
                (Severity::Warning, "it is the only workload".to_owned(), None)
            }
            _ => (Severity::Note, "it is meant to keep running".to_owned(), None),
        };
        let field = resource.annotation(IGNORE_HEALTH);
        let draft = FindingBuilder::new(severity, format!("{member} is left out of the application's health, though {why}"), resource.label(field, "hides its health"))
            .related(label)
            .because("If it crashes or never starts, the application stays Healthy.")
            .help("Remove the annotation. It never releases a sync wave either, so if it was added for that, mend what keeps the workload Progressing.")
            .unsafe_fix("Remove ignore-healthcheck", field, Change::RemoveEntry);
        out.report(Effect::BlindSpot, draft);
    }
}
