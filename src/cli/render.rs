//! `synclint render`.

use serde_json::Value;

use super::arguments::{RenderArgs, YamlOrJson};
use super::{Exit, output, picking};
use crate::fleet::Gap;
use crate::manifest::{DROPPED, Resource};
use crate::render::ORIGIN_ANNOTATION;
use crate::report::pretty_json;
use crate::span::{InputError, Origin};
use crate::workspace::Project;
use crate::{text, yaml};

/// Without the note that synclint had kustomize add.
fn object(resource: &Resource) -> Value {
    let mut object = resource.to_json();
    let is_rendered = matches!(resource.tree().file.origin, Origin::Rendered);
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut).filter(|_| is_rendered) {
        let annotations = metadata.get_mut("annotations").and_then(Value::as_object_mut);
        if annotations
            .is_some_and(|annotations| annotations.shift_remove(ORIGIN_ANNOTATION).is_some() && annotations.is_empty())
        {
            metadata.shift_remove("annotations");
        }
    }
    object
}

pub fn run(arguments: &RenderArgs) -> Result<Exit, InputError> {
    let project = Project { picked: arguments.application.clone(), ..arguments.input.project()? };
    let file = output::destination(arguments.output.as_deref(), &project)?;
    let workspace = arguments.input.open(project)?;
    let mut input = workspace.load();
    picking::narrow_input(&workspace.project, &mut input)?;
    input.applications.retain(|application| workspace.project.picks(&application.name));
    for application in &mut input.applications {
        let withheld = application.resources.extract_if(.., |resource| resource.tree().file.is_withheld());
        if let Some(last) = withheld.last() {
            application.gaps.push(Gap::Withheld(last.tree().file.path.clone()));
        }
    }
    let applications = || input.applications.iter().filter(|application| !application.resources.is_empty());
    let text = match arguments.format {
        YamlOrJson::Json => pretty_json(
            &applications()
                .flat_map(|application| &application.resources)
                .map(|resource| object(resource))
                .collect::<Vec<_>>(),
        ),
        YamlOrJson::Yaml => applications()
            .flat_map(|application| {
                application.resources.iter().map(|resource| {
                    format!(
                        "---\n# Application: {}\n{}",
                        text::one_line(&application.name).replace("##[", "## ["),
                        yaml::write(&object(resource))
                    )
                })
            })
            .collect(),
    };
    output::write(file.as_ref(), &text)?;
    // The objects are what kubectl would read, so text that it drops too is only worth a warning here.
    let (dropped, errors): (Vec<InputError>, Vec<InputError>) =
        input.errors.iter().cloned().partition(|error| error.message == DROPPED);
    dropped.iter().for_each(|error| output::print_note(&format!("warning: {error}")));
    errors.iter().for_each(output::print_error);
    for application in input.applications.iter().filter(|application| application.unread.is_empty()) {
        application.gaps.iter().for_each(|gap| output::print_note(&format!("warning: {}: {gap}", application.name)));
    }
    Ok(Exit::of(false, &errors))
}
