//! What the applications are called, and what they may have been called when less was understood of them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::grouping::environment_of_values;
use super::roots::{ChildApp, RootApp};
use super::scope::Scope;
use crate::fleet::FormerName;
use crate::vfs::paths::{file_name, parent};
use crate::vfs::{CHART, has_manifest_extension};

/// Past so many files, none is taken to have been an application of its own.
const FEW_FILES: usize = 20;

/// Each has its environment before its own name, and its folder after it if it has a namesake there.
pub(super) fn of_children(scope: &Scope<'_>, children: &[(&RootApp, &ChildApp)]) -> Vec<String> {
    let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
    for (_, child) in children {
        *namesakes.entry((&child.environment, &child.loaded.application.name)).or_default() += 1;
    }
    let name = |(_, ChildApp { loaded, environment, defined_in, .. }): &(&RootApp, &ChildApp)| {
        let own = &loaded.application.name;
        let name = environment.as_ref().map_or_else(|| own.clone(), |prefix| format!("{prefix}/{own}"));
        match namesakes.get(&(environment, own)) {
            Some(2..) => format!("{name} ({})", scope.name_of(defined_in)),
            _ => name,
        }
    };
    children.iter().map(name).collect()
}

/// The Application's other forms of name, and those of the folders and charts that it deploys.
pub(super) fn former(scope: &Scope<'_>, root: &RootApp, child: &ChildApp) -> Vec<FormerName> {
    let (loaded, own) = (&child.loaded, &child.loaded.application.name);
    let prefixes = [Some(&root.loaded.application.name), root.environment.as_ref(), child.environment.as_ref()];
    let forms = prefixes.into_iter().flatten().map(|prefix| format!("{prefix}/{own}")).chain([own.clone()]);
    let forms = forms.flat_map(|name| [format!("{name} ({})", scope.name_of(&child.defined_in)), name]);
    let files: Vec<&Path> =
        loaded.sources.iter().map(AsRef::as_ref).filter(|path| has_manifest_extension(path)).collect();
    let mut places: Vec<&Path> = files.iter().map(|path| parent(path)).collect();
    places.dedup();
    places.retain(|place| loaded.folders.iter().any(|folder| place.starts_with(folder) && place != folder));
    places.extend(files.iter().filter(|_| files.len() <= FEW_FILES));
    let mut names: Vec<FormerName> =
        forms.chain(places.iter().map(|place| scope.name_of(place))).map(Into::into).collect();
    for folder in &loaded.folders {
        let release = scope.files.child_named(folder, &[CHART]).map(|_| (own.clone(), file_name(folder).to_owned()));
        let environments =
            files.iter().filter(|path| parent(path) == folder).filter_map(|path| environment_of_values(path));
        let suffixes = environments.map(|environment| format!(":{environment}")).chain([String::new()]);
        names.extend(
            suffixes.map(|suffix| FormerName { name: scope.name_of(folder) + &suffix, release: release.clone() }),
        );
    }
    names
}

/// By their paths, the Applications that name a folder under another repository's address.
pub(super) fn of_other_repositories(
    children: &[(&RootApp, &ChildApp)],
    names: &[String],
) -> FxHashMap<String, Vec<String>> {
    let mut by_path: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for ((_, child), name) in children.iter().zip(names).filter(|((_, child), _)| child.loaded.folders.is_empty()) {
        for source in child.loaded.application.definition.iter().flat_map(|definition| definition.spec().sources()) {
            by_path
                .entry(source.path().trim_start_matches("./").trim_matches('/').to_owned())
                .or_default()
                .push(name.clone());
        }
    }
    by_path
}
