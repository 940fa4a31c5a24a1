//! A change that makes Argo CD delete something which holds data.

use rustc_hash::FxHashMap;

use crate::argo::Pruning;
use crate::catalog::Severity;
use crate::cluster::storage;
use crate::fault::Cause;
use crate::finding::Effect;
use crate::kinds::Pvc;
use crate::manifest::annotations::SYNC_OPTIONS;
use crate::manifest::{Kind, Label};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Fate, Orphan, Target, Task};

pub fn holds_data(target: &Target<'_>, task: &Task<'_>) -> bool {
    let spec = task.resource.spec();
    match task.resource.kind {
        _ if task.annotations.is_hook || task.is_stuck() => false,
        Kind::PersistentVolumeClaim | Kind::Namespace => true,
        Kind::StatefulSet => {
            spec.at("persistentVolumeClaimRetentionPolicy.whenDeleted").is("Delete")
                && spec.get("volumeClaimTemplates").items().next().is_some()
        }
        _ => task.is_custom && target.settings.knowledge.holds_data(&task.resource.group_kind),
    }
}

fn is_retained(target: &Target<'_>, task: &Task<'_>) -> bool {
    let claim = Pvc(task.resource.root());
    let name = task.resource.spec().get("volumeName").text();
    let old_volume =
        || target.previous.providers_of(&target.settings.knowledge, ("PersistentVolume", &name, None)).next();
    match task.resource.kind {
        // A volume that is made by hand is retained unless it says otherwise.
        Kind::PersistentVolumeClaim if claim.names_its_volume() => (old_volume()
            .or_else(|| target.find("PersistentVolume", &name, None)))
        .is_some_and(|volume| !volume.resource.spec().get("persistentVolumeReclaimPolicy").is("Delete")),
        Kind::PersistentVolumeClaim => storage::class_object(target.cluster, claim)
            .1
            .is_some_and(|class| class.root().get("reclaimPolicy").is("Retain")),
        _ => false,
    }
}

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let mut held: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for id in out
        .faults(|fault| matches!(fault.cause, Cause::PrunedInUse(_) | Cause::SlowToDelete(_) | Cause::PruneUnconfirmed))
    {
        held.entry(out.sync.faults[id].task.id).or_default().push(id);
    }
    for old in target.previous.tasks.iter().filter(|old| holds_data(target, old)) {
        let is_forced = old.counterpart.is_some_and(|id| out.sync.recreated.contains(&id));
        let Some((severity, how, help)) = deletion(target, old, is_forced) else { continue };
        let lost = if old.resource.kind == Kind::Namespace { "all that is in it" } else { "its data" };
        let mut builder = FindingBuilder::new(
            severity,
            format!("this change deletes {old}, and {lost}"),
            label(target, old, is_forced),
        )
        .because(how)
        .help(help)
        .help(format!(
            "If it is meant, say so beside the change: `# synclint: ignore[data-pruned] {old} is no longer needed`."
        ));
        if is_retained(target, old) {
            builder = builder.at_most(Severity::Note).because("Its volume has the policy `Retain`, so the data stays.");
        }
        let faults =
            held.remove(&if is_forced { old.counterpart.unwrap_or(old.id) } else { old.id }).unwrap_or_default();
        if let Some(Cause::PrunedInUse(mount) | Cause::SlowToDelete(Some(mount))) =
            faults.first().map(|id| &out.sync.faults[*id].cause)
        {
            let stops = if out.sync.faults[faults[0]].stops_sync() { ", and the sync stops there" } else { "" };
            builder = builder
                .at_least(Severity::Warning)
                .related([mount.label("still mounts it")])
                .because(format!("It stays Terminating while a pod of {} mounts it{stops}.", mount.consumer));
        }
        let finding = out.report(Effect::DataLoss, builder);
        out.results.explained.extend(faults.into_iter().filter_map(|id| Some((id, finding?))));
    }
}

/// A label on the old object is moved to the line that removed it.
fn label(target: &Target<'_>, old: &Task<'_>, is_forced: bool) -> Label {
    let resource = Some(old.resource.resource_name());
    match (old.counterpart.map(|id| &target.tasks[id]), target.previous.removal()) {
        (Some(new), _) if is_forced => {
            Label { resource, ..new.resource.label(new.annotations.options_node, "deleted, and made anew") }
        }
        (_, Some(removal)) => {
            Label { location: removal.location.clone(), message: "its Application goes".to_owned(), resource }
        }
        _ => old.resource.name_label("no longer in the manifests"),
    }
}

/// How sure the loss is, how it comes about, and the safe way. `None` if the object stays.
fn deletion(target: &Target<'_>, old: &Task<'_>, is_forced: bool) -> Option<(Severity, String, String)> {
    let guard = |option: &str| {
        format!("To keep it, first merge and sync `{SYNC_OPTIONS}: {option}` on it. The live object decides.")
    };
    let successor = old.live.and_then(|live| live.moves_to.as_ref());
    let is_automated = target.application.pruning() == Pruning::Automated;
    let (severity, how, help): (_, String, String) = match (target.previous.fate(old), target.previous.removal()) {
        _ if is_forced => (
            Severity::error_if(
                target
                    .application
                    .definition
                    .as_ref()
                    .is_some_and(|own| own.spec().0.at("syncPolicy.automated").is_map()),
            ),
            "Under `Force=true`, the sync deletes the live object and makes it anew.".into(),
            "Take `Force=true` off it.".into(),
        ),
        (Fate::Unconfirmed, _) => {
            (Severity::Note, "Argo CD first waits for someone to confirm that.".into(), guard("Prune=false"))
        }
        (Fate::Deleted, Some(removal)) if target.application.owner.is_some() => {
            let name = &target.application.name;
            let by = removal.by.as_ref().map_or_else(
                || format!("Once someone deletes the Application {name},"),
                |by| format!("{by} deletes the Application {name}, and"),
            );
            let moved = successor.map(|other| format!(", though {other} is to have it")).unwrap_or_default();
            let help = "To keep it, first merge and sync `preserveResourcesOnDeletion: true` on the set, the \
                Application without its finalizer, or `Delete=false` on the object and its Namespace. `Prune=false` \
                does not help.";
            (
                Severity::error_if(removal.is_automatic),
                format!("{by} its finalizer deletes the object{moved}."),
                help.into(),
            )
        }
        (Fate::Deleted, _) if is_automated => (
            Severity::Error,
            "The manifests no longer have it, and the Application prunes by itself.".into(),
            guard("Prune=false"),
        ),
        (Fate::Deleted | Fate::Orphaned(Orphan::NoAutomatedPrune), _) => (
            Severity::Warning,
            "The manifests no longer have it, so the next sync with prune deletes it.".into(),
            guard("Prune=false"),
        ),
        (Fate::Orphaned(Orphan::TakenOver), None) if is_automated => (
            Severity::Warning,
            format!("It moves to {}, and is pruned if this application syncs first.", successor?),
            guard("Prune=false"),
        ),
        _ => return None,
    };
    Some((severity, format!("{how} {} is taken to be live.", target.previous.state?.revision), help))
}
