//! All I/O: walking, reading, discovery of applications, rendering, Git, and the script process.

mod applications;
mod budget;
mod bystanders;
pub mod checks_folder;
mod discovery;
mod disk;
mod files;
mod generators;
pub mod git;
mod grouping;
mod helm_source;
mod json;
mod loaded;
mod locate;
mod paths;
mod project;
mod render;
mod roots;
pub mod scripts;
mod substitution;
mod survey;
pub mod threads;
mod units;
mod walk;

pub use disk::{read_file, reason, write_atomically};
pub use files::Files;
pub use paths::{absolute, resolved, shown};
pub use project::Project;
pub use render::{ORIGIN_ANNOTATION, Renderer};
use std::path::{Path, PathBuf};
use std::sync::Arc;
pub use walk::{Listing, has_manifest_extension, is_glob};

use crate::analyze::Input;
use crate::config::ClusterFacts;
use crate::health::customizations::Customizations;
use crate::health::customizations::mentions_checks;
use crate::manifest::Resource;
use crate::manifest::{Kind, Manifest};
use crate::model::{ApplicationInput, Given, Grouping};
use crate::source::Problem;
use crate::{limits, text};

/// In UTC, so that a suppression expires at one moment for the whole team.
pub fn today() -> jiff::civil::Date {
    jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date()
}

/// What is to be checked. An editor keeps one, so that what did not change is not read again.
pub struct Workspace {
    pub project: Project,
    pub files: Files,
    pub renderer: Renderer,
    pub listing: Listing,
    pub stdin: Option<Arc<Manifest>>,
}

impl Workspace {
    pub fn open(project: Project, stdin: Option<Arc<Manifest>>) -> Self {
        Self {
            listing: Listing::of(&project.arguments, &project),
            files: Files::new(&project.cwd),
            renderer: Renderer::default(),
            project,
            stdin,
        }
    }

    pub fn load(&self) -> Input {
        let settings = &self.project.settings;
        let mut input = Input { problems: self.listing.problems.clone(), ..Input::default() };
        input.tally.notices.clone_from(&self.listing.notices);
        for facts in [&settings.flags, &settings.everywhere] {
            self.read_given(facts, &mut input.given, &mut input.problems);
        }
        for manifest in self.read_named(&settings.health_checks, &mut input.problems) {
            input
                .given
                .documents
                .extend(manifest.resources.iter().map(|resource| resource.tree()).chain(&manifest.others).cloned());
        }
        for cluster in &settings.clusters {
            let mut given = input.given.clone();
            self.read_given(&cluster.facts, &mut given, &mut input.problems);
            input.given_by_cluster.push(given);
        }

        let survey = survey::Survey::of(self, &mut input);
        match settings.app_per {
            Some(app_per) => grouping::as_stated(self, &survey, app_per, &mut input),
            None => discovery::discover(self, &survey, &mut input),
        }
        input
            .applications
            .extend(self.stdin.iter().flat_map(|stdin| grouping::of_stdin(self, stdin, &mut input.problems)));
        self.add_loose_checks(&survey, &mut input);
        self.finish(&mut input);
        input
    }

    /// The files that paths stand for, with no discovery.
    pub fn read_named(&self, paths: &[impl AsRef<Path>], problems: &mut Vec<Problem>) -> Vec<Arc<Manifest>> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| absolute(&self.project.cwd, path.as_ref())).collect();
        let listing = Listing::of(&paths, &self.project);
        problems.extend(listing.problems);
        let mut manifests = Vec::new();
        for file in &listing.files {
            match self.files.manifest(&file.path) {
                Ok(manifest) => {
                    problems.extend(
                        manifest
                            .broken
                            .iter()
                            .chain(&manifest.dropped)
                            .chain(manifest.unreadable.iter().filter(|_| file.is_named))
                            .cloned(),
                    );
                    manifests.push(manifest);
                }
                Err(problem) => problems.push(problem),
            }
        }
        manifests
    }

    fn read_given(&self, facts: &ClusterFacts, given: &mut Given, problems: &mut Vec<Problem>) {
        for (paths, objects) in [(&facts.context, &mut given.context), (&facts.snapshot, &mut given.snapshot)] {
            for manifest in self.read_named(paths, problems) {
                objects.extend(manifest.resources.iter().cloned());
                given.documents.extend(manifest.others.iter().filter(|tree| mentions_checks(tree)).cloned());
            }
        }
    }

    /// Health checks often stand in values and patches that no rendered object shows.
    fn add_loose_checks(&self, survey: &survey::Survey, input: &mut Input) {
        let holds_checks = |resource: &&Arc<Resource>| {
            matches!(resource.kind, Kind::ConfigMap | Kind::ArgoCd) && Customizations::can_be_in(resource)
        };
        let deployed: Vec<_> = input
            .applications
            .iter()
            .flat_map(|application| &application.resources)
            .filter(holds_checks)
            .map(|resource| Arc::as_ptr(resource.tree()))
            .collect();
        for (path, manifest) in survey
            .manifests
            .iter()
            .map(|(path, manifest)| (Some(path), manifest))
            .chain(self.stdin.iter().map(|stdin| (None, stdin)))
        {
            let unused = manifest
                .resources
                .iter()
                .filter(holds_checks)
                .map(|resource| resource.tree())
                .filter(|tree| !deployed.contains(&Arc::as_ptr(tree)));
            let documents: Vec<_> =
                unused.chain(&manifest.others).filter(|tree| mentions_checks(tree)).cloned().collect();
            if !documents.is_empty() && !path.is_some_and(|path| bystanders::is_in_side_folder(self, path)) {
                let name = path.map_or_else(|| manifest.file.path.clone(), |path| self.project.name_of(path));
                input.applications.push(ApplicationInput {
                    name,
                    path: manifest.file.full_path(),
                    grouping: Grouping::Loose,
                    documents,
                    ..ApplicationInput::default()
                });
            }
        }
    }

    fn finish(&self, input: &mut Input) {
        input.applications.sort_by(|one, other| (&one.name, one.grouping).cmp(&(&other.name, other.grouping)));
        for namesakes in input.applications.chunk_by_mut(|one, other| one.name == other.name) {
            namesakes
                .iter_mut()
                .enumerate()
                .skip(1)
                .for_each(|(index, application)| application.name += &format!(" #{}", index + 1));
        }
        if input.applications.len() > limits::APPLICATIONS {
            input.problems.push(Problem::new(format!(
                "the input is past the limit of {} applications; the rest are not checked",
                limits::APPLICATIONS
            )));
            input.applications.truncate(limits::APPLICATIONS);
        }
        if input.problems.is_empty()
            && input
                .applications
                .iter()
                .all(|application| application.resources.is_empty() && application.documents.is_empty())
        {
            let why = match input.applications.iter().flat_map(|application| &application.gaps).next() {
                Some(gap) => format!(": {gap}"),
                None if input.tally.passed_over > 0 => {
                    format!(": {} passed over as no manifest", text::count(input.tally.passed_over, "YAML document"))
                }
                None => String::new(),
            };
            let places = self
                .project
                .arguments
                .iter()
                .map(|path| shown(&self.project.cwd, path))
                .chain(self.stdin.iter().map(|stdin| stdin.file.path.clone()));
            input
                .problems
                .push(Problem::new(format!("no Kubernetes resource was found in {}{why}", text::list(places, 3))));
        }
    }
}
