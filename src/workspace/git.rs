//! An earlier revision of the project, written out beside it. The work tree and the index stay as they are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::Project;
use super::disk::reason;
use super::paths::resolved;
use crate::source::{Problem, slashed};

pub struct Revision {
    _folder: TempDir,
    root: PathBuf,
}

fn git(repository: &Path, index: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("git")
        .arg("-C")
        .arg(repository)
        // A split index would leave its shared half in the repository.
        .args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .env("GIT_INDEX_FILE", index)
        .env("GIT_LFS_SKIP_SMUDGE", "1")
        .stdin(Stdio::null())
        .output();
    match output.map_err(|error| format!("cannot run git: {}", reason(&error)))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        output => Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()),
    }
}

impl Revision {
    pub fn check_out(project: &Project, name: &str) -> Result<Self, Problem> {
        let refuse = |why: String| Problem::new(format!("cannot compare with `{name}`: {why}"));
        if !project.is_git {
            return Err(refuse("the paths are not in a Git repository".to_owned()));
        }
        let prepare = || {
            let folder = tempfile::Builder::new().prefix("synclint").tempdir()?;
            let root = resolved(folder.path())?.join(project.root.file_name().unwrap_or_default());
            std::fs::create_dir_all(root.join(".git"))?;
            // The remotes tell which Applications are about this repository. A linked work tree has none here.
            std::fs::write(
                root.join(".git/config"),
                std::fs::read(project.root.join(".git/config")).unwrap_or_default(),
            )?;
            Ok((folder, root))
        };
        let (folder, root) = prepare().map_err(|error: std::io::Error| refuse(reason(&error)))?;
        let index = root.join(".git/index");
        let run = |arguments: &[&str]| git(&project.root, &index, arguments);
        let is_shallow = run(&["rev-parse", "--is-shallow-repository"]).map_err(refuse)? == "true";
        let commit = run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).map_err(|_| {
            refuse(match is_shallow {
                true => "this shallow clone does not have it. Run `git fetch --unshallow`, or check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)".to_owned(),
                false => "Git knows no such revision. Check its name, or run `git fetch`; a remote branch is named like `origin/main`".to_owned(),
            })
        })?;
        run(&["read-tree", &commit])
            .and_then(|_| {
                run(&[
                    "checkout-index",
                    "--all",
                    "--ignore-skip-worktree-bits",
                    &format!("--prefix={}/", slashed(&root)),
                ])
            })
            .map_err(refuse)?;
        Ok(Self { _folder: folder, root })
    }

    /// The same paths and settings, at the revision. What did not exist then is left out.
    pub fn project(&self, now: &Project) -> Result<Project, Problem> {
        let then =
            |path: &Path| path.strip_prefix(&now.root).map_or_else(|_| path.to_owned(), |inner| self.root.join(inner));
        let mut project = now.clone();
        (project.cwd, project.root) = (then(&now.cwd), self.root.clone());
        project.arguments =
            now.arguments.iter().map(|path| then(path)).filter(|path| path.exists() || super::is_glob(path)).collect();
        if let Some(folder) = now.settings_folder() {
            project.read_settings(&then(folder))?;
        }
        Ok(project)
    }

    /// A snapshot that Git does not track is the same for both revisions.
    pub fn fall_back_to_work_tree(&self, project: &mut Project, now: &Project) {
        let cwd = project.cwd.clone();
        let settings = &mut project.settings;
        let facts = [&mut settings.flags, &mut settings.everywhere]
            .into_iter()
            .chain(settings.clusters.iter_mut().map(|cluster| &mut cluster.facts));
        for path in facts.flat_map(|facts| facts.context.iter_mut().chain(&mut facts.snapshot)) {
            let old = super::absolute(&cwd, Path::new(path));
            *path = slashed(&old.strip_prefix(&self.root).ok().filter(|_| !old.exists()).map_or_else(
                || if old.exists() { old.clone() } else { super::absolute(&now.cwd, Path::new(path)) },
                |inner| now.root.join(inner),
            ));
        }
    }
}
