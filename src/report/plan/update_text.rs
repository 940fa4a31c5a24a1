//! What a change does to each application, for a terminal.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::timeline::{extent, fitted, verdicts};
use super::update::{course, effects, sign, totals, touched};
use crate::analyze::Analysis;
use crate::catalog::Severity;
use crate::finding::Finding;
use crate::fleet::Course;
use crate::forecast::Forecast;
use crate::forecast::changes::{Action, Change, FieldChange, Update};
use crate::report::{Style, tag};
use crate::text::{self, count};

const MAX_CHANGES: usize = 20;
const MAX_FIELDS: usize = 5;
const MAX_FINDINGS: usize = 5;
const NAME_COLUMN: usize = 46;

pub fn render(analysis: &Analysis, in_full: bool, style: Style) -> String {
    let mut findings: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
    for finding in analysis.findings.iter().filter(|finding| finding.severity > Severity::Note) {
        findings.entry(&finding.application).or_default().push(finding);
    }
    let mut report = String::new();
    for (forecast, update) in touched(analysis) {
        let own = findings.remove(forecast.application.as_str()).unwrap_or_default();
        report += &(application(forecast, update, own, in_full, style) + "\n");
    }
    // A change in one application can break another.
    for forecast in &analysis.forecasts {
        if let Some(own) = findings.remove(forecast.application.as_str()) {
            report += &format!(
                "{} {}\n{}\n",
                style.bold(&forecast.application),
                style.dim("(unchanged)"),
                listed(own, in_full, style)
            );
        }
    }
    let revision = analysis.since.as_deref().unwrap_or_default();
    report += &extent(analysis, style);
    report += &style.block("", 0, &format!("What {revision} holds is taken to be live."));
    report + &style.bold("Plan: ") + &totals(analysis) + "\n"
}

fn application<'a>(
    forecast: &'a Forecast,
    update: &Update,
    mut findings: Vec<&'a Finding>,
    in_full: bool,
    style: Style,
) -> String {
    let mut text = format!("{} {}\n", style.bold(&forecast.application), style.dim(&format!("({})", course(update))));
    let mut changes: Vec<&Change> = update.changes.iter().collect();
    if !in_full && changes.len() > MAX_CHANGES {
        changes.sort_by_key(|change| (!matches!(change.action, Action::Prune | Action::Replace), !change.restarts));
        changes.truncate(MAX_CHANGES);
    }
    text.extend(changes.iter().map(|own| change(own, in_full, style)));
    if changes.len() < update.changes.len() {
        text += &format!(
            "    {}\n",
            style.dim(&format!("{} (see --full)", count(update.changes.len() - changes.len(), "more object")))
        );
    }
    // An old finding is not reported, but may be what stops this sync.
    let stopping = forecast.stop.iter().flat_map(|stop| &stop.findings);
    let is_told = |own: &Finding| findings.iter().any(|told| (told.rule, &told.resource) == (own.rule, &own.resource));
    findings.extend(stopping.filter(|own| !is_told(own)).collect::<Vec<_>>());
    text += &listed(findings, in_full, style);
    if !update.hooks.is_empty() {
        let hooks = update.hooks.iter().map(|(hook, phase)| format!("{hook} ({phase})"));
        text +=
            &style.block(&format!("  {:<12} ", "Hooks"), 15, &text::list(hooks, if in_full { usize::MAX } else { 4 }));
    }
    match update.course {
        Course::Removed(_) => text,
        _ if forecast.steps.is_empty() && forecast.stop.is_none() && update.is_partial => {
            text + "  Its files changed, and its objects could not be read.\n"
        }
        _ => text + &verdicts(forecast, in_full, style),
    }
}

fn change(change: &Change, in_full: bool, style: Style) -> String {
    let mark = match change.action {
        Action::Create => style.good(sign(change.action)),
        Action::Update | Action::Orphan => style.severity(Severity::Warning, sign(change.action)),
        Action::Replace | Action::Prune => style.severity(Severity::Error, sign(change.action)),
    };
    let (name, effects) = (fitted(&change.resource), effects(change));
    let column = NAME_COLUMN.min(style.width.saturating_sub(5 + effects.width()));
    let mut text =
        format!("  {mark} {name}{} {}\n", " ".repeat(column.saturating_sub(name.width())), style.dim(&effects));
    if in_full {
        let line = |line: &str| match line.chars().next() {
            Some('+') => style.good(line),
            Some('-') => style.severity(Severity::Error, line),
            _ => style.dim(line),
        };
        return text + &change.diff.lines().map(|own| format!("      {}\n", line(own))).collect::<String>();
    }
    text.extend(change.fields.iter().take(MAX_FIELDS).map(|own| field(own, style)));
    text.extend(
        (change.fields.len() > MAX_FIELDS)
            .then(|| format!("      {}\n", style.dim(&count(change.fields.len() - MAX_FIELDS, "more field")))),
    );
    text
}

fn field(FieldChange { path, values }: &FieldChange, style: Style) -> String {
    let short = |value: &str| text::one_line(&text::shortened(value, 60)).into_owned();
    let values = match values {
        [Some(old), Some(new)] if short(old) == short(new) || new.trim_end().contains('\n') => "changed".to_owned(),
        [Some(old), Some(new)] if 11 + short(old).width() + short(new).width() > style.width => {
            return format!("      {}:\n          {}\n        → {}\n", text::one_line(path), short(old), short(new));
        }
        [Some(old), Some(new)] => format!("{} → {}", short(old), short(new)),
        [None, Some(new)] => format!("+ {}", short(new)),
        [old, None] => format!("- {}", short(old.as_deref().unwrap_or_default())),
    };
    let (path, fits) = (text::one_line(path), 8 + path.width() + values.width() <= style.width);
    format!("      {path}:{}{values}\n", if fits { " " } else { "\n        " })
}

fn listed(mut findings: Vec<&Finding>, in_full: bool, style: Style) -> String {
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let shown = if in_full { findings.len() } else { findings.len().min(MAX_FINDINGS) };
    let entry = |finding: &&Finding| {
        let heading = format!(
            "\n  {} {}\n",
            style.severity(finding.severity, &tag(finding)),
            style.dim(&finding.location().to_string())
        );
        heading + &style.block("    ", 4, &text::one_line(&text::capitalized(&finding.message())))
    };
    let mut text: String = findings[..shown].iter().map(entry).collect();
    text.extend(
        (shown < findings.len()).then(|| format!("\n  And {} more; see `synclint check`.\n", findings.len() - shown)),
    );
    text + if findings.is_empty() { "" } else { "\n" }
}
