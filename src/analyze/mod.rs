//! The one pipeline, free of I/O, for the command line and the editor alike.
//!
//! Two passes, each parallel over applications: what each gives its cluster, and then each against
//! all that its cluster has.

mod analysis;
mod cache;
mod repository;
pub mod since;
mod suppressions;

pub use self::analysis::{Analysis, ApplicationSummary, Share, coverage_shortfall};
pub use self::cache::Cache;
use self::cache::Cached;
pub use self::repository::RepositoryFacts;
use self::since::landing::Landing;
use crate::cluster::installation::Installation;
use crate::cluster::{Cluster, Clusters, Inventory, OtherApplications};
use crate::finding::Finding;
use crate::fleet::{Application, Coverage, Deployment, Grouping, LiveObject, Previous};
pub use crate::fleet::{Fleet, InputStats};
use crate::forecast::Forecast;
use crate::health::lua::ScriptRunner;
use crate::limits::{self, Allowance};
use crate::manifest::{Kind, Resource, ResourceName};
use crate::rules;
use crate::source_map::Tracer;
use crate::span::{InputError, Origin};
use crate::sync::simulate;
use crate::target::Target;
use crate::triage::suppression::Suppression;
use crate::triage::{FormerNames, RawFinding, Triage};
use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Applications differ greatly in cost, so threads take few at a time.
const TASK: usize = 4;

#[derive(Clone)]
struct AppResult {
    candidates: Vec<RawFinding>,
    /// What each took of the allowance.
    weights: Vec<usize>,
    suppressions: Vec<Result<Suppression, InputError>>,
    forecast: Option<Arc<Forecast>>,
    /// The `group/Kind` of custom objects that were held to no schema.
    without_schema: Vec<CompactString>,
    live: Vec<LiveObject>,
}

struct Run {
    findings: Vec<Finding>,
    weights: Vec<usize>,
    is_touched: bool,
    forecast: Option<Arc<Forecast>>,
    live: Vec<LiveObject>,
    without_schema: Vec<CompactString>,
}

impl AppResult {
    fn reused(&self, allowance: &Allowance) -> Self {
        self.weights.iter().for_each(|weight| allowance.add_finding(*weight));
        allowance.add_suppressions(self.suppressions.len());
        self.clone()
    }
}

pub struct Analyzer<'a> {
    pub triage: Triage<'a>,
    pub runner: &'a dyn ScriptRunner,
    pub with_forecasts: bool,
    pub with_live_objects: bool,
}

impl Analyzer<'_> {
    pub fn analyze(&self, fleet: &Fleet, cache: Option<&mut Cache>) -> Analysis {
        let settings = self.triage.settings;
        let unchanged: Vec<Option<&Cached>> =
            fleet.applications.iter().map(|application| cache.as_ref()?.unchanged(application)).collect();

        let summarize = |(application, cached): (&Application, &Option<&Cached>)| match cached {
            Some(cached) => Arc::clone(&cached.inventory),
            None => Arc::new(Inventory::of_application(application, settings)),
        };
        let (indexes, inventory): (_, Vec<Arc<Inventory>>) = rayon::join(
            || (OtherApplications::new(&fleet.applications, settings), Installation::of(fleet)),
            || fleet.applications.par_iter().zip(&unchanged).with_max_len(TASK).map(summarize).collect(),
        );
        let clusters = Clusters::new(fleet, &inventory, indexes, settings);
        let given: Vec<_> = fleet.given_trees().chain(&clusters.argo_cd.sources).cloned().collect();
        let has_same_clusters = cache.as_ref().is_some_and(|cache| {
            cache.argo_version == clusters.argo_version
                && cache.has_same_clusters(fleet, &given, &inventory, &settings.knowledge)
        });

        let (tracer, allowance) = (fleet.tracer(), Allowance::default());
        let check = |(index, application): (usize, &Application)| match unchanged[index] {
            _ if allowance.is_exceeded() => None,
            Some(cached) if has_same_clusters => Some((cached.results.reused(&allowance), true)),
            _ => Some((self.check(application, &clusters.of(index), &tracer, &allowance)?, false)),
        };
        let outcome: Option<(Vec<AppResult>, Vec<bool>)> =
            fleet.applications.par_iter().with_max_len(TASK).enumerate().map(check).collect();
        // Threads race for the allowance, so nothing of a run that exceeds it is kept.
        let Some((results, reused)) = outcome.filter(|_| !allowance.is_exceeded()) else {
            return refusal(fleet, &tracer);
        };
        if let Some(cache) = cache {
            cache.argo_version = clusters.argo_version;
            cache.store(fleet, given, &inventory, &results, &reused);
        }
        let (version, assumptions) = (clusters.argo_version.unwrap_or(settings.version()), clusters.assumptions());
        // Gathering takes one thread, which leaves another to free the indexes.
        let (mut analysis, ()) = rayon::join(|| self.gather(fleet, results, &tracer), || drop(clusters));
        if version != settings.version() {
            let notice =
                format!("Argo CD is taken to be {version}, which the manifests install; see `--argocd-version`.");
            analysis.stats.notices.push(notice);
        }
        if let Some(major) = fleet.stats.helm_major.filter(|major| *major != version.helm_major()) {
            let own = version.helm_major();
            let notice = format!("Charts were rendered with Helm {major}, and Argo CD {version} has Helm {own}.");
            analysis.stats.notices.push(notice);
        }
        // Unused suppressions have become findings by now.
        if analysis.findings.len() + analysis.known.len() > limits::FINDINGS {
            return refusal(fleet, &tracer);
        }
        Analysis { assumptions, ..analysis }
    }

    /// `None` once the allowance is exceeded.
    fn check(
        &self,
        application: &Application,
        cluster: &Cluster<'_>,
        tracer: &Tracer<'_>,
        allowance: &Allowance,
    ) -> Option<AppResult> {
        let suppressions = suppressions::of(application, tracer, allowance)?;
        let mut run = self.run((application, None), cluster, tracer, allowance)?;
        if let Some(previous) = application.previous.as_deref() {
            // Most of its findings are those of the first sync again, so they have an allowance of their own.
            let update = self.run((application, Some(previous)), cluster, tracer, &Allowance::default())?;
            since::grading::join(&mut run.findings, update.findings, update.is_touched, &previous.revision);
            run.forecast = update.forecast;
        }
        let Run { findings, weights, forecast, live, without_schema, .. } = run;
        let is_rendered = |resource: &&Arc<Resource>| {
            matches!(resource.tree().file.origin, Origin::Rendered | Origin::Fetched(_)) && !findings.is_empty()
        };
        let rendered: FxHashMap<ResourceName, &Arc<Resource>> = application
            .resources
            .iter()
            .chain(&application.owner)
            .filter(is_rendered)
            .map(|resource| (resource.resource_name(), resource))
            .collect();
        let candidate = |finding: Finding| RawFinding {
            resource_location: rendered
                .get(&finding.resource)
                .map(|resource| tracer.trace_in(&resource.location(), &application.sources)),
            finding,
        };
        let candidates = findings.into_iter().map(candidate).collect();
        Some(AppResult { candidates, weights, suppressions, forecast, live, without_schema })
    }

    /// One sync, simulated and explained.
    fn run(
        &self,
        (application, previous): (&Application, Option<&Previous>),
        cluster: &Cluster<'_>,
        tracer: &Tracer<'_>,
        allowance: &Allowance,
    ) -> Option<Run> {
        let target = Target::new(application, previous, cluster, self.runner);
        let (target, with_forecast) =
            (&target, self.with_forecasts && previous.is_some() == application.previous.is_some());
        let sync = simulate(target);
        let mut results = rules::run(target, &sync, allowance);
        if allowance.is_exceeded() {
            return None;
        }
        let weights = results.findings.iter().map(Finding::weight).collect();
        let landing = target.previous.state.map(|previous| Landing::new(target, previous, tracer));
        for finding in &mut results.findings {
            if target.application.deployment == Deployment::Nothing {
                finding.detail += " No Application that was read deploys this.";
            }
            finding.trace(tracer, &application.sources);
            landing.iter().for_each(|landing| landing.land(finding));
            finding.redact();
        }
        let has_plan = !target.tasks.is_empty() || sync.outcome.stop.is_some() || landing.is_some();
        Some(Run {
            forecast: (with_forecast && has_plan).then(|| Arc::new(Forecast::new(target, &sync, &results, tracer))),
            findings: results.findings,
            weights,
            is_touched: previous.is_some() && target.is_touched(),
            live: if self.with_live_objects { since::live::objects(target, &sync) } else { Vec::new() },
            without_schema: kinds_without_schema(target),
        })
    }

    fn gather(&self, fleet: &Fleet, mut results: Vec<AppResult>, tracer: &Tracer<'_>) -> Analysis {
        let mut errors = fleet.errors.clone();
        let mut suppressions = Vec::new();
        for suppression in results.iter_mut().flat_map(|results| results.suppressions.drain(..)) {
            suppression.map_or_else(|error| errors.push(error), |suppression| suppressions.push(suppression));
        }
        let forecasts = results.iter_mut().filter_map(|results| results.forecast.take()).collect();
        let without_schema = by_frequency(results.iter().flat_map(|results| &results.without_schema));
        let of_each = fleet.applications.iter().zip(&mut results).filter(|_| self.with_live_objects);
        let live = of_each
            .map(|(application, results)| (application.name.clone(), std::mem::take(&mut results.live)))
            .collect();
        let triaged = self.triage.run(candidates(fleet, results), suppressions, &FormerNames::of(&fleet.applications));
        Analysis {
            findings: triaged.findings,
            errors: listed(errors, tracer),
            applications: summaries(fleet).collect(),
            forecasts,
            without_schema,
            stats: fleet.stats.clone(),
            suppressed: triaged.suppressed,
            known: triaged.known,
            stale: triaged.stale,
            has_baseline: self.triage.baseline.is_some(),
            live,
            ..Analysis::default()
        }
    }
}

fn kinds_without_schema(target: &Target<'_>) -> Vec<CompactString> {
    let mut seen = FxHashSet::default();
    // Argo CD's own kinds are in every repository, and have rules of their own.
    let custom = target.tasks.iter().filter(|task| task.is_custom && task.is_applied()).map(|task| task.resource);
    let custom =
        custom.filter(|object| !matches!(object.kind, Kind::Application | Kind::ApplicationSet | Kind::AppProject));
    let kinds = custom.filter(|object| seen.insert((&object.api_version, object.kind_name())));
    kinds
        .filter(|object| target.cluster.definitions(object).candidates.is_empty())
        .map(|object| object.group_kind.clone())
        .collect()
}

/// Each once, the commonest first.
fn by_frequency<'a>(names: impl Iterator<Item = &'a CompactString>) -> Vec<String> {
    let mut counts = FxHashMap::<&str, usize>::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by_key(|(name, count)| (std::cmp::Reverse(*count), *name));
    counts.into_iter().map(|(name, _)| name.to_owned()).collect()
}

fn summaries(fleet: &Fleet) -> impl Iterator<Item = ApplicationSummary> {
    fleet
        .applications
        .iter()
        .filter(|application| application.grouping != Grouping::Loose && !application.is_removed())
        .map(ApplicationSummary::of)
}

/// Traced, in order, and each once.
fn listed(mut errors: Vec<InputError>, tracer: &Tracer<'_>) -> Vec<InputError> {
    for error in &mut errors {
        error.location = error.location.as_ref().map(|location| tracer.trace(location));
    }
    errors.sort();
    errors.dedup();
    let (all, limit) = (errors.len(), limits::LISTED_ERRORS);
    if all > limit {
        errors.truncate(limit);
        errors.push(InputError::new(format!("there are {all} problems, and only the first {limit} are listed")));
    }
    errors
}

/// No application counts as checked, or a report would show each as sound.
fn refusal(fleet: &Fleet, tracer: &Tracer<'_>) -> Analysis {
    let unchecked = |summary: ApplicationSummary| ApplicationSummary {
        coverage: Coverage::None,
        gaps: vec![crate::fleet::Gap::TooManyFindings],
        ..summary
    };
    Analysis {
        errors: listed([&fleet.errors[..], &[InputError::new(Allowance::refusal())]].concat(), tracer),
        applications: summaries(fleet).map(unchecked).collect(),
        stats: fleet.stats.clone(),
        ..Analysis::default()
    }
}

/// A check in a patch is found both in that file and in what the patch went into. It counts once.
fn candidates(fleet: &Fleet, results: Vec<AppResult>) -> impl Iterator<Item = RawFinding> {
    let is_loose = || fleet.applications.iter().map(|application| application.grouping == Grouping::Loose);
    let place = |candidate: &RawFinding| (candidate.finding.rule, candidate.finding.location().to_string());
    let deployed: FxHashSet<_> = (results.iter().zip(is_loose()).filter(|(_, is_loose)| !is_loose))
        .flat_map(|(results, _)| &results.candidates)
        .filter(|candidate| candidate.finding.rule.starts_with("health-check"))
        .map(place)
        .collect();
    results.into_iter().zip(is_loose()).flat_map(move |(mut results, is_loose)| {
        results.candidates.retain(|candidate| !is_loose || !deployed.contains(&place(candidate)));
        results.candidates
    })
}
