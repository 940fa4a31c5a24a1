//! The objects that exist once one is applied: itself, and what its controller makes.

use std::borrow::Cow;

use regex_lite::Regex;

use super::paths::{expand, holds};
use super::pvc;
use crate::knowledge::{self, Knowledge, Producer};
use crate::manifest::selector::{Labels, Selector};
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

/// Stands for a name that SOPS has encrypted.
pub const ENCRYPTED_NAME: &str = "(encrypted)";
/// Of one list of namespaces, so many are read.
const MAX_PATTERNS: usize = 1000;
/// The name under which the default StorageClass is provided and needed.
pub const DEFAULT_CLASS: &str = "(default)";

#[derive(Clone)]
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

/// The kind under which an object is looked up. A cloud's Secret or Role, or Istio's Gateway, only
/// shares its name with the kind that references mean, so it goes by its group too.
pub fn listed_kind(resource: &Resource) -> &str {
    let (kubernetes, kind) = (knowledge::kubernetes(), resource.kind_name());
    let is_namesake = resource.kind == Kind::Other
        && !kubernetes.is_built_in(resource.group())
        && (matches!(kind, "Gateway" | "Role" | "StorageClass") || kubernetes.is_core_kind(kind));
    if is_namesake { &resource.group_kind } else { kind }
}

/// The parts of an object for which a row makes something.
fn makers<'a>(row: &Producer, root: Node<'a>) -> Vec<Node<'a>> {
    let applies = |maker: &Node<'_>| (row.when.is_empty() || holds(&row.when, *maker)) && !holds(&row.unless, *maker);
    match row.each.is_empty() {
        true => Vec::from_iter(Some(root).filter(applies)),
        false => root.select(&row.each).into_iter().filter(applies).collect(),
    }
}

fn names_made(row: &Producer, maker: Node<'_>) -> Vec<String> {
    let filled = |templates: &[String]| templates.iter().flat_map(|name| expand(name, maker)).collect::<Vec<_>>();
    let (names, excepted) = (filled(&row.names), filled(&row.except));
    let readable = |name: String| if name.starts_with("ENC[") { ENCRYPTED_NAME.to_owned() } else { name };
    names.into_iter().filter(|name| !excepted.contains(name)).map(readable).collect()
}

/// Whether what an object makes under this name gets to a namespace. `None` if that takes the labels, and they are
/// not given.
pub fn reaches(
    resource: &Resource,
    (kind, name): (&str, &str),
    (namespace, labels): (&str, Option<&Labels>),
    knowledge: &Knowledge,
) -> Option<bool> {
    let is_meant = |pattern: &str| match Regex::new(&format!("^(?:{})$", pattern.trim())) {
        Ok(pattern) => Some(pattern.is_match(namespace)),
        Err(_) => None,
    };
    let selects = |selector: Node<'_>| match selector.is_map() {
        true if selector.pairs().next().is_none() => Some(true),
        true => labels.map(|labels| Selector::new(selector).matches(labels)),
        false => None,
    };
    let mut answers = Vec::new();
    for row in knowledge.producers_of(&resource.group_kind).filter(|row| row.makes == kind) {
        let is_named = |maker: &Node<'_>| names_made(row, *maker).iter().any(|own| own == name);
        for maker in makers(row, resource.root()).into_iter().filter(is_named) {
            let (before, lists) = (answers.len(), row.namespaces.iter().flat_map(|template| expand(template, maker)));
            lists.for_each(|list| answers.extend(list.split(',').take(MAX_PATTERNS).map(is_meant)));
            answers.extend(row.namespace_selectors.iter().flat_map(|path| maker.select(path)).map(selects));
            let is_beside = row.everywhere || resource.namespace.as_deref().is_none_or(|own| own == namespace);
            answers.extend((answers.len() == before).then_some(Some(is_beside)));
        }
    }
    match answers.is_empty() || answers.contains(&Some(true)) {
        true => Some(true),
        false => (!answers.contains(&None)).then_some(false),
    }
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
        let names = makers(row, root).into_iter().flat_map(|maker| names_made(row, maker));
        made.extend(names.map(|name| Provided { kind: &row.makes, name: name.into(), everywhere: row.everywhere }));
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
