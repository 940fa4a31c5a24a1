//! A probe on a named port that its own container does not declare.

use crate::controllers::containers::declared_port;
use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, container: Node<'_>, port: Node<'_>) -> FindingBuilder {
    let (task, name, owner) = (fault.task, port.text(), container.get("name").text());
    let elsewhere = task.workload.and_then(|workload| {
        let field = workload.pod?.running_containers().find_map(|other| declared_port(other, &name))?;
        Some(workload.pod_owner.label(field, "declared by another container, which does not count"))
    });
    let primary = task.pod_label(port, format!("container `{owner}` has no port of this name"));
    FindingBuilder::of(fault, format!("a probe of {task} names the port `{name}`, which its container lacks"), primary)
        .related(elsewhere)
        .because("The kubelet cannot run the probe, so no pod is ever ready.")
        .help(format!("Give the probe the port's number, or declare `{name}` under the `ports` of `{owner}`."))
}
