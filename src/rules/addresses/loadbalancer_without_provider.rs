//! A LoadBalancer Service to which nothing gives an address.

use crate::cluster::addresses::AddressFault;
use crate::fact::Provenance;
use crate::fault::Fault;
use crate::manifest::Label;
use crate::rules::builder::FindingBuilder;
use crate::text;
use crate::yaml::Node;

const MEND: &str = "`type: ClusterIP` or `NodePort`, or install a provider such as MetalLB with an address pool.";

pub fn explain(fault: &Fault<'_>, why: &AddressFault<'_>) -> FindingBuilder {
    let (service, resource, source) = (fault.task, fault.task.resource, fault.provenance);
    let needs_address = resource.label(resource.spec().get("type"), "Healthy only once it has an address");
    match why {
        AddressFault::NoProvider => FindingBuilder::of(
            fault,
            format!("{service} is a LoadBalancer, and the cluster has no provider"),
            needs_address,
        )
        .because(format!(
            "By {source}, nothing in the cluster gives out addresses, and the manifests add nothing that does."
        ))
        .help(format!("Use {MEND}"))
        .help("If the cluster has a provider, put `loadBalancer: true` in synclint.yaml.")
        .cause("no provider"),
        AddressFault::NoProviderInSight => FindingBuilder::of(
            fault,
            format!("{service} is a LoadBalancer, and no provider is in sight"),
            needs_address,
        )
        .because("The cluster is not declared, so it may have nothing that gives out addresses.")
        .help(
            "If it has a provider, name the cluster (`--cluster eks`, `gke`, `aks`, `k3s`, ...) or put \
                     `loadBalancer: true` in synclint.yaml.",
        )
        .help(format!("If it has none: use {MEND}"))
        .cause("unknown cluster"),
        AddressFault::ProviderWithoutPool(provider) => {
            let message = format!("{} runs here", provider.addon.name);
            no_pool(fault, why, needs_address).related([Label { message, ..provider.label.clone() }])
        }
        AddressFault::NoPoolServes(mismatches) => {
            let request = mismatches.iter().find_map(|mismatch| mismatch.service_field);
            let primary = request.map_or(needs_address, |field| resource.label(field, "no pool can give this"));
            let pools = mismatches.iter().take(3);
            no_pool(fault, why, primary)
                .related(pools.map(|one| one.pool.label(one.pool_field, format!("this pool {}", one.reason))))
        }
        AddressFault::UnclaimedClass(class) => unclaimed_class(fault, *class),
        AddressFault::PortTaken(port) => port_taken(fault, *port),
    }
}

/// Completes "it gets no address, since ...".
pub(super) fn reason(why: &AddressFault<'_>, provenance: Provenance<'_>) -> String {
    match why {
        AddressFault::ProviderWithoutPool(provider) => format!("{} has no address pool in sight", provider.addon.name),
        AddressFault::NoPoolServes(all) => text::list(all.iter().map(|one| format!("{} {}", one.pool, one.reason)), 3),
        _ => format!("{provenance} says that nothing in the cluster gives out addresses"),
    }
}

fn no_pool(fault: &Fault<'_>, why: &AddressFault<'_>, primary: Label) -> FindingBuilder {
    let perhaps = if fault.doubt.is_none() { "" } else { ", and the cluster may have no other" };
    FindingBuilder::of(fault, format!("no address pool serves {}", fault.task), primary)
        .because(format!("{}{perhaps}.", reason(why, fault.provenance)))
        .help(
            "Add or widen a pool, or ask for an address that a pool holds. If the cluster has other pools, pass them \
             with `--context`.",
        )
}

fn unclaimed_class(fault: &Fault<'_>, class: Node<'_>) -> FindingBuilder {
    let (service, source, name) = (fault.task, fault.provenance, class.text());
    let primary = service.resource.label(class, "the cluster's own provider skips a Service with a class");
    FindingBuilder::of(fault, format!("nothing known serves the load balancer class of {service}"), primary)
        .because(format!("Neither {source} nor the manifests show a controller for `{name}`, so there may be none."))
        .help(format!(
            "Remove `loadBalancerClass`, or install its controller. If the cluster has one, say so in \
             synclint.yaml:\n  loadBalancerClasses: [{name}]"
        ))
        .cause(format!("class {name}"))
}

fn port_taken(fault: &Fault<'_>, port: Node<'_>) -> FindingBuilder {
    let (service, source) = (fault.task, fault.provenance);
    let title = format!("{service} asks for port {}, which the bundled Traefik holds", port.text());
    FindingBuilder::of(fault, title, service.resource.label(port, "must be free on a node"))
        .because(format!(
            "By {source}, ServiceLB gives out node addresses, and Traefik has this port on every node unless it was \
             turned off."
        ))
        .help("Use another port, or an Ingress. If Traefik is turned off, put `ingressClasses: []` in synclint.yaml.")
}
