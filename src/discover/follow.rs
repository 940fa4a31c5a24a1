//! Follows one Application to the objects that its sources yield.
//!
//! Mirrors `reposerver/repository/repository.go` of Argo CD 3.6 in how a source's type is told.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::definitions::Definition;
use super::grouping;
use super::loaded::Loaded;
use super::scope::Scope;
use crate::argo::json::merge;
use crate::argo::{Source, SourceType};
use crate::fleet::{Application, Gap, Grouping, RemoteChart};
use crate::render::{RenderRequest, directory, helm_options, values};
use crate::sources::{SourceFolder, is_placeholder_url, repository_name};
use crate::span::slashed;
use crate::vfs::{CHART, FileType, KUSTOMIZATIONS};

struct Follower<'a> {
    scope: &'a Scope<'a>,
    definition: &'a Definition,
    loaded: Loaded,
    is_prerendered: bool,
}

pub(super) fn follow(scope: &Scope<'_>, definition: &Definition) -> Loaded {
    let (name, spec) = (&definition.application.name, definition.application.spec());
    let application = Application {
        name: name.clone(),
        path: slashed(&definition.defined_in),
        grouping: Grouping::Application,
        namespace: spec.destination().namespace().map(Cow::into_owned),
        sync_options: spec.sync_options().to_vec(),
        gaps: definition.gaps.clone(),
        ..Application::default()
    };
    let mut loaded = Loaded { application, ..Loaded::default() };
    let sources = spec.sources();
    if sources.is_empty() && definition.gaps.is_empty() {
        loaded.application.gaps.push(Gap::NoSource);
    }
    let is_prerendered = loaded.add_prerendered(scope, name);
    let mut follower = Follower { scope, definition, loaded, is_prerendered };
    for source in sources.into_iter().filter(|source| !source.is_only_ref()) {
        follower.add_source(source);
    }
    for gap in &follower.loaded.application.gaps {
        tracing::info!("{name}: {gap}");
    }
    follower.loaded
}

impl Follower<'_> {
    fn add_source(&mut self, source: Source<'_>) {
        if let Some(chart) = source.chart() {
            return self.add_remote_chart(source, chart);
        }
        match self.scope.sources.locate(source, &self.definition.defined_in) {
            Ok(folder) if self.is_prerendered || self.scope.files.repository.is_excluded(&folder.path, true) => {
                self.loaded.folders.push(folder.path)
            }
            Ok(folder) => self.add_folder(source, folder),
            Err(gap) => {
                let name = format!("{}/{}", repository_name(&source.repo_url()), source.path());
                self.add_absent(name, source.inline_values(), gap);
            }
        }
    }

    fn add_absent(&mut self, name: String, values: Value, gap: Gap) {
        if !self.is_prerendered {
            let location = self.definition.application.location();
            self.loaded.application.charts.push(RemoteChart { name, values, location });
            self.loaded.application.gaps.push(gap);
        }
    }

    fn add_remote_chart(&mut self, source: Source<'_>, chart: String) {
        let (files, mut values) = (self.scope.files, Value::Null);
        for written in source.block(SourceType::Helm).get("valueFiles").items().map(|file| file.text()) {
            let Some((_, path)) = written.strip_prefix('$').and_then(|rest| rest.split_once('/')) else { continue };
            if let Some(path) = self.scope.sources.bases().find_map(|base| files.reach_file(&base.join(path)).ok()) {
                merge(&mut values, &values::read(files, &path));
                self.loaded.sources.push(path);
            }
        }
        merge(&mut values, &source.inline_values());
        self.add_absent(chart.clone(), values, Gap::RemoteChart(chart));
    }

    fn type_of(&self, source: Source<'_>, folder: &Path) -> SourceType {
        let has = |names: &[&str]| self.scope.files.child_named(folder, names).is_some();
        let forces = |tool: SourceType| source.block(tool).is_map();
        let is_plain = forces(SourceType::Directory) && !forces(SourceType::Helm);
        if !forces(SourceType::Kustomize) && !is_plain && has(&[CHART]) {
            SourceType::Helm
        } else if (forces(SourceType::Kustomize) || !is_plain) && has(&KUSTOMIZATIONS) {
            SourceType::Kustomize
        } else {
            SourceType::Directory
        }
    }

    fn add_folder(&mut self, source: Source<'_>, folder: SourceFolder<'_>) {
        let (before, errors_before) = (self.loaded.application.resources.len(), self.loaded.errors.len());
        let tool = self.type_of(source, &folder.path);
        let name = &self.definition.application.name;
        tracing::info!("{name}: {} is a {} source", self.scope.name_of(&folder.path), tool.key());
        match tool {
            SourceType::Helm => self.add_chart(source, &folder),
            SourceType::Kustomize => {
                self.loaded.sources.push(folder.path.clone());
                let options = source.block(SourceType::Kustomize).to_json();
                self.render(&RenderRequest::Kustomize { folder: folder.path.clone(), options });
            }
            SourceType::Directory | SourceType::Plugin => self.add_directory(source, &folder.path),
        }
        // What a plugin or a templating tool has yet to process need not be YAML. It stays a gap.
        let has_plugin = source.block(SourceType::Plugin).is_map();
        if has_plugin || is_placeholder_url(&source.repo_url()) {
            self.loaded.errors.truncate(errors_before);
        }
        let application = &mut self.loaded.application;
        if has_plugin && application.resources.len() > before {
            application.assumptions.push(Gap::Plugin.to_string());
        } else if has_plugin {
            application.gaps.push(Gap::Plugin);
        }
        if self.loaded.folders.is_empty() {
            application.path = slashed(&folder.path);
        }
        self.loaded.folders.push(folder.path);
    }

    fn render(&mut self, request: &RenderRequest) {
        self.loaded.add_rendered(&self.scope.renderer.render(self.scope.files, self.scope.settings, request));
    }

    fn add_chart(&mut self, source: Source<'_>, folder: &SourceFolder<'_>) {
        let gaps = &mut self.loaded.application.gaps;
        match helm_options::request(self.scope.files, &self.definition.application, source, folder, gaps) {
            Ok(request) => {
                self.loaded.sources.extend_from_slice(&request.value_files);
                self.render(&RenderRequest::Helm(request));
            }
            Err(error) => gaps.push(error.into()),
        }
        self.loaded.sources.push(folder.path.clone());
    }

    fn add_directory(&mut self, source: Source<'_>, folder: &Path) {
        let (files, loaded) = (self.scope.files, &mut self.loaded);
        for (path, kind) in directory::chosen(files, source, folder) {
            if directory::is_jsonnet(&path) {
                loaded.application.gaps.push(Gap::Jsonnet(files.repository.name_of(&path)));
            } else if kind != FileType::File && files.reach_file(&path).is_err() {
                loaded.application.gaps.push(Gap::NoFile(files.repository.name_of(&path)));
            } else {
                let manifest = files.manifest(&path);
                if !manifest.as_ref().is_ok_and(|manifest| manifest.file.text.contains(directory::SKIP_MARKER)) {
                    grouping::add_file(&mut loaded.application, &manifest, false, &mut loaded.errors);
                }
                loaded.sources.push(path);
            }
        }
    }
}
