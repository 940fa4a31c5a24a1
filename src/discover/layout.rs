//! Reads the listed files, and sorts them into charts, kustomizations and plain manifests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::Scope;
use crate::fleet::InputStats;
use crate::manifest::ManifestFile;
use crate::span::InputError;
use crate::vfs::paths::{absolute, file_name, parent};
use crate::vfs::{CHART, InputFile, KUSTOMIZATIONS, has_manifest_extension};

const CHART_PARTS: [&str; 5] = ["templates", "charts", "crds", "ci", "files"];
/// Where a kustomization names files and folders.
const NAMING_FIELDS: [&str; 12] = [
    "resources[]",
    "bases[]",
    "components[]",
    "crds[]",
    "patches[]",
    "patches[].path",
    "patchesStrategicMerge[]",
    "patchesJson6902[].path",
    "transformers[]",
    "generators[]",
    "configMapGenerator[].files[]",
    "secretGenerator[].files[]",
];

pub struct Layout<'a> {
    /// Every listed file that could be read, but for charts' templates.
    pub manifests: Vec<(&'a Path, Arc<ManifestFile>)>,
    /// The files that may be applied as they are.
    pub plain: Vec<(&'a InputFile, Result<Arc<ManifestFile>, InputError>)>,
    /// Those that no other chart holds.
    pub charts: Vec<&'a Path>,
    /// Those that no other includes, and that are no components.
    pub kustomizations: Vec<&'a Path>,
    /// For each kustomization's folder, the files and folders that it names.
    pub named_by: FxHashMap<&'a Path, Vec<PathBuf>>,
    /// What a kustomization lists in a comment, and none names.
    pub commented_out: FxHashSet<PathBuf>,
    /// The folders that hold a kustomization, or a file that one names.
    under_kustomize: FxHashSet<PathBuf>,
}

fn folders_with<'a>(files: &'a [InputFile], names: &[&str]) -> BTreeSet<&'a Path> {
    files.iter().filter(|file| names.contains(&file_name(&file.path))).map(|file| parent(&file.path)).collect()
}

fn named_in(kustomization: &ManifestFile, folder: &Path) -> Vec<PathBuf> {
    let nodes = kustomization.roots().flat_map(|root| NAMING_FIELDS.iter().flat_map(move |field| root.select(field)));
    let texts = nodes.filter_map(|node| node.non_empty_str()).filter(|text| !text.contains('\n'));
    texts.map(|text| absolute(folder, Path::new(text.rsplit('=').next().unwrap_or_default()))).collect()
}

/// The paths in lines such as `# - shop.yaml`.
fn commented_out_in<'k>(kustomization: &'k ManifestFile, folder: &'k Path) -> impl Iterator<Item = PathBuf> {
    let comments = kustomization.file.text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let entries = comments.filter_map(|comment| comment.trim_start().strip_prefix('-')?.split_whitespace().next());
    entries.map(|entry| absolute(folder, Path::new(entry.trim_matches(['"', '\'']))))
}

/// The files that the generators of a kustomization decrypt.
fn decrypted_by(scope: &Scope<'_>, kustomization: &ManifestFile, folder: &Path) -> Vec<PathBuf> {
    let named = kustomization.roots().flat_map(|root| root.select("generators[]"));
    let paths = named.filter_map(|node| scope.files.reach_file(&folder.join(&*node.text())).ok());
    let mut files = Vec::new();
    for generator in paths.filter_map(|path| scope.files.manifest(&path).ok()) {
        let written = generator.roots().flat_map(|root| root.select("files[]"));
        files.extend(written.map(|node| absolute(folder, Path::new(&*node.text()))));
    }
    files
}

impl<'a> Layout<'a> {
    pub fn of(scope: &Scope<'a>, stats: &mut InputStats) -> Self {
        let files = &scope.listing.files;
        let (charts, kustomizations) = (folders_with(files, &[CHART]), folders_with(files, &KUSTOMIZATIONS));
        let chart_parts: FxHashSet<PathBuf> =
            charts.iter().flat_map(|chart| CHART_PARTS.map(|part| chart.join(part))).collect();
        let is_in_chart =
            |path: &Path| !chart_parts.is_empty() && path.ancestors().any(|folder| chart_parts.contains(folder));

        let outside_charts = files.par_iter().with_max_len(2).filter(|file| !is_in_chart(&file.path));
        let mut plain: Vec<_> = outside_charts.map(|file| (file, scope.files.manifest(&file.path))).collect();
        let manifests: Vec<(&Path, Arc<ManifestFile>)> =
            plain.iter().filter_map(|(file, manifest)| Some((file.path.as_path(), manifest.clone().ok()?))).collect();
        let all = manifests.iter().map(|(_, manifest)| manifest).chain(scope.stdin);
        stats.files = files.len() + usize::from(scope.stdin.is_some());
        stats.passed_over = all.map(|manifest| manifest.others.len() + manifest.unreadable.len()).sum();
        let is_beside_chart = |folder: &Path| charts.contains(folder) && folder != scope.files.repository.root;
        plain.retain(|(file, _)| file.is_named || !is_beside_chart(parent(&file.path)));

        let (mut named_by, mut components) = (FxHashMap::default(), FxHashSet::default());
        let mut commented_out = FxHashSet::default();
        for (path, manifest) in manifests.iter().filter(|(path, _)| KUSTOMIZATIONS.contains(&file_name(path))) {
            let folder = parent(path);
            named_by.insert(folder, [named_in(manifest, folder), decrypted_by(scope, manifest, folder)].concat());
            commented_out.extend(commented_out_in(manifest, folder));
            if manifest.roots().any(|root| root.get("kind").is("Component")) {
                components.insert(parent(path));
            }
        }
        let named: FxHashSet<&Path> = named_by.values().flatten().map(PathBuf::as_path).collect();
        commented_out.retain(|path: &PathBuf| !named.contains(path.as_path()));
        let of_named_files = named.iter().filter(|path| has_manifest_extension(path)).map(|path| parent(path));
        let is_vendored =
            |chart: &Path| file_name(parent(chart)) == "charts" && kustomizations.contains(parent(parent(chart)));
        let is_top_chart =
            |chart: &&Path| !is_in_chart(chart) && !is_vendored(chart) && !kustomizations.contains(chart);
        let is_top = |folder: &&Path| !named.contains(folder) && !components.contains(folder) && !is_in_chart(folder);
        Self {
            charts: charts.iter().copied().filter(is_top_chart).collect(),
            kustomizations: kustomizations.iter().copied().filter(is_top).collect(),
            under_kustomize: of_named_files.chain(kustomizations.iter().copied()).map(Path::to_owned).collect(),
            commented_out,
            plain,
            manifests,
            named_by,
        }
    }

    /// Whether a file stands beside a kustomization, or beside a file that one names.
    pub fn is_under_kustomize(&self, path: &Path) -> bool {
        !self.under_kustomize.is_empty() && self.under_kustomize.contains(parent(path))
    }
}
