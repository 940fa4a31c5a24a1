//! The top of the page: the verdict, the summary by effect and application, and the filters.

use std::collections::{BTreeMap, BTreeSet};

use super::audit::{Audit, Verdict};
use super::{plain, prose, table};
use crate::catalog::Severity;
use crate::finding::{Effect, Finding};
use crate::fleet::Coverage;
use crate::report::summary;
use crate::text::{self, count};

const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Note];
const MAX_NAMED: usize = 6;

fn with(audit: &Audit<'_>, verdict: Verdict) -> usize {
    audit.applications.iter().filter(|application| application.verdict() == verdict).count()
}

fn headline(audit: &Audit<'_>) -> String {
    let [stops, may_stop, unhealthy, succeeds, _] = Verdict::ALL.map(|verdict| with(audit, verdict));
    let share = |some: usize| match audit.applications.len() {
        1 => "The application".to_owned(),
        all => format!("{some} of {all} applications"),
    };
    match (stops, may_stop, unhealthy, succeeds) {
        (1.., ..) => format!("{} will hang or fail on a first sync", share(stops)),
        (_, 1.., ..) => format!("{} may hang or fail on a first sync", share(may_stop)),
        (_, _, 1.., _) => format!("{} will sync, but may not turn Healthy", share(unhealthy)),
        (.., 1..) => "Nothing was found that stops a sync".to_owned(),
        _ => "No application could be checked".to_owned(),
    }
}

pub fn opening(audit: &Audit<'_>) -> String {
    let analysis = audit.analysis;
    let counts = summary::counts(analysis.findings.iter().map(|finding| finding.severity));
    let found = match text::list(counts.iter().map(|(_, words)| words), 3) {
        none if none.is_empty() => "No findings".to_owned(),
        some => format!("Found {some}"),
    };
    let unseen = analysis.applications.iter().filter(|application| application.coverage != Coverage::Full).count();
    let gaps = [
        summary::errors(analysis),
        (unseen > 0).then(|| format!("{} not checked in full", count(unseen, "application"))),
    ];
    let caveat = match text::list(gaps.into_iter().flatten(), 2) {
        none if none.is_empty() => none,
        gaps => format!(
            r##"<p class="caveat warning">This audit is incomplete: {gaps}. See <a href="#coverage">Coverage</a>.</p>"##
        ),
    };
    let tile = |verdict: Verdict| {
        let number = with(audit, verdict);
        let words = format!("<b>{number}</b> {}", verdict.meaning());
        match number {
            0 => format!(r#"<div class="tile quiet">{words}</div>"#),
            _ => format!(
                r##"<a class="tile {}" href="#applications" data-choose="verdict-{}">{words}</a>"##,
                verdict.tone(),
                verdict as usize
            ),
        }
    };
    format!(
        "<header><h1>{}</h1><p>{found}{}. {}</p>{caveat}<div class=\"tiles\">{}</div></header>\n",
        headline(audit),
        summary::asides(analysis, analysis.findings.len()),
        prose(&summary::checked(analysis)),
        Verdict::ALL.map(tile).concat()
    )
}

fn severity_cells(findings: &[&Finding]) -> [String; 3] {
    SEVERITIES.map(|severity| match findings.iter().filter(|finding| finding.severity == severity).count() {
        0 => r#"<span class="dim">0</span>"#.to_owned(),
        number => format!(r#"<b class="{}">{number}</b>"#, severity.name()),
    })
}

fn by_effect<'a>(audit: &Audit<'a>) -> BTreeMap<Effect, Vec<&'a Finding>> {
    let mut effects: BTreeMap<Effect, Vec<&Finding>> = BTreeMap::new();
    audit.analysis.findings.iter().for_each(|finding| effects.entry(finding.effect).or_default().push(finding));
    effects
}

pub fn summary(audit: &Audit<'_>) -> String {
    if audit.analysis.findings.is_empty() {
        return "<p>There is no finding to sum up.</p>".to_owned();
    }
    let effects = by_effect(audit).into_iter().map(|(effect, findings)| {
        let applications: BTreeSet<&str> = findings.iter().map(|finding| finding.application.as_str()).collect();
        let link = format!(r##"<a href="#findings" data-choose="{}">{}</a>"##, effect.name(), effect.meaning());
        [link, applications.len().to_string()].into_iter().chain(severity_cells(&findings)).collect()
    });
    let worst = audit.applications.iter().filter(|application| !application.findings.is_empty()).take(MAX_NAMED);
    let worst = worst.map(|application| {
        let cells = [audit.application_link(&application.summary.name), application.badge()];
        cells.into_iter().chain(severity_cells(&application.findings)).collect()
    });
    format!(
        "<p class=\"dim\">An error rests on known facts. A warning rests on a fact that is not known, or is a risk. \
         A note is advice.</p>\n<h3>By effect</h3>{}<h3>Applications to look at first</h3>{}",
        table(&["What happens", "#Applications", "#Errors", "#Warnings", "#Notes"], effects),
        table(&["Application", "First sync", "#Errors", "#Warnings", "#Notes"], worst)
    )
}

fn select<V: AsRef<str>, W: ToString>(label: &str, options: impl IntoIterator<Item = (V, W)>) -> String {
    let option = |(value, words): (V, W)| format!(r#"<option value="{}">{}</option>"#, value.as_ref(), plain(words));
    format!(
        r#"<label>{label}<select name="{}"><option value="">All</option>{}</select></label>"#,
        label.to_lowercase(),
        options.into_iter().map(option).collect::<String>()
    )
}

/// Hidden until the script runs.
pub fn filters(audit: &Audit<'_>) -> String {
    let rules: BTreeSet<&str> = audit.analysis.findings.iter().map(|finding| finding.rule).collect();
    let names: BTreeMap<&str, usize> =
        audit.applications.iter().map(|own| own.summary.name.as_str()).zip(0..).collect();
    let selects = [
        select("Severity", SEVERITIES.map(|severity| (severity.name(), text::capitalized(severity.name())))),
        select("Effect", by_effect(audit).into_keys().map(|effect| (effect.name(), effect.meaning()))),
        select("Rule", rules.into_iter().map(|rule| (rule, rule))),
        select("Application", names.into_iter().map(|(name, index)| (format!("app-{index}"), name))),
        select("Outcome", Verdict::ALL.map(|verdict| (format!("verdict-{}", verdict as usize), verdict.meaning()))),
    ];
    format!(
        "<form id=\"filters\" role=\"search\" aria-label=\"Filter findings and applications\" autocomplete=\"off\" \
         hidden=\"\"><label>Search<input type=\"search\" name=\"search\" placeholder=\"Press / to search\" \
         aria-keyshortcuts=\"/\"/></label>{}<button type=\"button\" name=\"clear\">Clear</button></form>",
        selects.concat()
    )
}
