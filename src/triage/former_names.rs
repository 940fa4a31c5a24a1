//! Findings as they were when their application had another name, which is how stored files may know them.

use rustc_hash::FxHashMap;

use crate::finding::Finding;
use crate::fleet::{Application, FormerName};

/// By the name that an application has now.
pub struct FormerNames<'a>(FxHashMap<&'a str, &'a [FormerName]>);

impl<'a> FormerNames<'a> {
    pub fn of(applications: &'a [Application]) -> Self {
        let renamed = applications.iter().filter(|application| !application.former_names.is_empty());
        Self(renamed.map(|application| (application.name.as_str(), &application.former_names[..])).collect())
    }

    /// A chart without an Application was rendered with another release, and into the namespace `default`.
    pub(super) fn as_it_was(&self, finding: &Finding) -> Vec<Finding> {
        let mut findings = Vec::new();
        for FormerName { name, release } in self.0.get(finding.application.as_str()).copied().unwrap_or_default() {
            let renamed = Finding { application: name.clone(), ..finding.clone() };
            if let Some((now, then)) = release {
                let mut released = Finding { subject: finding.subject.replace(now, then), ..renamed.clone() };
                released.resource.name = finding.resource.name.replace(now, then);
                for mut moved in [released.clone(), renamed.clone()] {
                    moved.resource.namespace = moved.resource.namespace.map(|_| "default".to_owned());
                    findings.push(moved);
                }
                findings.push(released);
            }
            findings.push(renamed);
        }
        findings
    }
}
