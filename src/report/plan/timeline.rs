//! A sync as a timeline, for a terminal.

use unicode_width::UnicodeWidthStr;

use super::{Progress, early_failure, progress, shown_resources, shown_steps, stopping, unknowns, waiting};
use crate::analyze::Analysis;
use crate::catalog::Severity;
use crate::fault::SyncStage;
use crate::forecast::{Forecast, PlannedResource, Stop};
use crate::manifest::ResourceName;
use crate::report::{Style, summary, tag};
use crate::sync::{OperationPhase, SyncStatus};
use crate::text::{self, count};

const NAME_COLUMN: usize = 46;

pub fn render(analysis: &Analysis, in_full: bool, style: Style) -> String {
    let report: String = analysis
        .forecasts
        .iter()
        .map(|forecast| timeline(forecast, in_full, style) + &verdicts(forecast, in_full, style) + "\n")
        .collect();
    report + &extent(analysis, style)
}

pub(super) fn extent(analysis: &Analysis, style: Style) -> String {
    let (coverage, reasons) = summary::coverage(analysis);
    let mut report = style.block("", 0, &format!("{} {coverage}", summary::checked(analysis)));
    reasons
        .iter()
        .chain(&analysis.stats.notices)
        .for_each(|reason| report += &style.block("  - ", 4, &text::one_line(reason)));
    report
}

fn timeline(forecast: &Forecast, in_full: bool, style: Style) -> String {
    let mut text = format!(
        "{} {}\n",
        style.bold(&forecast.application),
        style.dim(&format!("(first sync, {})", count(forecast.steps.len(), "step")))
    );
    if let Some(stop) = &forecast.stop
        && let Some(moment) = early_failure(stop)
    {
        text += &format!("{} {}\n{}", style.severity(Severity::Error, "✗"), style.bold(moment), reasons(stop, style));
    }
    for shown in shown_steps(forecast, in_full) {
        let index = match shown {
            Ok(index) => index,
            Err(left_out) => {
                text += &format!("{}\n", style.dim(&format!("┊ {} (see --full)", count(left_out, "more step"))));
                continue;
            }
        };
        let (step, progress) = (&forecast.steps[index], progress(forecast, index));
        let (mark, state) = match progress {
            Progress::Passed => (style.good("●"), waiting(step)),
            Progress::Stopped => (style.severity(Severity::Error, "✗"), stopping(forecast, step)),
            Progress::NotReached => (style.dim("○"), format!("not reached; {}", waiting(step))),
        };
        text += &format!("{mark} {} {state}\n", style.bold(&format!("{}:", step.wave)));
        let (resources, rest) = shown_resources(step, in_full);
        text.extend(resources.into_iter().map(|resource| row(resource, style)));
        text.extend(rest.map(|rest| format!("│   {}\n", style.dim(&text::shortened(&rest, 74)))));
        text.extend(forecast.stop.iter().filter(|_| progress == Progress::Stopped).map(|stop| reasons(stop, style)));
    }
    text
}

/// Cut in the middle, since long names tend to differ at the end.
pub(super) fn fitted(name: &ResourceName) -> String {
    const ENDING: usize = 14;
    let characters: Vec<char> = text::one_line(&name.to_string()).chars().collect();
    if characters.len() <= NAME_COLUMN {
        return characters.iter().collect();
    }
    characters[..NAME_COLUMN - ENDING - 1]
        .iter()
        .chain(&['…'])
        .chain(&characters[characters.len() - ENDING..])
        .collect()
}

fn row(resource: &PlannedResource, style: Style) -> String {
    let name = fitted(&resource.name);
    let check = match resource.check {
        "none" => "no check".to_owned(),
        "user" => "your check".to_owned(),
        other => format!("{other} check"),
    };
    let notes =
        [Some(check.as_str()), resource.is_hook.then_some("hook"), resource.ignores_health.then_some("ignored")];
    let mark = match (resource.stops_sync, resource.is_waited_for) {
        (true, _) => style.severity(Severity::Error, "✗"),
        (_, true) => "•".to_owned(),
        _ => " ".to_owned(),
    };
    format!(
        "│ {mark} {name}{} {}\n",
        " ".repeat(NAME_COLUMN.saturating_sub(name.width())),
        style.dim(&notes.into_iter().flatten().collect::<Vec<_>>().join(", "))
    )
}

fn reasons(stop: &Stop, style: Style) -> String {
    let mut text = String::new();
    for finding in stop.findings.iter().take(3) {
        text += &format!(
            "│\n│   {} {}\n",
            style.severity(finding.severity, &tag(finding)),
            style.dim(&finding.location().to_string())
        );
        text.extend(
            style.lines(&text::capitalized(&finding.message()), 4, 4).iter().map(|line| format!("│   {line}\n")),
        );
    }
    text.extend(
        (stop.findings.len() > 3).then(|| format!("│   and {} more; see `synclint check`\n", stop.findings.len() - 3)),
    );
    text + "│\n"
}

pub(super) fn verdicts(forecast: &Forecast, in_full: bool, style: Style) -> String {
    let names = |names: &[ResourceName]| text::list(names.iter().map(fitted), 3);
    let place = forecast
        .stop
        .as_ref()
        .and_then(|stop| forecast.steps.get(stop.step).filter(|_| stop.stage >= SyncStage::Apply))
        .map_or("before the first step".to_owned(), |step| format!("in {}", step.wave));
    let graded = |is_good: bool, word: String| {
        if is_good {
            style.good(&format!("{word:<12}"))
        } else {
            style.severity(Severity::Error, &format!("{word:<12}"))
        }
    };
    let operation = match forecast.operation {
        OperationPhase::Succeeded => String::new(),
        OperationPhase::Running => format!("for ever, {place}"),
        OperationPhase::Failed => place,
    };
    let rows = [
        (
            "Operation",
            graded(forecast.operation == OperationPhase::Succeeded, forecast.operation.name().to_owned()),
            operation,
        ),
        (
            "Sync status",
            graded(forecast.sync_status == SyncStatus::Synced, forecast.sync_status.name().to_owned()),
            names(&forecast.out_of_sync),
        ),
        (
            "Health",
            style.health(forecast.health, &format!("{:<12}", forecast.health.name())),
            names(&forecast.health_causes),
        ),
    ];
    let mut text: String = rows
        .iter()
        .map(|(name, verdict, why)| {
            style.block(&format!("  {name:<12} {verdict}"), 27, &text::one_line(why)).trim_end().to_owned() + "\n"
        })
        .collect();
    for (name, resources) in [("Not seen", &forecast.not_in_health), ("Not applied", &forecast.not_applied)]
        .into_iter()
        .filter(|(_, resources)| !resources.is_empty())
    {
        text += &style.block(&format!("  {name:<12} "), 15, &text::one_line(&names(resources)));
    }
    for (index, unknown) in unknowns(forecast, in_full).iter().enumerate() {
        let heading = if index == 0 { "Not certain" } else { "" };
        text += &style.block(&format!("  {heading:<12} ? "), 17, &text::one_line(unknown));
    }
    text
}
