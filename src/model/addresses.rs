//! Whether a LoadBalancer Service gets an address.

use super::evidence::Evidence;
use super::pools::Pool;
use super::servers::Servers;
use super::{Cluster, Provenance};
use crate::knowledge::LoadBalancing;
use crate::manifest::{Kind, Label, Resource};
use crate::text::{self, wildcard_matches};
use crate::yaml::Node;

const PROVIDER_WORDS: [&str; 4] = ["Pool", "metallb", "kube-vip", "cloud-controller"];

pub enum Address<'a> {
    Assigned,
    /// The cluster is declared to have no provider, and none is in sight.
    NoProvider(Provenance),
    /// A provider is in sight, and no pool that it has serves the Service.
    NoPool {
        certain: bool,
        reason: String,
        labels: Vec<Label>,
        field: Option<Node<'a>>,
    },
    UnclaimedClass(Node<'a>, Provenance),
    PortTaken(Node<'a>, Provenance),
    Unknown,
}

impl Address<'_> {
    /// Why there will be no address, if that is certain.
    pub fn certain_lack(&self) -> Option<String> {
        match self {
            Self::NoProvider(provenance) => {
                Some(format!("{} says that nothing in the cluster gives out addresses", provenance.source))
            }
            Self::NoPool { certain: true, reason, .. } => Some(reason.clone()),
            _ => None,
        }
    }
}

impl<'a> Cluster<'a> {
    fn pools_in(&self, evidence: [&'a Evidence; 2]) -> Vec<Pool<'a>> {
        let pool = |resource: &'a Resource| {
            Some(Pool { resource, row: self.settings.knowledge.pools().find(|row| *row.kind == *resource.group_kind)? })
        };
        evidence.into_iter().flat_map(|evidence| &evidence.pools).filter_map(|seen| pool(&seen.resource)).collect()
    }

    /// `service` is `None` for one that a controller will make.
    pub fn address_for(&self, service: Option<&'a Resource>, namespace: Option<&str>) -> Address<'a> {
        let declared = self.declared(|has| has.load_balancer);
        if let Some(class) = service
            .map(|service| service.spec().get("loadBalancerClass"))
            .filter(|class| class.non_empty_str().is_some())
        {
            return match (self.claims_class(&class.text()), declared) {
                (false, Some((_, provenance))) => Address::UnclaimedClass(class, provenance),
                _ => Address::Assigned,
            };
        }
        let providers = || {
            self.possible_addons()
                .filter_map(|installed| Some((installed, installed.addon.load_balancer.as_ref()?)))
                .filter(|(_, how)| !how.only_by_class)
        };
        let pools = self.pools_in(self.possible());
        let is_served = self.stated(|has| has.load_balancer).is_some_and(|(has, _)| has)
            || providers()
                .any(|(installed, how)| !how.needs_pool || (installed.container().is_none() && pools.is_empty()))
            || pools.iter().any(|pool| pool.misfit(service, namespace, self).is_none())
            || self.unread_may_hold(&PROVIDER_WORDS);
        let is_for_cloud = || {
            service.is_some_and(|service| {
                service
                    .annotations()
                    .entries()
                    .iter()
                    .any(|entry| self.settings.knowledge.is_cloud_annotation(&entry.name))
            })
        };
        let sure_pools = self.pools_in([self.sure()[0], self.near]);
        match declared {
            _ if is_served => Address::Assigned,
            // Where ServiceLB stays on beside another provider, it serves what that one does not.
            Some((true, provenance)) => service
                .filter(|_| pools.is_empty())
                .and_then(|service| self.taken_port(service))
                .map_or(Address::Assigned, |port| Address::PortTaken(port, provenance)),
            None if is_for_cloud() => Address::Assigned,
            _ if !sure_pools.is_empty() => self.misfits(&sure_pools, service, namespace, true),
            Some(_) if !pools.is_empty() => self.misfits(&pools, service, namespace, false),
            _ => match (providers().next(), declared) {
                (Some((installed, _)), declared)
                    if declared.is_some() || self.sure_addons().any(|sure| std::sync::Arc::ptr_eq(sure, installed)) =>
                {
                    let name = &installed.addon.name;
                    let label = Label { message: format!("{name} runs here"), ..installed.label.clone() };
                    Address::NoPool {
                        certain: declared.is_some(),
                        reason: format!("{name} has no address pool in sight"),
                        labels: vec![label],
                        field: None,
                    }
                }
                (_, Some((_, provenance))) => Address::NoProvider(provenance),
                (_, None) => Address::Unknown,
            },
        }
    }

    /// The pools and providers that can give a Service its address. `None` if something unseen may.
    pub(super) fn address_servers(&self, service: &'a Resource, namespace: Option<&str>) -> Option<Servers<'a>> {
        let declared = self.declared(|has| has.load_balancer).map(|(has, _)| has);
        if declared == Some(true)
            || service.spec().get("loadBalancerClass").exists()
            || self.unread_may_hold(&PROVIDER_WORDS)
        {
            return None;
        }
        let pools = self.pools_in(self.possible());
        let fitting = pools.iter().filter(|pool| pool.misfit(Some(service), namespace, self).is_none());
        let providers = self.possible_addons().filter(|installed| {
            installed.addon.load_balancer.as_ref().is_some_and(|how| !how.needs_pool && !how.only_by_class)
        });
        let objects = fitting.map(|pool| Some(pool.resource)).chain(providers.map(|installed| installed.workload()));
        Some(Servers { objects: objects.collect::<Option<_>>()?, are_all: declared.is_some() })
    }

    fn misfits(
        &self,
        pools: &[Pool<'a>],
        service: Option<&'a Resource>,
        namespace: Option<&str>,
        certain: bool,
    ) -> Address<'a> {
        let misfits: Vec<_> = pools
            .iter()
            .filter_map(|pool| Some((pool.resource, pool.misfit(service, namespace, self)?)))
            .take(20)
            .collect();
        Address::NoPool {
            certain,
            reason: text::list(misfits.iter().map(|(pool, misfit)| format!("{pool} {}", misfit.reason)), 3),
            labels: misfits
                .iter()
                .take(3)
                .map(|(pool, misfit)| pool.label(misfit.pool_field, format!("this pool {}", misfit.reason)))
                .collect(),
            field: misfits.iter().find_map(|(_, misfit)| misfit.service_field),
        }
    }

    fn claims_class(&self, class: &str) -> bool {
        let lists = |classes: &[String]| classes.iter().any(|pattern| wildcard_matches(pattern, class));
        let claims = |name: &str, how: &LoadBalancing| lists(&how.classes) || class.contains(&name.to_lowercase());
        let pools = self.pools_in(self.possible());
        let mut with_pools =
            self.settings.knowledge.addons().filter(|addon| pools.iter().any(|pool| pool.row.addon == addon.name));
        self.declared(|has| lists(&has.load_balancer_classes).then_some(())).is_some()
            || with_pools.any(|addon| addon.load_balancer.as_ref().is_some_and(|how| claims(&addon.name, how)))
            || self.possible_addons().any(|installed| {
                installed
                    .addon
                    .load_balancer
                    .as_ref()
                    .is_some_and(|how| claims(&installed.addon.name, how) || installed.mentions(class))
            })
            || self.unread_may_hold(&[class])
    }

    /// k3s's ServiceLB needs each port free on a node, and its own Traefik holds two everywhere.
    fn taken_port(&self, service: &'a Resource) -> Option<Node<'a>> {
        let preset = self.preset()?;
        let bundled = preset.has.default_ingress_class.as_deref()?;
        let is_off = self.stated(|has| has.ingress_classes.as_ref()).is_some_and(|(classes, _)| !classes.iter().any(|class| class == bundled))
            || (self.knows_all(Kind::IngressClass) && self.sure_object("IngressClass", bundled, None).is_none())
            // Whoever installs their own Traefik has turned the bundled one off, since the two would clash.
            || self.possible_addons().any(|installed| installed.addon.ingress.as_ref().is_some_and(|ingress| ingress.classes.iter().any(|class| class == bundled)));
        let mut ports = service
            .spec()
            .get("ports")
            .items()
            .filter(|port| !port.get("protocol").is("UDP"))
            .map(|port| port.get("port"));
        ports.find(|port| !is_off && port.int().is_some_and(|number| preset.taken_ports.contains(&number)))
    }
}
