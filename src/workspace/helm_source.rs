//! From the `helm` options of an Application's source to the run of helm that they ask for.

use std::path::Path;

use serde_json::Value;

use super::Workspace;
use super::applications::Definition;
use super::loaded::Loaded;
use super::render::HelmJob;
use crate::argo::application::inline_values;
use crate::argo::json::{items, text};
use crate::vfs::Unreachable;
use crate::vfs::paths::absolute;

impl Workspace {
    pub(super) fn helm_job(
        &self,
        loaded: &mut Loaded,
        definition: &Definition,
        helm: &Value,
        chart: &Path,
        base: &Path,
    ) -> Result<HelmJob, String> {
        let namespace =
            helm["namespace"].as_str().or(loaded.application.namespace.as_deref()).unwrap_or_default().to_owned();
        let with_environment = |text: &str| {
            text.replace("$ARGOCD_APP_NAMESPACE", &namespace).replace("$ARGOCD_APP_NAME", &definition.name)
        };
        let reach = |written: &str| match (
            written.strip_prefix('$').and_then(|rest| rest.split_once('/')),
            written.strip_prefix('/'),
        ) {
            (Some((_, path)), _) | (_, Some(path)) => self.files.reach_file(&absolute(base, Path::new(path))),
            _ => self.files.reach_file(&absolute(chart, Path::new(written))),
        };
        let mut value_files = Vec::new();
        for written in items(&helm["valueFiles"]).iter().map(|file| with_environment(text(file))) {
            match reach(&written) {
                _ if written.contains("://") => {
                    loaded.application.gaps.push(format!("the values at {written} are remote"))
                }
                Ok(path) => value_files.push(path),
                Err(Unreachable::Outside) => {
                    return Err(format!("the values file {written} leads out of the repository, and is refused"));
                }
                _ if helm["ignoreMissingValueFiles"] == true => {}
                _ => return Err(format!("the values file {written} is not in this repository")),
            }
        }
        let mut parameters: Vec<(String, String, bool)> = items(&helm["parameters"])
            .iter()
            .map(|parameter| {
                (
                    text(&parameter["name"]).to_owned(),
                    with_environment(&crate::argo::json::text_of(&parameter["value"]).unwrap_or_default()),
                    parameter["forceString"] == true,
                )
            })
            .collect();
        for parameter in items(&helm["fileParameters"]) {
            let written = text(&parameter["path"]);
            let path = match reach(written) {
                Ok(path) => path,
                Err(Unreachable::Outside) => {
                    return Err(format!("the file {written} leads out of the repository, and is refused"));
                }
                _ => return Err(format!("the file {written} is not in this repository")),
            };
            let content = self.files.text(&path).map_err(|error| error.message)?;
            parameters.push((text(&parameter["name"]).to_owned(), content.text.replace('\\', "\\\\"), true));
        }
        Ok(HelmJob {
            chart: chart.to_owned(),
            release: helm["releaseName"]
                .as_str()
                .filter(|name| !name.is_empty())
                .unwrap_or(&definition.name)
                .to_owned(),
            namespace: namespace.clone(),
            value_files,
            values: inline_values(helm),
            parameters,
            options: ["skipCrds", "skipTests", "kubeVersion", "apiVersions"]
                .iter()
                .map(|option| (*option, helm[option].clone()))
                .collect(),
        })
    }
}
