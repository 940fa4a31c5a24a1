//! A claim that binds only for a pod, which nothing starts.

use super::pvc_before_consumer::explain_class;
use crate::cluster::storage::StorageClass;
use crate::fault::Fault;
use crate::kinds::PodStart;
use crate::rules::builder::FindingBuilder;
use crate::target::Mount;

pub fn explain(fault: &Fault<'_>, mount: Option<Mount<'_>>, class: &StorageClass) -> FindingBuilder {
    let claim = fault.task;
    let titled =
        |title: String| FindingBuilder::of(fault, title, claim.resource.name_label("Pending until a pod mounts it"));
    let builder = match mount {
        Some(Mount { consumer, start: PodStart::Blocked(field, why), .. }) => {
            titled(format!("{claim} is mounted only by {consumer}, which {why}"))
                .related([consumer.resource.label(field, "so no pod is scheduled with the claim")])
                .help(format!(
                    "Let the scheduler place a pod of {consumer}, leave the claim out until then, or use a class that \
                     binds at once."
                ))
        }
        Some(mount @ Mount { consumer, .. }) => {
            titled(format!("{claim} is mounted only by {consumer}, which starts no pod during the sync"))
                .related([mount.label("mounts it on a schedule or an event")])
                .because(format!("Unless {consumer} happens to run, nothing binds it."))
                .help("Add a Job in the claim's wave that mounts it once, or use a class that binds at once.")
        }
        None => titled(format!("nothing in sight mounts {claim}"))
            .because("Unless a pod from elsewhere mounts it, nothing binds it.")
            .help(
                "Mount the claim, remove it, or use a class that binds at once. If another application mounts it, \
                 lint the two together.",
            ),
    };
    explain_class(builder, claim, Some(class), fault.provenance)
}
