//! Copies a chart for helm: links checked, `file://` dependencies vendored, remote ones taken out.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Rendered;
use super::stage::Stage;
use crate::limits;
use crate::model::RemoteChart;
use crate::source::Location;
use crate::workspace::json::{items, merge, text};
use crate::workspace::paths::file_name;
use crate::workspace::project::Unreachable;
use crate::workspace::survey::CHART;

pub(super) struct ChartCopy<'s, 'a> {
    pub stage: &'s mut Stage<'a>,
    pub rendered: &'s mut Rendered,
    /// Each chart's folder, by the way that `# Source:` lines name it below the top one.
    pub folders: Vec<(String, PathBuf)>,
    /// A schema can name a URL or a file to load. One in an archive cannot be left out of the copy.
    pub can_use_archives: bool,
}

impl ChartCopy<'_, '_> {
    /// `values` are those that the chart is given from outside.
    pub fn add(&mut self, chart: &Path, to: &Path, prefix: String, values: &Value) -> Result<(), String> {
        let workspace = self.stage.workspace;
        if prefix.matches("charts/").count() > limits::APPLICATION_DEPTH {
            return Err(format!("its dependencies are nested past the limit of {}", limits::APPLICATION_DEPTH));
        }
        let read = |name: &str| {
            workspace
                .project
                .reach(&chart.join(name))
                .ok()
                .filter(|path| path.is_file())
                .map(|path| (workspace.read_values(&path), path))
        };
        let mut all_values = read("values.yaml").map_or(Value::Null, |(values, _)| values);
        merge(&mut all_values, values);
        self.copy_files(chart, to, 0)?;

        for (mut description, path) in [CHART, "requirements.yaml"]
            .into_iter()
            .filter_map(read)
            .filter(|(description, _)| description["dependencies"].is_array())
        {
            let mut kept = Vec::new();
            for dependency in items(&description["dependencies"]) {
                let name = text(&dependency["name"]);
                let key = dependency["alias"].as_str().unwrap_or(name);
                let own_values = Some(&all_values[key])
                    .filter(|values| values.is_object())
                    .cloned()
                    .unwrap_or_else(|| serde_json::json!({}));
                match self.local_dependency(chart, dependency)? {
                    Some(folder) if folder.is_dir() => self.add(
                        &folder,
                        &to.join("charts").join(crate::workspace::substitution::normalized(name)),
                        format!("{prefix}charts/{key}/"),
                        &own_values,
                    )?,
                    Some(_) => {}
                    None => {
                        if is_enabled(dependency, &all_values) {
                            let file = workspace.files.text(&path).map_err(|problem| problem.message)?;
                            let line = file
                                .text
                                .lines()
                                .position(|line| line.contains("name:") && line.contains(name))
                                .unwrap_or(0);
                            self.rendered.gaps.push(format!("the chart {name} is remote"));
                            self.rendered.charts.push(RemoteChart {
                                name: name.to_owned(),
                                values: own_values,
                                location: Location::line(&file, line + 1),
                            });
                        }
                        continue;
                    }
                }
                kept.push(dependency.clone());
            }
            if kept.len() < items(&description["dependencies"]).len() {
                description["dependencies"] = kept.into();
                self.stage.write(&to.join(file_name(&path)), &description.to_string())?;
            }
        }
        self.folders.push((prefix, chart.to_owned()));
        Ok(())
    }

    /// The folder or archive that holds a dependency.
    fn local_dependency(&self, chart: &Path, dependency: &Value) -> Result<Option<PathBuf>, String> {
        let (workspace, name) = (self.stage.workspace, text(&dependency["name"]));
        if let Some(path) = text(&dependency["repository"]).strip_prefix("file://") {
            return match workspace.project.reach(&chart.join(path)) {
                Ok(folder) if folder.is_dir() => Ok(Some(folder)),
                Err(Unreachable::Outside) => {
                    Err(format!("the dependency at {path} is out of the repository, and is refused"))
                }
                _ => Err(format!("the dependency at {path} does not exist")),
            };
        }
        let is_archive = |file: &str| {
            self.can_use_archives
                && file.ends_with(".tgz")
                && file
                    .strip_prefix(name)
                    .and_then(|rest| rest.strip_prefix('-'))
                    .is_some_and(|version| version.trim_start_matches('v').starts_with(char::is_numeric))
        };
        let vendored = workspace.files.children(&chart.join("charts"));
        Ok(vendored
            .iter()
            .filter(|(path, _)| file_name(path) == name || is_archive(file_name(path)))
            .find_map(|(path, _)| workspace.project.reach(path).ok()))
    }

    fn copy_files(&mut self, folder: &Path, to: &Path, links: usize) -> Result<(), String> {
        let workspace = self.stage.workspace;
        for (path, kind) in workspace.files.children(folder).iter() {
            let name = file_name(path);
            if name == "values.schema.json" || name.is_empty() || (name.ends_with(".tgz") && !self.can_use_archives) {
                continue;
            }
            let target = if kind.is_symlink() { workspace.project.reach(path) } else { Ok(path.clone()) };
            match target {
                Ok(target) if !target.is_dir() => self.stage.copy(&target, &to.join(name))?,
                Ok(target) if !kind.is_symlink() || (links < 4 && !folder.starts_with(&target)) => {
                    self.copy_files(&target, &to.join(name), links + usize::from(kind.is_symlink()))?
                }
                Err(Unreachable::Outside) => self.rendered.gaps.push(format!(
                    "{} is a link out of the repository, and is refused",
                    workspace.project.name_of(path)
                )),
                _ => {}
            }
        }
        Ok(())
    }
}

/// The first condition that has a value decides.
fn is_enabled(dependency: &Value, values: &Value) -> bool {
    let at = |path: &str| path.trim().split('.').fold(values, |value, key| &value[key]).as_bool();
    let by_tags = || items(&dependency["tags"]).iter().filter_map(|tag| values["tags"][text(tag)].as_bool()).max();
    text(&dependency["condition"]).split(',').find_map(at).or_else(by_tags).unwrap_or(true)
}
