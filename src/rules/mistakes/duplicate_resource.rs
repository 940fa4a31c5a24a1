//! An object that one application defines twice.

use crate::catalog::Severity;
use crate::fault::Fault;
use crate::finding::Effect;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, Task};

pub fn explain(fault: &Fault<'_>, first: &Task<'_>) -> FindingBuilder {
    let hook = fault.task;
    FindingBuilder::of(
        fault,
        format!("two hooks get one name from {hook}"),
        hook.resource.name_label("gets the same name"),
    )
    .related([first.resource.name_label("in the same wave")])
    .because("Argo CD adds only the revision, the phase and the time of the sync to a `generateName`.")
    .help("Give each hook a `generateName` of its own.")
}

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let mut pairs: Vec<(usize, usize)> =
        target.tasks.iter().filter_map(|task| Some((task.duplicate_of?, task.id))).collect();
    pairs.sort_unstable();
    for copies in pairs.chunk_by(|one, other| one.0 == other.0) {
        let winner = &target.tasks[copies[0].0];
        let times = if copies.len() == 1 { "twice".to_owned() } else { format!("{} times", copies.len() + 1) };
        let builder = FindingBuilder::new(
            Severity::Warning,
            format!("{winner} is defined {times}"),
            winner.resource.name_label("Argo CD applies only this one"),
        )
        .related(copies.iter().take(5).map(|(_, hidden)| target.tasks[*hidden].resource.name_label("dropped")))
        .because("Argo CD keeps the last definition, and shows a RepeatedResourceWarning.")
        .help("Remove or rename the others. If these files are separate applications, say so with `--app-per file`.");
        out.report(Effect::Drift, builder);
    }
}
