//! All I/O: walking, reading, discovery of applications, rendering, Git, and the script process.

mod applications;
mod bystanders;
pub mod checks_folder;
mod discovery;
mod grouping;
mod helm_source;
mod loaded;
mod locate;
mod project;
mod render;
mod roots;
pub mod scripts;
mod set_inputs;
mod survey;
pub mod threads;
mod units;

pub use project::Project;
pub use render::{ORIGIN_ANNOTATION, Renderer};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::analyze::Fleet;
use crate::config::ClusterFacts;
use crate::fleet::{Application, ContextObjects, Grouping};
use crate::health::customizations::Customizations;
use crate::health::customizations::mentions_checks;
use crate::manifest::Resource;
use crate::manifest::{Kind, ManifestFile};
use crate::span::InputError;
use crate::vfs::paths::absolute;
use crate::vfs::{FileList, Files, NamedBy, Revision, is_glob};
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
    pub listing: FileList,
    pub stdin: Option<Arc<ManifestFile>>,
    /// The addresses of the repository's remotes. Git is asked for them once.
    pub remotes: OnceLock<Vec<String>>,
}

impl Workspace {
    pub fn open(project: Project, stdin: Option<Arc<ManifestFile>>) -> Self {
        let files = Files::in_work_tree(project.repository.clone());
        Self::new(project, files, stdin)
    }

    /// The same paths and settings at a revision. Paths that did not exist then are left out.
    pub fn at_revision(mut project: Project, revision: Arc<Revision>) -> Self {
        // A snapshot that Git does not track is the same for both revisions.
        let cwd = &project.repository.cwd;
        let given = project.settings.given_paths().map(|path| absolute(cwd, Path::new(path))).collect();
        let files = Files::at_revision(project.repository.clone(), revision, given);
        project.arguments.retain(|path| files.resolve(path).is_ok() || is_glob(path, &files));
        Self::new(project, files, None)
    }

    fn new(project: Project, files: Files, stdin: Option<Arc<ManifestFile>>) -> Self {
        let listing = FileList::of(&project.arguments, &files);
        Self { project, files, renderer: Renderer::default(), listing, stdin, remotes: OnceLock::new() }
    }

    pub fn load(&self) -> Fleet {
        let settings = &self.project.settings;
        let mut input = Fleet { errors: self.listing.errors.clone(), ..Fleet::default() };
        input.stats.notices.clone_from(&self.listing.notices);
        let in_settings = &self.project.named_in_settings;
        self.read_given(&settings.flags, &NamedBy::User, &mut input.given, &mut input.errors);
        self.read_given(&settings.everywhere, in_settings, &mut input.given, &mut input.errors);
        for manifest in self.read_named(&settings.health_checks, in_settings, &mut input.errors) {
            input
                .given
                .documents
                .extend(manifest.resources.iter().map(|resource| resource.tree()).chain(&manifest.others).cloned());
        }
        for cluster in &settings.clusters {
            let mut given = input.given.clone();
            self.read_given(&cluster.facts, in_settings, &mut given, &mut input.errors);
            input.given_by_cluster.push(given);
        }

        let survey = survey::Survey::of(self, &mut input);
        match settings.app_per {
            Some(app_per) => grouping::as_stated(self, &survey, app_per, &mut input),
            None => discovery::discover(self, &survey, &mut input),
        }
        input
            .applications
            .extend(self.stdin.iter().flat_map(|stdin| grouping::of_stdin(self, stdin, &mut input.errors)));
        self.add_loose_checks(&survey, &mut input);
        self.finish(&mut input);
        input
    }

    /// The files that paths stand for, with no discovery.
    pub fn read_named(
        &self,
        paths: &[impl AsRef<Path>],
        named_by: &NamedBy,
        errors: &mut Vec<InputError>,
    ) -> Vec<Arc<ManifestFile>> {
        let paths: Vec<PathBuf> =
            paths.iter().map(|path| absolute(&self.project.repository.cwd, path.as_ref())).collect();
        let listing = FileList::of(&paths, &self.files);
        errors.extend(listing.errors);
        let mut manifests = Vec::new();
        for file in &listing.files {
            match self.files.named_manifest(&file.path, named_by) {
                Ok(manifest) => {
                    errors.extend(
                        manifest
                            .broken
                            .iter()
                            .chain(&manifest.dropped)
                            .chain(manifest.unreadable.iter().filter(|_| file.is_named))
                            .cloned(),
                    );
                    manifests.push(manifest);
                }
                Err(error) => errors.push(error),
            }
        }
        manifests
    }

    fn read_given(
        &self,
        facts: &ClusterFacts,
        named_by: &NamedBy,
        given: &mut ContextObjects,
        errors: &mut Vec<InputError>,
    ) {
        for (paths, objects) in [(&facts.context, &mut given.context), (&facts.snapshot, &mut given.snapshot)] {
            for manifest in self.read_named(paths, named_by, errors) {
                objects.extend(manifest.resources.iter().cloned());
                given.documents.extend(manifest.others.iter().filter(|tree| mentions_checks(tree)).cloned());
            }
        }
    }

    /// Health checks often stand in values and patches that no rendered object shows.
    fn add_loose_checks(&self, survey: &survey::Survey, input: &mut Fleet) {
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
                let name = path.map_or_else(|| manifest.file.path.clone(), |path| self.files.repository.name_of(path));
                input.applications.push(Application {
                    name,
                    path: manifest.file.full_path(),
                    grouping: Grouping::Loose,
                    documents,
                    ..Application::default()
                });
            }
        }
    }

    fn finish(&self, input: &mut Fleet) {
        input.applications.sort_by(|one, other| (&one.name, one.grouping).cmp(&(&other.name, other.grouping)));
        for namesakes in input.applications.chunk_by_mut(|one, other| one.name == other.name) {
            namesakes
                .iter_mut()
                .enumerate()
                .skip(1)
                .for_each(|(index, application)| application.name += &format!(" #{}", index + 1));
        }
        if input.applications.len() > limits::APPLICATIONS {
            input.errors.push(InputError::new(format!(
                "the input is past the limit of {} applications; the rest are not checked",
                limits::APPLICATIONS
            )));
            input.applications.truncate(limits::APPLICATIONS);
        }
        if input.errors.is_empty()
            && input
                .applications
                .iter()
                .all(|application| application.resources.is_empty() && application.documents.is_empty())
        {
            let why = match input.applications.iter().flat_map(|application| &application.gaps).next() {
                Some(gap) => format!(": {gap}"),
                None if input.stats.passed_over > 0 => {
                    format!(": {} passed over as no manifest", text::count(input.stats.passed_over, "YAML document"))
                }
                None => String::new(),
            };
            let places = self
                .project
                .arguments
                .iter()
                .map(|path| self.files.repository.display(path))
                .chain(self.stdin.iter().map(|stdin| stdin.file.path.clone()));
            input
                .errors
                .push(InputError::new(format!("no Kubernetes resource was found in {}{why}", text::list(places, 3))));
        }
    }
}
