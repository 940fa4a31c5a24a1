//! A hook Job that its own command, or a service mesh's sidecar, keeps running.

use crate::catalog::Severity;
use crate::manifest::{Kind, Resource};
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter, endless_job};
use crate::yaml::Node;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for hook in app.of_kind(Kind::Job).filter(|job| job.sync.is_hook) {
        if endless_job::report(hook, out) {
            continue;
        }
        let Some(pod) = hook.started_pod().filter(|pod| !pod.spec.get("hostNetwork").is_true()) else {
            continue;
        };
        let namespace = hook.namespace.and_then(|name| app.cluster.sure_object("Namespace", name, None));
        let holders =
            [Some((hook.resource, pod.metadata)), namespace.map(|namespace| (namespace, namespace.metadata()))];
        let marked = |markers: &[String]| {
            holders
                .iter()
                .flatten()
                .find_map(|(holder, metadata)| Some::<(&Resource, _)>((holder, marker(*metadata, markers)?)))
        };
        let injected = app.settings.knowledge.meshes().find_map(|mesh| {
            let on = marked(&mesh.on).filter(|_| marked(&mesh.off).is_none() && marked(&mesh.native).is_none())?;
            let text = pod.spec.to_json().to_string();
            (!mesh.stoppers.iter().any(|word| text.contains(word))).then_some((mesh, on))
        });
        let Some((mesh, (holder, field))) = injected else { continue };
        let as_yaml = |markers: &[String]| {
            markers
                .first()
                .and_then(|marker| marker.split_once('='))
                .map(|(key, value)| format!("`{key}: \"{value}\"`"))
                .unwrap_or_default()
        };
        let draft = FindingBuilder::new(
            Severity::Warning,
            format!("{hook} gets a sidecar from {}, which may never exit", mesh.name),
            hook.step_label("waited for until all its containers end"),
        )
        .related([holder.label(field, "turns injection on")])
        .because(
            "Unless the mesh injects native sidecars, as its newer releases do, the proxy outlives the Job's work.",
        )
        .help(format!(
            "On the pod template, opt out with {}, or ask for a native sidecar with {}.",
            as_yaml(&mesh.off),
            as_yaml(&mesh.native)
        ));
        out.stuck(hook, Symptom::PodsNotReady, draft);
    }
}

fn marker<'a>(metadata: Node<'a>, markers: &[String]) -> Option<Node<'a>> {
    markers.iter().filter_map(|marker| marker.split_once('=')).find_map(|(key, value)| {
        let field = metadata.get("labels").get(key).or(metadata.get("annotations").get(key));
        field.existing().filter(|field| value == "*" || field.text() == value)
    })
}
