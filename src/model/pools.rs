//! Whether an address pool can serve a Service.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Cluster;
use crate::knowledge::PoolKind;
use crate::manifest::Resource;
use crate::manifest::selector::{self, Selector};
use crate::yaml::Node;

pub struct Pool<'a> {
    pub resource: &'a Resource,
    pub row: &'a PoolKind,
}

/// Why a pool does not serve: the words, the pool's field, and the Service's.
pub struct Misfit<'a> {
    pub reason: String,
    pub pool_field: Node<'a>,
    pub service_field: Option<Node<'a>>,
}

/// `None` for what is no range, such as a placeholder.
fn range(block: Node<'_>) -> Option<(IpAddr, IpAddr)> {
    let address = |text: &str| text.trim().parse::<IpAddr>().ok();
    if let Some(start) = block.get("start").non_empty_str() {
        return address(&start).zip(address(&block.get("stop").or(block.get("start")).text()));
    }
    let text = block.get("cidr").or(block).text();
    match text.split_once('-') {
        Some((first, last)) => address(first).zip(address(last)),
        None => text.trim().parse::<IpNet>().ok().map(|net| (net.network(), net.broadcast())),
    }
}

impl<'a> Pool<'a> {
    fn select(&self, path: &Option<String>) -> Vec<Node<'a>> {
        path.as_ref().map(|path| self.resource.root().select(path)).unwrap_or_default()
    }

    /// `service` is `None` for one that a controller will make, of which nothing is known.
    pub fn misfit(
        &self,
        service: Option<&'a Resource>,
        namespace: Option<&str>,
        cluster: &Cluster<'_>,
    ) -> Option<Misfit<'a>> {
        let misfit = |reason: String, pool_field: Node<'a>, service_field: Option<Node<'a>>| {
            Some(Misfit { reason, pool_field, service_field })
        };
        if let Some(switch) = self.select(&self.row.disabled).into_iter().find(|switch| switch.is_true()) {
            return misfit("is disabled".to_owned(), switch, None);
        }
        let service = service?;
        let annotated = |keys: &[String]| keys.iter().find_map(|key| service.annotation(key).existing());
        let (wanted_pool, wanted_addresses) = (
            annotated(&self.row.pool_annotations),
            annotated(&self.row.address_annotations).or(service.spec().get("loadBalancerIP").existing()),
        );
        if let Some(wanted) = wanted_pool.filter(|wanted| wanted.text() != *self.resource.name) {
            return misfit(format!("is not the pool `{}`", wanted.text()), self.resource.name_node(), Some(wanted));
        }
        let blocks: Vec<Node<'a>> =
            self.row.addresses.iter().flat_map(|path| self.resource.root().select(path)).collect();
        let addresses: Vec<IpAddr> = wanted_addresses
            .iter()
            .flat_map(|field| field.text().split(',').filter_map(|text| text.trim().parse().ok()).collect::<Vec<_>>())
            .collect();
        // Of a dual-stack pair, each address may come from another pool.
        let holds = |block: &Node<'_>| {
            range(*block).is_none_or(|(first, last)| addresses.iter().any(|address| (first..=last).contains(address)))
        };
        if let (Some(address), false) = (addresses.first(), blocks.iter().any(holds)) {
            return misfit(
                format!("does not hold {address}"),
                blocks.first().copied().unwrap_or(self.resource.name_node()),
                wanted_addresses,
            );
        }
        let is_asked_for = wanted_pool.is_some() || wanted_addresses.is_some();
        if let Some(switch) =
            self.select(&self.row.automatic).into_iter().find(|switch| switch.bool() == Some(false) && !is_asked_for)
        {
            return misfit("serves only Services that ask for it".to_owned(), switch, None);
        }
        let namespaces = self.select(&self.row.namespaces);
        let namespace_selectors = self.select(&self.row.namespace_selectors);
        if let (Some(name), Some(first)) = (namespace, namespaces.first().or(namespace_selectors.first())) {
            let labels = cluster.sure_object("Namespace", name, None).map(super::selection::namespace_labels);
            let selects =
                |selector: &Node<'_>| labels.as_ref().is_none_or(|labels| Selector::new(*selector).matches(labels));
            if !namespaces.iter().any(|listed| listed.is(name)) && !namespace_selectors.iter().any(selects) {
                return misfit(format!("does not serve the namespace `{name}`"), *first, None);
            }
        }
        let mut labels = selector::labels(service.labels());
        labels.extend(self.row.name_label.clone().zip(Some(service.name.to_string())));
        labels.extend(self.row.namespace_label.clone().zip(namespace.map(str::to_owned)));
        let asks_unknown_namespace = |selector: &Node<'_>| {
            namespace.is_none()
                && self.row.namespace_label.as_ref().is_some_and(|label| selector.to_json().to_string().contains(label))
        };
        let selectors = self.select(&self.row.service_selectors);
        let selects = selectors
            .iter()
            .any(|selector| asks_unknown_namespace(selector) || Selector::new(*selector).matches(&labels));
        misfit("does not select this Service".to_owned(), *selectors.first().filter(|_| !selects)?, None)
    }
}
