//! An object that two applications of one cluster hold.

use super::Case;
use crate::catalog::Severity;
use crate::fleet::Sharing;
use crate::manifest::Label;
use crate::rules::builder::FindingBuilder;

pub(super) fn explain(case: Case<'_>, other: &str, object: &Label, sharing: Sharing) -> FindingBuilder {
    let (own, name) = (case.application.name.as_str(), object.resource.as_ref().map(ToString::to_string));
    let (severity, shown) = match sharing {
        Sharing::Fails => {
            (Severity::Error, "With `FailOnSharedResource=true`, the sync fails if the other came first.")
        }
        Sharing::TakesOver => {
            (Severity::Warning, "Each sync takes it over, so the other turns OutOfSync, and either may prune it.")
        }
        Sharing::Harmless => (Severity::Note, "That does no harm while both write the same."),
    };
    let title = format!("{} is held by both {own} and {other}", name.unwrap_or_default());
    FindingBuilder::new(severity, title, object.clone())
        .related(case.condition.related.clone())
        .because(shown)
        .help("Keep it in one application. The other can refer to it.")
        .cause(format!("{} {} {sharing:?}", own.min(other), own.max(other)))
}
