//! A bare Pod or a Job that Argo CD awaits to its end, and that is meant to keep running.

use crate::catalog::Severity;
use crate::fault::{Fault, ServerSign};
use crate::knowledge::ArgoVersion;
use crate::rules::builder::FindingBuilder;
use crate::target::{Target, Task};
use crate::yaml::Node;

/// Only a warning, since the words of a command are read without running it.
pub fn job(fault: &Fault<'_>, command: Node<'_>) -> FindingBuilder {
    let job = fault.task;
    let title = format!("{job} seems never to end, but Argo CD waits for it to finish");
    FindingBuilder::new(Severity::Warning, title, job.resource.label(command, "never exits"))
        .because("A Job is Progressing until all its containers have ended.")
        .help("Let the command exit, or run it in a Deployment.")
}

pub fn pod(target: &Target<'_>, fault: &Fault<'_>, sign: ServerSign<'_>) -> FindingBuilder {
    let (pod, resource) = (fault.task, fault.task.resource);
    let sign = match sign {
        ServerSign::Command(command) => resource.label(command, "never exits"),
        ServerSign::ReadinessProbe(probe) => resource.label(probe, "a readiness probe suggests a server"),
        ServerSign::Service(Task { resource: service, .. }) => {
            service.label(service.spec().get("selector"), "selects it, as for a server")
        }
    };
    let can_opt_out = target.version() >= ArgoVersion::IGNORE_RESTART_POLICY && !pod.annotations.is_hook;
    let opt_out =
        if can_opt_out { " Or annotate it with `argocd.argoproj.io/ignore-restart-policy: \"true\"`." } else { "" };
    let primary = resource.label(resource.spec().get("restartPolicy"), "Healthy only once it has succeeded");
    FindingBuilder::of(fault, format!("{pod} is meant to keep running, but Argo CD waits for it to finish"), primary)
        .related([sign])
        .because("A Pod that is not restarted is Progressing for as long as it runs, and this one seems never to end.")
        .help(format!("Use `restartPolicy: Always`, or a Deployment.{opt_out}"))
}
