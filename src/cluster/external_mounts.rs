//! Mounts of claims that the mounting application does not define.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::fleet::{Application, Grouping};
use crate::kinds::Workload;
use crate::kinds::mounts::{named_claims, pod_namespace};
use crate::knowledge::Knowledge;
use crate::manifest::annotations::{SyncAnnotations, Wave};
use crate::manifest::{Kind, Resource};

#[derive(Clone, Debug)]
pub struct ExternalMount {
    pub resource: Arc<Resource>,
    /// The index of the node that names the claim.
    pub field: u32,
    pub namespace: Option<String>,
    pub wave: Option<Wave>,
    /// The folder of its application, if that it is one was only guessed.
    pub guessed_folder: Option<String>,
}

/// Each with the claim's name.
pub fn of(application: &Application, destination: Option<&str>, knowledge: &Knowledge) -> Vec<(String, ExternalMount)> {
    let resources = || application.resources.iter();
    let own: FxHashSet<&str> =
        resources().filter(|resource| resource.kind == Kind::PersistentVolumeClaim).map(|claim| &*claim.name).collect();
    let mut mounts = Vec::new();
    for resource in
        resources().filter(|resource| !matches!(resource.kind, Kind::ConfigMap | Kind::Secret | Kind::Service))
    {
        for (claim, field) in named_claims(resource, Workload::pod_of(resource, knowledge)) {
            if own.contains(claim.as_ref()) {
                continue;
            }
            let mount = ExternalMount {
                resource: Arc::clone(resource),
                field: field.index(),
                namespace: pod_namespace(resource, resource.namespace.as_deref().or(destination)).map(Cow::into_owned),
                wave: SyncAnnotations::of(resource).waves().next(),
                guessed_folder: (application.grouping == Grouping::GuessedDirectory).then(|| application.path.clone()),
            };
            mounts.push((claim.into_owned(), mount));
        }
    }
    mounts
}
