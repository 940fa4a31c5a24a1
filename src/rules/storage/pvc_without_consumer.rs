//! A claim that binds only for a pod, which nothing starts.

use super::pvc_before_consumer::binds_late;
use crate::catalog::Severity;
use crate::health::Health;
use crate::knowledge::BindingMode;
use crate::manifest::{Kind, Label};
use crate::model::storage::{Claim, Class};
use crate::model::{App, Start, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for claim in app.of_kind(Kind::PersistentVolumeClaim) {
        let Class::Known { name, mode: BindingMode::WaitForFirstConsumer, provenance } =
            app.cluster.class_of(Claim(claim.resource.root()))
        else {
            continue;
        };
        let uses = app.uses_of(claim);
        let may_be_mounted = uses.iter().any(|using| matches!(using.start, Start::AtOnce))
            || app.foreign_uses_of(claim, false).is_some()
            || app.is_incomplete()
            || app.cluster.unread_may_hold(&["laim"]);
        if may_be_mounted || app.cluster.binds_without_pod(claim.resource, claim.namespace) {
            continue;
        }
        let occasional = uses.iter().find(|using| matches!(using.start, Start::Later));
        let held = uses.iter().find_map(|using| match using.start {
            Start::Held(field, why) => Some((&app.members[using.member], field, why)),
            _ => None,
        });
        let primary = claim.resource.name_label("Pending until a pod mounts it");
        let draft = match (occasional, held) {
            (Some(using), _) => {
                let consumer = &app.members[using.member];
                FindingBuilder::new(Severity::Warning, format!("{claim} is mounted only by {consumer}, which starts no pod during the sync"), primary)
                    .related([Label { message: "mounts it on a schedule or an event".into(), ..using.label.clone() }])
                    .because(format!("Unless {consumer} happens to run, nothing binds it."))
                    .help("Add a Job in the claim's wave that mounts it once, or use a class that binds at once.")
            }
            (None, Some((consumer, field, why))) => FindingBuilder::new(Severity::Error, format!("{claim} is mounted only by {consumer}, which {why}"), primary)
                .related([consumer.resource.label(field, "so no pod is scheduled with the claim")])
                .help(format!("Let the scheduler place a pod of {consumer}, leave the claim out until then, or use a class that binds at once.")),
            (None, None) => FindingBuilder::new(Severity::Warning, format!("nothing in sight mounts {claim}"), primary)
                .because("Unless a pod from elsewhere mounts it, nothing binds it.")
                .help("Mount the claim, remove it, or use a class that binds at once. If another application mounts it, lint the two together."),
        };
        out.stuck(claim, Symptom::Stays(Health::Progressing), binds_late(draft, &name, &provenance));
    }
}
