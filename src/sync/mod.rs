//! Walks a sync as Argo CD does: the dry run, each step's apply and wait, the hooks, and the comparison afterwards.
//!
//! Mirrors `Sync` in `gitops-engine/pkg/sync/sync_context.go` of Argo CD 3.6. Unlike Argo CD it goes on past the
//! first stop, as if that were mended, so that the faults of later steps are found too.

mod admission;
mod comparison;
mod hooks;
mod impact;
mod objections;
mod outcome;
mod prerequisites;
mod pruning;
mod updates;
mod webhooks;

use rustc_hash::{FxHashMap, FxHashSet};

use self::admission::Admission;
pub use self::impact::impact_of;
pub use self::objections::request;
use self::outcome::Observations;
pub use self::outcome::{OperationPhase, Outcome, Stop, SyncStatus};
use self::pruning::NodePorts;
use crate::conditions::{self, stage_of};
use crate::controllers::{Controllers, Live, State};
use crate::fact::Unknown;
use crate::fault::{Cause, Consequence, Fault, Status, Symptom, SyncStage};
use crate::fleet::{Condition, ConditionCause};
use crate::manifest::Kind;
use crate::manifest::annotations::Wave;
use crate::target::{Step, Target, Task, WaitsFor};

pub struct SyncResult<'a> {
    /// The cluster before the sync.
    pub start: Live<'a>,
    /// Those before the stop and those after it, in the order in which they are met.
    pub faults: Vec<Fault<'a>>,
    pub conditions: Vec<Condition>,
    /// The ids of the tasks whose live object is deleted and made anew, apart from hooks.
    pub recreated: FxHashSet<usize>,
    pub outcome: Outcome<'a>,
}

/// It starts from what the target says that an earlier sync left. A first sync finds nothing.
pub fn simulate<'a>(target: &'a Target<'a>) -> SyncResult<'a> {
    let start = Live::new(target);
    let mut sync = Simulation::new(start.clone());
    let conditions = conditions::of(target);
    sync.heed(&conditions, SyncStage::Comparison);
    sync.dry_run(&conditions);
    for (index, step) in target.steps.iter().enumerate() {
        sync.run_step(index, step);
    }
    let outcome = sync.finish();
    SyncResult { start, faults: sync.seen.faults, conditions, recreated: sync.recreated, outcome }
}

struct Simulation<'a> {
    target: &'a Target<'a>,
    live: Live<'a>,
    controllers: Controllers<'a>,
    /// By task: what the dry run lets through, to show when the task is applied.
    on_apply: FxHashMap<usize, Status<'a>>,
    node_ports: NodePorts<'a>,
    recreated: FxHashSet<usize>,
    seen: Observations<'a>,
    /// Set at the first stop.
    outcome: Option<Outcome<'a>>,
}

impl<'a> Simulation<'a> {
    fn new(live: Live<'a>) -> Self {
        let (target, controllers) = (live.target, Controllers::new(live.target));
        Self {
            target,
            live,
            controllers,
            on_apply: FxHashMap::default(),
            node_ports: NodePorts::new(target),
            recreated: FxHashSet::default(),
            seen: Observations::new(target),
            outcome: None,
        }
    }

    /// Ends the sync if conditions stop it at this stage.
    fn heed(&mut self, conditions: &[Condition], stage: SyncStage) {
        let stopping: Vec<usize> =
            (0..conditions.len()).filter(|id| stage_of(&conditions[*id]) == Some(stage)).collect();
        let is_suspected = |condition: &Condition| condition.doubt.is_some() && stage == SyncStage::Comparison;
        if conditions.iter().any(|one| is_suspected(one) && !matches!(one.cause, ConditionCause::PassedOver(_))) {
            self.seen.doubt_all(Unknown::Application);
        }
        if !stopping.is_empty() {
            self.end(OperationPhase::Failed, Some(Stop { conditions: stopping, ..Stop::new(0, stage, Vec::new()) }));
        }
    }

    /// With the comparison that comes before it.
    fn dry_run(&mut self, conditions: &[Condition]) {
        let mut admission = Admission::new(&self.live);
        let mut webhook_refusals = webhooks::refusals(&self.live);
        let mut stopping = Vec::new();
        for task in &self.target.tasks {
            let mut status = admission.review(task);
            status.extend(webhook_refusals.remove(&task.id));
            if task.counterpart.is_some() && updates::is_tried_in_dry_run(self.target, task) {
                status.inherit(updates::apply(&self.live, task).status.faults, Symptom::Refused(SyncStage::DryRun));
            }
            if task.is_applied() {
                self.seen.doubt(task, std::mem::take(&mut status.unknowns));
            }
            if task.started_pod().is_some() {
                self.controllers
                    .refuse_pods(status.faults.extract_if(.., |fault| fault.symptom == Symptom::PodsRefused));
            }
            let is_early = |fault: &mut Fault<'a>| fault.symptom < Symptom::Refused(SyncStage::Apply);
            let early = Status::of(status.faults.extract_if(.., is_early));
            if !status.faults.is_empty() {
                self.on_apply.insert(task.id, status);
            }
            let recorded = self.seen.record(task, early, task.wave, WaitsFor::Nothing);
            // Argo CD reads every manifest, but tries only those that it would apply.
            let is_reached = |id: &usize| {
                task.is_applied() || self.seen.faults[*id].symptom == Symptom::Refused(SyncStage::Comparison)
            };
            stopping.extend(recorded.filter(is_reached));
        }
        let first = stopping.iter().map(|id| self.seen.faults[*id].symptom).min();
        if first != Some(Symptom::Refused(SyncStage::Comparison)) {
            self.heed(conditions, SyncStage::DryRun);
        }
        if let Some(first @ Symptom::Refused(stage)) = first {
            stopping.retain(|id| self.seen.faults[*id].symptom == first);
            self.end(OperationPhase::Failed, Some(Stop::new(0, stage, stopping)));
        }
    }

    fn run_step(&mut self, index: usize, step: &Step) {
        let target = self.target;
        let tasks = || step.tasks.iter().map(|id| &target.tasks[*id]);
        for held in pruning::unconfirmed(target, step).into_iter().chain(hooks::held_before_creation(&self.live, step))
        {
            let faults = self.seen.record(held.task, Status::of([held]), Some(step.wave), WaitsFor::All).collect();
            self.end(OperationPhase::Running, Some(Stop::new(index, SyncStage::Wait, faults)));
        }
        hooks::delete_before_creation(&mut self.live, tasks());
        let pruned = pruning::prune(&mut self.live, step);
        let mut statuses = self.apply(&tasks);
        statuses.extend(pruned.into_iter().map(|task| (task, pruning::status(&self.live, task))));
        let is_refused = tasks().any(|task| self.live.state(task) == State::Refused);
        let waits = if is_refused && self.outcome.is_none() { step.waits_after_refusal } else { step.waits };
        let (stopping, first) = self.wait(statuses, Some(step.wave), waits);
        if let Some(phase) = OperationPhase::after(&first).filter(|_| self.outcome.is_none()) {
            let stage = if is_refused && phase == OperationPhase::Failed { SyncStage::Apply } else { SyncStage::Wait };
            self.stop(phase, Stop::new(index, stage, stopping), &first);
        }
        tasks().for_each(|task| self.live.set(task, State::Applied));
    }

    /// What a task meets of the earlier revision's objects.
    fn update(&mut self, task: &'a Task<'a>, status: &mut Status<'a>) {
        let updates::Applied { status: own, is_recreated } = updates::apply(&self.live, task);
        status.extend(own.faults.into_iter().filter(|_| !updates::is_tried_in_dry_run(self.target, task)));
        self.seen.doubt(task, own.unknowns);
        status.extend(self.node_ports.taken(&self.live, task));
        pruning::in_pruned_namespace(&self.live, task, status);
        if let Some(old) = self.live.counterpart(task).filter(|_| is_recreated || !impact::is_refused(task, status)) {
            self.live.set(old, if is_recreated { State::Deleted } else { State::Updated });
            self.recreated.extend(is_recreated.then_some(task.id));
        }
    }

    /// Applies tasks together, and gives the status of each once the controllers have settled.
    fn apply<I: Iterator<Item = &'a Task<'a>>>(&mut self, tasks: &impl Fn() -> I) -> Vec<(&'a Task<'a>, Status<'a>)> {
        let mut statuses = Vec::new();
        for task in tasks() {
            let mut status = self.on_apply.remove(&task.id);
            if self.target.previous.state.is_some() {
                self.update(task, status.get_or_insert_default());
            }
            let is_refused = status.as_ref().is_some_and(|status| impact::is_refused(task, status));
            self.live.set(task, if is_refused { State::Refused } else { State::Applied });
            statuses.extend(status.map(|status| (task, status)));
        }
        for (task, status) in self.controllers.settle(&self.live, tasks()) {
            if impact::is_refused(task, &status) {
                self.live.set(task, State::Refused);
            }
            statuses.push((task, status));
        }
        statuses
    }

    /// Gives the faults that stop the sync here, and for each task that they hold, the consequence that shows.
    fn wait(
        &mut self,
        statuses: Vec<(&'a Task<'a>, Status<'a>)>,
        wave: Option<Wave>,
        waits: WaitsFor,
    ) -> (Vec<usize>, Vec<Consequence>) {
        let (mut stopping, mut shown) = (Vec::new(), Vec::new());
        for (task, status) in statuses {
            let is_there = self.live.has(task) || task.live.is_some();
            // The next step waits until what was pruned has gone, even in a sync of one step.
            let waits = if task.live.is_some() && waits == WaitsFor::Hooks { WaitsFor::All } else { waits };
            let recorded = self.seen.record(task, status, wave, waits);
            let counts = |id: &usize| {
                let consequence = self.seen.faults[*id].impact.map(|impact| impact.consequence);
                is_there || matches!(consequence, Some(Consequence::Refused(_)))
            };
            let counted: Vec<usize> = recorded.filter(counts).collect();
            if let Some(consequence) = self.seen.show(task, &counted).filter(|first| first.stops_sync()) {
                shown.push(consequence);
                stopping.extend(counted.into_iter().filter(|id| self.seen.faults[*id].stops_sync()));
            }
        }
        (stopping, shown)
    }

    fn stop(&mut self, mut phase: OperationPhase, mut stop: Stop, shown: &[Consequence]) {
        self.revisit();
        if phase == OperationPhase::Failed && !shown.contains(&Consequence::Aborts) {
            let hanging = self.run_sync_fail_hooks(stop.stage);
            phase = if hanging.is_empty() { phase } else { OperationPhase::Running };
            stop.faults.extend(hanging);
        }
        self.end(phase, Some(stop));
    }

    /// They start together, whatever their waves. Gives the faults that keep them running.
    fn run_sync_fail_hooks(&mut self, stage: SyncStage) -> Vec<usize> {
        let target = self.target;
        let tasks = || target.tasks.iter().filter(|task| task.runs_on_failure());
        let mut live = self.live.clone();
        // After a refusal Argo CD starts them before it has deleted anything.
        if stage == SyncStage::Wait {
            hooks::delete(&mut live, |hook| hook.deleted_on_failure);
        }
        let is_refused =
            |task: &Task<'a>| self.on_apply.get(&task.id).is_some_and(|status| impact::is_refused(task, status));
        tasks().for_each(|task| live.set(task, if is_refused(task) { State::Refused } else { State::Applied }));
        let mut hanging = Vec::new();
        for (task, mut status) in self.controllers.settle(&live, tasks().filter(|task| live.has(task))) {
            // Whether such a hook fails or succeeds, the sync has failed.
            let first = status.faults.iter().map(|fault| fault.symptom).min();
            let impact = first.and_then(|symptom| impact_of(target, task, symptom, None, WaitsFor::All));
            let hangs = impact.is_some_and(|impact| impact.consequence == Consequence::Hangs);
            status.faults.retain(|fault| hangs && Some(fault.symptom) == first);
            hanging.extend(self.seen.record(task, status, None, WaitsFor::All));
        }
        hanging
    }

    /// What the sync leaves alone has a health too. And a budget, which is Healthy while it selects no pod, can turn
    /// Degraded once its step is over.
    fn revisit(&mut self) {
        let is_due = |task: &&Task<'a>| task.is_left_alone || task.resource.kind == Kind::PodDisruptionBudget;
        let tasks = self.target.tasks.iter().filter(is_due).filter(|task| self.live.has(task));
        let statuses = self.controllers.settle(&self.live, tasks);
        self.wait(statuses, None, WaitsFor::Nothing);
    }

    /// A last step that does not wait is over before its pods have started, and the hooks go at once.
    fn race_with_hook_deletion(&mut self) {
        let target = self.target;
        let Some(last) = target.steps.last().filter(|last| last.waits == WaitsFor::Nothing) else { return };
        if !hooks::delete(&mut self.live, |hook| hook.deleted_on_success) {
            return;
        }
        let workloads = last.tasks.iter().map(|id| &target.tasks[*id]).filter(|task| task.started_pod().is_some());
        let mut statuses = self.controllers.settle(&self.live, workloads);
        for (_, status) in &mut statuses {
            let lost = status.faults.drain(..).filter(|fault| matches!(fault.cause, Cause::HookDeleted(_)));
            status.faults = lost.filter_map(hooks::after_admission).map(|fault| fault.unless(Unknown::Race)).collect();
        }
        self.wait(statuses, None, WaitsFor::Nothing);
    }

    fn end(&mut self, phase: OperationPhase, stop: Option<Stop>) {
        if self.outcome.is_none() {
            self.outcome = Some(self.seen.conclude(&self.live, phase, stop));
        }
    }

    fn finish(&mut self) -> Outcome<'a> {
        let target = self.target;
        self.revisit();
        let hidden = target.tasks.iter().filter(|task| task.duplicate_of.is_some() && task.annotations.is_applied());
        let mut unapplied = self.controllers.settle(&self.live, hidden);
        self.race_with_hook_deletion();
        let outcome = self.outcome.take();
        let outcome = outcome.unwrap_or_else(|| self.seen.conclude(&self.live, OperationPhase::Succeeded, None));
        // What this sync does not apply would still be at fault if another did.
        unapplied.extend(target.tasks.iter().filter_map(|task| Some((task, self.on_apply.remove(&task.id)?))));
        for (task, status) in unapplied {
            self.seen.record(task, status, None, WaitsFor::Nothing);
        }
        outcome
    }
}
