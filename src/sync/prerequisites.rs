//! Whether the cluster has an object's kind and namespace by the time that it is applied.
//!
//! An application's own CRD or Namespace is always in time, since it moves up to its first user.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cluster::ClusterObject;
use crate::controllers::Live;
use crate::fact::{Fact, Provenance, Unknown};
use crate::fault::{Cause, Dependency, Fault, Status, Symptom, SyncStage};
use crate::fleet::{Grouping, InUse};
use crate::knowledge;
use crate::manifest::Kind;
use crate::target::{Target, Task};
use crate::text;

const CRD: &str = "CustomResourceDefinition";

pub struct Prerequisites<'l, 'a> {
    live: &'l Live<'a>,
    /// Whether a sync applies the CRD, by the kind that it defines.
    own_crds: FxHashMap<String, bool>,
    skipped_namespaces: FxHashSet<&'a str>,
    subscriptions: Vec<&'a Task<'a>>,
    kinds: FxHashMap<&'a str, Fact<'a, bool>>,
    namespaces: FxHashMap<&'a str, Fact<'a, bool>>,
}

impl<'l, 'a> Prerequisites<'l, 'a> {
    pub fn new(live: &'l Live<'a>) -> Self {
        let target = live.target;
        let mut own_crds = FxHashMap::default();
        for crd in target.of_kind(Kind::CustomResourceDefinition) {
            *own_crds.entry(crd.resource.defined_kind()).or_default() |= crd.is_applied();
        }
        let skipped = target.of_kind(Kind::Namespace).filter(|namespace| !namespace.is_applied());
        Self {
            live,
            own_crds,
            skipped_namespaces: skipped.map(|namespace| &*namespace.resource.name).collect(),
            subscriptions: target.of_kind(Kind::Subscription).collect(),
            kinds: FxHashMap::default(),
            namespaces: FxHashMap::default(),
        }
    }

    pub fn review(&mut self, task: &'a Task<'a>, status: &mut Status<'a>) {
        if task.is_custom && self.own_crds.get(&*task.resource.group_kind) != Some(&true) && !self.live.had(task) {
            self.review_kind(task, status);
        }
        if let Some(namespace) = task.namespace.filter(|_| task.wave.is_some()) {
            self.review_namespace(task, namespace, status);
        }
    }

    fn review_kind(&mut self, task: &'a Task<'a>, status: &mut Status<'a>) {
        let (target, group_kind) = (self.live.target, &task.resource.group_kind);
        let is_served = self.kinds.entry(group_kind).or_insert_with(|| is_served(target, task));
        if is_served.believed() == Some(&true) {
            return status.rely_on(is_served);
        }
        let (is_absent, unknown) = (is_served.known().is_some(), Unknown::Crd(group_kind.clone()));
        if !is_absent && is_first_use_without_crd(target, task) && !target.skips_dry_run(task) {
            return status
                .add(Fault::new(task, Cause::KindNotInGroup, Symptom::Refused(SyncStage::DryRun)).unless(unknown));
        }
        let subscription = self.subscription_for(task).filter(|_| !target.is_incomplete());
        let fault = |stage: SyncStage| Fault::new(task, Cause::KindNotServed(subscription), Symptom::Refused(stage));
        let skips_dry_run = self.own_crds.contains_key(group_kind.as_str()) || target.skips_dry_run(task);
        match skips_dry_run {
            false if is_absent => status.add(Fault { provenance: Provenance::Snapshot, ..fault(SyncStage::DryRun) }),
            false if subscription.is_some() => status.add(fault(SyncStage::DryRun).unless(unknown)),
            true if is_absent && !may_install_kinds(target, task) => {
                status.add(fault(SyncStage::Apply).unless(unknown))
            }
            _ => status.unknowns.push(unknown),
        }
    }

    /// The Subscription whose package is named like the object's group.
    fn subscription_for(&self, task: &Task<'_>) -> Option<&'a Task<'a>> {
        let installs = |subscription: &&Task<'a>| {
            let package = subscription.resource.spec().get("name").text();
            words(&package).any(|word| words(task.resource.group()).any(|other| other == word) && is_distinctive(word))
                && !self.live.had(subscription)
        };
        self.subscriptions.iter().copied().filter(installs).min_by_key(|subscription| &subscription.resource.name)
    }

    fn review_namespace(&mut self, task: &'a Task<'a>, namespace: &'a str, status: &mut Status<'a>) {
        let (live, target) = (self.live, self.live.target);
        let is_skipped = self.skipped_namespaces.contains(namespace);
        let exists = self.namespaces.entry(namespace).or_insert_with(|| exists(live, task, namespace, is_skipped));
        // A custom kind whose CRD is out of sight may have no namespace at all.
        let is_namespaced = || !task.is_custom || target.cluster.crd(&task.resource.group_kind).is_some();
        if exists.believed() != Some(&false) {
            return status.rely_on(exists);
        }
        // Only the Application tells whether Argo CD creates the destination.
        let is_certain = is_namespaced()
            && (target.destination)
                .is_some_and(|own| own != namespace || target.application.grouping == Grouping::Application);
        let doubt = (!is_certain).then(|| Unknown::object("Namespace", namespace));
        if is_namespaced() || task.resource.namespace.is_some() {
            let fault = Fault::new(task, Cause::NamespaceMissing(namespace), Symptom::Refused(SyncStage::Apply));
            status.add(fault.resting_on(exists).unless(doubt));
        } else {
            status.unknowns.extend(doubt);
        }
    }
}

fn is_served<'a>(target: &Target<'a>, task: &Task<'_>) -> Fact<'a, bool> {
    let (cluster, resource) = (target.cluster, task.resource);
    let is_listed = cluster.snapshot_covers(CRD) && !knowledge::kubernetes().may_be_aggregated(resource.group());
    match cluster.serves(resource) {
        Some(served) => served.map(|()| true),
        None if in_use(target).is_some_and(|used| used.kinds.contains(&resource.group_kind)) => {
            Fact::by_manifests(true)
        }
        None if is_listed && !target.is_incomplete() => Fact::Known(false, Provenance::Snapshot),
        // Argo CD's own kinds go to the cluster that it runs in.
        None if matches!(resource.kind, Kind::Application | Kind::ApplicationSet | Kind::AppProject) => {
            Fact::by_manifests(true)
        }
        None => Fact::Unknown(Unknown::Crd(resource.group_kind.clone())),
    }
}

fn in_use<'a>(target: &Target<'a>) -> Option<&'a InUse> {
    target.previous.state.map(|previous| &*previous.in_use)
}

/// The change is the first to use a kind, and the repository installs the other CRDs of its group.
fn is_first_use_without_crd(target: &Target<'_>, task: &Task<'_>) -> bool {
    let is_of_group = |crd: &ClusterObject| crd.resource.spec().get("group").is(task.resource.group());
    in_use(target).is_some_and(|used| used.is_all_read)
        && target.cluster.possible_of_kind(Kind::CustomResourceDefinition).any(is_of_group)
}

/// Whether an operator, a child application or a pod of the application may install a CRD during the sync.
fn may_install_kinds<'a>(target: &'a Target<'a>, task: &Task<'_>) -> bool {
    target.grants().may_write("customresourcedefinitions")
        || target.synced().any(|other| other.is_custom && other.resource.group_kind != task.resource.group_kind)
}

fn exists<'a>(live: &Live<'a>, user: &Task<'a>, name: &'a str, is_skipped: bool) -> Fact<'a, bool> {
    let (target, cluster) = (live.target, live.target.cluster);
    let dependency = Dependency::new("Namespace", name, None, user.resource.namespace_node(), Symptom::PodsRefused);
    if live.find_own(&dependency).is_some()
        || ["Project", "ProjectRequest"].iter().any(|kind| target.find(kind, name, None).is_some())
        || (!is_skipped && cluster.sure_object(Kind::Namespace, name, None).is_some())
    {
        return Fact::by_manifests(true);
    }
    let is_absent = cluster.snapshot_covers("Namespace")
        && (is_skipped || cluster.possible_object(Kind::Namespace, name).is_none())
        && !text::is_placeholder(name)
        && !target.is_incomplete()
        && !cluster.unread_may_hold(&["Namespace"]);
    match cluster.gets_namespace(name) {
        Some(created) => created.map(|()| true),
        None if in_use(target).is_some_and(|used| used.namespaces.contains(name)) => Fact::by_manifests(true),
        None if is_absent => Fact::Known(false, Provenance::Snapshot),
        None if in_use(target).is_some_and(|used| used.creates_namespaces && used.is_all_read)
            && cluster.possible_object(Kind::Namespace, name).is_none()
            && !text::is_placeholder(name) =>
        {
            Fact::likely(false, dependency.unknown())
        }
        None => Fact::Unknown(dependency.unknown()),
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-'])
}

fn is_distinctive(word: &str) -> bool {
    /// Words that many packages and API groups share by chance.
    const COMMON: &str = "app apps certified cloud cluster com community config coreos dev k8s kubernetes manager net \
        openshift operator operators org redhat service sigs system";
    word.len() > 2 && !COMMON.split(' ').any(|common| common == word)
}
