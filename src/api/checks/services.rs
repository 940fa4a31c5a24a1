//! Services and their endpoints.
//!
//! Mirrors the validation in `pkg/apis/{core,discovery}` and `pkg/registry/core/service` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{DNS_LABEL, DNS_SUBDOMAIN, IP, PORT_NUMBER, PROTOCOL, QUALIFIED_NAME, Rule, Table};
use crate::api::review::{Review, Seen, is_set};
use crate::api::values::address;
use crate::api::values::names::{self, unless};
use crate::yaml::Node;

const TRAFFIC_POLICY: Rule = OneOf(&["Cluster", "Local"]);
const REACHABLE_IP: Rule = Form(|text| {
    let is_reachable = address::ip(text).is_some_and(|ip| !address::is_special(ip));
    unless(is_reachable, "must be an IP address, and not a loopback, link-local or unspecified one")
});
const CLUSTER_IP: Rule =
    Form(|text| unless(text == "None" || address::ip(text).is_some(), "must be an IP address or `None`"));
const SOURCE_RANGE: Rule =
    Form(|text| unless(address::cidr(text.trim()).is_some(), "must be a range such as `10.0.0.0/8`"));

pub(super) const CHECKS: Table = &[
    ("Service", &[Required(&["spec"])]),
    (
        "ServiceSpec",
        &[
            Is("type", OneOf(&["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"])),
            Labels("selector"),
            Is("clusterIP", CLUSTER_IP),
            Is("clusterIPs", CLUSTER_IP),
            MaxItems("clusterIPs", 2),
            Is("externalIPs", REACHABLE_IP),
            Is("sessionAffinity", OneOf(&["None", "ClientIP"])),
            Is("externalTrafficPolicy", TRAFFIC_POLICY),
            IsEvenEmpty("internalTrafficPolicy", TRAFFIC_POLICY),
            Is("ipFamilies", OneOf(&["IPv4", "IPv6"])),
            Unique("ipFamilies", ""),
            IsEvenEmpty("ipFamilyPolicy", OneOf(&["SingleStack", "PreferDualStack", "RequireDualStack"])),
            Is("loadBalancerSourceRanges", SOURCE_RANGE),
            IsEvenEmpty("loadBalancerClass", QUALIFIED_NAME),
            IsEvenEmpty("trafficDistribution", OneOf(&["PreferClose", "PreferSameZone", "PreferSameNode"])),
            Unique("ports", "name"),
            Field("ports", named_if_several),
            With("ports", distinct_ports),
            With("sessionAffinityConfig", |review, spec| {
                let seconds = spec.at("sessionAffinityConfig.clientIP.timeoutSeconds");
                if seconds.exists() && spec.get("sessionAffinity").is("ClientIP") {
                    Between(1, 86400).apply(review, seconds);
                }
            }),
            With("clusterIPs", cluster_ips),
            With("ipFamilyPolicy", |review, spec| {
                if spec.get("ipFamilyPolicy").is("SingleStack") && spec.get("ipFamilies").items().count() > 1 {
                    review.invalid(spec.get("ipFamilyPolicy"), "must be a dual-stack policy with two `ipFamilies`");
                }
            }),
            Also(fits_its_type),
            Since("trafficDistribution", 30),
        ],
    ),
    (
        "ServicePort",
        &[
            Required(&["port"]),
            Is("port", PORT_NUMBER),
            Is("name", DNS_LABEL),
            Is("protocol", PROTOCOL),
            IsEvenEmpty("appProtocol", QUALIFIED_NAME),
            Field("targetPort", |review, port| {
                if is_set(port) && port.int() != Some(0) {
                    Port.apply(review, port);
                }
            }),
        ],
    ),
    (
        "EndpointSubset",
        &[
            Field("ports", named_if_several),
            Also(|review, subset| {
                if !is_set(subset.get("notReadyAddresses")) {
                    review.require(subset, "addresses", "unless it has `notReadyAddresses`");
                }
            }),
        ],
    ),
    (
        "EndpointAddress",
        &[Required(&["ip"]), Is("ip", REACHABLE_IP), Is("hostname", DNS_LABEL), Is("nodeName", DNS_SUBDOMAIN)],
    ),
    ("EndpointPort", &[Is("name", DNS_LABEL), Is("protocol", PROTOCOL), IsEvenEmpty("appProtocol", QUALIFIED_NAME)]),
    (
        "Endpoints",
        &[Field("subsets", |review, subsets| {
            for port in subsets.items().flat_map(|subset| subset.get("ports").items()) {
                match port.get("port").existing() {
                    Some(number) => PORT_NUMBER.apply(review, number),
                    None => review.missing(port, "port", ""),
                }
            }
        })],
    ),
    (
        "EndpointSlice",
        &[
            Required(&["addressType"]),
            Is("addressType", OneOf(&["IPv4", "IPv6", "FQDN"])),
            MaxItems("endpoints", 1000),
            Also(slice),
        ],
    ),
    (
        "Endpoint",
        &[
            Required(&["addresses"]),
            ListKeys("addresses", &[]),
            IsEvenEmpty("hostname", DNS_LABEL),
            IsEvenEmpty("nodeName", DNS_SUBDOMAIN),
        ],
    ),
];

fn named_if_several<'a>(review: &mut Review<'a>, ports: Node<'a>) {
    if ports.items().nth(1).is_some() {
        ports.items().for_each(|port| review.require(port, "name", "where there are several ports"));
    }
}

fn distinct_ports<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let (mut seen, kind) = (Seen::default(), spec.get("type").text());
    for port in spec.get("ports").items() {
        let [number, node_port, protocol] = port.get_each(["port", "nodePort", "protocol"]);
        let protocol = protocol.non_empty_str().unwrap_or("TCP".into());
        if let Some(value) = number.int() {
            review.unique(&mut seen, ("port", value, &protocol), number);
        }
        let Some(value) = node_port.int().filter(|value| *value != 0) else { continue };
        review.unique(&mut seen, ("nodePort", value, &protocol), node_port);
        match &*kind {
            "" | "ClusterIP" => review.invalid(node_port, "may be set only with type `NodePort` or `LoadBalancer`"),
            "ExternalName" => {}
            _ => node_port_range(review, node_port),
        }
    }
}

fn node_port_range<'a>(review: &mut Review<'a>, port: Node<'a>) {
    match port.int() {
        None | Some(30000..=32767) => {}
        Some(1..=65535) => {
            review.invalid_by_default(port, "must be from 30000 to 32767, the default range of node ports")
        }
        Some(_) => PORT_NUMBER.apply(review, port),
    }
}

fn cluster_ips<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [one, all] = spec.get_each(["clusterIP", "clusterIPs"]);
    match all.items().next() {
        Some(_) if !is_set(one) => review.missing(spec, "clusterIP", "with `clusterIPs`"),
        Some(first) if first.text() != one.text() => review.invalid(first, "must be the same as `clusterIP`"),
        _ => {}
    }
}

fn fits_its_type<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [kind, cluster_ip, policy, health_port] =
        spec.get_each(["type", "clusterIP", "externalTrafficPolicy", "healthCheckNodePort"]);
    let kind = kind.text();
    let is_on_nodes = matches!(&*kind, "NodePort" | "LoadBalancer");
    if kind == "ExternalName" {
        match spec.get("externalName").non_empty_str() {
            Some(_) => Form(|name| names::dns_subdomain(name.strip_suffix('.').unwrap_or(name)))
                .apply(review, spec.get("externalName")),
            None => review.missing(spec, "externalName", "with type `ExternalName`"),
        }
        for field in spec.get_each(["clusterIP", "ipFamilies", "ipFamilyPolicy"]) {
            review.forbid(field, "must not be set with type `ExternalName`");
        }
    } else if !cluster_ip.is("None") {
        review.require(spec, "ports", "unless the Service is headless");
    } else if is_on_nodes {
        review.invalid(cluster_ip, "may be `None` only with type `ClusterIP`");
    }
    if !is_on_nodes && (kind == "ExternalName" || !is_set(spec.get("externalIPs"))) {
        review.forbid(policy, "may be set only with type `NodePort` or `LoadBalancer`, or with `externalIPs`");
    }
    match health_port.int() {
        None | Some(0) => {}
        Some(_) if kind == "LoadBalancer" && policy.is("Local") => node_port_range(review, health_port),
        Some(_) => review.invalid(health_port, "may be set only on a load balancer whose traffic policy is `Local`"),
    }
    if kind != "LoadBalancer" {
        for field in spec.get_each(["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"]) {
            review.forbid(field, "may be set only with type `LoadBalancer`");
        }
    }
}

fn slice<'a>(review: &mut Review<'a>, slice: Node<'a>) {
    let kind = slice.get("addressType").text();
    for item in slice.get("endpoints").items().flat_map(|endpoint| endpoint.get("addresses").items()) {
        match (&*kind, address::ip(&item.text())) {
            ("IPv4" | "IPv6", Some(ip)) if ip.is_ipv4() != (kind == "IPv4") => {
                review.invalid(item, format!("must be an {kind} address"));
            }
            ("IPv4" | "IPv6", None) => IP.apply(review, item),
            ("IPv4" | "IPv6", Some(_)) => REACHABLE_IP.apply(review, item),
            _ => {}
        }
    }
    let mut seen = Seen::default();
    for port in slice.get("ports").items() {
        review.unique(&mut seen, port.get("name").text(), port.get("name").or(port));
    }
}
