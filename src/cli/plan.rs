//! `synclint plan`.

use super::arguments::PlanArgs;
use super::comparing::{self, Comparison};
use super::{Exit, output, picking, setup};
use crate::analyze::Analyzer;
use crate::span::InputError;
use crate::workspace::Project;
use crate::workspace::scripts::ScriptProcess;

pub fn run(arguments: &PlanArgs) -> Result<Exit, InputError> {
    let mut project = Project { since: arguments.since.clone(), ..arguments.input.project()? };
    project.settings.fail_on = arguments.fail_on.or(project.settings.fail_on);
    let (baseline, runner) = (project.baseline()?, ScriptProcess::default());
    let file = output::destination(arguments.output.as_deref(), &project)?;
    let workspace = arguments.input.open(project)?;
    let mut fleet = workspace.load();
    // Every application is read, since a forecast rests on all that its cluster has.
    let project = Project { picked: arguments.application.clone(), ..workspace.project.clone() };
    let settings = &project.settings;
    picking::narrow_input(&project, &mut fleet)?;
    let analyzer = Analyzer { with_forecasts: true, ..setup::analyzer(&project, baseline.as_ref(), &runner) };
    let comparison = Comparison::load(&workspace, &runner)?;
    let mut analysis = comparing::analyze(&analyzer, (&workspace, &fleet), &project, comparison.as_ref());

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
