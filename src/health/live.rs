//! Judges objects that have a status, as Argo CD would in the cluster.
//!
//! Mirrors `GetResourceHealth` in `gitops-engine/pkg/health/health.go`, and `controller/health.go`, of Argo CD 3.6.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::customizations::Customizations;
use super::lua::ScriptRunner;
use super::{Check, Checks, Health, Verdict, builtin, roll_up};
use crate::facts::Version;
use crate::manifest::annotations::Directions;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

pub enum Judgement {
    Judged(Verdict),
    /// The kind has no check.
    Invisible,
    /// Argo CD bundles a script that synclint was not given.
    NeedsScript,
}

pub struct Judged<'a> {
    pub resource: &'a Resource,
    pub check: Check<'a>,
    pub judgement: Judgement,
    /// Why it does not count in the application's health.
    pub left_out: Option<&'static str>,
}

pub struct Judge<'a> {
    pub checks: Checks<'a>,
    /// Scripts that stand in for those that Argo CD bundles.
    pub bundled: &'a Customizations,
    pub runner: &'a dyn ScriptRunner,
}

impl<'a> Judge<'a> {
    /// What a controller made from another object of the input passes no health up to the application.
    pub fn judge_all(&self, resources: &'a [Arc<Resource>]) -> Vec<Judged<'a>> {
        let present: FxHashSet<(&str, &str)> =
            resources.iter().map(|resource| (resource.kind_name(), &*resource.name)).collect();
        let is_present =
            |owner: Node<'_>| present.contains(&(owner.get("kind").text().as_ref(), owner.get("name").text().as_ref()));
        let judge = |resource: &'a Arc<Resource>| {
            let judged = self.judge(resource);
            let is_child = resource.metadata().get("ownerReferences").items().any(is_present);
            Judged { left_out: judged.left_out.or(is_child.then_some("made by another object")), ..judged }
        };
        resources.iter().map(judge).collect()
    }

    fn judge(&self, resource: &'a Resource) -> Judged<'a> {
        let version = self.checks.version;
        let supplied = Checks { version, layers: vec![self.bundled] }.for_kind(&resource.group_kind);
        let (check, script) = match (self.checks.for_kind(&resource.group_kind), supplied) {
            (check @ Check::User(script), _) => (check, Some(self.checks.script(script))),
            (_, Check::User(script)) => (Check::Bundled, Some(script.script(true))),
            (check, _) => (check, None),
        };
        let metadata = resource.metadata();
        let is_held_hook =
            metadata.get("finalizers").items().any(|finalizer| finalizer.is("argocd.argoproj.io/hook-finalizer"));
        let judgement = match (script, builtin::check_for(resource.kind)) {
            _ if metadata.get("deletionTimestamp").exists() && !is_held_hook => {
                Judgement::Judged(Verdict::new(Health::Progressing, "it is being deleted"))
            }
            (Some(script), _) => Judgement::Judged(self.runner.run(&script, &resource.to_json()).result.verdict()),
            (None, Some(built_in)) => Judgement::Judged(built_in(resource, version)),
            (None, None) if check.exists() => Judgement::NeedsScript,
            (None, None) => Judgement::Invisible,
        };
        let directions = Directions::of(resource);
        let is_lost = matches!(&judgement, Judgement::Judged(verdict) if matches!(verdict.health, Health::Missing | Health::Unknown));
        let reasons = [
            (directions.is_hook, "hook"),
            (directions.is_skipped, "Skip"),
            (directions.asks_to_ignore_health && version >= Version::IGNORE_HEALTHCHECK, "ignore-healthcheck"),
            (resource.kind == Kind::Application && is_lost, "child Application"),
        ];
        Judged {
            resource,
            check,
            judgement,
            left_out: reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason),
        }
    }
}

pub fn application_health<'a>(judged: &[Judged<'a>]) -> (Health, Vec<&'a Resource>) {
    roll_up(judged.iter().filter(|judged| judged.left_out.is_none()).filter_map(|judged| match &judged.judgement {
        Judgement::Judged(verdict) => Some((judged.resource, verdict.health)),
        _ => None,
    }))
}
