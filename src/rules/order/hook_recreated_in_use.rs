//! A claim that every sync deletes, while a workload holds on to it.

use rustc_hash::FxHashSet;

use crate::catalog::Severity;
use crate::fault::{Cause, Fault};
use crate::finding::Effect;
use crate::kinds::PodStart;
use crate::manifest::Kind;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Mount, Target, Task};

const MEND: &str = "Make the claim an ordinary resource.";

pub fn explain(fault: &Fault<'_>, mount: &Mount<'_>) -> FindingBuilder {
    let (claim, holder) = (fault.task, mount.consumer);
    let step = fault.impact.and_then(|impact| impact.wave).map_or_else(|| claim.step_name(), |wave| wave.to_string());
    let title = format!("{claim} is a hook, so {step} deletes it under {holder}");
    FindingBuilder::of(fault, title, claim.step_label("deleted and made anew in each of its phases"))
        .at_most(Severity::Warning)
        .related([mount.label("keeps it in use")])
        .because("A pod holds on to its claim, even after it has ended.")
        .shows(format!("The claim stays Terminating, so the sync hangs in {step}."))
        .help(MEND)
}

/// What the next sync will meet.
pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let is_recreated = |claim: &&Task<'_>| claim.annotations.deleted_before_creation && claim.wave.is_some();
    let mut claims = target.of_kind(Kind::PersistentVolumeClaim).filter(is_recreated).peekable();
    if claims.peek().is_none() {
        return;
    }
    let in_use = out.sync.faults.iter().filter(|fault| matches!(fault.cause, Cause::HookInUse(_)));
    let met_now: FxHashSet<usize> = in_use.map(|fault| fault.task.id).collect();
    for claim in claims.filter(|claim| !met_now.contains(&claim.id)) {
        let stays = |mount: &Mount<'_>| !mount.consumer.annotations.is_hook && matches!(mount.start, PodStart::AtOnce);
        let Some(mount) = target.mounts_of(claim).into_iter().find(stays) else { continue };
        let title = format!("{claim} is a hook, so the next sync deletes it under {}", mount.consumer);
        let builder =
            FindingBuilder::new(Severity::Warning, title, claim.step_label("deleted and made anew on every sync"))
                .related([mount.label("keeps it in use")])
                .because("The first sync passes, but on the next a pod may still mount the claim.")
                .because(format!(
                    "In that case the claim stays Terminating, so that sync hangs in {}; and its data is lost once the \
                 pod goes.",
                    claim.step_name()
                ))
                .help(MEND);
        out.report(Effect::SyncHangs, builder);
    }
}
