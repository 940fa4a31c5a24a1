//! A route that attaches to a listener that its Gateway lacks.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::text;
use crate::yaml::Node;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for route in app.of_kind(Kind::GatewayRoute) {
        if let Some(draft) =
            route.resource.spec().get("parentRefs").items().find_map(|parent| refusal(app, route, parent))
        {
            out.stuck(route, Symptom::Stays(Health::Degraded), draft);
        }
    }
}

fn refusal(app: &App<'_>, route: &Member<'_>, parent: Node<'_>) -> Option<FindingBuilder> {
    if parent.get("kind").exists() && !parent.get("kind").is("Gateway") {
        return None;
    }
    let (name, namespace) = (parent.get("name").non_empty_str()?, parent.get("namespace").non_empty_str());
    let namespace = namespace.as_deref().or(route.namespace);
    // The sync replaces the cluster's copy of a Gateway that the application defines.
    let gateway = app
        .find("Gateway", &name, namespace)
        .map(|own| own.resource)
        .or_else(|| app.cluster.sure_object("Gateway", &name, namespace))?;
    let (section, port, listeners) = (parent.get("sectionName"), parent.get("port"), gateway.spec().get("listeners"));
    let agrees = |wanted: Node<'_>, given: Node<'_>| {
        !wanted.exists() || wanted.text() == given.text() || text::is_placeholder(&wanted.text())
    };
    if !listeners.is_list()
        || listeners.items().any(|listener| agrees(section, listener.get("name")) && agrees(port, listener.get("port")))
    {
        return None;
    }
    let known = text::list(
        listeners
            .items()
            .map(|listener| format!("`{}` (port {})", listener.get("name").text(), listener.get("port").text())),
        6,
    );
    let draft = FindingBuilder::new(
        Severity::Error,
        format!("{route} names a listener that {gateway} lacks"),
        route.resource.label(section.or(port), "no such listener"),
    );
    Some(
        draft
            .related([gateway.label(listeners, "its listeners")])
            .because(format!("{gateway} has {known}, so it refuses the route."))
            .help("Name one of those listeners, or add this one to the Gateway."),
    )
}
