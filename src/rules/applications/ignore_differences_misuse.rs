//! An entry of `ignoreDifferences` that cannot do what it was written for.

use crate::argo::ignore_differences::{IgnoreDifferences, escaped, keys_of};
use crate::argo::{Application, jq};
use crate::catalog::Severity;
use crate::finding::Effect;
use crate::manifest::Label;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::span::Origin;
use crate::target::{Target, Task};
use crate::text;
use crate::yaml::Node;

/// Maps whose keys may hold a slash, and whose values are never maps.
const FLAT_MAPS: [&str; 4] = ["annotations", "labels", "matchLabels", "nodeSelector"];

/// The field at fault, a clause about it, and the help.
type Misuse<'a> = (Node<'a>, String, String);

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let Some(application) = &target.application.definition else { return };
    let entries = application.spec().0.get("ignoreDifferences").items().take(crate::limits::OBJECTIONS);
    for entry in entries.map(IgnoreDifferences) {
        let finding = |severity: Severity, (field, clause, help): Misuse<'_>| {
            let (location, resource) = (application.locate(field), Some(application.resource.resource_name()));
            let subject = format!("{} {}", entry.0.get("kind").text(), field.text());
            let title = format!("`ignoreDifferences` of Application/{} {clause}", application.name);
            let primary = Label { location: location.clone(), message: "has no effect".to_owned(), resource };
            FindingBuilder::new(severity, title, primary).help(help).cause(subject.clone()).subject(subject)
        };
        for expression in entry.expressions().filter(|expression| !text::is_placeholder(&expression.text())) {
            let Some(slip) = jq::slip(&expression.text()) else { continue };
            let misuse = (expression, format!("has a jq expression that {slip}"), "Mend the expression.".to_owned());
            let shown = "It does not compile, so Argo CD shows a ComparisonError and the status Unknown.";
            out.report(Effect::SyncFails, finding(Severity::Error, misuse).because(shown));
        }
        let misuses = entry.pointers().filter_map(pointer).chain(selection(target, application, entry));
        for misuse in misuses.chain(emptiness(entry)) {
            let shown = "So the difference that it should hide keeps the application OutOfSync.";
            out.report(Effect::Drift, finding(Severity::Warning, misuse).because(shown));
        }
    }
}

fn emptiness(entry: IgnoreDifferences<'_>) -> Option<Misuse<'_>> {
    let help = "Add `jsonPointers`, `jqPathExpressions` or `managedFieldsManagers`.";
    (entry.pointers().chain(entry.expressions()).chain(entry.managers()).next().is_none())
        .then(|| (entry.0.get("kind"), "has an entry that names no field".to_owned(), help.to_owned()))
}

fn pointer(field: Node<'_>) -> Option<Misuse<'_>> {
    let text = field.non_empty_str().filter(|text| !text::is_placeholder(text))?;
    let keys = keys_of(&text);
    let flat = keys.iter().position(|key| FLAT_MAPS.contains(&key.as_str()));
    let (clause, help) = match flat.map(|at| keys.split_at(at + 1)) {
        _ if !text.starts_with('/') => {
            let meant =
                if text.contains('/') { text.to_string() } else { text.trim_start_matches('.').replace('.', "/") };
            ("that does not start with a slash", format!("Write `/{meant}`."))
        }
        _ if keys.iter().any(|key| key == "*") => {
            ("with a wildcard, which pointers lack", "Use `jqPathExpressions`, where `[]` means each item.".to_owned())
        }
        Some((map, key @ [domain, _])) if domain.contains('.') || map.iter().any(|key| key == "metadata") => {
            ("to a key whose slash is not escaped", format!("Write `/{}/{}`.", map.join("/"), escaped(&key.join("/"))))
        }
        _ => return None,
    };
    Some((field, format!("has a pointer {clause}"), help))
}

/// A template serves many applications, so an entry of one may well match nothing in some.
fn selection<'a>(target: &Target<'_>, application: &Application, entry: IgnoreDifferences<'a>) -> Option<Misuse<'a>> {
    let [group, kind, name, namespace] = entry.0.get_each(["group", "kind", "name", "namespace"]);
    let is_open = [group, kind, name, namespace].iter().any(|field| text::is_placeholder(&field.text()));
    if is_open || target.tasks.iter().any(|task| entry.is_about(task.resource, task.namespace)) {
        return None;
    }
    let is_template = application.is_generated() || matches!(application.resource.tree().file.origin, Origin::Rendered);
    let is_whole = !target.is_incomplete() && !target.tasks.is_empty();
    let of_kind: Vec<&Task<'_>> = target.tasks.iter().filter(|task| entry.has_kind(task.resource)).collect();
    let in_group: Vec<&Task<'_>> = of_kind.iter().copied().filter(|task| entry.has_group(task.resource)).collect();
    let named = in_group.iter().find(|task| entry.has_name(task.resource));
    let (field, clause, help) = match (of_kind.first(), named) {
        (Some(first), _) if in_group.is_empty() && !kind.text().contains('*') => {
            let (own, meant) = (group.text(), first.resource.group());
            // Another API group may have a kind of that name.
            if own.contains('.') && !own.starts_with(&format!("{meant}/")) && (is_template || !is_whole) {
                return None;
            }
            let clause = format!("is for the group `{own}`, and {} is of `{meant}`", kind.text());
            (group.or(kind), clause, format!("Write `group: \"{meant}\"`."))
        }
        _ if !is_whole => return None,
        (_, Some(task)) if !is_template => {
            let meant = task.namespace.unwrap_or_default();
            (namespace, format!("names another namespace than that of {task}"), format!("Write `namespace: {meant}`."))
        }
        (_, None) if !in_group.is_empty() => {
            let names = in_group.iter().map(|task| task.resource.name.as_str());
            let near = names.clone().find(|own| own.contains(&*name.text())).or(text::nearest(&name.text(), names, 2));
            let help = near.map(|near| format!("Did you mean `{near}`? The name is that of the rendered object."));
            let help = help.or((!is_template).then(|| "Correct the name, or remove the entry.".to_owned()))?;
            (name, format!("names the {} `{}`, which it does not have", kind.text(), name.text()), help)
        }
        (None, _) => {
            let kinds = target.tasks.iter().map(|task| task.resource.kind_name());
            let help = text::nearest(&kind.text(), kinds, 2).map(|near| format!("Did you mean `{near}`?"));
            let help = help.or((!is_template).then(|| "Correct the kind, or remove the entry.".to_owned()))?;
            (kind, format!("is for the kind {}, which it does not have", kind.text()), help)
        }
        _ => return None,
    };
    Some((field, clause, help))
}
