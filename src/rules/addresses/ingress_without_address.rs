//! An Ingress into which no controller writes an address.

use super::loadbalancer_without_provider::reason;
use crate::catalog::Severity;
use crate::cluster::ingress::{self, IngressFault, NotPublished};
use crate::controllers::network::NO_ADDRESS;
use crate::fact::Fact;
use crate::fault::Fault;
use crate::kinds::ingress_class_field;
use crate::manifest::{Kind, Label};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, WaitsFor};
use crate::yaml::Node;

const NEEDS_ADDRESS: &str = "Healthy only once it has an address";

pub fn explain(fault: &Fault<'_>, why: &IngressFault<'_>) -> FindingBuilder {
    let (ingress, field) = (fault.task, ingress_class_field(fault.task.resource));
    let class = field.text();
    let titled = |title: String, label: &str| FindingBuilder::of(fault, title, ingress.resource.label(field, label));
    match why {
        IngressFault::NoSuchClass => titled(
            format!("{ingress} names the class `{class}`, which the cluster lacks"),
            "no controller takes this class",
        )
        .because("The snapshot lists every IngressClass, and this is not among them.")
        .help("Name a class that exists, or install the controller for this one.")
        .cause(format!("no class {class}")),
        IngressFault::NotPublished(controller, why) => {
            let (reason, mend, label) = not_published(why);
            titled(format!("{controller} never writes an address into {ingress}"), NEEDS_ADDRESS)
                .cause(format!("silent {}", label.location))
                .related([label])
                .because(format!("{controller} {reason}."))
                .help(format!("{mend} Or override the health check for Ingress in argocd-cm."))
        }
        IngressFault::NoDefaultClass => {
            titled(format!("{ingress} names no class, and no class is the default"), "has no `ingressClassName`")
                .because("Probably no controller takes it.")
                .help("Set `spec.ingressClassName`, or mark an IngressClass as the default.")
                .help(how_to_settle(field))
                .cause("no default class")
        }
        IngressFault::NoController => titled(
            format!("no controller for {ingress} is in sight"),
            "Healthy only once a controller gives it an address",
        )
        .at_most(Severity::Warning)
        .because(format!("Neither {} nor the manifests show one, so there may be none.", fault.provenance))
        .help("Install an ingress controller, or name the class of one that is there.")
        .help(how_to_settle(field))
        .cause(format!("no controller {class}")),
    }
}

/// The reason, how to mend it, and where it shows.
fn not_published(why: &NotPublished<'_>) -> (String, String, Label) {
    match why {
        NotPublished::TurnedOff { workload, flag, field } => (
            format!("runs with `{flag}` off"),
            format!("Turn `{flag}` on."),
            workload.label(*field, "this stops it from writing addresses"),
        ),
        NotPublished::ServiceWithoutAddress { service, fault, provenance } => (
            format!("copies the address of {service}, which gets none: {}", reason(fault, *provenance)),
            format!("Give {service} an address."),
            service.label(service.spec().get("type"), "this Service gets no address"),
        ),
        NotPublished::NothingToPublish { workload, field, missing_flag } => (
            "is told no address to publish".to_owned(),
            format!("Start it with `--{missing_flag}=<namespace>/<service>`."),
            workload.label(*field, "it takes Ingresses, but has no address for them"),
        ),
    }
}

fn how_to_settle(class: Node<'_>) -> String {
    match class.exists() {
        true => format!("If the cluster has one, say so in synclint.yaml:\n  ingressClasses: [{}]", class.text()),
        false => {
            "If a controller takes it all the same, say so in synclint.yaml:\n  defaultIngressClass: nginx".to_owned()
        }
    }
}

/// An Ingress of whose controller nothing at all is known.
pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for task in target.of_kind(Kind::Ingress) {
        if !matches!(ingress::status_of(target.cluster, task.resource), Fact::Unknown(_)) {
            continue;
        }
        let field = ingress_class_field(task.resource);
        let title = format!(
            "nothing says whether a controller gives {task} an address; `--cluster` or `ingressClasses` settles it"
        );
        let builder = FindingBuilder::new(Severity::Note, title, task.resource.label(field, NEEDS_ADDRESS))
            .because("The cluster is not declared, so it may have no such controller.")
            .help(how_to_settle(field))
            .cause("unknown cluster");
        out.report_risk(task, NO_ADDRESS, WaitsFor::of(task), builder);
    }
}
