//! A sync as a Mermaid flowchart, for a pull request.

use rustc_hash::FxHashMap;

use super::{Progress, progress, shown_resources, shown_steps, waiting};
use crate::analyze::Analysis;
use crate::forecast::Forecast;
use crate::manifest::ResourceName;
use crate::text;

/// A label in which all but plain characters are entity codes, so that none can end it or be markup.
fn label(words: &str) -> String {
    let encode = |character: char| {
        if character.is_alphanumeric() || " -./,".contains(character) {
            character.to_string()
        } else {
            format!("#{};", u32::from(character))
        }
    };
    format!("\"{}\"", text::one_line(&text::shortened(words, 120)).chars().map(encode).collect::<String>())
}

pub fn render(analysis: &Analysis, in_full: bool) -> String {
    let charts = analysis
        .forecasts
        .iter()
        .enumerate()
        .map(|(index, forecast)| application(forecast, &format!("a{index}"), in_full));
    format!(
        "flowchart TD\n{}  classDef stopped stroke:#d1242f,stroke-width:3px\n  \
         classDef unreached stroke-dasharray:4 4\n",
        charts.collect::<String>()
    )
}

fn application(forecast: &Forecast, id: &str, in_full: bool) -> String {
    let verdict = format!(
        "{} - {}, {}, {}",
        forecast.application,
        forecast.operation.name(),
        forecast.sync_status.name(),
        forecast.health
    );
    let mut chart = format!("  {id}([{}])\n", label(&verdict));
    let (mut previous, mut arrow) = (id.to_owned(), "-->".to_owned());
    let mut nodes: FxHashMap<&ResourceName, String> = FxHashMap::default();
    for (number, shown) in shown_steps(forecast, in_full).into_iter().enumerate() {
        let step_id = format!("{id}s{number}");
        let mut next_arrow = "-->".to_owned();
        match shown {
            Err(left_out) => chart += &format!("  {step_id}[{}]\n", label(&text::count(left_out, "more step"))),
            Ok(index) => {
                let step = &forecast.steps[index];
                chart += &format!("  subgraph {step_id}[{}]\n", label(&format!("{}, {}", step.wave, waiting(step))));
                let (resources, rest) = shown_resources(step, in_full);
                for (count, resource) in resources.into_iter().enumerate() {
                    let class = if resource.stops_sync { ":::stopped" } else { "" };
                    chart += &format!("    {step_id}r{count}[{}]{class}\n", label(&resource.name.to_string()));
                    nodes.entry(&resource.name).or_insert(format!("{step_id}r{count}"));
                }
                chart.extend(rest.map(|rest| format!("    {step_id}rest[{}]\n", label(&rest))));
                chart += "  end\n";
                match progress(forecast, index) {
                    Progress::Passed => {}
                    Progress::Stopped => next_arrow = format!("-.->|{}|", label("never")),
                    Progress::NotReached => chart += &format!("  class {step_id} unreached\n"),
                }
            }
        }
        chart += &format!("  {previous} {arrow} {step_id}\n");
        (previous, arrow) = (step_id, next_arrow);
    }
    for finding in forecast.stop.iter().flat_map(|stop| &stop.findings) {
        let mut others: Vec<&String> = finding
            .related
            .iter()
            .filter_map(|related| related.resource.as_ref().filter(|other| **other != finding.resource))
            .filter_map(|other| nodes.get(other))
            .collect();
        others.sort();
        others.dedup();
        chart.extend(others.into_iter().filter_map(|other| {
            Some(format!("  {} ==>|{}| {other}\n", nodes.get(&finding.resource)?, label("needs")))
        }));
    }
    chart
}
