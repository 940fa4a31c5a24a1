//! A health check that no state of the object satisfies.

use super::error;
use super::wording::{about, faults_of, shown_by};
use crate::catalog::Severity;
use crate::fault::Consequence;
use crate::finding::Effect;
use crate::health::Health;
use crate::health::StatusSchema;
use crate::health::lua::samples::Sample;
use crate::health::tested::{NeverHealthy, TestedCheck};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for tested in target.tested_checks().iter().filter(|tested| error::failure(tested).is_none()) {
        let Some(builder) = unreachable(tested).or_else(|| waits_for_no_status(tested)) else { continue };
        let faults = faults_of(tested, out);
        let Some(impact) = faults.first().and_then(|id| out.sync.faults[*id].impact) else {
            out.report(Effect::NeverHealthy, builder.because("Any wave that waits for such an object hangs."));
            continue;
        };
        let (task, health) = (impact.task, impact.health.unwrap_or(Health::Unknown));
        let builder = match impact.consequence {
            Consequence::Hangs => builder.shows(format!("The sync hangs on {task} in {}.", task.step_name())),
            Consequence::Unhealthy => {
                builder.shows(format!("{task} stays {health}, and any wave that came to wait for it would hang."))
            }
            _ => builder,
        };
        out.explain(&faults, builder);
    }
}

fn unreachable(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    let why = tested.never_healthy()?;
    let is_ready =
        |sample: &Sample| sample.object.pointer("/status/conditions/0/status").is_some_and(|status| status == "True");
    let readiest = tested.runs.find(is_ready).unwrap_or(&tested.runs.on_new_object);
    Some(match why {
        NeverHealthy::ReturnsNothing => {
            about(tested, Severity::Error, "returns nothing", Some(usize::MAX), "ends without a `return`")
                .because("An empty status looks green, but is not Healthy.")
                .help("End the script by returning its result.")
                .help(shown_by(readiest))
        }
        NeverHealthy::ComparesWithBoolean(sample) => {
            let line = tested.scan.compares_status_with_boolean();
            about(tested, Severity::Error, "compares a condition with a boolean", line, "never equal")
                .because("A condition's status is the string \"True\" or \"False\".")
                .help("Compare with \"True\", in quotes.")
                .help(shown_by(sample))
        }
        NeverHealthy::LacksTheWord => {
            about(tested, Severity::Error, "never says Healthy", None, "no path gives Healthy")
                .help("Return `{status = \"Healthy\"}` once the object is ready.")
                .help(shown_by(readiest))
        }
    })
}

fn waits_for_no_status(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    let new = &tested.runs.on_new_object;
    let asks_only_for_status = !new.run.missing.is_empty() && new.run.missing.iter().all(|field| field == "/status");
    let crd = tested.crds.iter().find(|crd| StatusSchema::of(crd).has_no_status())?;
    let kind = crd.defined_kind();
    let fault = format!("waits for a status that {kind} never has");
    (asks_only_for_status && new.health() != Health::Healthy).then(|| {
        about(tested, Severity::Error, &fault, None, "covers a kind without a status")
            .related([crd.name_label("its schema has no status")])
            .help(format!("Narrow the key, or give {kind} a check of its own that returns Healthy."))
            .help(shown_by(new))
    })
}
