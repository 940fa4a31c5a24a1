//! The InvalidSpecErrors that Git shows.
//!
//! Mirrors `ValidatePermissions` in `util/argo/argo.go` and `CompareAppState` in `controller/state.go` of Argo CD 3.6.

use crate::argo::{Application, Source};
use crate::fleet::{Condition, ConditionCause, Doubt, SpecFault};
use crate::target::{Target, Task};
use crate::text;
use crate::yaml::Node;

pub(super) fn check(target: &Target<'_>, application: &Application, conditions: &mut Vec<Condition>) {
    let (spec, destination) = (application.spec(), application.spec().destination());
    // With neither, it only patches an Application.
    if spec.sources().is_empty() && !destination.0.exists() {
        return;
    }
    let at = |field: Node<'_>, fault: SpecFault| {
        Condition::new(ConditionCause::InvalidSpec(fault), application.locate(field))
    };
    let faults = spec.sources().into_iter().filter_map(|source| source_fault(source, spec.has_several_sources()));
    conditions.extend(faults.map(|(field, fault)| at(field, fault)));
    conditions.extend(spec.sources().is_empty().then(|| at(spec.0, SpecFault::NoRepository)));
    match [destination.name(), destination.server()].map(|field| field.non_empty_str().is_some()) {
        [true, true] => conditions.push(at(destination.name(), SpecFault::NameAndServer)),
        [false, false] => conditions.push(at(destination.0, SpecFault::NoDestination)),
        _ => {}
    }

    let is_sure = |task: &Task<'_>| !task.is_custom || target.cluster.crd(&task.resource.group_kind).is_some();
    let lacks_namespace = |task: &&Task<'_>| {
        task.is_namespaced && task.resource.namespace.is_none() && !task.annotations.is_hook && is_sure(task)
    };
    let is_whole = destination.namespace().is_none() && !target.is_incomplete();
    let lacking: Vec<&Task<'_>> = target.synced().filter(|_| is_whole).filter(lacks_namespace).collect();
    if let Some(first) = lacking.first() {
        let fault = SpecFault::NoNamespace(lacking.iter().map(ToString::to_string).collect());
        conditions.push(at(destination.0, fault).with_related(first.resource.name_label("has no namespace")));
    }

    let (project, argo_cd) = (spec.project(), target.cluster.argo_cd);
    if project != "default"
        && !text::is_placeholder(&project)
        && argo_cd.project_names().any(|name| name != "default")
        && argo_cd.projects(target.application, &project).is_empty()
        && !argo_cd.may_have_unread_project(&project)
    {
        let mut names: Vec<&str> = argo_cd.project_names().collect();
        names.sort_unstable();
        let fault = SpecFault::UnknownProject(project.to_string(), text::nearest(&project, names, 2).map(Into::into));
        conditions.push(Condition { doubt: Some(Doubt::OutsideGit), ..at(spec.0.get("project"), fault) });
    }
}

fn source_fault(source: Source<'_>, is_one_of_several: bool) -> Option<(Node<'_>, SpecFault)> {
    let chart = source.node.get("chart");
    let has_chart = chart.non_empty_str().is_some();
    match source.repo_url().is_empty() {
        true => Some((source.node, SpecFault::NoRepository)),
        false if has_chart => source.target_revision().is_empty().then_some((chart, SpecFault::NoChartVersion)),
        false if is_one_of_several && source.ref_name().is_some() => None,
        false => source.path().is_empty().then_some((source.node.get("repoURL"), SpecFault::NoPathOrChart)),
    }
}
