//! A disruption budget that must know a replica count, over pods whose owner has none.

use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::target::Task;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, field: Node<'_>, owner: &Task<'_>) -> FindingBuilder {
    let budget = fault.task;
    let title = format!("{budget} needs a replica count, but selects the pods of {owner}");
    FindingBuilder::of(fault, title, budget.resource.label(field, "needs the owner's scale"))
        .related([owner.resource.name_label(format!("a {} cannot be scaled", owner.resource.kind_name()))])
        .because("The disruption controller reports SyncFailed.")
        .help(format!("Use a whole number in `minAvailable`, or a selector that leaves out {owner}."))
}
