//! From the documents of a file to the Kubernetes objects in it.

pub mod annotations;
pub mod command;
mod kind;
mod name;
pub mod pod;
mod resource;
pub mod selector;

use std::sync::Arc;

pub use kind::Kind;
pub use name::{Label, ResourceName, group_of};
pub use resource::Resource;

use crate::span::{InputError, Location, SourceFile};
use crate::yaml::{self, Node, Tree};

pub const DROPPED: &str = "kubectl and Argo CD stop reading the document before this text; \
    start it with a `---` line, or mend its indentation or line ends";

/// All that one file holds.
#[derive(Debug)]
pub struct ManifestFile {
    pub file: Arc<SourceFile>,
    pub resources: Vec<Arc<Resource>>,
    /// Objects without a name. They cannot be applied, so `broken` lists them too, but they can be judged.
    pub unnamed: Vec<Arc<Resource>>,
    /// YAML that is no manifest: values, CI files, kustomizations.
    pub others: Vec<Arc<Tree>>,
    /// Documents that are, or may be, manifests and cannot be read.
    pub broken: Vec<InputError>,
    /// Documents that cannot be read, in a file that shows no sign of a manifest.
    pub unreadable: Vec<InputError>,
    /// Text that kubectl and Argo CD drop without a word.
    pub dropped: Vec<InputError>,
}

impl ManifestFile {
    pub fn read(file: Arc<SourceFile>) -> Self {
        let documents = yaml::read(&file);
        let mut manifest = Self {
            file,
            resources: Vec::new(),
            unnamed: Vec::new(),
            others: Vec::new(),
            broken: Vec::new(),
            unreadable: Vec::new(),
            dropped: Vec::new(),
        };
        let mut dropped = Vec::new();
        for document in documents {
            dropped.extend(document.dropped);
            match document.tree {
                Ok(tree) => manifest.add_document(tree),
                Err(error) => manifest.unreadable.push(error),
            }
        }
        let is_troubled = !dropped.is_empty() || !manifest.unreadable.is_empty();
        if is_troubled && (!manifest.resources.is_empty() || mentions_manifest(&manifest.file.text)) {
            manifest.broken.append(&mut manifest.unreadable);
            manifest.dropped =
                dropped.into_iter().map(|location: Location| InputError::at(location, DROPPED)).collect();
        }
        manifest
    }

    /// Every document that parsed and is not a list of objects, manifest or not.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.resources.iter().map(|resource| resource.root()).chain(self.others.iter().map(|tree| tree.root()))
    }

    /// A name that is written and empty is a value that did not render; `invalid-field` reports that.
    fn add_resource(&mut self, resource: Resource) {
        if !resource.name.is_empty() || resource.name_node().is_written() {
            return self.resources.push(Arc::new(resource));
        }
        self.broken
            .push(InputError::at(resource.location(), format!("this {} has no `metadata.name`", resource.kind_name())));
        self.unnamed.push(Arc::new(resource));
    }

    fn add_document(&mut self, tree: Arc<Tree>) {
        let root = tree.root();
        let (kind, items) = (|| root.get("kind"), root.get("items"));
        let is_object = |node: Node<'_>| {
            node.get("kind").exists() && node.get("apiVersion").exists() && node.get("metadata").exists()
        };
        if root.items().any(is_object) {
            self.broken.push(InputError::at(
                root.location(),
                "kubectl does not read a bare list of objects; separate them with `---`, or put them in a `kind: List`",
            ));
        } else if items.is_written() && kind().exists() && (items.is_list() || kind().text().ends_with("List")) {
            for item in items.items() {
                match Resource::new(&tree, item, Some(root)) {
                    Ok(Some(resource)) => self.add_resource(resource),
                    Ok(None) => self
                        .broken
                        .push(InputError::at(item.location(), "this item of a List is not a Kubernetes object")),
                    Err(error) => self.broken.push(error),
                }
            }
        } else if root.exists() {
            match Resource::new(&tree, root, None) {
                Ok(Some(resource)) => self.add_resource(resource),
                Ok(None) => self.others.push(tree),
                Err(error) => self.broken.push(error),
            }
        }
    }
}

fn mentions_manifest(text: &str) -> bool {
    // Without its NUL bytes, UTF-16 that lacks a byte-order mark is legible too.
    let text: String = text.chars().filter(|character| !matches!(character, '\0' | '"' | '\'')).take(1 << 20).collect();
    text.contains("apiVersion:") || (text.contains("kind:") && text.contains("metadata:"))
}
