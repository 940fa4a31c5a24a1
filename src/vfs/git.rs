//! Asks the user's `git` about a clone, in ways that run nothing from the clone and contact no remote.
//!
//! Only plumbing that reads is used. It runs no hook and no filter, and writes no index.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::disk::{io_message, program_on_path};
use super::temporary::command_line;

/// A Git hook that runs synclint sets these for its own repository, which need not be the one that is checked.
pub const INHERITED: [&str; 4] = ["GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];

/// `root` is a work tree. Its `.git` may be a file, as in a linked work tree or a submodule.
pub(super) fn command(root: &Path) -> Result<Command, String> {
    let mut command = Command::new(program_on_path("git").ok_or("cannot run git: it is not on the PATH")?);
    command.current_dir(root).args(["--git-dir=.git", "--work-tree=.", "--literal-pathspecs", "--no-optional-locks"]);
    // Reading the index would start the monitor that the clone names.
    command.args(["-c", "core.fsmonitor=false"]);
    // A partial clone fetches what it lacks. A Git that does not know the first variable is left with no protocol.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    for variable in INHERITED {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null());
    Ok(command)
}

/// Its standard output, or its message.
pub(super) fn run(root: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<String, String> {
    let mut command = command(root)?;
    command.args(arguments);
    tracing::info!("running {}", command_line(&command));
    match command.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
        Err(error) => Err(format!("cannot run git: {}", io_message(&error))),
    }
}

/// The addresses of the remotes. There are none if Git cannot be asked.
pub fn remotes(root: &Path) -> Vec<String> {
    let settings = run(root, &["config", "--null", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
    settings.split('\0').filter_map(|setting| Some(setting.split_once('\n')?.1.to_owned())).collect()
}

/// The files in the index at or below a path, or `None` if Git cannot be asked.
pub(super) fn tracked(root: &Path, below: &Path) -> Option<Vec<PathBuf>> {
    let listed = run(root, &["ls-files".as_ref(), "-z".as_ref(), "--".as_ref(), below.as_os_str()]).ok()?;
    Some(listed.split_terminator('\0').map(|path| root.join(path)).collect())
}

/// Whether the index has a file at or below a path, which is not checked out or whose content the clone lacks.
pub(super) fn lacks_content(root: &Path, path: &Path) -> bool {
    let arguments = ["ls-files".as_ref(), "-t".as_ref(), "--stage".as_ref(), "--".as_ref(), path.as_os_str()];
    match run(root, &arguments).unwrap_or_default().split(' ').collect::<Vec<_>>()[..] {
        ["S", ..] => true,
        [_, _, object, ..] => run(root, &["cat-file", "-e", object]).is_err(),
        _ => false,
    }
}

pub struct Reference {
    /// In full, as `refs/heads/main`.
    pub name: String,
    /// What a symbolic one points at; else empty.
    pub target: String,
    pub commit: String,
}

/// The branches and tags. There are none if Git cannot be asked.
pub fn references(root: &Path) -> Vec<Reference> {
    let format = "--format=%(refname):%(symref):%(objectname):%(*objectname)";
    let listed = run(root, &["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]).unwrap_or_default();
    let reference = |line: &str| {
        let [name, target, object, tagged] = line.split(':').collect::<Vec<_>>()[..] else { return None };
        let commit = if tagged.is_empty() { object } else { tagged };
        Some(Reference { name: name.into(), target: target.into(), commit: commit.into() })
    };
    listed.lines().filter_map(reference).collect()
}

/// The branch that is checked out, even if it has no commit yet.
pub fn current_branch(root: &Path) -> Option<String> {
    Some(run(root, &["symbolic-ref", "--quiet", "HEAD"]).ok()?.trim().strip_prefix("refs/heads/")?.to_owned())
}

/// When a commit was made, in seconds since 1970.
pub fn commit_time(root: &Path, commit: &str) -> Option<i64> {
    run(root, &["rev-list", "--timestamp", "--max-count=1", commit, "--"]).ok()?.split(' ').next()?.parse().ok()
}

/// Whether it may be the hash of a commit, whole or cut short.
pub fn is_hash(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn commit(root: &Path, name: &str) -> Option<String> {
    let commit = run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]);
    Some(commit.ok()?.trim().to_owned())
}
