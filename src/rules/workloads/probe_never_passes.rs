//! A probe on a named port that its own container does not declare.

use crate::catalog::Severity;
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::text;
use crate::yaml::Node;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for (member, workload) in app.workloads() {
        let Some(pod) = workload.started_pod() else { continue };
        // A task need not be ready, but its work starts only once its sidecars have.
        let found = match workload.is_long_running() {
            true => undeclared_port(pod.running_containers(), &["readinessProbe", "startupProbe"]),
            false => undeclared_port(
                pod.init_containers().filter(|init| init.get("restartPolicy").is("Always")),
                &["startupProbe"],
            ),
        };
        let Some((container, port)) = found else { continue };
        let (name, owner) = (port.text(), container.get("name").text());
        let elsewhere = pod.running_containers().find_map(|other| declaration(other, &name));
        let primary = member.pod_label(port, format!("container `{owner}` has no port of this name"));
        let draft = FindingBuilder::new(
            Severity::Error,
            format!("a probe of {member} names the port `{name}`, which its container lacks"),
            primary,
        )
        .related(
            elsewhere
                .map(|field| workload.pod_owner.label(field, "declared by another container, which does not count")),
        )
        .because("The kubelet cannot run the probe, so no pod is ever ready.")
        .help(format!("Give the probe the port's number, or declare `{name}` under the `ports` of `{owner}`."));
        out.stuck(member, Symptom::PodsNotReady, draft);
    }
}

fn declaration<'a>(container: Node<'a>, name: &str) -> Option<Node<'a>> {
    container.get("ports").items().map(|port| port.get("name")).find(|declared| declared.is(name))
}

/// The first container with such a port in one of these probes, and the port.
fn undeclared_port<'a>(
    mut containers: impl Iterator<Item = Node<'a>>,
    probes: &[&str],
) -> Option<(Node<'a>, Node<'a>)> {
    containers.find_map(|container| {
        let probes = probes.iter().map(|probe| container.get(probe));
        let port = probes.map(|probe| probe.get("httpGet").or(probe.get("tcpSocket")).get("port")).find(|port| {
            port.non_empty_str().is_some_and(|name| {
                name.parse::<u16>().is_err() && !text::is_placeholder(&name) && declaration(container, &name).is_none()
            })
        })?;
        Some((container, port))
    })
}
