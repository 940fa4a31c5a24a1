//! Tries a script on the states that an object passes through.
//!
//! The objects grow from what the script asks for: each run tells which fields it missed, and its
//! text suggests values for them. So a sample may be a state that no controller ever writes, and
//! callers must not hold every throw against the script.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use super::scan::ScriptScan;
use super::{Run, Script, ScriptResult, ScriptRunner};
use crate::health::Health;
use crate::limits;

const MAX_SAMPLES: usize = 160;
const WALKS: usize = 40;
const STEPS_PER_WALK: usize = 6;

#[derive(Clone, Debug)]
pub struct Sample {
    pub object: Value,
    pub run: Run,
}

impl Sample {
    pub fn health(&self) -> Health {
        self.run.result.health_status().health
    }

    /// The absent field that the script threw over, where the error names it.
    pub fn blamed_field(&self, scan: &ScriptScan<'_>) -> Option<&str> {
        let ScriptResult::Threw { message, line } = &self.run.result else { return None };
        let name = match message.split('\'').nth(1).filter(|_| message.contains("nil"))? {
            "ipairs" | "pairs" => scan.looped_on((*line)?)?,
            name => name,
        };
        let fields = scan.fields_behind(name);
        self.run.missing.iter().rev().map(String::as_str).find(|pointer| fields.contains(&last_key(pointer)))
    }
}

#[derive(Debug)]
pub struct SampleRuns {
    /// The object as it is created.
    pub on_new_object: Sample,
    /// Whether `on_new_object` throws for a reason of the script's own, and not over a made-up spec.
    pub throws_on_new_object: bool,
    pub samples: Vec<Sample>,
    /// A Healthy sample whose spec has since changed, if it is Healthy still.
    pub stale: Option<Sample>,
    /// A sample that is Healthy only with booleans where conditions have strings.
    pub with_booleans: Option<Sample>,
}

impl SampleRuns {
    /// The smallest sample that passes a test.
    pub fn find(&self, test: impl Fn(&Sample) -> bool) -> Option<&Sample> {
        self.samples.iter().filter(|sample| test(sample)).min_by_key(|sample| sample.object.to_string().len())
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

struct Sampler<'a> {
    script: &'a Script<'a>,
    scan: ScriptScan<'a>,
    runner: &'a dyn ScriptRunner,
    samples: Vec<Sample>,
    seen: FxHashMap<String, usize>,
    values: FxHashMap<String, Rc<[Value]>>,
    spent: Duration,
}

pub fn run_samples(script: &Script<'_>, created: Value, runner: &dyn ScriptRunner) -> SampleRuns {
    let scan = ScriptScan::of(&script.code);
    let mut sampler = Sampler {
        script,
        scan,
        runner,
        samples: Vec::new(),
        seen: FxHashMap::default(),
        values: FxHashMap::default(),
        spent: Duration::ZERO,
    };
    let (on_new_object, throws_on_new_object) = sampler.settle(created);
    let mut observed = on_new_object.object.clone();
    set(&mut observed, "/status", json!({}));
    sampler.sample(&observed);
    if sampler.scan.mentions("observedGeneration") {
        set(&mut observed, "/status/observedGeneration", json!(1));
    }
    sampler.sample(&observed);
    if sampler.scan.mentions("conditions") {
        for conditions in sampler.values_for("conditions").iter().cloned() {
            let mut object = observed.clone();
            set(&mut object, "/status/conditions", conditions);
            sampler.sample(&object);
        }
    }
    for walk in 0..WALKS {
        sampler.walk(observed.clone(), walk);
    }
    let (stale, with_booleans) = (sampler.stale(), sampler.with_booleans());
    SampleRuns { on_new_object, throws_on_new_object, samples: sampler.samples, stale, with_booleans }
}

impl Sampler<'_> {
    fn run(&mut self, object: Value) -> Sample {
        let run = self.runner.run(self.script, &object);
        self.spent += if matches!(run.result, ScriptResult::Stopped(_) | ScriptResult::SyntaxError { .. }) {
            limits::SCRIPT_TIME
        } else {
            run.took
        };
        Sample { object, run }
    }

    /// All samples together get as long as Argo CD gives one.
    fn has_time(&self) -> bool {
        self.spent < limits::SCRIPT_TIME
    }

    /// The index of the sample of this object.
    fn sample(&mut self, object: &Value) -> Option<usize> {
        let key = object.to_string();
        if !self.seen.contains_key(&key) && self.has_time() && self.samples.len() < MAX_SAMPLES {
            let sample = self.run(object.clone());
            self.seen.insert(key.clone(), self.samples.len());
            self.samples.push(sample);
        }
        self.seen.get(&key).copied()
    }

    /// Makes up as much of a spec as the script needs to get past it, since the real one is unknown.
    fn settle(&mut self, created: Value) -> (Sample, bool) {
        let mut sample = self.run(created);
        for filled in 0..2 * STEPS_PER_WALK {
            let ScriptResult::Threw { message, .. } = &sample.run.result else { break };
            let unknown = match sample.blamed_field(&self.scan) {
                Some(field) => Some(field).filter(|field| !is_status(field)),
                None => sample.run.missing.iter().map(String::as_str).rfind(|field| !is_status(field)),
            };
            let Some(field) = unknown.filter(|_| self.has_time()) else {
                let is_own_fault = unknown.is_none() && (filled == 0 || message.contains("nil"));
                self.samples.push(sample.clone());
                return (sample, is_own_fault);
            };
            let mut object = sample.object.clone();
            let is_indexed = message.contains("to index");
            set(
                &mut object,
                field,
                self.values_for(last_key(field)).first().cloned().filter(|_| !is_indexed).unwrap_or(json!({})),
            );
            sample = self.run(object);
        }
        self.samples.push(sample.clone());
        (sample, false)
    }

    fn walk(&mut self, mut object: Value, walk: usize) {
        for step in 0..STEPS_PER_WALK {
            let Some(sample) = self.sample(&object).map(|index| &self.samples[index]) else { return };
            if sample.run.missing.is_empty() {
                return;
            }
            let blamed = sample.blamed_field(&self.scan);
            let is_chosen = |field: &&String| {
                let odds = if is_status(field) || blamed == Some(field) { 3 } else { 1 };
                choose(4, (walk, step, *field)) < odds && *field != "/metadata/deletionTimestamp"
            };
            for field in sample.run.missing.iter().filter(is_chosen).cloned().collect::<Vec<_>>() {
                let values = self.values_for(last_key(&field));
                set(&mut object, &field, values[choose(values.len(), (&field, walk))].clone());
            }
        }
    }

    /// Never empty.
    fn values_for(&mut self, field: &str) -> Rc<[Value]> {
        let scan = &self.scan;
        Rc::clone(self.values.entry(field.to_owned()).or_insert_with(|| plausible_values(scan, field).into()))
    }

    fn stale(&mut self) -> Option<Sample> {
        let is_ready = |sample: &&Sample| {
            sample.health() == Health::Healthy
                && sample.object["status"]
                    .as_object()
                    .is_some_and(|status| status.keys().any(|key| key != "observedGeneration"))
        };
        let mut object = self.samples.iter().find(is_ready).filter(|_| self.has_time())?.object.clone();
        object["metadata"]["generation"] = json!(2);
        set(&mut object, "/status/observedGeneration", json!(1));
        conditions_mut(&mut object).for_each(|condition| drop(condition.insert("observedGeneration".into(), json!(1))));
        Some(self.run(object)).filter(|sample| sample.health() == Health::Healthy)
    }

    fn with_booleans(&mut self) -> Option<Sample> {
        self.scan.compares_status_with_boolean()?;
        let candidates: Vec<Sample> = self
            .samples
            .iter()
            .filter(|sample| sample.object.pointer("/status/conditions/0").is_some())
            .cloned()
            .collect();
        candidates.into_iter().find(|sample| {
            let mut object = sample.object.clone();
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

fn plausible_values(scan: &ScriptScan<'_>, field: &str) -> Vec<Value> {
    let usage = scan.usage(field);
    let lower = field.to_lowercase();
    let mut values: Vec<Value> = usage.words.iter().map(|word| json!(word)).collect();
    values.extend(
        usage.numbers.iter().flat_map(|number| [json!(*number as i64), json!((*number as i64).saturating_add(1))]),
    );
    match lower.as_str() {
        "conditions" => return plausible_conditions(scan),
        "observedgeneration" => return vec![json!(1)],
        _ if usage.is_list => return vec![json!([{}])],
        _ if usage.is_map => values.insert(0, json!({})),
        _ if !values.is_empty() => {}
        _ if lower.contains("time") => values.push(json!("2020-01-01T00:00:00Z")),
        _ if lower.contains("replicas") || lower.contains("count") => values.extend([json!(1), json!(0)]),
        "message" => values.push(json!("some text")),
        _ if usage.is_flag => values.extend([json!(true), json!(false)]),
        _ => values.extend(["Ready", "Healthy"].into_iter().chain(scan.words().take(12)).map(|word| json!(word))),
    }
    values
}

fn plausible_conditions(scan: &ScriptScan<'_>) -> Vec<Value> {
    let mut kinds = scan.usage("type").words;
    if kinds.is_empty() {
        kinds = std::iter::once("Ready")
            .chain(
                scan.words()
                    .filter(|word| Health::from_name(word).is_none() && !["True", "False", "Ready"].contains(word)),
            )
            .collect();
    }
    kinds.truncate(8);
    let condition = |kind: &str, status: &str, reason: &str| {
        json!({
            "type": kind,
            "status": status,
            "reason": reason,
            "message": "",
        })
    };
    let mut values = Vec::new();
    for reason in std::iter::once("Reconciled").chain(scan.usage("reason").words.into_iter().take(3)) {
        for status in ["True", "False"] {
            values.extend(kinds.iter().map(|kind| json!([condition(kind, status, reason)])));
        }
    }
    values.push(kinds.iter().map(|kind| condition(kind, "True", "Reconciled")).collect());
    values
}
