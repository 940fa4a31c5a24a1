//! A health check that no state of the object satisfies.

use std::sync::Arc;

use super::error;
use super::tested::{TestedCheck, shown_by};
use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::lua::ScriptResult;
use crate::health::{Health, HealthCheck, StatusSchema};
use crate::model::plan::defined_kind;
use crate::model::{App, Member, Outcome, Stage};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for tested in out.tested_checks().iter().filter(|tested| error::failure(tested).is_none()) {
        let Some((draft, only_kind)) =
            unreachable(tested).map(|draft| (draft, None)).or_else(|| waits_for_no_status(tested))
        else {
            continue;
        };
        let is_held = |member: &&Member<'_>| {
            matches!(member.check, HealthCheck::User(own) if Arc::ptr_eq(own, tested.check))
                && only_kind.as_ref().is_none_or(|kind| **kind == *member.resource.group_kind)
        };
        let health = tested.runs.on_new_object.health();
        match app
            .synced()
            .filter(is_held)
            .filter(|member| member.is_waited_on || member.counts_in_health())
            .min_by_key(|member| (member.position, &member.resource.name))
        {
            Some(member) if member.is_waited_on => {
                let shown = format!("The sync hangs on {member} in {}.", member.step_name());
                out.with_outcome(
                    member,
                    Outcome { effect: Effect::SyncHangs, stops: Some(Stage::Wait), health: Some(health), shown },
                    draft,
                );
            }
            Some(member) => {
                let shown = format!("{member} stays {health}, and any wave that came to wait for it would hang.");
                out.with_outcome(
                    member,
                    Outcome { effect: Effect::NeverHealthy, stops: None, health: Some(health), shown },
                    draft,
                );
            }
            None => out.report(Effect::NeverHealthy, draft.because("Any wave that waits for such an object hangs.")),
        }
    }
}

fn unreachable(tested: &TestedCheck<'_>) -> Option<FindingBuilder> {
    let (runs, scan) = (&tested.runs, &tested.scan);
    if runs.find(|sample| sample.health() == Health::Healthy).is_some() {
        return None;
    }
    let readiest = runs
        .find(|sample| sample.object.pointer("/status/conditions/0/status").is_some_and(|status| status == "True"))
        .unwrap_or(&runs.on_new_object);
    let (draft, sample) = if !scan.returns_a_value()
        && runs.samples.iter().all(|sample| !matches!(sample.run.result, ScriptResult::Status { .. }))
    {
        let draft = tested.draft(Severity::Error, "returns nothing", Some(usize::MAX), "ends without a `return`");
        (
            draft
                .because("An empty status looks green, but is not Healthy.")
                .help("End the script by returning its result."),
            readiest,
        )
    } else if let Some(sample) = &runs.with_booleans {
        let draft = tested.draft(
            Severity::Error,
            "compares a condition with a boolean",
            scan.compares_status_with_boolean(),
            "never equal",
        );
        (
            draft
                .because("A condition's status is the string \"True\" or \"False\".")
                .help("Compare with \"True\", in quotes."),
            sample,
        )
    } else if !scan.may_give_healthy() {
        (
            tested
                .draft(Severity::Error, "never says Healthy", None, "no path gives Healthy")
                .help("Return `{status = \"Healthy\"}` once the object is ready."),
            readiest,
        )
    } else {
        return None;
    };
    Some(draft.help(shown_by(sample)))
}

/// With the one kind that it is about.
fn waits_for_no_status(tested: &TestedCheck<'_>) -> Option<(FindingBuilder, Option<String>)> {
    let on_new_object = &tested.runs.on_new_object;
    let asks_only_for_status =
        !on_new_object.run.missing.is_empty() && on_new_object.run.missing.iter().all(|field| field == "/status");
    let crd = tested
        .crds
        .iter()
        .find(|crd| StatusSchema::of(crd).has_no_status())
        .filter(|_| asks_only_for_status && on_new_object.health() != Health::Healthy)?;
    let kind = defined_kind(crd);
    let draft = tested
        .draft(
            Severity::Error,
            &format!("waits for a status that {kind} never has"),
            None,
            "covers a kind without a status",
        )
        .related([crd.name_label("its schema has no status")])
        .help(format!("Narrow the key, or give {kind} a check of its own that returns Healthy."))
        .help(shown_by(on_new_object));
    Some((draft, Some(kind)))
}
