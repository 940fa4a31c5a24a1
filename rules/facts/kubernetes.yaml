# The built-in API. Source: discovery on a Kubernetes 1.34.3 API server with every API switched on.
version: 1.34.0
# Beside the core group. `extensions` is gone, but was never a custom group.
groups: [
  admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io, apps, authentication.k8s.io,
  authorization.k8s.io, autoscaling, batch, certificates.k8s.io, coordination.k8s.io, discovery.k8s.io,
  events.k8s.io, extensions, flowcontrol.apiserver.k8s.io, internal.apiserver.k8s.io, networking.k8s.io,
  node.k8s.io, policy, rbac.authorization.k8s.io, resource.k8s.io, scheduling.k8s.io, storage.k8s.io,
  storagemigration.k8s.io,
]
clusterScoped: [
  APIService, CSIDriver, CSINode, CertificateSigningRequest, ClusterRole, ClusterRoleBinding, ClusterTrustBundle,
  ComponentStatus, CustomResourceDefinition, DeviceClass, DeviceTaintRule, FlowSchema, IPAddress, IngressClass,
  MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding, MutatingWebhookConfiguration, Namespace, Node,
  PersistentVolume, PodSecurityPolicy, PriorityClass, PriorityLevelConfiguration, ResourceSlice, RuntimeClass,
  SelfSubjectAccessReview, SelfSubjectReview, SelfSubjectRulesReview, ServiceCIDR, StorageClass, StorageVersion,
  StorageVersionMigration, SubjectAccessReview, TokenReview, ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding, ValidatingWebhookConfiguration, VolumeAttachment, VolumeAttributesClass,
]
# Groups that an aggregated API server may serve, with no CRD.
aggregatedGroups: ["*.openshift.io", "*metrics.k8s.io", projectcalico.org, packages.operators.coreos.com]
coreKinds: [
  Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node, PersistentVolume,
  PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota, Secret, Service, ServiceAccount,
]
# What every cluster has, or every namespace.
alwaysPresent: [
  ConfigMap/kube-root-ca.crt, Namespace/default, Namespace/kube-node-lease, Namespace/kube-public,
  Namespace/kube-system, PriorityClass/system-cluster-critical, PriorityClass/system-node-critical,
  ServiceAccount/default,
]
# What is served by default, and what once was. Sources: the same discovery, the types of Kubernetes 1.33 to 1.37, and
# Kubernetes' Deprecated API Migration Guide. Alpha and beta APIs that a server must be told to serve are left out.
apis:
  v1:
    - kinds: [
        Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node, PersistentVolume,
        PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota, Secret, Service, ServiceAccount,
      ]
  admissionregistration.k8s.io/v1:
    - {kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]}
    - {kinds: [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding], since: "1.30"}
    - {kinds: [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding], since: "1.36"}
  admissionregistration.k8s.io/v1beta1:
    - {kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration], removed: "1.22"}
    - {kinds: [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding], since: "1.28", removed: "1.34"}
  apiextensions.k8s.io/v1: [{kinds: [CustomResourceDefinition]}]
  apiextensions.k8s.io/v1beta1: [{kinds: [CustomResourceDefinition], removed: "1.22"}]
  apiregistration.k8s.io/v1: [{kinds: [APIService]}]
  apiregistration.k8s.io/v1beta1: [{kinds: [APIService], removed: "1.22"}]
  apps/v1: [{kinds: [Deployment, StatefulSet, DaemonSet, ReplicaSet, ControllerRevision]}]
  apps/v1beta1: [{kinds: [Deployment, StatefulSet, ControllerRevision], removed: "1.16"}]
  apps/v1beta2: [{kinds: [Deployment, StatefulSet, DaemonSet, ReplicaSet, ControllerRevision], removed: "1.16"}]
  authentication.k8s.io/v1: [{kinds: [TokenReview]}, {kinds: [SelfSubjectReview], since: "1.28"}]
  authorization.k8s.io/v1:
    - {kinds: [LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview, SubjectAccessReview]}
  autoscaling/v1: [{kinds: [HorizontalPodAutoscaler]}]
  autoscaling/v2: [{kinds: [HorizontalPodAutoscaler], since: "1.23"}]
  autoscaling/v2beta1: [{kinds: [HorizontalPodAutoscaler], removed: "1.25"}]
  autoscaling/v2beta2: [{kinds: [HorizontalPodAutoscaler], removed: "1.26"}]
  batch/v1: [{kinds: [Job]}, {kinds: [CronJob], since: "1.21"}]
  batch/v1beta1: [{kinds: [CronJob], removed: "1.25"}]
  certificates.k8s.io/v1:
    - {kinds: [CertificateSigningRequest]}
    - {kinds: [ClusterTrustBundle, PodCertificateRequest], since: "1.37"}
  certificates.k8s.io/v1beta1: [{kinds: [CertificateSigningRequest], removed: "1.22"}]
  coordination.k8s.io/v1: [{kinds: [Lease]}]
  coordination.k8s.io/v1beta1: [{kinds: [Lease], removed: "1.22"}]
  discovery.k8s.io/v1: [{kinds: [EndpointSlice], since: "1.21"}]
  discovery.k8s.io/v1beta1: [{kinds: [EndpointSlice], removed: "1.25"}]
  events.k8s.io/v1: [{kinds: [Event]}]
  events.k8s.io/v1beta1: [{kinds: [Event], removed: "1.25"}]
  extensions/v1beta1:
    - {kinds: [Deployment, DaemonSet, ReplicaSet, NetworkPolicy, PodSecurityPolicy], removed: "1.16"}
    - {kinds: [Ingress], removed: "1.22"}
  flowcontrol.apiserver.k8s.io/v1: [{kinds: [FlowSchema, PriorityLevelConfiguration], since: "1.29"}]
  flowcontrol.apiserver.k8s.io/v1beta1: [{kinds: [FlowSchema, PriorityLevelConfiguration], removed: "1.26"}]
  flowcontrol.apiserver.k8s.io/v1beta2:
    - {kinds: [FlowSchema, PriorityLevelConfiguration], since: "1.23", removed: "1.29"}
  flowcontrol.apiserver.k8s.io/v1beta3:
    - {kinds: [FlowSchema, PriorityLevelConfiguration], since: "1.26", removed: "1.32"}
  networking.k8s.io/v1:
    - {kinds: [Ingress, IngressClass, NetworkPolicy]}
    - {kinds: [IPAddress, ServiceCIDR], since: "1.33"}
  networking.k8s.io/v1beta1: [{kinds: [Ingress, IngressClass], removed: "1.22"}]
  node.k8s.io/v1: [{kinds: [RuntimeClass]}]
  node.k8s.io/v1beta1: [{kinds: [RuntimeClass], removed: "1.25"}]
  policy/v1: [{kinds: [PodDisruptionBudget], since: "1.21"}]
  policy/v1beta1: [{kinds: [PodDisruptionBudget, PodSecurityPolicy], removed: "1.25"}]
  rbac.authorization.k8s.io/v1: [{kinds: [Role, RoleBinding, ClusterRole, ClusterRoleBinding]}]
  rbac.authorization.k8s.io/v1beta1: [{kinds: [Role, RoleBinding, ClusterRole, ClusterRoleBinding], removed: "1.22"}]
  resource.k8s.io/v1:
    - {kinds: [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice], since: "1.34"}
    - {kinds: [DeviceTaintRule], since: "1.37"}
  scheduling.k8s.io/v1: [{kinds: [PriorityClass]}]
  scheduling.k8s.io/v1beta1: [{kinds: [PriorityClass], removed: "1.22"}]
  storage.k8s.io/v1:
    - {kinds: [StorageClass, CSIDriver, CSINode, VolumeAttachment]}
    - {kinds: [CSIStorageCapacity], since: "1.24"}
    - {kinds: [VolumeAttributesClass], since: "1.34"}
  storage.k8s.io/v1beta1:
    - {kinds: [StorageClass, CSIDriver, CSINode, VolumeAttachment], removed: "1.22"}
    - {kinds: [CSIStorageCapacity], removed: "1.27"}
  storagemigration.k8s.io/v1: [{kinds: [StorageVersionMigration], since: "1.37"}]
