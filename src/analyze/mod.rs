//! The one pipeline, free of I/O, for the command line and the editor alike.
//!
//! Two passes, each parallel over applications: what each gives its cluster, and then each against
//! all that its cluster has.

mod clusters;
pub mod since;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::clusters::Clusters;
use crate::config::Settings;
use crate::finding::{Finding, ResourceName};
use crate::forecast::{Forecast, forecast};
use crate::health::lua::ScriptRunner;
use crate::manifest::Resource;
use crate::model::{App, ApplicationInput, Cluster, Coverage, Evidence, Given, Grouping};
use crate::rules;
use crate::source::{Origin, Problem, SourceFile};
use crate::trace::{Rendering, Tracer};
use crate::triage::baseline::BaselineEntry;
use crate::triage::suppression::Suppression;
use crate::triage::{Candidate, Triage};
use crate::yaml::Tree;

/// All that was read.
#[derive(Clone, Default)]
pub struct Input {
    /// With distinct names, in order.
    pub applications: Vec<ApplicationInput>,
    pub renderings: Vec<Arc<Rendering>>,
    pub given: Given,
    /// For each entry of the settings' `clusters`, with `given` included.
    pub given_by_cluster: Vec<Given>,
    pub problems: Vec<Problem>,
    pub tally: Tally,
}

impl Input {
    fn given_trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        std::iter::once(&self.given).chain(&self.given_by_cluster).flat_map(|given| {
            given.context.iter().chain(&given.snapshot).map(|resource| resource.tree()).chain(&given.documents)
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub files: usize,
    /// Documents that are no manifests.
    pub passed_over: usize,
    /// What else the reader should know of what was left out.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ApplicationSummary {
    pub name: String,
    pub grouping: Grouping,
    pub resources: usize,
    pub coverage: Coverage,
    pub reasons: Vec<String>,
}

#[derive(Default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
    pub applications: Vec<ApplicationSummary>,
    /// Only if they were asked for.
    pub forecasts: Vec<Arc<Forecast>>,
    /// The declared facts of each cluster, as lines to read.
    pub assumptions: Vec<(String, Vec<String>)>,
    pub tally: Tally,
    pub suppressed: usize,
    /// Findings that the baseline, or the revision compared with, has too.
    pub known: Vec<Finding>,
    pub stale: Vec<BaselineEntry>,
}

struct Checked {
    candidates: Vec<Candidate>,
    suppressions: Vec<Result<Suppression, Problem>>,
    forecast: Option<Arc<Forecast>>,
}

struct Cached {
    input: ApplicationInput,
    evidence: Arc<Evidence>,
    checked: Arc<Checked>,
}

/// What an editor keeps between runs. It holds only while the settings do.
#[derive(Default)]
pub struct Cache {
    by_name: FxHashMap<String, Cached>,
    /// The documents of the given objects. If they change, every application is checked again.
    given: Vec<Arc<Tree>>,
    /// How many applications the last run had to check.
    pub checked_anew: usize,
}

pub struct Analyzer<'a> {
    pub triage: Triage<'a>,
    pub runner: &'a dyn ScriptRunner,
    pub with_forecasts: bool,
}

impl Analyzer<'_> {
    pub fn analyze(&self, input: &Input, cache: Option<&mut Cache>) -> Analysis {
        let settings = self.triage.settings;
        let empty = FxHashMap::default();
        let before = cache.as_ref().map_or(&empty, |cache| &cache.by_name);
        let unchanged: Vec<Option<&Cached>> = input
            .applications
            .iter()
            .map(|application| before.get(&application.name).filter(|cached| cached.input.is_same_as(application)))
            .collect();

        let summarize = |(application, cached): (&ApplicationInput, &Option<&Cached>)| {
            cached.map_or_else(
                || Arc::new(Evidence::of_application(application, settings)),
                |cached| Arc::clone(&cached.evidence),
            )
        };
        let evidence: Vec<Arc<Evidence>> = input.applications.par_iter().zip(&unchanged).map(summarize).collect();
        let clusters = Clusters::new(input, &evidence, settings);
        let lends_the_same = |(application, evidence): (&ApplicationInput, &Arc<Evidence>)| {
            before.get(&application.name).is_some_and(|cached| {
                Arc::ptr_eq(&cached.evidence, evidence)
                    || (cached.input.cluster == application.cluster && cached.evidence.says_the_same_as(evidence))
            })
        };
        let is_given_the_same = cache
            .as_ref()
            .is_some_and(|cache| cache.given.iter().map(Arc::as_ptr).eq(input.given_trees().map(Arc::as_ptr)));
        let clusters_are_unchanged = is_given_the_same
            && before.len() == evidence.len()
            && input.applications.iter().zip(&evidence).all(lends_the_same);

        let tracer = Tracer::new(&input.renderings);
        let check = |(index, application): (usize, &ApplicationInput)| match unchanged[index]
            .filter(|_| clusters_are_unchanged)
        {
            Some(cached) => Arc::clone(&cached.checked),
            None => Arc::new(self.check(application, &clusters.of(index, application), &tracer)),
        };
        let checked: Vec<Arc<Checked>> = input.applications.par_iter().enumerate().map(check).collect();

        let mut analysis = self.gather(input, &checked, &tracer);
        analysis.assumptions = clusters.assumptions();
        let is_new: Vec<bool> = unchanged.iter().map(Option::is_none).collect();
        if let Some(cache) = cache {
            cache.checked_anew = is_new.iter().filter(|is_new| **is_new || !clusters_are_unchanged).count();
            cache.given = input.given_trees().cloned().collect();
            let mut old = std::mem::take(&mut cache.by_name);
            for (((application, evidence), checked), is_new) in
                input.applications.iter().zip(evidence).zip(checked).zip(is_new)
            {
                let kept =
                    old.remove_entry(&application.name).filter(|_| !is_new).map(|(name, cached)| (name, cached.input));
                let (name, input) = kept.unwrap_or_else(|| (application.name.clone(), application.clone()));
                cache.by_name.insert(name, Cached { input, evidence, checked });
            }
        }
        analysis
    }

    fn check(&self, application: &ApplicationInput, cluster: &Cluster<'_>, tracer: &Tracer<'_>) -> Checked {
        // First, because its one pass over the text brings that into the processor's cache for the rules.
        let suppressions = suppressions(application, tracer);
        let app = App::new(application, self.triage.settings, cluster, self.runner);
        let mut results = rules::run(&app);
        results.findings.iter_mut().for_each(|finding| tracer.trace_finding(finding));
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
        Checked { candidates: results.findings.into_iter().map(candidate).collect(), suppressions, forecast }
    }

    fn gather(&self, input: &Input, checked: &[Arc<Checked>], tracer: &Tracer<'_>) -> Analysis {
        let mut problems = input.problems.clone();
        let mut suppressions = Vec::new();
        for suppression in checked.iter().flat_map(|checked| &checked.suppressions).cloned() {
            suppression.map_or_else(|problem| problems.push(problem), |suppression| suppressions.push(suppression));
        }
        problems
            .iter_mut()
            .for_each(|problem| problem.location = problem.location.as_ref().map(|location| tracer.trace(location)));
        problems.sort();
        problems.dedup();

        // A check in a patch is found both in that file and in what the patch went into.
        let all = || {
            input.applications.iter().zip(checked).flat_map(|(application, checked)| {
                checked.candidates.iter().map(|candidate| (application.grouping == Grouping::Loose, candidate))
            })
        };
        let place = |candidate: &Candidate| (candidate.finding.rule, candidate.finding.location().to_string());
        let deployed: FxHashSet<_> = all()
            .filter(|(is_loose, candidate)| !is_loose && candidate.finding.rule.starts_with("health-check"))
            .map(|(_, candidate)| place(candidate))
            .collect();
        let candidates = all()
            .filter(|(is_loose, candidate)| !is_loose || !deployed.contains(&place(candidate)))
            .map(|(_, candidate)| candidate.clone())
            .collect();
        let triaged = self.triage.run(candidates, suppressions);

        let summary = |application: &ApplicationInput| ApplicationSummary {
            name: application.name.clone(),
            grouping: application.grouping,
            resources: application.resources.len(),
            coverage: application.coverage(),
            reasons: application.gaps.iter().chain(&application.remarks).cloned().collect(),
        };
        Analysis {
            findings: triaged.findings,
            problems,
            applications: input
                .applications
                .iter()
                .filter(|application| application.grouping != Grouping::Loose)
                .map(summary)
                .collect(),
            forecasts: checked.iter().filter_map(|checked| checked.forecast.clone()).collect(),
            assumptions: Vec::new(),
            tally: input.tally.clone(),
            suppressed: triaged.suppressed,
            known: triaged.known,
            stale: triaged.stale,
        }
    }
}

/// Comments are read from the sources, since renderers drop or multiply them.
fn suppressions(application: &ApplicationInput, tracer: &Tracer<'_>) -> Vec<Result<Suppression, Problem>> {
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

/// A problem if fewer applications were checked in full than the settings ask.
pub fn coverage_shortfall(analysis: &Analysis, settings: &Settings) -> Option<Problem> {
    let (least, all) = (usize::from(settings.min_coverage?), analysis.applications.len());
    let full = analysis.applications.iter().filter(|application| application.coverage == Coverage::Full).count();
    (full * 100 < least * all).then(|| {
        Problem::new(format!(
            "only {full} of {all} applications ({}%) were checked in full, and {least}% must be",
            full * 100 / all
        ))
    })
}
