//! A kustomization's `helmCharts`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Current, TreeCopy};
use crate::argo::RenderError;
use crate::argo::json::{items, merge, text};
use crate::fleet::{Gap, RemoteChart};
use crate::render::helm::{self, HelmRequest};
use crate::render::values;
use crate::vfs::CHART;
use crate::vfs::Unreachable;

impl TreeCopy<'_, '_> {
    /// kustomize is never let run helm. A local chart is rendered here and put in as a resource.
    pub(super) fn chart(
        &mut self,
        current: &Current<'_>,
        entry: &Value,
        globals: &Value,
    ) -> Result<Option<Value>, RenderError> {
        let (context, name) = (self.context, text(&entry["name"]));
        let local = |path: PathBuf| context.files.reach_folder(&path).ok();
        let files = std::iter::once(&entry["valuesFile"])
            .chain(items(&entry["additionalValuesFiles"]))
            .filter_map(Value::as_str);
        let (mut value_files, mut unread) = (Vec::new(), Vec::new());
        for file in files {
            match context.files.reach_file(&current.folder.join(file)) {
                Ok(path) => value_files.push(path),
                Err(Unreachable::Outside) => unread.push(Gap::Outside(file.to_owned())),
                _ => unread.push(RenderError::MissingFile("the values file", file.to_owned()).into()),
            }
        }
        self.notes.inputs.extend_from_slice(&value_files);
        let home = current.folder.join(globals["chartHome"].as_str().unwrap_or("charts"));
        let Some(chart) = [home.join(format!("{name}-{}", text(&entry["version"]))).join(name), home.join(name)]
            .into_iter()
            .filter_map(local)
            .find(|chart| context.files.child_named(chart, &[CHART]).is_some())
        else {
            let mut values = json!({});
            value_files
                .iter()
                .map(|path| values::read(context.files, path))
                .chain([entry["valuesInline"].clone()])
                .filter(Value::is_object)
                .for_each(|layer| merge(&mut values, &layer));
            let node = current.tree.root().select("helmCharts[].name").into_iter().find(|node| node.is(name));
            self.notes.charts.push(RemoteChart {
                name: name.to_owned(),
                values,
                location: node.unwrap_or(current.tree.root()).location(),
            });
            self.notes.gaps.push(Gap::RemoteChart(name.to_owned()));
            return Ok(None);
        };
        self.notes.gaps.append(&mut unread);
        let source_map = helm::render(context, &request(entry, chart, value_files), self.notes)?;
        if source_map.output.resources.is_empty() {
            return Ok(None);
        }
        let file = format!("synclint-chart-{}.yaml", self.resources.len());
        self.resources.push(current.folder.join(&file));
        self.staging.write(&self.staging.place_of(current.folder).join(&file), &source_map.output.file.text)?;
        Ok(Some(file.into()))
    }
}

fn request(entry: &Value, chart: PathBuf, value_files: Vec<PathBuf>) -> HelmRequest {
    HelmRequest {
        chart,
        release: entry["releaseName"].as_str().unwrap_or(text(&entry["name"])).to_owned(),
        namespace: text(&entry["namespace"]).to_owned(),
        value_files,
        values: entry["valuesInline"].clone(),
        parameters: Vec::new(),
        options: json!({
            "skipCrds": entry["includeCRDs"] != true,
            "skipTests": entry["skipTests"],
            "kubeVersion": entry["kubeVersion"],
            "apiVersions": entry["apiVersions"],
        }),
    }
}
