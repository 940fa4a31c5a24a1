//! The volumes of a pod.
//!
//! Mirrors `validateVolumeSource` in `pkg/apis/core/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{Check, DNS_LABEL, Names, Rule, Table};
use super::containers::field_path;
use super::metadata::labels_and_annotations;
use crate::api::review::{Review, Seen, is_set};
use crate::api::values::names::{self, unless};
use crate::yaml::Node;

const MODE: Rule = Between(0, 0o777);
const FILE_PATH: Rule = Form(names::file_path);
const FILE_FIELDS: Names =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
const HOST_PATH_TYPES: Names =
    &["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"];
const ISCSI: &[Check] = &[
    Required(&["targetPortal", "iqn"]),
    Is("lun", Between(0, 255)),
    Is(
        "iqn",
        Form(|name| {
            unless(matches!(name.get(..3), Some("iqn" | "eui" | "naa")), "must start with `iqn`, `eui` or `naa`")
        }),
    ),
];

pub(super) const CHECKS: Table = &[
    ("Volume", &[Required(&["name"]), Is("name", DNS_LABEL), OneSourceBeside(&["name"]), Since("image", 31)]),
    ("EmptyDirVolumeSource", &[Is("sizeLimit", NotNegative), Since("mode", 37)]),
    (
        "HostPathVolumeSource",
        &[Required(&["path"]), Is("path", Form(names::without_parent_steps)), Is("type", OneOf(HOST_PATH_TYPES))],
    ),
    ("SecretVolumeSource", &[Required(&["secretName"]), Is("defaultMode", MODE), Since("defaultUser", 37)]),
    ("ConfigMapVolumeSource", &[Required(&["name"]), Is("defaultMode", MODE), Since("defaultUser", 37)]),
    ("KeyToPath", &[Required(&["key", "path"]), Is("path", FILE_PATH), Is("mode", MODE), Since("user", 37)]),
    ("PersistentVolumeClaimVolumeSource", &[Required(&["claimName"])]),
    ("DownwardAPIVolumeSource", &[Is("defaultMode", MODE)]),
    (
        "DownwardAPIVolumeFile",
        &[
            Required(&["path"]),
            Is("path", FILE_PATH),
            Is("mode", MODE),
            ExactlyOne(&["fieldRef", "resourceFieldRef"]),
            Field("fieldRef", |review, reference| field_path(review, reference, FILE_FIELDS)),
            Field("resourceFieldRef", |review, reference| review.require(reference, "containerName", "in a volume")),
        ],
    ),
    ("ProjectedVolumeSource", &[Is("defaultMode", MODE), Field("sources", distinct_paths)]),
    ("VolumeProjection", &[OneSourceBeside(&[]), Since("clusterTrustBundle", 29), Since("podCertificate", 34)]),
    ("SecretProjection", &[Required(&["name"])]),
    ("ConfigMapProjection", &[Required(&["name"])]),
    (
        "ServiceAccountTokenProjection",
        &[Required(&["path"]), Is("path", FILE_PATH), Is("expirationSeconds", Between(600, 1 << 32))],
    ),
    ("EphemeralVolumeSource", &[Required(&["volumeClaimTemplate"])]),
    ("PersistentVolumeClaimTemplate", &[Required(&["spec"]), Field("metadata", claim_metadata)]),
    (
        "CSIVolumeSource",
        &[
            Required(&["driver"]),
            Is("driver", Form(names::driver_name)),
            Field("nodePublishSecretRef", |review, reference| review.require(reference, "name", "")),
        ],
    ),
    ("NFSVolumeSource", &[Required(&["server", "path"]), Is("path", Form(names::absolute_path))]),
    ("ISCSIVolumeSource", ISCSI),
    ("ISCSIPersistentVolumeSource", ISCSI),
    ("GitRepoVolumeSource", &[Required(&["repository"]), Is("directory", Form(names::relative_path))]),
    ("AWSElasticBlockStoreVolumeSource", &[Required(&["volumeID"]), Is("partition", Between(0, 255))]),
    ("GCEPersistentDiskVolumeSource", &[Required(&["pdName"]), Is("partition", Between(0, 255))]),
    ("AzureDiskVolumeSource", &[Required(&["diskName", "diskURI"])]),
    ("AzureFileVolumeSource", &[Required(&["secretName", "shareName"])]),
    ("AzureFilePersistentVolumeSource", &[Required(&["secretName", "shareName"])]),
    ("CephFSVolumeSource", &[Required(&["monitors"])]),
    ("CephFSPersistentVolumeSource", &[Required(&["monitors"])]),
    ("RBDVolumeSource", &[Required(&["monitors", "image"])]),
    ("RBDPersistentVolumeSource", &[Required(&["monitors", "image"])]),
    ("CinderVolumeSource", &[Required(&["volumeID"])]),
    ("CinderPersistentVolumeSource", &[Required(&["volumeID"])]),
    ("FlexVolumeSource", &[Required(&["driver"])]),
    ("FlexPersistentVolumeSource", &[Required(&["driver"])]),
    ("GlusterfsVolumeSource", &[Required(&["endpoints", "path"])]),
    ("GlusterfsPersistentVolumeSource", &[Required(&["endpoints", "path"])]),
    ("PortworxVolumeSource", &[Required(&["volumeID"])]),
    ("VsphereVirtualDiskVolumeSource", &[Required(&["volumePath"])]),
];

fn distinct_paths<'a>(review: &mut Review<'a>, sources: Node<'a>) {
    let mut seen = Seen::default();
    let lists = sources.items().flat_map(|source| source.get_each(["secret", "configMap", "downwardAPI"]));
    for path in lists.flat_map(|list| list.get("items").items()).map(|item| item.get("path")) {
        if is_set(path) {
            review.unique(&mut seen, path.text(), path);
        }
    }
}

fn claim_metadata<'a>(review: &mut Review<'a>, metadata: Node<'a>) {
    labels_and_annotations(review, metadata);
    for field in metadata.get_each(["name", "generateName", "namespace", "finalizers", "ownerReferences"]) {
        review.forbid(field, "must not be set in an ephemeral volume's claim");
    }
}
