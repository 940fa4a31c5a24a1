//! A route that attaches to a listener that its Gateway lacks.

use crate::fault::Fault;
use crate::manifest::Resource;
use crate::rules::builder::FindingBuilder;
use crate::text;
use crate::yaml::Node;

pub fn explain(fault: &Fault<'_>, gateway: &Resource, parent: Node<'_>) -> FindingBuilder {
    let (route, listeners) = (fault.task, gateway.spec().get("listeners"));
    let named =
        |listener: Node<'_>| format!("`{}` (port {})", listener.get("name").text(), listener.get("port").text());
    let primary = route.resource.label(parent.get("sectionName").or(parent.get("port")), "no such listener");
    FindingBuilder::of(fault, format!("{route} names a listener that {gateway} lacks"), primary)
        .related([gateway.label(listeners, "its listeners")])
        .because(format!("{gateway} has {}, so it refuses the route.", text::list(listeners.items().map(named), 6)))
        .help("Name one of those listeners, or add this one to the Gateway.")
}
