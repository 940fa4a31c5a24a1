//! A hook Job that a service mesh's sidecar keeps running. `pod_never_completes.rs` words an endless command.

use crate::fault::Fault;
use crate::knowledge::Mesh;
use crate::manifest::Resource;
use crate::rules::builder::FindingBuilder;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, mesh: &Mesh, holder: &Resource, field: Node<'_>) -> FindingBuilder {
    let hook = fault.task;
    let title = format!("{hook} gets a sidecar from {}, which may never exit", mesh.name);
    FindingBuilder::of(fault, title, hook.step_label("waited for until all its containers end"))
        .related([holder.label(field, "turns injection on")])
        .because(
            "Unless the mesh injects native sidecars, as its newer releases do, the proxy outlives the Job's work.",
        )
        .help(format!(
            "On the pod template, opt out with {}, or ask for a native sidecar with {}.",
            as_yaml(&mesh.off),
            as_yaml(&mesh.native)
        ))
}

fn as_yaml(markers: &[String]) -> String {
    let first = markers.first().and_then(|marker| marker.split_once('='));
    first.map(|(key, value)| format!("`{key}: \"{value}\"`")).unwrap_or_default()
}
