//! The target state of one application, as Argo CD lays it out for a sync: its tasks, their steps, and how they
//! refer to each other.

mod exclusions;
mod ignored;
mod mounts;
mod previous;
mod providers;
pub mod rbac;
mod selection;
mod steps;
mod task;

use std::cell::OnceCell;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::mounts::Mount;
use self::mounts::Mounts;
pub use self::previous::{Fate, Orphan, differences};
use self::previous::{PreviousTasks, Reconciliation};
use self::providers::Providers;
use self::rbac::Grants;
use self::selection::Selection;
pub use self::steps::{Step, WaitsFor, order_in_step};
pub use self::task::Task;
use crate::argo::Pruning;
use crate::cluster::Cluster;
use crate::cluster::index::{Entry, Index};
use crate::config::Settings;
use crate::fact::Unknown;
use crate::fleet::{Application, Exclusion, LiveObject, Previous};
use crate::health::lua::ScriptRunner;
use crate::health::tested::{self, TestedCheck};
use crate::health::{HealthCheck, HealthChecks};
use crate::kinds::{self, Workload, is_cluster_scoped, listed_kind};
use crate::knowledge::{self, ArgoVersion};
use crate::manifest::annotations::{SKIP_DRY_RUN, SyncAnnotations};
use crate::manifest::{Kind, Resource};

pub struct Target<'a> {
    pub application: &'a Application,
    pub settings: &'a Settings,
    pub cluster: &'a Cluster<'a>,
    pub checks: HealthChecks<'a>,
    pub runner: &'a dyn ScriptRunner,
    /// The namespace of objects that name none.
    pub destination: Option<&'a str>,
    /// One for each object, in the order of the manifests. A task's id is its index.
    pub tasks: Vec<Task<'a>>,
    pub steps: Vec<Step>,
    pub previous: PreviousTasks<'a>,
    /// The kinds that Argo CD's settings drop, each with the id of its first task.
    pub excluded: Vec<(usize, Exclusion)>,
    // Most applications are asked few of these questions, so each index is made on first use.
    providers: OnceCell<Providers<'a>>,
    selection: OnceCell<Selection<'a>>,
    mounts: OnceCell<Mounts<'a>>,
    grants: OnceCell<Grants<'a>>,
    tested_checks: OnceCell<Vec<TestedCheck<'a>>>,
}

/// What all objects of a kind share.
#[derive(Clone, Copy)]
struct KindTraits<'a> {
    is_custom: bool,
    is_namespaced: bool,
    is_excluded: bool,
    check: HealthCheck<'a>,
}

impl<'a> KindTraits<'a> {
    fn of(resource: &Resource, cluster: &Cluster<'a>, checks: &HealthChecks<'a>) -> Self {
        let is_custom = !knowledge::kubernetes().is_built_in(resource.group());
        let is_namespaced = match is_custom.then(|| cluster.crd(&resource.group_kind)).flatten() {
            Some(crd) => !crd.spec().get("scope").is("Cluster"),
            None => !is_cluster_scoped(resource.kind_name()),
        };
        Self { is_custom, is_namespaced, is_excluded: false, check: checks.for_kind(&resource.group_kind) }
    }
}

impl<'a> Target<'a> {
    /// Without `previous`, it is laid out for a first sync.
    pub fn new(
        application: &'a Application,
        previous: Option<&'a Previous>,
        cluster: &'a Cluster<'a>,
        runner: &'a dyn ScriptRunner,
    ) -> Self {
        let (settings, checks) = (cluster.settings, cluster.checks());
        let destination = application.namespace.as_deref().or(settings.namespace.as_deref());
        let server = application.definition.as_ref().and_then(|own| own.spec().destination().known(settings).1);
        let (mut kinds, mut excluded): (FxHashMap<&str, KindTraits<'a>>, _) = Default::default();
        let mut task = |id: usize, resource: &'a Resource, live: Option<&'a LiveObject>| {
            let traits = || {
                let exclusion = exclusions::of(resource, cluster, server.as_deref());
                let is_excluded = matches!(exclusion, Some(Exclusion::Always | Exclusion::Stated(..)));
                Vec::extend(&mut excluded, exclusion.filter(|_| live.is_none()).map(|exclusion| (id, exclusion)));
                KindTraits { is_excluded, ..KindTraits::of(resource, cluster, &checks) }
            };
            let KindTraits { is_custom, is_namespaced, is_excluded, check } =
                *kinds.entry(&resource.group_kind).or_insert_with(traits);
            let annotations = SyncAnnotations::of(resource);
            let destination = live.map_or(destination, |live| live.destination.as_deref());
            Task {
                id,
                resource,
                namespace: resource.namespace.as_deref().or(destination).filter(|_| is_namespaced),
                is_namespaced,
                is_custom,
                duplicate_of: None,
                annotations: if is_excluded { annotations.skipped() } else { annotations },
                wave: None,
                turn: 0,
                is_waited_on: false,
                ignores_health: annotations.asks_to_ignore_health && checks.version >= ArgoVersion::IGNORE_HEALTHCHECK,
                check,
                workload: Workload::of(resource, &settings.knowledge),
                live,
                counterpart: None,
                is_changed: true,
                is_left_alone: false,
            }
        };
        let mut tasks: Vec<_> = application.resources.iter().zip(0..).map(|(own, id)| task(id, own, None)).collect();
        let objects = previous.iter().flat_map(|previous| &previous.objects).zip(tasks.len()..);
        let mut left: Vec<_> = objects.map(|(live, id)| task(id, &live.resource, Some(live))).collect();
        mark_duplicates(&mut tasks);
        let reconcile =
            |previous| Reconciliation { application, previous, version: checks.version }.run(&mut tasks, &mut left);
        let fates = previous.map(reconcile).unwrap_or_default();
        let steps = steps::build(&mut tasks, &mut left);
        resolve_workload_refs(&mut tasks);
        Self {
            application,
            settings,
            cluster,
            checks,
            runner,
            destination,
            tasks,
            steps,
            previous: PreviousTasks::new(previous, left, fates),
            excluded,
            providers: OnceCell::new(),
            selection: OnceCell::new(),
            mounts: OnceCell::new(),
            grants: OnceCell::new(),
            tested_checks: OnceCell::new(),
        }
    }

    pub fn version(&self) -> ArgoVersion {
        self.checks.version
    }

    /// The live object that a task is applied over.
    pub fn counterpart(&self, task: &Task<'_>) -> Option<&Task<'a>> {
        task.counterpart.filter(|_| task.live.is_none()).map(|id| self.previous.get(id))
    }

    /// For the options that Argo CD reads from the live object too.
    pub fn has_option(&self, task: &Task<'_>, option: &str) -> bool {
        task.annotations.has_option(option)
            || self.counterpart(task).is_some_and(|old| old.annotations.has_option(option))
    }

    pub fn doubt_about_pruning(&self) -> Option<Unknown> {
        (self.application.pruning() == Pruning::Unknown).then_some(Unknown::Prune)
    }

    /// Whether the change gives Argo CD anything to sync.
    pub fn is_touched(&self) -> bool {
        self.tasks.iter().any(|task| task.is_changed && task.is_applied())
            || self.previous.tasks.iter().any(|old| !old.annotations.is_hook && self.previous.fate(old) != Fate::Kept)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Task<'a>> {
        self.tasks.iter().filter(move |task| task.resource.kind == kind)
    }

    /// The tasks that a sync applies if it succeeds.
    pub fn synced(&self) -> impl Iterator<Item = &Task<'a>> {
        self.tasks.iter().filter(|task| task.wave.is_some())
    }

    pub fn workloads(&self) -> impl Iterator<Item = (&Task<'a>, Workload<'a>)> {
        self.tasks.iter().filter_map(|task| Some((task, task.workload?)))
    }

    /// The tasks that are an object, or whose controller makes it.
    pub fn providers_of<'t: 'q, 'q>(
        &'t self,
        kind: &'q str,
        name: &'q str,
        namespace: Option<&'q str>,
    ) -> impl Iterator<Item = &'t Task<'a>> {
        let all = self.cluster.provided().iter().map(|(id, provided)| (&self.tasks[*id], provided.clone()));
        let providers = self.providers.get_or_init(|| Providers::new(all));
        providers.of(kind, name, namespace).map(|id| &self.tasks[id])
    }

    /// The task that is this very object, among those of a sync that succeeds.
    pub fn find(&self, kind: &str, name: &str, namespace: Option<&str>) -> Option<&Task<'a>> {
        self.providers_of(kind, name, namespace).find(|task| task.wave.is_some() && listed_kind(task.resource) == kind)
    }

    /// The tasks that name a claim, in the order of their steps.
    pub fn mounts_of(&'a self, claim: &Task<'_>) -> Vec<Mount<'a>> {
        self.mounts.get_or_init(|| Mounts::new(&self.tasks)).of(claim)
    }

    pub fn selection(&'a self) -> &'a Selection<'a> {
        self.selection.get_or_init(|| Selection::new(&self.tasks))
    }

    pub fn grants(&'a self) -> &'a Grants<'a> {
        self.grants.get_or_init(|| Grants::new(&self.tasks, |kind, name, namespace| self.find(kind, name, namespace)))
    }

    /// The health checks that the application itself ships.
    pub fn tested_checks(&self) -> &[TestedCheck<'a>] {
        let own = &self.cluster.this_app.customizations.checks;
        self.tested_checks.get_or_init(|| tested::test_all(own, &self.checks, self.cluster.crds(), self.runner))
    }

    pub fn plural(&self, resource: &Resource) -> String {
        kinds::plural(resource.kind_name(), self.cluster.crd(&resource.group_kind))
    }

    /// Whether the dry run passes over the object if the cluster does not serve its kind.
    pub fn skips_dry_run(&self, task: &Task<'_>) -> bool {
        let by_application = self.application.has_option(SKIP_DRY_RUN);
        task.annotations.has_option(SKIP_DRY_RUN)
            || (by_application && self.version() >= ArgoVersion::APPLICATION_SKIPS_DRY_RUN)
    }

    /// Whether some of its manifests could not be read or rendered.
    pub fn is_incomplete(&self) -> bool {
        !self.application.gaps.is_empty()
    }
}

fn mark_duplicates(tasks: &mut [Task<'_>]) {
    let mut last = FxHashMap::with_capacity_and_hasher(tasks.len(), FxBuildHasher);
    for task in tasks.iter_mut().rev().filter(|task| !task.resource.name_is_generated) {
        let winner = *last.entry((&*task.resource.group_kind, task.namespace, &*task.resource.name)).or_insert(task.id);
        task.duplicate_of = (winner != task.id).then_some(winner);
    }
}

/// A Rollout with `workloadRef` runs the pod template of the Deployment, ReplicaSet or PodTemplate that it names.
fn resolve_workload_refs<'a>(tasks: &mut [Task<'a>]) {
    if !tasks.iter().any(|task| task.resource.kind == Kind::Rollout) {
        return;
    }
    let entry = |task: &Task<'a>| {
        let (workload, resource) = (task.workload.filter(|_| task.wave.is_some())?, task.resource);
        let namespace = task.namespace.map(Into::into);
        Some(Entry::new(resource.kind_name(), resource.name.as_str().into(), namespace, (task.id, workload)))
    };
    let lenders: Index<'_, _> = tasks.iter().filter_map(entry).collect();
    for id in 0..tasks.len() {
        let task = &mut tasks[id];
        let [kind, name] = task.resource.spec().get("workloadRef").get_each(["kind", "name"]);
        let kind = kind.non_empty_str().unwrap_or("Deployment".into());
        let lender = lenders.get(&kind, &name.text(), task.namespace).next();
        if let (Kind::Rollout, Some((place, lender)), Some(borrower)) = (task.resource.kind, lender, &mut task.workload)
        {
            (borrower.pod, borrower.pod_owner) = (lender.pod, lender.resource);
            tasks[*place].workload = Some(Workload { only_lends: lender.started_pod().is_none(), ..*lender });
        }
    }
}
