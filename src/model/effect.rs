//! From the state that a trap leaves a resource in, to what that does to the sync.

use super::{App, Member, Role};
use crate::finding::Effect;
use crate::health::{Health, HealthCheck, sample_status};
use crate::manifest::Kind;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symptom {
    Stays(Health),
    /// Its pods are made, but never become ready.
    PodsNotReady,
    /// The API server refuses its pods.
    PodsRefused,
}

/// Where a sync stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Argo CD cannot generate the manifests, or load its settings.
    Comparison,
    DryRun,
    /// In the resource's step, on applying it.
    Apply,
    /// In the resource's step, on waiting for it.
    Wait,
}

pub struct Outcome {
    pub effect: Effect,
    pub stops: Option<Stage>,
    /// `None` for an object that is never created.
    pub health: Option<Health>,
    /// What Argo CD will show, as a sentence.
    pub shown: String,
}

impl Outcome {
    pub fn rejected(member: &Member<'_>, stage: Stage) -> Self {
        let shown = match stage {
            Stage::Comparison => {
                "Argo CD cannot generate the manifests, so the application is Unknown and nothing syncs.".to_owned()
            }
            Stage::DryRun => "The sync fails before anything is applied.".to_owned(),
            Stage::Apply | Stage::Wait => format!("The sync fails in {}.", member.step_name()),
        };
        let is_reached = stage == Stage::Comparison || member.position.is_some();
        Self { effect: Effect::SyncFails, stops: is_reached.then_some(stage), health: None, shown }
    }
}

impl App<'_> {
    /// `None` if the symptom harms neither the sync nor the application's health.
    pub fn outcome(&self, member: &Member<'_>, symptom: Symptom, is_waited_on: bool) -> Option<Outcome> {
        let resource = member.resource;
        if member.position.is_none() && member.role == Role::Applied {
            return None;
        }
        if symptom == Symptom::PodsRefused && resource.kind == Kind::Pod {
            return Some(Outcome::rejected(member, Stage::Apply));
        }
        let deadline = member
            .workload
            .and_then(|workload| workload.gives_up_after())
            .filter(|_| !matches!(symptom, Symptom::Stays(_)));
        let (health, deadline) = match (member.check, symptom) {
            (HealthCheck::None, _) => return None,
            (HealthCheck::User(check), _) => {
                let mut object = resource.root().to_json();
                object["metadata"]["generation"] = 1.into();
                object["status"] = sample_status::stuck_status(resource)?;
                let health = self.runner.run(&self.checks.script(check), &object).result.health_status().health;
                (Some(health).filter(|health| *health != Health::Healthy)?, None)
            }
            (_, Symptom::Stays(health)) => (health, None),
            _ if deadline.is_some() => (Health::Degraded, deadline),
            (_, Symptom::PodsRefused) if resource.kind == Kind::ReplicaSet => (Health::Degraded, None),
            _ if resource.kind == Kind::DaemonSet && resource.spec().at("updateStrategy.type").is("OnDelete") => {
                return None;
            }
            _ => (Health::Progressing, None),
        };
        let state = match (health, deadline) {
            (_, Some(seconds)) => format!("turns Degraded after {}", text::duration(seconds)),
            (Health::Degraded, None) => "turns Degraded".to_owned(),
            _ if matches!(member.check, HealthCheck::User(_)) => format!("stays {health} by your own health check"),
            _ => format!("stays {health}"),
        };
        let fails = health == Health::Degraded || (health == Health::Unknown && member.sync.is_hook);
        let (effect, consequence) = match is_waited_on {
            true if health == Health::Empty && member.sync.is_hook => return None,
            true if fails => (Effect::SyncFails, format!("the sync fails in {}", member.step_name())),
            true => (Effect::SyncHangs, format!("the sync hangs in {}", member.step_name())),
            false if !member.counts_in_health() || health == Health::Empty => return None,
            false => (Effect::NeverHealthy, format!("the application shows Synced and {health}")),
        };
        Some(Outcome {
            effect,
            stops: is_waited_on.then_some(Stage::Wait),
            health: Some(health),
            shown: format!("{member} {state}, so {consequence}."),
        })
    }
}
