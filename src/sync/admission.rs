//! What keeps Argo CD from reading an object, or the API server from taking it.

use rustc_hash::FxHashMap;

use super::prerequisites::Prerequisites;
use super::{comparison, objections};
use crate::api::Method;
use crate::controllers::Live;
use crate::fault::{Cause, Fault, Status, Symptom, SyncStage};
use crate::health::keys::KeyEffect;
use crate::knowledge::ArgoVersion;
use crate::manifest::Kind;
use crate::manifest::annotations::Wave;
use crate::target::{Target, Task};
use crate::yaml::{Entry, Node};

pub struct Admission<'l, 'a> {
    target: &'a Target<'a>,
    prerequisites: Prerequisites<'l, 'a>,
    /// Hooks by all that goes into the name that Argo CD generates for them, and by their wave.
    generated: FxHashMap<(&'a str, Option<&'a str>, &'a str, Wave), &'a Task<'a>>,
}

impl<'l, 'a> Admission<'l, 'a> {
    /// `live` is the cluster before the sync.
    pub fn new(live: &'l Live<'a>) -> Self {
        Self { target: live.target, prerequisites: Prerequisites::new(live), generated: FxHashMap::default() }
    }

    pub fn review(&mut self, task: &'a Task<'a>) -> Status<'a> {
        let mut status = Status::default();
        annotations(self.target, task, &mut status);
        if task.annotations.is_applied() {
            objections::review(self.target, task, &mut status);
        }
        if task.is_applied() {
            self.prerequisites.review(task, &mut status);
            status.extend(force_with_server_side_apply(self.target, task));
            status.extend(self.name_taken(task));
            health_check_keys(self.target, task, &mut status);
        }
        if task.wave.is_some() && !task.annotations.is_hook {
            comparison::review(self.target, task, &mut status);
        }
        status
    }

    /// A generated name ends in the revision, the phase and the time at which the sync started.
    fn name_taken(&mut self, hook: &'a Task<'a>) -> Option<Fault<'a>> {
        let resource = hook.resource;
        let wave = hook
            .wave
            .filter(|_| resource.name_is_generated && hook.annotations.is_hook && !resource.name.is_empty())?;
        let first = *self.generated.entry((&resource.group_kind, hook.namespace, &resource.name, wave)).or_insert(hook);
        (first.id != hook.id).then(|| Fault::new(hook, Cause::HookNameTaken(first), Symptom::REFUSED_ON_APPLY))
    }
}

fn not_strings(map: Node<'_>) -> impl Iterator<Item = Entry<'_>> {
    map.entries_if_any(|_, value| !value.is_text()).into_iter().filter(|entry| !entry.value.is_text())
}

fn annotations<'a>(target: &Target<'a>, task: &'a Task<'a>, status: &mut Status<'a>) {
    let fault = |Entry { key, value, .. }: Entry<'a>, is_on_template: bool, stage: SyncStage| {
        Fault::new(task, Cause::AnnotationNotString { key, value, is_on_template }, Symptom::Refused(stage))
    };
    let is_tracked =
        target.version() >= ArgoVersion::TRACKS_BY_ANNOTATION && task.resource.kind != Kind::CustomResourceDefinition;
    for entry in not_strings(task.resource.annotations()) {
        let will_be_quoted = target.application.is_unrendered && entry.value.scalar().is_some();
        // kubectl itself reads null as an empty string.
        if !will_be_quoted && (is_tracked || (entry.value.exists() && task.is_applied())) {
            status.add(fault(entry, false, if is_tracked { SyncStage::Comparison } else { SyncStage::DryRun }));
        }
    }
    if let Some(pod) = task.own_pod_template().filter(|_| task.wave.is_some() && !task.is_custom) {
        let entries = not_strings(pod.metadata.get("annotations")).filter(|entry| entry.value.exists());
        status.extend(entries.map(|entry| fault(entry, true, SyncStage::Apply)));
    }
}

/// kubectl refuses the two together. Under `Replace` nothing is applied, and `Force` counts only on the object.
fn force_with_server_side_apply<'a>(target: &Target<'a>, task: &'a Task<'a>) -> Option<Fault<'a>> {
    (task.annotations.has_option("Force=true") && objections::request(target, task).method == Method::ServerSideApply)
        .then(|| Fault::new(task, Cause::ForceWithServerSideApply, Symptom::REFUSED_ON_APPLY))
}

fn health_check_keys<'a>(target: &Target<'a>, task: &'a Task<'a>, status: &mut Status<'a>) {
    let keys = target.cluster.this_app.customizations.faults.iter().filter(|_| task.resource.kind == Kind::ConfigMap);
    for key in keys.filter(|key| key.fault.effect != KeyEffect::Ignored && key.owner == task.resource.resource_name()) {
        status.add(Fault::new(task, Cause::HealthCheckKey(key), Symptom::REFUSED_ON_APPLY));
    }
}
