//! Finds kustomize and helm, and runs one with limits on time and memory, and nothing of the user's set-up.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::stage::Stage;
use crate::manifest::Manifest;
use crate::source::{Origin, SourceFile};
use crate::workspace::disk::{read_limited, reason};
use crate::{limits, text};

const POLL: Duration = Duration::from_millis(100);

pub(super) struct Tools {
    /// The program, and the word that makes it build.
    pub kustomize: Option<(PathBuf, &'static str)>,
    pub helm: Option<PathBuf>,
    helm_skips_schemas: OnceLock<bool>,
}

/// A relative entry of PATH could be a folder of the repository under test.
fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}

impl Tools {
    pub fn find() -> Self {
        let kustomize =
            on_path("kustomize").map(|path| (path, "build")).or_else(|| Some((on_path("kubectl")?, "kustomize")));
        Self { kustomize, helm: on_path("helm"), helm_skips_schemas: OnceLock::new() }
    }

    /// Whether helm has `--skip-schema-validation`, as it does from 3.16.
    pub fn helm_skips_schemas(&self, stage: &Stage<'_>) -> bool {
        let help = |helm: &PathBuf| run(stage, helm, &["template".to_owned(), "--help".to_owned()]).ok();
        *self.helm_skips_schemas.get_or_init(|| {
            self.helm
                .as_ref()
                .and_then(help)
                .is_some_and(|help| String::from_utf8_lossy(&help).contains("--skip-schema-validation"))
        })
    }
}

pub(super) fn read_output(bytes: Vec<u8>, name: String) -> Arc<Manifest> {
    Arc::new(Manifest::read(SourceFile::decode(name, bytes, Origin::Rendered)))
}

/// One line of a template can ask for all the machine has. Only Linux can bound another process.
#[cfg(target_os = "linux")]
fn limit_memory(child: &Child) {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let inherited = getrlimit(Resource::Data).current;
    let most = Some(inherited.unwrap_or(u64::MAX).min(limits::RENDER_MEMORY));
    // It fails if the child has ended already, or in a sandbox. The time limit holds either way.
    let _ = prlimit(Some(Pid::from_child(child)), Resource::Data, Rlimit { current: most, maximum: most });
}

#[cfg(not(target_os = "linux"))]
fn limit_memory(_: &Child) {}

/// Its standard output, or its message.
pub(super) fn run(stage: &Stage<'_>, program: &Path, arguments: &[String]) -> Result<Vec<u8>, String> {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let limit = Duration::from_secs(stage.workspace.project.settings.render_timeout.unwrap_or(limits::RENDER_SECONDS));
    let [output, errors] = ["stdout", "stderr"].map(|file| stage.root.join(file));
    let mut command = Command::new(program);
    for (variable, _) in env::vars_os().filter(|(variable, _)| {
        ["HELM_", "KUSTOMIZE_", "KUBE"].iter().any(|prefix| variable.to_string_lossy().starts_with(prefix))
    }) {
        command.env_remove(variable);
    }
    let nowhere = stage.root.join("empty");
    command.envs(
        [
            "HELM_CACHE_HOME",
            "HELM_CONFIG_HOME",
            "HELM_DATA_HOME",
            "HELM_PLUGINS",
            "KUSTOMIZE_PLUGIN_HOME",
            "KUBECONFIG",
        ]
        .map(|variable| (variable, &nowhere)),
    );
    let mut attempt = || -> std::io::Result<Result<Vec<u8>, String>> {
        let mut child = command
            .args(arguments)
            .current_dir(&stage.root)
            .stdin(Stdio::null())
            .stdout(File::create(&output)?)
            .stderr(File::create(&errors)?)
            .spawn()?;
        limit_memory(&child);
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.wait_timeout(POLL)? {
                break status;
            }
            let is_flooding = output.metadata()?.len().max(errors.metadata()?.len()) > limits::FILE_BYTES;
            if is_flooding || start.elapsed() > limit || stage.workspace.renderer.is_stopped() {
                child.kill().and_then(|()| child.wait())?;
                return Ok(Err(if is_flooding {
                    format!("{name} wrote past the limit of {} MiB", limits::FILE_BYTES >> 20)
                } else {
                    format!("{name} was stopped at the time limit of {} s", limit.as_secs())
                }));
            }
        };
        if status.success() {
            return read_limited(File::open(&output)?, 0).map(Ok);
        }
        let said = String::from_utf8_lossy(&read_limited(File::open(&errors)?, 0)?).into_owned();
        if said.lines().take(3).any(|line| line.starts_with("fatal error: ") && line.ends_with(" memory")) {
            return Ok(Err(format!("{name} ran out of memory; its limit is {} GiB", limits::RENDER_MEMORY >> 30)));
        }
        let error = said.split_once("Error: ").or(said.split_once("error: ")).map_or(said.as_str(), |(_, error)| error);
        let message = stage
            .without_paths(error.split("\n\nUse --debug").next().unwrap_or(error))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        Ok(Err(format!("{name} failed: {}", text::shortened(&message, 600))))
    };
    attempt().unwrap_or_else(|error| Err(format!("cannot run {name}: {}", reason(&error))))
}
