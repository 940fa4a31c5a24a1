//! An application's steps as SVG, with the blocked one and the chain that blocks it.
//!
//! Steps are boxes, top to bottom. On the right, arrows lead from the blocked resource to the other
//! parties; on the left, one leads back from a later party's step, and closes the loop.

use std::cmp::Reverse;

use super::plain;
use crate::catalog::Severity;
use crate::finding::Finding;
use crate::forecast::{Forecast, PlannedResource};
use crate::manifest::Label;
use crate::report::plan::{Progress, early_failure, folded_steps, progress, stopping, waiting};
use crate::text::{self, count};

const WIDTH: usize = 1020;
const LEFT: usize = 112;
const RIGHT: usize = 672;
const PADDING: usize = 14;
const HEADING: usize = 32;
const ROW: usize = 22;
const GAP: usize = 16;
const ELBOW: usize = 26;
const MAX_ROWS: usize = 5;
const MAX_STEPS: usize = 12;
const MAX_PARTIES: usize = 8;

/// The findings that stop the sync, worst first. The first one's chain is drawn.
pub fn stoppers(forecast: &Forecast) -> Vec<&Finding> {
    let mut findings: Vec<&Finding> = forecast.stop.iter().flat_map(|stop| &stop.findings).collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// A resource of the chain, where it was drawn.
struct Link<'a> {
    label: &'a Label,
    step: usize,
    heading_y: usize,
    y: usize,
}

struct Picture<'a> {
    forecast: &'a Forecast,
    /// Labels with their steps, the blocked resource's first.
    parties: Vec<(usize, &'a Label)>,
    tone: &'static str,
    svg: String,
    y: usize,
    links: Vec<Link<'a>>,
}

fn names(label: &Label, resource: &PlannedResource) -> bool {
    label.resource.as_ref() == Some(&resource.name)
}

fn parties<'a>(forecast: &Forecast, finding: &'a Finding) -> Vec<(usize, &'a Label)> {
    let step_of = |label: &Label| {
        let holds = |step: &usize| {
            forecast.steps.get(*step).is_some_and(|step| step.resources.iter().any(|own| names(label, own)))
        };
        forecast.stop.iter().map(|stop| stop.step).chain(0..forecast.steps.len()).find(holds)
    };
    let mut parties: Vec<(usize, &Label)> = Vec::new();
    for label in std::iter::once(&finding.primary).chain(&finding.related).take(MAX_PARTIES) {
        match step_of(label) {
            Some(_) if parties.iter().any(|(_, other)| other.resource == label.resource) => {}
            Some(step) => parties.push((step, label)),
            None if parties.is_empty() => break,
            None => {}
        }
    }
    parties
}

fn assumptions(resource: &PlannedResource) -> String {
    let assumptions = [
        resource.is_hook.then_some("hook"),
        resource.is_waited_for.then_some("awaited"),
        resource.ignores_health.then_some("ignored"),
        (resource.is_custom && resource.check == "none").then_some("no check"),
    ];
    Vec::from_iter(assumptions.into_iter().flatten()).join(", ")
}

/// Cut to `most` characters, with the whole as a tooltip.
fn words(class: &str, x: usize, y: usize, words: &str, most: usize) -> String {
    let short = text::shortened(words, most);
    let tooltip = if short == words { String::new() } else { format!("<title>{}</title>", plain(words)) };
    match words {
        "" => String::new(),
        _ => format!(r#"<text class="{class}" x="{x}" y="{}">{}{tooltip}</text>"#, y + 4, plain(short)),
    }
}

impl<'a> Picture<'a> {
    fn frame(&mut self, class: &str, title: &str, state: &str, rows: usize, inner: &str) {
        let (top, height) = (self.y, HEADING + rows * ROW + if rows > 0 { 8 } else { 0 });
        if !self.svg.is_empty() {
            self.svg +=
                &format!(r#"<path class="next" d="M{} {}v{GAP}m-4 -6l4 5l4 -5"/>"#, LEFT + 2 * PADDING, top - GAP);
        }
        self.svg += &format!(
            "<g class=\"step {class}\"><rect x=\"{LEFT}\" y=\"{top}\" width=\"{}\" height=\"{height}\" \
             rx=\"7\"/>{}{}{inner}</g>",
            RIGHT - LEFT,
            words("heading", LEFT + PADDING, top + HEADING / 2, title, 30),
            words("state end", RIGHT - PADDING, top + HEADING / 2, state, 60),
        );
        self.y += height + GAP;
    }

    fn step(&mut self, index: usize) {
        let (forecast, top) = (self.forecast, self.y);
        let step = &forecast.steps[index];
        let party = |resource: &PlannedResource| {
            self.parties.iter().find(|(step, label)| *step == index && names(label, resource)).map(|(_, label)| *label)
        };
        let mut resources: Vec<(Option<&Label>, &PlannedResource)> =
            step.resources.iter().map(|resource| (party(resource), resource)).collect();
        resources.sort_by_key(|(label, own)| (label.is_none(), !own.stops_sync, !own.is_waited_for, !own.is_custom));
        let room = MAX_ROWS.max(resources.iter().filter(|(label, _)| label.is_some()).count());
        let shown = if resources.len() > room + 1 { room } else { resources.len() };
        let middle = |row: usize| top + HEADING + row * ROW + ROW / 2;
        let mut inner = String::new();
        for (row, (label, resource)) in resources.iter().take(shown).enumerate() {
            let class = if resource.stops_sync {
                "name blocked"
            } else if label.is_some() {
                "name party"
            } else {
                "name"
            };
            inner += &words(class, LEFT + PADDING, middle(row), &resource.name.to_string(), 54);
            inner += &words("dim end", RIGHT - PADDING, middle(row), &assumptions(resource), 40);
            self.links.extend(label.map(|label| Link {
                label,
                step: index,
                heading_y: top + HEADING / 2,
                y: middle(row),
            }));
        }
        if shown < resources.len() {
            inner += &words("dim", LEFT + PADDING, middle(shown), &format!("and {} more", resources.len() - shown), 40);
        }
        let (class, state) = match progress(forecast, index) {
            Progress::Passed => ("passed", format!("✓ {}", waiting(step))),
            Progress::Stopped => ("stopped", format!("✗ {}", stopping(forecast, step))),
            Progress::NotReached => ("unreached", "not reached".to_owned()),
        };
        self.frame(class, &step.wave.to_string(), &state, resources.len().min(shown + 1), &inner);
    }

    fn steps(&mut self) {
        let (all, stop) = (self.forecast.steps.len(), self.forecast.stop.as_ref());
        if let Some(moment) = stop.and_then(early_failure) {
            self.frame("stopped", moment, "✗ fails before anything is applied", 0, "");
        }
        let matters = |index: usize| {
            all <= MAX_STEPS
                || stop.is_some_and(|stop| stop.step == index)
                || self.parties.iter().any(|(step, _)| *step == index)
        };
        for shown in folded_steps(all, matters) {
            match shown {
                Ok(index) => self.step(index),
                Err(left_out) => self.frame("folded", &count(left_out, "more step"), "", 0, ""),
            }
        }
    }

    fn chain(&self) -> String {
        let is_blocked =
            |link: &&Link<'_>| self.parties.first().is_some_and(|(_, first)| first.resource == link.label.resource);
        let Some(blocked) = self.links.iter().find(is_blocked) else { return String::new() };
        let others = || self.links.iter().filter(|link| !is_blocked(link));
        let mut svg = format!(r#"<circle cx="{RIGHT}" cy="{}" r="4"/>"#, blocked.y);
        for link in others() {
            svg += &format!(r#"<path d="M{RIGHT} {}h{ELBOW}V{}H{}m7 -5l-7 5l7 5"/>"#, blocked.y, link.y, RIGHT + 2);
        }
        for link in &self.links {
            svg += &words("why", RIGHT + ELBOW + 10, link.y, &link.label.message.replace('`', ""), 44);
        }
        if let Some(later) =
            others().find(|link| link.step > blocked.step && progress(self.forecast, blocked.step) == Progress::Stopped)
        {
            let (from, to) = (later.heading_y, blocked.heading_y);
            svg += &format!(r#"<path class="back" d="M{LEFT} {from}h-{ELBOW}V{to}h{}m-7 -5l7 5l-7 5"/>"#, ELBOW - 2);
            svg += &words("why end", LEFT - ELBOW - 8, from.midpoint(to) - 8, "starts only", 20);
            svg += &words("why end", LEFT - ELBOW - 8, from.midpoint(to) + 8, "after this", 20);
        }
        format!(r#"<g class="chain">{svg}</g>"#)
    }
}

pub fn draw(forecast: &Forecast) -> String {
    let first = stoppers(forecast).first().copied();
    let mut picture = Picture {
        forecast,
        parties: first.map(|finding| parties(forecast, finding)).unwrap_or_default(),
        tone: first.map_or(Severity::Error, |finding| finding.severity).name(),
        svg: String::new(),
        y: 2,
        links: Vec::new(),
    };
    picture.steps();
    if picture.svg.is_empty() {
        return String::new();
    }
    let height = picture.y + 2 - GAP;
    format!(
        "<div class=\"picture {}\"><svg role=\"group\" aria-label=\"The steps of the sync\" width=\"{WIDTH}\" \
         height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\">{}{}</svg></div>",
        picture.tone,
        picture.svg,
        picture.chain()
    )
}
