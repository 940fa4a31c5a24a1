//! An init container that waits for a Job which runs only once its workload is Healthy.

use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::target::Task;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, container: Node<'_>, job: &Task<'_>) -> FindingBuilder {
    let (task, step) = (fault.task, fault.task.step_name());
    let primary = task.pod_label(container.get("name"), format!("seems to wait for {job}"));
    FindingBuilder::of(fault, format!("{task} waits for {job}, a PostSync hook"), primary)
        .related([job.step_label(format!("runs only once {task} is Healthy"))])
        .because(format!(
            "On a first sync, {step} waits for {task}, whose init container seems to wait for {job}, which waits for \
             {step}."
        ))
        .help(format!(
            "Annotate {job} with `argocd.argoproj.io/hook: Sync`, in wave {} or earlier. That overrides Helm's \
             post-install.",
            task.annotations.wave
        ))
}
