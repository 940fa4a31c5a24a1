//! What can be told of a custom resource without a model of its operator.

use rustc_hash::FxHashMap;

use super::live::Live;
use crate::fact::Unknown;
use crate::fault::{Cause, Fault, Status, Symptom};
use crate::health::Health;
use crate::manifest::Kind;
use crate::target::Task;
use crate::target::rbac::writes_status;

const UNSEEN: Symptom = Symptom::Stays(Health::Progressing);

#[derive(Default)]
pub struct Operators<'a> {
    /// By `group/Kind`.
    controllers: FxHashMap<&'a str, Option<&'a Task<'a>>>,
}

impl<'a> Operators<'a> {
    pub fn reconcile(&mut self, live: &Live<'a>, task: &'a Task<'a>, status: &mut Status<'a>) {
        let unknown = Unknown::Controller(task.resource.group_kind.clone());
        if task.is_waited_on {
            let controller =
                self.controllers.entry(&task.resource.group_kind).or_insert_with(|| own_controller(live, task));
            if let Some(controller) = controller.filter(|controller| controller.is_later_than(task)) {
                status.add(Fault::new(task, Cause::ControllerLater(controller), UNSEEN).unless(unknown.clone()));
            }
            status.extend(manual_approval(live, task));
        }
        status.unknowns.push(unknown);
    }
}

/// The first workload that is allowed to write the kind's status. `None` too if the cluster may run one already.
fn own_controller<'a>(live: &Live<'a>, task: &Task<'a>) -> Option<&'a Task<'a>> {
    let target = live.target;
    let (group, plural) = (task.resource.group(), target.plural(task.resource));
    if target.is_incomplete() || live.roles_before_sync().any(|role| writes_status(role, group, &plural)) {
        return None;
    }
    let controls = |workload: &&Task<'a>| {
        let roles = target.grants().to(workload).into_iter().filter_map(|grant| grant.role);
        roles.into_iter().any(|role| writes_status(role.resource, group, &plural))
    };
    let running = target.synced().filter(|task| task.is_long_running());
    running.filter(controls).min_by_key(|workload| (workload.wave, &workload.resource.name))
}

fn manual_approval<'a>(live: &Live<'a>, subscription: &'a Task<'a>) -> Option<Fault<'a>> {
    let field = subscription.resource.spec().get("installPlanApproval");
    let approves = |job: &Task<'_>| {
        !job.is_later_than(subscription) && job.resource.to_json().to_string().to_lowercase().contains("installplan")
    };
    (subscription.resource.kind == Kind::Subscription
        && field.is("Manual")
        && !live.target.of_kind(Kind::Job).any(approves))
    .then(|| Fault::new(subscription, Cause::ManualApproval(field), UNSEEN).unless(Unknown::Approval))
}
