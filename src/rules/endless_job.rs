//! A Job whose command never ends. One rule reports the hooks, and another the rest.

use super::{FindingBuilder, Reporter};
use crate::catalog::Severity;
use crate::manifest::command;
use crate::model::{Member, Symptom};

/// Tells whether the Job is such a one. It is only a warning, since another container may end the command.
pub fn report(job: &Member<'_>, out: &mut Reporter<'_, '_>) -> bool {
    let Some(command) = job.started_pod().and_then(|pod| command::endless_in(pod.spec)) else { return false };
    let draft = FindingBuilder::new(
        Severity::Warning,
        format!("{job} seems never to end, but Argo CD waits for it to finish"),
        job.resource.label(command, "never exits"),
    )
    .because("A Job is Progressing until all its containers have ended.")
    .help("Let the command exit, or run it in a Deployment.");
    out.stuck(job, Symptom::PodsNotReady, draft);
    true
}
