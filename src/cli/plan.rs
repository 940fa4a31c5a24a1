//! `synclint plan`.

use super::arguments::PlanArgs;
use super::{Exit, output, setup};
use crate::analyze::Analyzer;
use crate::span::InputError;
use crate::text;
use crate::workspace::scripts::ScriptProcess;

pub fn run(arguments: &PlanArgs) -> Result<Exit, InputError> {
    let mut project = arguments.input.project()?;
    project.settings.fail_on = arguments.fail_on.or(project.settings.fail_on);
    let (baseline, runner) = (project.baseline()?, ScriptProcess::default());
    let file = output::destination(arguments.output.as_deref(), &project)?;
    let workspace = arguments.input.open(project)?;
    let settings = &workspace.project.settings;
    let mut analysis =
        Analyzer { with_forecasts: true, ..setup::analyzer(&workspace.project, baseline.as_ref(), &runner) }
            .analyze(&workspace.load(), None);

    let names = || analysis.applications.iter().map(|application| application.name.as_str());
    if let Some(pattern) =
        arguments.application.iter().find(|pattern| !names().any(|name| text::wildcard_matches(pattern, name)))
    {
        return Err(InputError::new(text::unknown("application", pattern, names())));
    }
    let is_wanted = |name: &str| {
        arguments.application.is_empty()
            || arguments.application.iter().any(|pattern| text::wildcard_matches(pattern, name))
    };
    analysis.forecasts.retain(|forecast| is_wanted(&forecast.application));
    analysis.findings.retain(|finding| is_wanted(&finding.application));
    analysis.applications.retain(|application| is_wanted(&application.name));

    let fails = setup::conclude(&mut analysis, settings);
    let style = output::style(settings.color, file.as_ref());
    let text = arguments.format.render(
        &analysis,
        arguments.full,
        crate::report::Style { width: style.width.min(80), ..style },
    );
    output::write(file.as_ref(), &text)?;
    analysis.errors.iter().for_each(output::print_error);
    Ok(Exit::of(fails, &analysis.errors))
}
