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

/// One item of `resource.exclusions` or `resource.inclusions`.
#[derive(Clone, Copy)]
pub struct FilteredResource<'a>(pub Node<'a>);

impl FilteredResource<'_> {
    fn any(self, list: &str, fits: impl Fn(&str) -> bool) -> bool {
        let list = self.0.get(list);
        list.items().next().is_none() || list.items().any(|item| fits(&item.text()))
    }

    pub fn has_kind(self, group: &str, kind: &str) -> bool {
        self.any("apiGroups", |own| glob_matches(own, group)) && self.any("kinds", |own| own == "*" || own == kind)
    }

    /// `None` if that rests on a server that is not known.
    pub fn has_cluster(self, server: Option<&str>) -> Option<bool> {
        let has = |server: &str| self.any("clusters", |own| glob_matches(own, server));
        server.map(has).or(self.any("clusters", |own| own == "*").then_some(true))
    }
}
