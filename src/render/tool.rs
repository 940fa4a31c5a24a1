//! Finds kustomize and helm, and runs one with limits on time and memory, and nothing of the user's set-up.

use std::env;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::staging::StagingDir;
use crate::argo::{Limit, RenderError, Tool};
use crate::config::Settings;
use crate::manifest::ManifestFile;
use crate::sources::Sources;
use crate::span::{Origin, SourceFile};
use crate::vfs::temporary::Process;
use crate::vfs::{Files, io_message, program_on_path, read_limited};
use crate::{limits, text};

const POLL: Duration = Duration::from_millis(100);
/// Parts of the names of kinds that define applications, or that say what a cluster has.
const SHARED_KINDS: [&str; 8] =
    ["Application", "AppProject", "ArgoCD", "CustomResourceDefinition", "Class", "APIService", "Pool", "Subscription"];

pub(super) struct Program {
    pub tool: Tool,
    path: PathBuf,
}

impl Program {
    pub fn itself(tool: Tool) -> Result<Self, RenderError> {
        let path = env::current_exe().map_err(|error| RenderError::Io(format!("run {tool}"), io_message(&error)))?;
        Ok(Self { tool, path })
    }

    fn find(tool: Tool) -> Option<Self> {
        Some(Self { tool, path: program_on_path(tool.name())? })
    }
}

/// Each is looked for when it is first needed.
#[derive(Default)]
pub(super) struct Tools {
    kustomize: OnceLock<Option<Program>>,
    helm: OnceLock<Option<Program>>,
    helm_skips_schemas: OnceLock<bool>,
    is_stopped: AtomicBool,
}

impl Tools {
    pub fn kustomize(&self) -> Result<&Program, RenderError> {
        let found = self.kustomize.get_or_init(|| [Tool::Kustomize, Tool::Kubectl].into_iter().find_map(Program::find));
        found.as_ref().ok_or(RenderError::NoKustomize)
    }

    pub fn helm(&self) -> Result<&Program, RenderError> {
        self.helm.get_or_init(|| Program::find(Tool::Helm)).as_ref().ok_or(RenderError::NoHelm)
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

/// All that a render draws on, besides its request.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub files: &'a Files,
    pub settings: &'a Settings,
    pub sources: &'a Sources<'a>,
    pub is_wanted: bool,
    /// This is the second rendering, which tells what is random.
    pub is_repeat: bool,
    pub tools: &'a Tools,
    /// Those of the CRDs that the cluster is said to have.
    pub api_versions: &'a [String],
}

impl Context<'_> {
    /// For a part of a larger render, which has been judged as a whole or will be.
    pub fn for_any_use(self) -> Self {
        Self { is_wanted: true, ..self }
    }

    /// An application that was not asked for is rendered only if its files show that others may depend on it.
    pub fn check_needed(self, inputs: &[PathBuf]) -> Result<(), RenderError> {
        let is_shared = |line: &str| {
            let kind =
                line.trim_start_matches([' ', '-']).strip_prefix("kind:").map(|kind| kind.trim_matches([' ', '"']));
            line.contains("argocd-cm") || kind.is_some_and(|kind| SHARED_KINDS.iter().any(|part| kind.contains(part)))
        };
        let may_matter = |path: &PathBuf| {
            path.extension().is_some_and(|extension| extension == "tgz")
                || self.files.text(path).is_ok_and(|file| file.text.lines().any(is_shared))
        };
        if self.is_wanted || inputs.iter().any(may_matter) { Ok(()) } else { Err(RenderError::NotNeeded) }
    }

    /// Whether helm has `--skip-schema-validation`, as it does from 3.16.
    pub fn helm_skips_schemas(self, staging: &StagingDir<'_>) -> bool {
        let help = || self.run(staging, self.tools.helm()?, &["template".to_owned(), "--help".to_owned()]);
        let has_flag = |help: Vec<u8>| String::from_utf8_lossy(&help).contains("--skip-schema-validation");
        *self.tools.helm_skips_schemas.get_or_init(|| help().is_ok_and(has_flag))
    }

    /// Gives its standard output. The caller judges whether a failure is the source's fault.
    pub fn run(
        self,
        staging: &StagingDir<'_>,
        program: &Program,
        arguments: &[String],
    ) -> Result<Vec<u8>, RenderError> {
        self.supervise(staging, program.tool, &mut command(staging, program, arguments))
            .unwrap_or_else(|error| Err(RenderError::Io(format!("run {}", program.tool), io_message(&error))))
    }

    fn supervise(
        self,
        staging: &StagingDir<'_>,
        tool: Tool,
        command: &mut Command,
    ) -> io::Result<Result<Vec<u8>, RenderError>> {
        let limit = Duration::from_secs(self.settings.render_timeout.unwrap_or(limits::RENDER_SECONDS));
        let [output, errors] = ["stdout", "stderr"].map(|file| staging.root().join(file));
        let mut process =
            Process::start(command.stdout(staging.folder.create(&output)?).stderr(staging.folder.create(&errors)?))?;
        // One line of a template can ask for all that the machine has.
        process.limit(limits::RENDER_MEMORY, limit);
        let start = Instant::now();
        let status = loop {
            if let Some(status) = process.wait(POLL)? {
                break status;
            }
            if output.metadata()?.len().max(errors.metadata()?.len()) > limits::FILE_BYTES {
                return Ok(Err(Limit::Output(tool).into()));
            }
            if start.elapsed() > limit || self.tools.is_stopped() {
                return Ok(Err(Limit::Time(tool, limit.as_secs()).into()));
            }
        };
        tracing::debug!("{tool} ended after {} ms, with {status}", start.elapsed().as_millis());
        if status.success() {
            return read_limited(File::open(&output)?, 0).map(Ok);
        }
        Ok(Err(failure(staging, tool, &String::from_utf8_lossy(&read_limited(File::open(&errors)?, 0)?))))
    }
}

pub(super) fn read_output(bytes: Vec<u8>, name: String) -> Arc<ManifestFile> {
    Arc::new(ManifestFile::read(SourceFile::decode(name, bytes, Origin::Rendered)))
}

/// With none of the user's repositories, plugins or clusters.
fn command(staging: &StagingDir<'_>, program: &Program, arguments: &[String]) -> Command {
    const HOMES: [&str; 6] = [
        "HELM_CACHE_HOME",
        "HELM_CONFIG_HOME",
        "HELM_DATA_HOME",
        "HELM_PLUGINS",
        "KUSTOMIZE_PLUGIN_HOME",
        "KUBECONFIG",
    ];
    let mut command = Command::new(&program.path);
    for (variable, _) in env::vars_os() {
        if ["HELM_", "KUSTOMIZE_", "KUBE"].iter().any(|prefix| variable.to_string_lossy().starts_with(prefix)) {
            command.env_remove(variable);
        }
    }
    command.envs(HOMES.map(|variable| (variable, staging.root().join("empty"))));
    command.args(arguments).current_dir(staging.root()).stdin(Stdio::null());
    command
}

fn failure(staging: &StagingDir<'_>, tool: Tool, said: &str) -> RenderError {
    let is_about_memory = |line: &str| {
        (line.starts_with("fatal error: ") && line.ends_with(" memory")) || line.starts_with("memory allocation of ")
    };
    if said.lines().take(3).any(is_about_memory) {
        return Limit::Memory(tool).into();
    }
    let error = said.split_once("Error: ").or(said.split_once("error: ")).map_or(said, |(_, error)| error);
    let message = staging.without_paths(error.split("\n\nUse --debug").next().unwrap_or(error));
    let message = text::shortened(&message.split_whitespace().collect::<Vec<_>>().join(" "), 600).into_owned();
    RenderError::Inconclusive(tool, message)
}
