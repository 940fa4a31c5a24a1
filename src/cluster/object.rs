//! An object as a cluster holds it.

use std::sync::Arc;

use crate::manifest::Resource;

#[derive(Clone, Debug)]
pub struct ClusterObject {
    pub resource: Arc<Resource>,
    /// Its own, or else its application's destination.
    pub namespace: Option<String>,
}

impl ClusterObject {
    pub fn new(resource: &Arc<Resource>, destination: Option<&str>) -> Self {
        let namespace = resource.namespace.as_deref().or(destination).map(str::to_owned);
        Self { resource: Arc::clone(resource), namespace }
    }
}
