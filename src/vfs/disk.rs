//! Reads from the disk, within the limit for one file.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::resolved;
use crate::limits;
use crate::span::{InputError, Origin, SourceFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    File,
    Folder,
    Link,
    /// A pipe, a device or a socket.
    Special,
}

impl From<fs::FileType> for FileType {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

/// Without the number that the system adds.
pub fn io_message(error: &io::Error) -> String {
    let message = error.to_string();
    message.split_once(" (os error").map_or_else(|| message.clone(), |(words, _)| words.to_lowercase())
}

pub(super) fn unreadable(name: &str, error: &io::Error) -> InputError {
    InputError::new(format!("cannot read {name}: {}", io_message(error)))
}

pub fn read_limited(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("it is past the limit of {} MiB for one file", limits::FILE_BYTES >> 20));
    if expected > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize);
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// A pipe is read too, so the path must be one that the user named or that is known to be a regular file.
pub fn read_file(path: &Path, name: String) -> Result<Arc<SourceFile>, InputError> {
    let read = || {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok((read_limited(file, metadata.len())?, metadata.is_file()))
    };
    match read() {
        Ok((bytes, true)) => Ok(SourceFile::decode(name, bytes, Origin::File(path.to_owned()))),
        Ok((bytes, false)) => Ok(SourceFile::decode(name, bytes, Origin::Stream)),
        Err(error) => Err(unreadable(&name, &error)),
    }
}

/// Never waits: a pipe is not opened, and the kernel's own files, which state no size, count as empty.
pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    match path.metadata()? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() == 0 => Ok(Vec::new()),
        metadata => read_limited(File::open(path)?, metadata.len()),
    }
}

pub fn read_stdin(name: String) -> Result<Arc<SourceFile>, InputError> {
    let bytes = read_limited(io::stdin().lock(), 0).map_err(|error| unreadable("standard input", &error))?;
    Ok(SourceFile::decode(name, bytes, Origin::Stream))
}

pub(super) fn list(folder: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    let entries = fs::read_dir(folder)?.flatten();
    Ok(entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?.into()))).collect())
}

/// With links followed. A pipe has no real path, and keeps the one that it was named by.
pub(super) fn resolve(path: &Path) -> io::Result<(PathBuf, FileType)> {
    match path.metadata()?.file_type().into() {
        FileType::Special => Ok((resolved(path).unwrap_or_else(|_| path.to_owned()), FileType::Special)),
        kind => Ok((resolved(path)?, kind)),
    }
}

/// A relative entry of PATH could be a folder of the repository under test, and is passed over.
pub fn program_on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}
