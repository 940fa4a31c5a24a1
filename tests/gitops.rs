//! The parts of a GitOps repository, and what a report says about its applications.

use crate::common::{Outcome, Sandbox, text};

pub const HERE: &str = "server: https://kubernetes.default.svc";

/// A sandbox whose root is that of a repository.
pub fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.write(".git/config", "");
    sandbox
}

/// The inside of a flow map goes in, and a source in this repository comes out.
pub fn source(fields: &str) -> String {
    format!("{{repoURL: \"https://git.example.com/gitops.git\", {fields}}}")
}

/// `spec` is the inside of a flow map.
pub fn application_with(name: &str, spec: &str) -> String {
    format!("---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\nspec: {{{spec}}}\n")
}

pub fn application(name: &str, source_fields: &str) -> String {
    application_with(name, &format!("destination: {{{HERE}, namespace: default}}, source: {}", source(source_fields)))
}

pub fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

fn coverage_entry(outcome: &Outcome, application: &str) -> serde_json::Value {
    let entries = outcome.json()["coverage"].as_array().unwrap().clone();
    entries.into_iter().find(|entry| entry["application"] == application).unwrap_or_else(|| panic!("{outcome:?}"))
}

/// "shop full" for each application.
pub fn coverage(outcome: &Outcome) -> Vec<String> {
    let line = |entry: &serde_json::Value| format!("{} {}", text(&entry["application"]), text(&entry["state"]));
    outcome.json()["coverage"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
pub fn assert_gap(outcome: &Outcome, application: &str, state: &str, words: &str) {
    let entry = coverage_entry(outcome, application);
    assert!(entry["state"] == state && text(&entry["reason"]).contains(words), "{entry}");
}

/// The names of the objects that were read, sorted, without Applications and their sets.
pub fn objects(sandbox: &Sandbox) -> Vec<String> {
    let all = sandbox.run(&["render", "--format", "json"]).json();
    let deployed = all.as_array().unwrap().iter().filter(|object| !text(&object["kind"]).starts_with("Application"));
    let mut names: Vec<String> = deployed.map(|object| text(&object["metadata"]["name"]).to_owned()).collect();
    names.sort();
    names
}
