//! Whether Argo CD's settings drop an object from the application.

use crate::argo::resource_filter::{FilteredResource, is_always_excluded, is_excluded_by_default};
use crate::cluster::Cluster;
use crate::cluster::installation::Setting;
use crate::fleet::Exclusion;
use crate::knowledge::ArgoVersion;
use crate::manifest::Resource;

/// `server` is the address of the application's cluster.
pub(super) fn of(resource: &Resource, cluster: &Cluster<'_>, server: Option<&str>) -> Option<Exclusion> {
    let (group, kind) = (resource.group(), resource.kind_name());
    let excludes = |item: &FilteredResource| item.has_kind(group, kind) && item.has_cluster(server) == Some(true);
    let leaves_out = |setting: &Setting| {
        setting.filter().iter().any(|item| item.has_cluster(server) == Some(true))
            && !setting
                .filter()
                .iter()
                .any(|item| item.has_kind(group, kind) && item.has_cluster(server) != Some(false))
    };
    let stated = |key: &'static str, drops: &dyn Fn(&Setting) -> bool| {
        let all = cluster.argo_cd.settings(key);
        all.first().filter(|_| all.iter().all(drops)).map(|first| Exclusion::Stated(key, first.location.clone()))
    };
    let by_default = is_excluded_by_default(group, kind)
        && cluster.argo_cd.settings("resource.exclusions").is_empty()
        && cluster.argo_version.unwrap_or_default() >= ArgoVersion::EXCLUDES_ENDPOINTS;
    (is_always_excluded(group, kind).then_some(Exclusion::Always))
        .or_else(|| stated("resource.exclusions", &|setting| setting.filter().iter().any(excludes)))
        .or_else(|| stated("resource.inclusions", &leaves_out))
        .or(by_default.then_some(Exclusion::ByDefault(cluster.argo_version.is_some())))
}
