//! Which roles an application binds to the ServiceAccounts of its pods.

use super::index::{Entry, Index};
use super::{App, Member};
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

const ACCOUNT: &str = "ServiceAccount";

#[derive(Clone, Copy)]
pub struct Grant<'m, 'a> {
    pub binding: &'m Member<'a>,
    /// If the application defines it.
    pub role: Option<&'m Member<'a>>,
}

pub struct Grants<'m, 'a>(Index<'a, Grant<'m, 'a>>);

impl<'m, 'a> Grants<'m, 'a> {
    pub fn of(app: &'m App<'a>) -> Self {
        let mut entries = Vec::new();
        for binding in app.synced().filter(|member| member.resource.kind == Kind::RoleBinding) {
            let [reference, subjects] = binding.resource.root().get_each(["roleRef", "subjects"]);
            let role = app.find(&reference.get("kind").text(), &reference.get("name").text(), binding.namespace);
            entries.extend(subjects.items().filter(|subject| subject.get("kind").is(ACCOUNT)).map(|subject| {
                let namespace = subject.get("namespace").non_empty_str().or(binding.namespace.map(Into::into));
                Entry::new(ACCOUNT, subject.get("name").text(), namespace, Grant { binding, role })
            }));
        }
        Self(Index::from_iter(entries))
    }

    pub fn to(&self, workload: &Member<'_>) -> Vec<Grant<'m, 'a>> {
        let pod = workload.pod();
        pod.map(|pod| self.0.get(ACCOUNT, &pod.service_account_name(), workload.namespace).copied().collect())
            .unwrap_or_default()
    }
}

/// Whether a role names an API group and lets its holder write the status of one resource in it.
pub fn writes_status(role: &Resource, group: &str, plural: &str) -> bool {
    let lists = |rule: Node<'_>, field: &str, wanted: &[&str]| {
        rule.get(field).items().any(|item| wanted.contains(&item.text().as_ref()))
    };
    role.root().get("rules").items().any(|rule| {
        lists(rule, "apiGroups", &[group])
            && lists(rule, "resources", &["*", "*/status", &format!("{plural}/status")])
            && lists(rule, "verbs", &["*", "update", "patch"])
    })
}

impl App<'_> {
    /// A kind's name in API paths and RBAC rules.
    pub fn plural(&self, resource: &Resource) -> String {
        let by_crd =
            self.cluster.crd(&resource.group_kind).and_then(|crd| crd.spec().at("names.plural").non_empty_str());
        by_crd.map(Into::into).unwrap_or_else(|| match resource.kind_name().to_lowercase() {
            kind if kind == "endpoints" => kind,
            kind if kind.ends_with(['s', 'x']) || kind.ends_with("ch") => kind + "es",
            kind if kind.ends_with('y') && !kind.ends_with("ay") && !kind.ends_with("ey") => {
                format!("{}ies", &kind[..kind.len() - 1])
            }
            kind => kind + "s",
        })
    }
}
