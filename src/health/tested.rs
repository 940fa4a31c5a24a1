//! An application's own health checks, each tried on sample objects.

use std::sync::Arc;

use serde_json::{Value, json};

use super::customizations::UserCheck;
use super::lua::samples::{self, Sample, SampleRuns};
use super::lua::scan::ScriptScan;
use super::lua::{ScriptResult, ScriptRunner};
use super::{Health, HealthCheck, HealthChecks, StatusSchema, sample_status};
use crate::argo::glob::glob_matches;
use crate::manifest::{Kind, Resource, group_of};
use crate::{knowledge, limits};

pub struct TestedCheck<'a> {
    pub check: &'a Arc<UserCheck>,
    pub open_libs: bool,
    pub scan: ScriptScan<'a>,
    pub runs: SampleRuns,
    /// The CRDs in sight whose kinds it judges.
    pub crds: Vec<&'a Resource>,
}

/// Why no state of an object satisfies a check.
pub enum NeverHealthy<'s> {
    ReturnsNothing,
    /// This sample would pass with booleans for its conditions.
    ComparesWithBoolean(&'s Sample),
    LacksTheWord,
}

impl TestedCheck<'_> {
    pub fn is_for_built_in_kind(&self) -> bool {
        knowledge::kubernetes().is_built_in(group_of(&self.check.key)) && !self.check.is_pattern
    }

    pub fn never_healthy(&self) -> Option<NeverHealthy<'_>> {
        let samples = || self.runs.samples.iter();
        let gives_status = |sample: &Sample| matches!(sample.run.result, ScriptResult::Status { .. });
        if samples().any(|sample| sample.health() == Health::Healthy) {
            None
        } else if !self.scan.returns_a_value() && !samples().any(gives_status) {
            Some(NeverHealthy::ReturnsNothing)
        } else if let Some(sample) = &self.runs.with_booleans {
            Some(NeverHealthy::ComparesWithBoolean(sample))
        } else {
            (!self.scan.may_give_healthy()).then_some(NeverHealthy::LacksTheWord)
        }
    }
}

/// `crds` are all that are in sight.
pub fn test_all<'a>(
    own: &'a [Arc<UserCheck>],
    checks: &HealthChecks<'a>,
    crds: impl Iterator<Item = &'a Resource>,
    runner: &dyn ScriptRunner,
) -> Vec<TestedCheck<'a>> {
    if own.is_empty() {
        return Vec::new();
    }
    let in_sight: Vec<(String, &Resource)> = crds.map(|crd| (crd.defined_kind(), crd)).collect();
    let (mut tested, mut stopped) = (Vec::new(), 0);
    for check in own {
        let scan = ScriptScan::of(&check.code.text);
        // A wildcard script that looks at the kind treats each differently, and is tried on one only.
        let speaks_for_all = !check.is_pattern || !scan.mentions("kind");
        let judges = |kind: &str| {
            glob_matches(&check.key, kind)
                && matches!(checks.for_kind(kind), HealthCheck::User(chosen) if chosen.key == check.key)
        };
        let mut crds: Vec<&Resource> =
            in_sight.iter().filter(|(kind, _)| speaks_for_all && judges(kind)).map(|(_, crd)| *crd).collect();
        crds.sort_by_key(|crd| &crd.name);
        let script = checks.script(check);
        let created = new_object(&check.key, crds.first().copied().filter(|_| !check.is_pattern));
        let runs = samples::run_samples(&script, created, runner);
        stopped += usize::from(runs.samples.iter().any(|sample| matches!(sample.run.result, ScriptResult::Stopped(_))));
        tested.push(TestedCheck { check, open_libs: script.open_libs, scan, runs, crds });
        if stopped == limits::STOPPED_SCRIPTS {
            break;
        }
    }
    tested
}

/// An object of the kind as the API server stores it, before any controller has seen it.
fn new_object(key: &str, crd: Option<&Resource>) -> Value {
    let (group, kind) = key.split_once('/').unwrap_or(("", key));
    let api_version = if group.is_empty() { "v1".to_owned() } else { format!("{}/v1", group.replace('*', "example")) };
    let mut object = json!({
        "apiVersion": api_version,
        "kind": kind.replace('*', "Example"),
        "metadata": {"name": "example", "generation": 1},
        "spec": {},
    });
    let status = match knowledge::kubernetes().is_built_in(group) {
        true => Some(sample_status::first_status(Kind::of(group, kind))),
        false => crd.and_then(|crd| StatusSchema::of(crd).default_status()),
    };
    if let Some(status) = status {
        object["status"] = status;
    }
    object
}
