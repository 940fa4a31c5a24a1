//! What an object relies on without naming it: an address pool, a controller, a volume, a Service's pods.

use super::needs::Need;
use super::{App, Member, Symptom};
use crate::health::Health;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

/// All the objects in sight that can serve another. Any one of them is enough.
pub(super) struct Servers<'a> {
    pub objects: Vec<&'a Resource>,
    /// The cluster is known to have no other.
    pub are_all: bool,
}

/// A need whose first provider comes after the one in need.
pub struct Lack<'m, 'a> {
    pub need: Need<'a>,
    pub provider: &'m Member<'a>,
    /// False where it is only likely that the consumer cannot do without it.
    pub certain: bool,
}

impl<'a> App<'a> {
    /// What would give a Service or Ingress its address, or a claim its volume, if all of that is later.
    pub fn late_server(&self, member: &Member<'a>) -> Option<Lack<'_, 'a>> {
        let resource = member.resource;
        let (servers, field) = match resource.kind {
            Kind::Service if resource.spec().get("type").is("LoadBalancer") => {
                (self.cluster.address_servers(resource, member.namespace)?, resource.spec().get("type"))
            }
            Kind::Ingress => (self.cluster.ingress_servers(resource)?, super::ingress::class_field(resource)),
            Kind::PersistentVolumeClaim => {
                (self.cluster.volume_servers(resource)?, super::storage::Claim(resource.root()).class_field())
            }
            _ => return None,
        };
        // One from elsewhere may be there in time, and so ends the search.
        let late = |server: &&Resource| {
            let namespace = server.namespace.as_deref();
            let own = self.find(super::listed_kind(server), &server.name, namespace)?;
            (std::ptr::eq(own.resource, *server) && own.is_later_than(member)).then_some(own)
        };
        let own: Vec<&Member<'a>> = servers.objects.iter().map(late).collect::<Option<_>>()?;
        self.first_of(own.into_iter(), member, field, Symptom::Stays(Health::Progressing), servers.are_all)
    }

    /// The first workload behind a Service that is itself in time, if that workload is later.
    pub fn late_backend(&self, member: &Member<'a>, need: &Need<'a>, certain: bool) -> Option<Lack<'_, 'a>> {
        let service = self.first_provider(need).filter(|service| {
            service.resource.kind == Kind::Service
                && !self.cluster.has_already(&need.kind, &need.name, need.namespace.as_deref())
        })?;
        self.first_of(self.first_backend(service).into_iter(), member, need.field, need.symptom, certain)
    }

    /// Of the workloads that answer for a Service, the one that the sync applies first.
    pub fn first_backend(&self, service: &Member<'_>) -> Option<&Member<'a>> {
        let selected = self.selected_by(service);
        let backends = selected.iter().map(|id| &self.members[*id]);
        backends
            .filter(|backend| backend.position.is_some() && backend.is_long_running())
            .min_by_key(|backend| (backend.position, &backend.resource.name))
    }

    fn first_of<'m>(
        &'m self,
        candidates: impl Iterator<Item = &'m Member<'a>>,
        member: &Member<'a>,
        field: Node<'a>,
        symptom: Symptom,
        certain: bool,
    ) -> Option<Lack<'m, 'a>> {
        let provider = candidates.min_by_key(|candidate| (candidate.position, &candidate.resource.name))?;
        let (kind, name) = (provider.resource.kind_name(), &*provider.resource.name);
        let need = Need {
            kind: kind.into(),
            name: name.into(),
            namespace: provider.namespace.map(Into::into),
            field,
            symptom,
        };
        let is_late = provider.is_later_than(member) && !self.cluster.has_already(kind, name, provider.namespace);
        is_late.then_some(Lack { need, provider, certain })
    }
}
