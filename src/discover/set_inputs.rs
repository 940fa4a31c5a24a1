//! Gives the generators of ApplicationSets their files and clusters.

use std::path::Path;
use std::sync::Arc;

use super::scope::Scope;
use crate::argo::application_set::{Checkout, Entry, Inputs};
use crate::config::ClusterSettings;
use crate::span::{InputError, SourceFile};
use crate::vfs::paths::file_name;
use crate::vfs::{FileType, Files};

impl Inputs for Scope<'_> {
    fn checkouts(&self, _repo_url: &str, _revision: &str) -> Result<Vec<Box<dyn Checkout + '_>>, String> {
        Ok(self.sources.bases().map(|root| Box::new(Folder { files: self.files, root }) as Box<dyn Checkout>).collect())
    }

    fn clusters(&self) -> &[ClusterSettings] {
        &self.settings.clusters
    }
}

/// A folder that stands for the root of a repository.
struct Folder<'a> {
    files: &'a Files,
    root: &'a Path,
}

impl Checkout for Folder<'_> {
    fn entries(&self, folder: &str, prefix: &str) -> Vec<Entry> {
        let Ok(folder) = self.files.reach_folder(&self.root.join(folder)) else { return Vec::new() };
        let children = self.files.children(&folder);
        let first = children.partition_point(|(path, _)| file_name(path) < prefix);
        children[first..]
            .iter()
            .take_while(|(path, _)| file_name(path).starts_with(prefix))
            .filter(|(path, kind)| !self.files.is_ignored(path, *kind))
            .map(|(path, kind)| Entry { name: file_name(path).to_owned(), is_folder: *kind == FileType::Folder })
            .collect()
    }

    fn text(&self, path: &str) -> Result<Arc<SourceFile>, InputError> {
        let refused = |_| InputError::new(format!("{path} is no file in the repository, and is refused"));
        self.files.text(&self.files.reach_file(&self.root.join(path)).map_err(refused)?)
    }
}
