//! Finds the applications of a repository: it follows Applications, and guesses where there are none.

mod applications;
mod apps_chart;
mod candidates;
mod clusters;
mod definitions;
mod follow;
mod grouping;
mod health_checks;
mod layout;
mod loaded;
mod names;
mod passed_over;
mod progress;
mod references;
mod root_values;
mod roots;
mod scope;
mod set_inputs;
mod skipped;

use self::layout::Layout;
pub use self::progress::Progress;
pub use self::scope::Scope;
use crate::fleet::Fleet;

/// Adds the applications, in no order, and with names that may repeat.
pub fn discover(scope: &Scope<'_>, fleet: &mut Fleet) {
    let layout = Layout::of(scope, &mut fleet.stats);
    match scope.settings.app_per {
        Some(app_per) => grouping::as_stated(scope, &layout, app_per, fleet),
        None => applications::add_all(scope, &layout, fleet),
    }
    if let Some(stdin) = scope.stdin {
        fleet.applications.extend(grouping::of_stdin(scope, stdin, &mut fleet.errors));
    }
    fleet.argo_settings = health_checks::documents_with_settings(scope, &layout);
    health_checks::add_undeployed(scope, &layout, fleet);
}
