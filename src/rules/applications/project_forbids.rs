//! What an Application's project does not permit.

use super::Case;
use crate::fleet::Forbidden;
use crate::manifest::group_of;
use crate::rules::builder::FindingBuilder;

pub(super) fn explain(case: Case<'_>, project: &str, what: &Forbidden) -> FindingBuilder {
    let (thing, help, objects) = match what {
        Forbidden::Source(url) => (
            format!("the repository {url}"),
            "Add it to the project's `sourceRepos`. There `*` stops at a slash, and `**` does not.".to_owned(),
            &[][..],
        ),
        Forbidden::Destination { cluster, namespace } => (
            format!("the namespace `{namespace}` on {cluster}"),
            "Add one entry with both that cluster and that namespace to the project's `destinations`.".to_owned(),
            &[][..],
        ),
        Forbidden::Namespace(namespace, objects) => (
            format!("objects in the namespace `{namespace}`"),
            "Add that namespace to the project's `destinations`, or move the objects.".to_owned(),
            &objects[..],
        ),
        Forbidden::Kind(kind, objects) => (format!("the kind {kind}"), permitting(kind), &objects[..]),
        Forbidden::ManagedNamespace => {
            ("the Namespace that `managedNamespaceMetadata` applies".to_owned(), permitting("Namespace"), &[][..])
        }
    };
    let shown = match what {
        _ if case.condition.doubt.is_some() => {
            "The kind's CRD is not in sight. If its scope is as it seems, the sync fails."
        }
        Forbidden::Source(_) | Forbidden::Destination { .. } => "Argo CD shows an InvalidSpecError, and syncs nothing.",
        _ => "The sync fails before anything is applied.",
    };
    case.finding(format!("the project `{project}` forbids {thing} to {}", case.name()), "not permitted", "")
        .related(objects.iter().cloned())
        .because(shown)
        .help(help)
        .cause(format!("{project} {thing}"))
        .subject(thing)
}

fn permitting(group_kind: &str) -> String {
    let (group, kind) = (group_of(group_kind), group_kind.rsplit('/').next().unwrap_or_default());
    format!(
        "Take it off the project's blacklist, or add it to its whitelist:\n  - {{group: \"{group}\", kind: {kind}}}"
    )
}
