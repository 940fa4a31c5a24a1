//! What Argo CD holds against an Application as a whole, before any object is applied.

mod project;
mod shared;
mod spec;

use crate::argo::application_set::SetFault;
use crate::argo::{SourceFault, Tool};
use crate::fault::SyncStage;
use crate::fleet::{Condition, ConditionCause, Doubt, Forbidden, Sharing, SpecFault};
use crate::manifest::Label;
use crate::target::Target;

pub fn of<'a>(target: &'a Target<'a>) -> Vec<Condition> {
    let mut conditions = target.application.conditions.clone();
    if let Some(definition) = &target.application.definition {
        spec::check(target, definition, &mut conditions);
        project::check(target, definition, &mut conditions);
        shared::check(target, definition, &mut conditions);
        build_options(target, &mut conditions);
    }
    if target.application.root_lacks_values {
        conditions.retain(|condition| !may_follow_from_values(&condition.cause));
        conditions.iter_mut().for_each(|condition| _ = condition.doubt.get_or_insert(Doubt::RootValues));
    }
    for (id, exclusion) in &target.excluded {
        let resource = target.tasks[*id].resource;
        let cause = ConditionCause::Excluded(resource.group_kind.to_string(), exclusion.clone());
        let object = resource.label(resource.root().get("kind"), "never applied");
        conditions.push(Condition::new(cause, object.location.clone()).with_related(object));
    }
    conditions
}

/// What a value that renders as nothing brings about. That is a gap in the coverage, and no fault.
fn may_follow_from_values(cause: &ConditionCause) -> bool {
    match cause {
        ConditionCause::BrokenSource(
            SourceFault::MissingPath { similar, .. } | SourceFault::MissingFile { similar, .. },
        ) => similar.is_none(),
        ConditionCause::BrokenSource(fault) => {
            matches!(fault, SourceFault::AbsolutePath(_) | SourceFault::ToolFailed(Tool::Helm, _))
        }
        cause => {
            matches!(cause, ConditionCause::InvalidSpec(_) | ConditionCause::Forbidden(..) | ConditionCause::Set(_))
        }
    }
}

/// Where a condition stops the sync. One that is only suspected stops nothing.
pub fn stage_of(condition: &Condition) -> Option<SyncStage> {
    Some(match &condition.cause {
        _ if matches!(condition.doubt, Some(Doubt::OutsideGit | Doubt::Scope)) => return None,
        ConditionCause::Set(SetFault::MatchesNothing(_) | SetFault::MisspeltGenerator(..)) => return None,
        ConditionCause::InvalidSpec(SpecFault::NoNamespace(_)) => SyncStage::DryRun,
        ConditionCause::BrokenSource(_) | ConditionCause::Set(_) | ConditionCause::InvalidSpec(_) => {
            SyncStage::Comparison
        }
        ConditionCause::Forbidden(_, Forbidden::Source(_) | Forbidden::Destination { .. }) => SyncStage::Comparison,
        ConditionCause::Forbidden(..) | ConditionCause::Shared { sharing: Sharing::Fails, .. } => SyncStage::DryRun,
        ConditionCause::PassedOver(_) | ConditionCause::Shared { .. } | ConditionCause::Excluded(..) => return None,
    })
}

/// With no `argocd-cm` in sight, kustomize is taken to be allowed what the repository needs.
fn build_options(target: &Target<'_>, conditions: &mut Vec<Condition>) {
    let (application, argo_cd) = (target.application, target.cluster.argo_cd);
    let Some(owner) = application
        .owner
        .as_ref()
        .filter(|_| argo_cd.config_map.is_some() && !argo_cd.may_have_unread("kustomize.buildOptions"))
    else {
        return;
    };
    let mut reported = Vec::new();
    for (option, location) in &application.build_options {
        let word = option.flag().rsplit([' ', '-']).next().unwrap_or_default().to_lowercase();
        let settings = argo_cd.settings("kustomize.buildOptions");
        if !reported.contains(option) && !settings.iter().any(|setting| setting.text.to_lowercase().contains(&word)) {
            let cause = ConditionCause::BrokenSource(SourceFault::NeedsBuildOption(*reported.push_mut(*option)));
            let label = Label { location: location.clone(), message: String::new(), resource: None };
            conditions.push(Condition::new(cause, owner.location()).with_related(label));
        }
    }
}
