//! Times the whole of `synclint check` beside a yardstick, a floor, and the peers that are installed.
//!
//! `cargo bench --bench check -- FOLDER` takes a folder with one rendered application in each file.
//! `cargo bench --bench check -- APPLICATIONS WORKLOADS` generates that many, with so many workloads each.
//! `KUBECONFORM_SCHEMAS` names a folder of JSON schemas for kubeconform. Without it, that checks nothing.

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;

type Fallible<T> = Result<T, Box<dyn Error>>;

const BINARY: &str = env!("CARGO_BIN_EXE_synclint");
const MOST_ROUNDS: usize = 21;
/// A slow contender gets fewer rounds.
const PATIENCE: Duration = Duration::from_secs(30);
const POLICY: &str = "package main\n\ndeny contains \"long deadline\" if input.spec.progressDeadlineSeconds > 1800\n";

/// A claim, a Service and a Deployment that mounts the claim and needs a ConfigMap, in a wave of their own.
fn workload(wave: usize) -> String {
    let metadata =
        format!("metadata:\n  name: web-{wave}\n  annotations:\n    argocd.argoproj.io/sync-wave: \"{wave}\"");
    format!(
        "---\napiVersion: v1\nkind: ConfigMap\n{metadata}\ndata:\n  MODE: plain
---\napiVersion: v1\nkind: PersistentVolumeClaim\n{metadata}\nspec:\n  accessModes: [ReadWriteOnce]
  resources:\n    requests:\n      storage: 1Gi
---\napiVersion: v1\nkind: Service\n{metadata}\nspec:\n  selector:\n    app: web-{wave}\n  ports:\n    - port: 8080
---\napiVersion: apps/v1\nkind: Deployment\n{metadata}
spec:
  selector:
    matchLabels:
      app: web-{wave}
  template:
    metadata:
      labels:
        app: web-{wave}
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1.0
          envFrom:
            - configMapRef:
                name: web-{wave}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: web-{wave}
"
    )
}

fn manifests_in(folder: &Path) -> Fallible<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => files.extend(manifests_in(&path)?),
            path => files.extend(path.extension().is_some_and(|end| end == "yaml" || end == "yml").then_some(path)),
        }
    }
    Ok(files)
}

type Work<'a> = Box<dyn Fn() -> Fallible<()> + 'a>;

/// The median wall time of each in milliseconds. They take turns, so a slow spell of the machine hits all alike.
fn time(contenders: &[(&str, Work<'_>)]) -> Vec<Fallible<f64>> {
    let mut times: Vec<Fallible<Vec<Duration>>> = contenders.iter().map(|_| Ok(Vec::new())).collect();
    for _ in 0..MOST_ROUNDS {
        for ((_, work), rounds) in contenders.iter().zip(&mut times) {
            let Some(so_far) = rounds.as_mut().ok().filter(|so_far| so_far.iter().sum::<Duration>() < PATIENCE) else {
                continue;
            };
            let start = Instant::now();
            match work() {
                Ok(()) => so_far.push(start.elapsed()),
                Err(why) => *rounds = Err(why),
            }
        }
    }
    let median = |mut rounds: Vec<Duration>| {
        rounds.sort();
        rounds[rounds.len() / 2].as_secs_f64() * 1000.0
    };
    times.into_iter().map(|rounds| rounds.map(median)).collect()
}

/// Exit code 1 stands for findings in all of these programs.
fn program<'a>(name: &'a str, arguments: &'a [&str]) -> Work<'a> {
    Box::new(move || {
        match Command::new(name).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).status()?.code() {
            Some(0 | 1) => Ok(()),
            other => Err(format!("it ended with {other:?}").into()),
        }
    })
}

fn yardstick(file: &Path) -> Fallible<()> {
    let text = fs::read_to_string(file)?;
    // After an error, its iterator gives that error for ever.
    let documents = serde_yaml::Deserializer::from_str(&text);
    black_box(documents.map_while(|document| serde_yaml::Value::deserialize(document).ok()).count());
    Ok(())
}

fn floor(file: &Path) -> Fallible<()> {
    black_box(memchr::memchr_iter(b'\n', &fs::read(file)?).count());
    Ok(())
}

/// Needs GNU time.
fn peak_megabytes(arguments: &[&str]) -> Fallible<f64> {
    let output = Command::new("time").args(["-f", "%M", BINARY]).args(arguments).stdout(Stdio::null()).output()?;
    Ok(String::from_utf8(output.stderr)?.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
}

fn main() -> Fallible<()> {
    let scratch = tempfile::tempdir()?;
    let [generated, policy, small] = ["generated", "policy.rego", "small.yaml"].map(|name| scratch.path().join(name));
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let folder = match &arguments[..] {
        [folder] => PathBuf::from(folder),
        sizes => {
            let size = |index: usize, default: usize| sizes.get(index).map_or(Ok(default), |size| size.parse());
            let application: String = (0..size(1, 5)?).map(workload).collect();
            fs::create_dir(&generated)?;
            (0..size(0, 1000)?)
                .try_for_each(|index| fs::write(generated.join(format!("{index}.yaml")), &application))?;
            generated
        }
    };
    fs::write(&policy, POLICY)?;
    fs::write(&small, workload(0))?;
    let files = manifests_in(&folder)?;
    let given_schemas = std::env::var_os("KUBECONFORM_SCHEMAS").map(PathBuf::from);
    let schemas = given_schemas.as_deref().unwrap_or(scratch.path()).join("{{ .ResourceKind }}{{ .KindSuffix }}.json");
    let [folder, policy, small, schemas] = [&*folder, &policy, &small, &schemas].map(Path::to_string_lossy);
    let [one_thread, two_threads] = ["--jobs=1", "--jobs=2"].map(|jobs| ["check", "--app-per=file", jobs, &folder]);
    let (one_file, lint) = (["check", &small], ["lint", &folder]);
    let test = ["test", "--policy", &policy, &folder];
    let conform = ["-schema-location", &schemas, "-ignore-missing-schemas", &folder];
    let own: [(&str, Work<'_>); 6] = [
        ("yardstick: serde_yaml into Value", Box::new(|| files.iter().try_for_each(|file| yardstick(file)))),
        ("floor: read and count lines", Box::new(|| files.iter().try_for_each(|file| floor(file)))),
        // After a pause, a virtual machine may have to get its memory back from the host.
        ("synclint, one thread, first run", program(BINARY, &one_thread)),
        ("synclint, one thread", program(BINARY, &one_thread)),
        ("synclint, two threads", program(BINARY, &two_threads)),
        ("synclint, one small file", program(BINARY, &one_file)),
    ];
    let peers = [
        ("kube-linter", program("kube-linter", &lint)),
        ("conftest, one rule", program("conftest", &test)),
        (
            if given_schemas.is_some() { "kubeconform" } else { "kubeconform, no schemas" },
            program("kubeconform", &conform),
        ),
    ];
    let contenders: Vec<_> = own.into_iter().chain(peers).collect();
    let times = time(&contenders);

    let mut out = io::stdout();
    let bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum();
    writeln!(out, "{} files, {:.1} MB; median wall time", files.len(), bytes as f64 / 1e6)?;
    for ((name, _), measured) in contenders.iter().zip(&times) {
        match (measured, &times[0]) {
            (Ok(own), Ok(yardstick)) if !name.ends_with("small file") => {
                writeln!(out, "{name:<34}{own:>10.1} ms {:>7.2}x", yardstick / own)?
            }
            (Ok(own), _) => writeln!(out, "{name:<34}{own:>10.1} ms")?,
            (Err(why), _) => writeln!(out, "{name:<34} not measured: {why}")?,
        }
    }
    for (name, arguments) in [("peak memory, one thread", one_thread), ("peak memory, two threads", two_threads)] {
        match peak_megabytes(&arguments) {
            Ok(peak) => writeln!(out, "{name:<34}{peak:>10.1} MB")?,
            Err(why) => writeln!(out, "{name:<34} not measured: {why}")?,
        }
    }
    Ok(())
}
