//! A LoadBalancer Service to which nothing gives an address.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::addresses::Address;
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter};

const MEND: &str = "Use `type: ClusterIP` or `NodePort`, or install a provider such as MetalLB with an address pool.";

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for service in app.of_kind(Kind::Service) {
        let (resource, kind) = (service.resource, service.resource.spec().get("type"));
        if !kind.is("LoadBalancer") {
            continue;
        }
        let needs_address = || resource.label(kind, "Healthy only once it has an address");
        let draft = match app.cluster.address_for(Some(resource), service.namespace) {
            Address::Assigned => continue,
            Address::NoProvider(provenance) => FindingBuilder::new(Severity::Error, format!("{service} is a LoadBalancer, and the cluster has no provider"), needs_address())
                .because(format!("By {}, nothing in the cluster gives out addresses, and the manifests add nothing that does.", provenance.source))
                .help(MEND)
                .help("If the cluster has a provider, put `loadBalancer: true` in synclint.yaml.")
                .cause("no provider"),
            Address::NoPool { certain, reason, labels, field } => {
                let primary = field.map_or_else(needs_address, |field| resource.label(field, "no pool can give this"));
                FindingBuilder::new(Severity::error_if(certain), format!("no address pool serves {service}"), primary)
                    .related(labels)
                    .because(format!("{reason}{}.", if certain { "" } else { ", and the cluster may have no other" }))
                    .help("Add or widen a pool, or ask for an address that a pool holds. If the cluster has other pools, pass them with `--context`.")
            }
            Address::UnclaimedClass(class, provenance) => {
                let name = class.text();
                FindingBuilder::new(Severity::Warning, format!("nothing known serves the load balancer class of {service}"), resource.label(class, "the cluster's own provider skips a Service with a class"))
                    .because(format!("Neither {} nor the manifests show a controller for `{name}`, so there may be none.", provenance.source))
                    .help(format!("Remove `loadBalancerClass`, or install its controller. If the cluster has one, say so in synclint.yaml:\n  loadBalancerClasses: [{name}]"))
                    .cause(format!("class {name}"))
            }
            Address::PortTaken(port, provenance) => FindingBuilder::new(Severity::Warning, format!("{service} asks for port {}, which the bundled Traefik holds", port.text()), resource.label(port, "must be free on a node"))
                .because(format!("By {}, ServiceLB gives out node addresses, and Traefik has this port on every node unless it was turned off.", provenance.source))
                .help("Use another port, or an Ingress. If Traefik is turned off, put `ingressClasses: []` in synclint.yaml."),
            Address::Unknown => FindingBuilder::new(Severity::Warning, format!("{service} is a LoadBalancer, and no provider is in sight"), needs_address())
                .because("The cluster is not declared, so it may have nothing that gives out addresses.")
                .help("If it has a provider, name the cluster (`--cluster eks`, `gke`, `aks`, `k3s`, ...) or put `loadBalancer: true` in synclint.yaml.")
                .help(format!("If it has none: {}", MEND.replacen('U', "u", 1)))
                .cause("unknown cluster"),
        };
        out.stuck(service, Symptom::Stays(Health::Progressing), draft);
    }
}
