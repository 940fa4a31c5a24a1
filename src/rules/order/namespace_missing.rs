//! An object in a namespace that the cluster lacks and nothing creates.

use crate::fact::Provenance;
use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;
use crate::target::Target;

pub fn explain(target: &Target<'_>, fault: &Fault<'_>, namespace: &str) -> FindingBuilder {
    let (task, resource) = (fault.task, fault.task.resource);
    if !matches!(fault.provenance, Provenance::Snapshot) {
        let title = format!("{task} goes into the namespace `{namespace}`, which nothing creates");
        return FindingBuilder::of(fault, title, resource.label(resource.namespace_node(), "first used here"))
            .because("This change is the first to use it, and the repository creates its other namespaces.")
            .help(format!("Add a Namespace `{namespace}`, or `CreateNamespace=true` if it is the destination."))
            .cause(namespace);
    }
    let unless = match fault.doubt {
        None => "",
        Some(_) => {
            " It may be that Argo CD does not create it either; it would only for the destination, under \
             `CreateNamespace=true`."
        }
    };
    let hint = if target.destination.is_none() { " `--namespace` names the destination." } else { "" };
    let title = format!("{task} goes into the namespace `{namespace}`, which does not exist");
    FindingBuilder::of(fault, title, resource.label(resource.namespace_node(), "not in the snapshot"))
        .because(format!("The snapshot lists every Namespace, and no manifest creates this one.{unless}"))
        .help(format!("Add a Namespace `{namespace}` to the application.{hint}"))
        .cause(namespace)
}
