//! Markdown, for a pull request's comment or a job's summary.

use super::markup::{self, Piece};
use super::merge::{self, FindingGroup};
use super::plan::{unknowns, update};
use super::{summary, without_workflow_commands};
use crate::analyze::Analysis;
use crate::catalog::Severity;
use crate::finding::{Effect, Finding};
use crate::forecast::Forecast;
use crate::forecast::changes::{Change, Update};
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

fn fenced(language: &str, code: &str) -> String {
    let code = without_workflow_commands(&text::printable(&text::shortened(code, 4000)));
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}{language}\n{code}\n{fence}\n\n")
}

fn help(words: &str) -> String {
    let block = |piece: Piece| match piece {
        Piece::Code(code) => fenced("yaml", &code),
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

/// The first thing that a reviewer reads. Green is said only of what was read.
fn verdict(analysis: &Analysis) -> &'static str {
    let touched = update::touched(analysis);
    let has = |test: &dyn Fn(&Finding) -> bool| analysis.findings.iter().any(test);
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    match analysis.errors.is_empty() {
        _ if has(&|finding| is_error(finding) && finding.effect == Effect::DataLoss) => "❌ This merge deletes data",
        _ if has(&is_error) => "❌ This merge breaks a sync",
        false => "❌ This merge could not be checked",
        _ if has(&|finding| finding.severity == Severity::Warning) => "⚠️ This merge needs a look",
        _ if touched.iter().any(|(forecast, _)| forecast.stop.is_some()) => "⚠️ This merge may meet an older fault",
        _ if touched.iter().any(|(_, update)| update.is_partial) || analysis.has_unread_changes => {
            "❔ Nothing found, but a part of this merge was not read"
        }
        _ if touched.is_empty() => "✅ This merge changes no application",
        _ => "✅ Nothing stands in the way of this merge",
    }
}

/// Its diffs take at most `room` bytes.
fn application(forecast: &Forecast, update: &Update, room: usize) -> String {
    let change = |change: &Change| {
        let heading = format!(
            "`{}` **{}**: {}\n\n",
            update::sign(change.action),
            inert(&change.resource.to_string()),
            inert(&update::effects(change))
        );
        heading + &if change.diff.is_empty() { String::new() } else { fenced("diff", change.diff.trim_end()) }
    };
    let hooks = text::list(update.hooks.iter().map(|(hook, phase)| format!("{hook} ({phase})")), 10);
    let unknowns = unknowns(forecast, false).into_iter().map(|line| format!("Not certain: {}.\n\n", prose(&line)));
    format!(
        "<details><summary><b>{}</b> {}: {}</summary>\n\n{}{}{}</details>\n\n",
        text::one_line(&text::shortened(&forecast.application, 200))
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('@', "@&#8203;")
            .replace('#', "#&#8203;")
            .replace("://", ":&#8203;//"),
        update::ending(forecast, update),
        update::counts(update.changes.iter()),
        fitted(update.changes.iter().map(change), room),
        if hooks.is_empty() { hooks } else { format!("Hooks that run: {}.\n\n", inert(&hooks)) },
        unknowns.collect::<String>(),
    )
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
    let counts = if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
    let counts = counts + &summary::asides(analysis, causes.len()) + &summary::extent(analysis);
    let (heading, room) = match &analysis.since {
        Some(revision) => {
            let (verdict, totals, counts) = (verdict(analysis), update::totals(analysis), text::capitalized(&counts));
            (
                format!("## {verdict}\n\n{totals} {counts}. What {} holds is taken to be live.", inert(revision)),
                ROOM_FOR_FINDINGS / 2,
            )
        }
        None => (format!("## synclint: {counts}"), ROOM_FOR_FINDINGS),
    };
    let findings = fitted(causes.iter().map(entry), room);
    let (touched, room) = (update::touched(analysis), ROOM_FOR_FINDINGS.saturating_sub(findings.len()));
    let each = (room / touched.len().max(1)).saturating_sub(500);
    let applications = fitted(touched.iter().map(|(forecast, update)| application(forecast, update, each)), room);
    format!(
        "{heading}\n\n{}{findings}{}{applications}---\n\n{} {coverage}\n\n{}",
        fitted(errors, ROOM_FOR_PROBLEMS),
        if touched.is_empty() { "" } else { "### Applications\n\n" },
        prose(&summary::checked(analysis)),
        fitted(assumptions.iter().map(|line| format!("- {}\n", paragraph(line))), ROOM_FOR_REMARKS)
    )
}
