//! An object that one application defines twice.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::model::{App, Role};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let mut pairs: Vec<(usize, usize)> = app
        .members
        .iter()
        .filter_map(|member| if let Role::Shadowed(winner) = member.role { Some((winner, member.id)) } else { None })
        .collect();
    pairs.sort_unstable();
    for copies in pairs.chunk_by(|one, other| one.0 == other.0) {
        let winner = &app.members[copies[0].0];
        let times = if copies.len() == 1 { "twice".to_owned() } else { format!("{} times", copies.len() + 1) };
        let draft = FindingBuilder::new(
            Severity::Warning,
            format!("{winner} is defined {times}"),
            winner.resource.name_label("Argo CD applies only this one"),
        )
        .related(copies.iter().take(5).map(|(_, hidden)| app.members[*hidden].resource.name_label("dropped")))
        .because("Argo CD keeps the last definition, and shows a RepeatedResourceWarning.")
        .help("Remove or rename the others. If these files are separate applications, say so with `--app-per file`.");
        out.report(Effect::Drift, draft);
    }
}
