//! A custom resource that is waited on before the controller that would make it Healthy.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::health::Health;
use crate::model::rbac::{Grants, writes_status};
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};

pub fn check<'a>(app: &App<'a>, out: &mut Reporter<'_, '_>) {
    let mut grants = None;
    let mut controllers = FxHashMap::default();
    for member in app
        .synced()
        .filter(|member| app.has_order() && member.is_custom && member.is_waited_on && member.check.exists())
    {
        let controller = controllers
            .entry(&member.resource.group_kind)
            .or_insert_with(|| first_controller(app, member, grants.get_or_insert_with(|| Grants::of(app))));
        let Some(controller) = controller.filter(|controller| controller.is_later_than(member)) else { continue };
        let (early, late) = (member.step_name(), controller.step_name());
        let draft = FindingBuilder::new(Severity::Warning, format!("{member} is waited on before its controller, {controller}"), member.order_label(controller, format!("waited for in {early}")))
            .related([controller.order_label(member, format!("not applied until {late}"))])
            .because(format!("On a first sync, {early} waits for {member}, whose status only {controller} seems allowed to write, which waits for {early}."))
            .help(format!("Move {member} to {late} or later. If the cluster already runs this controller, pass its roles with `--context`."))
            .fix(super::moves::into_step_of(member, controller));
        out.stuck(member, Symptom::Stays(Health::Progressing), draft);
    }
}

/// `None` too if a controller may be in the cluster already.
fn first_controller<'m, 'a>(app: &'m App<'a>, member: &Member<'a>, grants: &Grants<'m, 'a>) -> Option<&'m Member<'a>> {
    let (group, plural) = (member.resource.group(), app.plural(member.resource));
    if app.is_incomplete() || app.cluster.existing_roles().any(|role| writes_status(role, group, &plural)) {
        return None;
    }
    let controls = |workload: &&Member<'a>| {
        grants
            .to(workload)
            .iter()
            .filter_map(|grant| grant.role)
            .any(|role| writes_status(role.resource, group, &plural))
    };
    let running = app.synced().filter(|member| member.is_long_running());
    running.filter(controls).min_by_key(|workload| (workload.position, &workload.resource.name))
}
