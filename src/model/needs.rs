//! Who needs what, through which field, and which member first provides it.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::application::is_cluster_scoped;
use super::index::{self, Index};
use super::storage::{self, Claim, Class};
use super::{App, Member, Symptom};
use crate::facts::{self, Condition, Facts};
use crate::health::Health;
use crate::manifest::pod::PodTemplate;
use crate::manifest::{Kind, Resource};
use crate::text::wildcard_matches;
use crate::yaml::Node;

/// Names from one template; more would be a list gone wrong.
const MOST_NAMES: usize = 1000;
/// The name under which the default StorageClass is provided and needed.
const DEFAULT_CLASS: &str = "(default)";

#[derive(Clone)]
pub struct Need<'a> {
    pub kind: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub namespace: Option<Cow<'a, str>>,
    pub field: Node<'a>,
    /// What the lack of it does to the one in need.
    pub symptom: Symptom,
}

impl Need<'_> {
    pub fn target(&self) -> String {
        index::key(&self.kind, &self.name)
    }
}

/// An object that exists once another is applied: that other itself, or what its controller makes.
pub(super) struct Provided<'a> {
    pub kind: &'a str,
    pub name: String,
    pub everywhere: bool,
}

#[derive(Default)]
pub(super) struct Providers<'a> {
    by_name: Index<usize>,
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
        .map(|path| root.select(path).into_iter().filter_map(Node::name).collect::<Vec<_>>())
        .find(|values| !values.is_empty());
    let endings = expand(after, root);
    values
        .iter()
        .flatten()
        .flat_map(|value| endings.iter().map(move |ending| format!("{before}{value}{ending}")))
        .take(MOST_NAMES)
        .collect()
}

/// The kind under which an object is looked up. A cloud's Secret or Role, or Istio's Gateway, only
/// shares its name with the kind that references mean, so it goes by its group too.
pub fn listed_kind(resource: &Resource) -> &str {
    let (kubernetes, kind) = (facts::kubernetes(), resource.kind_name());
    let is_namesake = resource.kind == Kind::Other
        && !kubernetes.is_built_in(resource.group())
        && (matches!(kind, "Gateway" | "Role" | "StorageClass") || kubernetes.is_core_kind(kind));
    if is_namesake { &resource.group_kind } else { kind }
}

pub(super) fn provided_by<'a>(resource: &'a Resource, facts: &'a Facts) -> Vec<Provided<'a>> {
    let (root, kind) = (resource.root(), listed_kind(resource));
    let mut provided = vec![Provided { kind, name: resource.name.to_string(), everywhere: is_cluster_scoped(kind) }];
    if resource.kind == Kind::StorageClass && storage::is_default_class(resource) {
        provided.push(Provided { kind, name: DEFAULT_CLASS.to_owned(), everywhere: true });
    }
    if resource.kind == Kind::StatefulSet {
        let claims = storage::template_claims(resource);
        provided.extend(claims.map(|(name, _)| Provided { kind: "PersistentVolumeClaim", name, everywhere: false }));
    }
    for row in facts.producers().filter(|row| wildcard_matches(&row.kind, &resource.group_kind)) {
        if (row.when.is_empty() || holds(&row.when, root)) && !holds(&row.unless, root) {
            provided.extend(row.names.iter().flat_map(|name| expand(name, root)).map(|name| Provided {
                kind: &row.makes,
                name,
                everywhere: row.everywhere,
            }));
        }
    }
    provided
}

/// What a pod cannot start without. Pull secrets and volumes that nothing mounts hold nothing up.
pub fn pod_needs<'a>(pod: PodTemplate<'a>, namespace: Option<&'a str>) -> Vec<Need<'a>> {
    let mut needs = Vec::new();
    let mut need = |kind: &'static str, field: Node<'a>, symptom: Symptom| {
        needs.extend(field.name().map(|name| Need {
            kind: kind.into(),
            name,
            namespace: namespace.map(Cow::Borrowed),
            field,
            symptom,
        }));
    };
    if !pod.service_account().is("default") {
        need("ServiceAccount", pod.service_account(), Symptom::PodsRefused);
    }
    need("PriorityClass", pod.spec.get("priorityClassName"), Symptom::PodsRefused);
    need("RuntimeClass", pod.spec.get("runtimeClassName"), Symptom::PodsRefused);

    let mut unless_optional = |kind: &'static str, reference: Node<'a>, name: &str| {
        if reference.exists() && !reference.get("optional").is_true() {
            need(kind, reference.get(name), Symptom::PodsNotReady);
        }
    };
    let mut mounted = FxHashSet::default();
    for container in pod.all_containers() {
        for source in container.get("envFrom").items() {
            unless_optional("Secret", source.get("secretRef"), "name");
            unless_optional("ConfigMap", source.get("configMapRef"), "name");
        }
        for source in container.get("env").items().map(|variable| variable.get("valueFrom")) {
            unless_optional("Secret", source.get("secretKeyRef"), "name");
            unless_optional("ConfigMap", source.get("configMapKeyRef"), "name");
        }
        mounted.extend(container.get("volumeMounts").items().map(|mount| mount.get("name").text()));
    }
    for volume in pod.spec.get("volumes").items() {
        unless_optional("PersistentVolumeClaim", volume.get("persistentVolumeClaim"), "claimName");
        unless_optional("StorageClass", volume.at("ephemeral.volumeClaimTemplate.spec"), "storageClassName");
        if mounted.contains(&volume.get("name").text()) {
            unless_optional("Secret", volume.get("secret"), "secretName");
            unless_optional("ConfigMap", volume.get("configMap"), "name");
            unless_optional("SecretProviderClass", volume.at("csi.volumeAttributes"), "secretProviderClass");
            unless_optional("Secret", volume.at("csi.nodePublishSecretRef"), "name");
            for source in volume.at("projected.sources").items() {
                unless_optional("Secret", source.get("secret"), "name");
                unless_optional("ConfigMap", source.get("configMap"), "name");
            }
        }
    }
    needs
}

impl<'a> App<'a> {
    /// What a member cannot become Healthy without.
    pub fn needs_of(&self, member: &Member<'a>) -> Vec<Need<'a>> {
        let (resource, own_namespace) = (member.resource, member.namespace.map(Cow::Borrowed));
        let pod = member.workload.and_then(|workload| workload.started_pod());
        let mut needs = pod.map(|pod| pod_needs(pod, member.namespace)).unwrap_or_default();
        for row in self.settings.knowledge.references().filter(|row| *row.kind == *resource.group_kind) {
            for reference in resource.root().select(&row.at) {
                let field = if reference.is_map() { reference.get("name") } else { reference };
                needs.extend(field.name().map(|name| Need {
                    kind: reference.get("kind").name().unwrap_or(Cow::Borrowed(&row.needs)),
                    name,
                    namespace: reference.get("namespace").name().or(own_namespace.clone()),
                    field,
                    symptom: Symptom::Stays(if row.degrades { Health::Degraded } else { Health::Progressing }),
                }));
            }
        }
        let own_claim = (resource.kind == Kind::Claim).then(|| resource.root());
        let templates = resource.spec().get("volumeClaimTemplates").items().filter(|_| pod.is_some());
        needs.extend(own_claim.into_iter().chain(templates).filter_map(|claim| self.class_need(member, Claim(claim))));
        needs
    }

    fn class_need(&self, member: &Member<'a>, claim: Claim<'a>) -> Option<Need<'a>> {
        let name = match claim.class_name() {
            _ if claim.names_its_volume() || self.cluster.has_volume_for(claim) => return None,
            Some(name) => Some(name)
                .filter(|name| self.cluster.declared(|has| has.storage_classes.get(name.as_ref())).is_none())?,
            // Most clusters have a default class of their own, so this one must be known to lack it.
            None => {
                let lacks_default = self.cluster.knows_all(Kind::StorageClass)
                    || self
                        .cluster
                        .declared(|has| has.default_storage_class.as_deref())
                        .is_some_and(|(name, _)| name.is_empty());
                (lacks_default && matches!(self.cluster.class_of(claim), Class::Known { .. }))
                    .then_some(DEFAULT_CLASS.into())?
            }
        };
        let symptom = if member.resource.kind == Kind::Claim {
            Symptom::Stays(Health::Progressing)
        } else {
            Symptom::PodsNotReady
        };
        Some(Need { kind: "StorageClass".into(), name, namespace: None, field: claim.class_field(), symptom })
    }

    /// The members that provide an object.
    pub fn providers_of(&self, kind: &str, name: &str, namespace: Option<&str>) -> impl Iterator<Item = &Member<'a>> {
        let providers = self.providers.get_or_init(|| {
            let mut providers = Providers::default();
            for member in self.synced() {
                for provided in provided_by(member.resource, &self.settings.knowledge) {
                    match provided.name.contains('*') {
                        true => providers.patterns.push((provided, member.id)),
                        false => providers.by_name.insert(
                            index::key(provided.kind, &provided.name),
                            member.namespace.filter(|_| !provided.everywhere),
                            member.id,
                        ),
                    }
                }
            }
            providers
        });
        let fits = |provided: &Provided<'_>, id: usize| {
            provided.kind == kind
                && wildcard_matches(&provided.name, name)
                && index::may_be_same(self.members[id].namespace, namespace)
        };
        let by_pattern: Vec<usize> =
            providers.patterns.iter().filter(|(provided, id)| fits(provided, *id)).map(|(_, id)| *id).collect();
        providers.by_name.get(&index::key(kind, name), namespace).copied().chain(by_pattern).map(|id| &self.members[id])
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
