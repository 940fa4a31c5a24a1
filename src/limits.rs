//! The bounds on what input may cost. `docs/input.md` lists them for users.

use std::time::Duration;

pub const FILE_BYTES: u64 = 128 << 20;
/// Files and folders below one path that is named, less those that are ignored.
pub const WALKED_ENTRIES: usize = 2_000_000;
pub const DOCUMENTS_PER_FILE: usize = 250_000;
/// A pair of brackets counts twice, as it does in memory.
pub const NODES_PER_FILE: usize = 24_000_000;
/// Counted with aliases expanded.
pub const NODES_PER_DOCUMENT: usize = 4_000_000;
pub const NESTING: usize = 200;
/// Rules walk trees by recursion, to the limit of nesting.
pub const STACK_BYTES: usize = 8 << 20;
/// How many times larger aliases may make a document. kubectl's parser has the same ratio.
pub const ALIAS_EXPANSION: usize = 100;
pub const APPLICATIONS: usize = 20_000;
/// In all that Applications point at. An object counts once for each.
pub const DEPLOYED_OBJECTS: usize = 2_000_000;
/// What all ApplicationSets together may make of their parameters and templates.
pub const GENERATED_BYTES: usize = 128 << 20;
pub const FINDINGS_PER_APPLICATION: usize = 250_000;
/// Kubernetes takes no name this long. One that is longer is cut, since every finding repeats it.
pub const NAME_CHARACTERS: usize = 1000;
/// Generations of app-of-apps, and of generators inside generators.
pub const APPLICATION_DEPTH: usize = 20;
/// Argo CD gives a health check as long.
pub const SCRIPT_TIME: Duration = Duration::from_secs(1);
/// Each costs [`SCRIPT_TIME`] and is an error, so after this many the rest of an application's are not tried.
pub const STOPPED_SCRIPTS: usize = 10;
pub const SCRIPT_MEMORY: usize = 64 << 20;
/// Files, folders and links that are met in copying for one render. Links can make a small tree endless.
pub const RENDER_FILES: usize = 20_000;
pub const RENDER_BYTES: u64 = 512 << 20;
pub const RENDER_SECONDS: u64 = 60;
pub const RENDER_MEMORY: u64 = 2 << 30;
