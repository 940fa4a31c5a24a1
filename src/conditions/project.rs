//! What an Application's project refuses of it. Where several projects have its name, all must refuse.

use std::collections::BTreeMap;

use crate::argo::Application;
use crate::argo::project::{ClusterName, Project};
use crate::fleet::{Condition, ConditionCause, Doubt, Forbidden};
use crate::manifest::Label;
use crate::target::{Target, Task};
use crate::text::is_placeholder;
use crate::yaml::Node;

const MAX_OBJECTS: usize = 3;

struct Projects<'a>(Vec<Project<'a>>);

impl<'a> Projects<'a> {
    fn refuse(&self, test: impl Fn(Project<'a>) -> Option<Node<'a>>) -> Option<Label> {
        let first = *self.0.first().filter(|_| self.0.iter().all(|project| test(*project).is_some()))?;
        Some(first.0.label(test(first)?, "the project says so"))
    }
}

pub(super) fn check<'a>(target: &'a Target<'a>, application: &Application, conditions: &mut Vec<Condition>) {
    let (spec, argo_cd) = (application.spec(), target.cluster.argo_cd);
    let projects = Projects(argo_cd.projects(target.application, &spec.project()));
    // A global project adds to the lists of others.
    if projects.0.is_empty()
        || !projects.0.iter().all(|project| project.is_whole())
        || !argo_cd.settings("globalProjects").is_empty()
        || argo_cd.may_have_unread("globalProjects")
    {
        return;
    }
    let mut add = |field: Node<'_>, what: Forbidden, by: Label, doubt: Option<Doubt>| {
        let cause = ConditionCause::Forbidden(spec.project().into_owned(), what);
        conditions.push(Condition { doubt, ..Condition::new(cause, application.locate(field)).with_related(by) });
    };
    for source in spec.sources() {
        let url = source.repo_url();
        if let Some(by) = projects.refuse(|project| project.refuses_source(&url)).filter(|_| is_literal(&url)) {
            add(source.node.get("repoURL"), Forbidden::Source(url.into_owned()), by, None);
        }
    }

    let destination = spec.destination();
    let (name, server) = destination.known(target.settings);
    let literal = |text: &'_ Option<String>| text.clone().filter(|text| is_literal(text));
    let (name, server) = (literal(&name), literal(&server));
    let cluster = ClusterName { name: name.as_deref(), server: server.as_deref() };
    let refuses = |namespace: &str| {
        projects
            .refuse(|project| project.refuses_destination(cluster, namespace))
            .filter(|_| !is_placeholder(namespace))
    };
    let own = destination.namespace().unwrap_or_default();
    if let Some(by) = refuses(&own) {
        let cluster = destination.server().or(destination.name()).text().into_owned();
        let field = destination.0.get("namespace").or(destination.0);
        return add(field, Forbidden::Destination { cluster, namespace: own.into_owned() }, by, None);
    }

    let field = spec.0.get("project");
    let tasks = || target.tasks.iter().filter(|task| task.is_applied());
    let mut kinds: BTreeMap<&str, (Vec<Label>, Label, Option<Doubt>)> = BTreeMap::new();
    let mut namespaces: BTreeMap<&str, Vec<Label>> = BTreeMap::new();
    for task in tasks() {
        let resource = task.resource;
        let is_scope_known = !task.is_custom || target.cluster.crd(&resource.group_kind).is_some();
        if let Some((by, doubt)) = refusal_of_kind(&projects, task, is_scope_known) {
            let (objects, ..) = kinds.entry(&resource.group_kind).or_insert((Vec::new(), by, doubt));
            objects.extend((objects.len() < MAX_OBJECTS).then(|| resource.name_label("refused")));
        } else if let Some(namespace) = task.namespace.filter(|namespace| *namespace != own && is_scope_known) {
            let objects = namespaces.entry(namespace).or_default();
            objects.extend((objects.len() < MAX_OBJECTS).then(|| resource.label(resource.namespace_node(), "refused")));
        }
    }
    for (kind, (objects, by, doubt)) in kinds {
        add(field, Forbidden::Kind(kind.to_owned(), objects), by, doubt);
    }
    for (namespace, objects) in namespaces {
        refuses(namespace)
            .into_iter()
            .for_each(|by| add(field, Forbidden::Namespace(namespace.into(), objects.clone()), by, None));
    }
    if let Some(metadata) =
        target.application.managed_namespace().filter(|_| target.find("Namespace", &own, None).is_none())
        && let Some(by) = projects.refuse(|project| project.refuses_kind(["", "Namespace", &own], false))
    {
        add(metadata, Forbidden::ManagedNamespace, by, None);
    }
}

fn is_literal(text: &str) -> bool {
    !text.is_empty() && !is_placeholder(text) && !text.contains('<')
}

/// Where the kind's scope is not known, a name that starts with `Cluster` or a stated namespace is a hint.
fn refusal_of_kind(projects: &Projects<'_>, task: &Task<'_>, is_scope_known: bool) -> Option<(Label, Option<Doubt>)> {
    let resource = task.resource;
    let refusal = |is_namespaced: bool| {
        projects.refuse(|project| {
            project.refuses_kind([resource.group(), resource.kind_name(), &resource.name], is_namespaced)
        })
    };
    let by = refusal(task.is_namespaced)?;
    match is_scope_known || refusal(!task.is_namespaced).is_some() {
        true => Some((by, None)),
        false => (!task.is_namespaced || resource.namespace.is_some()).then_some((by, Some(Doubt::Scope))),
    }
}
