//! A custom resource that is waited on before the controller that would make it Healthy.

use super::moves;
use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::target::Task;

pub fn explain(fault: &Fault<'_>, controller: &Task<'_>) -> FindingBuilder {
    let task = fault.task;
    let (early, late) = (task.step_name(), controller.step_name());
    let title = format!("{task} is waited on before its controller, {controller}");
    FindingBuilder::of(fault, title, task.order_label(controller, format!("waited for in {early}")))
        .related([controller.order_label(task, format!("not applied until {late}"))])
        .because(format!(
            "On a first sync, {early} waits for {task}, whose status only {controller} seems allowed to write, \
             which waits for {early}."
        ))
        .help(format!(
            "Move {task} to {late} or later. If the cluster already runs this controller, pass its roles with \
             `--context`."
        ))
        .fix(moves::into_step_of(task, controller))
}
