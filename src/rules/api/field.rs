//! How the findings about an objection name its field, and say what is in doubt.

use crate::api::{Doubt, Objection};
use crate::catalog::Severity;
use crate::manifest::{Label, Resource};
use crate::rules::builder::FindingBuilder;
use crate::text;
use crate::yaml::{Segment, dotted};

pub fn path(resource: &Resource, objection: &Objection<'_>) -> String {
    dotted(&objection.path(resource))
}

/// "`port` of Service/web", "an item of `verbs` of Role/reader", "the key `a b` of ConfigMap/settings".
pub fn name(resource: &Resource, objection: &Objection<'_>) -> String {
    let path = objection.path(resource);
    let key = path.iter().rev().find_map(|segment| if let Segment::Key(key) = segment { Some(key) } else { None });
    let Some(key) = key.map(|key| text::short_key(key)) else { return resource.to_string() };
    match path.last() {
        _ if objection.field.is_key() => format!("the key `{key}` of {resource}"),
        Some(Segment::Item { .. }) => format!("an item of `{key}` in {resource}"),
        _ => format!("`{key}` of {resource}"),
    }
}

/// A finding at the field, told from others by its path, with the part of the CRD that objects.
pub fn finding(
    resource: &Resource,
    objection: &Objection<'_>,
    severity: Severity,
    title: String,
    label: impl Into<String>,
) -> FindingBuilder {
    let is_root = objection.field.index() == resource.root().index();
    let primary = if is_root { resource.name_label(label) } else { resource.label(objection.field, label) };
    let schema = objection.schema.map(|part| Label {
        location: part.location(),
        message: "its schema".to_owned(),
        resource: None,
    });
    FindingBuilder::new(severity, title, primary).related(schema).subject(path(resource, objection))
}

/// An error, unless the objection is in doubt.
pub fn severity(objection: &Objection<'_>) -> Severity {
    Severity::error_if(objection.doubt.is_none())
}

/// Says that the API server rejects something, as surely as that is known.
pub fn rejected(builder: FindingBuilder, objection: &Objection<'_>, what: &str) -> FindingBuilder {
    match objection.doubt {
        Some(Doubt::KubeVersion) => builder
            .because(format!("Depending on its version and flags, the API server rejects {what}."))
            .help("State the cluster's version with `--kube-version` or `kubeVersion`."),
        Some(Doubt::Schema) => builder
            .because(format!("If the cluster has this version of the CRD, the API server rejects {what}."))
            .help("If the cluster has another version, give its CRD with `--snapshot` or `--schemas`."),
        Some(Doubt::Wraps) => builder.because(format!("The API server stores another number, or rejects {what}.")),
        Some(Doubt::Placeholder) => builder
            .because(format!("Unless a plugin fills the value in, the API server rejects {what}."))
            .help("Argo CD fills in no placeholder. Write the value, or name the `plugin` in the source."),
        _ if objection.rests_on_placeholder() => builder
            .because(format!("The API server rejects {what}."))
            .help("If a plugin fills the value in, pipe the plugin's output to synclint."),
        _ => builder.because(format!("The API server rejects {what}.")),
    }
}
