//! A resource that the sync waits for, and that needs something from a later step.

use rustc_hash::FxHashSet;

use super::{connections, moves};
use crate::catalog::Severity;
use crate::finding::Fix;
use crate::manifest::Kind;
use crate::model::needs::Need;
use crate::model::rbac::Grants;
use crate::model::servers::Lack;
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::text;
use crate::yaml::Segment;

const MAX_SHOWN: usize = 6;

pub fn check<'a>(app: &App<'a>, out: &mut Reporter<'_, '_>) {
    let mut grants = None;
    for consumer in app.synced().filter(|member| app.has_order() && member.is_waited_on && member.check.exists()) {
        // A claim that the cluster has is taken to be bound.
        if consumer.resource.kind == Kind::PersistentVolumeClaim
            && app.cluster.has_already("PersistentVolumeClaim", &consumer.resource.name, consumer.namespace)
        {
            continue;
        }
        // A route is content with a Service; these two call it.
        let calls_services = consumer.resource.kind == Kind::ApiService || consumer.workload.is_some();
        let late = |need: Need<'a>, certain: bool| match app.late_provider(consumer, &need) {
            Some(provider) => Some(Lack { need, provider, certain }),
            None if calls_services && need.kind == "Service" => app.late_backend(consumer, &need, certain),
            None => None,
        };
        let mut lacks: Vec<Lack<'_, 'a>> = app
            .needs_of(consumer)
            .into_iter()
            .filter_map(|need| late(need, true))
            .chain(app.data_sources_of(consumer).filter_map(|need| late(need, false)))
            .chain(app.late_server(consumer))
            .collect();
        if consumer.sync.is_hook {
            let likely = likely_needs(consumer, grants.get_or_insert_with(|| Grants::of(app)));
            lacks.extend(likely.into_iter().filter_map(|need| late(need, false)));
        }
        let mut seen = FxHashSet::default();
        lacks.retain(|lack| seen.insert(lack.need.target()));
        let symptoms = || lacks.iter().map(|lack| lack.need.symptom);
        if let Some(symptom) = symptoms().find(|symptom| *symptom == Symptom::PodsRefused).or(symptoms().next()) {
            out.stuck(consumer, symptom, describe(app, consumer, &lacks));
        }
    }
}

/// A hook's permissions, if it has none in time, and the Services that it is told to connect to.
fn likely_needs<'a>(hook: &Member<'a>, grants: &Grants<'_, 'a>) -> Vec<Need<'a>> {
    let Some(pod) = hook.started_pod() else { return Vec::new() };
    let mut needs = Vec::new();
    let grants = grants.to(hook);
    let parts = |grant: &crate::model::rbac::Grant<'_, 'a>| {
        [Some(grant.binding), grant.role]
            .into_iter()
            .flatten()
            .map(|part| (part.resource, part.namespace, part.is_later_than(hook)))
            .collect::<Vec<_>>()
    };
    if grants.iter().all(|grant| parts(grant).iter().any(|(.., is_late)| *is_late)) {
        for (resource, namespace, _) in grants.iter().flat_map(parts) {
            let (kind, name) = (resource.kind_name().into(), (&*resource.name).into());
            needs.push(Need {
                kind,
                name,
                namespace: namespace.map(Into::into),
                field: pod.service_account(),
                symptom: Symptom::Stays(crate::health::Health::Degraded),
            });
        }
    }
    needs.extend(connections::of(pod).into_iter().map(|connection| Need {
        kind: "Service".into(),
        name: connection.service.into(),
        namespace: connection.namespace.map(Into::into).or(hook.namespace.map(Into::into)),
        field: connection.field,
        symptom: Symptom::Stays(crate::health::Health::Degraded),
    }));
    needs
}

fn describe(app: &App<'_>, consumer: &Member<'_>, lacks: &[Lack<'_, '_>]) -> FindingBuilder {
    let is_certain = lacks.iter().any(|lack| lack.certain && !app.input.unread_names(&lack.need.name));
    let needing = |lack: &Lack<'_, '_>| {
        let message = format!("{} {}", if lack.certain { "needs" } else { "probably needs" }, lack.need.target());
        consumer.pod_label(lack.need.field, message)
    };
    let link = |lack: &Lack<'_, '_>| match lack.provider.to_string() == lack.need.target() {
        true => format!("{}, which is applied in {}", lack.provider, lack.provider.step_name()),
        false => format!("{}, which {} makes in {}", lack.need.target(), lack.provider, lack.provider.step_name()),
    };
    let (needs, step) = (if is_certain { "needs" } else { "probably needs" }, consumer.step_name());
    let mut targets: Vec<String> = lacks.iter().map(|lack| lack.need.target()).collect();
    targets.sort();
    let comes = if lacks.len() == 1 { "comes" } else { "come" };
    let links = lacks.iter().map(link).collect::<Vec<_>>().join("; and ");
    let mut seen = FxHashSet::default();
    let providers: Vec<&Member<'_>> =
        lacks.iter().map(|lack| lack.provider).filter(|provider| seen.insert(provider.id)).collect();
    let edits: Option<Vec<_>> = providers.iter().map(|provider| moves::ahead_of(provider, consumer)).collect();
    let names = text::list(&providers, 4);

    let mut labels = lacks.iter().take(MAX_SHOWN).map(needing);
    let primary = labels.next().unwrap_or_else(|| consumer.resource.name_label(""));
    FindingBuilder::new(
        Severity::error_if(is_certain),
        format!("{consumer} {needs} {}, which {comes} later", text::list(&targets, 4)),
        primary,
    )
    .related(
        providers
            .iter()
            .map(|provider| provider.order_label(consumer, format!("not applied until {}", provider.step_name()))),
    )
    .related([consumer.step_label(format!("waited for in {step}"))])
    .related(labels)
    .because(format!("The sync waits for {consumer}, which {needs} {links}, which waits for {step}."))
    .because("This strikes a first sync, into a new cluster or namespace; a later one finds what the last left.")
    .help(advice(consumer, &providers, &names))
    .help("If the cluster always has it beforehand, pass it with `--context`.")
    .subject(targets.join(" "))
    .cause(if is_certain { consumer.to_string() + &targets.join(" ") } else { guessed_from(consumer, lacks) })
    .fix(edits.map(|edits| Fix {
        title: format!("Apply {names} no later than {consumer}"),
        safe: false,
        edits: edits.concat(),
    }))
}

fn advice(consumer: &Member<'_>, providers: &[&Member<'_>], names: &str) -> String {
    let latest = providers.iter().filter_map(|provider| provider.position).max();
    match (consumer.position, latest) {
        (Some(own), Some(latest)) if own.phase == latest.phase => {
            format!("Move {names} to wave {} or earlier, or {consumer} to wave {} or later.", own.wave, latest.wave)
        }
        (Some(own), Some(latest)) => {
            let as_hooks =
                format!(" Or make {names} a {} hook too, in wave {} or earlier.", own.phase.name(), own.wave);
            let other_way = if providers.iter().all(|provider| moves::can_be_hook(provider)) { &as_hooks } else { "" };
            format!(
                "A phase outranks any wave. Make {consumer} a {} hook (`argocd.argoproj.io/hook: {0}`) in wave {} or later, with whatever must follow it in a later wave.{other_way}",
                latest.phase.name(),
                latest.wave
            )
        }
        _ => String::new(),
    }
}

/// Hooks of one chart share their variables, so one variable's name is one cause.
fn guessed_from(consumer: &Member<'_>, lacks: &[Lack<'_, '_>]) -> String {
    let variable = |lack: &Lack<'_, '_>| match &consumer.resource.root().descend_to(lack.need.field.range().start).1[..]
    {
        [.., Segment::Key(list), Segment::Item { name: Some(name), .. }, _] if list == "env" => name.clone(),
        _ => format!("{consumer} {}", lack.need.target()),
    };
    lacks.iter().map(variable).collect::<Vec<_>>().join(" ")
}
