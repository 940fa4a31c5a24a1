//! The objects that a cluster holds before the sync starts, and all that they have made.

use std::sync::Arc;

use super::index::{Entry, Index};
use crate::kinds::provided::provided_by;
use crate::knowledge::Knowledge;
use crate::manifest::{Kind, Resource};

#[derive(Debug, Default)]
pub struct Existing {
    objects: Index<'static, Arc<Resource>>,
    pub roles: Vec<Arc<Resource>>,
}

impl Existing {
    pub fn of<'a>(resources: impl IntoIterator<Item = &'a Arc<Resource>>, knowledge: &Knowledge) -> Self {
        let (mut objects, mut roles) = (Vec::new(), Vec::new());
        for resource in resources {
            objects.extend(provided_by(resource, knowledge).map(|made| {
                let namespace = resource.namespace.as_deref().filter(|_| !made.everywhere);
                Entry::owned(made.kind, &made.name, namespace, Arc::clone(resource))
            }));
            roles.extend((resource.kind == Kind::Role).then(|| Arc::clone(resource)));
        }
        Self { objects: Index::from_iter(objects), roles }
    }

    pub fn find(&self, kind: &str, name: &str, namespace: Option<&str>) -> Option<&Resource> {
        self.objects.get(kind, name, namespace).next().map(AsRef::as_ref)
    }
}
