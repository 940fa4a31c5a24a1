//! Judges objects that have a status, as Argo CD would in the cluster.
//!
//! Mirrors `GetResourceHealth` in `gitops-engine/pkg/health/health.go`, and `controller/health.go`, of Argo CD 3.6.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::customizations::Customizations;
use super::lua::ScriptRunner;
use super::{Health, HealthCheck, HealthChecks, HealthStatus, aggregate, builtin};
use crate::knowledge::ArgoVersion;
use crate::manifest::annotations::SyncAnnotations;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

pub enum Assessment {
    Assessed(HealthStatus),
    /// The kind has no check.
    Invisible,
    /// Argo CD bundles a script that synclint was not given.
    NeedsScript,
}

pub struct ResourceHealth<'a> {
    pub resource: &'a Resource,
    pub check: HealthCheck<'a>,
    pub assessment: Assessment,
    /// Why it does not count in the application's health.
    pub left_out: Option<&'static str>,
}

pub struct Assessor<'a> {
    pub checks: HealthChecks<'a>,
    /// Scripts that stand in for those that Argo CD bundles.
    pub bundled: &'a Customizations,
    pub runner: &'a dyn ScriptRunner,
}

impl<'a> Assessor<'a> {
    /// What a controller made from another object of the input passes no health up to the application.
    pub fn assess_all(&self, resources: &'a [Arc<Resource>]) -> Vec<ResourceHealth<'a>> {
        let present: FxHashSet<(&str, &str)> =
            resources.iter().map(|resource| (resource.kind_name(), &*resource.name)).collect();
        let is_present =
            |owner: Node<'_>| present.contains(&(owner.get("kind").text().as_ref(), owner.get("name").text().as_ref()));
        let assess = |resource: &'a Arc<Resource>| {
            let assessed = self.assess(resource);
            let is_child = resource.metadata().get("ownerReferences").items().any(is_present);
            ResourceHealth { left_out: assessed.left_out.or(is_child.then_some("made by another object")), ..assessed }
        };
        resources.iter().map(assess).collect()
    }

    fn assess(&self, resource: &'a Resource) -> ResourceHealth<'a> {
        let version = self.checks.version;
        let supplied = HealthChecks { version, layers: vec![self.bundled] }.for_kind(&resource.group_kind);
        let (check, script) = match (self.checks.for_kind(&resource.group_kind), supplied) {
            (check @ HealthCheck::User(script), _) => (check, Some(self.checks.script(script))),
            (_, HealthCheck::User(script)) => (HealthCheck::Bundled, Some(script.script(true))),
            (check, _) => (check, None),
        };
        let metadata = resource.metadata();
        let is_held_hook =
            metadata.get("finalizers").items().any(|finalizer| finalizer.is("argocd.argoproj.io/hook-finalizer"));
        let assessment = match (script, builtin::check_for(resource.kind)) {
            _ if metadata.get("deletionTimestamp").exists() && !is_held_hook => {
                Assessment::Assessed(HealthStatus::new(Health::Progressing, "it is being deleted"))
            }
            (Some(script), _) => {
                Assessment::Assessed(self.runner.run(&script, &resource.to_json()).result.health_status())
            }
            (None, Some(built_in)) => Assessment::Assessed(built_in(resource, version)),
            (None, None) if check.exists() => Assessment::NeedsScript,
            (None, None) => Assessment::Invisible,
        };
        let directions = SyncAnnotations::of(resource);
        let is_lost = matches!(
            &assessment,
            Assessment::Assessed(verdict) if matches!(verdict.health, Health::Missing | Health::Unknown)
        );
        let reasons = [
            (directions.is_hook, "hook"),
            (directions.is_skipped, "Skip"),
            (directions.asks_to_ignore_health && version >= ArgoVersion::IGNORE_HEALTHCHECK, "ignore-healthcheck"),
            (resource.kind == Kind::Application && is_lost, "child Application"),
        ];
        ResourceHealth {
            resource,
            check,
            assessment,
            left_out: reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason),
        }
    }
}

pub fn application_health<'a>(assessed: &[ResourceHealth<'a>]) -> (Health, Vec<&'a Resource>) {
    aggregate(assessed.iter().filter(|assessed| assessed.left_out.is_none()).filter_map(|assessed| {
        match &assessed.assessment {
            Assessment::Assessed(verdict) => Some((assessed.resource, verdict.health)),
            _ => None,
        }
    }))
}
