//! A bare Pod or a Job that Argo CD awaits to its end, and that is meant to keep running.

use crate::catalog::Severity;
use crate::health::{Health, builtin};
use crate::knowledge::ArgoVersion;
use crate::manifest::Kind;
use crate::manifest::command;
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter, endless_job};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    app.of_kind(Kind::Job).filter(|job| !job.sync.is_hook).for_each(|job| _ = endless_job::report(job, out));
    let mut services = None;
    for member in app
        .of_kind(Kind::Pod)
        .filter(|pod| pod.sync.is_applied() && !builtin::pod_is_judged_running(pod.resource, app.version()))
    {
        let (resource, spec) = (member.resource, member.resource.spec());
        let probe = spec.get("containers").items().find_map(|container| container.get("readinessProbe").existing());
        let service = services.get_or_insert_with(|| app.selectors_by_workload(&[Kind::Service])).get(&member.id);
        let (severity, sign) = match (command::endless_in(spec), probe, service) {
            (Some(command), ..) => (Severity::Error, resource.label(command, "never exits")),
            (_, Some(probe), _) => (Severity::Warning, resource.label(probe, "a readiness probe suggests a server")),
            (_, _, Some(service)) => (
                Severity::Warning,
                service.resource.label(service.resource.spec().get("selector"), "selects it, as for a server"),
            ),
            _ => continue,
        };
        let can_opt_out = app.version() >= ArgoVersion::IGNORE_RESTART_POLICY && !member.sync.is_hook;
        let opt_out =
            if can_opt_out { " Or annotate it with `argocd.argoproj.io/ignore-restart-policy: \"true\"`." } else { "" };
        let draft = FindingBuilder::new(
            severity,
            format!("{member} is meant to keep running, but Argo CD waits for it to finish"),
            resource.label(spec.get("restartPolicy"), "Healthy only once it has succeeded"),
        )
        .related([sign])
        .because("A Pod that is not restarted is Progressing for as long as it runs, and this one seems never to end.")
        .help(format!("Use `restartPolicy: Always`, or a Deployment.{opt_out}"));
        out.stuck(
            member,
            Symptom::Stays(if spec.get("activeDeadlineSeconds").exists() {
                Health::Degraded
            } else {
                Health::Progressing
            }),
            draft,
        );
    }
}
