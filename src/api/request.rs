//! How an object is sent to the API server, and what is known of that server.

use crate::knowledge::KubeVersion;
use crate::manifest::Resource;
use crate::manifest::annotations::{SYNC_OPTIONS, split_commas};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    ClientSideApply,
    ServerSideApply,
    /// `Replace=true`: `kubectl create`, or `kubectl replace` if the object is there.
    Replace,
}

#[derive(Clone, Copy, Default)]
pub struct Request {
    pub method: Method,
    /// A stated version also says that the server has that version's default flags and feature gates.
    pub kube_version: Option<KubeVersion>,
    /// Argo CD clears the namespace of an object whose kind has none.
    pub is_namespaced: bool,
    /// Argo CD makes a name for a hook from its `generateName`.
    pub is_hook: bool,
    /// The object may be in the cluster already, so that the manifest need not be whole.
    pub may_patch: bool,
    /// It is given as Argo CD would apply it, so a placeholder is meant as it stands.
    pub is_rendered: bool,
}

impl Request {
    /// What the sync options of an object and of its application say.
    ///
    /// Mirrors `applyObject` in `gitops-engine/pkg/sync/sync_context.go` of Argo CD 3.6.
    pub fn new(resource: &Resource, application_options: &[String]) -> Self {
        let own = resource.annotation(SYNC_OPTIONS).text();
        let has_own = |option: &str| !own.is_empty() && split_commas(&own).any(|listed| listed == option);
        let has = |option: &str| has_own(option) || application_options.iter().any(|listed| listed == option);
        let method = if has("Replace=true") {
            Method::Replace
        } else if has("ServerSideApply=true") && !has_own("ServerSideApply=false") {
            Method::ServerSideApply
        } else {
            Method::ClientSideApply
        };
        // Argo CD's manual gives this pair of options for a manifest that only patches.
        Self { method, may_patch: method == Method::ServerSideApply && has("Validate=false"), ..Self::default() }
    }
}
