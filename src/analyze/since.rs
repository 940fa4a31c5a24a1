//! Compares with an earlier revision: what does the change bring, and will it strike this merge?

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Analysis, Analyzer, Fleet};
use crate::catalog::Severity;
use crate::finding::{Effect, Finding};
use crate::fleet::Coverage;
use crate::manifest::annotations::SyncAnnotations;
use crate::text;
use crate::triage::baseline::Baseline;

/// Leaves in `now` only what `before` did not have.
pub fn keep_new(now: &mut Analysis, before: &Analysis) {
    let (new, known, _) =
        Baseline::of(before.findings.iter().chain(&before.known)).partition(std::mem::take(&mut now.findings));
    now.findings = new;
    now.known.extend(known);
}

/// Says where old findings may pass for new, as when a submodule or a chart's dependency is not in the revision.
pub fn tell_blind_spots(now: &mut Analysis, before: &Analysis, revision: &str) {
    let reported: FxHashSet<&str> = now.findings.iter().map(|finding| finding.application.as_str()).collect();
    let reasons: FxHashMap<&str, usize> =
        now.applications.iter().map(|application| (application.name.as_str(), application.gaps.len())).collect();
    let unread = before.applications.iter().filter(|then| {
        then.coverage != Coverage::Full
            && reported.contains(then.name.as_str())
            && reasons.get(then.name.as_str()).is_some_and(|now| *now < then.gaps.len())
    });
    let names = text::list(unread.map(|application| &application.name), 3);
    if !names.is_empty() {
        now.stats.notices.push(format!("Not read in full at {revision}, so old findings may count as new: {names}."));
    }
}

/// An error that goes away once the earlier revision's objects are in the cluster becomes a warning.
pub fn grade(analyzer: &Analyzer<'_>, now: &mut Analysis, fleet: &Fleet, earlier: &Fleet, revision: &str) {
    if !now.findings.iter().any(|finding| finding.severity == Severity::Error) {
        return;
    }
    let earlier: FxHashMap<&str, _> =
        earlier.applications.iter().map(|application| (application.name.as_str(), &application.resources)).collect();
    let mut merged = fleet.clone();
    for application in &mut merged.applications {
        let resources = earlier.get(application.name.as_str()).copied().into_iter().flatten();
        let stays = |directions: SyncAnnotations<'_>| directions.is_applied() && !directions.deleted_on_success;
        application.deployed = resources.filter(|resource| stays(SyncAnnotations::of(resource))).cloned().collect();
    }
    let identity = |finding: &Finding| (finding.rule, finding.application.clone(), finding.resource.clone());
    let on_merge = analyzer.analyze(&merged, None);
    if on_merge.is_refused {
        return;
    }
    let striking: FxHashSet<_> = on_merge
        .findings
        .iter()
        .chain(&on_merge.known)
        .filter(|finding| finding.severity == Severity::Error)
        .map(identity)
        .collect();
    for finding in now.findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        let outcome = match finding.effect {
            Effect::SyncHangs => "hang",
            Effect::SyncFails => "fail",
            Effect::NeverHealthy => "not turn Healthy",
            Effect::SlowToFail | Effect::BlindSpot | Effect::Drift => "have this fault",
        };
        if striking.contains(&identity(finding)) {
            finding.detail += &format!(" This merge will {outcome}, even with what {revision} left in the cluster.");
        } else {
            finding.severity = Severity::Warning;
            finding.detail += &format!(
                " This merge will pass, thanks to what {revision} left in the cluster; \
                 a rebuild from nothing would {outcome}."
            );
        }
    }
}
