//! The closing words that the reports for people share: what was checked, what was not, and the counts.

use std::collections::BTreeMap;

use crate::analyze::{Analysis, ApplicationSummary};
use crate::catalog::Severity;
use crate::fleet::{Coverage, Grouping};
use crate::text::{self, count};

const MAX_REASONS: usize = 6;

pub fn checked(analysis: &Analysis) -> String {
    let resources: usize = analysis.applications.iter().map(|application| application.resources).sum();
    let mut groupings: Vec<Grouping> = analysis.applications.iter().map(|application| application.grouping).collect();
    groupings.sort();
    groupings.dedup();
    let how = groupings.iter().filter_map(|grouping| match grouping {
        Grouping::Application => Some("Application"),
        Grouping::Kustomization => Some("kustomization"),
        Grouping::Chart => Some("chart"),
        Grouping::HelmOutput => Some("rendered chart"),
        Grouping::GuessedDirectory => Some("directory"),
        Grouping::GuessedFile => Some("file"),
        Grouping::Stdin | Grouping::Stated | Grouping::Loose => None,
    });
    let is_guess =
        groupings.iter().any(|grouping| matches!(grouping, Grouping::GuessedDirectory | Grouping::GuessedFile));
    let how = match text::list(how, 6) {
        how if how.is_empty() => how,
        how => format!(", grouped by {how}{}", if is_guess { " (a guess; see --app-per)" } else { "" }),
    };
    let passed_over = match analysis.stats.passed_over {
        0 => String::new(),
        others => format!(
            " Passed over {} that {} no manifest.",
            count(others, "YAML document"),
            if others == 1 { "is" } else { "are" }
        ),
    };
    format!(
        "Checked {} from {} in {}{how}.{passed_over}",
        count(resources, "resource"),
        count(analysis.stats.files, "file"),
        count(analysis.applications.len(), "application")
    )
}

/// Reasons that are expected of a real repository are told together; a failure is told in full.
fn kind_of_reason(reason: &str) -> (bool, &str) {
    match reason {
        _ if reason.ends_with(" remote") => (true, "a chart or base is remote"),
        _ if reason.ends_with("another repository")
            || (reason.starts_with("the path") && reason.ends_with("this repository")) =>
        {
            (true, "a source is in another repository")
        }
        _ => (false, reason),
    }
}

/// A line of counts, and then one for each reason.
pub fn coverage(analysis: &Analysis) -> (String, Vec<String>) {
    let with =
        |state: Coverage| analysis.applications.iter().filter(|application| application.coverage == state).count();
    let line = match (with(Coverage::Full), with(Coverage::Partial), with(Coverage::None)) {
        (full, 0, 0) => format!("Coverage: {full} in full."),
        (full, partial, none) => format!("Coverage: {full} in full, {partial} in part, {none} not at all."),
    };
    let mut by_reason: BTreeMap<(bool, &str), Vec<&ApplicationSummary>> = BTreeMap::new();
    for application in &analysis.applications {
        for reason in &application.reasons {
            let sharing = by_reason.entry(kind_of_reason(reason)).or_default();
            sharing
                .extend(Some(application).filter(|_| sharing.last().is_none_or(|last| last.name != application.name)));
        }
    }
    let mut by_reason: Vec<_> = by_reason.into_iter().collect();
    by_reason.sort_by_key(|((is_expected, _), applications)| (!is_expected, std::cmp::Reverse(applications.len())));
    let describe = |((_, reason), applications): &((bool, &str), Vec<&ApplicationSummary>)| match &applications[..] {
        [only] => format!(
            "{}: {}",
            only.name,
            text::list(only.reasons.iter().filter(|own| kind_of_reason(own).1 == *reason), 3)
        ),
        several => format!("{}: {reason}", text::list(several.iter().map(|application| &application.name), 2)),
    };
    let mut reasons: Vec<String> = by_reason.iter().take(MAX_REASONS).map(describe).collect();
    reasons.extend(
        (by_reason.len() > MAX_REASONS)
            .then(|| format!("{} in `--format json`", count(by_reason.len() - MAX_REASONS, "more reason"))),
    );
    (line, reasons)
}

/// What was left out, and what the baseline no longer matches.
pub fn notices(analysis: &Analysis) -> Vec<String> {
    let stale =
        analysis.stale.iter().map(|entry| format!("{} on {} in {}", entry.rule, entry.resource, entry.application));
    let stale = (!analysis.stale.is_empty()).then(|| {
        format!(
            "No longer found, though the baseline holds it: {}. `--write-baseline` drops such entries.",
            text::list(stale, 5)
        )
    });
    analysis.stats.notices.iter().cloned().chain(stale).collect()
}

/// "2 problems with the input", if there are any.
pub fn errors(analysis: &Analysis) -> Option<String> {
    (!analysis.errors.is_empty()).then(|| format!("{} with the input", count(analysis.errors.len(), "problem")))
}

/// "1 error, 2 warnings", worst first; empty if there are none.
pub fn counts(severities: impl Iterator<Item = Severity> + Clone) -> Vec<(Severity, String)> {
    let number = |severity: Severity| severities.clone().filter(|own| *own == severity).count();
    [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|severity| number(*severity) > 0)
        .map(|severity| (severity, count(number(severity), severity.name())))
        .collect()
}

/// What the counts leave out, in brackets.
pub fn asides(analysis: &Analysis, shown: usize) -> String {
    let all = analysis.findings.len();
    let asides = [
        (all > shown).then(|| format!("{all} findings, merged by cause")),
        (analysis.suppressed > 0).then(|| format!("{} suppressed", analysis.suppressed)),
        (!analysis.known.is_empty()).then(|| format!("{} not new", analysis.known.len())),
    ];
    let asides: Vec<String> = asides.into_iter().flatten().collect();
    if asides.is_empty() { String::new() } else { format!(" ({})", asides.join("; ")) }
}
