//! Who mounts which claim, in an application and beyond it.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::index::{self, Entry, Index};
use super::plan::Wave;
use super::storage::template_claims;
use super::{App, Member, Start, Workload};
use crate::argo::{SourceType, Spec};
use crate::fleet::{Application, Grouping};
use crate::knowledge::{self, Knowledge};
use crate::manifest::annotations::SyncAnnotations;
use crate::manifest::pod::PodTemplate;
use crate::manifest::{Kind, Label, Resource};
use crate::text::AnyOf;
use crate::yaml::Node;

const CLAIM: &str = "PersistentVolumeClaim";
/// Longer values are scripts or dashboards, and costly to decode. A name has at most 253 bytes.
const LONGEST_MENTION: usize = 512;

#[derive(Clone)]
pub struct Use<'a> {
    pub member: usize,
    /// Its member's place in the order of steps.
    rank: usize,
    pub label: Label,
    pub start: Start<'a>,
}

pub(super) type Uses<'a> = Index<'a, Use<'a>>;

/// A mount of a claim that another application defines.
#[derive(Clone, Debug)]
pub struct ForeignUse {
    pub resource: Arc<Resource>,
    pub field: u32,
    pub namespace: Option<String>,
    pub position: Option<Wave>,
    /// The folder of its application, if that it is one was only guessed.
    pub guessed_folder: Option<String>,
}

fn suggests_claim(key: &str) -> bool {
    ["claim", "pvc"]
        .iter()
        .any(|word| key.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes())))
}

/// Strings that chart values give under a key such as `existingClaim`.
pub(super) fn named_in_values(values: &Value) -> Vec<String> {
    match values {
        Value::Array(items) => items.iter().flat_map(named_in_values).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| match value.as_str().or(value["name"].as_str()).filter(|_| suggests_claim(key)) {
                Some(name) => vec![name.to_owned()],
                None => named_in_values(value),
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The claims that an object names, each with the field that does.
fn named_claims<'a>(resource: &'a Resource, pod: Option<PodTemplate<'a>>) -> Vec<(Cow<'a, str>, Node<'a>)> {
    let mut named = Vec::new();
    if let Some(pod) = pod {
        let fields = pod.spec.get("volumes").items().map(|volume| volume.at("persistentVolumeClaim.claimName"));
        named.extend(fields.filter_map(|field| Some((field.non_empty_str()?, field))));
        named.extend(template_claims(resource).map(|(name, template)| (name.into(), template.0.at("metadata.name"))));
    } else if matches!(resource.kind, Kind::Application | Kind::ApplicationSet) && may_name_claims(resource) {
        for source in Spec::of(resource).sources() {
            let helm = source.block(SourceType::Helm);
            let field = helm.get("valuesObject").or(helm.get("values"));
            named.extend(named_in_values(&source.inline_values()).into_iter().map(|name| (name.into(), field)));
            let parameters =
                helm.get("parameters").items().filter(|parameter| suggests_claim(&parameter.get("name").text()));
            named.extend(parameters.map(|parameter| (parameter.get("value").text(), parameter.get("value"))));
        }
    } else if !knowledge::kubernetes().is_built_in(resource.group()) && may_name_claims(resource) {
        resource.spec().walk(&mut |key, value| {
            let field = if value.is_map() { value.get("name") } else { value };
            match Some(field).filter(|field| field.range().len() < LONGEST_MENTION).and_then(Node::non_empty_str) {
                Some(name) if suggests_claim(&key.text()) => named.push((name, field)),
                Some(uri) => named.extend(
                    uri.strip_prefix("pvc://")
                        .and_then(|path| path.split('/').next())
                        .map(|name| (name.to_owned().into(), field)),
                ),
                None => {}
            }
        });
    }
    named
}

/// A quick look at the text, which spares most objects a walk.
fn may_name_claims(resource: &Resource) -> bool {
    static WORDS: AnyOf = AnyOf::new(&["laim", "LAIM", "pvc", "PVC", "Pvc"]);
    let tree = resource.tree();
    // An alias can reach outside the object, but not outside its document; a List is one document.
    let text = &tree.file.text[if resource.root().index() == 0 { tree.range.clone() } else { resource.root().range() }];
    resource.kind != Kind::CustomResourceDefinition && WORDS.is_in(text)
}

pub(super) fn foreign_uses(
    input: &Application,
    destination: Option<&str>,
    knowledge: &Knowledge,
) -> Vec<(String, ForeignUse)> {
    let own: FxHashSet<&str> = input
        .resources
        .iter()
        .filter(|resource| resource.kind == Kind::PersistentVolumeClaim)
        .map(|claim| &*claim.name)
        .collect();
    let mut uses = Vec::new();
    for resource in input
        .resources
        .iter()
        .filter(|resource| !matches!(resource.kind, Kind::ConfigMap | Kind::Secret | Kind::Service))
    {
        for (claim, field) in named_claims(resource, Workload::pod_of(resource, knowledge))
            .into_iter()
            .filter(|(claim, _)| !own.contains(claim.as_ref()))
        {
            let sync = SyncAnnotations::of(resource);
            let foreign = ForeignUse {
                resource: Arc::clone(resource),
                field: field.index(),
                namespace: pod_namespace(resource, resource.namespace.as_deref().or(destination)).map(Cow::into_owned),
                position: sync.phases().next().map(|phase| Wave { phase, wave: sync.wave }),
                guessed_folder: (input.grouping == Grouping::GuessedDirectory).then(|| input.path.clone()),
            };
            uses.push((claim.into_owned(), foreign));
        }
    }
    uses
}

/// A child Application's pods run in its destination, not beside it.
fn pod_namespace<'a>(resource: &'a Resource, own: Option<&'a str>) -> Option<Cow<'a, str>> {
    match resource.kind {
        Kind::Application => resource.spec().at("destination.namespace").non_empty_str(),
        Kind::ApplicationSet => None,
        _ => own.map(Cow::Borrowed),
    }
}

impl<'a> App<'a> {
    /// The members that name a claim, in the order of their steps.
    pub fn uses_of(&self, claim: &Member<'_>) -> Vec<&Use<'a>> {
        let index = self.claim_uses.get_or_init(|| {
            let mut entries = Vec::new();
            let mut applied: Vec<&Member<'a>> = self
                .members
                .iter()
                .filter(|member| member.role == super::Role::Applied && member.sync.is_applied())
                .collect();
            applied.sort_by_key(|member| (member.position, member.resource.kind_name(), &member.resource.name));
            for (rank, member) in applied.into_iter().enumerate() {
                for (name, field) in named_claims(member.resource, member.pod()) {
                    let (label, start) = (member.pod_label(field, ""), binding_start(member));
                    let namespace = pod_namespace(member.resource, member.namespace);
                    entries.push(Entry::new(CLAIM, name, namespace, Use { member: member.id, rank, label, start }));
                }
            }
            Index::from_iter(entries)
        });
        let mut uses: Vec<&Use<'a>> = index.get(CLAIM, &claim.resource.name, claim.namespace).collect();
        uses.sort_by_key(|using| using.rank);
        uses
    }

    /// Mounts of a claim in other applications: those sure to share the cluster, or all that may.
    pub fn foreign_uses_of(&self, claim: &Member<'_>, sure: bool) -> Option<Vec<&'a ForeignUse>> {
        let uses = if sure { self.cluster.near } else { self.cluster.far }.claim_uses.get(&*claim.resource.name)?;
        let matching: Vec<&ForeignUse> =
            uses.iter().filter(|foreign| index::may_be_same(foreign.namespace.as_deref(), claim.namespace)).collect();
        (uses.is_empty() || !matching.is_empty()).then_some(matching)
    }
}

/// Only the scheduler makes a late claim bind, and a pod with `nodeName` never meets it.
fn binding_start<'a>(member: &Member<'a>) -> Start<'a> {
    let pinned = member.pod().map(|pod| pod.spec.get("nodeName")).filter(|node| node.non_empty_str().is_some());
    match (member.workload.map_or(Start::AtOnce, |workload| workload.start), pinned) {
        (Start::AtOnce | Start::Later, Some(node)) => Start::Held(node, "sets nodeName, which bypasses the scheduler"),
        (Start::AtOnce, None) if member.position.is_none() => Start::Later,
        (start, _) => start,
    }
}
