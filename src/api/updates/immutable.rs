//! The fields of built-in kinds that cannot be changed.
//!
//! Mirrors the `Validate...Update` functions under `pkg/apis` of Kubernetes 1.34.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::difference::{Difference, as_stored};
use crate::api::builtin;
use crate::api::objection::FieldError;
use crate::api::request::{Method, Request};
use crate::api::review::Review;
use crate::api::values::base64;
use crate::api::values::quantity::Quantity;
use crate::manifest::{Kind, Resource};
use crate::yaml::{Node, Segment};

/// By `group/Kind`, those that need no more than a comparison.
const FIXED: &[(&str, &[&str])] = &[
    ("apps/Deployment", &["spec.selector"]),
    ("apps/ReplicaSet", &["spec.selector"]),
    ("apps/DaemonSet", &["spec.selector"]),
    (
        "apps/StatefulSet",
        &["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"],
    ),
    (
        "batch/Job",
        &[
            "spec.selector",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.successPolicy",
            "spec.backoffLimitPerIndex",
            "spec.managedBy",
        ],
    ),
    (
        "PersistentVolumeClaim",
        &["spec.accessModes", "spec.volumeMode", "spec.selector", "spec.dataSource", "spec.resources.limits"],
    ),
    ("PersistentVolume", &["spec.volumeMode", "spec.csi", "spec.hostPath", "spec.local", "spec.nfs", "spec.iscsi"]),
    ("Secret", &["type"]),
    ("ResourceQuota", &["spec.scopes"]),
    ("storage.k8s.io/StorageClass", &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"]),
    ("storage.k8s.io/CSIDriver", &["spec.attachRequired"]),
    ("storage.k8s.io/VolumeAttributesClass", &["driverName", "parameters"]),
    ("rbac.authorization.k8s.io/RoleBinding", &["roleRef"]),
    ("rbac.authorization.k8s.io/ClusterRoleBinding", &["roleRef"]),
    ("scheduling.k8s.io/PriorityClass", &["value", "preemptionPolicy"]),
    ("networking.k8s.io/IngressClass", &["spec.controller"]),
    ("node.k8s.io/RuntimeClass", &["handler"]),
    ("discovery.k8s.io/EndpointSlice", &["addressType"]),
    ("resource.k8s.io/ResourceClaim", &["spec"]),
    ("resource.k8s.io/ResourceClaimTemplate", &["spec"]),
    ("apiextensions.k8s.io/CustomResourceDefinition", &["spec.scope", "spec.names.kind"]),
];

/// A manifest that is sent over the object which an earlier one made.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub old: &'a Resource,
    pub new: &'a Resource,
    pub method: Method,
    /// The old one was applied server-side too.
    pub was_server_side: bool,
}

#[derive(Clone)]
pub struct Immutable<'a> {
    /// A path with dots.
    pub field: &'static str,
    pub reason: Reason,
    /// The first within the field.
    pub difference: Difference<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A rule of the CRD, with its message.
    Rule(String),
    Changed,
    /// The object has `immutable: true`.
    Marked,
    /// The cluster chose the live value, and the manifest now states one, which may be the same.
    ChosenByCluster,
    /// The cluster filled it in, and a replacement lacks it.
    LostByReplace,
    /// Server-side apply leaves the `rollingUpdate` that it does not own.
    LeftByServerSideApply,
    StoredVersionRemoved,
    Shrinks,
    /// Only some storage classes let a claim grow. An admission plugin refuses the others, and not the validation.
    Grows,
    /// Kubernetes lets some of a suspended Job's template change, depending on its version.
    WhileSuspended,
}

pub fn immutable_fields(update: Update<'_>) -> Vec<Immutable<'_>> {
    let mut check = Check { update, found: Vec::new(), unknown: Default::default() };
    let rows = FIXED.iter().filter(|(kind, _)| *kind == update.new.group_kind);
    rows.flat_map(|(_, fields)| *fields).for_each(|field| check.fixed(field, Reason::Changed, |_| true));
    match update.new.kind {
        Kind::Deployment => check.deployment(),
        Kind::Job => check.job(),
        Kind::Pod => check.pod(),
        Kind::PersistentVolumeClaim => check.claim(),
        Kind::PersistentVolume => check.volume(),
        Kind::Service => check.service(),
        Kind::ConfigMap | Kind::Secret => check.data(),
        Kind::CustomResourceDefinition => check.crd(),
        _ => {}
    }
    check.found
}

struct Check<'a> {
    update: Update<'a>,
    found: Vec<Immutable<'a>>,
    /// The paths of the unknown fields of the old manifest and of the new.
    unknown: [OnceCell<Vec<Vec<Segment>>>; 2],
}

fn unknown_fields(resource: &Resource) -> Vec<Vec<Segment>> {
    let mut review = Review::new(resource, Request::default());
    builtin::check(&mut review, builtin::type_of(resource));
    let unknown = review.objections.iter().filter(|objection| matches!(objection.error, FieldError::UnknownField(_)));
    unknown.map(|objection| objection.path(resource)).collect()
}

impl<'a> Check<'a> {
    fn at(&self, field: &str) -> [Node<'a>; 2] {
        [self.update.old, self.update.new].map(|resource| resource.at(field))
    }

    fn add(&mut self, field: &'static str, reason: Reason) {
        let [old, new] = self.at(field);
        self.found.push(Immutable { field, reason, difference: Difference { path: field.to_owned(), old, new } });
    }

    /// A first server-side apply removes nothing, since the old fields have another owner.
    fn keeps_removed(&self) -> bool {
        self.update.method == Method::ServerSideApply && !self.update.was_server_side
    }

    fn fixed(&mut self, field: &'static str, reason: Reason, counts: impl Fn(&Difference<'a>) -> bool) {
        let is_atomic = matches!(field, "spec.selector" | "spec.volumeClaimTemplates") && self.at(field)[1].exists();
        let takes_effect = |one: &Difference<'a>| one.new.exists() || is_atomic || !self.keeps_removed();
        let differences = as_stored(self.update.old.root(), self.update.new.root(), field);
        let first = differences.into_iter().find(|one| takes_effect(one) && counts(one) && !self.is_dropped(one));
        self.found.extend(first.map(|difference| Immutable { field, reason, difference }));
    }

    /// A field that the kind does not have was never stored, so adding or removing it changes nothing.
    fn is_dropped(&self, difference: &Difference<'a>) -> bool {
        let sides = [(self.update.old, difference.old), (self.update.new, difference.new)];
        let is_unknown = |((resource, value), unknown): ((&Resource, Node<'_>), &OnceCell<Vec<Vec<Segment>>>)| {
            let path = resource.root().path_to(value);
            unknown.get_or_init(|| unknown_fields(resource)).iter().any(|field| path.starts_with(field))
        };
        let mut stated = sides.into_iter().zip(&self.unknown).filter(|((_, value), _)| value.exists()).peekable();
        stated.peek().is_some() && stated.all(is_unknown)
    }

    /// For a field that the cluster fills in. `is_kept` tells whether it survives being taken out of the manifest.
    fn chosen(&mut self, field: &'static str, is_kept: bool) {
        let [old, new] = self.at(field).map(Node::non_empty_str);
        match (old, new) {
            (Some(old), Some(new)) if old != new => self.add(field, Reason::Changed),
            (Some(_), None) if !is_kept && !self.keeps_removed() => self.add(field, Reason::Changed),
            (None, Some(_)) => self.add(field, Reason::ChosenByCluster),
            _ => {}
        }
    }

    fn deployment(&mut self) {
        let [old, new] = self.at("spec.strategy");
        let owned = old.get("rollingUpdate").get_each(["maxSurge", "maxUnavailable"]);
        let is_removed = self.update.was_server_side && owned.iter().all(|field| field.exists());
        let turns_to_recreate = new.get("type").is("Recreate") && !old.get("type").is("Recreate");
        if self.update.method == Method::ServerSideApply && turns_to_recreate && !is_removed {
            self.add("spec.strategy.type", Reason::LeftByServerSideApply);
        }
    }

    fn job(&mut self) {
        let [old, new] = self.at("spec");
        let reason = if old.get("suspend").is_true() { Reason::WhileSuspended } else { Reason::Changed };
        self.fixed("spec.template", reason, |_| true);
        let completions =
            |spec: Node<'_>| spec.get("completions").int().or((!spec.get("parallelism").exists()).then_some(1));
        let is_restated = old.get("completions").exists() || new.get("completions").exists();
        if is_restated && completions(old) != completions(new) && !new.get("completionMode").is("Indexed") {
            self.fixed("spec.completions", Reason::Changed, |_| true);
        }
        if self.update.method == Method::Replace && self.found.is_empty() && !new.get("manualSelector").is_true() {
            self.add("spec.selector", Reason::LostByReplace);
        }
    }

    fn pod(&mut self) {
        const MUTABLE: [&str; 3] = ["spec.activeDeadlineSeconds", "spec.tolerations", "spec.schedulingGates"];
        self.fixed("spec", Reason::Changed, |Difference { path, .. }| {
            !path.ends_with("].image") && !MUTABLE.iter().any(|field| path.starts_with(field))
        });
        if self.update.method == Method::Replace && self.found.is_empty() {
            self.add("spec.nodeName", Reason::LostByReplace);
        }
    }

    fn claim(&mut self) {
        const SIZE: &str = "spec.resources.requests.storage";
        const CLASS: &str = "spec.storageClassName";
        match self.at(CLASS).map(Node::is_empty_text) {
            [true, false] | [false, true] if self.at(CLASS).iter().all(|class| class.exists()) => {
                self.add(CLASS, Reason::Changed);
            }
            _ => self.chosen(CLASS, false),
        }
        self.chosen("spec.volumeName", false);
        match self.at(SIZE).map(Quantity::of) {
            [Some(old), Some(new)] if new < old => self.add(SIZE, Reason::Shrinks),
            [Some(old), Some(new)] if new > old => self.add(SIZE, Reason::Grows),
            _ => {}
        }
        let is_refused = self.found.iter().any(|found| matches!(found.reason, Reason::Changed | Reason::Shrinks));
        if self.update.method == Method::Replace && !is_refused && self.at("spec.volumeName")[1].text().is_empty() {
            self.found.clear();
            self.add("spec.volumeName", Reason::LostByReplace);
        }
    }

    fn volume(&mut self) {
        // A Secret for expansion may be added later.
        self.found.retain(|Immutable { difference, .. }| {
            difference.old.exists() || !difference.path.starts_with("spec.csi.controllerExpandSecretRef")
        });
        if self.at("spec.nodeAffinity")[0].exists() {
            self.fixed("spec.nodeAffinity", Reason::Changed, |_| true);
        }
    }

    fn service(&mut self) {
        const ADDRESS: &str = "spec.clusterIP";
        let types = self.at("spec.type");
        if types.iter().any(|kind| kind.is("ExternalName")) {
            return;
        }
        match self.at(ADDRESS) {
            [old, new] if new.is("None") && !old.is("None") => self.add(ADDRESS, Reason::Changed),
            _ => self.chosen(ADDRESS, true),
        }
        if types.iter().all(|kind| kind.is("LoadBalancer")) {
            self.fixed("spec.loadBalancerClass", Reason::Changed, |_| true);
        }
    }

    fn data(&mut self) {
        let [old, new] = self.at("immutable");
        if !old.is_true() {
            return;
        }
        if !new.is_true() && (new.exists() || !self.keeps_removed()) {
            self.add("immutable", Reason::Marked);
        }
        let [before, after] = [self.update.old, self.update.new].map(contents);
        let changed = after.iter().find(|(key, (bytes, _))| before.get(*key).is_none_or(|(old, _)| old != bytes));
        // A patch cannot take back what `stringData` has put into `data`.
        let is_removable =
            |key: &str| self.update.method == Method::Replace || !self.at("stringData")[0].get(key).exists();
        let removed = before.iter().find(|(key, _)| !after.contains_key(*key) && is_removable(key));
        if let Some((key, _)) = changed.or(removed.filter(|_| !self.keeps_removed())) {
            let [old, new] = [(&before, old), (&after, new)]
                .map(|(all, near)| all.get(key).map_or(near.absent(), |(_, node)| *node));
            let difference = Difference { path: format!("data.{key}"), old, new };
            self.found.push(Immutable { field: "data", reason: Reason::Marked, difference });
        }
    }

    fn crd(&mut self) {
        let [old, new] = self.at("spec.versions");
        let stored = old.items().find(|version| version.get("storage").is_true()).map(|version| version.get("name"));
        if let Some(name) = stored.filter(|name| !new.items().any(|version| version.get("name").is(&name.text()))) {
            let difference =
                Difference { path: format!("spec.versions[{}]", name.text()), old: name, new: new.absent() };
            self.found.push(Immutable { field: "spec.versions", reason: Reason::StoredVersionRemoved, difference });
        }
    }
}

/// What a ConfigMap or Secret holds under each key, and where that is written.
fn contents(holder: &Resource) -> BTreeMap<Cow<'_, str>, (Vec<u8>, Node<'_>)> {
    let mut contents = BTreeMap::new();
    for (map, is_encoded) in [("data", holder.kind == Kind::Secret), ("binaryData", true), ("stringData", false)] {
        for entry in holder.root().get(map).entries() {
            let text = entry.value.text();
            let decoded = is_encoded.then(|| base64::decode(&text)).flatten();
            contents.insert(entry.name, (decoded.unwrap_or_else(|| text.as_bytes().to_vec()), entry.value));
        }
    }
    contents
}
