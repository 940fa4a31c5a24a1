//! What ApplicationSets generate, and what is said when they cannot.

mod against_helm;
mod clusters;
mod generators;
mod templates;

use crate::common::Sandbox;
use crate::gitops::{HERE, config_map, coverage, repository, source};

/// The set `set`. `spec` is the inside of a flow map, with all but the template.
fn set(spec: &str, name: &str, path: &str) -> String {
    let source = source(&format!("path: '{path}'"));
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata:\n  name: set\nspec: {{{spec}, template: \
         {{metadata: {{name: '{name}'}}, spec: {{project: default, destination: {{{HERE}, namespace: '{name}'}}, \
         source: {source}}}}}}}\n"
    )
}

/// A repository with the folders `apps/blog`, `apps/shop` and `apps/wiki`, and one ApplicationSet.
fn with_set(spec: &str, name: &str, path: &str) -> Sandbox {
    with_text(&set(spec, name, path))
}

fn with_text(set: &str) -> Sandbox {
    let sandbox = repository(&[("argocd/apps.yaml", set)]);
    for name in ["blog", "shop", "wiki"] {
        sandbox.write(&format!("apps/{name}/{name}.yaml"), config_map(name));
    }
    sandbox
}

/// Without the folders that are checked for want of an Application.
fn generated(sandbox: &Sandbox) -> Vec<String> {
    let is_folder = |line: &String| line.starts_with("argocd") || line.starts_with("apps/");
    coverage(&sandbox.check(&[])).into_iter().filter(|line| !is_folder(line)).collect()
}

fn git(rules: &str) -> String {
    format!("{{git: {{repoURL: 'https://git.example.com/gitops.git', revision: HEAD, {rules}}}}}")
}

fn list(elements: &str) -> String {
    format!("{{list: {{elements: [{elements}]}}}}")
}

fn matrix(first: &str, second: &str) -> String {
    format!("{{matrix: {{generators: [{first}, {second}]}}}}")
}

fn plain(generators: &str) -> String {
    format!("generators: [{generators}]")
}

fn go(generators: &str) -> String {
    format!("goTemplate: true, generators: [{generators}]")
}
