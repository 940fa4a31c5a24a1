//! Where a file may be written, and writing it whole or not at all.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::disk::io_message;
use super::links::{NamedBy, leads_out_of, link_out, links_on, refuse_committed_link};
use super::paths::{absolute, parent, resolved};
use super::repository::{Repository, is_inside};
use super::temporary;
use crate::span::InputError;

/// A file that may be written. Reports and baselines are written through nothing else.
#[derive(Clone)]
pub struct OutputFile {
    path: PathBuf,
    pub name: String,
}

impl OutputFile {
    pub fn new(path: &Path, named_by: &NamedBy, repository: &Repository) -> Result<Self, InputError> {
        let Repository { cwd, root, is_git, .. } = repository;
        if let NamedBy::FoundSettings(root) = named_by {
            let path = absolute(cwd, path);
            let name = repository.display(&path);
            return match why_not_for_found_settings(root, &path) {
                None => Ok(Self { path, name }),
                Some(why) => Err(InputError::new(format!(
                    "the settings send the report to {name}, which {why}. \
                     Name that file with `--output`, or trust the settings by naming them with `--config`"
                ))),
            };
        }
        refuse_committed_link(cwd, path)?;
        // Outside Git, nothing tells the user's own links from those that came with the files.
        let came_with_files = |link: &PathBuf| !is_git && link.starts_with(root) && leads_out_of(root, link);
        match links_on(&cwd.join(path)).find(came_with_files) {
            Some(link) if root.parent().is_some() => Err(link_out(cwd, &link)),
            _ => Ok(Self { path: path.to_owned(), name: path.display().to_string() }),
        }
    }

    /// A closed pipe is no error: the reader has seen enough.
    pub fn write(&self, text: &str) -> Result<(), InputError> {
        match write_atomically(&self.path, text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(InputError::new(format!("cannot write {}: {}", self.name, io_message(&error))))
            }
            _ => Ok(()),
        }
    }
}

fn why_not_for_found_settings(root: &Path, path: &Path) -> Option<&'static str> {
    if !is_inside(root, path) {
        Some(if path.starts_with(root) { "is in `.git`" } else { "is outside the repository" })
    } else if path.ancestors().take_while(|step| *step != root).any(Path::is_symlink) {
        Some("is behind a link")
    } else {
        path.metadata().is_ok_and(|metadata| !metadata.is_file()).then_some("is not a regular file")
    }
}

/// Fails if anything has the name, even a dead link. A write that fails leaves no file.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let _no_signal = temporary::hold_signals();
    File::create_new(path)?.write_all(bytes).inspect_err(|_| _ = fs::remove_file(path))
}

/// A file keeps its mode, its owner and its other names. One that is read-only is left alone.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = resolved(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&path);
    // A device or a pipe cannot be replaced.
    if existing.as_ref().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let _no_signal = temporary::hold_signals();
    let Ok(existing) = existing else {
        return fs::write(&path, bytes).inspect_err(|_| _ = fs::remove_file(&path));
    };
    if existing.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = OpenOptions::new().write(true).open(&path)?;
    let draft = tempfile::Builder::new().prefix(".synclint").tempfile_in(parent(&path));
    let Some(mut draft) = draft.ok().filter(|draft| can_stand_in(draft.as_file(), &existing)) else {
        return overwrite(&mut file, existing.len(), bytes);
    };
    drop(file);
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(existing.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}

/// Gives a new file the owner of an old one. It cannot be given the old one's hard links.
#[cfg(unix)]
fn can_stand_in(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &Metadata) -> bool {
    true
}

/// What the file grows by is written first, so that a full disk leaves the old text as it was.
fn overwrite(file: &mut File, old_length: u64, bytes: &[u8]) -> io::Result<()> {
    let (front, growth) = bytes.split_at(bytes.len().min(old_length as usize));
    file.seek(SeekFrom::End(0))?;
    file.write_all(growth).and_then(|()| file.sync_all()).inspect_err(|_| _ = file.set_len(old_length))?;
    file.rewind()?;
    file.write_all(front)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}
