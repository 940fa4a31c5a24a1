//! A health check that fails, so that its objects are Unknown.

use super::wording::{about, faults_of, shown_by};
use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::lua::ScriptResult;
use crate::health::lua::samples::Sample;
use crate::health::tested::TestedCheck;
use crate::health::{Health, keys};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;
use crate::text;

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for tested in target.tested_checks().iter() {
        let Some(builder) = failure(tested) else { continue };
        let faults = faults_of(tested, out);
        if faults.first().is_some_and(|id| out.sync.faults[*id].stops_sync()) {
            out.explain(&faults, builder);
            continue;
        }
        let harm =
            "While it fails, the object and its application are Unknown, and a sync that waits for it fails or hangs.";
        match faults.is_empty() {
            true => _ = out.report(Effect::NeverHealthy, builder.because(harm)),
            false => out.explain(&faults, builder.shows(harm)),
        }
    }
}

pub fn failure(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    if let ScriptResult::SyntaxError { message, line } = &tested.runs.on_new_object.run.result {
        return Some(
            about(tested, Severity::Error, "has a syntax error", *line, message)
                .because(format!("Lua says: {message}."))
                .help("Mend the script."),
        );
    }
    stopped(tested).or_else(|| closed_library(tested)).or_else(|| throws(tested)).or_else(|| bad_result(tested))
}

fn stopped(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    tested.runs.samples.iter().find_map(|sample| {
        let ScriptResult::Stopped(reason) = &sample.run.result else { return None };
        Some(
            about(tested, Severity::Error, reason, None, "stopped")
                .help("Look for an endless loop, a slow pattern or a huge string.")
                .help(shown_by(sample)),
        )
    })
}

fn closed_library(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    let (written, line) = tested.scan.open_library_use().filter(|_| !tested.open_libs)?;
    let switch = match tested.check.has_own_key {
        true => {
            format!("`{}: \"true\"`", keys::split_key(&tested.check.key).replacen(".health.", ".useOpenLibs.", 1))
        }
        false => "`health.lua.useOpenLibs: true`".to_owned(),
    };
    let other_way = if written.starts_with("os.") {
        "Or take `time` and `date` from `local os = require(\"os\")`."
    } else {
        "Or do without it."
    };
    let builder =
        about(tested, Severity::Error, &format!("uses `{written}`, which is not loaded"), Some(line), "throws here")
            .because("Your own checks get only the base and table libraries, unless they ask for the others.")
            .help(format!("Add {switch} beside the script. {other_way}"));
    let shows_it = tested
        .runs
        .find(|sample| matches!(sample.run.result, ScriptResult::Threw { line: at, .. } if at == Some(line)));
    Some(shows_it.into_iter().fold(builder, |builder, sample| builder.help(shown_by(sample))))
}

/// Only throws that do not hang on how a sample was made up.
fn throws(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    let (runs, scan) = (&tested.runs, &tested.scan);
    let is_wrong_anywhere = |sample: &Sample| {
        let ScriptResult::Threw { message, .. } = &sample.run.result else { return false };
        let undefined = message
            .split_once(" global '")
            .and_then(|(_, rest)| rest.split('\'').next())
            .is_some_and(|name| !scan.defines(name));
        undefined
            || message.contains("synclint does not allow")
            || message.contains("stack overflow")
            || message.starts_with("module ")
    };
    // An empty list is left out of a status, so conditions are absent until the first is written.
    // A script that first asks for another field may count on one of the two being there.
    let lacks_conditions = |sample: &Sample| {
        let asks_for_other = sample.run.missing.iter().any(|field| {
            field.strip_prefix("/status/").is_some_and(|name| !matches!(name, "conditions" | "observedGeneration"))
        });
        let is_bare = sample.object["status"]
            .as_object()
            .is_some_and(|status| status.keys().all(|name| name == "observedGeneration"));
        sample.blamed_field(scan) == Some("/status/conditions") && is_bare && !asks_for_other
    };
    let (sample, when, help) = if let Some(sample) = runs.find(is_wrong_anywhere) {
        (sample, "throws", "Check the name, and what the script calls.")
    } else if runs.throws_on_new_object {
        (
            &runs.on_new_object,
            "throws on a new object",
            "A new object has no status, or next to none. Start with `local s = obj.status or {}`, and test each \
             field for nil.",
        )
    } else {
        (
            runs.find(lacks_conditions)?,
            "throws on a status without conditions",
            "Loop over `ipairs(obj.status.conditions or {})`.",
        )
    };
    let ScriptResult::Threw { message, line } = &sample.run.result else { return None };
    Some(
        about(tested, Severity::Error, when, *line, message)
            .because(format!("Lua says: {message}."))
            .help(help)
            .help(shown_by(sample)),
    )
}

fn bad_result(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    let runs = &tested.runs;
    let statuses = format!("Return `{{status = ...}}` with one of {}; case matters.", text::list(Health::NAMED, 6));
    if let Some(sample) = runs.find(|sample| matches!(sample.run.result, ScriptResult::NotATable(_))) {
        return Some(
            about(tested, Severity::Error, "returns something that is not a table", None, "must return a table")
                .help(statuses)
                .help(shown_by(sample)),
        );
    }
    let results = tested.scan.written_results();
    results.iter().filter(|result| Health::from_name(result.word).is_none()).find_map(|result| {
        let returns_it = |sample: &Sample| match &sample.run.result {
            ScriptResult::Status { status, .. } => status == result.word,
            _ => false,
        };
        // An empty word is a starting value, which a made-up object may wrongly leave in place.
        let shows_it = if result.word.is_empty() {
            Some(&runs.on_new_object).filter(|on_new_object| returns_it(on_new_object))
        } else {
            runs.find(returns_it)
        };
        let builder = about(
            tested,
            Severity::Error,
            &format!("returns `{}`, which is no status", result.word),
            Some(result.line),
            "read as Unknown",
        )
        .help(&statuses);
        (shows_it.is_some() || (result.is_final && !result.word.is_empty()))
            .then(|| shows_it.into_iter().fold(builder, |builder, sample| builder.help(shown_by(sample))))
    })
}
