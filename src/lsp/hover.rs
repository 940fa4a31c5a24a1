//! What a wave, a hook or a kind means for the sync: its step, whether that waits, and who judges it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::checker::Checker;
use super::protocol::{self, Client};
use crate::forecast::{Forecast, PlannedResource, PlannedStep};
use crate::manifest::ManifestFile;
use crate::span::SourceFile;
use crate::target::WaitsFor;
use crate::{knowledge, text, yaml};

/// A base may be in very many applications.
const MAX_STEPS: usize = 6;

enum Topic<'a> {
    Annotation(&'static knowledge::Annotation),
    Kind(&'a str),
}

/// Read from the line alone, so that it serves templates too.
fn topic(file: &SourceFile, offset: usize) -> Option<(Topic<'_>, Range<usize>)> {
    let line = file.line_range(file.position(offset).line);
    let text = &file.text[line.clone()];
    let is_word = |character: char| character.is_ascii_alphanumeric() || "./-_".contains(character);
    let keys = text.match_indices(':').filter_map(|(colon, _)| {
        let key = text[..colon].trim_end_matches(['"', '\'']);
        let start = key.trim_end_matches(is_word).len();
        Some((start, &key[start..], colon)).filter(|_| start < key.len())
    });
    let (start, key, colon) = keys.take_while(|(start, ..)| line.start + start <= offset).last()?;
    let value = text[colon + 1..].split(" #").next()?.trim_end();
    let range = line.start + start..line.start + colon + 1 + value.len();
    let topic = match knowledge::annotations().iter().find(|annotation| annotation.key == key) {
        Some(annotation) => Topic::Annotation(annotation),
        None if key == "kind" => {
            Topic::Kind(value.split(|character| !is_word(character)).find(|word| !word.is_empty())?)
        }
        None => return None,
    };
    (offset <= range.end && !text.trim_start().starts_with('#')).then_some((topic, range))
}

/// The object at an offset; where the text does not parse, its document.
fn scope(file: &Arc<SourceFile>, offset: usize) -> Option<Range<usize>> {
    let objects = ManifestFile::read(Arc::clone(file)).resources.into_iter().map(|resource| resource.root().range());
    objects.chain(yaml::documents_of(&file.text)).find(|range| (range.start..=range.end).contains(&offset))
}

fn code(name: &str) -> String {
    format!("`{}`", text::one_line(name).replace('`', "'"))
}

fn describe(forecast: &Forecast, index: usize, step: &PlannedStep, resource: &PlannedResource) -> String {
    let waiting = match step.waits {
        WaitsFor::Nothing => "This step does not wait: it is the last.",
        _ if resource.is_waited_for && resource.is_hook => "This step waits until the hook has ended.",
        _ if resource.is_waited_for => "This step waits until it is Healthy.",
        WaitsFor::Hooks if !resource.is_hook => "This step waits only for its hooks.",
        _ => "This step waits, but not for this object.",
    };
    let check = match resource.check {
        "none" => "No health check judges it, so it counts as done once it is applied.",
        "built-in" => "Argo CD's built-in health check judges it.",
        "bundled" => "A health check that is bundled with Argo CD judges it.",
        _ => "Your own health check judges it.",
    };
    let outcome = match &forecast.stop {
        Some(_) if resource.stops_sync => "\n- The sync stops here.",
        Some(stop) if stop.step < index => "\n- The sync stops before this step.",
        _ => "",
    };
    format!(
        "{} is in {}, step {} of {} in {}.\n\n- {waiting}\n- {check}{outcome}",
        code(&resource.name.to_string()),
        step.wave,
        index + 1,
        forecast.steps.len(),
        code(&forecast.application),
    )
}

fn steps(checker: &mut Checker, path: &Path, scope: &Range<usize>, topic: &Topic<'_>) -> Vec<String> {
    let forecasts = checker.forecasts();
    let is_meant = |resource: &&PlannedResource| {
        resource.location.file.disk_path().is_some_and(|own| own == path)
            && !matches!(topic, Topic::Kind(kind) if *kind != resource.name.kind)
            && checker.present(&resource.location).is_some_and(|location| scope.contains(&location.range.start))
    };
    let mut found = Vec::new();
    for forecast in &forecasts {
        for (index, step) in forecast.steps.iter().enumerate() {
            found.extend(
                step.resources.iter().filter(is_meant).map(|resource| describe(forecast, index, step, resource)),
            );
        }
    }
    found
}

pub fn hover<'a>(
    checkers: impl Iterator<Item = &'a mut Checker>,
    path: &Path,
    file: &Arc<SourceFile>,
    offset: usize,
    client: Client,
) -> Option<Value> {
    let ((topic, range), scope) = (topic(file, offset)?, scope(file, offset)?);
    let mut paragraphs: Vec<String> = checkers.flat_map(|checker| steps(checker, path, &scope, &topic)).collect();
    let more = paragraphs.len().saturating_sub(MAX_STEPS);
    paragraphs.truncate(MAX_STEPS);
    paragraphs.extend((more > 0).then(|| format!("`synclint plan` shows {more} more.")));
    if let Topic::Annotation(annotation) = topic {
        paragraphs.push(annotation.about.clone());
    }
    let kind = if client.shows_markdown { "markdown" } else { "plaintext" };
    let contents = json!({"kind": kind, "value": paragraphs.join("\n\n")});
    (!paragraphs.is_empty()).then(|| json!({"contents": contents, "range": protocol::Range::of(file, &range)}))
}
