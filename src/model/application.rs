//! One application as Argo CD sees it: its members and its steps.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::claims::Uses;
use super::index::{Entry, Index};
use super::plan::{self, Step};
use super::providers::{Providers, listed_kind};
use super::selection::Selection;
use super::{Cluster, Member, Role, Workload};
use crate::config::Settings;
use crate::fleet::Application;
use crate::health::lua::ScriptRunner;
use crate::health::{HealthCheck, HealthChecks};
use crate::knowledge::{self, ArgoVersion};
use crate::manifest::annotations::SyncAnnotations;
use crate::manifest::{Kind, Resource};

/// For a custom kind whose CRD is out of sight, its name is the only hint.
pub(super) fn is_cluster_scoped(kind: &str) -> bool {
    knowledge::kubernetes().is_cluster_scoped(kind) || (kind.starts_with("Cluster") && kind != "Cluster")
}

pub struct App<'a> {
    pub input: &'a Application,
    pub settings: &'a Settings,
    pub cluster: &'a Cluster<'a>,
    pub checks: HealthChecks<'a>,
    pub runner: &'a dyn ScriptRunner,
    pub destination: Option<&'a str>,
    pub members: Vec<Member<'a>>,
    pub steps: Vec<Step>,
    by_name: OnceCell<Index<'a, usize>>,
    pub(super) providers: OnceCell<Providers<'a>>,
    pub(super) selection: OnceCell<Selection>,
    pub(super) claim_uses: OnceCell<Uses<'a>>,
}

impl<'a> App<'a> {
    pub fn new(
        input: &'a Application,
        settings: &'a Settings,
        cluster: &'a Cluster<'a>,
        runner: &'a dyn ScriptRunner,
    ) -> Self {
        input.prefetch();
        let checks = cluster.checks();
        let destination = input.namespace.as_deref().or(settings.namespace.as_deref());
        let mut kinds: FxHashMap<&str, (bool, bool, HealthCheck<'a>)> = FxHashMap::default();
        let member = |(id, resource): (usize, &'a Resource)| {
            let (is_custom, is_namespaced, check) = *kinds.entry(&resource.group_kind).or_insert_with(|| {
                let is_custom = !knowledge::kubernetes().is_built_in(resource.group());
                let crd = cluster.crd(&resource.group_kind).filter(|_| is_custom);
                let is_namespaced = crd.map_or_else(
                    || !is_cluster_scoped(resource.kind_name()),
                    |crd| !crd.spec().get("scope").is("Cluster"),
                );
                (is_custom, is_namespaced, checks.for_kind(&resource.group_kind))
            });
            let sync = SyncAnnotations::of(resource);
            Member {
                id,
                resource,
                namespace: resource.namespace.as_deref().or(destination).filter(|_| is_namespaced),
                is_namespaced,
                is_custom,
                role: Role::Applied,
                sync,
                position: None,
                is_waited_on: false,
                is_ignored: sync.asks_to_ignore_health && checks.version >= ArgoVersion::IGNORE_HEALTHCHECK,
                check,
                workload: Workload::of(resource, &settings.knowledge),
            }
        };
        let mut members: Vec<Member<'a>> = input.resources.iter().map(AsRef::as_ref).enumerate().map(member).collect();
        mark_shadowed(&mut members);
        let steps = plan::build(&mut members);
        let mut app = Self {
            input,
            settings,
            cluster,
            checks,
            runner,
            destination,
            members,
            steps,
            by_name: OnceCell::new(),
            providers: OnceCell::new(),
            selection: OnceCell::new(),
            claim_uses: OnceCell::new(),
        };
        app.lend_pod_templates();
        app
    }

    /// A Rollout with `workloadRef` runs the pod template of the Deployment that it names.
    fn lend_pod_templates(&mut self) {
        for id in 0..self.members.len() {
            let member = &self.members[id];
            let Some(name) = (member.resource.kind == Kind::Rollout)
                .then(|| member.resource.spec().at("workloadRef.name").non_empty_str())
                .flatten()
            else {
                continue;
            };
            let lender = self.find("Deployment", &name, member.namespace).and_then(|lender| lender.workload);
            if let (Some(lender), Some(borrower)) = (lender, &mut self.members[id].workload) {
                (borrower.pod, borrower.pod_owner) = (lender.pod, lender.resource);
            }
        }
    }

    pub fn version(&self) -> ArgoVersion {
        self.checks.version
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(move |member| member.resource.kind == kind)
    }

    /// The members that a sync applies.
    pub fn synced(&self) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(|member| member.position.is_some())
    }

    pub fn workloads(&self) -> impl Iterator<Item = (&Member<'a>, Workload<'a>)> {
        self.members.iter().filter_map(|member| Some((member, member.workload?)))
    }

    pub fn find(&self, kind: &str, name: &str, namespace: Option<&str>) -> Option<&Member<'a>> {
        let entry = |member: &Member<'a>| {
            let name = member.resource.name.as_str().into();
            Entry::new(listed_kind(member.resource), name, member.namespace.map(Into::into), member.id)
        };
        let index = self.by_name.get_or_init(|| self.synced().map(entry).collect());
        index.get(kind, name, namespace).next().map(|id| &self.members[*id])
    }

    /// Whether anything can be later than anything else.
    pub fn has_order(&self) -> bool {
        self.steps.len() > 1
    }

    /// Whether some of its manifests could not be read or rendered.
    pub fn is_incomplete(&self) -> bool {
        !self.input.gaps.is_empty()
    }
}

fn mark_shadowed(members: &mut [Member<'_>]) {
    let mut last = FxHashMap::with_capacity_and_hasher(members.len(), rustc_hash::FxBuildHasher);
    for member in members.iter_mut().rev().filter(|member| !member.resource.name_is_generated) {
        let winner =
            *last.entry((&*member.resource.group_kind, member.namespace, &*member.resource.name)).or_insert(member.id);
        if winner != member.id {
            member.role = Role::Shadowed(winner);
        }
    }
}
