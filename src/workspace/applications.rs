//! Follows one Application to the objects that its sources yield.
//!
//! Mirrors `reposerver/repository/repository.go` of Argo CD 3.6 in how a source's type is told and a
//! directory is read.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::loaded::Loaded;
use super::locate::{is_stand_in, repository_name};
use super::render::Job;
use super::{Workspace, grouping};
use crate::argo::application::{inline_values, values_in};
use crate::argo::json::{items, merge, text};
use crate::config::Settings;
use crate::fleet::{Application, Destination, Grouping, RemoteChart};
use crate::health::keys::glob_matches;
use crate::span::{Location, SourceFile, slashed};
use crate::vfs::paths::{file_name, parent, relative};
use crate::vfs::{CHART, KUSTOMIZATIONS};
use crate::vfs::{FileType, has_manifest_extension};

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// An Application as it is written, or as a set generates it.
pub struct Definition {
    pub name: String,
    pub spec: Value,
    pub location: Location,
    /// The folder of the file, kustomization or chart that defines it.
    pub home: PathBuf,
    pub gaps: Vec<String>,
}

fn cluster_address(server: &str, name: &str) -> String {
    match (server, name) {
        ("", "" | "in-cluster") => Destination::IN_CLUSTER.to_owned(),
        ("", name) => name.to_owned(),
        (server, _) => {
            server.trim_end_matches('/').trim_end_matches(":443").trim_end_matches(".cluster.local").to_owned()
        }
    }
}

/// One text for all the spellings of a cluster: its name in the settings, if they have it.
pub fn destination(settings: &Settings, spec: &Value) -> String {
    let address = cluster_address(text(&spec["destination"]["server"]), text(&spec["destination"]["name"]));
    let stated = settings.clusters.iter().filter(|cluster| !cluster.name.is_empty()).find(|cluster| {
        [cluster.server.as_deref().unwrap_or_default(), ""]
            .iter()
            .any(|server| cluster_address(server, &cluster.name) == address)
    });
    stated.map_or(address, |cluster| cluster.name.clone())
}

impl Workspace {
    pub(super) fn follow(&self, definition: &Definition) -> Loaded {
        let spec = &definition.spec;
        let application = Application {
            name: definition.name.clone(),
            path: slashed(&definition.home),
            grouping: Grouping::Application,
            namespace: spec["destination"]["namespace"]
                .as_str()
                .filter(|namespace| !namespace.is_empty())
                .map(str::to_owned),
            sync_options: items(&spec["syncPolicy"]["syncOptions"])
                .iter()
                .map(|option| text(option).to_owned())
                .collect(),
            gaps: definition.gaps.clone(),
            ..Application::default()
        };
        let mut loaded = Loaded { application, ..Loaded::default() };
        let single =
            [&spec["sourceHydrator"]["drySource"], &spec["source"]].into_iter().find(|source| source.is_object());
        let sources: Vec<&Value> = if items(&spec["sources"]).is_empty() {
            single.into_iter().collect()
        } else {
            items(&spec["sources"]).iter().collect()
        };
        if sources.is_empty() && definition.gaps.is_empty() {
            loaded.application.gaps.push("it has no source".to_owned());
        }
        let is_prerendered = loaded.add_prerendered(self, &definition.name);
        for source in sources
            .into_iter()
            .filter(|source| source["ref"].is_null() || !source["path"].is_null() || !source["chart"].is_null())
        {
            if let Some(chart) = source["chart"]
                .as_str()
                .or(text(&source["repoURL"]).strip_prefix("oci://"))
                .filter(|chart| !chart.is_empty())
            {
                self.add_remote_chart(&mut loaded, definition, source, chart, is_prerendered);
                continue;
            }
            match self.locate(source, &definition.home) {
                Ok((folder, _)) if is_prerendered || self.files.repository.is_excluded(&folder, true) => {
                    loaded.folders.push(folder)
                }
                Ok((folder, base)) => self.add_folder(&mut loaded, definition, source, folder, base),
                Err(_) if is_prerendered => {}
                Err(why) => {
                    let name = format!("{}/{}", repository_name(text(&source["repoURL"])), text(&source["path"]));
                    loaded.application.charts.push(RemoteChart {
                        name,
                        values: inline_values(&source["helm"]),
                        location: definition.location.clone(),
                    });
                    loaded.application.gaps.push(why);
                }
            }
        }
        loaded
    }

    fn add_remote_chart(
        &self,
        loaded: &mut Loaded,
        definition: &Definition,
        source: &Value,
        chart: &str,
        is_prerendered: bool,
    ) {
        let mut values = Value::Null;
        let files = items(&source["helm"]["valueFiles"]).iter().filter_map(|file| {
            self.bases().find_map(|base| {
                self.files.reach_file(&base.join(text(file).strip_prefix('$')?.split_once('/')?.1)).ok()
            })
        });
        for path in files {
            merge(&mut values, &self.read_values(&path));
            loaded.sources.push(path);
        }
        merge(&mut values, &inline_values(&source["helm"]));
        if !is_prerendered {
            loaded.application.charts.push(RemoteChart {
                name: chart.to_owned(),
                values,
                location: definition.location.clone(),
            });
            loaded.application.gaps.push(format!("the chart {chart} is remote"));
        }
    }

    pub(super) fn read_values(&self, path: &Path) -> Value {
        self.files.text(path).map_or_else(|_| serde_json::json!({}), |file| values_in(&file))
    }

    fn add_folder(&self, loaded: &mut Loaded, definition: &Definition, source: &Value, folder: PathBuf, base: &Path) {
        let has = |names: &[&str]| self.files.child_named(&folder, names).is_some();
        let (is_chart, is_kustomization) = match ["helm", "kustomize", "directory"].map(|tool| source[tool].is_object())
        {
            [_, true, _] => (false, has(&KUSTOMIZATIONS)),
            [false, _, true] => (false, false),
            _ => (has(&[CHART]), has(&KUSTOMIZATIONS)),
        };
        let (before, problems_before) = (loaded.application.resources.len(), loaded.errors.len());
        if is_chart {
            let job = self.helm_job(loaded, definition, &source["helm"], &folder, base);
            loaded.sources.extend(job.iter().flat_map(|job| job.value_files.clone()).chain([folder.clone()]));
            match job {
                Ok(job) => loaded.add_rendered(&self.renderer.render(self, Job::Helm(job))),
                Err(why) => loaded.application.gaps.push(why),
            }
        } else if is_kustomization {
            loaded.sources.push(folder.clone());
            loaded.add_rendered(
                &self
                    .renderer
                    .render(self, Job::Kustomize { folder: folder.clone(), options: source["kustomize"].clone() }),
            );
        } else {
            self.add_directory(loaded, &source["directory"], &folder);
        }
        // What a plugin or a templating tool has yet to process need not be YAML. It stays a gap.
        if source["plugin"].is_object() || is_stand_in(text(&source["repoURL"])) {
            loaded.errors.truncate(problems_before);
        }
        if source["plugin"].is_object() {
            let application = &mut loaded.application;
            let said =
                if application.resources.len() > before { &mut application.assumptions } else { &mut application.gaps };
            said.push("its plugin is not run; the folder is read as it stands".to_owned());
        }
        if loaded.folders.is_empty() {
            loaded.application.path = slashed(&folder);
        }
        loaded.folders.push(folder);
    }

    fn add_directory(&self, loaded: &mut Loaded, options: &Value, folder: &Path) {
        let entries = self.files.contents(folder, options["recurse"] == true);
        let (include, exclude) = (text(&options["include"]), text(&options["exclude"]));
        for (path, kind) in entries
            .into_iter()
            .filter(|(path, kind)| *kind != FileType::Folder && !self.files.repository.is_excluded(path, false))
        {
            let is_chosen = || {
                let name = relative(folder, &path);
                (include.is_empty() || glob_matches(include, &name)) && !glob_matches(exclude, &name)
            };
            let is_jsonnet = file_name(&path).ends_with(".jsonnet");
            if !(is_jsonnet || has_manifest_extension(&path))
                || !((include.is_empty() && exclude.is_empty()) || is_chosen())
            {
                continue;
            }
            if is_jsonnet {
                loaded
                    .application
                    .gaps
                    .push(format!("{} is Jsonnet, which is not evaluated", self.files.repository.name_of(&path)));
            } else if kind != FileType::File && self.files.reach_file(&path).is_err() {
                loaded.application.gaps.push(format!(
                    "{} is no file in the repository, and is refused",
                    self.files.repository.name_of(&path)
                ));
            } else {
                let manifest = self.files.manifest(&path);
                if !manifest.as_ref().is_ok_and(|manifest| manifest.file.text.contains(SKIP_MARKER)) {
                    grouping::add_file(&mut loaded.application, &manifest, false, &mut loaded.errors);
                }
                loaded.sources.push(path);
            }
        }
    }
}

/// The folder that a resource was defined in: its file's, or that of what rendered it.
pub fn home_of(file: &SourceFile, application: &Application) -> PathBuf {
    file.disk_path().map_or_else(|| PathBuf::from(&application.path), |path| parent(path).to_owned())
}
