//! The objects that a cluster holds before the sync starts, and all that they have made.

use std::sync::Arc;

use super::index::{self, Index};
use super::providers;
use crate::facts::Facts;
use crate::manifest::{Kind, Resource};

#[derive(Debug, Default)]
pub struct Existing {
    objects: Index<Arc<Resource>>,
    pub roles: Vec<Arc<Resource>>,
}

impl Existing {
    pub fn of<'a>(resources: impl IntoIterator<Item = &'a Arc<Resource>>, facts: &Facts) -> Self {
        let mut existing = Self::default();
        for resource in resources {
            for made in providers::provided_by(resource, facts) {
                let namespace = resource.namespace.as_deref().filter(|_| !made.everywhere);
                existing.objects.insert(index::key(made.kind, &made.name), namespace, Arc::clone(resource));
            }
            existing.roles.extend((resource.kind == Kind::Role).then(|| Arc::clone(resource)));
        }
        existing
    }

    pub fn find(&self, kind: &str, name: &str, namespace: Option<&str>) -> Option<&Resource> {
        self.objects.get(&index::key(kind, name), namespace).next().map(AsRef::as_ref)
    }
}
