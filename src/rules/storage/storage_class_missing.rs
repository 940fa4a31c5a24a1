//! A claim or claim template whose storage class the cluster lacks.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::storage::{Claim, Class, template_claims};
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    if !app.cluster.can_show_missing_class() {
        return;
    }
    for member in app
        .of_kind(Kind::PersistentVolumeClaim)
        .filter(|claim| !app.cluster.binds_without_pod(claim.resource, claim.namespace))
    {
        if let Some(draft) = missing_class(app, member, Claim(member.resource.root())) {
            out.stuck(member, Symptom::Stays(Health::Progressing), draft);
        }
    }
    for (member, pod) in app.workloads().filter_map(|(member, workload)| Some((member, workload.started_pod()?))) {
        let is_defined = |name: &str| {
            app.find("PersistentVolumeClaim", name, member.namespace).is_some()
                || app.cluster.has_already("PersistentVolumeClaim", name, member.namespace)
        };
        let templates =
            template_claims(member.resource).filter(|(name, _)| !is_defined(name)).map(|(_, template)| template);
        let ephemeral = pod
            .spec
            .get("volumes")
            .items()
            .filter_map(|volume| volume.at("ephemeral.volumeClaimTemplate").existing())
            .map(Claim);
        if let Some(draft) = templates.chain(ephemeral).find_map(|template| missing_class(app, member, template)) {
            out.stuck(member, Symptom::PodsNotReady, draft);
        }
    }
}

fn missing_class(app: &App<'_>, member: &Member<'_>, claim: Claim<'_>) -> Option<FindingBuilder> {
    let Class::Missing { certain, provenance } = app.cluster.class_of(claim) else { return None };
    if claim.names_its_volume() || app.cluster.has_volume_for(claim) {
        return None;
    }
    let (title, lacks, settings) = match claim.class_name() {
        Some(name) => (
            format!("{member} asks for the storage class `{name}`, which the cluster lacks"),
            format!("no class `{name}`"),
            format!("  storageClasses: {{{name}: WaitForFirstConsumer}}"),
        ),
        None => (
            format!("{member} names no storage class, and the cluster has no default"),
            "no default class".to_owned(),
            "  defaultStorageClass: gp3".to_owned(),
        ),
    };
    let primary = member.resource.label(claim.class_field(), "no volume is ever made for this");
    let draft = FindingBuilder::new(Severity::error_if(certain), title, primary)
        .because(format!(
            "By {}, the cluster has {lacks}{}.",
            provenance.source,
            if certain { "" } else { ", unless someone has added one" }
        ))
        .help("Name a class that exists, or add the StorageClass to the manifests.")
        .cause(lacks);
    Some(if certain {
        draft
    } else {
        draft.help(format!("If the cluster has it, say so in synclint.yaml:\n{settings}"))
    })
}
