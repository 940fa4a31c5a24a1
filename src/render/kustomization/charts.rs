//! A kustomization's `helmCharts`.

use std::path::PathBuf;

use serde_json::Value;

use super::{Current, TreeCopy};
use crate::argo::json::{items, text, text_of};
use crate::argo::{BuildOption, RenderError};
use crate::fleet::{Gap, RemoteChart};
use crate::render::helm::{self, HelmRequest};
use crate::render::values::{self, GivenFile, Layer};
use crate::vfs::CHART;

impl TreeCopy<'_, '_> {
    /// kustomize is never let run helm. A local chart is rendered here and put in as a resource.
    pub(super) fn chart(
        &mut self,
        current: &Current<'_>,
        entry: &Value,
        globals: &Value,
    ) -> Result<Option<Value>, RenderError> {
        let (files, name) = (self.context.files, text(&entry["name"]));
        let root = current.tree.root();
        let location =
            root.select("helmCharts[].name").into_iter().find(|node| node.is(name)).unwrap_or(root).location();
        self.notes.build_options.push((BuildOption::EnableHelm, location.clone()));
        let layers = self.layers(current, entry)?;
        let home = current.folder.join(globals["chartHome"].as_str().unwrap_or("charts"));
        let places = [home.join(format!("{name}-{}", text(&entry["version"]))).join(name), home.join(name)];
        let mut folders = places.iter().filter_map(|path| files.reach_folder(path).ok());
        let Some(chart) = folders.find(|chart| files.child_named(chart, &[CHART]).is_some()) else {
            self.notes.charts.push(RemoteChart { name: name.to_owned(), values: values::merged(&layers), location });
            self.notes.gaps.push(Gap::RemoteChart(name.to_owned()));
            return Ok(None);
        };
        let found = text_of(&values::read(files, &chart.join(CHART))["version"]).unwrap_or_default();
        self.notes.compare_versions(files, &chart, name, &found, text(&entry["version"]));
        let source_map = helm::render(self.context.for_any_use(), &self.request(entry, chart, layers), self.notes)?;
        if source_map.output.resources.is_empty() {
            return Ok(None);
        }
        let file = format!("synclint-chart-{}.yaml", self.resources.len());
        self.resources.push(current.folder.join(&file));
        self.staging.write(&self.staging.place_of(current.folder).join(&file), &source_map.output.file.text)?;
        Ok(Some(file.into()))
    }

    /// The inline values go over the first file unless `valuesMerge` says otherwise, and the other files over both.
    fn layers(&mut self, current: &Current<'_>, entry: &Value) -> Result<Vec<Layer>, RenderError> {
        let mut read = |written: &Value| {
            let Some(written) = written.as_str() else { return Ok(None) };
            let Some((path, _)) = self.reach(current, written)? else { return Ok(None) };
            self.notes.inputs.push(path.clone());
            GivenFile::read(self.context.files, path).map(|given| Some(Layer::of(given)))
        };
        let file = read(&entry["valuesFile"])?;
        let inline = entry["valuesInline"].is_object().then(|| Layer::Inline(entry["valuesInline"].clone()));
        let mut layers = match text(&entry["valuesMerge"]) {
            "merge" => vec![inline, file],
            "replace" => vec![inline.or(file)],
            _ => vec![file, inline],
        };
        for written in items(&entry["additionalValuesFiles"]) {
            layers.push(read(written)?);
        }
        Ok(layers.into_iter().flatten().collect())
    }

    /// What the Application says of the cluster wins over what the entry says.
    fn request(&self, entry: &Value, chart: PathBuf, values: Vec<Layer>) -> HelmRequest {
        let own_versions = || items(&entry["apiVersions"]).iter().filter_map(text_of);
        HelmRequest {
            chart,
            release: entry["releaseName"].as_str().unwrap_or(text(&entry["name"])).to_owned(),
            namespace: text(&entry["namespace"]).to_owned(),
            values,
            skips_crds: entry["includeCRDs"] != true,
            skips_tests: entry["skipTests"] == true,
            kube_version: self.options.kube_version.clone().or_else(|| text_of(&entry["kubeVersion"])),
            api_versions: self.options.api_versions.iter().cloned().chain(own_versions()).collect(),
            ..HelmRequest::default()
        }
    }
}
