//! The fields that Argo CD's own kinds have, so that one which the API server drops is seen without their CRDs.
//!
//! The names are those of `manifests/crds` of Argo CD 3.6.

use super::source::SourceType;
use crate::manifest::{Kind, Resource};
use crate::text;
use crate::yaml::Node;

/// A map, by the key that holds it or its list, with its fields.
const MAPS: [(&str, &str); 14] = [
    (
        "spec",
        "destination ignoreDifferences info project revisionHistoryLimit source sourceHydrator sources syncPolicy",
    ),
    ("source", SOURCE),
    ("sources", SOURCE),
    ("destination", "name namespace server"),
    ("ignoreDifferences", "group jqPathExpressions jsonPointers kind managedFieldsManagers name namespace"),
    ("syncPolicy", "automated managedNamespaceMetadata retry syncOptions"),
    ("automated", "allowEmpty enabled prune selfHeal"),
    ("managedNamespaceMetadata", "annotations labels"),
    ("retry", "backoff limit refresh"),
    ("backoff", "duration factor maxDuration"),
    ("jsonnet", "extVars libs tlas"),
    ("fileParameters", "name path"),
    ("patches", "options patch path target"),
    ("destinations", "name namespace server"),
];
const SOURCE: &str = "chart directory helm kustomize name path plugin ref repoURL tagPrefix targetRevision";
const SET: &str = "applyNestedSelectors generators goTemplate goTemplateOptions ignoreApplicationDifferences \
    preservedFields strategy syncPolicy template templatePatch";
const SET_POLICY: &str = "applicationsSync preserveResourcesOnDeletion";
const SET_METADATA: &str = "annotations finalizers labels name namespace";
const PROJECT: &str = "clusterResourceBlacklist clusterResourceWhitelist description destinationServiceAccounts \
    destinations namespaceResourceBlacklist namespaceResourceWhitelist orphanedResources \
    permitOnlyProjectScopedClusters roles signatureKeys sourceIntegrity sourceNamespaces sourceRepos syncWindows";

#[derive(Clone, Copy)]
pub struct DroppedField<'a> {
    pub key: Node<'a>,
    pub meant: Meant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meant {
    Unknown,
    Field(&'static str),
    /// The map that has such a field.
    Within(&'static str),
}

fn all_maps() -> impl Iterator<Item = (&'static str, [&'static str; 2])> {
    let tools = SourceType::ALL.into_iter().map(|tool| (tool.key(), tool.options()));
    tools.chain(MAPS.into_iter().map(|(name, fields)| (name, [fields, ""])))
}

pub fn names(fields: [&'static str; 2]) -> impl Iterator<Item = &'static str> {
    fields.into_iter().flat_map(str::split_ascii_whitespace)
}

fn check<'a>(map: Node<'a>, fields: [&'static str; 2], descends: bool, found: &mut Vec<DroppedField<'a>>) {
    for entry in map.entries().into_iter().filter(|entry| entry.value.exists() && !text::is_placeholder(&entry.name)) {
        let name = &*entry.name;
        if names(fields).all(|field| field != name) {
            let holder = all_maps().find(|(_, fields)| names(*fields).any(|field| field == name));
            let near = text::nearest(name, names(fields), (name.len() / 4).min(2));
            let meant = near.map(Meant::Field).or(holder.map(|(holder, _)| Meant::Within(holder)));
            found.push(DroppedField { key: entry.key, meant: meant.unwrap_or(Meant::Unknown) });
        } else if let Some((_, inner)) = all_maps().find(|(holder, _)| *holder == name && descends) {
            entry.value.items().chain([entry.value]).for_each(|map| check(map, inner, true, found));
        }
    }
}

pub fn dropped(resource: &Resource) -> Vec<DroppedField<'_>> {
    let (spec, of_application, mut found) = (resource.spec(), [MAPS[0].1, ""], Vec::new());
    match resource.kind {
        Kind::Application => check(spec, of_application, true, &mut found),
        Kind::AppProject => check(spec, [PROJECT, ""], true, &mut found),
        Kind::ApplicationSet => {
            let parts =
                [("syncPolicy", SET_POLICY), ("template", "metadata spec"), ("template.metadata", SET_METADATA)];
            check(spec, [SET, ""], false, &mut found);
            parts.into_iter().for_each(|(path, fields)| check(spec.at(path), [fields, ""], false, &mut found));
            check(spec.at("template.spec"), of_application, true, &mut found);
        }
        _ => {}
    }
    found.truncate(crate::limits::OBJECTIONS);
    found
}
