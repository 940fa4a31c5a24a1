//! YAML in a repository that looks like manifests, and that Argo CD is not meant to sync.
//!
//! This only steers guesses. What the user names, or an Application points at, is always checked.

use std::path::Path;

use super::scope::Scope;
use crate::knowledge;
use crate::manifest::{Kind, ManifestFile, group_of};
use crate::vfs::paths::{file_name, parent};
use crate::vfs::{CHART, FileType, KUSTOMIZATIONS, has_manifest_extension};
use crate::yaml::Node;

const TEST_FOLDERS: [&str; 8] =
    ["tests", "testdata", "test-data", "fixtures", "e2e", "__snapshot__", "hack", ".github"];
/// Beside one of these, a folder named `test` is an environment.
const ENVIRONMENTS: [&str; 8] = ["base", "dev", "development", "qa", "stage", "staging", "prod", "production"];

const UNUSED_FOLDERS: [&str; 16] = [
    "archive",
    "archived",
    "attic",
    "backup",
    "backups",
    "deprecated",
    "disabled",
    "example",
    "examples",
    "inactive",
    "old",
    "retired",
    "sample",
    "samples",
    "template",
    "unused",
];

/// The folders between a walked one and the path, and the path itself.
fn below_walked<'p>(scope: &Scope<'p>, path: &'p Path) -> impl Iterator<Item = &'p Path> {
    let walked = scope.listing.folders.iter().filter(|folder| path.starts_with(folder));
    let walked = walked.max_by_key(|folder| folder.as_os_str().len());
    path.ancestors().take_while(move |folder| walked.is_some_and(|walked| folder != walked))
}

fn is_unused_name(name: &str) -> bool {
    UNUSED_FOLDERS.contains(&name.trim_matches(['.', '_']).to_lowercase().as_str())
}

/// Whether a folder's name says that what it holds is not to be deployed.
pub(super) fn is_side_name(name: &str) -> bool {
    is_unused_name(name)
        || TEST_FOLDERS.contains(&name)
        || name.starts_with(['.', '_'])
        || matches!(name, "test" | "docs")
}

pub(super) fn is_in_unused_folder(scope: &Scope<'_>, path: &Path) -> bool {
    below_walked(scope, path).any(|folder| is_unused_name(file_name(folder)))
}

/// Whether a kustomization seems meant to be included by another, which may be in another repository.
pub(super) fn is_base(scope: &Scope<'_>, folder: &Path) -> bool {
    let files = scope.files;
    let file =
        files.child_named(folder, &KUSTOMIZATIONS).and_then(|path| files.manifest(&files.reach_file(&path).ok()?).ok());
    let has_objects = |root: Node<'_>| ["resources[]", "bases[]"].iter().any(|key| !root.select(key).is_empty());
    scope.name_of(folder).split('/').any(|name| matches!(name, "base" | "bases" | "component" | "components"))
        || !file.is_some_and(|file| file.roots().any(has_objects))
}

pub(super) fn is_in_side_folder(scope: &Scope<'_>, path: &Path) -> bool {
    below_walked(scope, path).any(|folder| match file_name(folder) {
        "test" => !is_environment(scope, folder),
        "docs" => parent(folder) == scope.files.repository.root || !is_application(scope, folder),
        "templates" | "files" => is_ansible_role(scope, parent(folder)),
        name => TEST_FOLDERS.contains(&name) || (name.starts_with('.') && name.ends_with("-test")),
    })
}

fn is_environment(scope: &Scope<'_>, folder: &Path) -> bool {
    let is_like_a_sibling = |names: &[&str]| {
        let has_entry = |folder: &Path| scope.files.child_named(folder, names).is_some();
        let siblings = scope.files.children(parent(folder));
        has_entry(folder)
            && siblings.iter().any(|(path, kind)| *kind == FileType::Folder && path != folder && has_entry(path))
    };
    matches!(file_name(parent(folder)), "overlays" | "envs" | "env" | "environments" | "clusters")
        || is_like_a_sibling(&[CHART])
        || is_like_a_sibling(&KUSTOMIZATIONS)
        || scope.files.children(parent(folder)).iter().any(|(sibling, _)| ENVIRONMENTS.contains(&file_name(sibling)))
}

/// A documentation site is an application like any other: it holds manifests, and no prose but a README.
fn is_application(scope: &Scope<'_>, folder: &Path) -> bool {
    let children = scope.files.children(folder);
    let paths = || children.iter().map(|(path, _)| path.as_path());
    let is_prose =
        |name: &str| name != "README.md" && [".md", ".mdx", ".rst", ".adoc"].iter().any(|end| name.ends_with(end));
    paths().any(|path| has_manifest_extension(path) || ENVIRONMENTS.contains(&file_name(path)))
        && !paths().map(file_name).any(is_prose)
}

fn is_ansible_role(scope: &Scope<'_>, folder: &Path) -> bool {
    scope.files.child_named(&folder.join("tasks"), &["main.yml", "main.yaml"]).is_some()
}

/// Whether a file holds only what some tool reads for itself. It need not parse, since many are templates.
pub(super) fn is_tool_settings(manifest: &ManifestFile) -> bool {
    if !manifest
        .resources
        .iter()
        .all(|resource| resource.kind == Kind::Other && knowledge::is_tool_group(resource.group()))
    {
        return false;
    }
    let lines = manifest.file.text.lines();
    let mut versions = lines.filter_map(|line| line.strip_prefix("apiVersion:")).peekable();
    let is_of_tool = |version: &str| knowledge::is_tool_group(group_of(version.trim_start_matches([' ', '"', '\''])));
    if manifest.broken.is_empty() {
        !manifest.resources.is_empty()
    } else {
        versions.peek().is_some() && versions.all(is_of_tool)
    }
}
