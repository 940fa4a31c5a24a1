//! Whether a workload's pods are admitted, scheduled and started.

use rustc_hash::FxHashSet;

use super::live::Live;
use super::{connections, dependencies, provisioning};
use crate::fact::Unknown;
use crate::fault::{Dependency, Status, Symptom};
use crate::health::Health;
use crate::kinds::Pvc;
use crate::kinds::pvc::template_claims;
use crate::manifest::Kind;
use crate::manifest::pod::{CLAIM, PodTemplate};
use crate::target::Task;
use crate::yaml::Node;

struct Collector<'a> {
    namespace: Option<&'a str>,
    found: Vec<Dependency<'a>>,
}

impl<'a> Collector<'a> {
    fn named(&mut self, kind: &'static str, field: Node<'a>, symptom: Symptom) -> Option<&mut Dependency<'a>> {
        Some(self.found.push_mut(Dependency::new(kind, field.non_empty_str()?, self.namespace, field, symptom)))
    }

    /// A reference with `optional`, and with `key` or `items` if it names keys.
    fn reference(&mut self, kind: &'static str, reference: Node<'a>, name: &str, symptom: Symptom) {
        if !reference.exists() {
            return;
        }
        let [name, optional, key, items] = reference.get_each([name, "optional", "key", "items"]);
        if !optional.is_true()
            && let Some(dependency) = self.named(kind, name, symptom)
        {
            dependency.keys.extend(key.existing().into_iter().chain(items.items().map(|item| item.get("key"))));
        }
    }

    fn environment(&mut self, container: Node<'a>, symptom: Symptom) {
        let [whole, variables] = container.get_each(["envFrom", "env"]);
        for source in whole.items() {
            self.reference("Secret", source.get("secretRef"), "name", symptom);
            self.reference("ConfigMap", source.get("configMapRef"), "name", symptom);
        }
        for source in variables.items().filter_map(|variable| variable.get("valueFrom").existing()) {
            let [secret, map] = source.get_each(["secretKeyRef", "configMapKeyRef"]);
            self.reference("Secret", secret, "name", symptom);
            self.reference("ConfigMap", map, "name", symptom);
        }
    }

    fn mounted_volume(&mut self, volume: Node<'a>) {
        let [secret, map, csi, projected] = volume.get_each(["secret", "configMap", "csi", "projected"]);
        self.reference("Secret", secret, "secretName", Symptom::PodsPending);
        self.reference("ConfigMap", map, "name", Symptom::PodsPending);
        self.named("SecretProviderClass", csi.at("volumeAttributes.secretProviderClass"), Symptom::PodsPending);
        self.named("Secret", csi.at("nodePublishSecretRef.name"), Symptom::PodsPending);
        for source in projected.get("sources").items() {
            self.reference("Secret", source.get("secret"), "name", Symptom::PodsPending);
            self.reference("ConfigMap", source.get("configMap"), "name", Symptom::PodsPending);
        }
    }
}

/// What a pod cannot start without. Pull secrets and volumes that nothing mounts hold nothing up.
pub fn dependencies_of<'a>(pod: PodTemplate<'a>, namespace: Option<&'a str>) -> Vec<Dependency<'a>> {
    let mut needs = Collector { namespace, found: Vec::new() };
    if !pod.service_account().is("default") {
        needs.named("ServiceAccount", pod.service_account(), Symptom::PodsRefused);
    }
    let [priority, runtime, claims, volumes] =
        pod.spec.get_each(["priorityClassName", "runtimeClassName", "resourceClaims", "volumes"]);
    needs.named("PriorityClass", priority, Symptom::PodsRefused);
    needs.named("RuntimeClass", runtime, Symptom::PodsRefused);
    for claim in claims.items() {
        needs.named("ResourceClaim", claim.get("resourceClaimName"), Symptom::PodsUnscheduled);
        needs.named("ResourceClaimTemplate", claim.get("resourceClaimTemplateName"), Symptom::PodsUnscheduled);
    }
    pod.init_containers().for_each(|container| needs.environment(container, Symptom::PodsPending));
    pod.containers().for_each(|container| needs.environment(container, Symptom::ContainerConfigError));
    let mounts = pod.all_containers().flat_map(|container| container.get("volumeMounts").items());
    let mounted: FxHashSet<_> = mounts.map(|mount| mount.get("name").text()).collect();
    for volume in volumes.items() {
        needs.named(CLAIM, volume.at("persistentVolumeClaim.claimName"), Symptom::PodsUnscheduled);
        if mounted.contains(&volume.get("name").text()) {
            needs.mounted_volume(volume);
        }
    }
    needs.found
}

/// How far a workload's pods get, and the application's claims that they mount.
pub struct Startup<'a> {
    pub status: Status<'a>,
    pub claims: Vec<&'a Task<'a>>,
}

/// A claim that waits for its first consumer is taken to bind for this one.
pub fn start<'a>(live: &Live<'a>, task: &'a Task<'a>, pod: PodTemplate<'a>) -> Startup<'a> {
    let (mut status, mut claims) = (Status::default(), Vec::new());
    for dependency in dependencies_of(pod, task.namespace) {
        let provider = dependencies::require(live, task, dependency, &mut status);
        claims.extend(provider.filter(|provider| provider.resource.kind == Kind::PersistentVolumeClaim));
    }
    let mut templates: Vec<Pvc<'a>> = Vec::new();
    for (name, template) in template_claims(task.resource) {
        match live.target.find(CLAIM, &name, task.namespace) {
            Some(claim) => claims.extend(Some(claim).filter(|claim| live.has(claim))),
            None if live.before_sync(CLAIM, &name, task.namespace).is_some() => {}
            None if templates.last().is_some_and(|last| last.0.index() == template.0.index()) => {}
            None => templates.push(template),
        }
    }
    let volumes = pod.spec.get("volumes").items();
    templates.extend(volumes.filter_map(|volume| volume.at("ephemeral.volumeClaimTemplate").existing()).map(Pvc));
    for template in templates {
        provisioning::provision(live, task, template, Symptom::PodsUnscheduled, &mut status);
    }
    for claim in &claims {
        let of_claim = provisioning::of_claim(live, claim);
        status.inherit(of_claim.faults, Symptom::PodsUnscheduled);
        status.unknowns.extend(of_claim.unknowns);
    }
    Startup { status, claims }
}

/// A hook probably fails without its permissions, and without the Services that it is told to connect to.
pub fn likely_needs_of_hook<'a>(live: &Live<'a>, hook: &'a Task<'a>, pod: PodTemplate<'a>, status: &mut Status<'a>) {
    const FAILS: Symptom = Symptom::Stays(Health::Degraded);
    let grants = live.target.grants().to(hook);
    let parts = || grants.iter().map(|grant| [Some(grant.binding), grant.role].into_iter().flatten());
    if parts().all(|mut parts| parts.any(|part| !live.has(part))) {
        for part in parts().flatten() {
            let dependency = Dependency::on(part, pod.service_account(), FAILS);
            status.extend(dependencies::if_late(live, hook, dependency, Some(Unknown::Container)));
        }
    }
    for connection in connections::of(pod) {
        let mut dependency = Dependency::new("Service", connection.service, hook.namespace, connection.field, FAILS);
        dependency.namespace = connection.namespace.map(Into::into).or(dependency.namespace);
        status.extend(dependencies::late_backend(live, hook, &dependency, Some(Unknown::Container)));
        status.extend(dependencies::if_late(live, hook, dependency, Some(Unknown::Container)));
    }
}
