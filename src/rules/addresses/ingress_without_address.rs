//! An Ingress into which no controller writes an address.

use crate::catalog::Severity;
use crate::health::Health;
use crate::manifest::Kind;
use crate::model::ingress::{Publication, class_field};
use crate::model::{App, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for ingress in app.of_kind(Kind::Ingress) {
        let field = class_field(ingress.resource);
        let class = field.text();
        let primary = |message: &str| ingress.resource.label(field, message);
        let settle = || match field.exists() {
            true => format!("If the cluster has one, say so in synclint.yaml:\n  ingressClasses: [{class}]"),
            false => "If a controller takes it all the same, say so in synclint.yaml:\n  defaultIngressClass: nginx"
                .to_owned(),
        };
        let draft = match app.cluster.publication_for(ingress.resource) {
            Publication::Published => continue,
            Publication::NoSuchClass => FindingBuilder::new(Severity::Error, format!("{ingress} names the class `{class}`, which the cluster lacks"), primary("no controller takes this class"))
                .because("The snapshot lists every IngressClass, and this is not among them.")
                .help("Name a class that exists, or install the controller for this one.")
                .cause(format!("no class {class}")),
            Publication::Silent { controller, reason, help, label } => FindingBuilder::new(Severity::Error, format!("{controller} never writes an address into {ingress}"), primary("Healthy only once it has an address"))
                .cause(format!("silent {}", label.location))
                .related([label])
                .because(format!("{controller} {reason}."))
                .help(format!("{help} Or override the health check for Ingress in argocd-cm.")),
            Publication::NoDefaultClass => FindingBuilder::new(Severity::Warning, format!("{ingress} names no class, and no class is the default"), primary("has no `ingressClassName`"))
                .because("Probably no controller takes it.")
                .help("Set `spec.ingressClassName`, or mark an IngressClass as the default.")
                .help(settle())
                .cause("no default class"),
            Publication::NoController(provenance) => FindingBuilder::new(Severity::Warning, format!("no controller for {ingress} is in sight"), primary("Healthy only once a controller gives it an address"))
                .because(format!("Neither {} nor the manifests show one, so there may be none.", provenance.source))
                .help("Install an ingress controller, or name the class of one that is there.")
                .help(settle())
                .cause(format!("no controller {class}")),
            Publication::Unknown => FindingBuilder::new(Severity::Note, format!("nothing says whether a controller gives {ingress} an address; `--cluster` or `ingressClasses` settles it"), primary("Healthy only once it has an address"))
                .because("The cluster is not declared, so it may have no such controller.")
                .help(settle())
                .cause("unknown cluster"),
        };
        out.stuck(ingress, Symptom::Stays(Health::Progressing), draft);
    }
}
