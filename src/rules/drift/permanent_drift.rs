//! An object that is OutOfSync again as soon as it is synced.

use crate::argo::ignore_differences::escaped;
use crate::catalog::Severity;
use crate::fault::{Difference, Drift, DriftCause, Fault};
use crate::finding::{Change, Edit, Fix};
use crate::manifest::Resource;
use crate::rules::builder::FindingBuilder;
use crate::target::Target;
use crate::text;
use crate::yaml::{Node, Segment, dotted};

const MAX_SHOWN: usize = 6;

/// A clause about the field, and the cure in the manifest.
fn wording(cause: DriftCause) -> (&'static str, &'static str) {
    match cause {
        DriftCause::ListDefault => ("is filled in by the API server", "Write the defaults out:"),
        DriftCause::EmptyClusterIp => ("is empty, and the API server fills it in", "Remove the field."),
        DriftCause::PreserveUnknownFields => ("is false, which the API server does not store", "Remove the field."),
        DriftCause::EmptyMap => ("is an empty map, which the API server does not store", "Remove the field."),
        DriftCause::AggregatedRules => ("is overwritten with the aggregated rules", "Remove `rules`."),
        DriftCause::InjectedBundle => ("is overwritten by the injector", "Remove `caBundle`."),
        DriftCause::EmptySourceOptions => ("sets nothing, and Argo CD deletes it", "Remove the block."),
        DriftCause::RandomOutput => (
            "differs at each rendering",
            "Give the chart a fixed value. `lookup` finds nothing under Argo CD, so its fallback always runs.",
        ),
    }
}

pub fn explain(
    target: &Target<'_>,
    fault: &Fault<'_>,
    Drift { cause, differences }: &Drift<'_>,
) -> Option<FindingBuilder> {
    let (resource, first) = (fault.task.resource, differences.first()?);
    let (clause, cure) = wording(*cause);
    let path = dotted(&first.path);
    let label = first
        .default
        .as_ref()
        .map_or("differs from what is stored".to_owned(), |value| format!("gets {}", entry(first, value)));
    let title = format!("{resource} stays OutOfSync: `{path}` {clause}");
    let mut builder = FindingBuilder::new(Severity::Warning, title, resource.label(first.field, label))
        .subject(format!("{cause:?}"))
        .cause(format!("{cause:?} {}", resource.group_kind))
        .help(cure);
    if *cause == DriftCause::ListDefault {
        let mut lines: Vec<String> = Vec::new();
        for (difference, value) in differences.iter().filter_map(|one| Some((one, one.default.as_ref()?))) {
            let line = format!("  {}: {value}", expression(&difference.path));
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        builder = builder
            .because(
                "Under `ServerSideApply=true`, Argo CD up to 3.5 compares such a list whole, and knows no defaults.",
            )
            .help(lines[..lines.len().min(MAX_SHOWN)].join("\n"))
            .help("Or annotate the Application with `argocd.argoproj.io/compare-options: ServerSideDiff=true`.")
            .fix(writing_out(differences));
    }
    if fault.doubt.is_some() {
        builder = builder
            .because("No version of Argo CD is stated or in sight, so one before 3.6 is assumed.")
            .help("If it is 3.6 or later, say so with `--argocd-version` or `argocdVersion`.");
    }
    if target.cluster.argo_cd.config_map.is_none()
        && matches!(cause, DriftCause::ListDefault | DriftCause::AggregatedRules)
    {
        builder = builder.because("argocd-cm is not in sight, and is taken to leave the comparison as it is.");
    }
    let builder = builder.help(format!("Or have the Application ignore it:\n{}", ignoring(resource, differences)));
    Some(match cause {
        DriftCause::RandomOutput => builder
            .shows("It shows at the next commit or hard refresh, and each sync writes a new value.")
            .help("Add `RespectIgnoreDifferences=true` to its sync options, so that a sync keeps the old value.")
            .cause(format!("{}", first.field.location())),
        _ => builder,
    })
}

fn entry(difference: &Difference<'_>, value: &serde_json::Value) -> String {
    let key = dotted(&difference.path[difference.path.len().saturating_sub(1)..]);
    text::shortened(&format!("{key}: {value}"), 60).into_owned()
}

/// For every item of each list on the way.
fn expression(path: &[Segment]) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) if key.chars().all(|letter| letter.is_ascii_alphabetic()) => format!(".{key}"),
        Segment::Key(key) => format!(".{}", serde_json::Value::from(key.as_str())),
        Segment::Item { .. } => "[]?".to_owned(),
    };
    path.iter().map(step).collect()
}

fn ignoring(resource: &Resource, differences: &[Difference<'_>]) -> String {
    let key =
        |segment: &Segment| if let Segment::Key(key) = segment { Some(format!("/{}", escaped(key))) } else { None };
    let pointers: Option<Vec<String>> = differences.iter().map(|one| one.path.iter().map(key).collect()).collect();
    let (list, mut paths) = match pointers {
        Some(pointers) => ("jsonPointers", pointers),
        None => ("jqPathExpressions", differences.iter().map(|one| expression(&one.path)).collect()),
    };
    paths.sort();
    paths.dedup();
    let paths: String = paths.iter().map(|path| format!("\n        - {path}")).collect();
    let (group, kind, name) = (resource.group(), resource.kind_name(), &resource.name);
    format!(
        "  ignoreDifferences:\n    - group: \"{group}\"\n      kind: {kind}\n      name: {name}\n      {list}:{paths}"
    )
}

/// The first scalar in a node, and how many levels below it that is.
fn first_scalar(node: Node<'_>) -> Option<(Node<'_>, usize)> {
    if !node.is_map() && !node.is_list() {
        return node.existing().map(|scalar| (scalar, 0));
    }
    let mut children = node.pairs().map(|(_, value)| value).chain(node.items()).filter(|_| !node.is_alias());
    children.find_map(first_scalar).map(|(scalar, depth)| (scalar, depth + 1))
}

fn writing_out(differences: &[Difference<'_>]) -> Option<Fix> {
    let edit = |difference: &Difference<'_>| {
        let (scalar, levels) = first_scalar(difference.field)?;
        let Segment::Key(key) = difference.path.last()? else { return None };
        let change = Change::AddEntry { levels, key: key.clone(), value: difference.default.clone()? };
        Some(Edit { location: scalar.location(), change })
    };
    Some(Fix {
        title: "Write the defaults out".to_owned(),
        safe: true,
        edits: differences.iter().map(edit).collect::<Option<_>>()?,
    })
}
