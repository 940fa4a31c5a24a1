//! `plan --format json`. Scripts depend on these names: fields may be added, never changed.

use serde::Serialize;

use crate::analyze::Analysis;
use crate::fact::Unknown;
use crate::forecast::changes::{Change, Update};
use crate::forecast::{Forecast, PlannedResource, PlannedStep};
use crate::manifest::ResourceName;
use crate::manifest::annotations::Wave;
use crate::report::json::{self, WireCoverage, WireError, WireFinding, WireLocation, WireResource};
use crate::target::WaitsFor;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<&'a str>,
    applications: Vec<Application<'a>>,
    errors: Vec<WireError<'a>>,
    coverage: Vec<WireCoverage<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Application<'a> {
    name: &'a str,
    operation: &'a str,
    sync_status: &'a str,
    health: &'a str,
    certain: bool,
    unknowns: Vec<WireUnknown<'a>>,
    stopped_at: Option<WirePosition>,
    stopped_by: Vec<WireFinding<'a>>,
    out_of_sync: Vec<WireResource<'a>>,
    health_causes: Vec<WireResource<'a>>,
    unseen: Vec<WireResource<'a>>,
    not_applied: Vec<WireResource<'a>>,
    steps: Vec<Step<'a>>,
    #[serde(flatten)]
    update: Option<WireUpdate<'a>>,
}

#[derive(Serialize)]
struct WireUpdate<'a> {
    course: &'static str,
    changes: Vec<WireChange<'a>>,
    hooks: Vec<WireResource<'a>>,
}

#[derive(Serialize)]
struct WireChange<'a> {
    resource: WireResource<'a>,
    action: &'static str,
    fields: Vec<&'a str>,
    restarts: bool,
    remark: Option<&'a str>,
}

fn update(update: &Update) -> WireUpdate<'_> {
    WireUpdate {
        course: super::update::course(update),
        changes: update.changes.iter().map(change).collect(),
        hooks: update.hooks.iter().map(|(hook, _)| hook.into()).collect(),
    }
}

fn change(change: &Change) -> WireChange<'_> {
    WireChange {
        resource: (&change.resource).into(),
        action: change.action.name(),
        fields: change.fields.iter().map(|field| field.path.as_str()).collect(),
        restarts: change.restarts,
        remark: change.remark.as_deref(),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireUnknown<'a> {
    message: String,
    settled_by: Option<&'static str>,
    resources: Vec<WireResource<'a>>,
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

fn position(Wave { phase, number }: Wave) -> WirePosition {
    WirePosition { phase: phase.name(), wave: number }
}

fn resource(resource: &PlannedResource) -> StepResource<'_> {
    StepResource {
        name: (&resource.name).into(),
        check: resource.check,
        hook: resource.is_hook,
        ignored: resource.ignores_health,
        waited_for: resource.is_waited_for,
        location: (&resource.location).into(),
    }
}

fn step(step: &PlannedStep) -> Step<'_> {
    Step {
        position: position(step.wave),
        waits: step.waits != WaitsFor::Nothing,
        resources: step.resources.iter().map(resource).collect(),
    }
}

fn names(names: &[ResourceName]) -> Vec<WireResource<'_>> {
    names.iter().map(Into::into).collect()
}

fn unknown((unknown, resources): &(Unknown, Vec<ResourceName>)) -> WireUnknown<'_> {
    WireUnknown { message: unknown.to_string(), settled_by: unknown.settled_by(), resources: names(resources) }
}

fn application(forecast: &Forecast) -> Application<'_> {
    Application {
        name: &forecast.application,
        operation: forecast.operation.name(),
        sync_status: forecast.sync_status.name(),
        health: forecast.health.name(),
        certain: forecast.is_certain(),
        unknowns: forecast.unknowns.iter().map(unknown).collect(),
        stopped_at: forecast
            .stop
            .as_ref()
            .and_then(|stop| forecast.steps.get(stop.step))
            .map(|step| position(step.wave)),
        stopped_by: forecast.stop.iter().flat_map(|stop| &stop.findings).map(Into::into).collect(),
        out_of_sync: names(&forecast.out_of_sync),
        health_causes: names(&forecast.health_causes),
        unseen: names(&forecast.not_in_health),
        not_applied: names(&forecast.not_applied),
        steps: forecast.steps.iter().map(step).collect(),
        update: forecast.update.as_ref().map(update),
    }
}

pub fn render(analysis: &Analysis) -> String {
    let applications = analysis.forecasts.iter().map(|forecast| application(forecast)).collect();
    crate::report::pretty_json(&Report {
        version: 1,
        since: analysis.since.as_deref(),
        applications,
        errors: json::errors(analysis),
        coverage: json::coverage(analysis),
    })
}
