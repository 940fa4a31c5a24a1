//! Whether a controller takes an Ingress and writes an address into it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::installed::{Installed, Sign};
use super::servers::Servers;
use super::{Cluster, Provenance};
use crate::knowledge::IngressController;
use crate::manifest::pod::command_words;
use crate::manifest::{Kind, Label, Resource};
use crate::text::{self, wildcard_matches};
use crate::yaml::Node;

const CONTROLLER_WORDS: [&str; 3] = ["IngressClass", "ingress-controller", "traefik"];

type Controller<'a> = (&'a Arc<Installed>, &'a IngressController);

pub enum Publication {
    Published,
    /// A snapshot lacks the class.
    NoSuchClass,
    /// The controller is in sight and writes no address, for this reason.
    Silent {
        controller: String,
        reason: String,
        help: String,
        label: Label,
    },
    NoDefaultClass,
    NoController(Provenance),
    Unknown,
}

pub fn class_field(ingress: &Resource) -> Node<'_> {
    ingress.spec().get("ingressClassName").or(ingress.annotation("kubernetes.io/ingress.class"))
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

fn takes_classless(installed: &Installed, control: &IngressController) -> bool {
    // An unrendered chart may make its class the default.
    installed.container().is_none_or(|container| {
        let flags = flags(container, control);
        control
            .classless_flags
            .iter()
            .any(|flag| flags.iter().any(|(name, (value, _))| name.starts_with(flag) && value != "false"))
    })
}

impl<'a> Cluster<'a> {
    pub fn publication_for(&self, ingress: &Resource) -> Publication {
        let field = class_field(ingress);
        let is_default = |class: &&Resource| class.annotation("ingressclass.kubernetes.io/is-default-class").is("true");
        let default_class = || {
            self.possible_of_kind(Kind::IngressClass)
                .map(|seen| &*seen.resource)
                .find(is_default)
                .map(|class| class.name.to_string())
        };
        let stated_default = self.stated(|has| has.default_ingress_class.clone()).map(|(class, _)| class);
        if self.unread_may_hold(&CONTROLLER_WORDS) || (!field.exists() && stated_default.is_some()) {
            return Publication::Published;
        }
        match field.non_empty_str().map(Into::into).or_else(default_class) {
            Some(class) if text::is_placeholder(&class) => Publication::Unknown,
            Some(class) => self.publication_by_class(&class, ingress.spec().get("ingressClassName").exists()),
            None => self.publication_without_class(),
        }
    }

    fn controllers(&self) -> impl Iterator<Item = Controller<'a>> + use<'a> {
        self.possible_addons().filter_map(|installed| Some((installed, installed.addon.ingress.as_ref()?)))
    }

    fn publication_without_class(&self) -> Publication {
        // GKE's controller needs no IngressClass, so a snapshot without one does not speak against it.
        if self.by_preset(|has| has.default_ingress_class.as_ref()).is_some()
            && self.stated(|has| has.ingress_classes.as_ref()).is_none()
        {
            return Publication::Published;
        }
        let takers: Vec<_> = self
            .controllers()
            .filter(|(installed, control)| {
                *installed.takes_classless.get_or_init(|| takes_classless(installed, control))
            })
            .collect();
        let has_classes = self.sure().iter().any(|evidence| !evidence.of_kind(Kind::IngressClass).is_empty());
        match self.declared(|has| has.ingress_classes.as_ref()) {
            _ if !takers.is_empty() => self.publication_by(&takers),
            Some((classes, provenance))
                if classes.is_empty() && !has_classes && self.controllers().next().is_none() =>
            {
                Publication::NoController(provenance)
            }
            Some(_) => Publication::NoDefaultClass,
            None if has_classes => Publication::NoDefaultClass,
            None => Publication::Unknown,
        }
    }

    fn class_and_controllers(&self, class: &str) -> (Option<&'a Resource>, Vec<Controller<'a>>) {
        let object = self
            .sure_object("IngressClass", class, None)
            .or_else(|| Some(&self.possible_objects("IngressClass", class).next()?.resource));
        let controller = object.map(|object| object.spec().get("controller").text());
        let serves = |(installed, control): &Controller<'_>| match &controller {
            Some(controller) => {
                control.controllers.iter().any(|pattern| wildcard_matches(pattern, controller))
                    || installed.mentions(controller)
            }
            None => control.classes.iter().any(|own| own == class) || installed.mentions(class),
        };
        (object, self.controllers().filter(serves).collect())
    }

    /// The controllers for the class that an Ingress names. `None` if one that is unseen may serve it.
    pub(super) fn ingress_servers(&self, ingress: &Resource) -> Option<Servers<'a>> {
        let class = class_field(ingress).non_empty_str()?;
        let is_declared = self
            .declared(|has| has.ingress_classes.as_deref())
            .map(|(classes, _)| classes.iter().any(|listed| *listed == class));
        if is_declared == Some(true)
            || self.has_already("IngressClass", &class, None)
            || self.unread_may_hold(&CONTROLLER_WORDS)
        {
            return None;
        }
        let objects = self.class_and_controllers(&class).1.into_iter().map(|(installed, _)| installed.workload());
        Some(Servers { objects: objects.collect::<Option<_>>()?, are_all: is_declared.is_some() })
    }

    /// A class that is named by the old annotation needs no IngressClass object.
    fn publication_by_class(&self, class: &str, needs_object: bool) -> Publication {
        let lists = |classes: &[String]| classes.iter().any(|listed| listed == class);
        if self.stated(|has| has.ingress_classes.as_deref()).is_some_and(|(classes, _)| lists(classes)) {
            return Publication::Published;
        }
        let (object, serving) = self.class_and_controllers(class);
        let has_chart = serving.iter().any(|(installed, _)| installed.container().is_none());
        if object.is_none() && needs_object && self.knows_all(Kind::IngressClass) && !has_chart {
            return Publication::NoSuchClass;
        }
        let declared = self.declared(|has| has.ingress_classes.as_deref());
        match declared {
            Some((classes, _)) if lists(classes) => Publication::Published,
            _ if !serving.is_empty() => self.publication_by(&serving),
            _ if object.is_some() => Publication::Published,
            Some((_, provenance)) => Publication::NoController(provenance),
            None => Publication::Unknown,
        }
    }

    /// Silent only if every controller that may take the Ingress is, and one is sure to be there.
    fn publication_by(&self, controllers: &[Controller<'a>]) -> Publication {
        let silences: Option<Vec<_>> = controllers
            .iter()
            .map(|(installed, control)| Some((*installed, self.silence(installed, control)?)))
            .collect();
        let sure = silences
            .into_iter()
            .flatten()
            .find(|(installed, _)| self.sure_addons().any(|sure| Arc::ptr_eq(sure, installed)));
        sure.map_or(Publication::Published, |(_, silence)| silence)
    }

    fn silence(&self, installed: &'a Installed, control: &IngressController) -> Option<Publication> {
        let (container, Sign::Container { workload, services, .. }) = (installed.container()?, &installed.sign) else {
            return None;
        };
        let flags = flags(container, control);
        let set = |names: &[String]| names.iter().find_map(|name| flags.get_key_value(name));
        let silent = |reason: String, help: String, label: Label| {
            Some(Publication::Silent { controller: installed.addon.name.clone(), reason, help, label })
        };
        if let Some((name, (_, word))) = set(&control.status_flags).filter(|(_, (value, _))| value == "false") {
            return silent(
                format!("runs with `{name}` off"),
                format!("Turn `{name}` on."),
                workload.label(*word, "this stops it from writing addresses"),
            );
        }
        if set(&control.address_flags).is_some() || container.get("envFrom").exists() {
            return None;
        }
        if let Some((_, (published, _))) = set(&control.service_flags) {
            let name = published.rsplit('/').next()?;
            let service = services.iter().find(|service| {
                *service.resource.name == *name && !service.resource.spec().get("externalIPs").exists()
            })?;
            let lack = self.address_for(Some(&service.resource), service.namespace.as_deref()).certain_lack()?;
            let label = service.resource.label(service.resource.spec().get("type"), "this Service gets no address");
            return silent(
                format!("copies the address of {}, which gets none: {lack}", service.resource),
                format!("Give {} an address.", service.resource),
                label,
            );
        }
        let enabled = control.silent_with.as_ref()?;
        let (_, (_, word)) = flags.iter().find(|(name, _)| name.starts_with(enabled))?;
        let help = format!("Start it with `--{}=<namespace>/<service>`.", control.service_flags.first()?);
        silent(
            "is told no address to publish".to_owned(),
            help,
            workload.label(*word, "it takes Ingresses, but has no address for them"),
        )
    }
}
