//! Says what one application is where nothing but plain files tells.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use super::scope::Scope;
use crate::argo::RenderError;
use crate::config::AppPer;
use crate::fleet::{Application, Fleet, Gap, Grouping};
use crate::manifest::ManifestFile;
use crate::render::helm_source;
use crate::span::{InputError, Location, slashed};
use crate::vfs::InputFile;
use crate::vfs::KUSTOMIZATIONS;
use crate::vfs::paths::{file_name, parent};

pub type PlainFile<'a> = (&'a InputFile, &'a Result<Arc<ManifestFile>, InputError>);

/// Files that are taken to be one application.
pub struct FileGroup<'a> {
    pub path: &'a Path,
    pub grouping: Grouping,
    pub files: Vec<PlainFile<'a>>,
}

/// Adds a file's objects to an application. What is broken in it becomes a gap and a problem.
pub fn add_file(
    application: &mut Application,
    file: &Result<Arc<ManifestFile>, InputError>,
    is_named: bool,
    errors: &mut Vec<InputError>,
) {
    let manifest = match file {
        Ok(manifest) => manifest,
        Err(error) => {
            application.gaps.push(RenderError::Unreadable(error.clone()).into());
            return errors.push(error.clone());
        }
    };
    application.resources.extend(manifest.resources.iter().cloned());
    let broken: Vec<&InputError> = manifest
        .broken
        .iter()
        .chain(manifest.unreadable.iter().filter(|_| is_named))
        .chain(&manifest.dropped)
        .collect();
    if broken.is_empty() {
        return;
    }
    application.gaps.push(Gap::Unparsed(manifest.file.path.clone()));
    let documents = crate::yaml::documents_of(&manifest.file.text);
    for error in broken {
        let offset = error.location.as_ref().map_or(0, |location| location.range.start);
        let document =
            documents.get(documents.partition_point(|document| document.end <= offset)).cloned().unwrap_or_default();
        application.unread.push(Location::new(&manifest.file, document));
        errors.push(error.clone());
    }
}

pub fn holds_anything((file, manifest): &PlainFile<'_>) -> bool {
    manifest.as_ref().map_or(true, |manifest| {
        !manifest.resources.is_empty()
            || !manifest.broken.is_empty()
            || (file.is_named && !manifest.unreadable.is_empty())
    })
}

impl FileGroup<'_> {
    pub fn application(&self, scope: &Scope<'_>, errors: &mut Vec<InputError>) -> Application {
        let mut application = Application {
            name: scope.name_of(self.path),
            path: slashed(self.path),
            grouping: self.grouping,
            ..Application::default()
        };
        for (file, manifest) in &self.files {
            add_file(&mut application, manifest, file.is_named, errors);
        }
        application.is_unrendered = self
            .files
            .first()
            .is_some_and(|(file, _)| scope.files.child_named(parent(&file.path), &KUSTOMIZATIONS).is_some());
        application
    }
}

pub fn as_stated(scope: &Scope<'_>, layout: &Layout<'_>, app_per: AppPer, fleet: &mut Fleet) {
    // Text is much quicker to compare than paths.
    let mut groups: BTreeMap<&OsStr, Vec<PlainFile<'_>>> = BTreeMap::new();
    for file in layout.plain.iter().map(|(file, manifest)| (*file, manifest)).filter(holds_anything) {
        let path = match app_per {
            AppPer::File => &file.0.path,
            AppPer::Dir => parent(&file.0.path),
            AppPer::Arg => scope.arguments.get(file.0.argument).unwrap_or(&file.0.path),
        };
        groups.entry(path.as_os_str()).or_default().push(file);
    }
    let application = |(path, files)| {
        let mut errors = Vec::new();
        (FileGroup { path: Path::new(path), grouping: Grouping::Stated, files }.application(scope, &mut errors), errors)
    };
    let (applications, errors): (Vec<_>, Vec<_>) = Vec::from_iter(groups).into_par_iter().map(application).unzip();
    fleet.applications.extend(applications);
    fleet.errors.extend(errors.into_iter().flatten());
    if !layout.charts.is_empty() {
        fleet.stats.notices.push(format!(
            "{} not rendered, since `--app-per` turns discovery off",
            crate::text::count(layout.charts.len(), "chart")
        ));
    }
}

pub fn of_stdin(scope: &Scope<'_>, stdin: &Arc<ManifestFile>, errors: &mut Vec<InputError>) -> Option<Application> {
    let path = slashed(&crate::vfs::paths::absolute(&scope.files.repository.cwd, Path::new(&stdin.file.path)));
    let mut application =
        Application { name: stdin.file.path.clone(), path, grouping: Grouping::Stdin, ..Application::default() };
    add_file(&mut application, &Ok(Arc::clone(stdin)), true, errors);
    (!application.resources.is_empty() || !application.gaps.is_empty()).then_some(application)
}

fn source_of<'a>((_, manifest): &PlainFile<'a>) -> Option<&'a str> {
    helm_source(&manifest.as_ref().ok()?.file.text)
}

/// `helm template --output-dir` writes each file at the path that its `# Source:` line gives.
fn helm_output_root<'a>(file: &PlainFile<'a>) -> Option<&'a Path> {
    let source = Path::new(source_of(file)?);
    file.0
        .path
        .ends_with(source)
        .then(|| file.0.path.ancestors().nth(source.components().count().checked_sub(1)?))
        .flatten()
}

/// Whether the files of a folder come from different charts, or define the same objects.
fn are_separate(files: &[PlainFile<'_>]) -> bool {
    if files.iter().filter_map(|file| source_of(file)?.split('/').next()).collect::<FxHashSet<_>>().len() > 1 {
        return true;
    }
    let mut definers = FxHashMap::default();
    let mut shared = vec![0; files.len()];
    let resources = |file: &PlainFile<'_>| file.1.as_ref().map_or(0, |manifest| manifest.resources.len());
    for (index, (_, manifest)) in files.iter().enumerate() {
        for resource in
            manifest.iter().flat_map(|manifest| &manifest.resources).filter(|resource| !resource.name_is_generated)
        {
            let (first, is_counted) =
                definers.entry((&resource.group_kind, &resource.name, &resource.namespace)).or_insert((index, false));
            if *first != index {
                shared[index] += 1;
                shared[*first] += usize::from(!std::mem::replace(is_counted, true));
            }
        }
    }
    // One object that is repeated among many files is a mistake, not a sign of environments.
    let overlapping = files
        .iter()
        .zip(&shared)
        .filter(|(file, shared)| **shared > 0 && (**shared > 1 || resources(file) <= 2))
        .count();
    overlapping >= 2 && (overlapping * 2 > files.len() || shared.iter().sum::<usize>() > 4)
}

pub fn guess<'a>(files: impl IntoIterator<Item = PlainFile<'a>>) -> Vec<FileGroup<'a>> {
    let mut by_folder: BTreeMap<(&Path, Grouping), Vec<PlainFile<'a>>> = BTreeMap::new();
    for file in files {
        let key = helm_output_root(&file)
            .map_or((parent(&file.0.path), Grouping::GuessedDirectory), |root| (root, Grouping::HelmOutput));
        // Files come in order, and searching by path is slow.
        match by_folder.last_entry().filter(|last| *last.key() == key) {
            Some(last) => last.into_mut().push(file),
            None => by_folder.entry(key).or_default().push(file),
        }
    }
    let alone = |file: PlainFile<'a>, grouping: Grouping| FileGroup { path: &file.0.path, grouping, files: vec![file] };
    let mut groups = Vec::new();
    for ((path, grouping), files) in by_folder {
        match files[..] {
            [file] if file.0.is_named => groups.push(alone(file, Grouping::Stated)),
            _ if grouping == Grouping::GuessedDirectory && are_separate(&files) => {
                groups.extend(files.into_iter().map(|file| alone(file, Grouping::GuessedFile)))
            }
            _ => groups.push(FileGroup { path, grouping, files }),
        }
    }
    groups
}

/// `values-prod.yaml` is the environment `prod`.
pub fn environment_of_values(path: &Path) -> Option<&str> {
    let name = file_name(path).strip_suffix(".yaml").or(file_name(path).strip_suffix(".yml"))?;
    name.strip_prefix("values-")
        .or(name.strip_prefix("values."))
        .or(name.strip_suffix("-values"))
        .or(name.strip_suffix(".values"))
}
