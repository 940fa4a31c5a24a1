//! The objects that an earlier sync left, as tasks, and which of them this sync prunes and when.
//!
//! Mirrors `getSyncTasks` and `pruneObject` in `gitops-engine/pkg/sync/sync_context.go`, and `shouldBeDeleted` in
//! `controller/appcontroller.go`, of Argo CD 3.6.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::mounts::{Mount, Mounts};
use super::providers::Providers;
use super::task::Task;
use crate::api::updates::{Difference, as_written};
use crate::argo::Pruning;
use crate::cluster::index::{Entry, Index};
use crate::fleet::{Application, Course, Previous, Removal};
use crate::kinds::provided::provided_by;
use crate::knowledge::{ArgoVersion, Knowledge};
use crate::manifest::Kind;
use crate::manifest::annotations::{Phase, Wave, split_commas};
use crate::source_map::kustomize::ORIGIN_ANNOTATION;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The manifests still have it.
    Kept,
    /// By a prune, or with its Application.
    Deleted,
    /// It is deleted once a person confirms that.
    Unconfirmed,
    Orphaned(Orphan),
}

/// Why an object stays although the manifests no longer have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orphan {
    /// It goes when a person syncs with prune.
    NoAutomatedPrune,
    /// By this option or annotation.
    Protected(&'static str),
    /// Argo CD never prunes a CRD, a hook, or a namespace whose metadata it manages.
    NeverPruned,
    /// Another application has it from now on.
    TakenOver,
    InOtherCluster,
    ApplicationLeavesIt,
    /// It may be in a part that was not read.
    Unread,
}

impl Fate {
    /// Whether Argo CD finds it live and not in the manifests. It then has a place in a step, pruned or not.
    pub fn is_extraneous(self) -> bool {
        matches!(
            self,
            Self::Deleted | Self::Unconfirmed | Self::Orphaned(Orphan::NoAutomatedPrune | Orphan::Protected(_))
        )
    }
}

/// Their ids follow those of the application's own tasks.
#[derive(Default)]
pub struct PreviousTasks<'a> {
    /// `None` on a first sync.
    pub state: Option<&'a Previous>,
    pub tasks: Vec<Task<'a>>,
    fates: Vec<Fate>,
    providers: OnceCell<Providers<'a>>,
    mounts: OnceCell<Mounts<'a>>,
}

impl<'a> PreviousTasks<'a> {
    pub(super) fn new(state: Option<&'a Previous>, tasks: Vec<Task<'a>>, fates: Vec<Fate>) -> Self {
        Self { state, tasks, fates, ..Self::default() }
    }

    fn place(&self, id: usize) -> usize {
        id - self.tasks.first().map_or(0, |first| first.id)
    }

    pub fn get(&self, id: usize) -> &Task<'a> {
        &self.tasks[self.place(id)]
    }

    pub fn fate(&self, task: &Task<'_>) -> Fate {
        self.fates[self.place(task.id)]
    }

    pub fn removal(&self) -> Option<&'a Removal> {
        self.state?.removal()
    }

    /// Those that are in the application's cluster.
    pub fn at_hand(&self) -> &[Task<'a>] {
        if self.state.is_some_and(|state| matches!(state.course, Course::Moved)) { &[] } else { &self.tasks }
    }

    pub fn providers_of<'t: 'q, 'q>(
        &'t self,
        knowledge: &'a Knowledge,
        (kind, name, namespace): (&'q str, &'q str, Option<&'q str>),
    ) -> impl Iterator<Item = &'t Task<'a>> {
        let of_task = |task: &'t Task<'a>| provided_by(task.resource, knowledge).map(move |provided| (task, provided));
        let providers = self.providers.get_or_init(|| Providers::new(self.at_hand().iter().flat_map(of_task)));
        providers.of(kind, name, namespace).map(|id| self.get(id))
    }

    pub fn mounts_of(&'a self, claim: &Task<'_>) -> Vec<Mount<'a>> {
        self.mounts.get_or_init(|| Mounts::new(self.at_hand())).of(claim)
    }
}

pub(super) struct Reconciliation<'r> {
    pub application: &'r Application,
    pub previous: &'r Previous,
    pub version: ArgoVersion,
}

impl Reconciliation<'_> {
    /// Tells each task its counterpart and each extraneous one its wave, and gives the fates of the previous ones.
    pub fn run<'a>(&self, tasks: &mut [Task<'a>], previous: &mut [Task<'a>]) -> Vec<Fate> {
        if !matches!(self.previous.course, Course::Moved) {
            link(tasks, previous);
        }
        let only_out_of_sync = self.application.has_option("ApplyOutOfSyncOnly=true");
        for task in tasks.iter_mut() {
            let old = task.counterpart.and_then(|id| previous.get(id - previous[0].id));
            task.is_changed = old.is_none_or(|old| !differences(self.application, old, task).is_empty());
            task.is_left_alone = only_out_of_sync
                && !task.is_changed
                && old.is_some_and(|old| !old.is_gone())
                && !task.annotations.is_hook;
        }
        let fates: Vec<Fate> = previous.iter().map(|task| self.fate(task, tasks)).collect();
        if self.previous.removal().is_none() {
            let extraneous = previous.iter_mut().zip(&fates).filter(|(_, fate)| fate.is_extraneous());
            self.set_waves(tasks, extraneous.map(|(task, fate)| (task, *fate)).collect());
        }
        for old in previous.iter().filter(|old| old.wave.is_some()) {
            // A hook shares its result with the prune of the object that it was, and so passes for done.
            if let Some(hook) = old.counterpart.map(|id| &mut tasks[id]) {
                let first = hook.annotations.waves().next();
                hook.is_left_alone = first.is_some_and(|first| first.phase == Phase::Sync && old.wave <= Some(first));
            }
        }
        fates
    }

    fn fate(&self, task: &Task<'_>, tasks: &[Task<'_>]) -> Fate {
        let live = task.live;
        if let Some(new) = task.counterpart.map(|id| &tasks[id].annotations) {
            let is_replaced_first = new.deleted_before_creation && new.waves().any(|wave| wave.phase == Phase::PreSync);
            if !new.is_hook || task.annotations.is_hook || is_replaced_first {
                return Fate::Kept;
            }
        }
        let is_never_pruned = task.annotations.is_hook || task.resource.kind == Kind::CustomResourceDefinition;
        Fate::Orphaned(match &self.previous.course {
            _ if !live.is_some_and(|live| live.is_own && !live.is_gone) => return Fate::Kept,
            Course::Moved => Orphan::InOtherCluster,
            // The finalizer deletes what the Application tracks, though another is about to take it over.
            Course::Removed(removal) if removal.cascades && self.application.owner.is_some() => {
                return self.in_cascade(task);
            }
            _ if live.is_some_and(|live| live.moves_to.is_some()) => Orphan::TakenOver,
            Course::Removed(removal) if removal.cascades => return self.in_cascade(task),
            Course::Removed(_) => Orphan::ApplicationLeavesIt,
            _ if !self.previous.is_comparable => Orphan::Unread,
            _ if is_never_pruned || self.is_managed_namespace(task) => Orphan::NeverPruned,
            _ => match self.option(task, "Prune").as_deref() {
                Some("confirm") if self.version >= ArgoVersion::CONFIRMS_DELETION => return Fate::Unconfirmed,
                Some("false") => Orphan::Protected("Prune=false"),
                _ if self.application.pruning() == Pruning::ByHand => Orphan::NoAutomatedPrune,
                _ => return Fate::Deleted,
            },
        })
    }

    fn in_cascade(&self, task: &Task<'_>) -> Fate {
        Fate::Orphaned(match self.option(task, "Delete").as_deref() {
            _ if task.resource.kind == Kind::CustomResourceDefinition => Orphan::NeverPruned,
            _ if task.resource.annotation("helm.sh/resource-policy").is("keep") => {
                Orphan::Protected("Helm's keep policy")
            }
            Some("false") => Orphan::Protected("Delete=false"),
            Some("confirm") if self.version >= ArgoVersion::CONFIRMS_DELETION => return Fate::Unconfirmed,
            _ => return Fate::Deleted,
        })
    }

    /// The value that the live object gives an option, or else the Application.
    fn option(&self, task: &Task<'_>, name: &str) -> Option<String> {
        let own = task.annotations.options_node.text();
        let shared =
            self.application.sync_options.iter().filter(|_| self.version >= ArgoVersion::APPLICATION_KEEPS_OBJECTS);
        let mut options = split_commas(&own).chain(shared.map(String::as_str));
        options.find_map(|option| option.strip_prefix(name)?.strip_prefix('=')).map(str::to_owned)
    }

    fn is_managed_namespace(&self, task: &Task<'_>) -> bool {
        task.resource.kind == Kind::Namespace
            && self.application.namespace.as_deref() == Some(&task.resource.name)
            && self.application.managed_namespace().is_some()
    }

    /// What was made last is pruned first: the waves of all that is left to prune are mirrored. Argo CD does that anew
    /// on each turn, when some has gone, so several steps in a row can have one wave.
    fn set_waves(&self, tasks: &[Task<'_>], extraneous: Vec<(&mut Task<'_>, Fate)>) {
        let mut by_wave: BTreeMap<i64, Vec<_>> = BTreeMap::new();
        extraneous.into_iter().for_each(|own| by_wave.entry(own.0.annotations.wave).or_default().push(own));
        let mut left: Vec<i64> = by_wave.keys().copied().collect();
        let applied = tasks.iter().flat_map(|task| task.annotations.waves()).filter(|wave| wave.phase == Phase::Sync);
        let last = applied.map(|wave| wave.number).chain(left.last().copied()).fold(0, i64::max).saturating_add(1);
        let (all_last, mut step) = (self.application.has_option("PruneLast=true"), None);
        let is_last = |task: &Task<'_>| all_last || task.annotations.has_option("PruneLast=true");
        for (place, group) in by_wave.into_values().enumerate().rev() {
            let mirrored = left[left.len() - 1 - place];
            let (number, turn) = step
                .filter(|(before, _)| *before >= mirrored)
                .map_or((mirrored, 0), |(before, turn)| (before, turn + 1));
            step = Some((number, turn));
            if group.iter().all(|(task, fate)| *fate == Fate::Deleted && !is_last(task)) {
                left.remove(place);
            }
            for (task, _) in group {
                let (number, turn) = if is_last(task) { (last, 0) } else { (number, turn) };
                (task.wave, task.turn) = (Some(Wave { phase: Phase::Sync, number }), turn);
            }
        }
    }
}

fn link<'a>(tasks: &mut [Task<'a>], previous: &mut [Task<'a>]) {
    let index: Index<'a, usize> = (previous.iter().enumerate())
        .map(|(place, Task { resource, namespace, .. })| {
            Entry::new(resource.group_kind.as_str(), resource.name.as_str().into(), namespace.map(Into::into), place)
        })
        .collect();
    for task in tasks.iter_mut().filter(|task| task.duplicate_of.is_none()) {
        let mut places = index.get(&task.resource.group_kind, &task.resource.name, task.namespace);
        if let Some(&place) = places.find(|place| previous[**place].counterpart.is_none()) {
            (task.counterpart, previous[place].counterpart) = (Some(previous[place].id), Some(task.id));
        }
    }
}

/// Without what differs at each rendering, and what only synclint had kustomize write.
pub fn differences<'a>(application: &Application, old: &Task<'a>, new: &Task<'a>) -> Vec<Difference<'a>> {
    let text = |task: &Task<'a>| &task.resource.tree().file.text[task.resource.root().range()];
    if text(old) == text(new) && !new.resource.root().has_aliases() {
        return Vec::new();
    }
    let random: Vec<u32> = application.random_fields(new.resource).map(|field| field.index()).collect();
    let was_random =
        |difference: &Difference<'_>| old.live.is_some_and(|live| live.random.contains(&difference.old.index()));
    let mut all = as_written(old.resource.root(), new.resource.root());
    all.retain(|one| {
        let is_random = random.contains(&one.new.index()) && was_random(one);
        let is_same_namespace = one.path == "metadata.namespace" && old.namespace == new.namespace;
        !(is_random || is_same_namespace || one.path.ends_with(ORIGIN_ANNOTATION))
    });
    all
}
