//! Whether a LoadBalancer Service gets an address.

use std::sync::Arc;

use super::addons::DetectedAddon;
use super::inventory::Inventory;
use super::pools::Pool;
pub use super::pools::PoolMismatch;
use super::{Cluster, ImplicitProviders};
use crate::fact::{Fact, Provenance, Unknown};
use crate::knowledge::LoadBalancing;
use crate::manifest::{Kind, Resource};
use crate::text::wildcard_matches;
use crate::yaml::Node;

const PROVIDER_WORDS: [&str; 4] = ["Pool", "metallb", "kube-vip", "cloud-controller"];
/// Of the pools that do not serve a Service, so many are told.
const MAX_MISMATCHES: usize = 20;

#[derive(Clone)]
pub enum AddressFault<'a> {
    /// The cluster is declared to have none, and none is in sight.
    NoProvider,
    /// Nothing is said of the cluster, and none is in sight.
    NoProviderInSight,
    ProviderWithoutPool(&'a DetectedAddon),
    NoPoolServes(Vec<PoolMismatch<'a>>),
    UnclaimedClass(Node<'a>),
    PortTaken(Node<'a>),
}

type Address<'a> = Fact<'a, Result<(), AddressFault<'a>>>;

fn pools_in<'a>(cluster: &Cluster<'a>, inventories: [&'a Inventory; 2]) -> Vec<Pool<'a>> {
    let pool = |resource: &'a Resource| {
        Some(Pool { resource, row: cluster.settings.knowledge.pools().find(|row| *row.kind == *resource.group_kind)? })
    };
    inventories.into_iter().flat_map(|inventory| &inventory.pools).filter_map(|object| pool(&object.resource)).collect()
}

/// The add-ons that serve a Service without a class.
fn providers<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = (&'a Arc<DetectedAddon>, &'a LoadBalancing)> + use<'a> {
    let balancers =
        cluster.possible_addons().filter_map(|detected| Some((detected, detected.addon.load_balancer.as_ref()?)));
    balancers.filter(|(_, how)| !how.only_by_class)
}

/// `service` is `None` for one that a controller will make.
pub fn address_for<'a>(cluster: &Cluster<'a>, service: Option<&'a Resource>, namespace: Option<&str>) -> Address<'a> {
    if let Some(class) = service.map(|service| service.spec().get("loadBalancerClass"))
        && class.non_empty_str().is_some()
    {
        return address_by_class(cluster, class);
    }
    if let Some((true, provenance)) = cluster.configured(|has| has.load_balancer) {
        return Fact::Known(Ok(()), provenance);
    }
    let pools = pools_in(cluster, cluster.possible());
    let sure_pools = pools_in(cluster, [&cluster.config.inventory, cluster.same_cluster]);
    let serves = |pool: &Pool<'a>| pool.mismatch(service, namespace, cluster).is_none();
    let mismatches = |pools: &[Pool<'a>]| {
        let all = pools.iter().filter_map(|pool| pool.mismatch(service, namespace, cluster));
        Err(AddressFault::NoPoolServes(all.take(MAX_MISMATCHES).collect()))
    };
    if sure_pools.iter().any(serves)
        || providers(cluster).any(|(addon, how)| !how.needs_pool && cluster.is_sure_of(addon))
    {
        return Fact::by_manifests(Ok(()));
    }
    // An unrendered chart may bring its pool.
    let may_be_served = providers(cluster)
        .any(|(addon, how)| !how.needs_pool || (addon.container().is_none() && pools.is_empty()))
        || pools.iter().any(serves)
        || cluster.unread_may_hold(&PROVIDER_WORDS);
    match (cluster.declared(|has| has.load_balancer), providers(cluster).next()) {
        // Where ServiceLB stays on beside another provider, it serves what that one does not.
        (Some((true, provenance)), _) => {
            match service
                .filter(|_| pools.is_empty() && !may_be_served)
                .and_then(|service| taken_port(cluster, service))
            {
                Some(port) => Fact::Likely(Err(AddressFault::PortTaken(port)), provenance, Unknown::IngressController),
                None => Fact::Known(Ok(()), provenance),
            }
        }
        _ if may_be_served => Fact::likely(Ok(()), Unknown::LoadBalancer),
        (None, _) if service.is_some_and(|service| is_for_cloud(cluster, service)) => {
            Fact::likely(Ok(()), Unknown::LoadBalancer)
        }
        _ if !sure_pools.is_empty() => Fact::by_manifests(mismatches(&sure_pools)),
        (Some(_), _) if !pools.is_empty() => Fact::likely(mismatches(&pools), Unknown::AddressPool),
        (Some((_, provenance)), Some((addon, _))) => {
            Fact::Known(Err(AddressFault::ProviderWithoutPool(addon)), provenance)
        }
        (None, Some((addon, _))) if cluster.is_sure_of(addon) => {
            Fact::likely(Err(AddressFault::ProviderWithoutPool(addon)), Unknown::AddressPool)
        }
        (Some((_, provenance)), None) => Fact::Known(Err(AddressFault::NoProvider), provenance),
        (None, _) => Fact::likely(Err(AddressFault::NoProviderInSight), Unknown::LoadBalancer),
    }
}

/// Why a Service gets no address, if that is known.
pub fn known_fault<'a>(
    cluster: &Cluster<'a>,
    service: Option<&'a Resource>,
    namespace: Option<&str>,
) -> Option<(AddressFault<'a>, Provenance<'a>)> {
    match address_for(cluster, service, namespace) {
        Fact::Known(Err(fault), provenance) => Some((fault, provenance)),
        _ => None,
    }
}

fn is_for_cloud(cluster: &Cluster<'_>, service: &Resource) -> bool {
    service.annotations().entries().iter().any(|entry| cluster.settings.knowledge.is_cloud_annotation(&entry.name))
}

/// The pools and providers that can give a Service its address. `None` if something unseen may.
pub fn providers_for<'a>(
    cluster: &Cluster<'a>,
    service: &'a Resource,
    namespace: Option<&str>,
) -> Option<ImplicitProviders<'a>> {
    let declared = cluster.declared(|has| has.load_balancer).map(|(has, _)| has);
    if declared == Some(true)
        || service.spec().get("loadBalancerClass").exists()
        || cluster.unread_may_hold(&PROVIDER_WORDS)
    {
        return None;
    }
    let pools = pools_in(cluster, cluster.possible());
    let fitting = pools.iter().filter(|pool| pool.mismatch(Some(service), namespace, cluster).is_none());
    let workloads = providers(cluster).filter(|(_, how)| !how.needs_pool).map(|(addon, _)| addon.workload());
    let objects = fitting.map(|pool| Some(pool.resource)).chain(workloads).collect::<Option<_>>()?;
    Some(ImplicitProviders { objects, doubt: declared.is_none().then_some(Unknown::LoadBalancer) })
}

fn address_by_class<'a>(cluster: &Cluster<'a>, field: Node<'a>) -> Address<'a> {
    let class = field.text();
    let lists = |classes: &[String]| classes.iter().any(|pattern| wildcard_matches(pattern, &class));
    if let Some(((), provenance)) = cluster.declared(|has| lists(&has.load_balancer_classes).then_some(())) {
        return Fact::Known(Ok(()), provenance);
    }
    let claims = |name: &str, how: &LoadBalancing| lists(&how.classes) || class.contains(&name.to_lowercase());
    let pools = pools_in(cluster, cluster.possible());
    let mut with_pools =
        cluster.settings.knowledge.addons().filter(|addon| pools.iter().any(|pool| pool.row.addon == addon.name));
    let is_claimed_by = |detected: &Arc<DetectedAddon>| {
        let how = detected.addon.load_balancer.as_ref();
        how.is_some_and(|how| claims(&detected.addon.name, how) || detected.mentions(&class))
    };
    let may_be_claimed = with_pools
        .any(|addon| addon.load_balancer.as_ref().is_some_and(|how| claims(&addon.name, how)))
        || cluster.possible_addons().any(is_claimed_by)
        || cluster.unread_may_hold(&[&class]);
    let unknown = Unknown::LoadBalancerClass(class.as_ref().into());
    match cluster.declared(|has| has.load_balancer) {
        _ if may_be_claimed => Fact::likely(Ok(()), unknown),
        Some((_, provenance)) => Fact::Likely(Err(AddressFault::UnclaimedClass(field)), provenance, unknown),
        None => Fact::Unknown(unknown),
    }
}

/// k3s's ServiceLB needs each port free on a node, and its own Traefik holds two everywhere.
fn taken_port<'a>(cluster: &Cluster<'a>, service: &'a Resource) -> Option<Node<'a>> {
    let preset = cluster.preset()?;
    let bundled = preset.has.default_ingress_class.as_ref()?;
    let is_left_out =
        cluster.configured(|has| has.ingress_classes.as_ref()).is_some_and(|(classes, _)| !classes.contains(bundled));
    let is_not_listed =
        cluster.snapshot_covers("IngressClass") && cluster.sure_object(Kind::IngressClass, bundled, None).is_none();
    // Whoever installs their own Traefik has turned the bundled one off, since the two would clash.
    let mut controllers = cluster.possible_addons().filter_map(|detected| detected.addon.ingress.as_ref());
    if is_left_out || is_not_listed || controllers.any(|controller| controller.classes.contains(bundled)) {
        return None;
    }
    let ports = service.spec().get("ports").items().filter(|port| !port.get("protocol").is("UDP"));
    ports.map(|port| port.get("port")).find(|port| port.int().is_some_and(|port| preset.taken_ports.contains(&port)))
}
