//! An object that a health check fails or holds, where the check has no finding of its own in this application.

use crate::fault::Fault;
use crate::health::Health;
use crate::health::HealthStatus;
use crate::health::customizations::UserCheck;
use crate::health::lua::ScriptResult;
use crate::rules::builder::FindingBuilder;
use crate::text;

/// With its rule. `None` for an object that is Suspended and holds nothing up, which is what suspending is for.
pub fn explain(fault: &Fault<'_>, check: &UserCheck, result: &ScriptResult) -> Option<(&'static str, FindingBuilder)> {
    let (task, key) = (fault.task, &check.key);
    let HealthStatus { health, message } = result.health_status();
    let is_status = !matches!(result, ScriptResult::Status { status, .. } if Health::from_name(status).is_none());
    let (rule, title, help) = match health {
        _ if result.is_error() || !is_status => {
            ("health-check-error", format!("the health check for {key} fails on {task}"), "Mend the script.")
        }
        Health::Suspended if !fault.stops_sync() => return None,
        Health::Suspended => (
            "suspended-blocks-sync",
            format!("{task} is Suspended by the health check for {key}, and the sync waits for it"),
            "Resume it, or make it an ordinary resource in a last step that has no hook, which does not wait.",
        ),
        _ => (
            "health-check-never-healthy",
            format!("the health check for {key} never says Healthy of {task}"),
            "Change the object, or have the check return `{status = \"Healthy\"}` once it is ready.",
        ),
    };
    let said = if message.is_empty() { String::new() } else { format!(": {}", text::shortened(&message, 200)) };
    let builder = FindingBuilder::of(fault, title, task.resource.name_label(format!("assessed as {health}")))
        .related([check.label(None, "its health check")])
        .because(format!("As it is written, it is {health}{said}."))
        .help(help)
        .cause(format!("{key} {health}"));
    Some((rule, builder))
}
