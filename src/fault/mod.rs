//! What can go wrong with one resource in a sync: why, how it shows, and what that does to the sync.

mod cause;
mod drift;
mod symptom;

pub use self::cause::*;
pub use self::drift::{Difference, Drift, DriftCause};
pub use self::symptom::{Consequence, Impact, Symptom, SyncStage};
use crate::fact::{Fact, Provenance, Unknown};
use crate::target::Task;

#[derive(Clone)]
pub struct Fault<'a> {
    /// The task whose manifest is to be mended. It may hold up another, as a claim does a pod.
    pub task: &'a Task<'a>,
    pub cause: Cause<'a>,
    pub symptom: Symptom,
    pub provenance: Provenance<'a>,
    /// What makes it only likely.
    pub doubt: Option<Unknown>,
    /// The sync fills this in. `None` if it harms neither the sync nor the application's status.
    pub impact: Option<Impact<'a>>,
}

impl<'a> Fault<'a> {
    pub fn new(task: &'a Task<'a>, cause: Cause<'a>, symptom: Symptom) -> Self {
        Self { task, cause, symptom, provenance: Provenance::Manifests, doubt: None, impact: None }
    }

    pub fn unless(self, doubt: impl Into<Option<Unknown>>) -> Self {
        Self { doubt: self.doubt.or(doubt.into()), ..self }
    }

    pub fn stops_sync(&self) -> bool {
        self.impact.is_some_and(|impact| impact.consequence.stops_sync())
    }

    /// It is no more certain than the fact.
    pub fn resting_on<T>(self, fact: &Fact<'a, T>) -> Self {
        Self { provenance: fact.provenance(), ..self.unless(fact.doubt().cloned()) }
    }
}

/// All that keeps one resource from being applied and Healthy, and all that may.
#[derive(Clone, Default)]
pub struct Status<'a> {
    pub faults: Vec<Fault<'a>>,
    pub unknowns: Vec<Unknown>,
}

impl<'a> Status<'a> {
    pub fn of(faults: impl IntoIterator<Item = Fault<'a>>) -> Self {
        Self { faults: faults.into_iter().collect(), unknowns: Vec::new() }
    }

    /// What one resource lacks for one reason is one fault, which is certain if any part of it is.
    pub fn add(&mut self, mut fault: Fault<'a>) {
        let earlier = if fault.cause.is_list() { &mut self.faults[..] } else { &mut [] };
        for old in earlier.iter_mut().rev().filter(|old| old.task.id == fault.task.id) {
            if old.cause.absorb(&mut fault.cause) {
                old.symptom = old.symptom.min(fault.symptom);
                old.doubt = fault.doubt.and(old.doubt.take());
                return;
            }
        }
        self.faults.push(fault);
    }

    /// Keeps the doubt about a fact that the resource relies on.
    pub fn rely_on<T>(&mut self, fact: &Fact<'_, T>) {
        self.unknowns.extend(fact.doubt().cloned());
    }

    /// Takes on the faults of another resource that holds this one up.
    pub fn inherit(&mut self, faults: impl IntoIterator<Item = Fault<'a>>, symptom: Symptom) {
        self.faults.extend(faults.into_iter().map(|fault| Fault { symptom, ..fault }));
    }
}

impl<'a> Extend<Fault<'a>> for Status<'a> {
    fn extend<I: IntoIterator<Item = Fault<'a>>>(&mut self, faults: I) {
        faults.into_iter().for_each(|fault| self.add(fault));
    }
}
