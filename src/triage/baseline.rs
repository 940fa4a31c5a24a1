//! The file of findings that a team has taken note of, and does not want reported.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::former_names::FormerNames;
use crate::catalog::Severity;
use crate::config::read_validated;
use crate::finding::Finding;
use crate::span::{InputError, Location, SourceFile};
use crate::text::is_unprintable;
use crate::{limits, yaml};

const FORMAT_VERSION: u32 = 1;
const HEADING: &str = "# Findings that synclint knows and does not report. `--write-baseline` rewrites this file.";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    findings: Vec<BaselineEntry>,
    /// Its entries must not be shown, so none is listed as left over.
    #[serde(skip)]
    is_withheld: bool,
}

/// Only the fingerprint and the severity are matched. The rest is for whoever reviews the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BaselineEntry {
    pub application: String,
    pub resource: String,
    pub rule: String,
    severity: String,
    pub fingerprint: String,
}

impl BaselineEntry {
    pub fn severity(&self) -> Severity {
        let named = |severity: &Severity| severity.name() == self.severity;
        [Severity::Note, Severity::Warning].into_iter().find(named).unwrap_or(Severity::Error)
    }

    /// serde_yaml leaves some characters unescaped that our reader refuses, such as U+2028.
    fn to_yaml(&self) -> String {
        let is_odd = |character: char| is_unprintable(character) || character == '\u{feff}';
        match [&self.application, &self.resource, &self.rule].iter().any(|name| name.contains(is_odd)) {
            true => yaml::write(&serde_json::json!([self])),
            false => serde_yaml::to_string(&[self]).unwrap_or_default(),
        }
    }
}

impl Baseline {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let entry = |finding: &Finding| BaselineEntry {
            application: finding.application.clone(),
            resource: finding.resource.to_string(),
            rule: finding.rule.to_owned(),
            severity: finding.severity.name().to_owned(),
            fingerprint: finding.fingerprint(),
        };
        let mut findings: Vec<BaselineEntry> = findings.into_iter().map(entry).collect();
        findings.sort();
        Self { version: FORMAT_VERSION, findings, is_withheld: false }
    }

    /// Takes over the entries of `old` that were neither found again nor found to be gone, and counts them.
    pub fn carry_over(&mut self, old: &Self, gone: &[BaselineEntry]) -> usize {
        let settled: FxHashSet<&str> =
            self.findings.iter().chain(gone).map(|entry| entry.fingerprint.as_str()).collect();
        let unseen: Vec<BaselineEntry> =
            old.findings.iter().filter(|entry| !settled.contains(entry.fingerprint.as_str())).cloned().collect();
        self.findings.extend_from_slice(&unseen);
        self.findings.sort();
        unseen.len()
    }

    pub fn parse(file: &Arc<SourceFile>) -> Result<Self, InputError> {
        let (baseline, _) = read_validated::<Self>(file, FORMAT_VERSION)?;
        match baseline.version {
            0 => Err(InputError::at(Location::line(file, 1), "this is no baseline; write one with `--write-baseline`")),
            _ => Ok(Self { is_withheld: file.is_withheld(), ..baseline }),
        }
    }

    /// The text of the file. It is read back first: a baseline that no run can open is worse than none.
    pub fn to_yaml(&self) -> Result<String, String> {
        let mut text = format!("{HEADING}\nversion: {}\nfindings:", self.version);
        text += if self.findings.is_empty() { " []\n" } else { "\n" };
        for entry in &self.findings {
            text += &entry.to_yaml();
            if text.len() as u64 > limits::FILE_BYTES {
                return Err(format!("it would be past the limit of {} MiB for one file", limits::FILE_BYTES >> 20));
            }
        }
        let file = SourceFile::unnamed(text);
        match Self::parse(&file) {
            Ok(read) if read.findings == self.findings => Ok(file.text.clone()),
            Ok(_) => Err("it would not read back the same".to_owned()),
            Err(error) => Err(format!("it could not be read back: {}", error.message)),
        }
    }

    /// The findings that are new or have grown into errors, those that are known, and the entries left over.
    pub fn partition(&self, findings: Vec<Finding>) -> (Vec<Finding>, Vec<Finding>, Vec<BaselineEntry>) {
        let mut open: FxHashMap<&str, Vec<&BaselineEntry>> = FxHashMap::default();
        self.findings.iter().for_each(|entry| open.entry(&entry.fingerprint).or_default().push(entry));
        let (known, new) = findings.into_iter().partition(|finding| {
            let entry = open.get_mut(finding.fingerprint().as_str()).and_then(Vec::pop);
            entry.is_some_and(|entry| finding.severity <= entry.severity())
        });
        let mut stale: Vec<BaselineEntry> =
            open.into_values().flatten().filter(|_| !self.is_withheld).cloned().collect();
        stale.sort();
        (new, known, stale)
    }

    /// Takes out the new findings that it holds under a former name. One folder may have become several applications,
    /// so an entry serves any number of them.
    pub(super) fn take_renamed(
        &self,
        new: &mut Vec<Finding>,
        stale: &mut Vec<BaselineEntry>,
        former_names: &FormerNames<'_>,
    ) -> Vec<Finding> {
        let entries: FxHashMap<&str, &BaselineEntry> =
            self.findings.iter().map(|entry| (&*entry.fingerprint, entry)).collect();
        let mut used = FxHashSet::default();
        let is_known = |finding: &mut Finding| {
            let former = former_names.as_it_was(finding);
            let entry = former.iter().find_map(|former| entries.get(former.fingerprint().as_str()));
            used.extend(entry.map(|entry| &entry.fingerprint));
            entry.is_some_and(|entry| finding.severity <= entry.severity())
        };
        let known = new.extract_if(.., is_known).collect();
        stale.retain(|entry| !used.contains(&entry.fingerprint));
        known
    }
}
