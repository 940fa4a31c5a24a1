//! What Argo CD reads: the rules about an Application, its project and its sources.

pub mod ignore_differences_misuse;
pub mod invalid_application;
mod nothing_to_sync;
mod project_forbids;
mod render_fails;
mod shared_resource;

use super::builder::FindingBuilder;
use super::reporter::Reporter;
use crate::catalog::Severity;
use crate::conditions::stage_of;
use crate::finding::Effect;
use crate::fleet::{Application, Condition, ConditionCause, Deployment};
use crate::manifest::Label;
use crate::target::Target;

/// A condition, with the application that has it.
#[derive(Clone, Copy)]
struct Case<'a> {
    application: &'a Application,
    condition: &'a Condition,
}

impl Case<'_> {
    /// An error, unless the condition is in doubt or the Application is not in use.
    fn finding(self, title: String, label: &str, related: &str) -> FindingBuilder {
        let Self { application, condition } = self;
        let location = condition.location.clone();
        let primary = Label { location, message: label.to_owned(), resource: Some(application.resource_name()) };
        let worded = |own: Label| if own.message.is_empty() { Label { message: related.into(), ..own } } else { own };
        let is_certain = condition.doubt.is_none() && application.deployment != Deployment::Nothing;
        FindingBuilder::new(Severity::error_if(is_certain), title, primary)
            .related(condition.related.clone().map(worded))
    }

    /// "Application/shop", also for one that a set generates.
    fn name(self) -> String {
        let own = self.application.definition.as_ref().map(|definition| format!("Application/{}", definition.name));
        own.unwrap_or_else(|| self.application.resource_name().to_string())
    }
}

pub fn explain_all(target: &Target<'_>, out: &mut Reporter<'_>) {
    for (id, condition) in out.sync.conditions.iter().enumerate() {
        let case = Case { application: target.application, condition };
        let (rule, builder) = match &condition.cause {
            ConditionCause::BrokenSource(fault) => ("render-fails", render_fails::explain(case, fault)),
            ConditionCause::Set(fault) => ("invalid-application", invalid_application::of_set(case, fault)),
            ConditionCause::InvalidSpec(fault) => ("invalid-application", invalid_application::of_spec(case, fault)),
            ConditionCause::Forbidden(project, what) => {
                ("project-forbids", project_forbids::explain(case, project, what))
            }
            ConditionCause::Shared { other, object, sharing } => {
                ("shared-resource", shared_resource::explain(case, other, object, *sharing))
            }
            ConditionCause::PassedOver(files) => ("nothing-to-sync", nothing_to_sync::passed_over(case, files)),
            ConditionCause::Excluded(kind, why) => ("nothing-to-sync", nothing_to_sync::excluded(case, kind, why)),
        };
        let effect = match &condition.cause {
            _ if stage_of(condition).is_some() => Effect::SyncFails,
            ConditionCause::Shared { .. } => Effect::Drift,
            ConditionCause::InvalidSpec(_) | ConditionCause::Forbidden(..) => Effect::SyncFails,
            _ => Effect::BlindSpot,
        };
        out.rule = rule;
        let finding = out.report(effect, builder);
        out.results.of_conditions.extend(finding.map(|finding| (id, finding)));
    }
}
