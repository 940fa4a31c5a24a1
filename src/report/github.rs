//! Workflow commands, which GitHub Actions shows as annotations.

use super::{PROBLEM_ID, summary};
use crate::analyze::Analysis;
use crate::catalog::Severity;
use crate::span::Location;
use crate::text;

/// The runner obeys `::` at the start of a line and `##[` anywhere, in whatever a step prints.
pub fn without_workflow_commands(text: &str) -> String {
    let line =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.to_owned() };
    text.replace("##[", "## [").split_inclusive(['\n', '\r']).map(line).collect()
}

fn message(words: &str) -> String {
    text::printable(words).replace("##[", "## [").replace('%', "%25").replace('\n', "%0A")
}

fn property(words: &str) -> String {
    message(words).replace(':', "%3A").replace(',', "%2C")
}

fn command(severity: Severity, title: &str, location: Option<&Location>, words: &str) -> String {
    let level = if severity == Severity::Note { "notice" } else { severity.name() };
    let place = location.map(|location| {
        let (start, end) = (location.start(), location.end());
        let columns = if start.line == end.line {
            format!(",col={},endColumn={}", start.column, end.column)
        } else {
            String::new()
        };
        format!("file={},line={},endLine={}{columns},", property(&location.file.path), start.line, end.line)
    });
    // The log shows only the message, so it repeats the place.
    let words = location.map_or_else(|| words.to_owned(), |location| format!("{location}: {words}"));
    format!(
        "::{level} {}title={}::{}\n",
        place.unwrap_or_default(),
        property(&format!("synclint ({title})")),
        message(&text::shortened(&words, 4000))
    )
}

pub fn render(analysis: &Analysis) -> String {
    // Only ten of each level are shown.
    let findings = super::worst_first(&analysis.findings);
    let errors = analysis
        .errors
        .iter()
        .map(|error| command(Severity::Error, PROBLEM_ID, error.location.as_ref(), &error.message));
    let commands = findings.iter().map(|finding| {
        command(
            finding.severity,
            finding.rule,
            Some(finding.location()),
            &format!("{}\n{}", super::full_message(finding), finding.help),
        )
    });
    let total = format!(
        "synclint: {}{}. {}\n",
        text::count(findings.len(), "finding"),
        summary::asides(analysis, findings.len()),
        summary::coverage(analysis).0
    );
    errors.chain(commands).chain([total]).collect()
}
