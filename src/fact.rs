//! What is known, what is only likely, and what is not known, each with where that comes from.

use std::fmt::{self, Display};

use compact_str::CompactString;

use crate::manifest::{Label, Resource};
use crate::yaml::Node;

/// The answer to a question about a cluster. That the manifests lack something proves nothing.
pub enum Fact<'a, T> {
    Known(T, Provenance<'a>),
    /// The signs point to it, and the unknown may yet overturn it.
    Likely(T, Provenance<'a>, Unknown),
    Unknown(Unknown),
}

impl<'a, T> Fact<'a, T> {
    /// Known unless there is a doubt.
    pub fn new(value: T, provenance: Provenance<'a>, doubt: Option<Unknown>) -> Self {
        match doubt {
            None => Self::Known(value, provenance),
            Some(unknown) => Self::Likely(value, provenance, unknown),
        }
    }

    pub fn by_manifests(value: T) -> Self {
        Self::Known(value, Provenance::Manifests)
    }

    pub fn likely(value: T, doubt: Unknown) -> Self {
        Self::Likely(value, Provenance::Manifests, doubt)
    }

    pub fn known(&self) -> Option<&T> {
        if let Self::Known(value, _) = self { Some(value) } else { None }
    }

    /// What is known or likely.
    pub fn believed(&self) -> Option<&T> {
        match self {
            Self::Known(value, _) | Self::Likely(value, ..) => Some(value),
            Self::Unknown(_) => None,
        }
    }

    pub fn doubt(&self) -> Option<&Unknown> {
        match self {
            Self::Known(..) => None,
            Self::Likely(.., unknown) | Self::Unknown(unknown) => Some(unknown),
        }
    }

    pub fn provenance(&self) -> Provenance<'a> {
        match self {
            Self::Known(_, provenance) | Self::Likely(_, provenance, _) => *provenance,
            Self::Unknown(_) => Provenance::Manifests,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Fact<'a, U> {
        match self {
            Self::Known(value, provenance) => Fact::Known(change(value), provenance),
            Self::Likely(value, provenance, unknown) => Fact::Likely(change(value), provenance, unknown),
            Self::Unknown(unknown) => Fact::Unknown(unknown),
        }
    }
}

/// Where a fact came from. It is displayed to complete "... says so".
#[derive(Clone, Copy)]
pub enum Provenance<'a> {
    Manifests,
    Field(&'a Resource, Node<'a>),
    /// An add-on's name, and what installs it.
    Chart(&'a str, &'a Label),
    Snapshot,
    Preset(&'a str),
    Settings,
    CommandLine,
}

impl Provenance<'_> {
    /// The place that says so, if it is one in the input.
    pub fn label(self, message: &str) -> Option<Label> {
        match self {
            Self::Field(resource, field) => Some(resource.label(field, message)),
            Self::Chart(_, label) => Some(Label { message: message.to_owned(), ..label.clone() }),
            _ => None,
        }
    }

    /// Whether the user said it of this very cluster. A preset tells only what such a cluster starts with.
    pub fn is_configured(self) -> bool {
        matches!(self, Self::Settings | Self::CommandLine)
    }
}

impl Display for Provenance<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manifests => formatter.write_str("the manifests"),
            Self::Field(resource, _) => resource.fmt(formatter),
            Self::Chart(addon, _) => write!(formatter, "the chart of {addon}"),
            Self::Snapshot => formatter.write_str("the snapshot"),
            Self::Preset(name) => write!(formatter, "the {name} preset"),
            Self::Settings => formatter.write_str("synclint.yaml"),
            Self::CommandLine => formatter.write_str("the command line"),
        }
    }
}

/// Something that a sync depends on, and that was not read, not stated or not modelled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unknown {
    Unread,
    /// What a condition of the Application rests on: its repository, its options or its project.
    Application,
    /// What another tool fills in, or what the object that a manifest only patches holds.
    Values,
    KubeVersion,
    ArgoVersion,
    SyncOptions,
    /// By `group/Kind`.
    Schema(CompactString),
    /// What a pattern or CEL rule of a `group/Kind` says, where it cannot be evaluated.
    Validation(CompactString),
    /// By `Kind/name`.
    Object(CompactString),
    /// The keys of a Secret or ConfigMap, by `Kind/name`.
    Keys(CompactString),
    /// By `group/Kind`.
    Crd(CompactString),
    /// `None` for the default class.
    StorageClass(Option<CompactString>),
    Volume,
    Consumer,
    LoadBalancer,
    AddressPool,
    LoadBalancerClass(CompactString),
    IngressController,
    ResourceMetrics,
    OtherMetrics,
    /// What the controller of a `group/Kind` does.
    Controller(CompactString),
    /// What the user's check for a `group/Kind` says of a status that is not modelled.
    HealthCheck(CompactString),
    /// What a container does, where its manifest gives only a hint.
    Container,
    /// By the mesh's name.
    Sidecar(CompactString),
    Webhook(CompactString),
    /// Whether a webhook, a policy or an operator fills in what a pod leaves out.
    Mutation,
    /// Whether a storage class lets a claim grow.
    Expansion(Option<CompactString>),
    /// What the cluster chose for a field that the manifest now states.
    LiveValue,
    Node,
    Prune,
    /// What the earlier revision held, where it could not be read as this one was.
    Earlier,
    Approval,
    Race,
}

impl Unknown {
    pub fn object(kind: &str, name: &str) -> Self {
        Self::Object(CompactString::from_iter([kind, "/", name]))
    }

    pub fn settled_by(&self) -> Option<&'static str> {
        Some(match self {
            Self::Object(_) | Self::Volume | Self::AddressPool | Self::Expansion(_) => "`--context` or `--snapshot`",
            Self::ArgoVersion => "`--argocd-version` or `argocdVersion`",
            Self::SyncOptions => "the Application, `--sync-option` or `syncOptions`",
            Self::KubeVersion => "`--kube-version` or `kubeVersion`",
            Self::Crd(_) => "the CRD, in `--context` or `--snapshot`",
            Self::Schema(_) => "the CRD, in `--context`, `--snapshot` or `--schemas`",
            Self::StorageClass(Some(_)) => "`--cluster` or `storageClasses`",
            Self::StorageClass(None) => "`--cluster` or `defaultStorageClass`",
            Self::LoadBalancer => "`--cluster` or `loadBalancer`",
            Self::LoadBalancerClass(_) => "`loadBalancerClasses`",
            Self::IngressController => "`ingressClasses` or `defaultIngressClass`",
            Self::ResourceMetrics => "`metrics`",
            _ => return None,
        })
    }
}

impl Display for Unknown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unread => write!(out, "what the manifests that were not read hold"),
            Self::Application => write!(out, "whether Argo CD reads the application as it was read here"),
            Self::Values => write!(out, "which values are filled in after rendering"),
            Self::ArgoVersion => write!(out, "which version of Argo CD compares the objects"),
            Self::SyncOptions => write!(out, "which sync options its Application has"),
            Self::KubeVersion => write!(out, "which version of Kubernetes the cluster runs"),
            Self::Schema(kind) => write!(out, "which schema the cluster has for {kind}"),
            Self::Validation(kind) => write!(out, "whether a pattern or CEL rule of {kind} holds"),
            Self::Object(name) => write!(out, "whether the cluster has {name}"),
            Self::Keys(name) => write!(out, "which keys {name} gets"),
            Self::Crd(kind) => write!(out, "whether the cluster serves {kind}"),
            Self::StorageClass(Some(name)) => write!(out, "whether and when the storage class `{name}` binds"),
            Self::StorageClass(None) => write!(out, "whether and when the default storage class binds"),
            Self::Volume => write!(out, "whether a PersistentVolume fits the claim"),
            Self::Consumer => write!(out, "whether a pod mounts the claim in time"),
            Self::LoadBalancer => write!(out, "whether a LoadBalancer Service gets an address"),
            Self::AddressPool => write!(out, "which address pools the cluster has"),
            Self::LoadBalancerClass(name) => write!(out, "whether anything serves the load balancer class `{name}`"),
            Self::IngressController => write!(out, "whether a controller gives an Ingress an address"),
            Self::ResourceMetrics => write!(out, "whether the cluster serves resource metrics"),
            Self::OtherMetrics => write!(out, "whether the autoscaler can read its metrics"),
            Self::Controller(kind) => write!(out, "what the controller of {kind} makes of an object"),
            Self::HealthCheck(kind) => write!(out, "what your health check for {kind} says in the cluster"),
            Self::Container => write!(out, "what a container waits for, and whether it ends"),
            Self::Sidecar(mesh) => write!(out, "whether {mesh} injects native sidecars"),
            Self::Webhook(name) => write!(out, "what the webhook `{name}` answers"),
            Self::Mutation => write!(out, "whether something fills in what the namespace demands of a pod"),
            Self::Expansion(Some(class)) => write!(out, "whether the storage class `{class}` lets a claim grow"),
            Self::Expansion(None) => write!(out, "whether the default storage class lets a claim grow"),
            Self::LiveValue => write!(out, "whether the value that is now stated is the one that the cluster chose"),
            Self::Node => write!(out, "whether the new pod goes to the node of the old one"),
            Self::Prune => write!(out, "whether its Application prunes"),
            Self::Earlier => write!(out, "what the earlier revision held, since it could not be read alike"),
            Self::Approval => write!(out, "whether someone approves or promotes it"),
            Self::Race => write!(out, "which wins a race of a few seconds"),
        }
    }
}
