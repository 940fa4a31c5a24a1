//! What pruning does to a sync: it can hold a step, and take away what a later one needs.

use rustc_hash::FxHashMap;

use crate::controllers::provisioning::PENDING;
use crate::controllers::{Live, State, claims};
use crate::fact::Unknown;
use crate::fault::{Cause, Fault, Status, Symptom};
use crate::health::Health;
use crate::manifest::Kind;
use crate::target::{Fate, Step, Target, Task};
use crate::yaml::Node;

fn with_fate<'a>(target: &'a Target<'a>, step: &Step, fate: Fate) -> Vec<&'a Task<'a>> {
    let tasks = step.prunes.iter().map(|id| target.previous.get(*id));
    tasks.filter(|task| target.previous.fate(task) == fate).collect()
}

/// Argo CD asks before it starts the step, even if it is not going to prune.
pub fn unconfirmed<'a>(target: &'a Target<'a>, step: &Step) -> Vec<Fault<'a>> {
    let fault = |task| Fault::new(task, Cause::PruneUnconfirmed, Symptom::Stays(Health::Suspended));
    with_fate(target, step, Fate::Unconfirmed).into_iter().map(|task| fault(task).unless(Unknown::Approval)).collect()
}

/// Pruning comes first in a step. Gives what was pruned.
pub fn prune<'a>(live: &mut Live<'a>, step: &Step) -> Vec<&'a Task<'a>> {
    let pruned = with_fate(live.target, step, Fate::Deleted);
    pruned.iter().for_each(|task| live.set(task, State::Deleted));
    pruned
}

/// Whether a pruned object goes, once the rest of its step has been applied.
pub fn status<'a>(live: &Live<'a>, pruned: &'a Task<'a>) -> Status<'a> {
    let doubt = live.target.doubt_about_pruning();
    let mut status = Status { unknowns: Vec::from_iter(doubt.clone()), ..Status::default() };
    match pruned.resource.kind {
        Kind::PersistentVolumeClaim => {
            let holder = claims::holder(live, pruned, |_| false);
            status.extend(holder.map(|mount| Fault::new(pruned, Cause::PrunedInUse(mount), PENDING).unless(doubt)));
        }
        // It goes only once its claim has.
        Kind::PersistentVolume => status.unknowns.push(Unknown::Volume),
        _ if pruned.resource.metadata().get("finalizers").items().next().is_some() && pruned.is_custom => {
            status.unknowns.push(Unknown::Controller(pruned.resource.group_kind.clone()));
        }
        _ => {}
    }
    status
}

/// A namespace that is going takes changes to what it still holds, but nothing new.
pub fn in_pruned_namespace<'a>(live: &Live<'a>, task: &'a Task<'a>, status: &mut Status<'a>) {
    let Some(namespace) = task.namespace.and_then(|name| live.pruned_provider("Namespace", name, None)) else { return };
    if namespace.wave == task.wave && live.counterpart(task).is_some() {
        return status.unknowns.push(Unknown::Race);
    }
    status.add(
        Fault::new(task, Cause::NamespacePruned(namespace), Symptom::REFUSED_ON_APPLY)
            .unless(live.target.doubt_about_pruning()),
    );
}

/// The node ports that Services of the earlier revision hold.
pub struct NodePorts<'a>(FxHashMap<i64, &'a Task<'a>>);

fn node_ports<'a>(service: &Task<'a>) -> impl Iterator<Item = (i64, Node<'a>)> + use<'a> {
    let ports = Some(service.resource).filter(|own| own.kind == Kind::Service).map(|own| own.spec().get("ports"));
    let fields = ports.into_iter().flat_map(Node::items).map(|port| port.get("nodePort"));
    fields.filter_map(|field| Some((field.int().filter(|number| *number > 0)?, field)))
}

impl<'a> NodePorts<'a> {
    pub fn new(target: &'a Target<'a>) -> Self {
        let held = |service: &'a Task<'a>| node_ports(service).map(move |(number, _)| (number, service));
        Self(target.previous.at_hand().iter().flat_map(held).collect())
    }

    /// A Service that stays in the manifests may give its port up in time.
    pub fn taken(&self, live: &Live<'a>, task: &'a Task<'a>) -> Option<Fault<'a>> {
        node_ports(task).find_map(|(number, field)| {
            let holder = self.0.get(&number).filter(|holder| holder.counterpart.is_none() && live.has(holder))?;
            let fault = Fault::new(task, Cause::NodePortTaken { field, holder }, Symptom::REFUSED_ON_APPLY);
            live.target.previous.fate(holder).is_extraneous().then(|| fault.unless(live.target.doubt_about_pruning()))
        })
    }
}
