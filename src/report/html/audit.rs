//! The analysis arranged for the page: applications with their verdicts, worst first, and anchors.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{badge, plain, sentence};
use crate::analyze::{Analysis, ApplicationSummary};
use crate::catalog::Severity;
use crate::finding::Finding;
use crate::fleet::Coverage;
use crate::forecast::Forecast;
use crate::health::Health;
use crate::report::merge::{self, FindingGroup};
use crate::sync::OperationPhase;

/// How an application's first sync ends, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Stops,
    MayStop,
    Unhealthy,
    Succeeds,
    Unchecked,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Stops, Self::MayStop, Self::Unhealthy, Self::Succeeds, Self::Unchecked];

    pub fn tone(self) -> &'static str {
        ["error", "warning", "note", "good", "quiet"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        ["Will hang or fail", "May hang or fail", "Sync, but not Healthy", "Expected to sync", "Not checked"]
            [self as usize]
    }
}

pub struct Application<'a> {
    pub summary: &'a ApplicationSummary,
    pub forecast: Option<&'a Forecast>,
    pub findings: Vec<&'a Finding>,
}

impl Application<'_> {
    pub fn verdict(&self) -> Verdict {
        match self.forecast {
            _ if self.summary.coverage == Coverage::None => Verdict::Unchecked,
            Some(Forecast { stop: Some(stop), .. }) => {
                let is_sure = stop.findings.iter().any(|finding| finding.severity == Severity::Error);
                if is_sure { Verdict::Stops } else { Verdict::MayStop }
            }
            Some(forecast) if forecast.health > Health::Healthy => Verdict::Unhealthy,
            _ => Verdict::Succeeds,
        }
    }

    pub fn badge(&self) -> String {
        let hangs = self.forecast.is_some_and(|forecast| forecast.operation == OperationPhase::Running);
        let words = match (self.verdict(), hangs) {
            (Verdict::Stops, true) => "Hangs",
            (Verdict::Stops, false) => "Fails",
            (Verdict::MayStop, true) => "May hang",
            (Verdict::MayStop, false) => "May fail",
            (Verdict::Unhealthy, _) => "Not Healthy",
            (Verdict::Succeeds, _) if self.summary.coverage == Coverage::Partial => {
                return badge("quiet", "Seen in part");
            }
            (Verdict::Succeeds, _) => "Syncs",
            (Verdict::Unchecked, _) => "Not checked",
        };
        badge(self.verdict().tone(), words)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// Anchors are `app-N` and `cause-N` by position, so that no name of the user's becomes an id.
pub struct Audit<'a> {
    pub analysis: &'a Analysis,
    pub applications: Vec<Application<'a>>,
    pub causes: Vec<FindingGroup<'a>>,
    application_index: FxHashMap<&'a str, usize>,
    cause_index: FxHashMap<String, usize>,
}

impl<'a> Audit<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let forecasts: FxHashMap<&str, &Forecast> =
            analysis.forecasts.iter().map(|forecast| (forecast.application.as_str(), &**forecast)).collect();
        let mut findings: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
        analysis.findings.iter().for_each(|finding| findings.entry(&finding.application).or_default().push(finding));
        let application = |summary: &'a ApplicationSummary| {
            let mut findings = findings.remove(summary.name.as_str()).unwrap_or_default();
            findings.sort_by_key(|finding| Reverse(finding.severity));
            Application { summary, forecast: forecasts.get(summary.name.as_str()).copied(), findings }
        };
        let mut applications: Vec<Application<'a>> = analysis.applications.iter().map(application).collect();
        applications.sort_by_cached_key(|application| {
            let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|own| application.count(own));
            (application.verdict(), Reverse(counts))
        });
        let causes = merge::by_cause(&analysis.findings);
        Self {
            analysis,
            application_index: applications.iter().map(|own| own.summary.name.as_str()).zip(0..).collect(),
            cause_index: (causes.iter().enumerate())
                .flat_map(|(index, cause)| cause.findings().map(move |finding| (finding.fingerprint(), index)))
                .collect(),
            applications,
            causes,
        }
    }

    pub fn application_link(&self, name: &str) -> String {
        match self.application_index.get(name) {
            Some(index) => format!(r##"<a href="#app-{index}">{}</a>"##, plain(name)),
            None => plain(name),
        }
    }

    /// `None` for a finding that is suppressed, known already or not selected.
    pub fn finding_link(&self, finding: &Finding) -> Option<String> {
        let index = self.cause_index.get(&finding.fingerprint())?;
        Some(format!(r##"<a href="#cause-{index}">{}</a>"##, sentence(&finding.title)))
    }

    /// The filters' values that select an application.
    pub fn application_facets(&self, name: &str) -> String {
        let facets = |index: &usize| format!("app-{index} verdict-{}", self.applications[*index].verdict() as usize);
        self.application_index.get(name).map(facets).unwrap_or_default()
    }

    /// A group of values for each finding. An entry is shown if one group holds all that is chosen.
    pub fn facets(&self, findings: impl Iterator<Item = &'a Finding>) -> String {
        let group = |finding: &Finding| {
            let application = self.application_facets(&finding.application);
            format!("{} {} {} {application}", finding.severity.name(), finding.effect.name(), finding.rule)
        };
        Vec::from_iter(findings.map(group).collect::<BTreeSet<_>>()).join(",")
    }
}
