//! Argo CD's and Helm's annotations, and what they make of an object.
//!
//! Mirrors `gitops-engine/pkg/sync/hook` and `syncwaves` of Argo CD 3.6.

use std::borrow::Cow;
use std::fmt::{self, Display};

use super::Resource;
use crate::yaml::Node;

pub const PREFIX: &str = "argocd.argoproj.io/";
pub const WAVE: &str = "argocd.argoproj.io/sync-wave";
pub const HOOK: &str = "argocd.argoproj.io/hook";
pub const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
pub const COMPARE_OPTIONS: &str = "argocd.argoproj.io/compare-options";
pub const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const IGNORE_HEALTH: &str = "argocd.argoproj.io/ignore-healthcheck";
pub const IGNORE_RESTART_POLICY: &str = "argocd.argoproj.io/ignore-restart-policy";
pub const HELM_HOOK: &str = "helm.sh/hook";
pub const HELM_WEIGHT: &str = "helm.sh/hook-weight";
pub const HELM_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";

pub const HOOK_TYPES: [&str; 7] = ["PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"];
pub const SKIP_DRY_RUN: &str = "SkipDryRunOnMissingResource=true";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
    /// No part of a sync that succeeds.
    SyncFail,
}

impl Phase {
    pub const ALL: [Self; 4] = [Self::PreSync, Self::Sync, Self::PostSync, Self::SyncFail];

    pub fn name(self) -> &'static str {
        ["PreSync", "Sync", "PostSync", "SyncFail"][self as usize]
    }
}

/// A wave of one phase. The order is that in which a sync takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wave {
    pub phase: Phase,
    pub number: i64,
}

impl Display for Wave {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} wave {}", self.phase.name(), self.number)
    }
}

/// The items of a list written with commas.
pub fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// What an object's annotations tell the sync.
#[derive(Clone, Copy)]
pub struct SyncAnnotations<'a> {
    pub is_hook: bool,
    pub is_skipped: bool,
    phases: [bool; 4],
    pub wave: i64,
    /// The annotations that decide; absent where the default holds.
    pub wave_node: Node<'a>,
    pub hook_node: Node<'a>,
    pub deleted_on_success: bool,
    pub deleted_on_failure: bool,
    pub deleted_before_creation: bool,
    pub options_node: Node<'a>,
    pub asks_to_ignore_health: bool,
}

impl<'a> SyncAnnotations<'a> {
    /// Those of an object with no annotation that matters, as most are.
    fn plain(absent: Node<'a>) -> Self {
        Self {
            is_hook: false,
            is_skipped: false,
            phases: Phase::ALL.map(|phase| phase == Phase::Sync),
            wave: 0,
            wave_node: absent,
            hook_node: absent,
            deleted_on_success: false,
            deleted_on_failure: false,
            deleted_before_creation: false,
            options_node: absent,
            asks_to_ignore_health: false,
        }
    }

    /// A value that is not a string is read as if it were, since `invalid-annotation` reports it.
    pub fn of(resource: &'a Resource) -> Self {
        let annotations = resource.annotations();
        let is_relevant = |(key, _): (Node<'_>, Node<'_>)| {
            let key = key.text();
            key.starts_with(PREFIX) || key.starts_with(HELM_HOOK) || key == "<<"
        };
        if !annotations.pairs().any(is_relevant) {
            return Self::plain(annotations.absent());
        }
        let has = |list: &Cow<'_, str>, item: &str| !list.is_empty() && split_commas(list).any(|listed| listed == item);

        let (own_hook, helm_hook) = (annotations.get(HOOK), annotations.get(HELM_HOOK));
        let (own, helm) = (own_hook.text(), helm_hook.text());
        let has_own_type = HOOK_TYPES[..5].iter().any(|name| has(&own, name));
        let mut phases = Phase::ALL.map(|phase| has(&own, phase.name()));
        let is_skipped = has(&own, "Skip") && !phases.contains(&true);
        if !has_own_type {
            phases[Phase::PreSync as usize] = has(&helm, "pre-install") || has(&helm, "pre-upgrade");
            phases[Phase::PostSync as usize] = has(&helm, "post-install") || has(&helm, "post-upgrade");
        }
        let is_hook = if own_hook.is_written() { !is_skipped } else { helm_hook.is_written() && helm != "crd-install" };
        phases[Phase::Sync as usize] |= !is_hook && !is_skipped;

        let wave = [WAVE, HELM_WEIGHT]
            .iter()
            .map(|key| annotations.get(key))
            .find_map(|node| Some((node.text().parse().ok()?, node)));
        let (policies, helm_policies) =
            (annotations.get(DELETE_POLICY).text(), annotations.get(HELM_DELETE_POLICY).text());
        let [before, succeeded, failed] = [
            ("BeforeHookCreation", "before-hook-creation"),
            ("HookSucceeded", "hook-succeeded"),
            ("HookFailed", "hook-failed"),
        ]
        .map(|(own, helm)| has(&policies, own) || has(&helm_policies, helm));
        Self {
            is_hook,
            is_skipped,
            phases,
            wave: wave.map_or(0, |(wave, _)| wave),
            wave_node: wave.map_or(annotations.absent(), |(_, node)| node),
            hook_node: match is_hook {
                true if has_own_type || !helm_hook.is_written() => own_hook,
                true => helm_hook,
                false => annotations.absent(),
            },
            deleted_on_success: is_hook && succeeded,
            deleted_on_failure: is_hook && failed,
            deleted_before_creation: is_hook && (before || !(succeeded || failed)),
            options_node: annotations.get(SYNC_OPTIONS),
            asks_to_ignore_health: annotations.get(IGNORE_HEALTH).text() == "true",
        }
    }

    pub fn skipped(self) -> Self {
        Self { is_skipped: true, phases: [false; 4], ..self }
    }

    /// False for one that is skipped, and for a hook of no phase, such as a Helm test.
    pub fn is_applied(&self) -> bool {
        self.phases.contains(&true)
    }

    pub fn outlasts_sync(&self) -> bool {
        self.is_applied() && !self.deleted_on_success
    }

    /// A hook of several phases is applied in each.
    pub fn waves(&self) -> impl Iterator<Item = Wave> + use<> {
        let (phases, number) = (self.phases, self.wave);
        Phase::ALL.into_iter().filter(move |phase| phases[*phase as usize]).map(move |phase| Wave { phase, number })
    }

    /// Such as `Replace=true`.
    pub fn has_option(&self, option: &str) -> bool {
        self.options_node.exists() && split_commas(&self.options_node.text()).any(|listed| listed == option)
    }
}
