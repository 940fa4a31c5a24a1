//! Whether a controller takes an Ingress and writes an address into it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::addons::{DetectedAddon, DetectedBy};
use super::addresses::{self, AddressFault};
use super::{Cluster, ImplicitProviders};
use crate::fact::{Fact, Provenance, Unknown};
use crate::kinds::ingress_class_field;
use crate::knowledge::IngressController;
use crate::manifest::pod::command_words;
use crate::manifest::{Kind, Resource};
use crate::text::{self, wildcard_matches};
use crate::yaml::Node;

const CONTROLLER_WORDS: [&str; 3] = ["IngressClass", "ingress-controller", "traefik"];
const UNKNOWN: Unknown = Unknown::IngressController;

type Controller<'a> = (&'a Arc<DetectedAddon>, &'a IngressController);
type IngressStatus<'a> = Fact<'a, Result<(), IngressFault<'a>>>;

#[derive(Clone)]
pub enum IngressFault<'a> {
    /// A snapshot lacks the class.
    NoSuchClass,
    NoDefaultClass,
    NoController,
    /// The controller of this name is in sight, and writes no address.
    NotPublished(&'a str, NotPublished<'a>),
}

#[derive(Clone)]
pub enum NotPublished<'a> {
    TurnedOff {
        workload: &'a Resource,
        flag: String,
        field: Node<'a>,
    },
    ServiceWithoutAddress {
        service: &'a Resource,
        fault: AddressFault<'a>,
        provenance: Provenance<'a>,
    },
    /// `field` makes it take Ingresses, and `missing_flag` would give it an address.
    NothingToPublish {
        workload: &'a Resource,
        field: Node<'a>,
        missing_flag: &'a str,
    },
}

/// Flags in lower case and without dashes, each with its value and where it is written.
fn flags<'a>(container: Node<'a>, control: &IngressController) -> BTreeMap<String, (String, Node<'a>)> {
    let words: Vec<Node<'a>> = command_words(container).collect();
    let mut flags = BTreeMap::new();
    for (index, word) in words.iter().enumerate() {
        let text = word.text();
        let Some(flag) = text.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else { continue };
        let next = words.get(index + 1).map(|next| next.text()).filter(|next| !next.starts_with('-'));
        let (name, value) = flag.split_once('=').unwrap_or((flag, next.as_deref().unwrap_or("true")));
        flags.insert(name.to_lowercase(), (value.to_owned(), *word));
    }
    for variable in container.get("env").items() {
        if let Some(name) = control
            .variable_prefix
            .as_ref()
            .and_then(|prefix| Some(variable.get("name").text().strip_prefix(prefix)?.to_lowercase()))
        {
            flags.insert(name.replace('_', "."), (variable.get("value").text().into_owned(), variable.get("name")));
        }
    }
    flags
}

fn takes_classless(detected: &DetectedAddon, control: &IngressController) -> bool {
    // An unrendered chart may make its class the default.
    detected.container().is_none_or(|container| {
        let flags = flags(container, control);
        control
            .classless_flags
            .iter()
            .any(|flag| flags.iter().any(|(name, (value, _))| name.starts_with(flag) && value != "false"))
    })
}

pub fn status_of<'a>(cluster: &Cluster<'a>, ingress: &Resource) -> IngressStatus<'a> {
    let field = ingress_class_field(ingress);
    if let Some((_, provenance)) = cluster.configured(|has| has.default_ingress_class.as_ref())
        && !field.exists()
    {
        return Fact::Known(Ok(()), provenance);
    }
    if cluster.unread_may_hold(&CONTROLLER_WORDS) {
        return Fact::likely(Ok(()), Unknown::Unread);
    }
    let is_default = |class: &&Resource| class.annotation("ingressclass.kubernetes.io/is-default-class").is("true");
    let mut classes = cluster.possible_of_kind(Kind::IngressClass).map(|class| &*class.resource);
    match field.non_empty_str().or_else(|| Some(classes.find(is_default)?.name.as_str().into())) {
        Some(class) if text::is_placeholder(&class) => Fact::Unknown(UNKNOWN),
        Some(class) => by_class(cluster, &class, ingress.spec().get("ingressClassName").exists()),
        None => without_class(cluster),
    }
}

fn controllers<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = Controller<'a>> + use<'a> {
    cluster.possible_addons().filter_map(|detected| Some((detected, detected.addon.ingress.as_ref()?)))
}

/// To the cluster of a preset, someone may have added a controller.
fn as_declared<'a>(fault: IngressFault<'a>, provenance: Provenance<'a>) -> IngressStatus<'a> {
    Fact::new(Err(fault), provenance, (!provenance.is_configured()).then_some(UNKNOWN))
}

fn without_class<'a>(cluster: &Cluster<'a>) -> IngressStatus<'a> {
    // GKE's controller needs no IngressClass, so a snapshot without one does not speak against it.
    if let Some((_, provenance)) = cluster.by_preset(|has| has.default_ingress_class.as_ref())
        && cluster.configured(|has| has.ingress_classes.as_ref()).is_none()
    {
        return Fact::Known(Ok(()), provenance);
    }
    let takes_it = |(detected, control): &Controller<'_>| {
        *detected.takes_classless.get_or_init(|| takes_classless(detected, control))
    };
    let takers: Vec<_> = controllers(cluster).filter(takes_it).collect();
    let has_classes = cluster.sure().iter().any(|inventory| !inventory.of_kind(Kind::IngressClass).is_empty());
    match cluster.declared(|has| has.ingress_classes.as_ref()) {
        _ if !takers.is_empty() => by_controllers(cluster, &takers),
        Some((classes, provenance)) if classes.is_empty() && !has_classes && controllers(cluster).next().is_none() => {
            as_declared(IngressFault::NoController, provenance)
        }
        None if !has_classes => Fact::Unknown(UNKNOWN),
        _ => Fact::likely(Err(IngressFault::NoDefaultClass), UNKNOWN),
    }
}

fn class_and_controllers<'a>(cluster: &Cluster<'a>, class: &str) -> (Option<&'a Resource>, Vec<Controller<'a>>) {
    let object = cluster.sure_object(Kind::IngressClass, class, None);
    let object = object.or_else(|| cluster.possible_object(Kind::IngressClass, class));
    let controller = object.map(|object| object.spec().get("controller").text());
    let serves = |(detected, control): &Controller<'_>| match &controller {
        Some(controller) => {
            control.controllers.iter().any(|pattern| wildcard_matches(pattern, controller))
                || detected.mentions(controller)
        }
        None => control.classes.iter().any(|own| own == class) || detected.mentions(class),
    };
    (object, controllers(cluster).filter(serves).collect())
}

/// The controllers for the class that an Ingress names. `None` if one that is unseen may serve it.
pub fn controllers_for<'a>(cluster: &Cluster<'a>, class: &str) -> Option<ImplicitProviders<'a>> {
    let declared = cluster.declared(|has| has.ingress_classes.as_deref());
    let is_declared = declared.map(|(classes, _)| classes.iter().any(|listed| listed == class));
    if is_declared == Some(true) || cluster.unread_may_hold(&CONTROLLER_WORDS) {
        return None;
    }
    let objects = class_and_controllers(cluster, class).1.into_iter().map(|(detected, _)| detected.workload());
    Some(ImplicitProviders {
        objects: objects.collect::<Option<_>>()?,
        doubt: is_declared.is_none().then_some(UNKNOWN),
    })
}

/// A class that is named by the old annotation needs no IngressClass object.
fn by_class<'a>(cluster: &Cluster<'a>, class: &str, needs_object: bool) -> IngressStatus<'a> {
    let declared = cluster.declared(|has| has.ingress_classes.as_deref());
    let listing = declared.filter(|(classes, _)| classes.iter().any(|listed| listed == class));
    let (object, serving) = class_and_controllers(cluster, class);
    let has_chart = serving.iter().any(|(detected, _)| detected.container().is_none());
    match (listing, declared) {
        (Some((_, provenance)), _) if provenance.is_configured() => Fact::Known(Ok(()), provenance),
        _ if object.is_none() && needs_object && cluster.snapshot_covers("IngressClass") && !has_chart => {
            Fact::Known(Err(IngressFault::NoSuchClass), Provenance::Snapshot)
        }
        (Some((_, provenance)), _) => Fact::Known(Ok(()), provenance),
        _ if !serving.is_empty() => by_controllers(cluster, &serving),
        _ if object.is_some() => Fact::likely(Ok(()), UNKNOWN),
        (_, Some((_, provenance))) => as_declared(IngressFault::NoController, provenance),
        (_, None) => Fact::Unknown(UNKNOWN),
    }
}

/// It gets no address only if no controller that may take it writes one, and one is sure to be there.
fn by_controllers<'a>(cluster: &Cluster<'a>, controllers: &[Controller<'a>]) -> IngressStatus<'a> {
    let mut fault = None;
    for (detected, control) in controllers {
        let Some(why) = why_not_published(cluster, detected, control) else { return Fact::likely(Ok(()), UNKNOWN) };
        if fault.is_none() && cluster.is_sure_of(detected) {
            fault = Some(IngressFault::NotPublished(&detected.addon.name, why));
        }
    }
    fault.map_or(Fact::likely(Ok(()), UNKNOWN), |fault| Fact::by_manifests(Err(fault)))
}

fn why_not_published<'a>(
    cluster: &Cluster<'a>,
    detected: &'a DetectedAddon,
    control: &'a IngressController,
) -> Option<NotPublished<'a>> {
    let DetectedBy::Container { workload, services, .. } = &detected.by else { return None };
    let container = detected.container()?;
    let flags = flags(container, control);
    let set = |names: &[String]| names.iter().find_map(|name| flags.get_key_value(name));
    if let Some((flag, (_, field))) = set(&control.status_flags).filter(|(_, (value, _))| value == "false") {
        return Some(NotPublished::TurnedOff { workload, flag: flag.clone(), field: *field });
    }
    if set(&control.address_flags).is_some() || container.get("envFrom").exists() {
        return None;
    }
    if let Some((_, (published, _))) = set(&control.service_flags) {
        let name = published.rsplit('/').next()?;
        let service = services
            .iter()
            .find(|service| *service.resource.name == *name && !service.resource.spec().get("externalIPs").exists())?;
        let (fault, provenance) =
            addresses::known_fault(cluster, Some(&service.resource), service.namespace.as_deref())?;
        return Some(NotPublished::ServiceWithoutAddress { service: &service.resource, fault, provenance });
    }
    let enabled = control.silent_with.as_ref()?;
    let (_, (_, field)) = flags.iter().find(|(name, _)| name.starts_with(enabled))?;
    Some(NotPublished::NothingToPublish { workload, field: *field, missing_flag: control.service_flags.first()? })
}
