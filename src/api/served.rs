//! Which built-in kinds a version of Kubernetes serves.

use super::objection::{Doubt, FieldError, NotServed, Response};
use super::review::Review;
use crate::knowledge::{self, KubeVersion, ServedKinds};
use crate::manifest::group_of;
use crate::text;

/// Each built-in `apiVersion` and kind, with when it was served.
fn all() -> impl Iterator<Item = (&'static str, &'static str, &'static ServedKinds)> + Clone {
    let rows =
        knowledge::kubernetes().apis.iter().flat_map(|(version, rows)| rows.iter().map(move |row| (version, row)));
    rows.flat_map(|(version, row)| row.kinds.iter().map(move |kind| (version.as_str(), kind.as_str(), row)))
}

/// The `apiVersion` in which a kind is served now.
fn current_version(kind: &str, version: KubeVersion) -> Option<&'static str> {
    let served = all().filter(|(_, own, row)| *own == kind && row.are_served_in(version));
    served
        .max_by_key(|(api_version, _, row)| (row.removed.is_none(), *api_version))
        .map(|(api_version, ..)| api_version)
}

/// Whether the server takes the object's kind and version at all, as far as is known.
pub(super) fn check(review: &mut Review<'_>) -> bool {
    let resource = review.resource;
    let (kind, stated) = (resource.kind_name(), review.request.kube_version);
    let rows = knowledge::kubernetes().apis.get(&*resource.api_version);
    let Some(row) = rows.and_then(|rows| rows.iter().find(|row| row.kinds.iter().any(|own| own == kind))) else {
        return !is_never_served(review);
    };
    let field = || resource.root().get("apiVersion");
    if let Some(since) = row.since.filter(|since| review.is_before(*since)) {
        review.add(field(), FieldError::NotServed(NotServed::NotYet { since }), Response::RefusedInDryRun, None);
        return false;
    }
    let Some(removed) = row.removed else { return true };
    let is_served = review.is_before(removed);
    let response = if is_served { Response::Deprecated } else { Response::RefusedInDryRun };
    let doubt = (stated.is_none() && removed > KubeVersion::OLDEST_SUPPORTED).then_some(Doubt::KubeVersion);
    let successor = current_version(kind, KubeVersion::NEWEST);
    review.add(field(), FieldError::NotServed(NotServed::Removed { removed, successor }), response, doubt);
    is_served
}

fn is_never_served(review: &mut Review<'_>) -> bool {
    let resource = review.resource;
    let (group, kind) = (resource.group(), resource.kind_name());
    // The group of a CRD has a dot.
    let (is_built_in, may_be_custom) = (knowledge::kubernetes().is_built_in(group), group.contains('.'));
    if !is_built_in && may_be_custom {
        return false;
    }
    let version = review.request.kube_version.unwrap_or(KubeVersion::NEWEST);
    let kinds = all().filter(|(api_version, ..)| group_of(api_version) == group).map(|(_, kind, _)| kind);
    let known = all().map(|(_, own, _)| own).find(|own| *own == kind).or_else(|| text::nearest(kind, kinds, 2));
    let meant = known.and_then(|kind| Some((current_version(kind, version)?, kind)));
    let is_recent =
        |(_, own, row): (_, &str, &ServedKinds)| own == kind && row.since >= Some(KubeVersion::OLDEST_SUPPORTED);
    let may_be_switched_on = (resource.api_version.contains("alpha") || resource.api_version.contains("beta"))
        && (known.is_none() || all().any(is_recent));
    if (is_built_in && may_be_switched_on) || (!is_built_in && meant.is_none()) {
        return false;
    }
    let may_be_new = meant.is_none() && may_be_custom && !review.is_before(KubeVersion(1, KubeVersion::NEWEST.1 + 1));
    let field = if known == Some(kind) { "apiVersion" } else { "kind" };
    let error = FieldError::NotServed(NotServed::Never { meant });
    review.add(resource.root().get(field), error, Response::RefusedInDryRun, may_be_new.then_some(Doubt::KubeVersion));
    true
}

/// What Argo CD tells a chart of the built-in API: each `group/version`, and each `group/version/Kind`.
pub fn api_versions(version: KubeVersion) -> Vec<String> {
    let served = all().filter(|(.., row)| row.are_served_in(version));
    let mut names: Vec<String> =
        served.flat_map(|(api_version, kind, _)| [api_version.to_owned(), format!("{api_version}/{kind}")]).collect();
    names.sort();
    names.dedup();
    names
}
