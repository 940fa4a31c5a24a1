//! Who needs what, and through which field.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::index::{self};
use super::providers::DEFAULT_CLASS;
use super::storage::{Claim, Class};
use super::{App, Member, Symptom};
use crate::health::Health;
use crate::manifest::Kind;
use crate::manifest::pod::PodTemplate;
use crate::yaml::Node;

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

/// What a pod cannot start without. Pull secrets and volumes that nothing mounts hold nothing up.
pub fn pod_needs<'a>(pod: PodTemplate<'a>, namespace: Option<&'a str>) -> Vec<Need<'a>> {
    let mut needs = Vec::new();
    let mut need = |kind: &'static str, field: Node<'a>, symptom: Symptom| {
        needs.extend(field.non_empty_str().map(|name| Need {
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

    for claim in pod.spec.get("resourceClaims").items() {
        need("ResourceClaim", claim.get("resourceClaimName"), Symptom::PodsNotReady);
        need("ResourceClaimTemplate", claim.get("resourceClaimTemplateName"), Symptom::PodsNotReady);
    }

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
        let pod = member.started_pod();
        let mut needs = pod.map(|pod| pod_needs(pod, member.namespace)).unwrap_or_default();
        for row in self.settings.knowledge.references().filter(|row| *row.kind == *resource.group_kind) {
            for reference in resource.root().select(&row.at) {
                let field = if reference.is_map() { reference.get("name") } else { reference };
                needs.extend(field.non_empty_str().map(|name| Need {
                    kind: reference.get("kind").non_empty_str().unwrap_or(Cow::Borrowed(&row.needs)),
                    name,
                    namespace: reference.get("namespace").non_empty_str().or(own_namespace.clone()),
                    field,
                    symptom: Symptom::Stays(if row.degrades { Health::Degraded } else { Health::Progressing }),
                }));
            }
        }
        needs.extend(claims_of(member).filter_map(|claim| self.class_need(member, claim)));
        needs
    }

    /// What a member's claims are filled from. Most provisioners wait for it, but some pass it over.
    pub fn data_sources_of(&self, member: &Member<'a>) -> impl Iterator<Item = Need<'a>> {
        claims_of(member).filter_map(move |claim| {
            let source = claim.0.at("spec.dataSourceRef").or(claim.0.at("spec.dataSource")).existing()?;
            let is_static = claim.names_its_volume() || claim.class_name().is_some_and(|name| name.is_empty());
            let field = Some(source.get("name")).filter(|_| !is_static && !self.cluster.has_volume_for(claim))?;
            Some(Need {
                kind: source.get("kind").non_empty_str()?,
                name: field.non_empty_str()?,
                namespace: source.get("namespace").non_empty_str().or(member.namespace.map(Cow::Borrowed)),
                field,
                symptom: when_unbound(member),
            })
        })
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
        let (field, symptom) = (claim.class_field(), when_unbound(member));
        Some(Need { kind: "StorageClass".into(), name, namespace: None, field, symptom })
    }
}

/// The claim that a member is, or the templates that its pods wait for.
fn claims_of<'a>(member: &Member<'a>) -> impl Iterator<Item = Claim<'a>> + use<'a> {
    let (resource, starts_pods) = (member.resource, member.started_pod().is_some());
    let templates = resource.spec().get("volumeClaimTemplates").items().filter(move |_| starts_pods);
    (resource.kind == Kind::PersistentVolumeClaim).then(|| resource.root()).into_iter().chain(templates).map(Claim)
}

fn when_unbound(member: &Member<'_>) -> Symptom {
    if member.resource.kind == Kind::PersistentVolumeClaim {
        Symptom::Stays(Health::Progressing)
    } else {
        Symptom::PodsNotReady
    }
}
