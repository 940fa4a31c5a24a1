//! Claims, persistent volumes, storage classes and drivers.
//!
//! Mirrors the validation in `pkg/apis/{core,storage}` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, NOT_EMPTY, Names, Rule, Table};
use crate::api::review::{Review, is_set};
use crate::api::values::names;
use crate::yaml::Node;

const ACCESS_MODE: Rule = OneOf(&["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]);
const VOLUME_MODE: Rule = OneOf(&["Filesystem", "Block"]);
/// The fields of a volume's spec that are not its source.
const VOLUME_SETTINGS: Names = &[
    "accessModes",
    "capacity",
    "claimRef",
    "mountOptions",
    "nodeAffinity",
    "persistentVolumeReclaimPolicy",
    "storageClassName",
    "volumeAttributesClassName",
    "volumeMode",
];

pub(super) const CHECKS: Table = &[
    ("PersistentVolumeClaim", &[Required(&["spec"])]),
    (
        "PersistentVolumeClaimSpec",
        &[
            Required(&["accessModes"]),
            Is("accessModes", ACCESS_MODE),
            Field("accessModes", one_pod_alone),
            Is("storageClassName", DNS_SUBDOMAIN),
            Is("volumeAttributesClassName", DNS_SUBDOMAIN),
            IsEvenEmpty("volumeMode", VOLUME_MODE),
            Also(|review, spec| size(review, spec, "resources.requests.storage")),
            With("dataSourceRef", data_source),
            Since("volumeAttributesClassName", 29),
        ],
    ),
    ("PersistentVolume", &[Required(&["spec"]), Also(|review, _| volume_name(review))]),
    (
        "PersistentVolumeSpec",
        &[
            Required(&["accessModes"]),
            Is("accessModes", ACCESS_MODE),
            Field("accessModes", one_pod_alone),
            Keys("capacity", OneOf(&["storage"])),
            Also(|review, spec| size(review, spec, "capacity.storage")),
            Is("persistentVolumeReclaimPolicy", OneOf(&["Retain", "Delete", "Recycle"])),
            Is("storageClassName", DNS_SUBDOMAIN),
            IsEvenEmpty("volumeMode", VOLUME_MODE),
            OneSourceBeside(VOLUME_SETTINGS),
            Also(has_source),
            With("local", |review, spec| review.require(spec, "nodeAffinity", "for a local volume")),
        ],
    ),
    ("VolumeNodeAffinity", &[Required(&["required"])]),
    ("LocalVolumeSource", &[Required(&["path"]), Is("path", Form(names::without_parent_steps))]),
    (
        "CSIPersistentVolumeSource",
        &[
            Required(&["driver", "volumeHandle"]),
            Is("driver", Form(names::driver_name)),
            Field("controllerPublishSecretRef", secret_reference),
            Field("controllerExpandSecretRef", secret_reference),
            Field("nodePublishSecretRef", secret_reference),
            Field("nodeExpandSecretRef", secret_reference),
        ],
    ),
    (
        "StorageClass",
        &[
            Required(&["provisioner"]),
            Is("provisioner", Form(names::annotation_key)),
            Keys("parameters", NOT_EMPTY),
            Is("reclaimPolicy", OneOf(&["Delete", "Retain"])),
            IsEvenEmpty("volumeBindingMode", OneOf(&["Immediate", "WaitForFirstConsumer"])),
        ],
    ),
    ("TopologySelectorTerm", &[Unique("matchLabelExpressions", "key")]),
    ("TopologySelectorLabelRequirement", &[Required(&["key", "values"]), Is("key", LABEL_KEY), Unique("values", "")]),
    (
        "CSIDriverSpec",
        &[
            IsEvenEmpty("fsGroupPolicy", OneOf(&["ReadWriteOnceWithFSType", "File", "None"])),
            Is("volumeLifecycleModes", OneOf(&["Persistent", "Ephemeral"])),
            ListKeys("volumeLifecycleModes", &[]),
            Unique("tokenRequests", "audience"),
            Since("serviceAccountTokenInSecrets", 35),
            Since("preventPodSchedulingIfMissing", 36),
        ],
    ),
    ("TokenRequest", &[Is("expirationSeconds", Between(600, 1 << 32))]),
    (
        "VolumeAttributesClass",
        &[Required(&["driverName", "parameters"]), Is("driverName", Form(names::annotation_key))],
    ),
];

fn size<'a>(review: &mut Review<'a>, spec: Node<'a>, path: &'static str) {
    match spec.at(path).existing() {
        Some(size) => Positive.apply(review, size),
        None => review.missing(spec, path, ""),
    }
}

fn one_pod_alone<'a>(review: &mut Review<'a>, modes: Node<'a>) {
    if let Some(mode) = modes.items().find(|mode| mode.is("ReadWriteOncePod"))
        && modes.items().any(|other| !other.is("ReadWriteOncePod"))
    {
        review.invalid(mode, "must be the only mode if it is `ReadWriteOncePod`");
    }
}

/// A `dataSource` of any other kind than a claim or a snapshot is dropped, not refused.
fn data_source<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [source, reference] = spec.get_each(["dataSource", "dataSourceRef"]);
    if is_set(reference.get("namespace")) {
        return;
    }
    ["kind", "name"].into_iter().for_each(|name| review.require(reference, name, ""));
    let [group, kind] = reference.get_each(["apiGroup", "kind"]);
    if is_set(group) {
        DNS_SUBDOMAIN.apply(review, group);
    } else if is_set(kind) && !kind.is("PersistentVolumeClaim") {
        review.missing(reference, "apiGroup", "for any kind but PersistentVolumeClaim");
    }
    if source.exists()
        && ["apiGroup", "kind", "name"].iter().any(|name| source.get(name).text() != reference.get(name).text())
    {
        review.invalid(source, "must be the same as `dataSourceRef`");
    }
}

fn volume_name(review: &mut Review<'_>) {
    if !review.resource.name_is_generated {
        DNS_SUBDOMAIN.apply(review, review.resource.name_node());
    }
}

fn has_source<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    if !spec.pairs().any(|(key, value)| value.exists() && !VOLUME_SETTINGS.contains(&&*key.text())) {
        review.missing(spec, "csi", "unless it has another source, such as `nfs`, `local` or `hostPath`");
    }
}

fn secret_reference<'a>(review: &mut Review<'a>, reference: Node<'a>) {
    for (name, rule) in [("name", DNS_SUBDOMAIN), ("namespace", DNS_LABEL)] {
        match reference.get(name) {
            value if is_set(value) => rule.apply(review, value),
            _ => review.missing(reference, name, ""),
        }
    }
}
