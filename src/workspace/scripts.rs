//! Runs users' Lua in a child process, which ends itself when a script overstays.
//!
//! The child is this program again. It is started for the first script, and again after it ended.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::health::lua::sandbox::Sandbox;
use crate::health::lua::{Run, Script, ScriptResult, ScriptRunner};
use crate::limits;
use crate::span::SourceFile;
use crate::vfs::io_message;
use crate::vfs::lock;

pub const SUBCOMMAND: &str = "run-scripts";
const OVERSTAYED: i32 = 124;
/// Bytes of requests whose answers are kept, so that an editor does not wait for one script twice.
const MEMORY: usize = 16 << 20;

struct Worker {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        tracing::info!("running synclint {SUBCOMMAND}, for health checks");
        let mut child = Command::new(std::env::current_exe()?)
            .arg(SUBCOMMAND)
            // It needs little memory, and clearing huge pages would take longer than most scripts do.
            .env("MIMALLOC_ALLOW_THP", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (requests, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, requests, answers: BufReader::new(answers) })
    }

    fn ask(&mut self, request: &str) -> io::Result<Run> {
        self.requests.write_all(request.as_bytes())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        Ok(serde_json::from_str(&answer)?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[derive(Default)]
struct State {
    worker: Option<Worker>,
    answers: FxHashMap<String, Run>,
    remembered: usize,
}

#[derive(Default)]
pub struct ScriptProcess(Mutex<State>);

impl ScriptRunner for ScriptProcess {
    fn run(&self, script: &Script<'_>, object: &Value) -> Run {
        let request = serde_json::json!([script, object.to_string()]).to_string() + "\n";
        let mut state = lock(&self.0);
        if let Some(run) = state.answers.get(&request) {
            return run.clone();
        }
        let stopped =
            |why: String| Run { result: ScriptResult::Stopped(why), missing: Vec::new(), took: limits::SCRIPT_TIME };
        let run = match state.worker.take().map_or_else(Worker::start, Ok) {
            Err(error) => return stopped(format!("could not be started: {}", io_message(&error))),
            Ok(mut worker) => match worker.ask(&request) {
                Ok(run) => {
                    state.worker = Some(worker);
                    run
                }
                Err(_) if worker.child.wait().is_ok_and(|status| status.code() == Some(OVERSTAYED)) => {
                    stopped(format!("runs past the time limit of {} s", limits::SCRIPT_TIME.as_secs()))
                }
                Err(_) => stopped("crashes the interpreter".to_owned()),
            },
        };
        state.remembered += request.len();
        if state.remembered > MEMORY {
            (state.answers, state.remembered) = Default::default();
        }
        state.answers.insert(request, run.clone());
        run
    }
}

/// The child's side: one request a line, one answer a line.
pub fn serve() -> io::Result<()> {
    let deadline: Arc<Mutex<Option<Instant>>> = Arc::default();
    let watched = Arc::clone(&deadline);
    let watchdog = thread::spawn(move || {
        loop {
            let time_left = lock(&watched).map(|deadline| deadline.saturating_duration_since(Instant::now()));
            match time_left {
                None => thread::park(),
                Some(Duration::ZERO) => std::process::exit(OVERSTAYED),
                Some(time_left) => thread::sleep(time_left),
            }
        }
    });
    let mut compiled: Option<(Script<'static>, Result<Sandbox, ScriptResult>)> = None;
    for line in io::stdin().lock().lines() {
        let (script, object): (Script<'static>, String) = serde_json::from_str(&line?)?;
        // Our own reader, since an object may be nested deeper than serde_json goes.
        let object =
            crate::yaml::read_one(&SourceFile::unnamed(object)).map_or(Value::Null, |tree| tree.root().to_json());
        *lock(&deadline) = Some(Instant::now() + limits::SCRIPT_TIME);
        watchdog.thread().unpark();
        let (script, sandbox) = compiled
            .take()
            .filter(|(known, _)| *known == script)
            .unwrap_or_else(|| (script.clone(), Sandbox::new(&script)));
        let run = sandbox.as_ref().map_or_else(
            |result| Run { result: result.clone(), missing: Vec::new(), took: Duration::ZERO },
            |sandbox| sandbox.run(&object),
        );
        *lock(&deadline) = None;
        compiled = Some((script, sandbox));
        io::stdout().write_all((serde_json::to_string(&run)? + "\n").as_bytes())?;
    }
    Ok(())
}
