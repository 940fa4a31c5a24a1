//! A resource that needs an object, or a key of one, that nothing provides.

use crate::controllers::near_misses::is_hashed;
use crate::fault::{Absence, Fault, MissingDependency};
use crate::rules::builder::FindingBuilder;
use crate::text;

const MAX_SHOWN: usize = 6;

pub fn explain(fault: &Fault<'_>, missing: &[MissingDependency<'_>]) -> Option<FindingBuilder> {
    let task = fault.task;
    let mut names: Vec<String> = missing.iter().map(name).collect();
    names.sort();
    names.dedup();
    let mut labels = missing.iter().take(MAX_SHOWN).map(|missing| match missing.evidence {
        Absence::OfKey { key, .. } => task.pod_label(key, "no such key"),
        Absence::BySnapshot => task.pod_label(missing.dependency.field, "not in the snapshot"),
        Absence::Pruned(_) => task.pod_label(missing.dependency.field, "this change prunes it"),
        Absence::BesideUnused(_) => task.pod_label(missing.dependency.field, "nothing provides it"),
    });
    let title = format!("{task} needs {}, which nothing provides", text::list(&names, 4));
    let mut builder = FindingBuilder::of(fault, title, labels.next()?).related(labels).subject(names.join(" "));
    let mut told = Vec::new();
    for missing in missing {
        let kind = std::mem::discriminant(&missing.evidence);
        if !told.contains(&kind) {
            told.push(kind);
            builder = with_evidence(builder, missing);
        }
    }
    Some(builder.cause(names.join(" ")))
}

fn with_evidence(
    builder: FindingBuilder,
    MissingDependency { dependency, evidence }: &MissingDependency<'_>,
) -> FindingBuilder {
    let kind = &dependency.kind;
    match evidence {
        Absence::BySnapshot => builder
            .because(format!("The snapshot lists every {kind}, and no application in sight makes this one."))
            .help(format!("Correct the name, or add the {kind} as an object that the sync applies.")),
        Absence::OfKey { holder, others, .. } => builder
            .related([holder.name_label("lacks the key")])
            .because(format!(
                "{holder} has only {}.",
                text::list(others.iter().map(|key| format!("`{key}`")), MAX_SHOWN)
            ))
            .help("Correct the key, add it, or mark the reference `optional: true`."),
        Absence::Pruned(old) => builder
            .because(format!("This change removes {old} from the manifests, and the sync prunes it."))
            .help("Keep it until nothing refers to it, or point the reference at what replaces it."),
        Absence::BesideUnused(unused) => {
            let (place, help) = match unused
                .namespace
                .filter(|own| dependency.namespace.as_ref().is_some_and(|wanted| wanted != own))
            {
                _ if is_hashed(&unused.resource.name, &dependency.name) => (
                    String::new(),
                    "kustomize renames a reference only if the generator states the same namespace as its user.",
                ),
                Some(namespace) => (format!(" in the namespace {namespace}"), "A pod reads only its own namespace."),
                None => (String::new(), "Correct one of the two names."),
            };
            builder
                .related([unused.resource.name_label("nothing uses this one")])
                .because(format!("The application has {unused}{place}, which nothing uses."))
                .help(format!("{help} If someone makes the {kind} by hand, pass it with `--context`."))
        }
    }
}

fn name(missing: &MissingDependency<'_>) -> String {
    match missing.evidence {
        Absence::OfKey { key, .. } => format!("the key `{}` of {}", key.text(), missing.dependency.object()),
        _ => missing.dependency.object(),
    }
}
