//! A kustomization's `helmCharts`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Current, TreeCopy};
use crate::argo::json::{items, merge, text};
use crate::fleet::RemoteChart;
use crate::vfs::CHART;
use crate::vfs::Unreachable;
use crate::workspace::render::helm::{self, HelmJob};

impl TreeCopy<'_, '_> {
    /// kustomize is never let run helm. A local chart is rendered here and put in as a resource.
    pub(super) fn chart(
        &mut self,
        current: &Current<'_>,
        entry: &Value,
        globals: &Value,
    ) -> Result<Option<Value>, String> {
        let (workspace, name) = (self.stage.workspace, text(&entry["name"]));
        let local = |path: PathBuf| workspace.files.reach_folder(&path).ok();
        let files = std::iter::once(&entry["valuesFile"])
            .chain(items(&entry["additionalValuesFiles"]))
            .filter_map(Value::as_str);
        let (mut value_files, mut unread) = (Vec::new(), Vec::new());
        for file in files {
            match workspace.files.reach_file(&current.folder.join(file)) {
                Ok(path) => value_files.push(path),
                Err(Unreachable::Outside) => unread.push(format!("{file} is out of the repository, and is refused")),
                _ => unread.push(format!("the values file {file} is not in this repository")),
            }
        }
        self.rendered.inputs.extend_from_slice(&value_files);
        let home = current.folder.join(globals["chartHome"].as_str().unwrap_or("charts"));
        let Some(chart) = [home.join(format!("{name}-{}", text(&entry["version"]))).join(name), home.join(name)]
            .into_iter()
            .filter_map(local)
            .find(|chart| workspace.files.child_named(chart, &[CHART]).is_some())
        else {
            let mut values = json!({});
            value_files
                .iter()
                .map(|path| workspace.read_values(path))
                .chain([entry["valuesInline"].clone()])
                .filter(Value::is_object)
                .for_each(|layer| merge(&mut values, &layer));
            let node = current.tree.root().select("helmCharts[].name").into_iter().find(|node| node.is(name));
            self.rendered.charts.push(RemoteChart {
                name: name.to_owned(),
                values,
                location: node.unwrap_or(current.tree.root()).location(),
            });
            self.rendered.gaps.push(format!("the chart {name} is remote"));
            return Ok(None);
        };
        self.rendered.gaps.append(&mut unread);
        let options = json!({"skipCrds": entry["includeCRDs"] != true, "skipTests": entry["skipTests"], "kubeVersion": entry["kubeVersion"], "apiVersions": entry["apiVersions"]});
        let (release, namespace) =
            (entry["releaseName"].as_str().unwrap_or(name).to_owned(), text(&entry["namespace"]).to_owned());
        helm::render(
            workspace,
            &HelmJob {
                chart,
                release,
                namespace,
                value_files,
                values: entry["valuesInline"].clone(),
                parameters: Vec::new(),
                options,
            },
            self.rendered,
        )?;
        let Some(rendering) = self.rendered.renderings.pop().filter(|rendering| !rendering.output.resources.is_empty())
        else {
            return Ok(None);
        };
        let file = format!("synclint-chart-{}.yaml", self.resources.len());
        self.resources.push(current.folder.join(&file));
        self.stage.write(&self.stage.place_of(current.folder).join(&file), &rendering.output.file.text)?;
        Ok(Some(file.into()))
    }
}
