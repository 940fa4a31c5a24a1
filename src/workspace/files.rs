//! Reads each file once, with an editor's or a fix's text in place of the disk's.

use std::fs::{self};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::disk::{read_file, read_limited, reason};
use super::paths::shown;
use crate::manifest::Manifest;
use crate::source::{Origin, Problem, SourceFile};

/// The data behind these locks is whole at every moment, so a panic elsewhere does not spoil it.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Entries = Arc<[(PathBuf, fs::FileType)]>;
type Cache<T> = Mutex<FxHashMap<PathBuf, Result<Arc<T>, Problem>>>;

pub struct Files {
    cwd: PathBuf,
    texts: Cache<SourceFile>,
    manifests: Cache<Manifest>,
    folders: Mutex<FxHashMap<PathBuf, Entries>>,
    /// Files whose text here is not the disk's.
    replaced: Mutex<FxHashMap<PathBuf, Arc<SourceFile>>>,
}

fn cached<T>(cache: &Cache<T>, path: &Path, make: impl FnOnce() -> Result<Arc<T>, Problem>) -> Result<Arc<T>, Problem> {
    if let Some(found) = lock(cache).get(path) {
        return found.clone();
    }
    let made = make();
    lock(cache).entry(path.to_owned()).or_insert(made).clone()
}

impl Files {
    pub fn new(cwd: &Path) -> Self {
        Self {
            cwd: cwd.to_owned(),
            texts: Cache::default(),
            manifests: Cache::default(),
            folders: Mutex::default(),
            replaced: Mutex::default(),
        }
    }

    pub fn read_stdin(name: String) -> Result<Arc<Manifest>, Problem> {
        let bytes = read_limited(io::stdin().lock(), 0)
            .map_err(|error| Problem::new(format!("cannot read standard input: {}", reason(&error))))?;
        Ok(Arc::new(Manifest::read(SourceFile::decode(name, bytes, Origin::Stream))))
    }

    pub fn text(&self, path: &Path) -> Result<Arc<SourceFile>, Problem> {
        cached(&self.texts, path, || self.replacement(path).map_or_else(|| read_file(path, shown(&self.cwd, path)), Ok))
    }

    pub fn manifest(&self, path: &Path) -> Result<Arc<Manifest>, Problem> {
        cached(&self.manifests, path, || Ok(Arc::new(Manifest::read(self.text(path)?))))
    }

    pub(super) fn replacement(&self, path: &Path) -> Option<Arc<SourceFile>> {
        lock(&self.replaced).get(path).cloned()
    }

    /// `None` goes back to the disk, and reads it anew.
    pub fn replace(&self, path: &Path, text: Option<String>) {
        let file = text.map(|text| SourceFile::new(shown(&self.cwd, path), text, Origin::File(path.to_owned())));
        match file {
            Some(file) => lock(&self.replaced).insert(path.to_owned(), file),
            None => lock(&self.replaced).remove(path),
        };
        lock(&self.texts).remove(path);
        lock(&self.manifests).remove(path);
    }

    /// Like [`Self::replace`], but what was made of the file stays if its text does. Tells whether it may differ.
    pub fn update(&self, path: &Path, text: Option<&str>) -> bool {
        let known = lock(&self.texts).get(path).cloned().and_then(Result::ok).or_else(|| self.replacement(path));
        let is_on_disk =
            |known: &str| path.is_file() && read_file(path, String::new()).is_ok_and(|now| now.text == known);
        let same = known.filter(|known| text.map_or_else(|| is_on_disk(&known.text), |text| text == known.text));
        match (&same, text) {
            (Some(file), Some(_)) => _ = lock(&self.replaced).insert(path.to_owned(), Arc::clone(file)),
            (Some(_), None) => _ = lock(&self.replaced).remove(path),
            (None, _) => self.replace(path, text.map(str::to_owned)),
        }
        same.is_none()
    }

    pub fn has_read(&self, path: &Path) -> bool {
        lock(&self.texts).contains_key(path)
    }

    /// A copy that later changes do not reach.
    pub fn snapshot(&self) -> Self {
        Self {
            cwd: self.cwd.clone(),
            texts: lock(&self.texts).clone().into(),
            manifests: lock(&self.manifests).clone().into(),
            folders: lock(&self.folders).clone().into(),
            replaced: lock(&self.replaced).clone().into(),
        }
    }

    /// After files were made or removed.
    pub fn forget_folders(&self) {
        lock(&self.folders).clear();
    }

    /// What a folder holds, in order, with links not followed.
    pub(super) fn children(&self, folder: &Path) -> Entries {
        let list = || -> Entries {
            let entries =
                fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.file_name() != ".git");
            let mut entries: Vec<_> =
                entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?))).collect();
            entries.sort_by(|one, other| one.0.as_os_str().cmp(other.0.as_os_str()));
            entries.into()
        };
        let known = lock(&self.folders).get(folder).cloned();
        known.unwrap_or_else(|| {
            let listed = list();
            Arc::clone(lock(&self.folders).entry(folder.to_owned()).or_insert(listed))
        })
    }

    /// Everything below a folder, with links not followed.
    pub(super) fn descendants(&self, folder: &Path) -> Vec<(PathBuf, fs::FileType)> {
        let (mut found, mut folders) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = folders.pop() {
            let children = self.children(&folder);
            folders.extend(children.iter().filter(|(_, kind)| kind.is_dir()).map(|(path, _)| path.clone()));
            found.extend_from_slice(&children);
        }
        found.sort_by(|one, other| one.0.cmp(&other.0));
        found
    }

    pub(super) fn child_named(&self, folder: &Path, names: &[&str]) -> Option<PathBuf> {
        let children = self.children(folder);
        let is_file = |path: &PathBuf| {
            children
                .binary_search_by(|(child, _)| child.as_os_str().cmp(path.as_os_str()))
                .is_ok_and(|index| !children[index].1.is_dir())
        };
        names.iter().map(|name| folder.join(name)).find(is_file)
    }
}
