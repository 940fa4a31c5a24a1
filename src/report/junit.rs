//! JUnit XML: a suite for each application, and a case for each finding.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::PROBLEM_ID;
use super::markup::escaped;
use crate::analyze::Analysis;
use crate::catalog::Severity;
use crate::fleet::Coverage;

struct Case {
    name: String,
    /// The element, its message and its text; `None` for a case that passes.
    outcome: Option<(&'static str, String, String)>,
}

fn attributes<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let with = |element: &str| {
        cases.clone().filter(|case| case.outcome.as_ref().is_some_and(|(own, ..)| *own == element)).count()
    };
    format!(
        r#"tests="{}" failures="{}" errors="{}" skipped="{}""#,
        cases.clone().count(),
        with("failure"),
        with("error"),
        with("skipped")
    )
}

pub fn render(analysis: &Analysis) -> String {
    let mut suites: BTreeMap<&str, Vec<Case>> = BTreeMap::new();
    for error in &analysis.errors {
        suites.entry("synclint").or_default().push(Case {
            name: PROBLEM_ID.to_owned(),
            outcome: Some(("error", error.message.clone(), error.to_string())),
        });
    }
    for finding in &analysis.findings {
        let words =
            format!("{}: {}: {}\n{}", finding.location(), finding.severity.name(), finding.message(), finding.help);
        let element = if finding.severity == Severity::Note { "skipped" } else { "failure" };
        suites.entry(&finding.application).or_default().push(Case {
            name: format!("{} {}", finding.rule, finding.resource),
            outcome: Some((element, finding.title.clone(), words)),
        });
    }
    for application in &analysis.applications {
        let unchecked = (application.coverage == Coverage::None)
            .then(|| ("skipped", application.reasons().join("; "), String::new()));
        suites.entry(&application.name).or_insert_with(|| vec![Case { name: "sync".to_owned(), outcome: unchecked }]);
    }

    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"synclint\" {}>\n",
        attributes(suites.values().flatten())
    );
    let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
    for (suite, cases) in &suites {
        xml += &format!("  <testsuite name=\"{}\" {}>\n", escaped(suite), attributes(cases.iter()));
        for Case { name, outcome } in cases {
            // Of tests with one name, GitLab counts only the first.
            let name = format!("{name} in {suite}");
            let seen = repeats.entry(name.clone()).and_modify(|seen| *seen += 1).or_insert(1);
            let name = if *seen == 1 { name } else { format!("{name} ({seen})") };
            let inner = outcome.as_ref().map(|(element, message, words)| {
                format!("<{element} message=\"{}\">{}</{element}>", escaped(message), escaped(words))
            });
            xml += &format!(
                "    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                escaped(suite),
                escaped(&name),
                inner.unwrap_or_default()
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
