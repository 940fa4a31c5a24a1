//! Copies a chart for helm: links checked, `file://` dependencies vendored, remote ones taken out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::outcome::Notes;
use super::staging::StagingDir;
use super::tool::Context;
use super::{random, schema, values};
use crate::argo::go_template::normalized;
use crate::argo::json::{items, merge, text, text_of};
use crate::argo::{Limit, RenderError, SourceFault};
use crate::fleet::{Gap, RemoteChart};
use crate::limits;
use crate::span::{Location, SourceFile};
use crate::vfs::paths::file_name;
use crate::vfs::{CHART, FileType, Files, Unreachable};

/// Links to folders, one inside the other.
const MAX_LINKS: usize = 4;

/// Each chart's folder, by the way that helm names it below the top one.
#[derive(Default)]
pub(super) struct ChartFolders(Vec<(String, PathBuf)>);

impl ChartFolders {
    /// The file that helm calls `top/charts/inner/templates/file.yaml`.
    pub fn template(&self, files: &Files, name: &str) -> Option<Arc<SourceFile>> {
        let (_, below_top) = name.split_once('/')?;
        let holders = self.0.iter().filter(|(prefix, _)| below_top.starts_with(prefix));
        let (prefix, folder) = holders.max_by_key(|(prefix, _)| prefix.len())?;
        files.text(&files.reach_file(&folder.join(&below_top[prefix.len()..])).ok()?).ok()
    }
}

pub(super) struct ChartCopy<'s, 'a> {
    context: Context<'a>,
    staging: &'s mut StagingDir<'a>,
    pub notes: &'s mut Notes,
    pub folders: ChartFolders,
    /// A schema can name a URL or a file to load. One in an archive cannot be left out of the copy.
    can_use_archives: bool,
    has_archives: bool,
    lacks_dependencies: bool,
    /// The schemas that were left out, each with its place in the copy.
    schemas: Vec<(PathBuf, PathBuf)>,
}

impl<'s, 'a> ChartCopy<'s, 'a> {
    pub fn new(
        context: Context<'a>,
        staging: &'s mut StagingDir<'a>,
        notes: &'s mut Notes,
        can_use_archives: bool,
    ) -> Self {
        let (folders, schemas) = Default::default();
        Self {
            context,
            staging,
            notes,
            folders,
            can_use_archives,
            has_archives: false,
            lacks_dependencies: false,
            schemas,
        }
    }

    /// `values` are those that the chart is given from outside.
    pub fn add(&mut self, chart: &Path, to: &Path, prefix: String, values: &Value) -> Result<(), RenderError> {
        let (files, to) = (self.context.files, &self.staging.root().join(to));
        if prefix.matches("charts/").count() > limits::APPLICATION_DEPTH {
            return Err(Limit::Dependencies.into());
        }
        let read = |name: &str| files.reach_file(&chart.join(name)).ok().map(|path| (values::read(files, &path), path));
        let mut all_values = read("values.yaml").map_or(Value::Null, |(values, _)| values);
        merge(&mut all_values, values);
        // Of a chart that Git ignores whole, as it does a downloaded one, all is copied.
        self.copy_files(chart, to, 0, !files.is_ignored(&chart.join(CHART), FileType::File))?;

        for (mut description, path) in [CHART, "requirements.yaml"].into_iter().filter_map(read) {
            let file = files.text(&path).map_err(RenderError::Unreadable)?;
            let mut kept = Vec::new();
            for dependency in items(&description["dependencies"]) {
                let name = text(&dependency["name"]);
                let key = dependency["alias"].as_str().unwrap_or(name);
                let values = Some(&all_values[key]).filter(|values| values.is_object()).cloned().unwrap_or(json!({}));
                let line = file.text.lines().position(|line| line.contains("name:") && line.contains(name));
                let location = Location::line(&file, line.unwrap_or(0) + 1);
                match self.local_dependency(chart, dependency, &location)? {
                    Some((folder, FileType::Folder)) => {
                        let to = to.join("charts").join(normalized(name));
                        self.add(&folder, &to, format!("{prefix}charts/{key}/"), &values)?;
                    }
                    Some(_) => {}
                    None if is_enabled(dependency, &all_values) => {
                        self.notes.gaps.push(Gap::RemoteChart(name.to_owned()));
                        self.notes.charts.push(RemoteChart { name: name.to_owned(), values, location });
                        continue;
                    }
                    None => continue,
                }
                kept.push(dependency.clone());
            }
            if kept.len() < items(&description["dependencies"]).len() {
                self.lacks_dependencies = true;
                description["dependencies"] = kept.into();
                self.staging.write(&to.join(file_name(&path)), &description.to_string())?;
            }
        }
        self.folders.0.push((prefix, chart.to_owned()));
        Ok(())
    }

    /// Puts the schemas into the copy if all are harmless, and tells whether helm may then apply them.
    pub fn write_schemas(&self) -> Result<bool, RenderError> {
        let files = self.context.files;
        let harmless =
            |(from, _): &(PathBuf, _)| schema::self_contained(&files.text(&files.reach_file(from).ok()?).ok()?.text);
        let texts: Option<Vec<String>> = self.schemas.iter().map(harmless).collect();
        let Some(texts) = texts.filter(|_| !self.has_archives && !self.lacks_dependencies) else { return Ok(false) };
        self.schemas.iter().zip(&texts).try_for_each(|((_, to), text)| self.staging.write(to, text))?;
        Ok(!texts.is_empty())
    }

    /// The folder or archive that holds a dependency.
    fn local_dependency(
        &mut self,
        chart: &Path,
        dependency: &Value,
        location: &Location,
    ) -> Result<Option<(PathBuf, FileType)>, RenderError> {
        let (files, name) = (self.context.files, text(&dependency["name"]));
        let in_charts = self.vendored(chart, dependency);
        let Some(path) = text(&dependency["repository"]).strip_prefix("file://") else { return Ok(in_charts) };
        match files.reach(&chart.join(path)) {
            Ok(found @ (_, FileType::Folder)) => Ok(Some(found)),
            _ if in_charts.is_some() => Ok(in_charts),
            Err(Unreachable::Outside) => Err(RenderError::Refused("the dependency at", path.to_owned())),
            _ if files.is_left_out_of_clone(&chart.join(path)) => Err(RenderError::NotCheckedOut(path.to_owned())),
            _ => Err(SourceFault::MissingDependency(format!("{name} at {path}")).at(location.clone())),
        }
    }

    fn vendored(&mut self, chart: &Path, dependency: &Value) -> Option<(PathBuf, FileType)> {
        let (files, name) = (self.context.files, text(&dependency["name"]));
        let version_of = |path: &Path| {
            let packed =
                file_name(path).strip_suffix(".tgz").and_then(|file| file.strip_prefix(name)?.strip_prefix('-'));
            match packed.filter(|version| version.trim_start_matches('v').starts_with(char::is_numeric)) {
                Some(version) => self.can_use_archives.then(|| version.to_owned()),
                None if file_name(path) != name => None,
                None => text_of(&values::read(files, &files.reach_file(&path.join(CHART)).ok()?)["version"]),
            }
        };
        let children = files.children(&chart.join("charts"));
        let (path, found) = children.iter().find_map(|(path, _)| Some((path, version_of(path)?)))?;
        self.notes.compare_versions(files, path, name, &found, &text_of(&dependency["version"]).unwrap_or_default());
        files.reach(path).ok()
    }

    fn copy_file(&mut self, from: &Path, to: &Path) -> Result<(), RenderError> {
        let is_template = [".yaml", ".yml", ".tpl"].iter().any(|end| file_name(from).ends_with(end));
        let template = is_template.then(|| self.context.files.text(from).ok()).flatten();
        let template = template.filter(|file| random::may_be_in(&file.text));
        self.notes.may_be_random |= template.is_some() || file_name(from).ends_with(".tgz");
        match template.filter(|_| self.context.is_repeat) {
            Some(file) => self.staging.write(to, &random::at_another_time(&file.text)),
            None => self.staging.copy(from, to),
        }
    }

    /// `links` counts those that were followed on the way here.
    fn copy_files(&mut self, folder: &Path, to: &Path, links: usize, heeds_ignores: bool) -> Result<(), RenderError> {
        let files = self.context.files;
        for (path, kind) in files.children(folder).iter() {
            let (name, is_link) = (file_name(path), *kind == FileType::Link);
            // `helm dependency build` fills this folder, which Git usually ignores, and Argo CD runs that too.
            let heeds_ignores = heeds_ignores && name != "charts";
            let is_archive = name.ends_with(".tgz");
            if name.is_empty()
                || (is_archive && !self.can_use_archives)
                || (heeds_ignores && files.is_ignored(path, *kind))
            {
                continue;
            }
            if name == "values.schema.json" {
                self.schemas.push((path.clone(), to.join(name)));
                continue;
            }
            self.has_archives |= is_archive;
            self.staging.count_entry()?;
            match if is_link { files.reach(path) } else { Ok((path.clone(), *kind)) } {
                Ok((target, FileType::Folder)) if is_link && (links >= MAX_LINKS || folder.starts_with(&target)) => {}
                Ok((target, FileType::Folder)) => {
                    self.copy_files(&target, &to.join(name), links + usize::from(is_link), heeds_ignores)?
                }
                Ok((target, _)) => self.copy_file(&target, &to.join(name))?,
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
