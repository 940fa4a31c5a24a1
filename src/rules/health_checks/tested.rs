//! The application's own health checks, each tried on made-up objects, for the rules about them.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::catalog::Severity;
use crate::health::customizations::UserCheck;
use crate::health::lua::ScriptResult;
use crate::health::lua::samples::{self, Sample, SampleRuns};
use crate::health::lua::scan::ScriptScan;
use crate::health::{HealthCheck, StatusSchema, keys, sample_status};
use crate::manifest::{Kind, Resource, group_of};
use crate::model::App;
use crate::model::plan::defined_kind;
use crate::rules::FindingBuilder;
use crate::{knowledge, limits, text};

pub struct TestedCheck<'a> {
    pub check: &'a Arc<UserCheck>,
    pub open_libs: bool,
    pub scan: ScriptScan<'a>,
    pub runs: SampleRuns,
    /// The CRDs in sight whose kinds it judges.
    pub crds: Vec<&'a Resource>,
}

impl TestedCheck<'_> {
    pub fn draft(&self, severity: Severity, fault: &str, line: Option<usize>, label: &str) -> FindingBuilder {
        FindingBuilder::new(
            severity,
            format!("the health check for {} {fault}", self.check.key),
            self.check.label(line, label),
        )
        .subject(&self.check.key)
    }

    pub fn is_for_built_in_kind(&self) -> bool {
        knowledge::kubernetes().is_built_in(group_of(&self.check.key)) && !self.check.is_pattern
    }
}

/// A paragraph of help that shows the object which brings a fault out.
pub fn shown_by(sample: &Sample) -> String {
    let yaml = crate::yaml::write(&sample.object);
    format!("This object brings it out:\n{}", text::indented(yaml.trim_end(), 2))
}

pub fn test_all<'a>(app: &App<'a>) -> Vec<TestedCheck<'a>> {
    let checks = &app.cluster.own.customizations.checks;
    if checks.is_empty() {
        return Vec::new();
    }
    let in_sight: Vec<(String, &Resource)> = app.cluster.crds().map(|crd| (defined_kind(crd), crd)).collect();
    let run_samples = |check: &'a Arc<UserCheck>| {
        let scan = ScriptScan::of(&check.code.text);
        // A wildcard script that looks at the kind treats each differently, and is tried on one only.
        let speaks_for_all = !check.is_pattern || !scan.mentions("kind");
        let judges = |kind: &str| matches!(app.checks.for_kind(kind), HealthCheck::User(own) if own.key == check.key);
        let mut crds: Vec<&Resource> = in_sight
            .iter()
            .filter(|(kind, _)| speaks_for_all && keys::glob_matches(&check.key, kind) && judges(kind))
            .map(|(_, crd)| *crd)
            .collect();
        crds.sort_by_key(|crd| &crd.name);
        let script = app.checks.script(check);
        let created = new_object(&check.key, crds.first().copied().filter(|_| !check.is_pattern));
        TestedCheck {
            check,
            open_libs: script.open_libs,
            runs: samples::run_samples(&script, created, app.runner),
            scan,
            crds,
        }
    };
    let (mut tested, mut stopped) = (Vec::new(), 0);
    for one in checks.iter().map(run_samples) {
        stopped +=
            usize::from(one.runs.samples.iter().any(|sample| matches!(sample.run.result, ScriptResult::Stopped(_))));
        tested.push(one);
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
    let mut object = json!({"apiVersion": api_version, "kind": kind.replace('*', "Example"), "metadata": {"name": "example", "generation": 1}, "spec": {}});
    let status = match knowledge::kubernetes().is_built_in(group) {
        true => Some(sample_status::first_status(Kind::of(group, kind))),
        false => crd.and_then(|crd| StatusSchema::of(crd).default_status()),
    };
    if let Some(status) = status {
        object["status"] = status;
    }
    object
}
