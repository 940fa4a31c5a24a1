//! The words about an update that the terminal and the pull request's comment share.

use crate::analyze::Analysis;
use crate::fleet::Course;
use crate::forecast::Forecast;
use crate::forecast::changes::{Action, Change, Update};
use crate::health::Health;
use crate::sync::OperationPhase;
use crate::text::count;

/// Those whose sync does not succeed come first.
pub fn touched(analysis: &Analysis) -> Vec<(&Forecast, &Update)> {
    let all = analysis.forecasts.iter().filter_map(|forecast| Some((&**forecast, forecast.update.as_ref()?)));
    let mut touched: Vec<_> = all.filter(|(_, update)| update.is_touched()).collect();
    touched.sort_by_key(|(forecast, _)| (forecast.operation == OperationPhase::Succeeded, &forecast.application));
    touched
}

pub fn course(update: &Update) -> &'static str {
    match update.course {
        Course::Kept if update.is_touched() => "changed",
        Course::Kept => "unchanged",
        Course::Added => "added",
        Course::Moved => "moved",
        Course::Removed(_) => "removed",
    }
}

pub fn sign(action: Action) -> &'static str {
    ["+", "~", "±", "-", "?"][action as usize]
}

/// "replace, restarts".
pub fn effects(change: &Change) -> String {
    let words = [Some(change.action.name()), change.restarts.then_some("restarts"), change.remark.as_deref()];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// "1 to create, 2 to update", without what there is none of.
pub fn counts<'a>(changes: impl Iterator<Item = &'a Change> + Clone) -> String {
    let of = |action: Action| {
        (changes.clone().filter(|change| change.action == action).count(), format!("to {}", action.name()))
    };
    let restarts = (changes.clone().filter(|change| change.restarts).count(), "to restart".to_owned());
    let all = Action::ALL.into_iter().map(of).chain([restarts]).filter(|(number, _)| *number > 0);
    let words: Vec<String> = all.map(|(number, words)| format!("{number} {words}")).collect();
    if words.is_empty() { "no change in sight".to_owned() } else { words.join(", ") }
}

/// How the sync ends, as in "hangs".
pub fn ending(forecast: &Forecast, update: &Update) -> String {
    let words = match forecast.operation {
        _ if matches!(update.course, Course::Removed(_)) => return "is removed".to_owned(),
        OperationPhase::Running => "hangs".to_owned(),
        OperationPhase::Failed => "fails".to_owned(),
        OperationPhase::Succeeded if forecast.steps.is_empty() && update.is_partial => {
            return "was not read".to_owned();
        }
        OperationPhase::Succeeded if forecast.health == Health::Healthy => "syncs".to_owned(),
        OperationPhase::Succeeded => format!("ends {}", forecast.health),
    };
    if forecast.is_certain() { words } else { format!("likely {words}") }
}

/// One sentence.
pub fn totals(analysis: &Analysis) -> String {
    let touched = touched(analysis);
    let all = count(analysis.forecasts.len(), "application");
    if touched.is_empty() {
        let unread =
            analysis.forecasts.iter().filter_map(|one| one.update.as_ref()).filter(|one| one.is_partial).count();
        return format!(
            "No change in {all}{}.",
            if unread > 0 { format!(", of which {unread} not read in full") } else { String::new() }
        );
    }
    let with = |phase: OperationPhase| touched.iter().filter(|(forecast, _)| forecast.operation == phase).count();
    let partial = touched.iter().filter(|(_, update)| update.is_partial).count();
    let troubles = [
        (with(OperationPhase::Failed), "to fail"),
        (with(OperationPhase::Running), "to hang"),
        (partial, "not read in full"),
    ];
    let troubles: String = troubles
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, words)| format!("; {number} {words}"))
        .collect();
    let changes = counts(touched.iter().flat_map(|(_, update)| &update.changes));
    format!("{}, in {} of {all}{troubles}.", crate::text::capitalized(&changes), touched.len())
}
