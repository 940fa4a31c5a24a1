//! `plan --format json`. Scripts depend on these names: fields may be added, never changed.

use serde::Serialize;

use crate::analyze::Analysis;
use crate::forecast::{Forecast, PlannedResource, PlannedStep};
use crate::manifest::ResourceName;
use crate::model::plan::{WaitsFor, Wave};
use crate::report::json::{self, WireCoverage, WireError, WireFinding, WireLocation, WireResource};

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    applications: Vec<Application<'a>>,
    errors: Vec<WireError<'a>>,
    coverage: Vec<WireCoverage<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Application<'a> {
    name: &'a str,
    operation: String,
    sync_status: String,
    health: &'a str,
    certain: bool,
    stopped_at: Option<WirePosition>,
    stopped_by: Vec<WireFinding<'a>>,
    out_of_sync: Vec<WireResource<'a>>,
    health_causes: Vec<WireResource<'a>>,
    unseen: Vec<WireResource<'a>>,
    not_applied: Vec<WireResource<'a>>,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct WirePosition {
    phase: &'static str,
    wave: i64,
}

#[derive(Serialize)]
struct Step<'a> {
    #[serde(flatten)]
    position: WirePosition,
    waits: bool,
    resources: Vec<StepResource<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StepResource<'a> {
    #[serde(flatten)]
    name: WireResource<'a>,
    check: &'a str,
    hook: bool,
    ignored: bool,
    waited_for: bool,
    location: WireLocation<'a>,
}

fn position(Wave { phase, wave }: Wave) -> WirePosition {
    WirePosition { phase: phase.name(), wave }
}

fn resource(resource: &PlannedResource) -> StepResource<'_> {
    StepResource {
        name: (&resource.name).into(),
        check: resource.check,
        hook: resource.is_hook,
        ignored: resource.is_ignored,
        waited_for: resource.is_waited_for,
        location: (&resource.location).into(),
    }
}

fn step(step: &PlannedStep) -> Step<'_> {
    Step {
        position: position(step.position),
        waits: step.waits != WaitsFor::No,
        resources: step.resources.iter().map(resource).collect(),
    }
}

fn names(names: &[ResourceName]) -> Vec<WireResource<'_>> {
    names.iter().map(Into::into).collect()
}

fn application(forecast: &Forecast) -> Application<'_> {
    Application {
        name: &forecast.application,
        operation: format!("{:?}", forecast.operation),
        sync_status: format!("{:?}", forecast.sync_status),
        health: forecast.health.name(),
        certain: forecast.certain,
        stopped_at: forecast
            .stop
            .as_ref()
            .and_then(|stop| forecast.steps.get(stop.step))
            .map(|step| position(step.position)),
        stopped_by: forecast.stop.iter().flat_map(|stop| &stop.findings).map(Into::into).collect(),
        out_of_sync: names(&forecast.out_of_sync),
        health_causes: names(&forecast.health_causes),
        unseen: names(&forecast.unseen),
        not_applied: names(&forecast.not_applied),
        steps: forecast.steps.iter().map(step).collect(),
    }
}

pub fn render(analysis: &Analysis) -> String {
    let applications = analysis.forecasts.iter().map(|forecast| application(forecast)).collect();
    crate::report::pretty_json(&Report {
        version: 1,
        applications,
        errors: json::errors(analysis),
        coverage: json::coverage(analysis),
    })
}
