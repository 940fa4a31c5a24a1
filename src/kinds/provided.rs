//! The objects that exist once one is applied: itself, and what its controller makes.

use std::borrow::Cow;

use super::pvc;
use crate::knowledge::{self, Condition, Knowledge};
use crate::limits;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

/// Names from one template; more would be a list gone wrong.
const MAX_NAMES: usize = 1000;
/// The name under which the default StorageClass is provided and needed.
pub const DEFAULT_CLASS: &str = "(default)";

pub struct Provided<'a> {
    pub kind: &'a str,
    /// `*` stands for a part that is not known.
    pub name: Cow<'a, str>,
    /// It has no namespace, or is made in each.
    pub everywhere: bool,
}

/// For a custom kind whose CRD is out of sight, its name is the only hint.
pub fn is_cluster_scoped(kind: &str) -> bool {
    knowledge::kubernetes().is_cluster_scoped(kind) || (kind.starts_with("Cluster") && kind != "Cluster")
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

pub fn provided_by<'a>(resource: &'a Resource, knowledge: &'a Knowledge) -> impl Iterator<Item = Provided<'a>> {
    let (root, kind) = (resource.root(), listed_kind(resource));
    let itself = Provided { kind, name: resource.name.as_str().into(), everywhere: is_cluster_scoped(kind) };
    let mut made = Vec::new();
    if resource.kind == Kind::StorageClass && pvc::is_default_class(resource) {
        made.push(Provided { kind, name: DEFAULT_CLASS.into(), everywhere: true });
    }
    if resource.kind == Kind::StatefulSet {
        let claims = pvc::template_claims(resource).map(|(name, _)| name.into());
        made.extend(claims.map(|name| Provided { kind: "PersistentVolumeClaim", name, everywhere: false }));
    }
    for row in knowledge.producers_of(&resource.group_kind) {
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

/// Whether deleting an object also takes away what it provides of a kind. What a controller has made may outlive it.
pub fn takes_along(provider: &Resource, kind: &str) -> bool {
    let owns_secret =
        provider.kind_name().ends_with("Secret") && !provider.spec().at("target.creationPolicy").is("Orphan");
    listed_kind(provider) == kind || owns_secret
}

/// All the keys of the Secret or ConfigMap that a controller makes for an object. `None` if they are not known.
pub fn keys_made<'a>(resource: &'a Resource, kind: &str, knowledge: &Knowledge) -> Option<Vec<Cow<'a, str>>> {
    let root = resource.root();
    let row = knowledge.producers_of(&resource.group_kind).find(|row| row.makes == kind)?;
    let names = |field: Node<'a>| field.entries().into_iter().map(|entry| entry.name).chain(field.non_empty_str());
    let keys: Vec<_> = row.keys.iter().flat_map(|path| root.select(path)).flat_map(names).collect();
    let is_open = holds(&row.other_keys, root) || keys.iter().any(|key| crate::text::is_placeholder(key));
    (!keys.is_empty() && !is_open).then_some(keys)
}
