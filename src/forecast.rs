//! How a sync will end. It is derived from the steps and the findings, so the two cannot disagree.

use std::collections::BTreeMap;

use crate::catalog::Severity;
use crate::finding::{Effect, Finding};
use crate::health::{Health, HealthCheck, aggregate};
use crate::knowledge::ArgoVersion;
use crate::manifest::{Kind, ResourceName};
use crate::model::plan::{WaitsFor, Wave, order_in_step};
use crate::model::{App, Member, Role, Stage, Start, Symptom};
use crate::rules::{Impact, Results};
use crate::span::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Succeeded,
    /// It hangs.
    Running,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncStatus {
    Synced,
    OutOfSync,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct PlannedResource {
    pub name: ResourceName,
    pub location: Location,
    /// `built-in`, `bundled`, `user` or `none`.
    pub check: &'static str,
    pub is_custom: bool,
    pub is_hook: bool,
    pub is_ignored: bool,
    /// The step waits until it is Healthy. Without a check there is nothing to wait for.
    pub is_waited_for: bool,
    pub stops_sync: bool,
}

#[derive(Clone, Debug)]
pub struct PlannedStep {
    pub position: Wave,
    pub waits: WaitsFor,
    /// In the order in which they are applied.
    pub resources: Vec<PlannedResource>,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub step: usize,
    pub stage: Stage,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct Forecast {
    pub application: String,
    pub steps: Vec<PlannedStep>,
    /// Objects that a sync which succeeds does not apply.
    pub not_applied: Vec<ResourceName>,
    pub stop: Option<Stop>,
    pub operation: Operation,
    pub sync_status: SyncStatus,
    /// The resources that keep it OutOfSync.
    pub out_of_sync: Vec<ResourceName>,
    pub health: Health,
    pub health_causes: Vec<ResourceName>,
    /// Custom resources without a check, and resources with `ignore-healthcheck`.
    pub unseen: Vec<ResourceName>,
    /// False if any of it rests on a warning, or on manifests that were not all read.
    pub certain: bool,
}

/// Failures before the first step come first; in a step, applying comes before waiting.
fn moment(app: &App<'_>, impact: &Impact) -> Option<(Option<Wave>, Stage)> {
    let stage = impact.stops?;
    Some((app.members[impact.member].position.filter(|_| stage >= Stage::Apply), stage))
}

fn names<'m, 'a: 'm>(members: impl IntoIterator<Item = &'m Member<'a>>) -> Vec<ResourceName> {
    let mut names: Vec<ResourceName> = members.into_iter().map(|member| member.resource.resource_name()).collect();
    names.sort_by(|one, other| {
        (&one.kind, &one.name, &one.namespace).cmp(&(&other.kind, &other.name, &other.namespace))
    });
    names
}

pub fn forecast(app: &App<'_>, results: &Results) -> Forecast {
    let is_error = |impact: &Impact| results.findings[impact.finding].severity == Severity::Error;
    let first = results.impacts.iter().filter_map(|impact| moment(app, impact)).min();
    let stoppers: Vec<&Impact> =
        results.impacts.iter().filter(|impact| first.is_some() && moment(app, impact) == first).collect();
    let is_sure_to_stop = stoppers.iter().any(|impact| is_error(impact));
    // A Degraded resource fails the sync only once the rest of its step has settled.
    let operation =
        match stoppers.iter().any(|impact| impact.effect == Effect::SyncHangs && is_error(impact) == is_sure_to_stop) {
            true => Operation::Running,
            false if stoppers.is_empty() => Operation::Succeeded,
            false => Operation::Failed,
        };

    let mut stopping = vec![false; app.members.len()];
    stoppers.iter().for_each(|impact| stopping[impact.member] = true);
    let is_live = |member: &Member<'_>| match first {
        Some((last, stage)) => member.position <= last && !(stage == Stage::Apply && stopping[member.id]),
        None => true,
    };
    let tracked = || app.synced().filter(|member| !member.sync.is_hook);
    let drifting =
        results.impacts.iter().filter(|impact| impact.effect == Effect::Drift && is_live(&app.members[impact.member]));
    let out_of_sync = names(
        tracked().filter(|member| !is_live(member)).chain(drifting.clone().map(|impact| &app.members[impact.member])),
    );
    let is_uncompared = first.is_some_and(|(_, stage)| stage == Stage::Comparison);
    let (health, causes) = application_health(app, results, &is_live);

    Forecast {
        application: app.input.name.clone(),
        steps: steps(app, &stopping),
        not_applied: names(
            app.members.iter().filter(|member| member.position.is_none() && member.role == Role::Applied),
        ),
        stop: first.map(|(position, stage)| Stop {
            step: app.steps.iter().position(|step| Some(step.position) == position).unwrap_or(0),
            stage,
            findings: stoppers.iter().map(|impact| results.findings[impact.finding].clone()).collect(),
        }),
        operation,
        sync_status: match out_of_sync.is_empty() {
            _ if is_uncompared => SyncStatus::Unknown,
            true => SyncStatus::Synced,
            false => SyncStatus::OutOfSync,
        },
        out_of_sync,
        health: if is_uncompared { Health::Unknown } else { health },
        certain: !app.is_incomplete()
            && (stoppers.is_empty() || is_sure_to_stop)
            && (causes.is_empty() || causes.iter().any(|(_, certain)| *certain))
            && (!stoppers.is_empty() || drifting.count() == 0),
        health_causes: names(causes.iter().filter(|_| !is_uncompared).map(|(id, _)| &app.members[*id])),
        unseen: names(tracked().filter(|member| member.is_ignored || (member.is_custom && !member.check.exists()))),
    }
}

/// With each cause, whether it is certain.
fn application_health(
    app: &App<'_>,
    results: &Results,
    is_live: &dyn Fn(&Member<'_>) -> bool,
) -> (Health, Vec<(usize, bool)>) {
    let mut states: BTreeMap<usize, (Health, bool)> = BTreeMap::new();
    let mut worsen = |id: usize, state: (Health, bool)| {
        _ = states.entry(id).and_modify(|old| *old = state.max(*old)).or_insert(state)
    };
    for impact in results.impacts.iter().filter(|impact| is_live(&app.members[impact.member])) {
        let (member, certain) =
            (&app.members[impact.member], results.findings[impact.finding].severity == Severity::Error);
        let Some(health) = impact.health else { continue };
        worsen(member.id, (health, certain));
        // Pods cannot start on a claim that does not bind.
        let held =
            (member.resource.kind == Kind::PersistentVolumeClaim).then(|| app.uses_of(member)).into_iter().flatten();
        for consumer in held
            .filter(|using| matches!(using.start, Start::AtOnce))
            .map(|using| &app.members[using.member])
            .filter(|consumer| is_live(consumer))
        {
            app.outcome(consumer, Symptom::PodsNotReady, false)
                .and_then(|outcome| outcome.health)
                .into_iter()
                .for_each(|health| worsen(consumer.id, (health, certain)));
        }
    }
    for member in app.synced().filter(|member| matches!(member.check, HealthCheck::BuiltIn | HealthCheck::Bundled)) {
        let is_paused = matches!(member.resource.kind, Kind::Deployment | Kind::Job | Kind::Rollout)
            && ["paused", "suspend"].iter().any(|switch| member.resource.spec().get(switch).is_true());
        if is_live(member) && is_paused {
            worsen(member.id, (Health::Suspended, true));
        } else if !is_live(member)
            && app.version() < ArgoVersion::ABSENT_LEFT_OUT_OF_HEALTH
            && matches!(member.check, HealthCheck::BuiltIn)
        {
            worsen(member.id, (Health::Missing, true));
        }
    }
    let mut tracked = app.synced().filter(|member| !member.sync.is_hook).peekable();
    if app.version() >= ArgoVersion::ABSENT_LEFT_OUT_OF_HEALTH && tracked.peek().is_some() && !tracked.any(is_live) {
        return (Health::Missing, Vec::new());
    }
    aggregate(
        states
            .into_iter()
            .filter(|(id, _)| app.members[*id].counts_in_health())
            .map(|(id, (health, certain))| ((id, certain), health)),
    )
}

fn steps(app: &App<'_>, stopping: &[bool]) -> Vec<PlannedStep> {
    let step = |step: &crate::model::plan::Step| {
        let mut members: Vec<&Member<'_>> = step.members.iter().map(|id| &app.members[*id]).collect();
        members.sort_by_cached_key(|member| {
            (order_in_step(member.resource), &member.resource.group_kind, member.namespace)
        });
        let planned = |member: &Member<'_>| PlannedResource {
            name: member.resource.resource_name(),
            location: member.resource.location(),
            check: member.check.name(),
            is_custom: member.is_custom,
            is_hook: member.sync.is_hook,
            is_ignored: member.is_ignored,
            is_waited_for: step.waits.holds_for(member) && member.check.exists(),
            stops_sync: stopping[member.id] && member.position == Some(step.position),
        };
        PlannedStep {
            position: step.position,
            waits: step.waits,
            resources: members.into_iter().map(planned).collect(),
        }
    };
    app.steps.iter().map(step).collect()
}
