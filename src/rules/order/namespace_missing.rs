//! An object in a namespace that the cluster lacks and nothing creates.

use crate::catalog::Severity;
use crate::fleet::Grouping;
use crate::manifest::Kind;
use crate::model::{App, Stage};
use crate::rules::{FindingBuilder, Reporter};
use crate::text;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    if !app.cluster.knows_all(Kind::Namespace) || app.is_incomplete() || app.cluster.unread_may_hold(&["Namespace"]) {
        return;
    }
    for member in app.synced() {
        let Some(namespace) = member.namespace.filter(|namespace| !text::is_placeholder(namespace)) else { continue };
        let exists = app.cluster.possible_objects("Namespace", namespace).next().is_some()
            || app.cluster.far.created_namespaces.contains(namespace)
            || ["Project", "ProjectRequest"].iter().any(|kind| app.find(kind, namespace, None).is_some());
        // A custom kind whose CRD is out of sight may have no namespace at all.
        let is_surely_namespaced = !member.is_custom || app.cluster.crd(&member.resource.group_kind).is_some();
        if exists || !(is_surely_namespaced || member.resource.namespace.is_some()) {
            continue;
        }
        // Only the Application tells whether Argo CD creates the destination.
        let is_certain = is_surely_namespaced
            && app
                .destination
                .is_some_and(|destination| destination != namespace || app.input.grouping == Grouping::Application);
        let unless = if is_certain {
            ""
        } else {
            " It may be that Argo CD does not create it either; it would only for the destination, under `CreateNamespace=true`."
        };
        let draft = FindingBuilder::new(
            Severity::error_if(is_certain),
            format!("{member} goes into the namespace `{namespace}`, which does not exist"),
            member.resource.label(member.resource.namespace_node(), "not in the snapshot"),
        )
        .because(format!("The snapshot lists every Namespace, and no manifest creates this one.{unless}"))
        .help(format!(
            "Add a Namespace `{namespace}` to the application.{}",
            if app.destination.is_none() { " `--namespace` names the destination." } else { "" }
        ))
        .cause(namespace);
        out.rejected(member, Stage::Apply, draft);
    }
}
