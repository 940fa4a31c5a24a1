//! Looks for changes on disk, since several editors report none, or only those that they made.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use ignore::WalkBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Event;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// A pause is this many times as long as the scan before it, so a large tree costs no more than a small one.
const IDLE_RATIO: u32 = 50;
/// A file system's clock may lag the system's by a tick.
const CLOCK_LAG: Duration = Duration::from_millis(50);

/// It stops when it is dropped.
pub struct Watch {
    _alive: Sender<()>,
}

/// `listed` are the files that are checked, which a pattern may match though they are committed.
fn scan(roots: &[PathBuf], listed: &[PathBuf]) -> FxHashMap<PathBuf, (SystemTime, u64)> {
    let walk = |root: &PathBuf| {
        let is_source = |entry: &ignore::DirEntry| entry.file_name() != ".git" && entry.file_name() != "node_modules";
        WalkBuilder::new(root)
            .hidden(false)
            .parents(false)
            .git_global(false)
            .require_git(false)
            .filter_entry(is_source)
            .build()
    };
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((path, (metadata.modified().ok()?, metadata.len())))
    };
    let mut paths: FxHashSet<PathBuf> =
        roots.iter().flat_map(walk).flatten().map(ignore::DirEntry::into_path).collect();
    paths.extend(listed.iter().cloned());
    paths.into_iter().filter_map(stamp).collect()
}

impl Watch {
    /// Reports what changes at or below `roots` after `since`, when the files `listed` were there.
    pub fn start(roots: Vec<PathBuf>, listed: Vec<PathBuf>, since: SystemTime, events: Sender<Event>) -> Self {
        let (alive, dropped) = mpsc::channel();
        std::thread::spawn(move || {
            let mut before = scan(&roots, &listed);
            let meanwhile = since - CLOCK_LAG..SystemTime::now();
            let written = before.iter().filter(|(_, (time, _))| meanwhile.contains(time)).map(|(path, _)| path.clone());
            let removed = listed.iter().filter(|path| !before.contains_key(*path) && !path.exists()).cloned();
            let (mut changed, mut pause): (Vec<PathBuf>, _) = (written.chain(removed).collect(), SHORTEST_PAUSE);
            while dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let start = Instant::now();
                let now = scan(&roots, &listed);
                pause = SHORTEST_PAUSE.max(start.elapsed() * IDLE_RATIO);
                let written = now.iter().filter(|(path, stamp)| before.remove(*path).as_ref() != Some(stamp));
                changed.extend(written.map(|(path, _)| path.clone()));
                changed.extend(std::mem::replace(&mut before, now).into_keys());
                if !changed.is_empty() && events.send(Event::ChangedOnDisk(std::mem::take(&mut changed))).is_err() {
                    return;
                }
            }
        });
        Self { _alive: alive }
    }
}
