//! Reads the folders that `--schemas` names. A catalogue has thousands of JSON schemas, so only those in use are read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Workspace;
use crate::fleet::{Application, Fleet, Schemas};
use crate::knowledge;
use crate::manifest::{Kind, group_of};
use crate::span::InputError;
use crate::vfs::paths::absolute;
use crate::vfs::{FileList, NamedBy};

/// The name of a file without `.json`, if that ends in a version, as in `certificate_v1` or `deployment-apps-v1`.
fn schema_name(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
    let version = name.rsplit_once(['_', '-'])?.1.strip_prefix('v')?;
    version.starts_with(|first: char| first.is_ascii_digit()).then(|| name.to_lowercase())
}

/// The file that has a kind's schema, under the names that kubeconform's templates give.
fn file_of<'f>(files: &'f FxHashMap<String, Vec<PathBuf>>, api_version: &str, kind: &str) -> Option<&'f PathBuf> {
    let (group, version) = api_version.split_once('/')?;
    let (kind, short_group) = (kind.to_lowercase(), group.split('.').next()?);
    let names = [
        format!("{kind}_{version}"),
        format!("{kind}_{group}_{version}"),
        format!("{kind}-{group}-{version}"),
        format!("{kind}-{short_group}-{version}"),
    ];
    let folder = |path: &'f PathBuf| path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    // A folder that is named like a domain has the kinds of that group alone.
    let is_group = |name: &str| name.rsplit_once('.').is_some_and(|(_, last)| last.chars().all(char::is_alphabetic));
    let mut candidates = names.iter().filter_map(|name| files.get(name)).flatten();
    (candidates.clone().find(|path| folder(path) == Some(group)))
        .or_else(|| candidates.find(|path| !folder(path).is_some_and(is_group)))
}

impl Workspace {
    /// Flags beat the settings of a cluster, and those the settings of all.
    pub(super) fn read_all_schemas(&self, fleet: &mut Fleet) {
        let Fleet { applications, given, given_by_cluster, errors, .. } = fleet;
        let (settings, in_settings) = (&self.project.settings, &self.project.named_in_settings);
        let clusters = settings.clusters.iter().map(|cluster| &cluster.facts.schemas[..]).zip(given_by_cluster);
        for (own, given) in clusters.chain([(&[][..], given)]) {
            let layers = [
                (&settings.everywhere.schemas[..], in_settings),
                (own, in_settings),
                (&settings.flags.schemas, &NamedBy::User),
            ];
            for (paths, named_by) in layers.into_iter().filter(|(paths, _)| !paths.is_empty()) {
                self.read_schemas(paths, named_by, applications, &mut given.schemas, errors);
            }
        }
    }

    /// What is read later wins.
    fn read_schemas(
        &self,
        paths: &[String],
        named_by: &NamedBy,
        applications: &[Application],
        schemas: &mut Schemas,
        errors: &mut Vec<InputError>,
    ) {
        let paths: Vec<PathBuf> =
            paths.iter().map(|path| absolute(&self.project.repository.cwd, path.as_ref())).collect();
        let listing = FileList::of(&paths, &self.files);
        errors.extend(listing.errors);
        let (mut by_name, mut others) = (FxHashMap::<String, Vec<PathBuf>>::default(), Vec::new());
        for file in listing.files {
            match schema_name(&file.path) {
                Some(name) => by_name.entry(name).or_default().push(file.path),
                None => others.push(file.path),
            }
        }
        for path in others {
            let manifest = self.read_file(&path, named_by, false, errors);
            let crds = manifest.iter().flat_map(|manifest| &manifest.resources);
            for crd in crds.filter(|resource| resource.kind == Kind::CustomResourceDefinition) {
                schemas.crds.entry(crd.defined_kind()).or_default().push(Arc::clone(crd));
            }
        }
        let objects = applications.iter().flat_map(|application| &application.resources);
        let used: BTreeSet<_> = objects.map(|object| (&object.api_version, object.kind_name())).collect();
        for (api_version, kind) in
            used.into_iter().filter(|(own, _)| !knowledge::kubernetes().is_built_in(group_of(own)))
        {
            let file =
                file_of(&by_name, api_version, kind).and_then(|path| self.read_file(path, named_by, true, errors));
            let tree = file.and_then(|file| file.others.first().cloned());
            schemas.documents.extend(tree.map(|tree| ((api_version.clone(), kind.into()), tree)));
        }
    }
}
