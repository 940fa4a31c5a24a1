//! Which members provide an object: by being it, or by having their controller make it.

use std::borrow::Cow;

use super::application::is_cluster_scoped;
use super::index::{self, Entry, Index};
use super::needs::Need;
use super::storage::{self};
use super::{App, Member};
use crate::knowledge::{self, Condition, Knowledge};
use crate::limits;
use crate::manifest::{Kind, Resource};
use crate::text::wildcard_matches;
use crate::yaml::Node;

/// Names from one template; more would be a list gone wrong.
const MAX_NAMES: usize = 1000;
/// The name under which the default StorageClass is provided and needed.
pub(super) const DEFAULT_CLASS: &str = "(default)";

/// An object that exists once another is applied: that other itself, or what its controller makes.
pub(super) struct Provided<'a> {
    pub kind: &'a str,
    pub name: Cow<'a, str>,
    pub everywhere: bool,
}

pub(super) struct Providers<'a> {
    by_name: Index<'a, usize>,
    /// Those whose name is known only as a pattern.
    patterns: Vec<(Provided<'a>, usize)>,
}

fn holds(condition: &Condition, root: Node<'_>) -> bool {
    condition.iter().any(|(path, values)| {
        root.select(path).iter().any(|field| values.iter().any(|value| value == "*" || *value == field.text()))
    })
}

/// Fills in `{path}` and `{path|other}`. A path through a list gives a name for each item.
fn expand(template: &str, root: Node<'_>) -> Vec<String> {
    let Some((before, (paths, after))) =
        template.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![template.to_owned()];
    };
    let values = paths
        .split('|')
        .map(|path| {
            root.select(path)
                .into_iter()
                .filter_map(Node::non_empty_str)
                .filter(|name| name.len() <= limits::NAME_CHARACTERS)
                .collect::<Vec<_>>()
        })
        .find(|values| !values.is_empty());
    let endings = expand(after, root);
    values
        .iter()
        .flatten()
        .flat_map(|value| endings.iter().map(move |ending| format!("{before}{value}{ending}")))
        .take(MAX_NAMES)
        .collect()
}

/// The kind under which an object is looked up. A cloud's Secret or Role, or Istio's Gateway, only
/// shares its name with the kind that references mean, so it goes by its group too.
pub fn listed_kind(resource: &Resource) -> &str {
    let (kubernetes, kind) = (knowledge::kubernetes(), resource.kind_name());
    let is_namesake = resource.kind == Kind::Other
        && !kubernetes.is_built_in(resource.group())
        && (matches!(kind, "Gateway" | "Role" | "StorageClass") || kubernetes.is_core_kind(kind));
    if is_namesake { &resource.group_kind } else { kind }
}

pub(super) fn provided_by<'a>(resource: &'a Resource, knowledge: &'a Knowledge) -> impl Iterator<Item = Provided<'a>> {
    let (root, kind) = (resource.root(), listed_kind(resource));
    let itself = Provided { kind, name: resource.name.as_str().into(), everywhere: is_cluster_scoped(kind) };
    let mut made = Vec::new();
    if resource.kind == Kind::StorageClass && storage::is_default_class(resource) {
        made.push(Provided { kind, name: DEFAULT_CLASS.into(), everywhere: true });
    }
    if resource.kind == Kind::StatefulSet {
        let claims = storage::template_claims(resource).map(|(name, _)| name.into());
        made.extend(claims.map(|name| Provided { kind: "PersistentVolumeClaim", name, everywhere: false }));
    }
    for row in knowledge.producers().filter(|row| wildcard_matches(&row.kind, &resource.group_kind)) {
        if (row.when.is_empty() || holds(&row.when, root)) && !holds(&row.unless, root) {
            made.extend(row.names.iter().flat_map(|name| expand(name, root)).map(|name| Provided {
                kind: &row.makes,
                name: name.into(),
                everywhere: row.everywhere,
            }));
        }
    }
    std::iter::once(itself).chain(made)
}

impl<'a> App<'a> {
    /// The members that provide an object.
    pub fn providers_of(&self, kind: &str, name: &str, namespace: Option<&str>) -> impl Iterator<Item = &Member<'a>> {
        let providers = self.providers.get_or_init(|| {
            let (mut named, mut patterns) = (Vec::with_capacity(self.members.len()), Vec::new());
            for member in self.synced() {
                for provided in provided_by(member.resource, &self.settings.knowledge) {
                    let namespace = member.namespace.filter(|_| !provided.everywhere).map(Into::into);
                    match provided.name.contains('*') {
                        true => patterns.push((provided, member.id)),
                        false => named.push(Entry::new(provided.kind, provided.name, namespace, member.id)),
                    }
                }
            }
            Providers { by_name: Index::from_iter(named), patterns }
        });
        let fits = |provided: &Provided<'_>, id: usize| {
            provided.kind == kind
                && wildcard_matches(&provided.name, name)
                && index::may_be_same(self.members[id].namespace, namespace)
        };
        let by_pattern: Vec<usize> =
            providers.patterns.iter().filter(|(provided, id)| fits(provided, *id)).map(|(_, id)| *id).collect();
        providers.by_name.get(kind, name, namespace).copied().chain(by_pattern).map(|id| &self.members[id])
    }

    pub fn first_provider(&self, need: &Need<'_>) -> Option<&Member<'a>> {
        self.providers_of(&need.kind, &need.name, need.namespace.as_deref())
            .min_by_key(|member| (member.position, &member.resource.group_kind, &member.resource.name))
    }

    /// The first provider of a need, if it comes after the one in need and the cluster lacks the object.
    pub fn late_provider(&self, member: &Member<'_>, need: &Need<'_>) -> Option<&Member<'a>> {
        self.first_provider(need).filter(|provider| {
            provider.is_later_than(member)
                && !self.cluster.has_already(&need.kind, &need.name, need.namespace.as_deref())
        })
    }
}
