//! Runs the user's kustomize and helm on checked copies, offline and within a time limit.

mod chart;
mod helm;
mod kustomization;
mod kustomize;
mod stage;
mod tool;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rustc_hash::FxHashMap;
use serde_json::Value;

pub use helm::HelmJob;
pub use kustomize::ORIGIN_ANNOTATION;

use super::Workspace;
use crate::fleet::{ContextObjects, RemoteChart};
use crate::manifest::Kind;
use crate::source_map::Rendering;
use crate::span::InputError;
use crate::vfs::CHART;
use crate::vfs::lock;
use crate::vfs::paths::parent;

/// A run that ends sooner shows no progress bar.
const PATIENCE: std::time::Duration = std::time::Duration::from_millis(500);

#[derive(Debug)]
pub enum Job {
    /// With the `kustomize` options of an Application.
    Kustomize {
        folder: PathBuf,
        options: Value,
    },
    Helm(HelmJob),
}

#[derive(Default)]
pub struct Rendered {
    pub renderings: Vec<Arc<Rendering>>,
    /// What is missing from them, or why there are none.
    pub gaps: Vec<String>,
    pub charts: Vec<RemoteChart>,
    /// Broken manifests among the sources.
    pub errors: Vec<InputError>,
    /// The files that it was made from.
    inputs: Vec<PathBuf>,
}

impl Rendered {
    /// A new file counts if it stands beside one that was read, or anywhere in a chart.
    fn depends_on(&self, path: &Path) -> bool {
        let folder = parent(path);
        self.inputs
            .iter()
            .any(|input| parent(input) == folder || (input.ends_with(CHART) && path.starts_with(parent(input))))
    }
}

#[derive(Default)]
pub struct Renderer {
    done: Mutex<FxHashMap<String, Arc<Rendered>>>,
    tools: OnceLock<tool::Tools>,
    api_versions: Mutex<Vec<String>>,
    progress: Option<ProgressBar>,
    /// Only what was rendered before is given; anything else is a gap.
    pub is_paused: bool,
    was_asked: AtomicBool,
    is_stopped: AtomicBool,
}

impl Renderer {
    pub fn with_progress_bar() -> Self {
        let style = ProgressStyle::with_template("Rendering {bar:30} {pos}/{len}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { progress: Some(ProgressBar::hidden().with_style(style)), ..Self::default() }
    }

    pub(super) fn expect(&self, applications: usize) {
        self.progress.iter().for_each(|bar| bar.set_length(bar.length().unwrap_or(0) + applications as u64));
    }

    pub(super) fn counted<T>(&self, work: impl FnOnce() -> T) -> T {
        let result = work();
        for bar in self.progress.iter() {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(1);
        }
        result
    }

    pub(super) fn finish(&self) {
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
    }

    /// Charts may ask which APIs the cluster serves; the CRDs that it is said to have tell.
    pub(super) fn learn_api_versions(&self, given: &ContextObjects) {
        let crds = given
            .context
            .iter()
            .chain(&given.snapshot)
            .filter(|resource| resource.kind == Kind::CustomResourceDefinition)
            .map(|crd| crd.spec());
        let versions = crds.flat_map(|spec| {
            spec.get("versions").items().map(move |version| {
                (format!("{}/{}", spec.get("group").text(), version.get("name").text()), spec.at("names.kind").text())
            })
        });
        let learned: Vec<String> =
            versions.flat_map(|(version, kind)| [format!("{version}/{kind}"), version]).collect();
        if !self.is_paused && std::mem::replace(&mut *lock(&self.api_versions), learned.clone()) != learned {
            lock(&self.done).clear();
        }
    }

    /// Whether the workspace has anything to render, and may.
    pub fn is_needed(&self) -> bool {
        self.was_asked.load(Ordering::Relaxed)
    }

    pub fn depends_on(&self, path: &Path) -> bool {
        lock(&self.done).values().any(|rendered| rendered.depends_on(path))
    }

    /// Drops what depends on a file, and what failed: that may have lacked it.
    pub fn forget(&self, changed: &Path) {
        lock(&self.done).retain(|_, rendered| !rendered.renderings.is_empty() && !rendered.depends_on(changed));
    }

    /// Takes over what another has rendered.
    pub fn adopt(&self, other: &Self) {
        let (done, api_versions) = (lock(&other.done).clone(), lock(&other.api_versions).clone());
        (*lock(&self.done), *lock(&self.api_versions)) = (done, api_versions);
    }

    /// Ends the tools that run, and starts no more.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub(super) fn render(&self, workspace: &Workspace, job: Job) -> Arc<Rendered> {
        let key = format!("{job:?}");
        if let Some(rendered) = lock(&self.done).get(&key) {
            return Arc::clone(rendered);
        }
        let mut rendered = Rendered::default();
        let is_off = workspace.project.settings.render == Some(false);
        self.was_asked.store(!is_off, Ordering::Relaxed);
        if is_off || self.is_paused || self.is_stopped() {
            rendered.gaps.push(if is_off { "rendering is turned off" } else { "it is not rendered yet" }.to_owned());
            return Arc::new(rendered);
        }
        let outcome = match &job {
            Job::Kustomize { folder, options } => kustomize::render(workspace, folder, options, &mut rendered),
            Job::Helm(job) => helm::render(workspace, job, &mut rendered),
        };
        rendered.gaps.splice(..0, outcome.err());
        rendered.gaps.dedup();
        Arc::clone(lock(&self.done).entry(key).or_insert_with(|| Arc::new(rendered)))
    }

    fn tools(&self) -> &tool::Tools {
        self.tools.get_or_init(tool::Tools::find)
    }
}
