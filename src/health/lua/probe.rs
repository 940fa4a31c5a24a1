//! Tries a script on the states that an object passes through.
//!
//! The objects grow from what the script asks for: each run tells which fields it missed, and its
//! text suggests values for them. So a probe may be a state that no controller ever writes, and
//! callers must not hold every throw against the script.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::reading::Reading;
use super::{Returned, Run, Script, ScriptRunner};
use crate::health::Health;
use crate::limits;

const MOST_PROBES: usize = 160;
const WALKS: usize = 40;
const STEPS_PER_WALK: usize = 6;

#[derive(Clone, Debug)]
pub struct Probe {
    pub object: Value,
    pub run: Run,
}

impl Probe {
    pub fn health(&self) -> Health {
        self.run.result.verdict().health
    }

    /// The absent field that the script threw over, where the error names it.
    pub fn blamed_field(&self, reading: &Reading<'_>) -> Option<&str> {
        let Returned::Threw { message, line } = &self.run.result else { return None };
        let name = match message.split('\'').nth(1).filter(|_| message.contains("nil"))? {
            "ipairs" | "pairs" => reading.looped_on((*line)?)?,
            name => name,
        };
        let fields = reading.fields_behind(name);
        self.run.missing.iter().rev().map(String::as_str).find(|pointer| fields.contains(&last_key(pointer)))
    }
}

#[derive(Debug)]
pub struct Examination {
    /// The object as it is created.
    pub fresh: Probe,
    /// Whether `fresh` throws for a reason of the script's own, and not over a made-up spec.
    pub fresh_throws: bool,
    pub probes: Vec<Probe>,
    /// A Healthy probe whose spec has since changed, if it is Healthy still.
    pub stale: Option<Probe>,
    /// A probe that is Healthy only with booleans where conditions have strings.
    pub with_booleans: Option<Probe>,
}

impl Examination {
    /// The smallest probe that passes a test.
    pub fn find(&self, test: impl Fn(&Probe) -> bool) -> Option<&Probe> {
        self.probes.iter().filter(|probe| test(probe)).min_by_key(|probe| probe.object.to_string().len())
    }
}

fn last_key(pointer: &str) -> &str {
    pointer.rsplit('/').next().unwrap_or_default()
}

fn is_status(pointer: &str) -> bool {
    pointer == "/status" || pointer.starts_with("/status/")
}

fn set(object: &mut Value, pointer: &str, value: Value) {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    match object.pointer_mut(parent) {
        Some(Value::Object(fields)) => drop(fields.entry(key.replace("~1", "/").replace("~0", "~")).or_insert(value)),
        Some(Value::Array(items)) if items.is_empty() => items.push(value),
        _ => {}
    }
}

fn conditions_mut(object: &mut Value) -> impl Iterator<Item = &mut serde_json::Map<String, Value>> {
    object
        .pointer_mut("/status/conditions")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
}

struct Prober<'a> {
    script: &'a Script<'a>,
    reading: Reading<'a>,
    runner: &'a dyn ScriptRunner,
    probes: Vec<Probe>,
    seen: FxHashMap<String, usize>,
    values: FxHashMap<String, Rc<[Value]>>,
    spent: Duration,
}

pub fn examine(script: &Script<'_>, created: Value, runner: &dyn ScriptRunner) -> Examination {
    let reading = Reading::of(&script.code);
    let mut prober = Prober {
        script,
        reading,
        runner,
        probes: Vec::new(),
        seen: FxHashMap::default(),
        values: FxHashMap::default(),
        spent: Duration::ZERO,
    };
    let (fresh, fresh_throws) = prober.settle(created);
    let mut observed = fresh.object.clone();
    set(&mut observed, "/status", json!({}));
    prober.probe(&observed);
    if prober.reading.mentions("observedGeneration") {
        set(&mut observed, "/status/observedGeneration", json!(1));
    }
    prober.probe(&observed);
    if prober.reading.mentions("conditions") {
        for conditions in prober.values_for("conditions").iter().cloned() {
            let mut object = observed.clone();
            set(&mut object, "/status/conditions", conditions);
            prober.probe(&object);
        }
    }
    for walk in 0..WALKS {
        prober.walk(observed.clone(), walk);
    }
    let (stale, with_booleans) = (prober.stale(), prober.with_booleans());
    Examination { fresh, fresh_throws, probes: prober.probes, stale, with_booleans }
}

impl Prober<'_> {
    fn run(&mut self, object: Value) -> Probe {
        let run = self.runner.run(self.script, &object);
        self.spent += if matches!(run.result, Returned::Stopped(_) | Returned::SyntaxError { .. }) {
            limits::SCRIPT_TIME
        } else {
            run.took
        };
        Probe { object, run }
    }

    /// All probes together get as long as Argo CD gives one.
    fn has_time(&self) -> bool {
        self.spent < limits::SCRIPT_TIME
    }

    /// The index of the probe of this object.
    fn probe(&mut self, object: &Value) -> Option<usize> {
        let key = object.to_string();
        if !self.seen.contains_key(&key) && self.has_time() && self.probes.len() < MOST_PROBES {
            let probe = self.run(object.clone());
            self.seen.insert(key.clone(), self.probes.len());
            self.probes.push(probe);
        }
        self.seen.get(&key).copied()
    }

    /// Makes up as much of a spec as the script needs to get past it, since the real one is unknown.
    fn settle(&mut self, created: Value) -> (Probe, bool) {
        let mut probe = self.run(created);
        for filled in 0..2 * STEPS_PER_WALK {
            let Returned::Threw { message, .. } = &probe.run.result else { break };
            let unknown = match probe.blamed_field(&self.reading) {
                Some(field) => Some(field).filter(|field| !is_status(field)),
                None => probe.run.missing.iter().map(String::as_str).rfind(|field| !is_status(field)),
            };
            let Some(field) = unknown.filter(|_| self.has_time()) else {
                let is_own_fault = unknown.is_none() && (filled == 0 || message.contains("nil"));
                self.probes.push(probe.clone());
                return (probe, is_own_fault);
            };
            let mut object = probe.object.clone();
            let is_indexed = message.contains("to index");
            set(
                &mut object,
                field,
                self.values_for(last_key(field)).first().cloned().filter(|_| !is_indexed).unwrap_or(json!({})),
            );
            probe = self.run(object);
        }
        self.probes.push(probe.clone());
        (probe, false)
    }

    fn walk(&mut self, mut object: Value, walk: usize) {
        for step in 0..STEPS_PER_WALK {
            let Some(probe) = self.probe(&object).map(|index| &self.probes[index]) else { return };
            if probe.run.missing.is_empty() {
                return;
            }
            let blamed = probe.blamed_field(&self.reading);
            let is_chosen = |field: &&String| {
                let odds = if is_status(field) || blamed == Some(field) { 3 } else { 1 };
                choose(4, (walk, step, *field)) < odds && *field != "/metadata/deletionTimestamp"
            };
            for field in probe.run.missing.iter().filter(is_chosen).cloned().collect::<Vec<_>>() {
                let values = self.values_for(last_key(&field));
                set(&mut object, &field, values[choose(values.len(), (&field, walk))].clone());
            }
        }
    }

    /// Never empty.
    fn values_for(&mut self, field: &str) -> Rc<[Value]> {
        let reading = &self.reading;
        Rc::clone(self.values.entry(field.to_owned()).or_insert_with(|| plausible_values(reading, field).into()))
    }

    fn stale(&mut self) -> Option<Probe> {
        let is_ready = |probe: &&Probe| {
            probe.health() == Health::Healthy
                && probe.object["status"]
                    .as_object()
                    .is_some_and(|status| status.keys().any(|key| key != "observedGeneration"))
        };
        let mut object = self.probes.iter().find(is_ready).filter(|_| self.has_time())?.object.clone();
        object["metadata"]["generation"] = json!(2);
        set(&mut object, "/status/observedGeneration", json!(1));
        conditions_mut(&mut object).for_each(|condition| drop(condition.insert("observedGeneration".into(), json!(1))));
        Some(self.run(object)).filter(|probe| probe.health() == Health::Healthy)
    }

    fn with_booleans(&mut self) -> Option<Probe> {
        self.reading.compares_status_with_boolean()?;
        let candidates: Vec<Probe> = self
            .probes
            .iter()
            .filter(|probe| probe.object.pointer("/status/conditions/0").is_some())
            .cloned()
            .collect();
        candidates.into_iter().find(|probe| {
            let mut object = probe.object.clone();
            for condition in conditions_mut(&mut object) {
                let holds = condition.get("status").is_some_and(|status| status == "True");
                condition.insert("status".into(), holds.into());
            }
            self.has_time() && self.run(object).health() == Health::Healthy
        })
    }
}

/// A choice that looks random and is the same on every run.
fn choose(among: usize, seed: impl Hash) -> usize {
    (FxBuildHasher.hash_one(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % among
}

fn plausible_values(reading: &Reading<'_>, field: &str) -> Vec<Value> {
    let usage = reading.usage(field);
    let lower = field.to_lowercase();
    let mut values: Vec<Value> = usage.words.iter().map(|word| json!(word)).collect();
    values.extend(
        usage.numbers.iter().flat_map(|number| [json!(*number as i64), json!((*number as i64).saturating_add(1))]),
    );
    match lower.as_str() {
        "conditions" => return plausible_conditions(reading),
        "observedgeneration" => return vec![json!(1)],
        _ if usage.is_list => return vec![json!([{}])],
        _ if usage.is_map => values.insert(0, json!({})),
        _ if !values.is_empty() => {}
        _ if lower.contains("time") => values.push(json!("2020-01-01T00:00:00Z")),
        _ if lower.contains("replicas") || lower.contains("count") => values.extend([json!(1), json!(0)]),
        "message" => values.push(json!("some text")),
        _ if usage.is_flag => values.extend([json!(true), json!(false)]),
        _ => values.extend(["Ready", "Healthy"].into_iter().chain(reading.words().take(12)).map(|word| json!(word))),
    }
    values
}

fn plausible_conditions(reading: &Reading<'_>) -> Vec<Value> {
    let mut kinds = reading.usage("type").words;
    if kinds.is_empty() {
        kinds = std::iter::once("Ready")
            .chain(
                reading
                    .words()
                    .filter(|word| Health::from_name(word).is_none() && !["True", "False", "Ready"].contains(word)),
            )
            .collect();
    }
    kinds.truncate(8);
    let condition = |kind: &str, status: &str, reason: &str| json!({"type": kind, "status": status, "reason": reason, "message": ""});
    let mut values = Vec::new();
    for reason in std::iter::once("Reconciled").chain(reading.usage("reason").words.into_iter().take(3)) {
        for status in ["True", "False"] {
            values.extend(kinds.iter().map(|kind| json!([condition(kind, status, reason)])));
        }
    }
    values.push(kinds.iter().map(|kind| condition(kind, "True", "Reconciled")).collect());
    values
}
