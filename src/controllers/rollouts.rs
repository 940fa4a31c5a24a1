//! Whether an update starts new pods, and whether those can start beside the old ones.
//!
//! Mirrors `pkg/controller/deployment/rolling.go` and `pkg/controller/statefulset/stateful_set_control.go` of
//! Kubernetes 1.34.

use super::live::Live;
use crate::cluster::storage;
use crate::fact::Unknown;
use crate::fault::{Cause, Contention, Fault, Status, Symptom};
use crate::kinds::Pvc;
use crate::manifest::Kind;
use crate::manifest::pod::{CLAIM, PodTemplate};
use crate::target::Task;
use crate::yaml::Node;

const HOSTNAME: &str = "kubernetes.io/hostname";

/// Once started, a pod outlives what it read.
pub fn keeps_its_pods(live: &Live<'_>, task: &Task<'_>) -> bool {
    let replicas = |task: &Task<'_>| task.resource.spec().get("replicas").int().unwrap_or(1);
    live.counterpart(task).is_some_and(|old| {
        old.started_pod().is_some() && !old.is_stuck() && replicas(task) <= replicas(old) && !task.restarts(old)
    })
}

pub fn review<'a>(live: &Live<'a>, task: &'a Task<'a>, status: &mut Status<'a>) {
    let Some(old) = live.counterpart(task).filter(|old| old.started_pod().is_some() && task.restarts(old)) else {
        return;
    };
    let is_ordered = !task.resource.spec().get("podManagementPolicy").is("Parallel");
    if task.resource.kind == Kind::StatefulSet && old.is_stuck() && is_ordered {
        status.add(Fault::new(task, Cause::RolloutAwaitsStuckPod, Symptom::PodsNotReady));
    }
    match contention(live, task) {
        // Most such pods do land beside the old one, so this is no forecast.
        Some(Contention::ReadWriteOnce { .. }) => status.unknowns.push(Unknown::Node),
        Some(contention) => {
            let doubt = matches!(contention, Contention::HostPort(_)).then_some(Unknown::Node);
            status.add(Fault::new(task, Cause::OldPodStays(contention), Symptom::PodsUnscheduled).unless(doubt));
        }
        None => {}
    }
}

/// What an old pod has and its successor needs, if the strategy keeps the old one until the new one is ready.
pub fn contention<'a>(live: &Live<'a>, task: &'a Task<'a>) -> Option<Contention<'a>> {
    let old = live.counterpart(task).filter(|old| !old.is_stuck() && task.restarts(old))?;
    let (pod, old_pod) = (task.started_pod()?, old.started_pod()?);
    if !keeps_old_pod(task) || live.target.has_option(task, "Force=true") {
        return None;
    }
    let is_on_one_node = task.resource.kind == Kind::DaemonSet || stays_on_one_node(live, pod);
    let shared = claim_names(pod).filter(|name| claim_names(old_pod).any(|old| old.is(&name.text())));
    let mut claims: Vec<Contention<'a>> =
        shared.filter_map(|mount| of_claim(live, task, mount, is_on_one_node)).collect();
    claims.sort_by_key(|claim| matches!(claim, Contention::ReadWriteOnce { .. }));
    let port = host_ports(pod).find(|port| is_on_one_node && host_ports(old_pod).any(|old| old.int() == port.int()));
    claims.into_iter().next().or(port.map(Contention::HostPort))
}

fn keeps_old_pod(task: &Task<'_>) -> bool {
    let spec = task.resource.spec();
    let replicas = spec.get("replicas").int().unwrap_or(1).clamp(0, i32::MAX.into());
    // In hundredths of a pod.
    let share = |field: Node<'_>, default: i64| match field.text().strip_suffix('%').map(str::parse::<i32>) {
        Some(percent) => i64::from(percent.unwrap_or(100)) * replicas,
        None => field.int().map_or(default * replicas, |pods| pods.saturating_mul(100)),
    };
    match task.resource.kind {
        Kind::Deployment if !spec.at("strategy.type").is("Recreate") => {
            let [surge, unavailable] = spec.at("strategy.rollingUpdate").get_each(["maxSurge", "maxUnavailable"]);
            share(surge, 25) > 0 && share(unavailable, 25) < 100
        }
        Kind::DaemonSet => share(spec.at("updateStrategy.rollingUpdate.maxSurge"), 0) > 0,
        _ => false,
    }
}

fn stays_on_one_node(live: &Live<'_>, pod: PodTemplate<'_>) -> bool {
    const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    let affinity = pod.spec.get("affinity");
    let terms = affinity.get("nodeAffinity").get(REQUIRED).get("nodeSelectorTerms");
    let names_one = |expression: Node<'_>| {
        (expression.get("key").is(HOSTNAME) || expression.get("key").is("metadata.name"))
            && expression.get("operator").is("In")
            && expression.get("values").items().count() == 1
    };
    let is_pinned =
        |term: Node<'_>| term.get("matchExpressions").items().chain(term.get("matchFields").items()).any(names_one);
    live.target.cluster.preset().is_some_and(|preset| preset.local)
        || pod.node_name().is_some()
        || pod.spec.get("nodeSelector").get(HOSTNAME).exists()
        || (terms.items().count() == 1 && terms.items().all(is_pinned))
        || affinity.get("podAffinity").get(REQUIRED).items().any(|term| term.get("topologyKey").is(HOSTNAME))
}

fn claim_names(pod: PodTemplate<'_>) -> impl Iterator<Item = Node<'_>> {
    let names = pod.spec.get("volumes").items().map(|volume| volume.at("persistentVolumeClaim.claimName"));
    names.filter(|name| name.exists())
}

fn host_ports(pod: PodTemplate<'_>) -> impl Iterator<Item = Node<'_>> {
    let key = if pod.spec.get("hostNetwork").is_true() { "containerPort" } else { "hostPort" };
    let ports = pod.running_containers().flat_map(|container| container.get("ports").items());
    ports.map(move |port| port.get(key)).filter(|port| port.int() > Some(0))
}

fn of_claim<'a>(live: &Live<'a>, task: &Task<'a>, mount: Node<'a>, is_on_one_node: bool) -> Option<Contention<'a>> {
    let (target, name) = (live.target, mount.text());
    let claim = (target.find(CLAIM, &name, task.namespace).map(|own| own.resource))
        .or_else(|| live.before_sync(CLAIM, &name, task.namespace))
        .or_else(|| target.cluster.provided_by_other(CLAIM, &name, task.namespace)?.known().copied())?;
    let modes = claim.spec().get("accessModes");
    let has_only = |mode: &str| modes.items().next().is_some() && modes.items().all(|own| own.is(mode));
    if has_only("ReadWriteOncePod") {
        return Some(Contention::ReadWriteOncePod { mount, claim });
    }
    (has_only("ReadWriteOnce") && !is_on_one_node && storage::attaches_to_one_node(target.cluster, Pvc(claim.root())))
        .then_some(Contention::ReadWriteOnce { mount, claim })
}
