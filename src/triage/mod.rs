//! Which findings are reported, how severely, and in what order.

pub mod baseline;
mod former_names;
mod index;
pub mod suppression;

use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::baseline::{Baseline, BaselineEntry};
pub use self::former_names::FormerNames;
use self::index::Index;
use self::suppression::{Scope, Suppression};
use crate::catalog::{self, Severity};
use crate::config::{Level, Settings};
use crate::finding::Finding;
use crate::span::Location;

/// A finding, with where its resource is defined: a comment there covers it too.
#[derive(Clone)]
pub struct RawFinding {
    pub finding: Finding,
    pub resource_location: Option<Location>,
}

impl RawFinding {
    /// Where a comment or a path covers it.
    fn places(&self) -> impl Iterator<Item = &Location> + Clone {
        std::iter::once(self.finding.location()).chain(&self.resource_location).chain(&self.finding.written_at)
    }

    /// An object that is fetched takes no annotation of the user's, so one on its Application covers it.
    fn is_fetched(&self) -> bool {
        self.finding.written_at.as_ref().is_some_and(|place| place.file.fetched_path().is_some())
    }
}

#[derive(Default)]
pub struct Triaged {
    pub findings: Vec<Finding>,
    pub suppressed: usize,
    /// Those that the baseline holds.
    pub known: Vec<Finding>,
    /// Entries of the baseline that match nothing any more.
    pub stale: Vec<BaselineEntry>,
}

pub struct Triage<'a> {
    pub settings: &'a Settings,
    pub baseline: Option<&'a Baseline>,
    pub today: Date,
    /// Only a part of the project was checked, so what the settings hold may match elsewhere.
    pub is_partial_run: bool,
}

impl Triage<'_> {
    pub fn run(
        &self,
        found: impl Iterator<Item = RawFinding>,
        mut suppressions: Vec<Suppression>,
        former_names: &FormerNames<'_>,
    ) -> Triaged {
        suppressions.extend(self.settings.suppressions.iter().filter_map(Suppression::from_settings));
        let index = Index::of(suppressions.iter().filter(|suppression| !suppression.has_expired(self.today)));

        let names_applications = self.settings.suppressions.iter().any(|entry| entry.application.is_some());
        let mut triaged = Triaged::default();
        let (mut findings, mut used) = (Vec::new(), FxHashSet::default());
        for raw in found {
            let mut covering = index.covering(&raw);
            if names_applications {
                for finding in former_names.as_it_was(&raw.finding) {
                    covering.extend(index.covering(&RawFinding { finding, ..raw.clone() }));
                }
            }
            match covering.is_empty() {
                true => findings.push(raw.finding),
                false => triaged.suppressed += usize::from(self.settings.reports(raw.finding.rule)),
            }
            used.extend(covering);
        }
        // One comment in a base is met once for each overlay.
        let mut settled: FxHashSet<_> =
            used.into_iter().flat_map(|group| index.members(group)).map(|suppression| suppression.identity()).collect();
        for suppression in suppressions.iter().filter(|suppression| !suppression.is_lent) {
            let may_match_elsewhere = (self.is_partial_run
                && matches!(suppression.scope, Scope::Settings(_))
                && !suppression.has_expired(self.today))
                || suppression.rules.iter().all(|rule| catalog::is_about_change(rule));
            if settled.insert(suppression.identity()) && !may_match_elsewhere {
                findings.push_mut(suppression.unused(self.today)).redact();
            }
        }

        for finding in &mut findings {
            finding.severity = match self.settings.level(finding.rule) {
                Some(Level::Error) => Severity::Error,
                Some(Level::Warning) => Severity::Warning,
                Some(Level::Note) => Severity::Note,
                Some(Level::Off) | None => finding.severity,
            };
        }
        sort(&mut findings);
        if let Some(baseline) = self.baseline {
            (findings, triaged.known, triaged.stale) = baseline.partition(findings);
            triaged.known.extend(baseline.take_renamed(&mut findings, &mut triaged.stale, former_names));
        }
        let least = self.settings.min_severity.unwrap_or_default();
        let is_wanted = |rule: &str, severity: Severity| self.settings.reports(rule) && least.shows(severity);
        findings.retain(|finding| is_wanted(finding.rule, finding.severity));
        triaged.known.retain(|finding| is_wanted(finding.rule, finding.severity));
        triaged
            .stale
            .retain(|entry| is_wanted(&entry.rule, entry.severity()) && !catalog::is_about_change(&entry.rule));
        Triaged { findings, ..triaged }
    }
}

pub fn sort(findings: &mut [Finding]) {
    fn key(finding: &Finding) -> impl Ord + '_ {
        (finding.location(), finding.rule, &finding.application, &finding.resource, &finding.subject)
    }
    findings.par_sort_by(|one, other| key(one).cmp(&key(other)));
}
