//! A Gateway whose generated LoadBalancer Service gets no address.

use super::loadbalancer_without_provider::reason;
use crate::cluster::addresses::AddressFault;
use crate::fault::Fault;
use crate::rules::builder::FindingBuilder;

pub fn explain(fault: &Fault<'_>, why: &AddressFault<'_>) -> FindingBuilder {
    let (gateway, reason) = (fault.task, reason(why, fault.provenance));
    let class = gateway.resource.spec().get("gatewayClassName");
    let primary = gateway.resource.label(class, "its controller makes a LoadBalancer Service");
    FindingBuilder::of(fault, format!("{gateway} will probably get no address"), primary)
        .because(format!("Most controllers give a Gateway the address of such a Service, and {reason}."))
        .help("Add a load balancer provider with an address pool, or have the controller make another type of Service.")
        .help(format!(
            "If this class needs no LoadBalancer, say so in synclint.yaml:\n  facts: {{selfAddressedGateways: [{}]}}",
            class.text()
        ))
        .cause(reason)
}
