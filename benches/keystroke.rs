//! How long `synclint lsp` takes from a keystroke to its diagnostics, in a workspace of 5,000 files.
#![allow(clippy::unwrap_used, clippy::panic, clippy::print_stdout)]

#[path = "../tests/lsp/client.rs"]
mod client;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use client::Editor;

const FILES: usize = 5_000;
const KEYSTROKES: usize = 200;
const CLAIM: &str = "spec:\n  accessModes: [ReadWriteOnce]\n  resources:\n    requests: {storage: 1Gi}\n";

/// One of the five files of a service. Its claim is in wave 0.
fn manifest(index: usize, wave: usize) -> String {
    let name = format!("service-{}", index / 5);
    let (api_version, kind, body) = match index % 5 {
        0 => (
            "apps/v1",
            "Deployment",
            format!(
                "spec:
  replicas: 2
  selector:
    matchLabels: {{app: {name}}}
  template:
    metadata:
      labels: {{app: {name}}}
    spec:
      serviceAccountName: {name}
      containers:
        - name: main
          image: registry.example.com/{name}:1.0
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef: {{name: {name}}}
          readinessProbe:
            httpGet: {{path: /ready, port: 8080}}
      volumes:
        - name: data
          persistentVolumeClaim: {{claimName: {name}}}
"
            ),
        ),
        1 => ("v1", "PersistentVolumeClaim", CLAIM.to_owned()),
        2 => ("v1", "Service", format!("spec:\n  selector: {{app: {name}}}\n  ports:\n    - port: 8080\n")),
        3 => ("v1", "ConfigMap", "data:\n  LOG_LEVEL: info\n".to_owned()),
        _ => ("v1", "ServiceAccount", String::new()),
    };
    let annotations = format!("  annotations:\n    argocd.argoproj.io/sync-wave: \"{wave}\"\n");
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n{annotations}{body}")
}

fn application(number: usize) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: app-{number}}}\nspec:
  source: {{repoURL: https://git.example.com/apps.git, path: apps/app-{number}}}
  destination: {{name: in-cluster, namespace: app-{number}}}\n"
    )
}

fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn measure(layout: &str, applications: usize, are_declared: bool) {
    let root = tempfile::tempdir().unwrap();
    let path = |index: usize| format!("apps/app-{}/file-{index}.yaml", index * applications / FILES);
    write(root.path(), "synclint.yaml", "cluster: kind\n");
    (0..FILES).for_each(|index| write(root.path(), &path(index), &manifest(index, 0)));
    if are_declared {
        write(root.path(), "argocd/applications.yaml", &(0..applications).map(application).collect::<String>());
    }
    let start = Instant::now();
    let mut editor = Editor::start(root.path());
    let opening = start.elapsed();

    let (deployment, claim) = (FILES / 2, FILES / 2 + 1);
    editor.open(&path(deployment));
    let keystroke = |number: usize| {
        let (wave, start) = (number % 2, Instant::now());
        editor.type_text(&path(deployment), &manifest(deployment, wave));
        let took = start.elapsed();
        assert_eq!(editor.diagnostics(&path(claim)).len(), wave, "each keystroke makes or mends a deadlock");
        took
    };
    let mut times: Vec<Duration> = (1..=KEYSTROKES).map(keystroke).collect();
    times.sort();
    let [median, p95] = [50, 95].map(|percent| times[KEYSTROKES * percent / 100 - 1].as_secs_f64() * 1e3);
    println!("{layout:<32} opening {:>5} ms   p50 {median:>5.1} ms   p95 {p95:>5.1} ms", opening.as_millis());
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if std::env::args().any(|argument| argument == "--bench") {
        measure("500 folders of 10 files", 500, false);
        measure("500 Applications of 10 files", 500, true);
        measure("one application of 5,000 files", 1, false);
    }
}
