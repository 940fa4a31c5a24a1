//! The plain folders, top-level kustomizations and charts that could each be an application.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::grouping::{self, Group, holds_anything, variant_of_values};
use super::loaded::Loaded;
use super::render::{HelmJob, Job};
use super::survey::Survey;
use super::{Workspace, bystanders};
use crate::analyze::Fleet;
use crate::fleet::{Application, Grouping};
use crate::manifest::{Kind, Resource};
use crate::span::slashed;
use crate::vfs::paths::file_name;
use crate::vfs::{FileType, has_manifest_extension};

pub(super) enum Unit<'a> {
    Plain(Group<'a>),
    Kustomization(&'a Path),
    Chart { folder: &'a Path, values: Option<PathBuf> },
}

pub(super) fn defines_applications(resource: &Resource) -> bool {
    matches!(resource.kind, Kind::Application | Kind::ApplicationSet)
}

fn mentions_application(text: &str) -> bool {
    text.match_indices("Application").any(|(at, _)| text[..at].trim_end_matches(['"', '\'', ' ']).ends_with("kind:"))
}

impl Unit<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::Plain(Group { path, .. }) | Self::Kustomization(path) | Self::Chart { folder: path, .. } => path,
        }
    }

    pub fn is_named(&self) -> bool {
        matches!(self, Self::Plain(group) if group.files.iter().any(|(file, _)| file.is_named))
    }

    /// Without rendering it.
    pub fn may_define_applications(&self, workspace: &Workspace, survey: &Survey<'_>) -> bool {
        let mentions = |path: &Path| {
            has_manifest_extension(path)
                && workspace.files.reach_file(path).is_ok()
                && workspace.files.text(path).is_ok_and(|file| mentions_application(&file.text))
        };
        match self {
            Self::Plain(group) => group
                .files
                .iter()
                .flat_map(|(_, manifest)| manifest.iter())
                .any(|manifest| manifest.resources.iter().any(|resource| defines_applications(resource))),
            Self::Chart { folder, .. } => workspace.files.contents(folder, true).iter().any(|(path, _)| mentions(path)),
            Self::Kustomization(folder) => {
                let (mut open, mut seen) = (vec![*folder], FxHashSet::default());
                while let Some(path) = open.pop() {
                    if seen.insert(path) {
                        open.extend(survey.named_by.get(path).into_iter().flatten().map(PathBuf::as_path));
                    }
                }
                seen.into_iter().any(mentions)
            }
        }
    }

    pub fn variant(&self) -> Option<&str> {
        match self {
            Self::Chart { values, .. } => variant_of_values(values.as_ref()?),
            _ => None,
        }
    }

    pub fn load(&self, workspace: &Workspace) -> Loaded {
        let mut loaded = Loaded::default();
        let (grouping, job) = match self {
            Self::Plain(group) => {
                loaded.application = group.application(workspace, &mut loaded.errors);
                loaded.sources = group.files.iter().map(|(file, _)| file.path.clone()).collect();
                return loaded;
            }
            Self::Kustomization(folder) => {
                (Grouping::Kustomization, Job::Kustomize { folder: folder.to_path_buf(), options: Value::Null })
            }
            Self::Chart { folder, values } => {
                let namespace = workspace.project.settings.namespace.clone().unwrap_or_default();
                (
                    Grouping::Chart,
                    Job::Helm(HelmJob {
                        chart: folder.to_path_buf(),
                        release: file_name(folder).to_owned(),
                        namespace,
                        value_files: values.iter().cloned().collect(),
                        ..HelmJob::default()
                    }),
                )
            }
        };
        let name = workspace.files.repository.name_of(self.path())
            + &self.variant().map(|variant| format!(":{variant}")).unwrap_or_default();
        loaded.application =
            Application { name: name.clone(), path: slashed(self.path()), grouping, ..Application::default() };
        if !loaded.add_prerendered(workspace, &name) {
            loaded.add_rendered(&workspace.renderer.render(workspace, job));
        }
        loaded.sources.push(if let Self::Chart { values: Some(values), .. } = self {
            values.clone()
        } else {
            self.path().to_owned()
        });
        loaded
    }
}

pub(super) fn units<'a>(workspace: &'a Workspace, survey: &'a Survey<'_>, input: &mut Fleet) -> Vec<Unit<'a>> {
    let plain = survey.plain.iter().map(|(file, manifest)| (*file, manifest)).filter(holds_anything);
    let (tool_settings, plain): (Vec<_>, Vec<_>) = plain.partition(|(file, manifest)| {
        !file.is_named && manifest.as_ref().is_ok_and(|manifest| bystanders::is_tool_settings(manifest))
    });
    let documents = tool_settings.iter().flat_map(|(_, manifest)| manifest.iter());
    input.stats.passed_over +=
        documents.map(|manifest| manifest.resources.len() + manifest.broken.len()).sum::<usize>();
    let named: FxHashSet<&Path> = survey.named_by.values().flatten().map(PathBuf::as_path).collect();
    // A file that no kustomization names does not join the one beside it, but may be what bootstraps it.
    let bootstraps = |(file, manifest): &grouping::PlainFile<'_>| {
        !named.contains(file.path.as_path())
            && manifest.iter().flat_map(|manifest| &manifest.resources).any(|resource| defines_applications(resource))
    };
    let plain = plain.into_iter().filter(|file| {
        !survey.is_under_kustomize(&file.0.path)
            || bootstraps(file)
            || (file.0.is_named && !named.contains(file.0.path.as_path()))
    });
    let mut units: Vec<Unit<'a>> = grouping::guess(plain)
        .into_iter()
        .map(Unit::Plain)
        .chain(survey.kustomizations.iter().map(|folder| Unit::Kustomization(folder)))
        .collect();
    for folder in &survey.charts {
        let is_library = || workspace.read_values(&folder.join(crate::vfs::CHART))["type"] == "library";
        let variants: Vec<PathBuf> = workspace
            .files
            .children(folder)
            .iter()
            .filter(|(path, kind)| *kind == FileType::File && variant_of_values(path).is_some())
            .map(|(path, _)| path.clone())
            .collect();
        let values = if variants.is_empty() { vec![None] } else { variants.into_iter().map(Some).collect() };
        units.extend(values.into_iter().filter(|_| !is_library()).map(|values| Unit::Chart { folder, values }));
    }
    let (tests, others): (Vec<_>, Vec<_>) =
        units.into_iter().partition(|unit| !unit.is_named() && bystanders::is_in_side_folder(workspace, unit.path()));
    if others.is_empty() {
        return tests;
    }
    if !tests.is_empty() {
        let names = crate::text::list(tests.iter().map(|unit| workspace.files.repository.name_of(unit.path())), 2);
        input
            .stats
            .notices
            .push(format!("Passed over as tests, documentation or Ansible roles: {names}. Name a folder to check it."));
    }
    others
}
