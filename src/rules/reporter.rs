//! Takes findings in from the rules. The simulated sync, not the rule, decides the effect of a fault.

use rustc_hash::FxHashMap;

use super::builder::FindingBuilder;
use crate::catalog::Severity;
use crate::fault::{Consequence, Fault, Impact, Symptom, SyncStage};
use crate::finding::{Effect, Finding};
use crate::health::{Health, HealthCheck};
use crate::limits::Allowance;
use crate::manifest::annotations::Wave;
use crate::sync::{SyncResult, impact_of};
use crate::target::{Target, Task, WaitsFor};
use crate::text;

#[derive(Default)]
pub struct Results {
    pub findings: Vec<Finding>,
    /// For the index of a fault, that of the finding which explains it.
    pub explained: FxHashMap<usize, usize>,
    /// The same for the application's conditions.
    pub of_conditions: FxHashMap<usize, usize>,
}

pub struct Reporter<'a> {
    target: &'a Target<'a>,
    pub sync: &'a SyncResult<'a>,
    allowance: &'a Allowance,
    pub(super) rule: &'static str,
    pub(super) results: Results,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(target: &'a Target<'a>, sync: &'a SyncResult<'a>, allowance: &'a Allowance) -> Self {
        Self { target, sync, allowance, rule: "", results: Results::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.allowance.is_exceeded()
    }

    /// Something unwise that leaves this sync's course as it is. Gives the index of the finding.
    pub fn report(&mut self, effect: Effect, builder: FindingBuilder) -> Option<usize> {
        let finding = builder.build(self.rule, effect, &self.target.application.name).filter(|_| !self.is_full())?;
        self.allowance.add_finding(finding.weight());
        self.results.findings.push(finding);
        Some(self.results.findings.len() - 1)
    }

    /// A symptom that the sync does not meet, and would if something unknown were so.
    pub fn report_risk(&mut self, task: &'a Task<'a>, symptom: Symptom, waits: WaitsFor, builder: FindingBuilder) {
        if let Some(impact) = impact_of(self.target, task, symptom, task.wave, waits).filter(|_| task.wave.is_some()) {
            self.report_impact(impact, builder);
        }
    }

    /// One finding for these faults of the sync, by their indices. It tells the impact of the first.
    pub fn explain(&mut self, faults: &[usize], builder: FindingBuilder) {
        let impact = faults.first().and_then(|id| self.sync.faults[*id].impact);
        if let Some(finding) = impact.and_then(|impact| self.report_impact(impact, builder)) {
            self.results.findings[finding].stops_sync = faults.iter().any(|id| self.sync.faults[*id].stops_sync());
            self.results.explained.extend(faults.iter().map(|id| (*id, finding)));
        }
    }

    /// The faults that pass a test and have an impact, those that stop the sync first.
    pub fn faults(&self, test: impl Fn(&Fault<'a>) -> bool) -> Vec<usize> {
        let all = &self.sync.faults;
        let mut faults: Vec<usize> = (0..all.len()).filter(|id| all[*id].impact.is_some() && test(&all[*id])).collect();
        faults.sort_by_key(|id| (!all[*id].stops_sync(), all[*id].task.wave, &all[*id].task.resource.name));
        faults
    }

    fn report_impact(&mut self, impact: Impact<'_>, mut builder: FindingBuilder) -> Option<usize> {
        let (effect, task) = (effect_of(impact.consequence), impact.task);
        let is_read = impact.consequence == Consequence::Refused(SyncStage::Comparison);
        if task.duplicate_of.is_some() && !is_read {
            let hidden =
                builder.at_most(Severity::Warning).because("For now, a later definition of the object hides this one.");
            return self.report(effect, hidden);
        }
        if impact.consequence == Consequence::Refused(SyncStage::Apply) && task.wave.is_none() {
            let unused = builder.at_most(Severity::Warning).because("When a sync fails, this hook cannot be applied.");
            return self.report(effect, unused);
        }
        let shown = builder.shown.take().unwrap_or_else(|| shown(impact));
        let is_hypothetical = builder.severity < Severity::Error && effect != Effect::Drift;
        self.report(effect, builder.because(if is_hypothetical { in_that_case(&shown) } else { shown }))
    }
}

pub fn effect_of(consequence: Consequence) -> Effect {
    match consequence {
        Consequence::Refused(_) | Consequence::Aborts | Consequence::Fails => Effect::SyncFails,
        Consequence::Hangs => Effect::SyncHangs,
        Consequence::Unhealthy => Effect::NeverHealthy,
        Consequence::OutOfSync => Effect::Drift,
    }
}

/// What Argo CD will show, as a sentence.
fn shown(impact: Impact<'_>) -> String {
    let task = impact.task;
    let step = impact.wave.as_ref().map_or_else(|| "the SyncFail phase".to_owned(), Wave::to_string);
    let health = impact.health.unwrap_or(Health::Unknown);
    let state = match (health, impact.deadline) {
        (_, Some(seconds)) => format!("turns Degraded after {}", text::duration(seconds)),
        (Health::Degraded, None) => "turns Degraded".to_owned(),
        _ if matches!(task.check, HealthCheck::User(_)) => format!("stays {health} by your own health check"),
        _ => format!("stays {health}"),
    };
    match impact.consequence {
        Consequence::Refused(SyncStage::Comparison) => {
            "Argo CD cannot generate the manifests, so the application is Unknown and nothing syncs.".to_owned()
        }
        Consequence::Refused(SyncStage::DryRun) => "The sync fails before anything is applied.".to_owned(),
        Consequence::Refused(_) => format!("The sync fails in {step}."),
        Consequence::Aborts => format!("{task} cannot be assessed, so the sync ends with an error in {step}."),
        Consequence::Fails => format!("{task} {state}, so the sync fails in {step}."),
        Consequence::Hangs => format!("{task} {state}, so the sync hangs in {step}."),
        Consequence::Unhealthy => format!("{task} {state}, so the application shows Synced and {health}."),
        Consequence::OutOfSync => "The application is OutOfSync again at once.".to_owned(),
    }
}

/// Lowers "The", and leaves a name as it is.
fn in_that_case(sentence: &str) -> String {
    match sentence.strip_prefix("The ") {
        Some(rest) => format!("In that case the {rest}"),
        None => format!("In that case {sentence}"),
    }
}
