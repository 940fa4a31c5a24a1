//! Checks what a set generates.
//!
//! Mirrors `validateGeneratedApplications` in `applicationset/controllers/applicationset_controller.go` of Argo CD
//! 3.6, and what the API server demands of a name.

use rustc_hash::FxHashMap;

use super::failure::{Failure, Failures, SetFault};
use super::substitution::Step;
use super::template::{ApplicationTemplate, Generated};
use crate::argo::json::text;
use crate::text::shortened;

const NAME: &[&str] = &["metadata", "name"];
/// The fields in which braces are never meant. In Helm's values they may be.
const LITERAL_FIELDS: [(&str, &[&str]); 5] = [
    ("name", NAME),
    ("project", &["spec", "project"]),
    ("server", &["spec", "destination", "server"]),
    ("cluster name", &["spec", "destination", "name"]),
    ("namespace", &["spec", "destination", "namespace"]),
];

/// The names that a set has given, and for each whether it was a guess.
#[derive(Default)]
pub(super) struct Names(FxHashMap<String, bool>);

fn is_subdomain(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

impl Names {
    /// Notes what is wrong with an Application, and tells whether it is worth following.
    pub fn admit(&mut self, generated: &Generated, template: &ApplicationTemplate<'_>, failures: &Failures) -> bool {
        let value = |path: &[&str]| text(path.iter().fold(&generated.application, |json, key| &json[key]));
        let report = |fault: SetFault, path: &[&str], is_guess: bool| {
            let location = template.node(&path.iter().copied().map(Step::Key).collect::<Vec<_>>()).location();
            failures.add(Failure::invalid(fault, location, generated.element.clone()).doubted(is_guess));
        };
        for (field, path) in LITERAL_FIELDS {
            if value(path).contains("{{") || value(path).contains("<no value>") {
                report(SetFault::Unfilled(field, shortened(value(path), 100).into_owned()), path, generated.is_guess);
                return false;
            }
        }
        let name = value(NAME);
        let shown = || shortened(name, 100).into_owned();
        if name.is_empty() {
            report(SetFault::EmptyName, NAME, generated.is_guess);
            return false;
        }
        if let Some(was_guess) = self.0.get(name) {
            report(SetFault::RepeatedName(shown()), NAME, generated.is_guess || *was_guess);
            return false;
        }
        // Another tool fills in `${NAME}` or `<NAME>` before Argo CD sees it.
        if !is_subdomain(name) && !name.contains(['$', '<']) {
            report(SetFault::InvalidName(shown()), NAME, generated.is_guess);
        }
        self.0.insert(name.to_owned(), generated.is_guess);
        true
    }
}
