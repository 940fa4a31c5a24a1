//! A field that the API server will reject.

use crate::catalog::Severity;
use crate::finding::{Change, Edit, Fix};
use crate::manifest::typed::{self, Mismatch};
use crate::manifest::{Kind, Label, Resource};
use crate::model::{App, Member, Stage};
use crate::rules::{FindingBuilder, Reporter};
use crate::text;
use crate::yaml::{Node, Segment};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for member in app.members.iter().filter(|member| member.sync.is_applied()) {
        let resource = member.resource;
        let in_metadata = metadata_mismatches(resource);
        // kubectl decodes the metadata itself, so the dry run already fails on that.
        let stage = if in_metadata.is_empty() { Stage::Apply } else { Stage::DryRun };
        let mut mismatches = in_metadata;
        mismatches.extend(typed::mismatches(resource));
        mismatches
            .retain(|mismatch| !text::is_placeholder(&mismatch.node.text()) && !is_annotation(resource, mismatch.node));
        if let Some(draft) = wrong_types(resource, &mismatches)
            .or_else(|| deadline_too_low(member))
            .or_else(|| empty_name(app, resource))
        {
            out.rejected(member, stage, draft);
        }
    }
}

fn metadata_mismatches(resource: &Resource) -> Vec<Mismatch<'_>> {
    let maps = [resource.labels(), resource.annotations()];
    let labels = maps[0].entries_if_any(|_, value| !value.is_text()).into_iter().map(|entry| entry.value);
    let strings = [resource.name_node(), resource.namespace_node()]
        .into_iter()
        .chain(labels)
        .filter(|node| !node.is_text())
        .map(|node| Mismatch { node, expected: "a string" });
    strings
        .chain(maps.into_iter().filter(|node| !node.is_map()).map(|node| Mismatch { node, expected: "a map" }))
        .filter(|mismatch| mismatch.node.exists())
        .collect()
}

fn path_to(resource: &Resource, node: Node<'_>) -> Vec<Segment> {
    resource.root().descend_to(node.range().start).1
}

/// Those of a pod template belong to `invalid-annotation`.
fn is_annotation(resource: &Resource, node: Node<'_>) -> bool {
    matches!(&path_to(resource, node)[..], [.., Segment::Key(owner), Segment::Key(_), Segment::Key(parent), _] if owner == "template" && parent == "annotations")
}

/// The value as it was evidently meant.
fn retyped(mismatch: &Mismatch<'_>) -> Option<Edit> {
    let (node, location) = (mismatch.node, mismatch.node.location());
    let change = match mismatch.expected {
        "a string" if node.scalar().is_some() && !node.is_alias() => Change::SetText(location.text().to_owned()),
        "a 32-bit integer" | "an integer" => Change::SetNumber(node.str()?.parse::<i32>().ok()?.into()),
        _ => return None,
    };
    Some(Edit { location, change })
}

fn wrong_types(resource: &Resource, mismatches: &[Mismatch<'_>]) -> Option<FindingBuilder> {
    let (first, others) = mismatches.split_first()?;
    let label = |mismatch: &Mismatch<'_>| -> Label {
        resource.label(mismatch.node, format!("{}, not {}", mismatch.node.type_name(), mismatch.expected))
    };
    let field = first.node.key().map_or("an item".to_owned(), |key| format!("`{}`", key.text()));
    let edits: Option<Vec<Edit>> = mismatches.iter().map(retyped).collect();
    let help = match retyped(first).map(|edit| edit.change) {
        Some(Change::SetText(text)) => format!("Quote it: `\"{text}\"`."),
        Some(Change::SetNumber(number)) => format!("Remove the quotes: `{number}`."),
        _ => format!("Write {} here.", first.expected),
    };
    let draft =
        FindingBuilder::new(Severity::Error, format!("{field} of {resource} must be {}", first.expected), label(first))
            .related(others.iter().take(8).map(label))
            .because("The API server rejects the object.")
            .help(help);
    Some(draft.fix(edits.map(|edits| Fix { title: "Give the value its type".to_owned(), safe: true, edits })))
}

fn deadline_too_low(member: &Member<'_>) -> Option<FindingBuilder> {
    let resource = member.resource;
    let (deadline, field) = member.workload.filter(|_| resource.kind == Kind::Deployment)?.progress_deadline()?;
    let least = resource.spec().get("minReadySeconds");
    let floor = least.int().unwrap_or(0);
    if deadline > floor {
        return None;
    }
    let default = if field.exists() { "" } else { ", the default" };
    let draft = FindingBuilder::new(
        Severity::Error,
        format!("the progress deadline of {resource} must be above its minReadySeconds"),
        resource.label(field.or(least), format!("a deadline of {deadline}{default}, against {floor}")),
    );
    Some(
        draft
            .because("The API server rejects the object.")
            .help(format!("Set `progressDeadlineSeconds` above {floor}.")),
    )
}

/// Only a warning: the real render may have the value that this one lacked.
fn empty_name(app: &App<'_>, resource: &Resource) -> Option<FindingBuilder> {
    (resource.name.is_empty() && !app.is_incomplete()).then(|| {
        FindingBuilder::new(
            Severity::Warning,
            format!("this {} has an empty name", resource.kind_name()),
            resource.name_label("empty"),
        )
        .because("Unless Argo CD renders it with a value that is missing here, the object is rejected.")
        .help("Give it a name, or render with all the values that Argo CD has.")
    })
}
