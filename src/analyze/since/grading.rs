//! Joins what a first sync would meet with what this update does.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::finding::{Effect, Finding};

/// An error that this update does not meet becomes a warning. What only an update meets is added, if one happens.
pub(in crate::analyze) fn join(first: &mut Vec<Finding>, update: Vec<Finding>, is_touched: bool, revision: &str) {
    let mut met: FxHashMap<_, Vec<Finding>> = FxHashMap::default();
    update
        .into_iter()
        .for_each(|finding| met.entry((finding.rule, finding.resource.clone())).or_default().push(finding));
    for finding in first.iter_mut() {
        let now = met.get(&(finding.rule, finding.resource.clone())).map_or(&[][..], Vec::as_slice);
        let same = now.iter().find(|own| own.subject == finding.subject).or(now.first());
        // It may be a risk on a first sync, and what stops this one.
        if let Some(same) =
            same.filter(|same| is_touched && (same.severity, same.stops_sync) > (finding.severity, finding.stops_sync))
        {
            *finding = Finding { subject: std::mem::take(&mut finding.subject), ..same.clone() };
        }
        finding.stops_sync = is_touched && same.is_some_and(|same| same.stops_sync);
        let outcome = match finding.effect {
            _ if finding.severity < Severity::Error => continue,
            Effect::SyncHangs => "hang",
            Effect::SyncFails => "fail",
            Effect::NeverHealthy => "not turn Healthy",
            Effect::SlowToFail | Effect::BlindSpot | Effect::Drift | Effect::DataLoss => "have this fault",
        };
        if same.is_some_and(|same| same.severity == Severity::Error) {
            finding.detail += &format!(" This merge will {outcome}, even with what {revision} left in the cluster.");
        } else {
            finding.severity = Severity::Warning;
            let will = if same.is_some() { "may" } else { "will" };
            finding.detail += &format!(
                " This merge {will} pass, thanks to what {revision} left in the cluster; \
                 a rebuild from nothing would {outcome}."
            );
        }
    }
    for finding in first.iter() {
        met.remove(&(finding.rule, finding.resource.clone()));
    }
    first.extend(met.into_values().flatten().filter(|_| is_touched));
}
