//! A claim that every sync deletes, while a workload holds on to it.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::manifest::{Kind, Label};
use crate::model::{App, Outcome, Stage, Start};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for claim in app
        .of_kind(Kind::PersistentVolumeClaim)
        .filter(|claim| claim.sync.deleted_before_creation && claim.position.is_some())
    {
        let uses = app.uses_of(claim);
        let Some(using) =
            uses.iter().find(|using| !app.members[using.member].sync.is_hook && matches!(using.start, Start::AtOnce))
        else {
            continue;
        };
        let holder = &app.members[using.member];
        let draft = FindingBuilder::new(
            Severity::Warning,
            format!("{claim} is a hook, so the next sync deletes it under {holder}"),
            claim.step_label("deleted and made anew on every sync"),
        )
        .related([Label { message: "keeps it in use".into(), ..using.label.clone() }])
        .because("The first sync passes, but on the next a pod may still mount the claim.")
        .help("Make the claim an ordinary resource.");
        let shown = format!(
            "The claim stays Terminating, so that sync hangs in {}; and its data is lost once the pod goes.",
            claim.step_name()
        );
        out.with_outcome(
            claim,
            Outcome { effect: Effect::SyncHangs, stops: Some(Stage::Wait), health: None, shown },
            draft,
        );
    }
}
