//! The kinds that Argo CD leaves out of every application.
//!
//! Mirrors `util/settings/resources_filter.go` and `filtered_resource.go` of Argo CD 3.6.

use super::glob::glob_matches;
use crate::yaml::Node;

pub fn is_always_excluded(group: &str, kind: &str) -> bool {
    matches!((group, kind), ("events.k8s.io" | "metrics.k8s.io", _) | ("", "Event") | ("coordination.k8s.io", "Lease"))
}

/// Of what the stock `argocd-cm` excludes from 3.0 on, the kinds that people write.
pub fn is_excluded_by_default(group: &str, kind: &str) -> bool {
    matches!((group, kind), ("", "Endpoints") | ("discovery.k8s.io", "EndpointSlice"))
}

/// One item of `resource.exclusions` or `resource.inclusions`. An empty list stands for all.
pub struct FilteredResource {
    groups: Vec<String>,
    kinds: Vec<String>,
    clusters: Vec<String>,
}

fn any(list: &[String], fits: impl Fn(&str) -> bool) -> bool {
    list.is_empty() || list.iter().any(|item| fits(item))
}

impl FilteredResource {
    pub fn new(item: Node<'_>) -> Self {
        let lists = item.get_each(["apiGroups", "kinds", "clusters"]);
        let [groups, kinds, clusters] = lists.map(|list| list.items().map(|item| item.text().into_owned()).collect());
        Self { groups, kinds, clusters }
    }

    pub fn has_kind(&self, group: &str, kind: &str) -> bool {
        any(&self.kinds, |own| own == "*" || own == kind) && any(&self.groups, |own| glob_matches(own, group))
    }

    /// `None` if that rests on a server that is not known.
    pub fn has_cluster(&self, server: Option<&str>) -> Option<bool> {
        let has = |server: &str| any(&self.clusters, |own| glob_matches(own, server));
        server.map(has).or(any(&self.clusters, |own| own == "*").then_some(true))
    }
}
