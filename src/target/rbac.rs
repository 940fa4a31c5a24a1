//! Which roles an application binds to the ServiceAccounts of its pods, and what those allow.

use rustc_hash::FxHashSet;

use super::task::Task;
use crate::cluster::index::{Entry, Index};
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

const ACCOUNT: &str = "ServiceAccount";

#[derive(Clone, Copy)]
pub struct Grant<'a> {
    pub binding: &'a Task<'a>,
    /// If the application defines it.
    pub role: Option<&'a Task<'a>>,
}

pub struct Grants<'a> {
    by_account: Index<'a, Grant<'a>>,
    /// The resources that some pod may create or change. `*` stands for all.
    written: FxHashSet<String>,
}

fn lists(rule: Node<'_>, field: &str, wanted: &[&str]) -> bool {
    rule.get(field).items().any(|item| wanted.contains(&item.text().as_ref()))
}

impl<'a> Grants<'a> {
    /// `find` takes a kind, a name and a namespace.
    pub(super) fn new(tasks: &'a [Task<'a>], find: impl Fn(&str, &str, Option<&str>) -> Option<&'a Task<'a>>) -> Self {
        let (mut entries, mut written) = (Vec::new(), FxHashSet::default());
        for task in tasks.iter().filter(|task| task.wave.is_some()) {
            let [reference, subjects, rules] = match task.resource.kind {
                Kind::Role | Kind::RoleBinding => task.resource.root().get_each(["roleRef", "subjects", "rules"]),
                _ => continue,
            };
            for rule in rules.items().filter(|rule| lists(*rule, "verbs", &["*", "create", "update", "patch"])) {
                written.extend(rule.get("resources").items().map(|resource| resource.text().into_owned()));
            }
            let role = find(&reference.get("kind").text(), &reference.get("name").text(), task.namespace);
            for subject in subjects.items().filter(|subject| subject.get("kind").is(ACCOUNT)) {
                let namespace = subject.get("namespace").non_empty_str().or(task.namespace.map(Into::into));
                entries.push(Entry::new(ACCOUNT, subject.get("name").text(), namespace, Grant { binding: task, role }));
                written.extend(role.is_none().then(|| "*".to_owned()));
            }
        }
        Self { by_account: Index::from_iter(entries), written }
    }

    pub fn to(&self, workload: &Task<'_>) -> Vec<Grant<'a>> {
        let Some(pod) = workload.pod() else { return Vec::new() };
        self.by_account.get(ACCOUNT, &pod.service_account_name(), workload.namespace).copied().collect()
    }

    /// Whether a pod of the application may be allowed to create or change such objects.
    pub fn may_write(&self, plural: &str) -> bool {
        self.written.contains(plural) || self.written.contains("*")
    }
}

/// Whether a role names an API group and lets its holder write the status of one resource in it.
pub fn writes_status(role: &Resource, group: &str, plural: &str) -> bool {
    role.root().get("rules").items().any(|rule| {
        lists(rule, "apiGroups", &[group])
            && lists(rule, "resources", &["*", "*/status", &format!("{plural}/status")])
            && lists(rule, "verbs", &["*", "update", "patch"])
    })
}
