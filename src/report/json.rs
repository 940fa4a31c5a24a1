//! `--format json`. Scripts depend on these names: fields may be added, never changed.

use serde::Serialize;

use crate::analyze::Analysis;
use crate::catalog::Severity;
use crate::finding::Finding;
use crate::fleet::Deployment;
use crate::manifest::ResourceName;
use crate::span::Location;
use crate::triage::baseline::BaselineEntry;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    version: u32,
    findings: Vec<WireFinding<'a>>,
    errors: Vec<WireError<'a>>,
    coverage: Vec<WireCoverage<'a>>,
    notices: &'a [String],
    kinds_without_schema: &'a [String],
    stale_baseline: &'a [BaselineEntry],
    summary: Summary,
}

#[derive(Serialize)]
pub(super) struct WireFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    effect: &'a str,
    title: &'a str,
    message: String,
    help: &'a str,
    fingerprint: String,
    application: &'a str,
    resource: WireResource<'a>,
    location: WireLocation<'a>,
    related: Vec<WireRelated<'a>>,
    fix: Option<WireFix<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireResource<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireLocation<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    approximate: bool,
}

#[derive(Serialize)]
struct WireRelated<'a> {
    message: &'a str,
    resource: Option<WireResource<'a>>,
    location: WireLocation<'a>,
}

#[derive(Serialize)]
struct WireFix<'a> {
    title: &'a str,
    safe: bool,
}

#[derive(Serialize)]
pub(super) struct WireError<'a> {
    message: &'a str,
    location: Option<WireLocation<'a>>,
}

#[derive(Serialize)]
pub(super) struct WireCoverage<'a> {
    application: &'a str,
    state: &'a str,
    reason: Option<String>,
    /// Only where no Application does.
    #[serde(skip_serializing_if = "Option::is_none")]
    deployed: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    files: usize,
    resources: usize,
    applications: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
    suppressed: usize,
    known: usize,
    passed_over: usize,
}

impl<'a> From<&'a ResourceName> for WireResource<'a> {
    fn from(name: &'a ResourceName) -> Self {
        Self {
            api_version: &name.api_version,
            kind: &name.kind,
            namespace: name.namespace.as_deref(),
            name: &name.name,
        }
    }
}

impl<'a> From<&'a Location> for WireLocation<'a> {
    fn from(location: &'a Location) -> Self {
        let (start, end) = (location.start(), location.end());
        Self {
            path: &location.file.path,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            approximate: location.approximate,
        }
    }
}

impl<'a> From<&'a Finding> for WireFinding<'a> {
    fn from(finding: &'a Finding) -> Self {
        Self {
            rule: finding.rule,
            severity: finding.severity.name(),
            effect: finding.effect.name(),
            title: &finding.title,
            message: finding.message(),
            help: &finding.help,
            fingerprint: finding.fingerprint(),
            application: &finding.application,
            resource: (&finding.resource).into(),
            location: finding.location().into(),
            related: finding
                .related
                .iter()
                .map(|label| WireRelated {
                    message: &label.message,
                    resource: label.resource.as_ref().map(Into::into),
                    location: (&label.location).into(),
                })
                .collect(),
            fix: finding.fix.as_ref().map(|fix| WireFix { title: &fix.title, safe: fix.safe }),
        }
    }
}

pub(super) fn errors(analysis: &Analysis) -> Vec<WireError<'_>> {
    analysis
        .errors
        .iter()
        .map(|error| WireError { message: &error.message, location: error.location.as_ref().map(Into::into) })
        .collect()
}

pub(super) fn coverage(analysis: &Analysis) -> Vec<WireCoverage<'_>> {
    let reason = |reasons: &[String]| (!reasons.is_empty()).then(|| reasons.join("; "));
    analysis
        .applications
        .iter()
        .map(|application| WireCoverage {
            application: &application.name,
            state: application.coverage.name(),
            reason: reason(&application.reasons()),
            deployed: (application.deployment != Deployment::ByArgoCd).then_some(false),
        })
        .collect()
}

pub fn render(analysis: &Analysis) -> String {
    let with = |severity: Severity| analysis.findings.iter().filter(|finding| finding.severity == severity).count();
    super::pretty_json(&Report {
        version: 1,
        findings: analysis.findings.iter().map(Into::into).collect(),
        errors: errors(analysis),
        coverage: coverage(analysis),
        notices: &analysis.stats.notices,
        kinds_without_schema: &analysis.without_schema,
        stale_baseline: &analysis.stale,
        summary: Summary {
            files: analysis.stats.files,
            resources: analysis.applications.iter().map(|application| application.resources).sum(),
            applications: analysis.applications.len(),
            errors: with(Severity::Error),
            warnings: with(Severity::Warning),
            notes: with(Severity::Note),
            suppressed: analysis.suppressed,
            known: analysis.known.len(),
            passed_over: analysis.stats.passed_over,
        },
    })
}
