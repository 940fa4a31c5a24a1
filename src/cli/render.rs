//! `synclint render`.

use super::arguments::{RenderArgs, YamlOrJson};
use super::{Exit, output, picking};
use crate::fleet::Gap;
use crate::manifest::DROPPED;
use crate::report::pretty_json;
use crate::source_map::kustomize::without_origin;
use crate::span::InputError;
use crate::workspace::Project;
use crate::{text, yaml};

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
                .map(|resource| without_origin(resource))
                .collect::<Vec<_>>(),
        ),
        YamlOrJson::Yaml => applications()
            .flat_map(|application| {
                application.resources.iter().map(|resource| {
                    format!(
                        "---\n# Application: {}\n{}",
                        text::one_line(&application.name).replace("##[", "## ["),
                        yaml::write(&without_origin(resource))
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
