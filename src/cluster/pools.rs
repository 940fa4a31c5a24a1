//! Whether an address pool can serve a Service.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Cluster;
use crate::knowledge::PoolKind;
use crate::manifest::selector::{self, Selector};
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

pub struct Pool<'a> {
    pub resource: &'a Resource,
    pub row: &'a PoolKind,
}

/// Why a pool does not serve a Service.
#[derive(Clone)]
pub struct PoolMismatch<'a> {
    pub pool: &'a Resource,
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
    pub fn mismatch(
        &self,
        service: Option<&'a Resource>,
        namespace: Option<&str>,
        cluster: &Cluster<'_>,
    ) -> Option<PoolMismatch<'a>> {
        if let Some(switch) = self.select(&self.row.disabled).into_iter().find(|switch| switch.is_true()) {
            return Some(self.because("is disabled".to_owned(), switch, None));
        }
        let service = service?;
        self.refuses_request(service)
            .or_else(|| self.refuses_namespace(namespace?, cluster))
            .or_else(|| self.refuses_labels(service, namespace))
    }

    fn because(&self, reason: String, pool_field: Node<'a>, service_field: Option<Node<'a>>) -> PoolMismatch<'a> {
        PoolMismatch { pool: self.resource, reason, pool_field, service_field }
    }

    fn refuses_request(&self, service: &'a Resource) -> Option<PoolMismatch<'a>> {
        let annotated = |keys: &[String]| keys.iter().find_map(|key| service.annotation(key).existing());
        let wanted_pool = annotated(&self.row.pool_annotations);
        let wanted_addresses =
            annotated(&self.row.address_annotations).or(service.spec().get("loadBalancerIP").existing());
        if let Some(wanted) = wanted_pool.filter(|wanted| wanted.text() != *self.resource.name) {
            let reason = format!("is not the pool `{}`", wanted.text());
            return Some(self.because(reason, self.resource.name_node(), Some(wanted)));
        }
        let blocks: Vec<Node<'a>> =
            self.row.addresses.iter().flat_map(|path| self.resource.root().select(path)).collect();
        let written = wanted_addresses.map(Node::text).unwrap_or_default();
        let addresses: Vec<IpAddr> = written.split(',').filter_map(|text| text.trim().parse().ok()).collect();
        // Of a dual-stack pair, each address may come from another pool.
        let holds = |block: &Node<'_>| {
            range(*block).is_none_or(|(first, last)| addresses.iter().any(|address| (first..=last).contains(address)))
        };
        if let Some(address) = addresses.first().filter(|_| !blocks.iter().any(holds)) {
            let field = blocks.first().copied().unwrap_or(self.resource.name_node());
            return Some(self.because(format!("does not hold {address}"), field, wanted_addresses));
        }
        let is_asked_for = wanted_pool.is_some() || wanted_addresses.is_some();
        let switch = self.select(&self.row.automatic).into_iter().find(|switch| switch.bool() == Some(false))?;
        (!is_asked_for).then(|| self.because("serves only Services that ask for it".to_owned(), switch, None))
    }

    fn refuses_namespace(&self, name: &str, cluster: &Cluster<'_>) -> Option<PoolMismatch<'a>> {
        let (listed, selectors) = (self.select(&self.row.namespaces), self.select(&self.row.namespace_selectors));
        let first = *listed.first().or(selectors.first())?;
        let labels = cluster.sure_object(Kind::Namespace, name, None).map(selector::namespace_labels);
        let selects = |field: &Node<'_>| labels.as_ref().is_none_or(|labels| Selector::new(*field).matches(labels));
        let is_served = listed.iter().any(|listed| listed.is(name)) || selectors.iter().any(selects);
        (!is_served).then(|| self.because(format!("does not serve the namespace `{name}`"), first, None))
    }

    fn refuses_labels(&self, service: &Resource, namespace: Option<&str>) -> Option<PoolMismatch<'a>> {
        let selectors = self.select(&self.row.service_selectors);
        let first = *selectors.first()?;
        let mut labels = selector::labels(service.labels());
        labels.extend(self.row.name_label.clone().zip(Some(service.name.to_string())));
        labels.extend(self.row.namespace_label.clone().zip(namespace.map(str::to_owned)));
        let unknown_label = self.row.namespace_label.as_ref().filter(|_| namespace.is_none());
        let may_select = |field: &Node<'_>| {
            unknown_label.is_some_and(|label| field.to_json().to_string().contains(label))
                || Selector::new(*field).matches(&labels)
        };
        (!selectors.iter().any(may_select))
            .then(|| self.because("does not select this Service".to_owned(), first, None))
    }
}
