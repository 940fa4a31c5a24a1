//! The shape of the rows in `rules/facts/`, which users can also write in their settings.
//!
//! The doc comments here are the descriptions in the settings' JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum BindingMode {
    Immediate,
    WaitForFirstConsumer,
}

/// What a cluster has. Whatever is left out is unknown.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Capabilities {
    /// Binding modes by storage class.
    pub storage_classes: BTreeMap<String, BindingMode>,
    /// The default storage class; "" if there is none.
    pub default_storage_class: Option<String>,
    /// Whether a LoadBalancer Service without a class gets an address.
    pub load_balancer: Option<bool>,
    /// The values of `loadBalancerClass` that something serves.
    pub load_balancer_classes: Vec<String>,
    /// The ingress classes whose controller writes an address; [] if there is none.
    pub ingress_classes: Option<Vec<String>>,
    /// The class that takes an Ingress that names none.
    pub default_ingress_class: Option<String>,
    /// Whether the resource metrics API is served.
    pub metrics: Option<bool>,
}

/// What a kind of cluster ships with.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    pub aliases: Vec<String>,
    /// A throwaway cluster, where nobody adds storage classes outside the manifests.
    pub local: bool,
    /// Ports that the bundled ingress controller holds on every node.
    pub taken_ports: Vec<i64>,
    #[serde(flatten)]
    pub has: Capabilities,
    pub source: String,
}

/// Software that gives a cluster something, and how to recognise it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Addon {
    pub name: String,
    /// Ends of image repositories.
    pub images: Vec<String>,
    /// Names of Helm charts, operator packages, and repositories of remote bases.
    pub charts: Vec<String>,
    pub config_map: Option<ConfigMapSign>,
    pub load_balancer: Option<LoadBalancing>,
    pub ingress: Option<IngressController>,
    /// Present, if only as [], for a provisioner.
    pub storage: Option<Vec<ChartClass>>,
    pub metrics: bool,
    pub source: String,
}

/// A ConfigMap that shows an add-on to be set up.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigMapSign {
    pub name: String,
    /// A key of its data, and a text that the value holds.
    pub key: String,
    pub holds: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct LoadBalancing {
    /// The values of `loadBalancerClass` that it claims.
    pub classes: Vec<String>,
    /// It leaves Services without a class alone.
    pub only_by_class: bool,
    /// It hands out addresses only from pools.
    pub needs_pool: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "IngressControl")]
pub struct IngressController {
    /// As in an IngressClass's `spec.controller`.
    pub controllers: Vec<String>,
    /// The classes that it usually has.
    pub classes: Vec<String>,
    /// Flags that name the Service whose address it copies.
    pub service_flags: Vec<String>,
    /// Flags that give it an address some other way.
    pub address_flags: Vec<String>,
    /// Flags that turn publishing off when set to false.
    pub status_flags: Vec<String>,
    /// With this flag and none of the two kinds above, it publishes nothing.
    pub silent_with: Option<String>,
    /// Flags by which it takes an Ingress that names no class.
    pub classless_flags: Vec<String>,
    /// Variables with this prefix are flags too.
    pub variable_prefix: Option<String>,
}

/// A storage class that an add-on makes, and where its chart's values describe it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ChartClass {
    /// The path to maps with `name` and `volumeBindingMode`.
    pub values: Option<String>,
    /// Unless the values say otherwise.
    pub name: Option<String>,
    pub mode: Option<BindingMode>,
}

/// A kind that defines addresses for LoadBalancer Services.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PoolKind {
    pub kind: String,
    /// The name of the add-on that reads it.
    pub addon: String,
    /// Paths to a range, a CIDR block, or a map with `cidr` or with `start` and `stop`.
    pub addresses: Vec<String>,
    /// A path that is true for a pool that is switched off.
    pub disabled: Option<String>,
    /// A path that is false for a pool that serves only those who ask for it.
    pub automatic: Option<String>,
    pub namespaces: Option<String>,
    pub namespace_selectors: Option<String>,
    pub service_selectors: Option<String>,
    /// Labels under which selectors see the Service's namespace and name.
    pub namespace_label: Option<String>,
    pub name_label: Option<String>,
    /// Annotations by which a Service asks for addresses, or for a pool.
    pub address_annotations: Vec<String>,
    pub pool_annotations: Vec<String>,
    pub source: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Starts {
    #[default]
    AtOnce,
    /// On a schedule or an event.
    Later,
    Never,
}

/// A kind that runs pods.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct WorkloadKind {
    /// `group/Kind`.
    pub kind: String,
    /// The path to the map that holds the pod's `metadata` and `spec`.
    pub template: Option<String>,
    pub starts: Starts,
    /// Its pods are meant to keep running.
    pub long_running: bool,
    /// The path to a count of pods.
    pub replicas: Option<String>,
    /// The path to a switch that holds its pods back.
    pub paused: Option<String>,
    pub source: String,
}

/// Values by path. It holds if any path has one of its values; "*" is any value.
pub type Condition = BTreeMap<String, Vec<String>>;

/// A kind whose controller makes another object.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Producer {
    /// `group/Kind`; `*` matches any text.
    pub kind: String,
    /// The kind that is made.
    pub makes: String,
    /// Names, with `{path}` for a field and `{a|b}` for the first that is set.
    pub names: Vec<String>,
    pub when: Condition,
    pub unless: Condition,
    /// Paths to the keys that it gets, or to a map that has them.
    pub keys: Vec<String>,
    /// Where this holds, it may get other keys too.
    pub other_keys: Condition,
    /// It is made in every namespace.
    pub everywhere: bool,
    pub source: String,
}

/// A field by which one object needs another before it can be Healthy.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Reference {
    /// `group/Kind`.
    pub kind: String,
    /// The path to a name, or to a map with `name` and perhaps `kind` and `namespace`.
    pub at: String,
    /// The kind that is needed, unless the map names one.
    pub needs: String,
    /// Without it the object is Degraded, and not Progressing.
    pub degrades: bool,
    pub source: String,
}

/// Defaults that the API server fills in inside a list which server-side apply replaces whole.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ListDefaults {
    /// `group/Kind`; `*` matches any text.
    pub kind: String,
    /// The path to the maps that get them.
    pub at: String,
    pub defaults: serde_json::Map<String, serde_json::Value>,
    pub source: String,
}

/// Kinds by whether their status says if they work. `*` matches any text.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Readiness {
    pub reported: Vec<String>,
    pub none: Vec<String>,
}

/// A service mesh that injects a sidecar. Each marker is `key=value`, or `key=*`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Mesh {
    pub name: String,
    /// Labels or annotations, on a namespace or a pod.
    pub on: Vec<String>,
    pub off: Vec<String>,
    pub native: Vec<String>,
    /// Words in a command or variable that show that the Job stops the proxy.
    pub stoppers: Vec<String>,
    pub source: String,
}

/// Knowledge of platforms and operators.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Rows")]
pub struct KnowledgeFile {
    pub presets: Vec<Preset>,
    pub addons: Vec<Addon>,
    pub pools: Vec<PoolKind>,
    pub workloads: Vec<WorkloadKind>,
    pub producers: Vec<Producer>,
    pub references: Vec<Reference>,
    pub readiness: Readiness,
    pub list_defaults: Vec<ListDefaults>,
    /// Annotations that ask a controller to write an object's `caBundle`.
    pub bundle_injectors: Vec<String>,
    /// Kinds that show that something may change a pod before it is admitted. `*` matches any text.
    pub pod_mutators: Vec<String>,
    /// Custom kinds whose data goes when the object does. `*` matches any text.
    pub data_holders: Vec<String>,
    /// Parts of the names of storage classes and provisioners whose volumes no node attaches for itself.
    pub unattached_storage: Vec<String>,
    pub meshes: Vec<Mesh>,
    /// Prefixes of Service annotations that only a cloud's controller reads.
    pub cloud_annotations: Vec<String>,
    /// Gateway controllers and classes that get an address without a LoadBalancer Service.
    pub self_addressed_gateways: Vec<String>,
}
