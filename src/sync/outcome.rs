//! How a sync ends, from what was seen on the way. Mirrors `controller/health.go` of Argo CD 3.6 for the health.

use std::ops::Range;

use super::impact::impact_of;
use crate::controllers::{Live, State};
use crate::fact::Unknown;
use crate::fault::{Consequence, Fault, Status, Symptom, SyncStage};
use crate::health::{Health, HealthCheck, aggregate};
use crate::knowledge::ArgoVersion;
use crate::manifest::annotations::{COMPARE_OPTIONS, Wave};
use crate::target::{Target, Task, WaitsFor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationPhase {
    Succeeded,
    /// It hangs.
    Running,
    /// Argo CD's `Error` too.
    Failed,
}

impl OperationPhase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "Succeeded",
            Self::Running => "Running",
            Self::Failed => "Failed",
        }
    }

    /// A step is judged only when nothing in it is still running. `None` if it passes.
    pub(super) fn after(shown: &[Consequence]) -> Option<Self> {
        let hangs = shown.contains(&Consequence::Hangs) && !shown.contains(&Consequence::Aborts);
        (!shown.is_empty()).then_some(if hangs { Self::Running } else { Self::Failed })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncStatus {
    Synced,
    OutOfSync,
    Unknown,
}

impl SyncStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Synced => "Synced",
            Self::OutOfSync => "OutOfSync",
            Self::Unknown => "Unknown",
        }
    }
}

pub struct Stop {
    /// The first step, if the sync stops before any.
    pub step: usize,
    pub stage: SyncStage,
    /// Indices of the sync's faults.
    pub faults: Vec<usize>,
    /// Indices of the application's conditions.
    pub conditions: Vec<usize>,
}

impl Stop {
    pub(super) fn new(step: usize, stage: SyncStage, faults: Vec<usize>) -> Self {
        Self { step, stage, faults, conditions: Vec::new() }
    }
}

pub struct Outcome<'a> {
    pub phase: OperationPhase,
    pub stop: Option<Stop>,
    pub sync_status: SyncStatus,
    pub out_of_sync: Vec<&'a Task<'a>>,
    pub health: Health,
    pub health_causes: Vec<&'a Task<'a>>,
    /// All that was not known on the way, each with the task that it bears on. It is certain only if there is none.
    pub unknowns: Vec<(Option<&'a Task<'a>>, Unknown)>,
}

#[derive(Clone, Copy, Default)]
struct Shown {
    /// The first that the task meets, with the health that it gives.
    symptom: Option<(Symptom, Option<Health>)>,
    drifts: bool,
}

pub(super) struct Observations<'a> {
    target: &'a Target<'a>,
    pub faults: Vec<Fault<'a>>,
    unknowns: Vec<(Option<&'a Task<'a>>, Unknown)>,
    /// By task.
    shown: Vec<Shown>,
}

impl<'a> Observations<'a> {
    pub fn new(target: &'a Target<'a>) -> Self {
        let is_unlike = target.previous.state.is_some_and(|previous| !previous.is_comparable);
        let unknowns = [(target.is_incomplete(), Unknown::Unread), (is_unlike, Unknown::Earlier)];
        let unknowns = unknowns.into_iter().filter_map(|(holds, unknown)| holds.then_some((None, unknown))).collect();
        let shown = vec![Shown::default(); target.tasks.len() + target.previous.tasks.len()];
        Self { target, faults: Vec::new(), unknowns, shown }
    }

    /// Works out the impact of each fault in a task's status, and gives their indices.
    pub fn record(
        &mut self,
        task: &'a Task<'a>,
        status: Status<'a>,
        wave: Option<Wave>,
        waits: WaitsFor,
    ) -> Range<usize> {
        let first = self.faults.len();
        for mut fault in status.faults {
            fault.impact = impact_of(self.target, task, fault.symptom, wave, waits);
            let doubt = fault.doubt.clone().filter(|_| fault.impact.is_some() && task.is_applied());
            self.unknowns.extend(doubt.map(|doubt| (Some(task), doubt)));
            self.faults.push(fault);
        }
        if waits.includes(task) || task.counts_in_health() {
            self.doubt(task, status.unknowns);
        }
        first..self.faults.len()
    }

    pub fn doubt(&mut self, task: &'a Task<'a>, unknowns: Vec<Unknown>) {
        self.unknowns.extend(unknowns.into_iter().map(|unknown| (Some(task), unknown)));
    }

    pub fn doubt_all(&mut self, unknown: Unknown) {
        self.unknowns.push((None, unknown));
    }

    /// Lets a task show the first of these faults, and gives the consequence of that one.
    pub fn show(&mut self, task: &Task<'_>, faults: &[usize]) -> Option<Consequence> {
        let (shown, faults) = (&mut self.shown[task.id], faults.iter().map(|id| &self.faults[*id]));
        shown.drifts |= faults.clone().any(|fault| fault.symptom == Symptom::Drifts);
        let first = faults.filter(|fault| fault.impact.is_some()).min_by_key(|fault| fault.symptom)?;
        if shown.symptom.is_none_or(|(earlier, _)| first.symptom < earlier) {
            shown.symptom = Some((first.symptom, first.impact?.health));
        }
        Some(first.impact?.consequence)
    }

    pub fn conclude(&mut self, live: &Live<'a>, phase: OperationPhase, stop: Option<Stop>) -> Outcome<'a> {
        let is_compared = stop.as_ref().is_none_or(|stop| stop.stage != SyncStage::Comparison);
        let tracked = self.target.synced().filter(|task| !task.annotations.is_hook);
        let is_as_in_git = |task: &Task<'_>| live.has(task) || (!task.is_changed && live.counterpart(task).is_some());
        let differing = tracked.filter(|task| !is_as_in_git(task) || self.shown[task.id].drifts);
        let is_counted =
            |old: &&Task<'_>| !old.resource.annotation(COMPARE_OPTIONS).text().contains("IgnoreExtraneous");
        let out_of_sync: Vec<_> = differing.chain(self.extraneous(live).filter(is_counted)).collect();
        let sync_status = match out_of_sync.is_empty() {
            _ if !is_compared => SyncStatus::Unknown,
            true => SyncStatus::Synced,
            false => SyncStatus::OutOfSync,
        };
        let (health, health_causes) = if is_compared { self.health(live) } else { (Health::Unknown, Vec::new()) };
        let mut unknowns = std::mem::take(&mut self.unknowns);
        // What was not read cannot lift a condition.
        unknowns.retain(|(_, unknown)| {
            *unknown == Unknown::Application || stop.as_ref().is_none_or(|stop| stop.conditions.is_empty())
        });
        Outcome { phase, stop, sync_status, out_of_sync, health, health_causes, unknowns }
    }

    /// The live objects that the manifests no longer have, and that are still there.
    fn extraneous(&self, live: &Live<'a>) -> impl Iterator<Item = &'a Task<'a>> {
        let tasks = self.target.previous.tasks.iter().filter(|old| old.wave.is_some());
        tasks.filter(|old| live.has(old) || self.shown[old.id].symptom.is_some())
    }

    fn health(&self, live: &Live<'a>) -> (Health, Vec<&'a Task<'a>>) {
        let tracked = || self.target.synced().filter(|task| !task.annotations.is_hook);
        let exists = |task: &Task<'_>| live.state(task) == State::Applied || live.had(task);
        let counts_absent = self.target.version() < ArgoVersion::ABSENT_LEFT_OUT_OF_HEALTH;
        if !counts_absent && tracked().next().is_some() && !tracked().any(exists) {
            return (Health::Missing, Vec::new());
        }
        let health = |task: &Task<'_>| match exists(task) {
            true => self.shown[task.id].symptom?.1,
            false => (counts_absent && matches!(task.check, HealthCheck::BuiltIn)).then_some(Health::Missing),
        };
        let left = self.extraneous(live).filter_map(|old| {
            Some((
                old,
                self.shown[old.id].symptom.map_or(old.is_stuck().then_some(Health::Progressing), |shown| shown.1)?,
            ))
        });
        let own = tracked().filter_map(|task| Some((task, health(task)?)));
        aggregate(own.chain(left).filter(|(task, _)| task.counts_in_health()))
    }
}
