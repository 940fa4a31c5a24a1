//! A resource that needs an object, or a key of one, that nothing provides.

use crate::fault::{Fault, MissingDependency};
use crate::kinds::data_keys;
use crate::rules::builder::FindingBuilder;
use crate::text;

const MAX_SHOWN: usize = 6;

pub fn explain(fault: &Fault<'_>, missing: &[MissingDependency<'_>]) -> Option<FindingBuilder> {
    let task = fault.task;
    let mut names: Vec<String> = missing.iter().map(name).collect();
    names.sort();
    names.dedup();
    let mut labels = missing.iter().take(MAX_SHOWN).map(|missing| match missing.lacking_key {
        Some((_, key)) => task.pod_label(key, "no such key"),
        None => task.pod_label(missing.dependency.field, "not in the snapshot"),
    });
    let exists = if names.len() == 1 { "does not exist" } else { "do not exist" };
    let title = format!("{task} needs {}, which {exists}", text::list(&names, 4));
    let mut builder = FindingBuilder::of(fault, title, labels.next()?).related(labels).subject(names.join(" "));
    if let Some(absent) = missing.iter().find(|missing| missing.lacking_key.is_none()) {
        let kind = &absent.dependency.kind;
        builder = builder
            .because(format!("The snapshot lists every {kind}, and no application in sight makes this one."))
            .help(format!("Correct the name, or add the {kind} as an object that the sync applies."));
    }
    if let Some((holder, _)) = missing.iter().find_map(|missing| missing.lacking_key) {
        let keys = text::list(data_keys(holder).map(|key| format!("`{key}`")), MAX_SHOWN);
        builder = builder
            .related([holder.name_label("lacks the key")])
            .because(format!("{holder} has only {keys}."))
            .help("Correct the key, add it, or mark the reference `optional: true`.");
    }
    Some(builder.cause(names.join(" ")))
}

fn name(missing: &MissingDependency<'_>) -> String {
    match missing.lacking_key {
        Some((_, key)) => format!("the key `{}` of {}", key.text(), missing.dependency.object()),
        None => missing.dependency.object(),
    }
}
