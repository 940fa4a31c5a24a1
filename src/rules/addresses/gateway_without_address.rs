//! A Gateway whose generated LoadBalancer Service gets no address.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for gateway in app.of_kind(Kind::Gateway) {
        let field = gateway.resource.spec().get("gatewayClassName");
        let class = app.cluster.possible_objects("GatewayClass", &field.text()).next().map(|seen| seen.resource.spec());
        let names = [Some(field), class.map(|class| class.get("controllerName"))];
        let chooses_its_service = gateway
            .resource
            .annotations()
            .entries()
            .iter()
            .any(|entry| entry.name.ends_with("/service-type") && !entry.value.is("LoadBalancer"));
        if chooses_its_service
            || names.iter().flatten().any(|name| app.settings.knowledge.is_self_addressed_gateway(&name.text()))
        {
            continue;
        }
        let Some(lack) = app.cluster.address_for(None, gateway.namespace).certain_lack() else { continue };
        let draft = FindingBuilder::new(
            Severity::Warning,
            format!("{gateway} will probably get no address"),
            gateway.resource.label(field, "its controller makes a LoadBalancer Service"),
        )
        .because(format!("Most controllers give a Gateway the address of such a Service, and {lack}."))
        .help("Add a load balancer provider with an address pool, or have the controller make another type of Service.")
        .help(format!(
            "If this class needs no LoadBalancer, say so in synclint.yaml:\n  facts: {{selfAddressedGateways: [{}]}}",
            field.text()
        ))
        .cause(lack);
        out.stuck(gateway, Symptom::Stays(Health::Progressing), draft);
    }
}
