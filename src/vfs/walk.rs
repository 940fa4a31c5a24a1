//! From the paths and globs that were named to the files that they stand for.

use std::path::{Path, PathBuf};

use glob::Pattern;
use rustc_hash::FxHashSet;

use super::disk::{FileType, unreadable};
use super::files::Files;
use super::ignores::DEPENDENCIES;
use super::paths::{self, file_name};
use super::repository::is_inside;
use crate::config::FILE_NAME;
use crate::limits;
use crate::span::InputError;

pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const CHART: &str = "Chart.yaml";

#[derive(Clone, Debug)]
pub struct InputFile {
    pub path: PathBuf,
    /// Named by the user, and not met in a walk.
    pub is_named: bool,
    /// The index of the path that led to it.
    pub argument: usize,
}

#[derive(Clone, Default)]
pub struct FileList {
    /// In order, each once.
    pub files: Vec<InputFile>,
    /// The folders that were walked.
    pub folders: Vec<PathBuf>,
    pub errors: Vec<InputError>,
    pub notices: Vec<String>,
}

pub fn has_manifest_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn is_input(path: &Path) -> bool {
    let name = file_name(path);
    (has_manifest_extension(path) && name != FILE_NAME) || KUSTOMIZATIONS.contains(&name)
}

pub fn is_glob(path: &Path, files: &Files) -> bool {
    path.to_string_lossy().contains(['*', '?', '[']) && files.resolve(path).is_err()
}

/// `**` stands for any folders, and follows no link.
pub fn expand_glob(glob: &Path, files: &Files) -> Result<Vec<PathBuf>, glob::PatternError> {
    // The folder that we are in may have brackets in its own name.
    let literal = glob.ancestors().find(|folder| files.resolve(folder).is_ok()).unwrap_or(glob);
    let mut matches = vec![literal.to_owned()];
    for part in glob.strip_prefix(literal).unwrap_or(glob) {
        let pattern = Pattern::new(&part.to_string_lossy())?;
        let (mut open, mut found) = (matches, FxHashSet::default());
        while let Some(folder) = open.pop() {
            let children = files.children(&folder);
            if part != "**" {
                found.extend(
                    children.iter().map(|(path, _)| path.clone()).filter(|path| pattern.matches(file_name(path))),
                );
            } else if found.len() < limits::WALKED_ENTRIES && found.insert(folder) {
                open.extend(
                    children.iter().filter(|(_, kind)| *kind == FileType::Folder).map(|(path, _)| path.clone()),
                );
            }
        }
        matches = Vec::from_iter(found);
    }
    matches.sort();
    Ok(matches)
}

impl FileList {
    pub fn of(paths: &[PathBuf], files: &Files) -> Self {
        let mut list = Self::default();
        for (argument, path) in paths.iter().enumerate() {
            match is_glob(path, files) {
                true => list.add_matches(path, argument, files),
                false => list.add(path, argument, files),
            }
        }
        list.files.sort_by_cached_key(|file| (paths::sort_key(&file.path), !file.is_named));
        list.files.dedup_by(|one, other| one.path.as_os_str() == other.path.as_os_str());
        list.notices.sort();
        list.notices.dedup();
        list
    }

    /// A file that so far is only in an editor, if a walk of `arguments` would meet it.
    pub fn add_unsaved(&mut self, path: &Path, arguments: &[PathBuf], files: &Files) {
        let is_wanted = is_input(path) && !files.repository.is_excluded(path, false);
        let argument = arguments.iter().position(|argument| path.starts_with(argument)).filter(|_| is_wanted);
        if let (Some(argument), Err(at)) = (argument, self.files.binary_search_by(|file| file.path.as_path().cmp(path)))
        {
            self.files.insert(at, InputFile { path: path.to_owned(), is_named: false, argument });
        }
    }

    fn add_matches(&mut self, glob: &Path, argument: usize, files: &Files) {
        let (repository, name) = (&files.repository, files.repository.display(glob));
        let matches = match expand_glob(glob, files) {
            Ok(matches) if !matches.is_empty() => matches,
            Ok(_) => return self.errors.push(InputError::new(format!("nothing matches {name}"))),
            Err(error) => {
                return self.errors.push(InputError::new(format!("{name} is not a valid pattern: {}", error.msg)));
            }
        };
        for path in matches {
            let is_folder = files.resolve(&path).is_ok_and(|(_, kind)| kind == FileType::Folder);
            if !(is_folder || has_manifest_extension(&path)) || repository.is_excluded(&path, is_folder) {
                continue;
            }
            match super::refuse_committed_link(&repository.cwd, &path) {
                Ok(()) => self.add(&path, argument, files),
                Err(error) => self.errors.push(error),
            }
        }
    }

    fn add(&mut self, path: &Path, argument: usize, files: &Files) {
        match files.resolve(path) {
            Ok((real, FileType::Folder)) => {
                let before = self.files.len();
                // A named folder that ignore files leave empty is rendered output.
                for heeds_ignores in [true, false] {
                    if self.files.len() == before {
                        Walk { list: self, files, top: &real, argument, linked: FxHashSet::default() }
                            .run(path, heeds_ignores);
                    }
                }
                self.errors.dedup();
                self.folders.push(path.to_owned());
            }
            Ok(_) => self.files.push(InputFile { path: path.to_owned(), is_named: true, argument }),
            Err(error) => self.errors.push(unreadable(&files.repository.display(path), &error)),
        }
    }
}

struct Walk<'a> {
    list: &'a mut FileList,
    files: &'a Files,
    /// Where the named folder really is.
    top: &'a Path,
    argument: usize,
    /// The links that were followed, where they really are. Each is followed once, or a few could multiply.
    linked: FxHashSet<PathBuf>,
}

impl Walk<'_> {
    fn run(mut self, top: &Path, heeds_ignores: bool) {
        let repository = &self.files.repository;
        let (mut open, mut seen) = (vec![(top.to_owned(), self.top.to_owned())], 0);
        while let Some((folder, real_folder)) = open.pop() {
            let entries = self.files.list(&folder).map_err(|error| self.list.errors.push(error));
            for (path, kind) in entries.iter().flat_map(|entries| entries.iter()) {
                let real = real_folder.join(path.file_name().unwrap_or_default());
                let matters = matches!(kind, FileType::Folder | FileType::Link) || is_input(path);
                let is_dependencies = path.ends_with(DEPENDENCIES);
                if !matters || ((heeds_ignores || is_dependencies) && self.files.is_ignored(&real, *kind)) {
                    continue;
                }
                open.extend(self.visit(path, real, *kind).map(|real| (path.clone(), real)));
            }
            seen += entries.map_or(0, |entries| entries.len());
            if seen > limits::WALKED_ENTRIES {
                let (name, limit) = (repository.display(top), limits::WALKED_ENTRIES);
                return self.list.errors.push(InputError::new(format!(
                    "{name} is past the limit of {limit} files and folders; the rest are not read"
                )));
            }
        }
    }

    /// Gives the real path of a folder that is to be walked.
    fn visit(&mut self, path: &Path, real: PathBuf, kind: FileType) -> Option<PathBuf> {
        let repository = &self.files.repository;
        let (target, kind) = match kind {
            FileType::Link => self.follow(path, real)?,
            _ => (real, kind),
        };
        match kind {
            _ if repository.is_excluded(path, kind == FileType::Folder) => {}
            FileType::Folder => return Some(target),
            _ if !is_input(path) => {}
            FileType::File => {
                self.list.files.push(InputFile { path: path.to_owned(), is_named: false, argument: self.argument })
            }
            _ => self.list.errors.push(InputError::new(format!(
                "{} is not a regular file, and is not read unless it is named",
                repository.display(path)
            ))),
        }
        None
    }

    /// A dead link matters only if it has a manifest's name, and one within the walk leads nowhere new.
    fn follow(&mut self, link: &Path, real: PathBuf) -> Option<(PathBuf, FileType)> {
        let (repository, name) = (&self.files.repository, self.files.repository.display(link));
        let resolved = self.files.resolve(link);
        let is_folder = matches!(resolved, Ok((_, FileType::Folder)));
        if !(is_folder || is_input(link)) || repository.is_excluded(link, is_folder) {
            return None;
        }
        let (target, kind) = resolved.map_err(|error| self.list.errors.push(unreadable(&name, &error))).ok()?;
        if !is_inside(&repository.root, &target) && !is_inside(self.top, &target) {
            let message = format!("{name} is a link out of the repository, and is not read");
            if is_folder {
                self.list.notices.push(message)
            } else {
                self.list.errors.push(InputError::new(message))
            }
            return None;
        }
        let is_new = || !target.starts_with(self.top) && !self.top.starts_with(&target) && !real.starts_with(&target);
        (!is_folder || (is_new() && self.linked.insert(real))).then_some((target, kind))
    }
}
