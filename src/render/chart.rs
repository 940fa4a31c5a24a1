//! Copies a chart for helm: links checked, `file://` dependencies vendored, remote ones taken out.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::outcome::Notes;
use super::staging::StagingDir;
use super::tool::Context;
use super::values;
use crate::argo::json::{items, merge, text};
use crate::argo::{Limit, RenderError};
use crate::fleet::{Gap, RemoteChart};
use crate::limits;
use crate::span::Location;
use crate::vfs::CHART;
use crate::vfs::paths::file_name;
use crate::vfs::{FileType, Unreachable};

/// Links to folders, one inside the other.
const MAX_LINKS: usize = 4;

pub(super) struct ChartCopy<'s, 'a> {
    pub context: Context<'a>,
    pub staging: &'s mut StagingDir<'a>,
    pub notes: &'s mut Notes,
    /// Each chart's folder, by the way that `# Source:` lines name it below the top one.
    pub folders: Vec<(String, PathBuf)>,
    /// A schema can name a URL or a file to load. One in an archive cannot be left out of the copy.
    pub can_use_archives: bool,
}

impl ChartCopy<'_, '_> {
    /// `values` are those that the chart is given from outside.
    pub fn add(&mut self, chart: &Path, to: &Path, prefix: String, values: &Value) -> Result<(), RenderError> {
        let context = self.context;
        if prefix.matches("charts/").count() > limits::APPLICATION_DEPTH {
            return Err(Limit::Dependencies.into());
        }
        let read = |name: &str| {
            context.files.reach_file(&chart.join(name)).ok().map(|path| (values::read(context.files, &path), path))
        };
        let mut all_values = read("values.yaml").map_or(Value::Null, |(values, _)| values);
        merge(&mut all_values, values);
        // Of a chart that Git ignores whole, as it does a downloaded one, all is copied.
        self.copy_files(chart, to, 0, !context.files.is_ignored(&chart.join(CHART), FileType::File))?;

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
                    Some((folder, FileType::Folder)) => self.add(
                        &folder,
                        &to.join("charts").join(crate::argo::go_template::normalized(name)),
                        format!("{prefix}charts/{key}/"),
                        &own_values,
                    )?,
                    Some(_) => {}
                    None => {
                        if is_enabled(dependency, &all_values) {
                            self.note_remote(name, own_values, &path)?;
                        }
                        continue;
                    }
                }
                kept.push(dependency.clone());
            }
            if kept.len() < items(&description["dependencies"]).len() {
                description["dependencies"] = kept.into();
                self.staging.write(&to.join(file_name(&path)), &description.to_string())?;
            }
        }
        self.folders.push((prefix, chart.to_owned()));
        Ok(())
    }

    /// `description` is the file that names the dependency.
    fn note_remote(&mut self, name: &str, values: Value, description: &Path) -> Result<(), RenderError> {
        let file = self.context.files.text(description).map_err(RenderError::Unreadable)?;
        let line = file.text.lines().position(|line| line.contains("name:") && line.contains(name)).unwrap_or(0);
        let location = Location::line(&file, line + 1);
        self.notes.gaps.push(Gap::RemoteChart(name.to_owned()));
        self.notes.charts.push(RemoteChart { name: name.to_owned(), values, location });
        Ok(())
    }

    /// The folder or archive that holds a dependency.
    fn local_dependency(&self, chart: &Path, dependency: &Value) -> Result<Option<(PathBuf, FileType)>, RenderError> {
        let (context, name) = (self.context, text(&dependency["name"]));
        if let Some(path) = text(&dependency["repository"]).strip_prefix("file://") {
            return match context.files.reach(&chart.join(path)) {
                Ok(found @ (_, FileType::Folder)) => Ok(Some(found)),
                Err(Unreachable::Outside) => Err(RenderError::Outside("the dependency at", path.to_owned())),
                _ => Err(RenderError::MissingDependency(path.to_owned())),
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
        let vendored = context.files.children(&chart.join("charts"));
        Ok(vendored
            .iter()
            .filter(|(path, _)| file_name(path) == name || is_archive(file_name(path)))
            .find_map(|(path, _)| context.files.reach(path).ok()))
    }

    /// `links` counts those that were followed on the way here.
    fn copy_files(&mut self, folder: &Path, to: &Path, links: usize, heeds_ignores: bool) -> Result<(), RenderError> {
        let files = self.context.files;
        for (path, kind) in files.children(folder).iter() {
            let (name, is_link) = (file_name(path), *kind == FileType::Link);
            // `helm dependency build` fills this folder, which Git usually ignores, and Argo CD runs that too.
            let heeds_ignores = heeds_ignores && name != "charts";
            let is_unsafe = name == "values.schema.json" || (name.ends_with(".tgz") && !self.can_use_archives);
            if is_unsafe || name.is_empty() || (heeds_ignores && files.is_ignored(path, *kind)) {
                continue;
            }
            self.staging.count_entry()?;
            match if is_link { files.reach(path) } else { Ok((path.clone(), *kind)) } {
                Ok((target, FileType::Folder)) if is_link && (links >= MAX_LINKS || folder.starts_with(&target)) => {}
                Ok((target, FileType::Folder)) => {
                    self.copy_files(&target, &to.join(name), links + usize::from(is_link), heeds_ignores)?
                }
                Ok((target, _)) => self.staging.copy(&target, &to.join(name))?,
                Err(Unreachable::Outside) => {
                    let name = files.repository.name_of(path);
                    self.notes.gaps.push(Gap::LinkOut(name))
                }
                Err(Unreachable::Absent) => {}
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
