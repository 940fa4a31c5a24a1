//! A resource that the sync waits for, and that needs something from a later step.

use rustc_hash::FxHashSet;

use super::moves;
use crate::fault::{Fault, LateDependency};
use crate::finding::Fix;
use crate::rules::builder::FindingBuilder;
use crate::target::Task;
use crate::text;
use crate::yaml::Segment;

const MAX_SHOWN: usize = 6;

pub fn explain(fault: &Fault<'_>, late: &[LateDependency<'_>]) -> Option<FindingBuilder> {
    let consumer = fault.task;
    let mut objects = FxHashSet::default();
    let late: Vec<&LateDependency<'_>> = late.iter().filter(|late| objects.insert(late.dependency.object())).collect();
    let mut objects = Vec::from_iter(objects);
    objects.sort();
    let mut ids = FxHashSet::default();
    let providers: Vec<&Task<'_>> = late.iter().map(|late| late.provider).filter(|task| ids.insert(task.id)).collect();

    let needs = verb(fault.doubt.is_none());
    let comes = if late.len() == 1 { "comes" } else { "come" };
    let title = format!("{consumer} {needs} {}, which {comes} later", text::list(&objects, 4));
    let mut labels = late.iter().take(MAX_SHOWN).map(|late| {
        consumer.pod_label(late.dependency.field, format!("{} {}", verb(late.is_certain), late.dependency.object()))
    });
    let links = late.iter().map(|late| link(late)).collect::<Vec<_>>().join("; and ");
    let applied =
        |provider: &&Task<'_>| provider.order_label(consumer, format!("not applied until {}", provider.step_name()));
    let is_after_failure = fault.impact.is_some_and(|impact| impact.wave.is_none()) && consumer.runs_on_failure();
    let step = if is_after_failure { "the SyncFail phase".to_owned() } else { consumer.step_name() };
    let builder = FindingBuilder::of(fault, title, labels.next()?)
        .related(providers.iter().map(applied))
        .related([consumer.step_label(format!("waited for in {step}"))])
        .related(labels)
        .subject(objects.join(" "))
        .cause(match fault.doubt {
            None => consumer.to_string() + &objects.join(" "),
            Some(_) => guessed_from(consumer, &late),
        });
    let names = text::list(&providers, 4);
    if is_after_failure {
        let reason = format!("The sync fails earlier, and then waits for {consumer}, which {needs} {links}.");
        return Some(
            builder.because(reason).help(format!("Apply {names} in the first step, or as a SyncFail hook too.")),
        );
    }
    let edits: Option<Vec<_>> = providers.iter().map(|provider| moves::ahead_of(provider, consumer)).collect();
    let title = format!("Apply {names} no later than {consumer}");
    Some(
        builder
            .because(format!("The sync waits for {consumer}, which {needs} {links}, which waits for {step}."))
            .because(
                "This strikes a first sync, into a new cluster or namespace; a later one finds what the last left.",
            )
            .help(advice(consumer, &providers, &names))
            .help("If the cluster always has it beforehand, pass it with `--context`.")
            .fix(edits.map(|edits| Fix { title, safe: false, edits: edits.concat() })),
    )
}

fn verb(is_certain: bool) -> &'static str {
    if is_certain { "needs" } else { "probably needs" }
}

fn link(LateDependency { dependency, provider, .. }: &LateDependency<'_>) -> String {
    match provider.to_string() == dependency.object() {
        true => format!("{provider}, which is applied in {}", provider.step_name()),
        false => format!("{}, which {provider} makes in {}", dependency.object(), provider.step_name()),
    }
}

fn advice(consumer: &Task<'_>, providers: &[&Task<'_>], names: &str) -> String {
    let latest = providers.iter().filter_map(|provider| provider.wave).max();
    let (Some(own), Some(latest)) = (consumer.wave, latest) else { return String::new() };
    if own.phase == latest.phase {
        return format!(
            "Move {names} to wave {} or earlier, or {consumer} to wave {} or later.",
            own.number, latest.number
        );
    }
    let as_hooks = format!(" Or make {names} a {} hook too, in wave {} or earlier.", own.phase.name(), own.number);
    let other_way = if providers.iter().all(|provider| moves::can_be_hook(provider)) { &as_hooks } else { "" };
    format!(
        "A phase outranks any wave. Make {consumer} a {} hook (`argocd.argoproj.io/hook: {0}`) in wave {} or later, \
         with whatever must follow it in a later wave.{other_way}",
        latest.phase.name(),
        latest.number
    )
}

/// Hooks of one chart share their variables, so one variable's name is one cause.
fn guessed_from(consumer: &Task<'_>, late: &[&LateDependency<'_>]) -> String {
    let variable = |late: &&LateDependency<'_>| match &consumer
        .resource
        .root()
        .descend_to(late.dependency.field.range().start)
        .1[..]
    {
        [.., Segment::Key(list), Segment::Item { name: Some(name), .. }, _] if list == "env" => name.clone(),
        _ => format!("{consumer} {}", late.dependency.object()),
    };
    late.iter().map(variable).collect::<Vec<_>>().join(" ")
}
