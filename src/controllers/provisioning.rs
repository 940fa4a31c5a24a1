//! Whether a volume can be had for a claim, whoever mounts it.

use super::dependencies;
use super::live::Live;
use crate::cluster::storage;
use crate::fact::Unknown;
use crate::fault::{Cause, Dependency, Fault, Status, Symptom};
use crate::health::Health;
use crate::kinds::Pvc;
use crate::kinds::provided::DEFAULT_CLASS;
use crate::manifest::Kind;
use crate::target::Task;

pub const PENDING: Symptom = Symptom::Stays(Health::Progressing);

/// Whether a claim binds with no pod, whatever its class.
pub fn binds_without_pod(live: &Live<'_>, claim: &Task<'_>) -> bool {
    Pvc(claim.resource.root()).names_its_volume()
        || claim.resource.annotation("volume.kubernetes.io/selected-node").exists()
        || live.had_bound(claim)
        || storage::has_reserved_volume(live.target.cluster, claim.resource, claim.namespace)
}

pub fn of_claim<'a>(live: &Live<'a>, claim: &'a Task<'a>) -> Status<'a> {
    let (mut status, pvc) = (Status::default(), Pvc(claim.resource.root()));
    if live.had_bound(claim) {
        return status;
    }
    dependencies::references(live, claim, &mut status);
    if !binds_without_pod(live, claim) {
        provision(live, claim, pvc, PENDING, &mut status);
    }
    let volumes = storage::volumes_for(live.target.cluster, claim.resource);
    status.extend(volumes.and_then(|volumes| dependencies::late_provider(live, claim, volumes, pvc.class_field())));
    status
}

/// `task` is the claim, or the workload that has it as a template.
pub fn provision<'a>(live: &Live<'a>, task: &'a Task<'a>, claim: Pvc<'a>, symptom: Symptom, status: &mut Status<'a>) {
    let cluster = live.target.cluster;
    if claim.names_its_volume() {
        return;
    }
    if claim.asks_for_no_class() || storage::may_have_volume_for(cluster, claim) {
        return status.unknowns.push(Unknown::Volume);
    }
    let class = storage::class_of(cluster, claim);
    match class.believed() {
        Some(None) if status.faults.iter().any(|fault| matches!(fault.cause, Cause::NoStorageClass(_))) => {}
        Some(None) => status.add(Fault::new(task, Cause::NoStorageClass(claim), symptom).resting_on(&class)),
        Some(Some(class)) if has_no_provisioner(live, &class.name) => status.unknowns.push(Unknown::Volume),
        _ => status.rely_on(&class),
    }
    let own_class = match claim.class_name() {
        Some(name) => cluster.declared(|has| has.storage_classes.get(name.as_ref())).is_none().then_some(name),
        None => (storage::lacks_own_default(cluster) && class.known().is_some()).then_some(DEFAULT_CLASS.into()),
    };
    if let Some(name) = own_class {
        let dependency = Dependency::new("StorageClass", name, None, claim.class_field(), symptom);
        status.extend(dependencies::if_late(live, task, dependency, None));
    }
    // Most provisioners wait for what a claim is filled from, but some pass it over.
    if let Some(source) = data_source(task, claim, symptom) {
        let doubt = source.unknown();
        status.extend(dependencies::if_late(live, task, source, Some(doubt.clone())));
        status.unknowns.push(doubt);
    }
}

fn has_no_provisioner(live: &Live<'_>, class: &str) -> bool {
    let object = live.target.cluster.sure_object(Kind::StorageClass, class, None);
    object.is_some_and(|class| class.root().get("provisioner").is("kubernetes.io/no-provisioner"))
}

fn data_source<'a>(task: &Task<'a>, claim: Pvc<'a>, symptom: Symptom) -> Option<Dependency<'a>> {
    let source = claim.0.at("spec.dataSourceRef").or(claim.0.at("spec.dataSource"));
    let [kind, name, namespace] = source.get_each(["kind", "name", "namespace"]);
    let dependency = Dependency::new(kind.non_empty_str()?, name.non_empty_str()?, task.namespace, name, symptom);
    Some(Dependency { namespace: namespace.non_empty_str().or(dependency.namespace), ..dependency })
}
