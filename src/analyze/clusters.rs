//! Works out which applications share a cluster, and pools what they give it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Fleet;
use crate::config::Settings;
use crate::fleet::{Application, Destination, Grouping};
use crate::model::{Cluster, Declared, Evidence, Existing};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Membership<'a> {
    /// An entry of the settings' `clusters`.
    Stated(usize),
    Discovered(&'a Destination),
    Unsure,
}

impl Membership<'_> {
    fn may_share(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stated(one), Self::Stated(other)) => one == other,
            (Self::Discovered(one), Self::Discovered(other)) => one.may_be(other),
            _ => true,
        }
    }
}

/// Narrows down which memberships may share a cluster, so that not each is compared with each.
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
    fn add(&mut self, membership: &Membership<'a>) {
        if let Membership::Discovered(key) = membership {
            self.by_destination.entry(&key.destination).or_default().push(self.count);
            self.by_form[form(key)].push(self.count);
        } else {
            self.undiscovered.push(self.count);
        }
        self.count += 1;
    }

    /// Their positions, in the order in which they were added.
    fn of(&self, membership: &Membership<'_>) -> Vec<usize> {
        let Membership::Discovered(key) = membership else { return (0..self.count).collect() };
        let alike = self.by_destination.get(key.destination.as_str()).map_or(&[][..], Vec::as_slice);
        let mut positions = [alike, &self.by_form[1 - form(key)], &self.undiscovered].concat();
        positions.sort_unstable();
        positions
    }
}

struct Pooled {
    near: Evidence,
    /// `None` where that is every application.
    far: Option<Evidence>,
}

pub(super) struct Clusters<'a> {
    settings: &'a Settings,
    evidence: &'a [Arc<Evidence>],
    memberships: Vec<Membership<'a>>,
    pooled: BTreeMap<Membership<'a>, Pooled>,
    anywhere: Evidence,
    declared: Declared,
    declared_by_cluster: Vec<Declared>,
}

impl<'a> Clusters<'a> {
    pub fn new(input: &'a Fleet, evidence: &'a [Arc<Evidence>], settings: &'a Settings) -> Self {
        let membership = |application: &'a Application| {
            let destination = application.cluster.as_ref().map(|key| key.destination.as_str());
            let stated = settings
                .cluster_of(&application.name, &application.path, destination)
                .filter(|_| application.grouping != Grouping::Loose);
            stated
                .map(Membership::Stated)
                .or(application.cluster.as_ref().map(Membership::Discovered))
                .unwrap_or(Membership::Unsure)
        };
        let memberships: Vec<Membership<'a>> = input.applications.iter().map(membership).collect();
        let mut members: BTreeMap<Membership<'a>, Vec<&Evidence>> = BTreeMap::new();
        memberships
            .iter()
            .zip(evidence)
            .for_each(|(membership, evidence)| members.entry(membership.clone()).or_default().push(evidence));
        let (listed, mut neighbours) = (Vec::from_iter(&members), Neighbours::default());
        members.keys().for_each(|membership| neighbours.add(membership));
        let pool = |(membership, own): (&Membership<'a>, &Vec<&Evidence>)| {
            let near = neighbours.of(membership).into_iter().map(|position| listed[position]);
            let sharing: Vec<_> =
                near.filter(|(other, _)| membership.may_share(other)).map(|(_, evidence)| evidence).collect();
            let far = (sharing.len() < members.len()).then(|| Evidence::merged(sharing.into_iter().flatten().copied()));
            (membership.clone(), Pooled { near: Evidence::merged(own.iter().copied()), far })
        };
        Self {
            settings,
            evidence,
            pooled: members.par_iter().filter(|(membership, _)| **membership != Membership::Unsure).map(pool).collect(),
            memberships,
            anywhere: Evidence::merged(evidence.iter().map(AsRef::as_ref)),
            declared: Declared::new(settings, None, &input.given),
            declared_by_cluster: settings
                .clusters
                .iter()
                .zip(&input.given_by_cluster)
                .map(|(cluster, given)| Declared::new(settings, Some(&cluster.facts), given))
                .collect(),
        }
    }

    pub fn of(&self, index: usize, application: &Application) -> Cluster<'_> {
        let (membership, own) = (&self.memberships[index], &*self.evidence[index]);
        let pooled = self.pooled.get(membership);
        Cluster {
            settings: self.settings,
            declared: match membership {
                Membership::Stated(cluster) => self.declared_by_cluster.get(*cluster).unwrap_or(&self.declared),
                _ => &self.declared,
            },
            own,
            near: pooled.map_or(own, |pooled| &pooled.near),
            far: pooled.and_then(|pooled| pooled.far.as_ref()).unwrap_or(&self.anywhere),
            anywhere: &self.anywhere,
            deployed: Existing::of(&application.deployed, &self.settings.knowledge),
        }
    }

    pub fn assumptions(&self) -> Vec<(String, Vec<String>)> {
        let general =
            std::iter::once(format!("Argo CD {}", self.settings.version())).chain(self.declared.summary()).collect();
        let named = self
            .settings
            .clusters
            .iter()
            .zip(&self.declared_by_cluster)
            .map(|(cluster, declared)| (cluster.name.clone(), declared.summary()));
        std::iter::once((String::new(), general)).chain(named).collect()
    }
}
