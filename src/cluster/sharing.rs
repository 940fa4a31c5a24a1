//! Works out which applications share a cluster, and pools what they give it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::config::ClusterConfig;
use super::installation::Installation;
use super::inventory::Inventory;
use super::others::{ClusterId, OtherApplications};
use super::{Cluster, argo_version};
use crate::config::Settings;
use crate::fleet::{Destination, Fleet};
use crate::knowledge::{ArgoVersion, KubeVersion};

/// Narrows down which ids may stand for one cluster, so that not each is compared with each.
#[derive(Default)]
struct Neighbours<'a> {
    by_destination: FxHashMap<&'a str, Vec<usize>>,
    /// Those with a name, and those with a URL. One of either may be the same cluster as one of the other.
    by_form: [Vec<usize>; 2],
    undiscovered: Vec<usize>,
    count: usize,
}

fn form(key: &Destination) -> usize {
    usize::from(key.destination.contains("://"))
}

impl<'a> Neighbours<'a> {
    fn add(&mut self, id: &ClusterId<'a>) {
        if let ClusterId::Discovered(key) = id {
            self.by_destination.entry(&key.destination).or_default().push(self.count);
            self.by_form[form(key)].push(self.count);
        } else {
            self.undiscovered.push(self.count);
        }
        self.count += 1;
    }

    /// Their positions, in the order in which they were added.
    fn of(&self, id: &ClusterId<'_>) -> Vec<usize> {
        let ClusterId::Discovered(key) = id else { return (0..self.count).collect() };
        let alike = self.by_destination.get(key.destination.as_str()).map_or(&[][..], Vec::as_slice);
        let mut positions = [alike, &self.by_form[1 - form(key)], &self.undiscovered].concat();
        positions.sort_unstable();
        positions
    }
}

struct SharedInventory {
    same_cluster: Inventory,
    /// `None` where that is every application.
    maybe_same_cluster: Option<Inventory>,
}

pub struct Clusters<'a> {
    settings: &'a Settings,
    pub argo_cd: Installation<'a>,
    pub argo_version: Option<ArgoVersion>,
    kube_version: Option<KubeVersion>,
    inventories: &'a [Arc<Inventory>],
    others: OtherApplications<'a>,
    shared: BTreeMap<ClusterId<'a>, SharedInventory>,
    all_apps: Inventory,
    config: ClusterConfig,
    config_by_cluster: Vec<ClusterConfig>,
}

impl<'a> Clusters<'a> {
    pub fn new(
        fleet: &'a Fleet,
        inventories: &'a [Arc<Inventory>],
        (others, argo_cd): (OtherApplications<'a>, Installation<'a>),
        settings: &'a Settings,
    ) -> Self {
        let undeployed = Inventory::of_undeployed(&fleet.undeployed, &settings.knowledge);
        let mut by_id: BTreeMap<ClusterId<'a>, Vec<&Inventory>> = BTreeMap::new();
        by_id.extend((!fleet.undeployed.is_empty()).then(|| (ClusterId::Unsure, vec![&undeployed])));
        (others.ids.iter())
            .zip(inventories)
            .for_each(|(id, inventories)| by_id.entry(id.clone()).or_default().push(inventories));
        let (listed, mut neighbours) = (Vec::from_iter(&by_id), Neighbours::default());
        by_id.keys().for_each(|id| neighbours.add(id));
        let pool = |(id, own): (&ClusterId<'a>, &Vec<&Inventory>)| {
            let same_cluster = neighbours.of(id).into_iter().map(|position| listed[position]);
            let sharing: Vec<_> =
                same_cluster.filter(|(other, _)| id.may_share(other)).map(|(_, inventories)| inventories).collect();
            let maybe_same_cluster =
                (sharing.len() < by_id.len()).then(|| Inventory::merged(sharing.into_iter().flatten().copied()));
            (id.clone(), SharedInventory { same_cluster: Inventory::merged(own.iter().copied()), maybe_same_cluster })
        };
        let all_apps = Inventory::merged(inventories.iter().map(AsRef::as_ref).chain([&undeployed]));
        Self {
            settings,
            argo_cd,
            argo_version: settings.argocd_version.or_else(|| argo_version::installed(fleet)),
            kube_version: settings.stated_kube_version().or_else(|| fleet.given.kube_version()),
            inventories,
            shared: by_id.par_iter().filter(|(id, _)| **id != ClusterId::Unsure).map(pool).collect(),
            others,
            all_apps,
            config: ClusterConfig::new(settings, None, &fleet.given),
            config_by_cluster: settings
                .clusters
                .iter()
                .zip(&fleet.given_by_cluster)
                .map(|(cluster, given)| ClusterConfig::new(settings, Some(&cluster.facts), given))
                .collect(),
        }
    }

    pub fn of(&self, index: usize) -> Cluster<'_> {
        let (id, own) = (&self.others.ids[index], &*self.inventories[index]);
        let shared = self.shared.get(id);
        Cluster {
            settings: self.settings,
            argo_cd: &self.argo_cd,
            argo_version: self.argo_version,
            kube_version: self.kube_version,
            config: match id {
                ClusterId::Stated(cluster) => self.config_by_cluster.get(*cluster).unwrap_or(&self.config),
                _ => &self.config,
            },
            this_app: own,
            same_cluster: shared.map_or(own, |shared| &shared.same_cluster),
            maybe_same_cluster: shared.and_then(|shared| shared.maybe_same_cluster.as_ref()).unwrap_or(&self.all_apps),
            all_apps: &self.all_apps,
            others: &self.others,
            index,
        }
    }

    pub fn assumptions(&self) -> Vec<(String, Vec<String>)> {
        let source = if self.argo_version == self.settings.argocd_version { "" } else { " (by the manifests)" };
        let general = std::iter::once(format!("Argo CD {}{source}", self.argo_version.unwrap_or_default()))
            .chain(self.config.summary())
            .collect();
        let named = self
            .settings
            .clusters
            .iter()
            .zip(&self.config_by_cluster)
            .map(|(cluster, config)| (cluster.name.clone(), config.summary()));
        std::iter::once((String::new(), general)).chain(named).collect()
    }
}
