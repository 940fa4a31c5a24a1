//! A change that the API server refuses to make to a live object.

use crate::api::updates::{Difference, Immutable, Reason};
use crate::fact::Unknown;
use crate::fault::Fault;
use crate::manifest::Kind;
use crate::manifest::annotations::SYNC_OPTIONS;
use crate::rules::builder::FindingBuilder;
use crate::target::{Mount, Target};
use crate::text;
use crate::yaml::Node;

fn shown(value: Node<'_>) -> String {
    match value.exists() {
        true if value.is_map() || value.is_list() => format!("`{}`", text::shortened(&value.to_json().to_string(), 80)),
        true => format!("`{}`", text::shortened(&value.text(), 80)),
        false => "nothing".to_owned(),
    }
}

pub fn explain(
    target: &Target<'_>,
    fault: &Fault<'_>,
    Immutable { field, reason, difference }: &Immutable<'_>,
) -> FindingBuilder {
    let (task, resource, Difference { path, old, new }) = (fault.task, fault.task.resource, difference);
    let is_secret = resource.kind == Kind::Secret && *field == "data";
    let change = if is_secret { "changes".to_owned() } else { format!("goes from {} to {}", shown(*old), shown(*new)) };
    let (title, why) = match reason {
        Reason::LostByReplace => (
            format!("{task} cannot be replaced"),
            format!("Under `Replace=true` the manifest is sent whole, and it lacks the `{path}` that the cluster set."),
        ),
        Reason::Grows => {
            (format!("{task} may be unable to grow"), format!("Its size {change}, which needs `allowVolumeExpansion`."))
        }
        Reason::Shrinks => (format!("{task} cannot shrink"), format!("Its size {change}.")),
        Reason::StoredVersionRemoved => (
            format!("{task} cannot drop the version {}", shown(*old)),
            "Objects are stored in that version.".to_owned(),
        ),
        Reason::LeftByServerSideApply => (
            format!("{task} cannot turn to `Recreate` by server-side apply"),
            "That leaves the `rollingUpdate` which the server filled in, and the two do not go together.".to_owned(),
        ),
        Reason::Rule(message) => {
            (format!("the CRD of {task} refuses this change: {message}"), format!("`{path}` {change}."))
        }
        Reason::Marked => (format!("{task} is immutable, and changes"), format!("`{path}` {change}.")),
        _ => (format!("`{field}` of {task} cannot be changed"), format!("`{path}` {change}.")),
    };
    let title = if fault.doubt.is_none() { title.replace("may be unable to", "cannot") } else { title };
    let revision = target.previous.state.map_or("", |previous| &previous.revision);
    let primary = match is_secret || *reason == Reason::LostByReplace {
        true => resource.name_label("the update is refused"),
        false => resource.label(
            Some(*new).filter(|own| own.is_written()).unwrap_or(resource.at(field)),
            format!("was {}", shown(*old)),
        ),
    };
    let builder = FindingBuilder::of(fault, title, primary)
        .with_provenance(fault.provenance, "the class says so")
        .because(format!("{why} The object of {revision} is taken to be live."))
        .help(safe_way(resource.kind, field, reason))
        .subject(if field.is_empty() { path } else { *field });
    let builder = match &fault.doubt {
        Some(Unknown::Expansion(_)) => {
            builder.help("Pass the StorageClass with `--context` or `--snapshot` to settle this.")
        }
        _ => builder,
    };
    let key = path.rsplit('.').next().unwrap_or_default();
    if is_secret { builder } else { builder.on_change(telling_texts(*old, *new).chain([key.to_owned()])) }
}

/// A value is often put together from parts, as an image is from its tag, so its words count too.
pub fn telling_texts(old: Node<'_>, new: Node<'_>) -> impl Iterator<Item = String> {
    let mut texts = vec![new.text().into_owned(), old.text().into_owned()];
    [new, old].iter().for_each(|value| value.walk(&mut |_, part| texts.push(part.text().into_owned())));
    texts.truncate(20);
    let parts = |text: &String| Vec::from_iter(text.split([':', '@', '/', '-']).map(str::to_owned));
    let old_parts = parts(&texts[1]);
    let new_parts = parts(&texts[0]).into_iter().filter(move |part| !old_parts.contains(part));
    texts.into_iter().chain(new_parts)
}

fn safe_way(kind: Kind, field: &str, reason: &Reason) -> String {
    let recreate = format!("annotate it with `{SYNC_OPTIONS}: Force=true,Replace=true`");
    match (kind, reason) {
        (_, Reason::LostByReplace) => "Drop `Replace=true`. For a large object, use `ServerSideApply=true`.".to_owned(),
        (_, Reason::LeftByServerSideApply) => {
            format!("Sync this change once with `{SYNC_OPTIONS}: ServerSideApply=false` on the Deployment.")
        }
        (_, Reason::StoredVersionRemoved) => {
            "Keep it with `served: false` until the objects are migrated and it has left `status.storedVersions`."
                .to_owned()
        }
        (Kind::Job, _) => {
            format!("Make the Job a hook, or give it a new name each time. To run it again at each sync, {recreate}.")
        }
        (Kind::PersistentVolumeClaim | Kind::PersistentVolume, _) => {
            "Undo the change, or add a new claim and copy the data. Forcing the sync would delete the data.".to_owned()
        }
        (Kind::StatefulSet, _) => format!(
            "Before the sync, delete it with `kubectl delete --cascade=orphan`; its pods and claims stay.{}",
            if field.ends_with("Templates") {
                " Existing claims do not change with the template, so edit each too."
            } else {
                ""
            }
        ),
        (Kind::ConfigMap | Kind::Secret, Reason::Marked) => "Give it a new name, and refer to that.".to_owned(),
        _ if field == "spec.selector" => {
            format!(
                "Keep the selector, and put new labels on the pods alone. Or, at the cost of downtime, \
                 {recreate} for one sync."
            )
        }
        (Kind::CustomResourceDefinition, _) => "Undo the change. Deleting a CRD deletes all its objects.".to_owned(),
        _ => format!("Give the object a new name. Or, if it may be deleted and made anew, {recreate} for one sync."),
    }
}

pub fn slow_to_delete(fault: &Fault<'_>, holder: Option<Mount<'_>>) -> FindingBuilder {
    let task = fault.task;
    let primary = task.resource.label(task.annotations.options_node, "deleted, to be made anew");
    FindingBuilder::of(fault, format!("{task} is forced, and does not go in time"), primary)
        .related(holder.map(|mount| mount.label("keeps it in use")))
        .because(match holder {
            Some(_) => "A claim stays Terminating while a pod mounts it, and its data goes once the pod does.",
            None => "`Force=true` alone does not wait for a pod to end, so the pod is deleted and none is made.",
        })
        .help(if holder.is_some() { "Take `Force=true` off the claim." } else { "Add `Replace=true`, which waits." })
        .subject("force")
}
