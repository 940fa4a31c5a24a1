//! Markdown, for a pull request's comment or a job's summary.

use super::markup::{self, Piece};
use super::merge::{self, FindingGroup};
use super::{summary, without_workflow_commands};
use crate::analyze::Analysis;
use crate::text;

// GitHub refuses a comment above 65,536 characters.
const ROOM_FOR_FINDINGS: usize = 50_000;
const ROOM_FOR_PROBLEMS: usize = 7_000;
const ROOM_FOR_REMARKS: usize = 7_000;

/// Text that Markdown shows as it is: no markup, HTML, link, mention or reference to an issue.
fn inert(words: &str) -> String {
    let mut safe = String::new();
    for character in text::one_line(&text::shortened(words, 2000)).chars() {
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '@' => safe.push_str("@&#8203;"),
            '#' => safe.push_str("\\#&#8203;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '!' | '~' | '$' => safe.extend(['\\', character]),
            _ => safe.push(character),
        }
    }
    safe.replace("://", ":&#8203;//").replace("www.", "www&#8203;.")
}

fn prose(words: &str) -> String {
    let span = |piece: Piece| match piece {
        Piece::Code(code) if !code.contains('<') && !code.contains("##[") => {
            format!("`{}`", text::one_line(&text::shortened(&code, 300)))
        }
        Piece::Code(words) | Piece::Prose(words) => inert(&words),
    };
    markup::spans(words).into_iter().map(span).collect()
}

/// Prose for the start of a line, where it could open a list, a rule, or a quick action of GitLab's.
fn paragraph(words: &str) -> String {
    let mut line = prose(words.trim_start());
    let first = line.len() - line.trim_start_matches(|character: char| character.is_ascii_digit()).len();
    if line[first..].starts_with(['-', '+', '=', '/', ':', '.', ')']) {
        line.insert(first, '\\');
    }
    line
}

fn help(words: &str) -> String {
    let block = |piece: Piece| match piece {
        Piece::Code(code) => {
            let code = without_workflow_commands(&text::printable(&text::shortened(&code, 4000)));
            let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(3.max(longest_run + 1));
            format!("{fence}yaml\n{code}\n{fence}\n\n")
        }
        Piece::Prose(words) => format!("{}\n\n", paragraph(&words)),
    };
    markup::blocks(words).into_iter().map(block).collect()
}

fn entry(cause: &FindingGroup<'_>) -> String {
    let finding = cause.lead;
    format!(
        "### {}: {}\n\n`{}` · {} · at {} · in {}\n\n{}\n\n<details><summary>How to mend it</summary>\n\n\
         {}</details>\n\n{}",
        text::capitalized(finding.severity.name()),
        prose(&finding.title),
        finding.rule,
        finding.effect.meaning(),
        inert(&finding.location().to_string()),
        inert(&finding.application),
        paragraph(&finding.detail),
        help(&finding.help),
        cause.elsewhere().map(|elsewhere| format!("Also {}.\n\n", inert(&elsewhere))).unwrap_or_default()
    )
}

/// The first parts that fit in `room` bytes, and a count of the others.
fn fitted(parts: impl ExactSizeIterator<Item = String>, room: usize) -> String {
    let (all, mut text) = (parts.len(), String::new());
    for (shown, part) in parts.enumerate() {
        if text.len() + part.len() > room {
            return format!("{text}\n{} more left out, to fit in a comment.\n\n", all - shown);
        }
        text += &part;
    }
    text
}

pub fn render(analysis: &Analysis) -> String {
    let causes = merge::by_cause(&analysis.findings);
    let errors = summary::errors(analysis);
    let counts: Vec<String> = errors
        .into_iter()
        .chain(summary::counts(causes.iter().map(|cause| cause.lead.severity)).into_iter().map(|(_, words)| words))
        .collect();
    let errors = analysis.errors.iter().map(|error| format!("**Problem:** {}\n\n", prose(&error.to_string())));
    let (coverage, mut assumptions) = summary::coverage(analysis);
    assumptions.extend(summary::notices(analysis));
    format!(
        "## synclint: {}{}{}\n\n{}{}---\n\n{} {coverage}\n\n{}",
        if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") },
        summary::asides(analysis, causes.len()),
        summary::extent(analysis),
        fitted(errors, ROOM_FOR_PROBLEMS),
        fitted(causes.iter().map(entry), ROOM_FOR_FINDINGS),
        prose(&summary::checked(analysis)),
        fitted(assumptions.iter().map(|line| format!("- {}\n", paragraph(line))), ROOM_FOR_REMARKS)
    )
}
