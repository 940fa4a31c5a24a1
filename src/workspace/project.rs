//! Where a run takes place: the repository around its paths, and the settings that hold there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::read_file;
use super::paths::{self, absolute, parent, shown};
use super::survey::{CHART, KUSTOMIZATIONS};
use crate::config::{FILE_NAME, Settings};
use crate::source::{Problem, SourceFile, slashed};
use crate::triage::baseline::Baseline;

#[derive(Clone)]
pub struct Project {
    pub cwd: PathBuf,
    /// The paths that were named, absolute and in order.
    pub arguments: Vec<PathBuf>,
    /// Nothing outside this folder is read unless it is named.
    pub root: PathBuf,
    pub is_git: bool,
    pub settings: Settings,
    settings_file: Option<Arc<SourceFile>>,
    excludes: Vec<Gitignore>,
}

pub enum Unreachable {
    Absent,
    Outside,
}

impl Project {
    pub fn locate(cwd: &Path, arguments: &[PathBuf], settings_path: Option<&Path>) -> Result<Self, Problem> {
        let cwd = paths::resolved(cwd).unwrap_or_else(|_| cwd.to_owned());
        // Links on the way are resolved, but not the name itself: it may stand for a pipe.
        let settle = |path: &PathBuf| match absolute(&cwd, path) {
            folder if folder.is_dir() => paths::resolved(&folder).unwrap_or(folder),
            file => paths::resolved(parent(&file))
                .ok()
                .zip(file.file_name())
                .map_or_else(|| file.clone(), |(folder, name)| folder.join(name)),
        };
        let mut arguments: Vec<PathBuf> = arguments.iter().map(settle).collect();
        arguments.sort();
        arguments.dedup();
        let first = arguments.first().unwrap_or(&cwd);
        let common = first
            .ancestors()
            .find(|folder| folder.is_dir() && arguments.iter().all(|path| path.starts_with(folder)))
            .unwrap_or(&cwd)
            .to_owned();

        let git_root = common.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
        let found = |start: &Path| {
            start
                .ancestors()
                .take_while(|folder| git_root.as_ref().is_none_or(|root| folder.starts_with(root)))
                .map(|folder| folder.join(FILE_NAME))
                .find(|path| path.is_file())
        };
        let settings_path =
            settings_path.map(|path| absolute(&cwd, path)).or_else(|| found(&common)).or_else(|| found(&cwd));
        // An overlay or a chart that is named alone still needs its bases beside it.
        let is_part = !arguments.contains(&common)
            || KUSTOMIZATIONS.iter().chain([&CHART]).any(|name| common.join(name).is_file());
        let around = settings_path
            .as_deref()
            .map(parent)
            .into_iter()
            .chain(is_part.then_some(cwd.as_path()))
            .find(|folder| common.starts_with(folder));
        let root = git_root.clone().unwrap_or_else(|| around.unwrap_or(&common).to_owned());

        let settings_file = settings_path.map(|path| read_file(&path, shown(&cwd, &path))).transpose()?;
        let mut project = Self {
            cwd,
            arguments,
            root,
            is_git: git_root.is_some(),
            settings: Settings::default(),
            settings_file,
            excludes: Vec::new(),
        };
        if let Some(folder) = project.settings_folder().map(Path::to_owned) {
            project.read_settings(&folder)?;
        }
        Ok(project)
    }

    /// Reads the settings as if their file stood in `folder`.
    pub(super) fn read_settings(&mut self, folder: &Path) -> Result<(), Problem> {
        let Some(file) = &self.settings_file else { return Ok(()) };
        self.settings = Settings::parse(file)?;
        self.settings.anchor_paths(&slashed(folder));
        self.excludes.clear();
        self.exclude(folder, &self.settings.exclude.clone())
    }

    pub fn settings_path(&self) -> Option<&Path> {
        self.settings_file.as_ref()?.disk_path().map(PathBuf::as_path)
    }

    pub(super) fn settings_folder(&self) -> Option<&Path> {
        self.settings_path().map(parent)
    }

    pub fn exclude(&mut self, folder: &Path, patterns: &[String]) -> Result<(), Problem> {
        let mut builder = GitignoreBuilder::new(folder);
        let built = patterns
            .iter()
            .try_for_each(|pattern| {
                builder
                    .add_line(None, pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(pattern))
                    .map(drop)
            })
            .and_then(|()| builder.build());
        self.excludes.extend(
            Some(built.map_err(|error| Problem::new(format!("cannot exclude: {error}")))?)
                .filter(|exclude| !exclude.is_empty()),
        );
        Ok(())
    }

    pub fn is_excluded(&self, path: &Path, is_folder: bool) -> bool {
        self.excludes.iter().any(|exclude| match path.starts_with(exclude.path()) {
            true => exclude.matched_path_or_any_parents(path, is_folder).is_ignore(),
            false => exclude.matched(path, is_folder).is_ignore(),
        })
    }

    /// Whether the paths leave out some of what the settings and the baseline are about.
    pub fn is_partial_run(&self) -> bool {
        let whole = self.settings_folder().unwrap_or(&self.root);
        !self.arguments.iter().any(|argument| whole.starts_with(argument))
    }

    pub fn baseline(&self) -> Result<Option<Baseline>, Problem> {
        let path = self.settings.baseline.as_ref().map(|path| absolute(&self.cwd, Path::new(path)));
        path.map(|path| Baseline::parse(&read_file(&path, shown(&self.cwd, &path))?)).transpose()
    }

    /// The name of an application that is known by its path. In Git it is the same from any folder.
    pub(super) fn name_of(&self, path: &Path) -> String {
        if self.is_git && path.starts_with(&self.root) {
            paths::relative(&self.root, path)
        } else {
            shown(&self.cwd, path)
        }
    }

    /// Where a path really leads, if that is in the repository.
    pub(super) fn reach(&self, path: &Path) -> Result<PathBuf, Unreachable> {
        let is_inside = |path: &Path| {
            path.strip_prefix(&self.root).is_ok_and(|inner| !inner.components().any(|part| part.as_os_str() == ".git"))
        };
        match paths::resolved(path) {
            Ok(real) if is_inside(&real) => Ok(real),
            Err(_) if is_inside(&absolute(&self.root, path)) => Err(Unreachable::Absent),
            _ => Err(Unreachable::Outside),
        }
    }
}
