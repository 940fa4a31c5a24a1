//! An ordinary Job that deletes itself.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::manifest::Kind;
use crate::model::{App, Outcome};
use crate::rules::{FindingBuilder, Reporter};
use crate::text::duration;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for job in app.of_kind(Kind::Job).filter(|job| !job.sync.is_hook && !job.sync.is_skipped) {
        let field = job.resource.spec().get("ttlSecondsAfterFinished");
        let Some(seconds) = field.int() else { continue };
        let draft = FindingBuilder::new(
            Severity::Warning,
            format!("{job} deletes itself, and is no hook"),
            job.resource.label(field, format!("gone {} after it ends", duration(seconds))),
        )
        .help("Make it a hook, with `argocd.argoproj.io/hook: Sync`, or remove `ttlSecondsAfterFinished`.");
        let shown = "Once it is gone the application is OutOfSync, and self-heal runs the Job again.".to_owned();
        out.with_outcome(job, Outcome { effect: Effect::Drift, stops: None, health: None, shown }, draft);
    }
}
