//! The type of each built-in kind. Each is learnt when its first object is met.

use std::sync::{Arc, LazyLock};

use k8s_openapi::Resource as _;
use k8s_openapi::api::{
    admissionregistration as admission, apps, autoscaling, batch, certificates, coordination, core, discovery, events,
    flowcontrol, networking, node, policy, rbac, resource, scheduling, storage,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration;

use super::types::{ApiType, Struct};
use crate::manifest::{Kind, Resource};

/// A test holds every type to being learnt, so the fallback to any value is never taken.
macro_rules! kinds {
    ($($type:ty),* $(,)?) => {
        [$((<$type>::KIND, <$type>::API_VERSION, LazyLock::new(|| ApiType::of::<$type>().unwrap_or_default()))),*]
    };
}

/// The commonest come first.
static KINDS: [(&str, &str, LazyLock<ApiType>); 62] = kinds![
    core::v1::Service,
    core::v1::ConfigMap,
    apps::v1::Deployment,
    core::v1::ServiceAccount,
    rbac::v1::ClusterRole,
    rbac::v1::ClusterRoleBinding,
    rbac::v1::Role,
    rbac::v1::RoleBinding,
    core::v1::Secret,
    core::v1::Namespace,
    apiextensions::v1::CustomResourceDefinition,
    core::v1::PersistentVolumeClaim,
    networking::v1::Ingress,
    networking::v1::NetworkPolicy,
    batch::v1::Job,
    batch::v1::CronJob,
    apps::v1::StatefulSet,
    apps::v1::DaemonSet,
    policy::v1::PodDisruptionBudget,
    autoscaling::v2::HorizontalPodAutoscaler,
    admission::v1::MutatingAdmissionPolicy,
    admission::v1::MutatingAdmissionPolicyBinding,
    admission::v1::MutatingWebhookConfiguration,
    admission::v1::ValidatingAdmissionPolicy,
    admission::v1::ValidatingAdmissionPolicyBinding,
    admission::v1::ValidatingWebhookConfiguration,
    apiregistration::v1::APIService,
    apps::v1::ControllerRevision,
    apps::v1::ReplicaSet,
    autoscaling::v1::HorizontalPodAutoscaler,
    certificates::v1::CertificateSigningRequest,
    certificates::v1::ClusterTrustBundle,
    coordination::v1::Lease,
    core::v1::Endpoints,
    core::v1::Event,
    core::v1::LimitRange,
    core::v1::Node,
    core::v1::PersistentVolume,
    core::v1::Pod,
    core::v1::PodTemplate,
    core::v1::ReplicationController,
    core::v1::ResourceQuota,
    discovery::v1::EndpointSlice,
    events::v1::Event,
    flowcontrol::v1::FlowSchema,
    flowcontrol::v1::PriorityLevelConfiguration,
    networking::v1::IPAddress,
    networking::v1::IngressClass,
    networking::v1::ServiceCIDR,
    node::v1::RuntimeClass,
    resource::v1::DeviceClass,
    resource::v1::DeviceTaintRule,
    resource::v1::ResourceClaim,
    resource::v1::ResourceClaimTemplate,
    resource::v1::ResourceSlice,
    scheduling::v1::PriorityClass,
    storage::v1::CSIDriver,
    storage::v1::CSINode,
    storage::v1::CSIStorageCapacity,
    storage::v1::StorageClass,
    storage::v1::VolumeAttachment,
    storage::v1::VolumeAttributesClass,
];

fn open_struct(fields: Vec<(&'static str, ApiType)>) -> ApiType {
    let mut own = Struct::new("", fields);
    own.is_open = true;
    ApiType::Struct(Arc::new(own))
}

fn object_with(spec: ApiType) -> ApiType {
    open_struct(vec![("metadata", ApiType::of::<ObjectMeta>().unwrap_or_default()), ("spec", spec)])
}

/// What is known of any object.
static OBJECT: LazyLock<ApiType> = LazyLock::new(|| object_with(ApiType::Any));

/// The fields that synclint itself reads.
static ROLLOUT: LazyLock<ApiType> = LazyLock::new(|| {
    let numbers = ["replicas", "minReadySeconds", "progressDeadlineSeconds"].map(|name| (name, ApiType::Int32));
    let selector = ("selector", ApiType::of::<LabelSelector>().unwrap_or_default());
    let mut spec = Struct::new("", numbers.into_iter().chain([selector]).collect());
    (spec.is_open, spec.unchecked) = (true, !0);
    object_with(ApiType::Struct(Arc::new(spec)))
});

/// For a kind that is not built in, that of its `metadata` alone.
pub fn type_of(resource: &Resource) -> &'static ApiType {
    let (kind, api_version) = (resource.kind_name(), resource.api_version.as_str());
    match KINDS.iter().find(|row| row.0 == kind && row.1 == api_version) {
        Some((.., found)) => found,
        None if resource.kind == Kind::Rollout && api_version == "argoproj.io/v1alpha1" => &ROLLOUT,
        None => &OBJECT,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::types::MAX_FIELDS;
    use super::*;
    use crate::api::checks::{self, Check};

    fn collect_fields(wanted: &ApiType, found: &mut BTreeSet<(&'static str, &'static str)>) {
        match wanted {
            ApiType::List(inner) | ApiType::Map(inner) => collect_fields(inner, found),
            ApiType::Struct(own) => {
                assert!(own.fields.len() < MAX_FIELDS, "{}", own.name);
                for field in &own.fields {
                    found.insert((own.name, field.name));
                    collect_fields(&field.wanted, found);
                }
            }
            _ => {}
        }
    }

    #[test]
    fn every_type_is_learnt_and_every_check_names_a_field_that_there_is() {
        let mut fields = BTreeSet::new();
        for (kind, version, wanted) in &KINDS {
            assert!(matches!(&**wanted, ApiType::Struct(_)), "{kind} of {version}");
            collect_fields(wanted, &mut fields);
        }
        let mut unknown = Vec::new();
        for (owner, row) in checks::rows() {
            assert!(fields.iter().any(|(own, _)| own == owner), "{owner}");
            let named = row.iter().flat_map(|check| match check {
                Check::Required(names) | Check::ExactlyOne(names) | Check::AtMostOne(names) => names.to_vec(),
                Check::OneSourceBeside(names) => names.to_vec(),
                _ => check.field().into_iter().collect(),
            });
            unknown.extend(named.map(|name| (*owner, name)).filter(|field| !fields.contains(field)));
        }
        // It shares its row with the mutating one.
        assert_eq!(unknown, [("ValidatingWebhook", "reinvocationPolicy")]);
    }
}
