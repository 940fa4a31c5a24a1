//! `synclint health` on live Applications: which folders are the repository, and what was predicted there.

use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::{HealthArgs, InputArgs};
use super::setup;
use crate::analyze::Analyzer;
use crate::incident::{Incident, is_live_application};
use crate::manifest::ManifestFile;
use crate::span::{InputError, Origin, SourceFile};
use crate::vfs::NamedBy;
use crate::workspace::Workspace;
use crate::workspace::scripts::ScriptProcess;

/// `argocd app get` and `argocd app list` may print an Application without its `apiVersion` and `kind`.
pub fn with_kinds(piped: Arc<ManifestFile>) -> Arc<ManifestFile> {
    let roots = piped.others.iter().map(|tree| tree.root());
    let documents: String = (roots.flat_map(|root| root.items().chain([root])))
        .filter(|root| root.at("spec.destination").is_map() && !root.get("kind").exists())
        .map(|root| {
            let mut application = root.to_json();
            (application["apiVersion"], application["kind"]) = ("argoproj.io/v1alpha1".into(), "Application".into());
            format!("---\n{application:#}\n")
        })
        .collect();
    if documents.is_empty() || !piped.resources.is_empty() || !piped.broken.is_empty() {
        return piped;
    }
    Arc::new(ManifestFile::read(SourceFile::new(piped.file.path.clone(), documents, Origin::Stream)))
}

/// The paths of live objects, and those of the repository. Beside a live Application, a folder is the repository
/// unless most of its objects have been in a cluster.
pub fn split_paths(workspace: &Workspace) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let paths = workspace.project.arguments.clone();
    let read = |paths: &[PathBuf]| workspace.read_named(paths, &NamedBy::User, &mut Vec::new());
    let files: Vec<PathBuf> = paths.iter().filter(|path| !path.is_dir()).cloned().collect();
    let has_application = files.len() < paths.len()
        && read(&files)
            .iter()
            .chain(&workspace.stdin)
            .flat_map(|file| &file.resources)
            .any(|one| is_live_application(one));
    paths.into_iter().partition(|path| {
        !has_application || !path.is_dir() || {
            let manifests = read(std::slice::from_ref(path));
            let objects = || manifests.iter().flat_map(|file| &file.resources);
            let live = objects().filter(|one| one.at("status").exists() || one.metadata().get("uid").exists());
            2 * live.count() > objects().count()
        }
    })
}

pub fn predict(
    incidents: &mut [Incident],
    folders: Vec<PathBuf>,
    arguments: &HealthArgs,
    runner: &ScriptProcess,
) -> Result<(), InputError> {
    let input = InputArgs { paths: folders, ..arguments.as_input() };
    let mut project = input.project()?;
    // Rendering the others takes time, so they are left out unless an Application is not found by its name.
    project.picked = incidents.iter().map(|incident| format!("*{}*", incident.application.name)).collect();
    let mut workspace = input.workspace(project)?;
    let mut fleet = workspace.load();
    if !incidents.iter().all(|incident| fleet.applications.iter().any(|one| incident.is_defined_as(one))) {
        workspace.project.picked.clear();
        fleet = workspace.load();
    }
    let analyzer = Analyzer { with_forecasts: true, ..setup::analyzer(&workspace.project, None, runner) };
    let analysis = analyzer.analyze(&fleet, None);
    incidents.iter_mut().for_each(|incident| incident.predict(&fleet, &analysis));
    Ok(())
}
