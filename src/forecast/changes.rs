//! What an update does to each object.

use std::time::Duration;

use similar::TextDiff;

use super::masking::{self, HIDDEN};
use crate::api::updates::Difference;
use crate::fleet::Course;
use crate::manifest::ResourceName;
use crate::manifest::annotations::{HELM_HOOK, HOOK};
use crate::sync::SyncResult;
use crate::target::{Fate, Orphan, Target, Task, differences};
use crate::yaml::{self, Node};
use crate::{limits, text};

/// Past this, a diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Create,
    Update,
    Replace,
    Prune,
    Orphan,
}

impl Action {
    pub const ALL: [Self; 5] = [Self::Create, Self::Update, Self::Replace, Self::Prune, Self::Orphan];

    pub fn name(self) -> &'static str {
        ["create", "update", "replace", "prune", "orphan"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct FieldChange {
    pub path: String,
    /// The old and the new value; `None` where there is none.
    pub values: [Option<String>; 2],
}

#[derive(Clone, Debug)]
pub struct Change {
    pub resource: ResourceName,
    pub action: Action,
    pub fields: Vec<FieldChange>,
    pub restarts: bool,
    /// Why it is left, or what its deletion waits for.
    pub remark: Option<String>,
    /// Unified, without a header.
    pub diff: String,
}

#[derive(Clone, Debug)]
pub struct Update {
    pub course: Course,
    pub changes: Vec<Change>,
    /// Those that run, each with its phase.
    pub hooks: Vec<(ResourceName, String)>,
    /// Some of either revision was not read, so there may be more.
    pub is_partial: bool,
    /// A file that it is read from has changed.
    pub has_changed_files: bool,
}

impl Update {
    pub(super) fn of<'a>(target: &Target<'a>, sync: &SyncResult<'a>) -> Option<Self> {
        let (previous, is_touched) = (target.previous.state?, target.is_touched());
        let applied = target.tasks.iter().filter(|task| task.is_applied() && is_touched);
        let own = applied.filter_map(|task| applied_change(target, task, sync.recreated.contains(&task.id)));
        let mut changes: Vec<Change> =
            own.chain(target.previous.tasks.iter().filter_map(|old| removal(target, old))).collect();
        changes.sort_by(|one, other| {
            (one.action, &one.resource.kind, &one.resource).cmp(&(other.action, &other.resource.kind, &other.resource))
        });
        let steps = target
            .steps
            .iter()
            .take(sync.outcome.stop.as_ref().map_or(usize::MAX, |stop| stop.step + 1))
            .filter(|_| is_touched);
        let hooks =
            steps.flat_map(|step| step.tasks.iter().map(|id| (&target.tasks[*id], step.wave.phase.name().to_owned())));
        let cascades = previous.removal().is_some_and(|removal| removal.cascades);
        let on_deletion = target.previous.tasks.iter().filter(|_| cascades).filter_map(|old| {
            let phases = [HOOK, HELM_HOOK].map(|key| old.resource.annotation(key).text().into_owned());
            Some((old, phases.into_iter().find(|phase| phase.to_lowercase().contains("delete"))?))
        });
        let hooks = hooks.chain(on_deletion).filter(|(task, _)| task.annotations.is_hook);
        Some(Self {
            course: previous.course.clone(),
            changes,
            hooks: hooks.map(|(task, phase)| (task.resource.resource_name(), phase)).collect(),
            is_partial: target.is_incomplete() || !previous.is_comparable,
            has_changed_files: !previous.hunks.is_empty(),
        })
    }

    pub fn is_touched(&self) -> bool {
        !self.changes.is_empty() || !matches!(self.course, Course::Kept) || (self.is_partial && self.has_changed_files)
    }
}

fn change(target: &Target<'_>, action: Action, old: Option<&Task<'_>>, new: Option<&Task<'_>>) -> Option<Change> {
    let resource = new.or(old)?.resource;
    let random = new.iter().flat_map(|new| target.application.random_fields(new.resource));
    let random: Vec<_> = random.take(limits::DIFFERENCES).map(|field| resource.root().path_to(field)).collect();
    let versions = masking::masked([old, new].map(|task| Some(task?.resource)), &random);
    let [before, after] = versions.map(|object| if object.is_null() { String::new() } else { yaml::write(&object) });
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&before, &after).unified_diff().to_string();
    let diff = if action == Action::Orphan { String::new() } else { diff };
    Some(Change { resource: resource.resource_name(), action, fields: Vec::new(), restarts: false, remark: None, diff })
}

fn applied_change<'a>(target: &Target<'a>, task: &Task<'a>, is_recreated: bool) -> Option<Change> {
    let Some(old) = target.counterpart(task) else { return change(target, Action::Create, None, Some(task)) };
    let action = match task.annotations.is_hook && task.annotations.deleted_before_creation {
        _ if !task.is_changed && !is_recreated => return None,
        is_made_anew if is_made_anew || is_recreated => Action::Replace,
        _ => Action::Update,
    };
    let field = |Difference { path, old: before, new: after }: Difference<'_>| {
        let is_hidden = masking::is_hidden(task.resource, &path) || masking::is_hidden(old.resource, &path);
        let values = [before, after]
            .map(|value| value.existing().map(|value| if is_hidden { HIDDEN.to_owned() } else { shown(value) }));
        FieldChange { path, values }
    };
    Some(Change {
        fields: differences(target.application, old, task).into_iter().take(limits::DIFFERENCES).map(field).collect(),
        restarts: task.is_long_running() && old.started_pod().is_some() && (is_recreated || task.restarts(old)),
        ..change(target, action, Some(old), Some(task))?
    })
}

fn shown(value: Node<'_>) -> String {
    let text = if value.is_map() || value.is_list() || value.is_empty_text() {
        value.to_json().to_string().into()
    } else {
        value.text()
    };
    text::shortened(&text, 200).into_owned()
}

fn removal(target: &Target<'_>, old: &Task<'_>) -> Option<Change> {
    let successor = old.live.and_then(|live| live.moves_to.as_ref());
    let by_hand = target.previous.removal().is_some_and(|removal| !removal.is_automatic);
    let (action, remark) = match target.previous.fate(old) {
        Fate::Kept | Fate::Orphaned(Orphan::Unread) => return None,
        Fate::Deleted if target.doubt_about_pruning().is_some() => {
            (Action::Prune, "if its Application prunes".to_owned())
        }
        Fate::Deleted => (Action::Prune, if by_hand { "once the Application is deleted" } else { "" }.to_owned()),
        Fate::Unconfirmed => (Action::Prune, "once someone confirms it".to_owned()),
        Fate::Orphaned(why) => (
            Action::Orphan,
            match why {
                Orphan::NoAutomatedPrune => "until a sync with prune".to_owned(),
                Orphan::Protected(option) => format!("by {option}"),
                Orphan::TakenOver => format!("moves to {}", successor?),
                Orphan::InOtherCluster => "in the earlier cluster".to_owned(),
                Orphan::ApplicationLeavesIt => "no finalizer deletes it".to_owned(),
                Orphan::NeverPruned | Orphan::Unread => "never pruned".to_owned(),
            },
        ),
    };
    Some(Change {
        remark: Some(remark).filter(|remark| !remark.is_empty()),
        ..change(target, action, Some(old), None)?
    })
}
