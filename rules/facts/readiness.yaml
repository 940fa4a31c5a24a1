# Custom kinds whose CRD misleads, or says too little. These rows outrank a CRD, and readiness.tsv.
# Source: their CRDs in datreeio/CRDs-catalog and in public repositories. The sorting is model-labelled.
readiness:
  reported:
    - kueue.x-k8s.io/ClusterQueue
    - noobaa.io/BucketClass
    - gateway.networking.k8s.io/TLSRoute
  ready:
    - {kind: operators.coreos.com/CatalogSource, field: connectionState.lastObservedState, healthy: [READY], source: "olm.operatorframework.io, troubleshooting/catalogsource"}
    - {kind: ceph.rook.io/CephBlockPool, field: phase, healthy: [Ready], failed: [Failure], source: "rook/rook, pool/controller.go"}
    - {kind: ceph.rook.io/CephFilesystem, field: phase, healthy: [Ready], failed: [Failure], source: "rook/rook, file/controller.go"}
    - {kind: source.toolkit.fluxcd.io/HelmRepository, source: "fluxcd/source-controller, in which one of the type oci has no status"}
    - {kind: velero.io/VolumeSnapshotLocation, source: "recalled: nothing sets its phase"}
  configures:
    # Dashboards and alerts
    - "*/*Dashboard"
    - grafana.integreatly.org/*Data*ource
    - integreatly.org/*Data*ource
    # Rules and policies
    - "*/*Policy"
    - "*/*Rule"
    - "*/*RuleGroup"
    - "*/*Firewall"
    - "*/*Grant"
    - k8s.ovn.org/*
    - network.openshift.io/*
    - quota.openshift.io/*
    - externaldns.k8s.io/DNSEndpoint
    # Schedules
    - "*/*Schedule"
    - "*/*ScheduledBackup"
    - "*/RecurringJob"
    - volsync.backube/ReplicationSource
    - upgrade.cattle.io/Plan
    - compliance.openshift.io/Scan*
    # Logins and connections
    - "*/*Auth"
    - "*/*OIDCClient"
    - "*/*IdentityProvider"
    - secrets.hashicorp.com/VaultAuthGlobal
    - secrets.hashicorp.com/VaultConnection
    - redhatcop.redhat.io/*
    # Settings
    - "*/*Config"
    - "*/*Configuration"
    - "*/*Settings"
    - "*/*Profile"
    - "*/*Template"
    - "*/*Class"
    - "*/*Initialization"
    - "*/*Info"
    - "*/*Forwarder"
    - config.openshift.io/*
    - operator.openshift.io/*
    - machineconfiguration.openshift.io/*
  none:
    # Monitors and rules
    - monitoring.coreos.com/*Monitor
    - monitoring.coreos.com/*Rule
    - monitoring.coreos.com/*Config
    - monitoring.coreos.com/Probe
    - monitoring.googleapis.com/*
    - nfd.k8s-sigs.io/*
    # Policies and routing
    - cilium.io/*
    - crd.projectcalico.org/*
    - projectcalico.org/*
    - kyverno.io/*
    - policies.kyverno.io/*
    - "*.gatekeeper.sh/*"
    - networking.istio.io/*
    - security.istio.io/*
    - telemetry.istio.io/*
    - policy.linkerd.io/*
    - traefik.io/*
    - traefik.containo.us/*
    - gateway.networking.k8s.io/ReferenceGrant
    - gateway.envoyproxy.io/*
    - k8s.cni.cncf.io/*
    - cloud.google.com/BackendConfig
    - networking.gke.io/FrontendConfig
    - autoscaling.k8s.io/VerticalPodAutoscaler
    - security.openshift.io/*
    # Pools
    - metallb.io/*Pool
    - metallb.io/*Advertisement
    - metallb.io/BGPPeer
    - metallb.io/BFDProfile
    # Projects, groups and templates
    - argoproj.io/AppProject
    - argoproj.io/*Template
    - argoproj.io/WorkflowEventBinding
    - operators.coreos.com/OperatorGroup
    - tekton.dev/*Task
    - tekton.dev/Pipeline
    - triggers.tekton.dev/*Binding
    - triggers.tekton.dev/TriggerTemplate
    - user.openshift.io/*
    - project.openshift.io/*
    - console.openshift.io/*
    - template.openshift.io/*
    - authorization.openshift.io/*
    - image.openshift.io/ImageStream
    - build.openshift.io/BuildConfig
    - keda.sh/*TriggerAuthentication
    - generators.external-secrets.io/*
    - postgresql.cnpg.io/ScheduledBackup
    - barmancloud.cnpg.io/ObjectStore
    - kafka.strimzi.io/KafkaNodePool
    # Classes
    - snapshot.storage.k8s.io/VolumeSnapshotClass
    - secrets-store.csi.x-k8s.io/SecretProviderClass
    - elbv2.k8s.aws/IngressClassParams
    - kueue.x-k8s.io/ResourceFlavor
    - kueue.x-k8s.io/WorkloadPriorityClass
    - postgresql.cnpg.io/*ImageCatalog
    - helm.cattle.io/HelmChartConfig
    - metallb.io/Community
