//! From the paths and globs that were named to the files that they stand for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::{DirEntry, WalkBuilder};

use super::disk::reason;
use super::files::lock;
use super::paths::{self, file_name, shown};
use super::{Project, survey};
use crate::config::FILE_NAME;
use crate::source::Problem;

#[derive(Clone, Debug)]
pub struct Listed {
    pub path: PathBuf,
    /// Named by the user, and not met in a walk.
    pub is_named: bool,
    /// The index of the path that led to it.
    pub argument: usize,
}

#[derive(Clone, Default)]
pub struct Listing {
    /// In order, each once.
    pub files: Vec<Listed>,
    /// The folders that were walked.
    pub folders: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    pub notices: Vec<String>,
}

pub fn has_manifest_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[']) && !path.exists()
}

impl Listing {
    pub fn of(paths: &[PathBuf], project: &Project) -> Self {
        let mut listing = Self::default();
        for (argument, path) in paths.iter().enumerate() {
            let name = shown(&project.cwd, path);
            if !is_glob(path) {
                listing.add(path, argument, project);
                continue;
            }
            // The folder that we are in may have brackets in its own name.
            let literal = path.ancestors().find(|folder| folder.exists()).unwrap_or(path);
            let pattern = Path::new(&glob::Pattern::escape(&literal.to_string_lossy()))
                .join(path.strip_prefix(literal).unwrap_or(path));
            match glob::glob(&pattern.to_string_lossy()).map(|matches| matches.flatten().collect::<Vec<_>>()) {
                Ok(matches) if matches.is_empty() => {
                    listing.problems.push(Problem::new(format!("nothing matches {name}")))
                }
                Ok(matches) => {
                    let is_wanted = |path: &&PathBuf| {
                        (path.is_dir() || has_manifest_extension(path)) && !project.is_excluded(path, path.is_dir())
                    };
                    matches.iter().filter(is_wanted).for_each(|path| listing.add(path, argument, project));
                }
                Err(error) => {
                    listing.problems.push(Problem::new(format!("{name} is not a valid pattern: {}", error.msg)))
                }
            }
        }
        listing.files.sort_by_cached_key(|file| (paths::sort_key(&file.path), !file.is_named));
        listing.files.dedup_by(|one, other| one.path.as_os_str() == other.path.as_os_str());
        listing
    }

    /// A file that so far is only in an editor, if a walk would meet it.
    pub fn add_unsaved(&mut self, path: &Path, project: &Project) {
        let is_wanted =
            has_manifest_extension(path) && file_name(path) != FILE_NAME && !project.is_excluded(path, false);
        let argument = project.arguments.iter().position(|argument| path.starts_with(argument)).filter(|_| is_wanted);
        if let (Some(argument), Err(at)) = (argument, self.files.binary_search_by(|file| file.path.as_path().cmp(path)))
        {
            self.files.insert(at, Listed { path: path.to_owned(), is_named: false, argument });
        }
    }

    fn add(&mut self, path: &Path, argument: usize, project: &Project) {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => {
                let before = self.files.len();
                self.walk(path, argument, project, true);
                // A named folder that ignore files leave empty is rendered output.
                if self.files.len() == before {
                    self.walk(path, argument, project, false);
                }
                self.folders.push(path.to_owned());
            }
            Ok(_) => self.files.push(Listed { path: path.to_owned(), is_named: true, argument }),
            Err(error) => self.problems.push(Problem::new(format!(
                "cannot read {}: {}",
                shown(&project.cwd, path),
                reason(&error)
            ))),
        }
    }

    fn walk(&mut self, folder: &Path, argument: usize, project: &Project, heed_ignore_files: bool) {
        let refused = Arc::new(Mutex::new(Vec::new()));
        let admits = {
            let (project, folder, refused) = (project.clone(), folder.to_owned(), Arc::clone(&refused));
            move |entry: &DirEntry| {
                let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
                if matches!(file_name(path), ".git" | "node_modules") || project.is_excluded(path, is_folder) {
                    return false;
                }
                let Some(target) = entry.path_is_symlink().then(|| paths::resolved(path).ok()).flatten() else {
                    return true;
                };
                let is_inside = target.starts_with(&project.root) || target.starts_with(&folder);
                if !is_inside && (is_folder || has_manifest_extension(path)) {
                    lock(&refused).push((path.to_owned(), is_folder));
                }
                is_inside && !(is_folder && (target.starts_with(&folder) || folder.starts_with(&target)))
            }
        };
        let walker = WalkBuilder::new(folder)
            .standard_filters(heed_ignore_files)
            .hidden(false)
            .git_global(false)
            .require_git(false)
            .follow_links(true)
            .filter_entry(admits)
            .build();
        for entry in walker {
            match entry {
                Ok(entry)
                    if entry.file_type().is_none_or(|kind| kind.is_dir()) || file_name(entry.path()) == FILE_NAME => {}
                Ok(entry)
                    if !has_manifest_extension(entry.path())
                        && !survey::KUSTOMIZATIONS.contains(&file_name(entry.path())) => {}
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    self.files.push(Listed { path: entry.into_path(), is_named: false, argument })
                }
                Ok(entry) => self.problems.push(Problem::new(format!(
                    "{} is not a regular file, and is not read unless it is named",
                    shown(&project.cwd, entry.path())
                ))),
                Err(error) => self.problems.extend(unwalkable(&error, project)),
            }
        }
        for (path, is_folder) in lock(&refused).drain(..) {
            let message = format!("{} is a link out of the repository, and is not read", shown(&project.cwd, &path));
            if is_folder { self.notices.push(message) } else { self.problems.push(Problem::new(message)) }
        }
        self.notices.sort();
        self.notices.dedup();
    }
}

/// A loop leads nowhere new, and a dead link matters only if it has a manifest's name.
fn unwalkable(error: &ignore::Error, project: &Project) -> Option<Problem> {
    match error {
        ignore::Error::WithDepth { err, .. } => unwalkable(err, project),
        ignore::Error::WithPath { path, err } if has_manifest_extension(path) || path.is_dir() => {
            let why = path
                .read_dir()
                .err()
                .as_ref()
                .filter(|_| path.is_dir())
                .or(path.metadata().err().as_ref())
                .or(err.io_error())
                .map(reason)?;
            Some(Problem::new(format!("cannot read {}: {why}", shown(&project.cwd, path))))
        }
        _ => None,
    }
}
