//! Ingresses, their classes, and network policies.
//!
//! Mirrors `pkg/apis/networking/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{CIDR, DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT, PORT_NUMBER, PROTOCOL, Table, v1};
use crate::api::review::{Review, is_set};
use crate::api::values::address;
use crate::api::values::names::{self, Reason, unless};
use crate::yaml::Node;

pub(super) const CHECKS: Table = &[
    ("Ingress", &[Required(&["spec"]), Also(one_class)]),
    (
        "IngressSpec",
        &[
            IsEvenEmpty("ingressClassName", DNS_SUBDOMAIN),
            Also(|review, spec| {
                if !spec.get("defaultBackend").exists() {
                    review.require(spec, "rules", "unless it has a `defaultBackend`");
                }
            }),
        ],
    ),
    ("IngressRule", &[Is("host", Form(host))]),
    ("IngressTLS", &[Is("hosts", Form(names::wildcard_host)), Is("secretName", DNS_SUBDOMAIN)]),
    ("HTTPIngressRuleValue", &[Required(&["paths"])]),
    (
        "HTTPIngressPath",
        &[
            Required(&["pathType", "backend"]),
            Is("pathType", OneOf(&["Exact", "Prefix", "ImplementationSpecific"])),
            Is("path", Form(names::absolute_path)),
            With("pathType", path),
        ],
    ),
    ("IngressBackend", &[ExactlyOne(&["service", "resource"]), Field("resource", object_reference)]),
    ("IngressServiceBackend", &[Required(&["name", "port"]), Field("name", service_name)]),
    (
        "ServiceBackendPort",
        &[Is("name", Form(names::port_name)), Is("number", Between(0, 65535)), Also(name_or_number)],
    ),
    ("IngressClass", &[Required(&["spec"])]),
    (
        "IngressClassSpec",
        &[
            Required(&["controller"]),
            Is("controller", Form(names::domain_and_path)),
            Field("parameters", object_reference),
        ],
    ),
    (
        "IngressClassParametersReference",
        &[
            IsEvenEmpty("scope", OneOf(&["Cluster", "Namespace"])),
            IsEvenEmpty("namespace", DNS_LABEL),
            Also(|review, reference| {
                let is_namespaced = reference.get("scope").is("Namespace");
                review.require_only_if(is_namespaced, reference, "namespace", "with `scope: Namespace`");
            }),
        ],
    ),
    ("NetworkPolicySpec", &[Is("policyTypes", OneOf(&["Ingress", "Egress"])), MaxItems("policyTypes", 2)]),
    (
        "NetworkPolicyPort",
        &[
            IsEvenEmpty("protocol", PROTOCOL),
            IsEvenEmpty("port", Port),
            Is("endPort", PORT_NUMBER),
            With("endPort", port_range),
        ],
    ),
    ("NetworkPolicyPeer", &[Also(peer)]),
    ("IPBlock", &[Required(&["cidr"]), Is("cidr", CIDR), Is("except", CIDR), With("except", exceptions)]),
];

fn host(name: &str) -> Reason {
    unless(address::ip(name).is_none(), "must be a DNS name, not an IP address").or_else(|| names::wildcard_host(name))
}

fn one_class<'a>(review: &mut Review<'a>, ingress: Node<'a>) {
    let (annotation, field) =
        (review.resource.annotation("kubernetes.io/ingress.class"), ingress.at("spec.ingressClassName"));
    if annotation.is_text() && field.exists() && annotation.text() != field.text() {
        review.invalid(annotation, "must be the same as `ingressClassName`");
    }
}

fn path<'a>(review: &mut Review<'a>, entry: Node<'a>) {
    let [kind, path] = entry.get_each(["pathType", "path"]);
    if kind.is("Exact") || kind.is("Prefix") {
        review.require(entry, "path", "with `Exact` and `Prefix`");
        let text = path.text();
        let has_dots = text.split('/').skip(1).any(|step| matches!(step, "." | ".."));
        if has_dots || ["//", "%2f", "%2F"].iter().any(|part| text.contains(part)) {
            review.invalid(path, "must not have `//`, `%2F`, or a `.` or `..` step");
        }
    }
}

fn service_name<'a>(review: &mut Review<'a>, name: Node<'a>) {
    match name.non_empty_str() {
        Some(text) if names::dns_label(&text).is_some() => DNS_LABEL.apply(review, name),
        Some(text) if names::letter_first_label(&text).is_some() => {
            review.invalid_before(v1(36), name, "must start with a letter");
        }
        _ => {}
    }
}

fn name_or_number<'a>(review: &mut Review<'a>, port: Node<'a>) {
    let [name, number] = port.get_each(["name", "number"]);
    match (is_set(name), number.exists() && number.int() != Some(0)) {
        (true, true) => review.invalid(number, "must not be set beside `name`"),
        (false, false) => review.missing(port, "number", "unless it has a `name`"),
        _ => {}
    }
}

fn object_reference<'a>(review: &mut Review<'a>, reference: Node<'a>) {
    if let Some(group) = reference.get("apiGroup").existing() {
        DNS_SUBDOMAIN.apply(review, group);
    }
    for name in ["kind", "name"] {
        review.require(reference, name, "");
        PATH_SEGMENT.apply(review, reference.get(name));
    }
}

fn port_range<'a>(review: &mut Review<'a>, entry: Node<'a>) {
    let [port, end] = entry.get_each(["port", "endPort"]);
    if port.int().is_none_or(|port| Some(port) > end.int()) {
        review.invalid(end, "needs a `port` that is a number, and no higher than itself");
    }
}

fn peer<'a>(review: &mut Review<'a>, peer: Node<'a>) {
    let [block, pods, namespaces] = peer.get_each(["ipBlock", "podSelector", "namespaceSelector"]);
    match (block.exists(), pods.exists() || namespaces.exists()) {
        (true, true) => review.invalid(block, "must not be set beside a selector; make it an item of its own"),
        (false, false) => review.missing(peer, "podSelector", "unless it has `namespaceSelector` or `ipBlock`"),
        _ => {}
    }
}

fn exceptions<'a>(review: &mut Review<'a>, block: Node<'a>) {
    let Some(whole) = address::cidr(&block.get("cidr").text()) else { return };
    for exception in block.get("except").items() {
        let is_outside =
            |part: ipnet::IpNet| !whole.contains(&part.network()) || part.prefix_len() <= whole.prefix_len();
        if address::cidr(&exception.text()).is_some_and(is_outside) {
            review.invalid(exception, "must be a smaller range inside `cidr`");
        }
    }
}
