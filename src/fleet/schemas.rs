//! What `--schemas` says of custom kinds. Unlike `--context`, it does not say that the cluster serves them.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::api::Definition;
use crate::manifest::Resource;
use crate::yaml::Tree;

#[derive(Clone, Debug, Default)]
pub struct Schemas {
    /// By the `group/Kind` that each defines.
    pub crds: FxHashMap<String, Vec<Arc<Resource>>>,
    /// JSON schemas, by `apiVersion` and kind.
    pub documents: FxHashMap<(CompactString, CompactString), Arc<Tree>>,
}

impl Schemas {
    /// A folder may have several releases of a CRD, so one that has the object's version comes first.
    pub fn of(&self, object: &Resource) -> Option<Definition<'_>> {
        let mut crds = self.crds.get(&*object.group_kind).into_iter().flatten().rev().map(|crd| Definition::Crd(crd));
        let document = || self.documents.get(&(object.api_version.clone(), object.kind_name().into()));
        (crds.clone().find(|crd| crd.schema_of(object).is_some()))
            .or_else(|| document().map(|tree| Definition::JsonSchema(tree.root())))
            .or_else(|| crds.next())
    }

    pub fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.crds.values().flatten().map(|crd| crd.tree()).chain(self.documents.values())
    }
}
