//! The plain folders, top-level kustomizations and charts that could each be an application.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::definitions::defines_applications;
use super::grouping::{self, FileGroup, environment_of_values, holds_anything};
use super::layout::Layout;
use super::loaded::Loaded;
use super::scope::Scope;
use super::skipped;
use crate::fleet::{Application, Grouping, InputStats};
use crate::render::{HelmRequest, RenderRequest, values};
use crate::span::slashed;
use crate::vfs::paths::file_name;
use crate::vfs::{CHART, FileType, has_manifest_extension};

pub(super) enum AppCandidate<'a> {
    Plain(FileGroup<'a>),
    Kustomization(&'a Path),
    Chart { folder: &'a Path, values: Option<PathBuf> },
}

fn mentions_application(text: &str) -> bool {
    text.match_indices("Application").any(|(at, _)| text[..at].trim_end_matches(['"', '\'', ' ']).ends_with("kind:"))
}

impl AppCandidate<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::Plain(FileGroup { path, .. }) | Self::Kustomization(path) | Self::Chart { folder: path, .. } => path,
        }
    }

    pub fn is_named(&self) -> bool {
        matches!(self, Self::Plain(group) if group.files.iter().any(|(file, _)| file.is_named))
    }

    /// Without rendering it.
    pub fn may_define_applications(&self, scope: &Scope<'_>, layout: &Layout<'_>) -> bool {
        let mentions = |path: &Path| {
            has_manifest_extension(path)
                && scope.files.reach_file(path).is_ok()
                && scope.files.text(path).is_ok_and(|file| mentions_application(&file.text))
        };
        match self {
            Self::Plain(group) => group
                .files
                .iter()
                .flat_map(|(_, manifest)| manifest.iter())
                .any(|manifest| manifest.resources.iter().any(|resource| defines_applications(resource))),
            Self::Chart { folder, .. } => scope.files.contents(folder, true).iter().any(|(path, _)| mentions(path)),
            Self::Kustomization(folder) => {
                let (mut open, mut seen) = (vec![*folder], FxHashSet::default());
                while let Some(path) = open.pop() {
                    if seen.insert(path) {
                        open.extend(layout.named_by.get(path).into_iter().flatten().map(PathBuf::as_path));
                    }
                }
                seen.into_iter().any(mentions)
            }
        }
    }

    pub fn environment(&self) -> Option<&str> {
        match self {
            Self::Chart { values, .. } => environment_of_values(values.as_ref()?),
            _ => None,
        }
    }

    pub fn load(&self, scope: &Scope<'_>) -> Loaded {
        let mut loaded = Loaded::default();
        let (grouping, request) = match self {
            Self::Plain(group) => {
                loaded.application = group.application(scope, &mut loaded.errors);
                loaded.sources = group.files.iter().map(|(file, _)| file.path.clone()).collect();
                return loaded;
            }
            Self::Kustomization(folder) => (
                Grouping::Kustomization,
                RenderRequest::Kustomize { folder: folder.to_path_buf(), options: Value::Null },
            ),
            Self::Chart { folder, values } => {
                let namespace = scope.settings.namespace.clone().unwrap_or_default();
                (
                    Grouping::Chart,
                    RenderRequest::Helm(HelmRequest {
                        chart: folder.to_path_buf(),
                        release: file_name(folder).to_owned(),
                        namespace,
                        value_files: values.iter().cloned().collect(),
                        ..HelmRequest::default()
                    }),
                )
            }
        };
        let name = scope.name_of(self.path())
            + &self.environment().map(|environment| format!(":{environment}")).unwrap_or_default();
        loaded.application =
            Application { name: name.clone(), path: slashed(self.path()), grouping, ..Application::default() };
        if !loaded.add_prerendered(scope, &name) {
            loaded.add_rendered(&scope.renderer.render(scope.files, scope.settings, &request));
        }
        loaded.sources.push(if let Self::Chart { values: Some(values), .. } = self {
            values.clone()
        } else {
            self.path().to_owned()
        });
        loaded
    }
}

/// Without the settings of other tools, and without what a kustomization takes.
fn plain_groups<'a>(layout: &'a Layout<'_>, stats: &mut InputStats) -> Vec<FileGroup<'a>> {
    let named: FxHashSet<&Path> = layout.named_by.values().flatten().map(PathBuf::as_path).collect();
    let mut plain = Vec::new();
    for (file, manifest) in layout.plain.iter().map(|(file, manifest)| (*file, manifest)).filter(holds_anything) {
        if let Ok(manifest) = manifest
            && !file.is_named
            && skipped::is_tool_settings(manifest)
        {
            tracing::debug!("{} holds the settings of another tool", manifest.file.path);
            stats.passed_over += manifest.resources.len() + manifest.broken.len();
            continue;
        }
        // A file that no kustomization names does not join the one beside it, but may be what bootstraps it.
        let mut resources = manifest.iter().flat_map(|manifest| &manifest.resources);
        let mut stands_alone = || file.is_named || resources.any(|resource| defines_applications(resource));
        if !layout.is_under_kustomize(&file.path) || (!named.contains(file.path.as_path()) && stands_alone()) {
            plain.push((file, manifest));
        }
    }
    grouping::guess(plain)
}

/// One for each environment that it has values for. A library renders nothing.
fn of_chart<'a>(scope: &Scope<'_>, folder: &'a Path) -> Vec<AppCandidate<'a>> {
    if values::read(scope.files, &folder.join(CHART))["type"] == "library" {
        return Vec::new();
    }
    let children = scope.files.children(folder);
    let files = children.iter().filter(|(path, kind)| *kind == FileType::File && environment_of_values(path).is_some());
    let charts: Vec<_> = files.map(|(path, _)| AppCandidate::Chart { folder, values: Some(path.clone()) }).collect();
    if charts.is_empty() { vec![AppCandidate::Chart { folder, values: None }] } else { charts }
}

pub(super) fn candidates<'a>(
    scope: &Scope<'_>,
    layout: &'a Layout<'_>,
    stats: &mut InputStats,
) -> Vec<AppCandidate<'a>> {
    let all = (plain_groups(layout, stats).into_iter().map(AppCandidate::Plain))
        .chain(layout.kustomizations.iter().map(|folder| AppCandidate::Kustomization(folder)))
        .chain(layout.charts.iter().flat_map(|folder| of_chart(scope, folder)));
    let (tests, others): (Vec<_>, Vec<_>) =
        all.partition(|candidate| !candidate.is_named() && skipped::is_in_side_folder(scope, candidate.path()));
    if others.is_empty() {
        return tests;
    }
    if !tests.is_empty() {
        let names: Vec<String> = tests.iter().map(|candidate| scope.name_of(candidate.path())).collect();
        names.iter().for_each(|name| tracing::info!("{name} is passed over as a test, documentation or a role"));
        stats.notices.push(format!(
            "Passed over as tests, documentation or Ansible roles: {}. Name a folder to check it.",
            crate::text::list(names, 2)
        ));
    }
    others
}
