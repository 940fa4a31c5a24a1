//! The folder in which fetched sources and renders are kept.
//!
//! An entry is one file, named by a hash and ended by a checksum. It is written elsewhere and then renamed, so runs
//! need no lock, and one that is cut short or damaged counts as absent.

use std::env;
use std::fmt::{self, Display};
use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Take, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use flate2::{Crc, CrcReader, CrcWriter};
use sha2::{Digest, Sha256};

use super::disk::read_limited;
use super::paths::{absolute, file_name};
use super::temporary::{self, TemporaryFolder};
use super::write::write_new;

const CHECKSUM_BYTES: u64 = 4;
/// An entry's time of last use is kept no finer. A draft of this age was left by a run that was killed.
const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

impl Key {
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.as_ref().len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hash.finalize().into())
    }

    fn is_name(name: &str) -> bool {
        name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// It covers the name, so that an entry is of no use under another.
    fn checksum(self, content: &Crc) -> [u8; CHECKSUM_BYTES as usize] {
        let [a, b, c, d, ..] = self.0;
        (content.sum() ^ u32::from_le_bytes([a, b, c, d])).to_le_bytes()
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

#[derive(Clone, Copy)]
pub enum Section {
    /// The files of charts and repositories.
    Sources,
    /// What each version, range or branch resolved to.
    Versions,
    Renders,
}

impl Section {
    const ALL: [Self; 3] = [Self::Sources, Self::Versions, Self::Renders];

    /// The number is that of the format.
    fn folder(self) -> &'static str {
        ["sources-1", "versions-1", "renders-1"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Cache {
    /// Absolute.
    pub root: PathBuf,
}

/// How much was removed.
#[derive(Default)]
pub struct Freed {
    pub entries: usize,
    pub bytes: u64,
}

/// A link is not followed: the cache may be in a repository, which can commit one.
fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

impl Cache {
    /// In the folder that the user names, or else in the platform's place. `None` for a user without a home.
    pub fn locate(cwd: &Path, named: Option<&Path>) -> Option<Self> {
        let of_environment = || env::var_os("SYNCLINT_CACHE_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = named.map(Path::to_owned).or_else(of_environment).or_else(Self::default_root)?;
        Some(Self { root: absolute(cwd, &root) })
    }

    fn default_root() -> Option<PathBuf> {
        let named = |variable: &str| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let of_platform = || match env::consts::OS {
            "windows" => named("LOCALAPPDATA"),
            "macos" => Some(named("HOME")?.join("Library/Caches")),
            _ => Some(named("HOME")?.join(".cache")),
        };
        Some(named("XDG_CACHE_HOME").or_else(of_platform)?.join("synclint"))
    }

    pub fn path(&self, section: Section, key: Key) -> PathBuf {
        self.root.join(section.folder()).join(key.to_string())
    }

    /// What `read` makes of an entry, if that is there and whole.
    pub fn read_with<T>(
        &self,
        section: Section,
        key: Key,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Option<T> {
        let path = self.path(section, key);
        let metadata = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        let content: Take<File> = File::open(&path).ok()?.take(metadata.len().saturating_sub(CHECKSUM_BYTES));
        let mut reader = BufReader::with_capacity(1 << 16, CrcReader::new(content));
        let made = read(&mut reader).ok();
        let expected = key.checksum(reader.get_ref().crc());
        let (mut file, mut stated) = (reader.into_inner().into_inner().into_inner(), Vec::new());
        let is_whole = (&mut file).take(CHECKSUM_BYTES + 1).read_to_end(&mut stated).is_ok() && stated == expected;
        if !is_whole {
            tracing::info!("{} is damaged, and is passed over", path.display());
        } else if metadata.modified().is_ok_and(is_old) {
            // In a read-only cache this fails, and nothing is evicted there either.
            let _ = file.set_modified(SystemTime::now());
        }
        made.filter(|_| is_whole)
    }

    pub fn read(&self, section: Section, key: Key) -> Option<Vec<u8>> {
        self.read_with(section, key, |reader| read_limited(reader, 0))
    }

    fn prepare(&self, section: Section) -> io::Result<PathBuf> {
        let folder = self.root.join(section.folder());
        if !is_real_folder(&folder) {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&folder)?;
            if !is_real_folder(&folder) {
                return Err(io::Error::other(format!("{} is a link", section.folder())));
            }
            // Some CI systems keep only what is inside the work tree. Another run may have written it first.
            let _ = write_new(&folder.join(".gitignore"), b"*\n");
        }
        Ok(folder)
    }

    pub fn draft(&self, section: Section, key: Key) -> io::Result<Draft> {
        let folder = TemporaryFolder::inside(&self.prepare(section)?)?;
        let file = folder.create(&folder.path.join("draft"))?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(Draft { writer: CrcWriter::new(BufWriter::new(file)), folder, key, to: self.path(section, key) })
    }

    pub fn write(&self, section: Section, key: Key, content: &[u8]) -> io::Result<()> {
        let mut draft = self.draft(section, key)?;
        draft.write_all(content)?;
        draft.keep()
    }

    /// The entries and drafts, and nothing else that a folder may hold.
    fn contents(&self, section: Section) -> Vec<(SystemTime, PathBuf, fs::Metadata)> {
        let folder = Some(self.root.join(section.folder())).filter(|folder| is_real_folder(folder));
        let paths = folder.into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let own = paths.filter(|path| Key::is_name(file_name(path)) || file_name(path).starts_with(temporary::PREFIX));
        let described = |path: PathBuf| {
            let metadata = path.symlink_metadata().ok()?;
            Some((metadata.modified().ok()?, path, metadata))
        };
        own.filter_map(described).collect()
    }

    /// Removes what was used longest ago, until the section holds no more than `limit` bytes.
    pub fn trim(&self, section: Section, limit: u64) {
        let mut contents = self.contents(section);
        contents.sort_by_key(|(used, ..)| std::cmp::Reverse(*used));
        let mut bytes = 0;
        for (used, path, metadata) in contents {
            bytes += metadata.len();
            let is_spare = if metadata.is_dir() { is_old(used) } else { bytes > limit };
            if is_spare {
                // Another run may be trimming too.
                let _ = remove(&path, &metadata);
            }
        }
    }

    pub fn clear(&self) -> io::Result<Freed> {
        let mut freed = Freed::default();
        for (_, path, metadata) in Section::ALL.into_iter().flat_map(|section| self.contents(section)) {
            match remove(&path, &metadata) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => freed = Freed { entries: freed.entries + 1, bytes: freed.bytes + metadata.len() },
            }
        }
        Ok(freed)
    }
}

fn is_old(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > HOUR)
}

fn remove(path: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// An entry that is being written. Unless it is kept, nothing stays of it.
pub struct Draft {
    writer: CrcWriter<BufWriter<File>>,
    folder: TemporaryFolder,
    key: Key,
    to: PathBuf,
}

impl Draft {
    pub fn keep(self) -> io::Result<()> {
        let checksum = self.key.checksum(self.writer.crc());
        let mut file = self.writer.into_inner();
        file.write_all(&checksum)?;
        drop(file.into_inner()?);
        fs::rename(self.folder.path.join("draft"), &self.to)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache() -> (tempfile::TempDir, Cache) {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { root: folder.path().join("cache") };
        (folder, cache)
    }

    #[test]
    fn any_damage_makes_an_entry_absent() {
        let ((_folder, cache), key, other) = (cache(), Key::of(["one"]), Key::of(["other"]));
        cache.write(Section::Renders, key, b"kind: Secret\n").unwrap();
        assert_eq!(cache.read(Section::Renders, key).unwrap(), b"kind: Secret\n");
        let path = cache.path(Section::Renders, key);
        let whole = fs::read(&path).unwrap();
        fs::write(cache.path(Section::Renders, other), &whole).unwrap();
        assert_eq!(cache.read(Section::Renders, other), None);
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [flipped, whole[..at].to_vec(), vec![0; at], [&whole[..], &whole[..=at]].concat()] {
                fs::write(&path, &damaged).unwrap();
                assert_eq!(cache.read(Section::Renders, key), None, "{damaged:?}");
            }
        }
    }

    #[test]
    fn trimming_drops_what_was_used_longest_ago_and_old_drafts() {
        let (_folder, cache) = cache();
        let keys = ["a", "b", "c"].map(|name| Key::of([name]));
        let age = |path: &Path, hours| File::open(path).unwrap().set_modified(SystemTime::now() - HOUR * hours);
        for (key, hours) in keys.into_iter().zip([9, 5, 3]) {
            cache.write(Section::Renders, key, &[0; 100_000]).unwrap();
            age(&cache.path(Section::Renders, key), hours).unwrap();
        }
        let [left, live] = [0, 1].map(|index| cache.draft(Section::Renders, keys[index]).unwrap());
        age(&left.folder.path, 2).unwrap();
        let foreign = cache.root.join(Section::Renders.folder()).join("notes.txt");
        fs::write(&foreign, "mine").unwrap();

        cache.read(Section::Renders, keys[0]).unwrap();
        cache.trim(Section::Renders, 250_000);
        assert_eq!(keys.map(|key| cache.path(Section::Renders, key).exists()), [true, false, true]);
        assert!(!left.folder.path.exists() && live.folder.path.exists());
        cache.clear().unwrap();
        assert!(foreign.exists() && cache.contents(Section::Renders).is_empty());
    }
}
