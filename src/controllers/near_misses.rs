//! Signs that an object which nothing provides was meant to be one that the application has.

use super::live::Live;
use crate::cluster::may_be_same;
use crate::fault::Dependency;
use crate::manifest::Resource;
use crate::target::Task;
use crate::text;

/// Annotations of other domains may ask a controller to fill the object, or to copy it.
const INERT_DOMAINS: [&str; 5] =
    ["argocd.argoproj.io", "helm.sh", "meta.helm.sh", "kubectl.kubernetes.io", "config.kubernetes.io"];
/// Each missing object is compared with each, so a larger application is not searched.
const MAX_TASKS: usize = 1000;
/// The letters of the ten that kustomize puts after the name of what it generates.
const HASH_LETTERS: &str = "2456789bcdfghkmt";

pub fn is_for_controller(holder: &Resource) -> bool {
    let mut keys = holder.annotations().pairs().map(|(key, _)| key.text());
    keys.any(|key| key.split_once('/').is_some_and(|(domain, _)| !INERT_DOMAINS.contains(&domain)))
}

pub fn is_hashed(name: &str, plain: &str) -> bool {
    let hash = name.strip_prefix(plain).and_then(|rest| rest.strip_prefix('-'));
    hash.is_some_and(|hash| hash.len() == 10 && hash.chars().all(|letter| HASH_LETTERS.contains(letter)))
}

/// Names that differ in a number are of a series.
fn is_misspelt(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.replace(char::is_numeric, "");
    one.len() >= 6 && letters(one) != letters(other) && text::nearest(one, [other], 1 + one.len() / 16).is_some()
}

fn names(resource: &Resource, name: &str) -> bool {
    let mut is_found = false;
    resource.spec().walk(&mut |_, value| is_found |= value.is(name));
    is_found
}

pub fn unused_namesake<'a>(live: &Live<'a>, dependency: &Dependency<'a>) -> Option<&'a Task<'a>> {
    let (target, wanted) = (live.target, &*dependency.name);
    let is_plain = matches!(&*dependency.kind, "Secret" | "ConfigMap" | "ServiceAccount" | "PersistentVolumeClaim");
    if !is_plain || target.tasks.len() > MAX_TASKS || target.is_incomplete() || text::is_placeholder(wanted) {
        return None;
    }
    let is_alike = |task: &&Task<'a>| match may_be_same(task.namespace, dependency.namespace.as_deref()) {
        true => is_hashed(&task.resource.name, wanted) || is_misspelt(wanted, &task.resource.name),
        false => task.resource.name == wanted || is_hashed(&task.resource.name, wanted),
    };
    let is_used = |task: &Task<'a>| {
        let mut neighbours = target.tasks.iter().filter(|user| may_be_same(user.namespace, task.namespace));
        is_for_controller(task.resource) || neighbours.any(|user| names(user.resource, &task.resource.name))
    };
    let alike = target.synced().filter(|task| *task.resource.group_kind == *dependency.kind).filter(is_alike);
    let first = alike.take(3).filter(|task| !is_used(task)).min_by_key(|task| &task.resource.name)?;
    (!live.may_write(&dependency.kind, wanted)).then_some(first)
}
