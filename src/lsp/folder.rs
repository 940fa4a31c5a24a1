//! One folder of the editor, or one file outside them all, under the settings that hold there.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::SystemTime;

use super::checker::Checker;
use super::documents::Documents;
use super::watch::Watch;
use super::{Event, transport};
use crate::config::FILE_NAME;
use crate::span::InputError;
use crate::vfs::read_regular;
use crate::workspace::Project;

pub struct Folder {
    /// What `synclint check` would be given.
    pub path: PathBuf,
    /// Nothing is checked while the settings or the baseline cannot be read.
    pub state: Result<Checker, InputError>,
    /// The settings and the baseline, as they were read.
    governing: Vec<(PathBuf, Option<Vec<u8>>)>,
    _watch: Watch,
}

impl Folder {
    pub fn open(path: PathBuf, documents: &Documents, may_render: bool, events: &Sender<Event>) -> Self {
        let since = SystemTime::now();
        let cwd = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
        let project = Project::locate(cwd, std::slice::from_ref(&path), None);
        let (governing, mut watched): (Vec<PathBuf>, _) = match &project {
            Ok(project) => {
                let baseline = project.settings.baseline.iter().map(PathBuf::from);
                (baseline.chain(project.settings_path.clone()).collect(), named_in_settings(project))
            }
            Err(error) => {
                let file = error.location.as_ref().and_then(|location| location.file.disk_path());
                (file.into_iter().cloned().collect(), Vec::new())
            }
        };
        let whole = project.as_ref().ok().filter(|_| path.is_dir()).map_or(&path, |project| &project.repository.root);
        watched.extend(governing.iter().chain([whole]).cloned());
        let governing = governing.into_iter().map(|path| (path.clone(), read_regular(&path).ok())).collect();

        let state = project.and_then(|project| Checker::new(project, documents, may_render, events));
        state.as_ref().err().inspect(|error| transport::warn(&format!("nothing is checked: {error}")));
        let listed = state.iter().flat_map(|checker| &checker.workspace().listing.files).map(|file| file.path.clone());
        Self { _watch: Watch::start(watched, listed.collect(), since, events.clone()), path, state, governing }
    }

    pub fn holds(&self, path: &Path) -> bool {
        let root = self.state.as_ref().map_or(&self.path, |checker| &checker.workspace().project.repository.root);
        path.starts_with(if self.path.is_dir() { root } else { &self.path })
    }

    pub fn change_on_disk(&mut self, changed: &Path, is_open: bool) {
        if let Ok(checker) = &mut self.state
            && self.governing.iter().all(|(path, _)| path != changed)
        {
            checker.change_on_disk(changed, is_open);
        }
    }

    /// Whether a change on disk gives it other settings or another baseline.
    pub fn must_reopen_for(&self, changed: &Path) -> bool {
        match self.governing.iter().find(|(path, _)| path == changed) {
            Some((path, bytes)) => read_regular(path).ok() != *bytes,
            None => changed.ends_with(FILE_NAME) && changed.parent().is_some_and(|above| self.path.starts_with(above)),
        }
    }
}

/// These are read even where Git ignores them.
fn named_in_settings(project: &Project) -> Vec<PathBuf> {
    let settings = &project.settings;
    settings.given_paths().chain(&settings.health_checks).chain(settings.rendered.values()).map(PathBuf::from).collect()
}
