//! A container whose command can only fail.

use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, command: Node<'_>) -> FindingBuilder {
    let task = fault.task;
    FindingBuilder::of(
        fault,
        format!("a container of {task} always fails"),
        task.pod_label(command, "exits with an error"),
    )
    .because("Its command does nothing else, whatever the image holds.")
    .help("Give it the command that was meant, or remove it.")
}
