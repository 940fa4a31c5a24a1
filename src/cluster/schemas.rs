//! Which definition of a custom kind an application's objects are held to.

use super::Cluster;
use super::inventory::{Inventory, Key};
use crate::api::{Definition, Definitions};
use crate::manifest::Resource;

/// So many copies of a CRD are asked whether they agree.
const MAX_CANDIDATES: usize = 8;

impl<'a> Cluster<'a> {
    pub fn has_own_crd(&self, object: &Resource) -> bool {
        !self.this_app.get(&Key::Defines(object.group_kind.clone())).is_empty()
    }

    /// The application's own CRD, since the sync applies it; else those of its cluster; else that of `--schemas`;
    /// else those of applications that may share the cluster. Another cluster's says nothing of this one.
    pub fn definitions(&self, object: &Resource) -> Definitions<'a> {
        let key = Key::SchemaOf(object.group_kind.clone());
        let crds = |inventory: &'a Inventory| inventory.get(&key).iter().map(|crd| Definition::Crd(&crd.resource));
        let sources: [&dyn Fn() -> Vec<Definition<'a>>; 3] = [
            // Of two that an application has, the last counts.
            &|| crds(self.this_app).next_back().into_iter().collect(),
            &|| crds(self.same_cluster).chain(crds(&self.config.inventory)).take(MAX_CANDIDATES).collect(),
            &|| self.config.schemas.of(object).into_iter().collect(),
        ];
        match sources.into_iter().map(|source| source()).find(|candidates| !candidates.is_empty()) {
            Some(candidates) => Definitions { candidates, are_sure: true },
            None => Definitions {
                candidates: crds(self.maybe_same_cluster).take(MAX_CANDIDATES).collect(),
                are_sure: false,
            },
        }
    }
}
