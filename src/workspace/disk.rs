//! Reads a file within the limit, and writes one whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use super::paths::{parent, resolved};
use crate::limits;
use crate::source::{Origin, Problem, SourceFile};

pub fn reason(error: &io::Error) -> String {
    let message = error.to_string();
    message.split_once(" (os error").map_or_else(|| message.clone(), |(words, _)| words.to_lowercase())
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

pub fn read_file(path: &Path, name: String) -> Result<Arc<SourceFile>, Problem> {
    let read = || {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok((read_limited(file, metadata.len())?, metadata.is_file()))
    };
    match read() {
        Ok((bytes, is_file)) => {
            Ok(SourceFile::decode(name, bytes, if is_file { Origin::File(path.to_owned()) } else { Origin::Stream }))
        }
        Err(error) => Err(Problem::new(format!("cannot read {name}: {}", reason(&error)))),
    }
}

/// The file is whole at every moment, and keeps its mode. A link is written through.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = resolved(path).unwrap_or_else(|_| path.to_owned());
    let existing = match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() => metadata,
        // A device or a pipe cannot be replaced.
        Ok(_) => return fs::write(path, bytes),
        Err(_) => return fs::write(&path, bytes).inspect_err(|_| _ = fs::remove_file(&path)),
    };
    let mut draft = tempfile::Builder::new().prefix(".synclint").tempfile_in(parent(&path))?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(existing.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}
