//! A kind or version that the API server does not serve.

use super::field;
use crate::api::{Doubt, NotServed, Objection, Response};
use crate::catalog::Severity;
use crate::manifest::Resource;
use crate::rules::builder::FindingBuilder;
use crate::text;

pub fn explain(resource: &Resource, objection: &Objection<'_>, why: &NotServed<'_>) -> FindingBuilder {
    let (version, kind) = (&resource.api_version, resource.kind_name());
    let is_served = objection.response == Response::Deprecated;
    let (which, help) = match why {
        NotServed::Removed { removed, successor } => (
            format!("which Kubernetes {removed} and later do not serve"),
            successor.map_or_else(
                || format!("Remove it: {kind} has no later version."),
                |successor| format!("Use `{successor}`, and see that its fields are the same."),
            ),
        ),
        NotServed::NotYet { since } => (
            format!("in which Kubernetes serves {kind} only from {since}"),
            "Use an older version, or upgrade first.".to_owned(),
        ),
        NotServed::Never { meant } => (
            format!("in which Kubernetes has no kind {kind}"),
            match meant {
                Some((version, meant)) if *meant == kind => format!("Use `apiVersion: {version}`."),
                Some((version, meant)) => format!("Did you mean `{meant}` of `{version}`?"),
                None => "Give it the `apiVersion` of the CRD or API server that has this kind.".to_owned(),
            },
        ),
        NotServed::ByCrd { served } => {
            ("which its CRD does not serve".to_owned(), format!("The CRD serves {}.", text::list(served, 8)))
        }
        NotServed::DeprecatedByCrd => {
            ("which its CRD marks as deprecated".to_owned(), "Move to a later version of the CRD.".to_owned())
        }
    };
    let severity = if is_served { Severity::Note } else { field::severity(objection) };
    let label = if is_served { "deprecated" } else { "not served" };
    let builder = field::finding(resource, objection, severity, format!("{resource} uses {version}, {which}"), label)
        .subject("")
        .cause(format!("{version}/{kind}"))
        .help(help);
    match objection.doubt {
        _ if is_served => {
            builder.because("The cluster serves it for now. After an upgrade that ends this, the sync fails.")
        }
        Some(Doubt::KubeVersion) => builder
            .because("The cluster's version is not stated, and it may not serve it.")
            .help("State the version with `--kube-version` or `kubeVersion`."),
        Some(_) => builder.because("The cluster may have this version of the CRD."),
        None => builder.because("The API server does not know the kind in this version."),
    }
}
