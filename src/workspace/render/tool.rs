//! Finds kustomize and helm, and runs one with limits on time and memory, and nothing of the user's set-up.

use std::env;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::stage::Stage;
use crate::manifest::ManifestFile;
use crate::span::{Origin, SourceFile};
use crate::vfs::temporary::Process;
use crate::vfs::{io_message, program_on_path, read_limited};
use crate::{limits, text};

const POLL: Duration = Duration::from_millis(100);

pub(super) struct Tools {
    /// The program, and the word that makes it build.
    pub kustomize: Option<(PathBuf, &'static str)>,
    pub helm: Option<PathBuf>,
    helm_skips_schemas: OnceLock<bool>,
}

impl Tools {
    pub fn find() -> Self {
        let kustomize = program_on_path("kustomize")
            .map(|path| (path, "build"))
            .or_else(|| Some((program_on_path("kubectl")?, "kustomize")));
        Self { kustomize, helm: program_on_path("helm"), helm_skips_schemas: OnceLock::new() }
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

pub(super) fn read_output(bytes: Vec<u8>, name: String) -> Arc<ManifestFile> {
    Arc::new(ManifestFile::read(SourceFile::decode(name, bytes, Origin::Rendered)))
}

/// With none of the user's repositories, plugins or clusters.
fn command(stage: &Stage<'_>, program: &Path, arguments: &[String]) -> Command {
    const HOMES: [&str; 6] = [
        "HELM_CACHE_HOME",
        "HELM_CONFIG_HOME",
        "HELM_DATA_HOME",
        "HELM_PLUGINS",
        "KUSTOMIZE_PLUGIN_HOME",
        "KUBECONFIG",
    ];
    let mut command = Command::new(program);
    for (variable, _) in env::vars_os() {
        if ["HELM_", "KUSTOMIZE_", "KUBE"].iter().any(|prefix| variable.to_string_lossy().starts_with(prefix)) {
            command.env_remove(variable);
        }
    }
    command.envs(HOMES.map(|variable| (variable, stage.root().join("empty"))));
    command.args(arguments).current_dir(stage.root()).stdin(Stdio::null());
    command
}

/// Its standard output, or its message.
pub(super) fn run(stage: &Stage<'_>, program: &Path, arguments: &[String]) -> Result<Vec<u8>, String> {
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    supervise(stage, &name, &mut command(stage, program, arguments))
        .unwrap_or_else(|error| Err(format!("cannot run {name}: {}", io_message(&error))))
}

fn supervise(stage: &Stage<'_>, name: &str, command: &mut Command) -> io::Result<Result<Vec<u8>, String>> {
    let limit = Duration::from_secs(stage.workspace.project.settings.render_timeout.unwrap_or(limits::RENDER_SECONDS));
    let [output, errors] = ["stdout", "stderr"].map(|file| stage.root().join(file));
    let mut process =
        Process::start(command.stdout(stage.folder.create(&output)?).stderr(stage.folder.create(&errors)?))?;
    // One line of a template can ask for all that the machine has.
    process.limit(limits::RENDER_MEMORY, limit);
    let start = Instant::now();
    let status = loop {
        if let Some(status) = process.wait(POLL)? {
            break status;
        }
        if output.metadata()?.len().max(errors.metadata()?.len()) > limits::FILE_BYTES {
            return Ok(Err(format!("{name} wrote past the limit of {} MiB", limits::FILE_BYTES >> 20)));
        }
        if start.elapsed() > limit || stage.workspace.renderer.is_stopped() {
            return Ok(Err(format!("{name} was stopped at the time limit of {} s", limit.as_secs())));
        }
    };
    if status.success() {
        return read_limited(File::open(&output)?, 0).map(Ok);
    }
    Ok(Err(failure(stage, name, &String::from_utf8_lossy(&read_limited(File::open(&errors)?, 0)?))))
}

fn failure(stage: &Stage<'_>, name: &str, said: &str) -> String {
    if said.lines().take(3).any(|line| line.starts_with("fatal error: ") && line.ends_with(" memory")) {
        return format!("{name} ran out of memory; its limit is {} GiB", limits::RENDER_MEMORY >> 30);
    }
    let error = said.split_once("Error: ").or(said.split_once("error: ")).map_or(said, |(_, error)| error);
    let message = stage.without_paths(error.split("\n\nUse --debug").next().unwrap_or(error));
    format!("{name} failed: {}", text::shortened(&message.split_whitespace().collect::<Vec<_>>().join(" "), 600))
}
