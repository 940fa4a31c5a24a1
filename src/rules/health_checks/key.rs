//! A key for a health check that is rejected, or that no kind can match.

use rustc_hash::FxHashSet;

use crate::catalog::Severity;
use crate::fault::Cause;
use crate::finding::Effect;
use crate::health::customizations::KeyFault;
use crate::health::customizations::UserCheck;
use crate::health::keys::{self, KeyEffect};
use crate::manifest::{Label, Resource};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::Target;
use crate::text;

pub fn explain(found: &KeyFault) -> FindingBuilder {
    let (verb, consequence) = match found.fault.effect {
        KeyEffect::Rejected => ("is rejected", "The API server refuses all of argocd-cm."),
        KeyEffect::BreaksSettings => (
            "breaks Argo CD's settings",
            "They fail to load, so every application turns Unknown and every sync ends in an error.",
        ),
        KeyEffect::Ignored => ("is passed over", "The check never runs."),
    };
    let primary = Label {
        location: found.location.clone(),
        message: found.fault.reason.clone(),
        resource: Some(found.owner.clone()),
    };
    FindingBuilder::new(Severity::Error, format!("the key `{}` {verb}", found.key), primary)
        .because(format!("{}. {consequence}", text::capitalized(&found.fault.reason)))
        .help(&found.fault.help)
        .subject(&found.key)
}

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    let customizations = &target.cluster.this_app.customizations;
    let applied = out.sync.faults.iter().filter_map(|fault| match fault.cause {
        Cause::HealthCheckKey(found) => Some((&found.owner, &found.key)),
        _ => None,
    });
    let applied: FxHashSet<_> = applied.collect();
    for found in customizations.faults.iter().filter(|found| !applied.contains(&(&found.owner, &found.key))) {
        let is_ignored = found.fault.effect == KeyEffect::Ignored;
        out.report(if is_ignored { Effect::BlindSpot } else { Effect::SyncFails }, explain(found));
    }
    for check in &customizations.checks {
        let Some(reason) = keys::unmatchable(&check.key).or_else(|| misspelled_kind(target, check)) else { continue };
        let form =
            if check.has_own_key { "`resource.customizations.health.<group>_<Kind>`" } else { "`<group>/<Kind>`" };
        let written = if check.has_own_key { keys::split_key(&check.key) } else { check.key.clone() };
        let builder = FindingBuilder::new(
            Severity::Error,
            format!("the key `{written}` matches no kind"),
            check.label(None, &reason),
        )
        .because(format!("{}. The check never runs, and Argo CD does not say so.", text::capitalized(&reason)))
        .help(format!("Write it as {form}, or with the kind alone for a core kind."));
        out.report(Effect::BlindSpot, builder.subject(&check.key));
    }
}

/// A CRD in sight shows that the key has its plural, or the wrong case.
fn misspelled_kind(target: &Target<'_>, check: &UserCheck) -> Option<String> {
    let (group, kind) = check.key.split_once('/').filter(|_| target.cluster.crd(&check.key).is_none())?;
    let spells = |crd: &&Resource| {
        crd.spec().get("group").is(group)
            && ["names.kind", "names.plural"].iter().any(|name| crd.spec().at(name).text().eq_ignore_ascii_case(kind))
    };
    target.cluster.crds().find(spells).map(|crd| format!("the kind is `{}`", crd.defined_kind()))
}
