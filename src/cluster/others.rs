//! Which cluster each application goes to, and what it puts there under a name that others may refer to.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::index::{Entry, Index};
use crate::config::Settings;
use crate::fact::{Fact, Provenance, Unknown};
use crate::fleet::{Application, Deployment, Destination, Grouping};
use crate::kinds::provided::{Provided, provided_by};
use crate::kinds::{data_keys, is_cluster_scoped};
use crate::knowledge::Knowledge;
use crate::manifest::Resource;
use crate::manifest::annotations::SyncAnnotations;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClusterId<'a> {
    /// An entry of the settings' `clusters`.
    Stated(usize),
    Discovered(&'a Destination),
    Unsure,
}

impl ClusterId<'_> {
    pub fn may_share(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stated(one), Self::Stated(other)) => one == other,
            (Self::Discovered(one), Self::Discovered(other)) => one.may_be(other),
            _ => true,
        }
    }
}

struct Provider {
    application: usize,
    /// Among its resources.
    place: usize,
}

pub struct OtherApplications<'a> {
    applications: &'a [Application],
    pub ids: Vec<ClusterId<'a>>,
    /// For each application, what its resources provide, each with the place of that resource.
    pub provided: Vec<Vec<(usize, Provided<'a>)>>,
    providers: Index<'a, Provider>,
    /// The objects of Applications, by the hash of their identity. Each is an application and a place in it.
    holders: OnceLock<FxHashMap<u64, Vec<(usize, usize)>>>,
}

impl<'a> OtherApplications<'a> {
    pub fn new(applications: &'a [Application], settings: &'a Settings) -> Self {
        let id = |application: &'a Application| {
            let stated = application.configured_cluster(settings).filter(|_| application.grouping != Grouping::Loose);
            stated
                .map(ClusterId::Stated)
                .or(application.cluster.as_ref().map(ClusterId::Discovered))
                .unwrap_or(ClusterId::Unsure)
        };
        let ids = applications.iter().map(id).collect();
        let provided_in = |application: &'a Application| {
            let mut all = Vec::with_capacity(application.resources.len());
            for (place, resource) in application.resources.iter().enumerate() {
                all.extend(provided_by(resource, &settings.knowledge).map(|provided| (place, provided)));
            }
            all
        };
        let provided: Vec<_> = applications.par_iter().map(provided_in).collect();
        // A lone application has no others to ask about.
        let asked = provided.iter().zip(applications).enumerate().filter(|_| applications.len() > 1);
        let entries = asked.flat_map(|(index, (provided, application))| {
            let destination = application.namespace.as_deref().or(settings.namespace.as_deref());
            provided.iter().map(move |(place, Provided { kind, name, everywhere })| {
                let namespace = application.resources[*place].namespace.as_deref().or(destination);
                let provider = Provider { application: index, place: *place };
                Entry::new(*kind, name.clone(), namespace.filter(|_| !everywhere).map(Into::into), provider)
            })
        });
        let mut listed = Vec::with_capacity(provided.iter().map(Vec::len).sum());
        listed.extend(entries);
        Self { applications, ids, providers: Index::from_iter(listed), provided, holders: OnceLock::new() }
    }

    fn identity<'s>(&'s self, application: usize, object: &'s Resource) -> impl Hash + Eq + 's {
        let namespace = object.namespace.as_deref().or(self.applications[application].namespace.as_deref());
        let namespace = namespace.filter(|_| !is_cluster_scoped(object.kind_name()));
        (&self.ids[application], &object.group_kind, &object.name, namespace)
    }

    fn index_holders(&self) -> FxHashMap<u64, Vec<(usize, usize)>> {
        let mut holders: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, application) in self.applications.iter().enumerate().filter(|(_, one)| is_deployed(one)) {
            for (place, object) in application.resources.iter().enumerate() {
                holders.entry(FxBuildHasher.hash_one(self.identity(index, object))).or_default().push((index, place));
            }
        }
        holders
    }

    /// Only the first few: any one of them tells that the object is shared.
    pub fn holders(&self, asker: usize, object: &Resource) -> Vec<(&'a Application, &'a Resource)> {
        if !is_deployed(&self.applications[asker]) {
            return Vec::new();
        }
        let (applications, identity) = (self.applications, self.identity(asker, object));
        let alike = self.holders.get_or_init(|| self.index_holders()).get(&FxBuildHasher.hash_one(&identity));
        let copies =
            alike.into_iter().flatten().map(|(index, place)| (*index, &*applications[*index].resources[*place]));
        let others = copies.filter(|(index, copy)| *index != asker && self.identity(*index, copy) == identity);
        others.take(3).map(|(index, copy)| (&applications[index], copy)).collect()
    }

    /// It is taken to be synced already. It is known only if it is sure to share the cluster with the one that asks.
    pub fn provider(
        &self,
        asker: usize,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
    ) -> Option<Fact<'_, &Resource>> {
        let own = &self.ids[asker];
        let mut possible = None;
        for provider in self.providers.get(kind, name, namespace) {
            let id = &self.ids[provider.application];
            let resource = &*self.applications[provider.application].resources[provider.place];
            if provider.application == asker || !own.may_share(id) || !SyncAnnotations::of(resource).outlasts_sync() {
                continue;
            }
            if id == own && *own != ClusterId::Unsure {
                return Some(Fact::Known(resource, Provenance::Field(resource, resource.name_node())));
            }
            possible = possible.or(Some(resource));
        }
        possible.map(|resource| Fact::likely(resource, Unknown::object(kind, name)))
    }
}

fn is_deployed(application: &Application) -> bool {
    application.definition.is_some() && application.deployment == Deployment::ByArgoCd
}

/// Whether other applications find the same objects, with the same keys, in two versions of one application.
pub fn provide_the_same(one: &Application, other: &Application, knowledge: &Knowledge) -> bool {
    let is_alike = |(one, other): (&Arc<Resource>, &Arc<Resource>)| {
        let names = |resource| provided_by(resource, knowledge).map(|provided| (provided.kind, provided.name));
        Arc::ptr_eq(one, other)
            || (one.namespace == other.namespace
                && SyncAnnotations::of(one).outlasts_sync() == SyncAnnotations::of(other).outlasts_sync()
                && names(one).eq(names(other))
                && data_keys(one).eq(data_keys(other)))
    };
    (&one.namespace, one.resources.len()) == (&other.namespace, other.resources.len())
        && one.resources.iter().zip(&other.resources).all(is_alike)
}
