//! Manifests that look deployed, and that Argo CD never applies.

use super::Case;
use crate::catalog::Severity;
use crate::fleet::{Exclusion, PassedOver, Unread};
use crate::manifest::Label;
use crate::rules::builder::FindingBuilder;
use crate::text;

pub(super) fn passed_over(case: Case<'_>, PassedOver { why, files, is_all }: &PassedOver) -> FindingBuilder {
    let (reason, help) = match why {
        Unread::InSubFolder => ("It reads no sub-folder.", "Add `directory: {recurse: true}` to the source."),
        Unread::OtherExtension => {
            ("It reads only `.yaml`, `.yml`, `.json` and `.jsonnet`, in lower case.", "Rename the files.")
        }
        Unread::LeftOutByGlobs => ("Its `include` or `exclude` leaves them out.", "Correct the pattern."),
    };
    let (name, files) = (case.name(), text::list(files, 3));
    let title = match is_all {
        true => format!("{name} yields no object, though its folder has {files}"),
        false => format!("{name} passes over {files}"),
    };
    case.finding(title, "this source", "never applied")
        .at_most(if case.condition.doubt.is_some() { Severity::Note } else { Severity::Warning })
        .because(format!("{reason} The application shows Synced and Healthy without them."))
        .help(help)
}

pub(super) fn excluded(case: Case<'_>, kind: &str, why: &Exclusion) -> FindingBuilder {
    let (severity, reason, help) = match why {
        Exclusion::Always => (Severity::Note, "Argo CD always excludes it".to_owned(), "Leave it to what uses it."),
        Exclusion::ByDefault(is_known) => (
            if *is_known { Severity::Warning } else { Severity::Note },
            "From 3.0 on, the stock argocd-cm excludes it".to_owned(),
            "Set `resource.exclusions` in argocd-cm without this kind.",
        ),
        Exclusion::Stated(key, _) => {
            (Severity::Warning, format!("`{key}` drops it"), "Change that setting of argocd-cm, or remove the objects.")
        }
    };
    let setting = match why {
        Exclusion::Stated(_, location) => {
            Some(Label { location: location.clone(), message: "by this".into(), resource: None })
        }
        _ => None,
    };
    let title = format!("objects of the kind {kind} are never applied");
    let builder = match &case.condition.related {
        Some(object) => FindingBuilder::new(severity, title, object.clone()),
        None => case.finding(title, "", ""),
    };
    builder
        .related(setting)
        .because(format!("{reason}, so the application shows Synced with an ExcludedResourceWarning."))
        .help(help)
        .cause(kind)
}
