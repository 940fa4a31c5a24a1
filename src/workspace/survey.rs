//! Reads the listed files, and sorts them into charts, kustomizations and plain manifests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Workspace;
use crate::analyze::Fleet;
use crate::manifest::ManifestFile;
use crate::span::InputError;
use crate::vfs::paths::{absolute, file_name, parent};
use crate::vfs::{CHART, InputFile, KUSTOMIZATIONS, has_manifest_extension};

pub struct Survey<'a> {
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
    /// Files that a kustomization names, or that stand beside one.
    under_kustomize: FxHashSet<PathBuf>,
}

impl<'a> Survey<'a> {
    pub fn of(workspace: &'a Workspace, input: &mut Fleet) -> Self {
        let files = &workspace.listing.files;
        let folders_with = |names: &[&str]| -> BTreeSet<&'a Path> {
            files.iter().filter(|file| names.contains(&file_name(&file.path))).map(|file| parent(&file.path)).collect()
        };
        let (charts, kustomizations) = (folders_with(&[CHART]), folders_with(&KUSTOMIZATIONS));
        let chart_parts: FxHashSet<PathBuf> = charts
            .iter()
            .flat_map(|chart| ["templates", "charts", "crds", "ci", "files"].map(|part| chart.join(part)))
            .collect();
        let is_in_chart =
            |path: &Path| !chart_parts.is_empty() && path.ancestors().any(|folder| chart_parts.contains(folder));

        let read: Vec<(&InputFile, Result<Arc<ManifestFile>, InputError>)> = files
            .par_iter()
            .with_max_len(2)
            .filter(|file| !is_in_chart(&file.path))
            .map(|file| (file, workspace.files.manifest(&file.path)))
            .collect();
        let manifests: Vec<(&Path, Arc<ManifestFile>)> =
            read.iter().filter_map(|(file, manifest)| Some((file.path.as_path(), manifest.clone().ok()?))).collect();
        let all = || manifests.iter().map(|(_, manifest)| manifest).chain(&workspace.stdin);
        input.stats.files = files.len() + usize::from(workspace.stdin.is_some());
        input.stats.passed_over = all().map(|manifest| manifest.others.len() + manifest.unreadable.len()).sum();

        let mut named_by = FxHashMap::default();
        let mut components = FxHashSet::default();
        for (path, manifest) in manifests.iter().filter(|(path, _)| KUSTOMIZATIONS.contains(&file_name(path))) {
            let (folder, mut named) = (parent(path), Vec::new());
            for root in manifest.roots() {
                components.extend(root.get("kind").is("Component").then_some(folder));
                for field in [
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
                ] {
                    let texts = root
                        .select(field)
                        .into_iter()
                        .filter_map(|node| node.non_empty_str())
                        .filter(|text| !text.contains('\n'));
                    named.extend(
                        texts.map(|text| absolute(folder, Path::new(text.rsplit('=').next().unwrap_or_default()))),
                    );
                }
            }
            named_by.insert(folder, named);
        }
        let named: FxHashSet<&Path> = named_by.values().flatten().map(PathBuf::as_path).collect();
        let beside: FxHashSet<&Path> = named
            .iter()
            .filter(|path| has_manifest_extension(path))
            .map(|path| parent(path))
            .chain(kustomizations.iter().copied())
            .collect();
        let under_kustomize = files
            .iter()
            .filter(|file| !beside.is_empty() && beside.contains(parent(&file.path)))
            .map(|file| file.path.clone())
            .collect();
        let is_vendored =
            |chart: &Path| file_name(parent(chart)) == "charts" && kustomizations.contains(parent(parent(chart)));
        Self {
            plain: read
                .into_iter()
                .filter(|(file, _)| {
                    file.is_named
                        || !charts.contains(parent(&file.path))
                        || parent(&file.path) == workspace.project.repository.root
                })
                .collect(),
            charts: charts
                .iter()
                .copied()
                .filter(|chart| !is_in_chart(chart) && !is_vendored(chart) && !kustomizations.contains(chart))
                .collect(),
            kustomizations: kustomizations
                .iter()
                .copied()
                .filter(|folder| !named.contains(folder) && !components.contains(folder) && !is_in_chart(folder))
                .collect(),
            manifests,
            under_kustomize,
            named_by,
        }
    }

    pub fn is_under_kustomize(&self, path: &Path) -> bool {
        !self.under_kustomize.is_empty() && self.under_kustomize.contains(path)
    }
}
