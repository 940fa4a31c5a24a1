//! The application's own health checks, each tried on made-up objects, for the rules about them.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::finding::{Severity, group_of};
use crate::health::customizations::UserCheck;
use crate::health::lua::Returned;
use crate::health::lua::probe::{self, Examination, Probe};
use crate::health::lua::reading::Reading;
use crate::health::{Check, StatusSchema, keys, made_up};
use crate::manifest::{Kind, Resource};
use crate::model::App;
use crate::model::plan::defined_kind;
use crate::rules::Draft;
use crate::{facts, limits, text};

pub struct Examined<'a> {
    pub check: &'a Arc<UserCheck>,
    pub open_libs: bool,
    pub reading: Reading<'a>,
    pub examination: Examination,
    /// The CRDs in sight whose kinds it judges.
    pub crds: Vec<&'a Resource>,
}

impl Examined<'_> {
    pub fn draft(&self, severity: Severity, fault: &str, line: Option<usize>, label: &str) -> Draft {
        Draft::new(severity, format!("the health check for {} {fault}", self.check.key), self.check.label(line, label))
            .subject(&self.check.key)
    }

    pub fn is_for_built_in_kind(&self) -> bool {
        facts::kubernetes().is_built_in(group_of(&self.check.key)) && !self.check.is_pattern
    }
}

/// A paragraph of help that shows the object which brings a fault out.
pub fn shown_by(probe: &Probe) -> String {
    let yaml = crate::yaml::write(&probe.object);
    format!("This object brings it out:\n{}", text::indented(yaml.trim_end(), 2))
}

pub fn examine_all<'a>(app: &App<'a>) -> Vec<Examined<'a>> {
    let checks = &app.cluster.own.customizations.checks;
    if checks.is_empty() {
        return Vec::new();
    }
    let in_sight: Vec<(String, &Resource)> = app.cluster.crds().map(|crd| (defined_kind(crd), crd)).collect();
    let examine = |check: &'a Arc<UserCheck>| {
        let reading = Reading::of(&check.code.text);
        // A wildcard script that looks at the kind treats each differently, and is tried on one only.
        let speaks_for_all = !check.is_pattern || !reading.mentions("kind");
        let judges = |kind: &str| matches!(app.checks.for_kind(kind), Check::User(own) if own.key == check.key);
        let mut crds: Vec<&Resource> = in_sight
            .iter()
            .filter(|(kind, _)| speaks_for_all && keys::covers(&check.key, kind) && judges(kind))
            .map(|(_, crd)| *crd)
            .collect();
        crds.sort_by_key(|crd| &crd.name);
        let script = app.checks.script(check);
        let created = new_object(&check.key, crds.first().copied().filter(|_| !check.is_pattern));
        Examined {
            check,
            open_libs: script.open_libs,
            examination: probe::examine(&script, created, app.runner),
            reading,
            crds,
        }
    };
    let (mut examined, mut stopped) = (Vec::new(), 0);
    for one in checks.iter().map(examine) {
        stopped +=
            usize::from(one.examination.probes.iter().any(|probe| matches!(probe.run.result, Returned::Stopped(_))));
        examined.push(one);
        if stopped == limits::STOPPED_SCRIPTS {
            break;
        }
    }
    examined
}

/// An object of the kind as the API server stores it, before any controller has seen it.
fn new_object(key: &str, crd: Option<&Resource>) -> Value {
    let (group, kind) = key.split_once('/').unwrap_or(("", key));
    let api_version = if group.is_empty() { "v1".to_owned() } else { format!("{}/v1", group.replace('*', "example")) };
    let mut object = json!({"apiVersion": api_version, "kind": kind.replace('*', "Example"), "metadata": {"name": "example", "generation": 1}, "spec": {}});
    let status = match facts::kubernetes().is_built_in(group) {
        true => Some(made_up::first_status(Kind::of(group, kind))),
        false => crd.and_then(|crd| StatusSchema::of(crd).default_status()),
    };
    if let Some(status) = status {
        object["status"] = status;
    }
    object
}
