//! The one pipeline, free of I/O, for the command line and the editor alike.
//!
//! Two passes, each parallel over applications: what each gives its cluster, and then each against
//! all that its cluster has.

mod analysis;
mod cache;
mod clusters;
pub mod since;

pub use self::analysis::{Analysis, ApplicationSummary, coverage_shortfall};
pub use self::cache::Cache;
use self::cache::Cached;
use self::clusters::Clusters;
use crate::finding::{Finding, ResourceName};
use crate::fleet::{Application, Grouping};
pub use crate::fleet::{Input, Tally};
use crate::forecast::{Forecast, forecast};
use crate::health::lua::ScriptRunner;
use crate::limits;
use crate::manifest::Resource;
use crate::model::{App, Cluster, Evidence};
use crate::rules;
use crate::source::{Origin, Problem, SourceFile};
use crate::source_map::Tracer;
use crate::triage::suppression::Suppression;
use crate::triage::{Candidate, Triage};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Applications differ greatly in cost, so threads take few at a time.
const TASK: usize = 4;

#[derive(Clone)]
struct Checked {
    candidates: Vec<Candidate>,
    suppressions: Vec<Result<Suppression, Problem>>,
    forecast: Option<Arc<Forecast>>,
    problem: Option<Problem>,
}

pub struct Analyzer<'a> {
    pub triage: Triage<'a>,
    pub runner: &'a dyn ScriptRunner,
    pub with_forecasts: bool,
}

impl Analyzer<'_> {
    pub fn analyze(&self, input: &Input, cache: Option<&mut Cache>) -> Analysis {
        let settings = self.triage.settings;
        let unchanged: Vec<Option<&Cached>> =
            input.applications.iter().map(|application| cache.as_ref()?.unchanged(application)).collect();

        let summarize = |(application, cached): (&Application, &Option<&Cached>)| match cached {
            Some(cached) => Arc::clone(&cached.evidence),
            None => Arc::new(Evidence::of_application(application, settings)),
        };
        let evidence: Vec<Arc<Evidence>> =
            input.applications.par_iter().zip(&unchanged).with_max_len(TASK).map(summarize).collect();
        let clusters = Clusters::new(input, &evidence, settings);
        let has_same_clusters = cache.as_ref().is_some_and(|cache| cache.has_same_clusters(input, &evidence));

        let tracer = Tracer::new(&input.renderings);
        let check = |(index, application): (usize, &Application)| match unchanged[index] {
            Some(cached) if has_same_clusters => (cached.checked.clone(), true),
            _ => (self.check(application, &clusters.of(index, application), &tracer), false),
        };
        let (checked, reused): (Vec<Checked>, Vec<bool>) =
            input.applications.par_iter().with_max_len(TASK).enumerate().map(check).unzip();
        if let Some(cache) = cache {
            cache.store(input, &evidence, &checked, &reused);
        }
        Analysis { assumptions: clusters.assumptions(), ..self.gather(input, checked, &tracer) }
    }

    fn check(&self, application: &Application, cluster: &Cluster<'_>, tracer: &Tracer<'_>) -> Checked {
        let app = App::new(application, self.triage.settings, cluster, self.runner);
        let mut results = rules::run(&app);
        for finding in &mut results.findings {
            tracer.trace_finding(finding);
            finding.redact();
        }
        let forecast = (self.with_forecasts && !app.members.is_empty()).then(|| {
            let mut forecast = forecast(&app, &results);
            forecast
                .steps
                .iter_mut()
                .flat_map(|step| &mut step.resources)
                .for_each(|resource| resource.location = tracer.trace(&resource.location));
            Arc::new(forecast)
        });
        let is_rendered = |resource: &&Arc<Resource>| {
            matches!(resource.tree().file.origin, Origin::Rendered) && !results.findings.is_empty()
        };
        let rendered: FxHashMap<ResourceName, &Arc<Resource>> = application
            .resources
            .iter()
            .filter(is_rendered)
            .map(|resource| (resource.resource_name(), resource))
            .collect();
        let candidate = |finding: Finding| Candidate {
            home: rendered.get(&finding.resource).map(|resource| tracer.trace(&resource.location())),
            finding,
        };
        let limit = limits::FINDINGS_PER_APPLICATION;
        Checked {
            problem: results.is_cut.then(|| {
                Problem::new(format!(
                    "{} is past the limit of {limit} findings; the rest are not shown",
                    application.name
                ))
            }),
            candidates: results.findings.into_iter().map(candidate).collect(),
            suppressions: suppressions(application, tracer),
            forecast,
        }
    }

    fn gather(&self, input: &Input, mut checked: Vec<Checked>, tracer: &Tracer<'_>) -> Analysis {
        let mut problems = input.problems.clone();
        problems.extend(checked.iter_mut().filter_map(|checked| checked.problem.take()));
        let mut suppressions = Vec::new();
        for suppression in checked.iter_mut().flat_map(|checked| checked.suppressions.drain(..)) {
            suppression.map_or_else(|problem| problems.push(problem), |suppression| suppressions.push(suppression));
        }
        problems
            .iter_mut()
            .for_each(|problem| problem.location = problem.location.as_ref().map(|location| tracer.trace(location)));
        problems.sort();
        problems.dedup();

        let forecasts = checked.iter_mut().filter_map(|checked| checked.forecast.take()).collect();
        let triaged = self.triage.run(candidates(input, checked), suppressions);
        let applications = input.applications.iter().filter(|application| application.grouping != Grouping::Loose);
        Analysis {
            findings: triaged.findings,
            problems,
            applications: applications.map(ApplicationSummary::of).collect(),
            forecasts,
            assumptions: Vec::new(),
            tally: input.tally.clone(),
            suppressed: triaged.suppressed,
            known: triaged.known,
            stale: triaged.stale,
        }
    }
}

/// A check in a patch is found both in that file and in what the patch went into. It counts once.
fn candidates(input: &Input, checked: Vec<Checked>) -> impl Iterator<Item = Candidate> {
    let is_loose = || input.applications.iter().map(|application| application.grouping == Grouping::Loose);
    let place = |candidate: &Candidate| (candidate.finding.rule, candidate.finding.location().to_string());
    let deployed: FxHashSet<_> = (checked.iter().zip(is_loose()).filter(|(_, is_loose)| !is_loose))
        .flat_map(|(checked, _)| &checked.candidates)
        .filter(|candidate| candidate.finding.rule.starts_with("health-check"))
        .map(place)
        .collect();
    checked.into_iter().zip(is_loose()).flat_map(move |(mut checked, is_loose)| {
        checked.candidates.retain(|candidate| !is_loose || !deployed.contains(&place(candidate)));
        checked.candidates
    })
}

/// Comments are read from the sources, since renderers drop or multiply them.
fn suppressions(application: &Application, tracer: &Tracer<'_>) -> Vec<Result<Suppression, Problem>> {
    let name = &application.name;
    let mut found = Vec::new();
    let mut others: Vec<&Arc<SourceFile>> = application.documents.iter().map(|tree| &tree.file).collect();
    for of_file in application.resources.chunk_by(|one, other| Arc::ptr_eq(&one.tree().file, &other.tree().file)) {
        let file = &of_file[0].tree().file;
        match tracer.rendering_of(file) {
            Some(rendering) => others.extend(rendering.source_files()),
            None => found.extend(Suppression::in_comments(
                file,
                &of_file.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
                name,
            )),
        }
    }
    others.sort_by_key(|file| &file.path);
    others.dedup_by_key(|file| &file.path);
    found.extend(others.into_iter().flat_map(|file| Suppression::in_comments(file, &[], name)));
    for mut suppression in
        application.resources.iter().filter_map(|resource| Suppression::in_annotation(resource, name))
    {
        suppression.iter_mut().for_each(|suppression| suppression.location = tracer.trace(&suppression.location));
        found.push(suppression);
    }
    found
}
