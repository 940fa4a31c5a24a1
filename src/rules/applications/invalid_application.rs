//! An Application, a set or a project that Argo CD refuses, or reads otherwise than it was meant.

use super::Case;
use crate::argo::application_set::SetFault;
use crate::argo::fields::{DroppedField, Meant};
use crate::catalog::Severity;
use crate::fault::{Fault, Symptom};
use crate::fleet::SpecFault;
use crate::rules::builder::FindingBuilder;
use crate::text;
use crate::yaml::dotted;

pub(super) fn of_spec(case: Case<'_>, fault: &SpecFault) -> FindingBuilder {
    let (subject, clause, help) = match fault {
        SpecFault::NoRepository => ("repoURL", "has a source without `repoURL`".into(), "Add `repoURL`.".into()),
        SpecFault::NoPathOrChart => (
            "path",
            "has a source with neither `path` nor `chart`".into(),
            "Add one. The root of the repository is `path: .`.".into(),
        ),
        SpecFault::NoChartVersion => (
            "targetRevision",
            "names a chart without its version".into(),
            "Add `targetRevision`, with a version or a range.".into(),
        ),
        SpecFault::NameAndServer => {
            ("destination", "has a destination with both `name` and `server`".into(), "Keep one of the two.".into())
        }
        SpecFault::NoDestination => {
            ("destination", "has a destination with neither `name` nor `server`".into(), "Add one of the two.".into())
        }
        SpecFault::NoNamespace(objects) => (
            "namespace",
            format!("gives no namespace to {}", text::list(objects, 3)),
            "Add `namespace` to the destination, or to each such object.".into(),
        ),
        SpecFault::UnknownProject(name, near) => {
            let guess = near.as_ref().map(|near| format!("Did you mean `{near}`? ")).unwrap_or_default();
            return case
                .finding(
                    format!("the project `{name}` of {} is not among those in Git", case.name()),
                    "no such project",
                    "",
                )
                .because("Unless it was made by hand, Argo CD shows an InvalidSpecError and syncs nothing.")
                .help(format!("{guess}Add the AppProject, or pass it with `--context`."))
                .subject("project")
                .cause(format!("project {name}"));
        }
    };
    let (clause, help): (String, String) = (clause, help);
    case.finding(format!("{} {clause}", case.name()), "invalid", "")
        .because("Argo CD shows an InvalidSpecError, and syncs nothing.")
        .help(help)
        .subject(subject)
        .cause(format!("{} {subject}", case.condition.location))
}

pub(super) fn of_set(case: Case<'_>, fault: &SetFault) -> FindingBuilder {
    const STOPS: &str = "The set shows ErrorOccurred, and creates, changes and deletes no Application.";
    const SKIPS: &str = "The set shows ErrorOccurred, and does not create that Application.";
    const EMPTY: &str = "It generates no Application, and the set deletes those that it generated before.";
    let (subject, shown, help) = match fault {
        SetFault::Generator(_) => ("generator", STOPS, "Mend the generator.".to_owned()),
        SetFault::Template(_) => ("template", STOPS, "Mend the template, or give each element what it reads.".into()),
        SetFault::Patch(_) => ("templatePatch", STOPS, "Mend the patch, so that it is YAML for each element.".into()),
        SetFault::EmptyName | SetFault::InvalidName(_) => {
            ("name", SKIPS, "Make the name from parameters that each element has, with `normalize` if need be.".into())
        }
        SetFault::RepeatedName(_) => ("repeated", SKIPS, "Add a parameter to the name that tells them apart.".into()),
        SetFault::Unfilled(field, _) => (
            *field,
            "The Application is refused, or goes to the wrong place.",
            "Use a parameter that the generator gives: `{{.name}}` with `goTemplate: true`, else `{{name}}`.".into(),
        ),
        SetFault::MatchesNothing(patterns) => {
            (&**patterns, EMPTY, "Correct the pattern. It takes no leading `./` and no trailing slash.".into())
        }
        SetFault::MisspeltGenerator(key, meant) => (&**key, EMPTY, format!("Did you mean `{meant}`?")),
    };
    case.finding(format!("{}: {fault}", case.name()), "here", "with this element")
        .at_most(Severity::error_if(shown != EMPTY))
        .because(shown)
        .help(help)
        .subject(subject)
}

pub fn dropped_field(fault: &Fault<'_>, field: DroppedField<'_>) -> FindingBuilder {
    let (resource, key) = (fault.task.resource, text::shortened(&field.key.text(), 80).into_owned());
    let path = dotted(&resource.root().path_to(field.key));
    let is_dropped = fault.symptom == Symptom::Drifts;
    let (severity, help) = match field.meant {
        Meant::Field(meant) => (Severity::error_if(!is_dropped), format!("Did you mean `{meant}`?")),
        Meant::Within(holder) => (Severity::error_if(!is_dropped), format!("It belongs in `{holder}`.")),
        Meant::Unknown => (Severity::Warning, "Remove it, unless your Argo CD is newer than 3.6.".to_owned()),
    };
    FindingBuilder::new(severity, format!("{resource} has no field `{key}` here"), resource.label(field.key, &path))
        .because(match is_dropped {
            true => "The API server drops it, so Argo CD goes on as if it were not written.",
            false => "Server-side apply rejects the object.",
        })
        .shows(if is_dropped { "" } else { "The sync fails." })
        .help(help)
        .subject(path)
}
