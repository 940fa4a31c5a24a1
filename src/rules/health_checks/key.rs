//! A key for a health check that is rejected, or that no kind can match.

use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::customizations::UserCheck;
use crate::health::keys::{self, KeyEffect};
use crate::manifest::Label;
use crate::model::plan::defined_kind;
use crate::model::{App, Stage};
use crate::rules::{FindingBuilder, Reporter};

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let customizations = &app.cluster.own.customizations;
    for found in &customizations.faults {
        let (verb, consequence) = match found.fault.harm {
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
        let draft = FindingBuilder::new(Severity::Error, format!("the key `{}` {verb}", found.key), primary)
            .because(format!("{}. {consequence}", crate::text::capitalized(&found.fault.reason)))
            .help(&found.fault.help)
            .subject(&found.key);
        match (
            found.fault.harm,
            app.find("ConfigMap", &found.owner.name, None).filter(|_| found.owner.kind == "ConfigMap"),
        ) {
            (KeyEffect::Ignored, _) => out.report(Effect::BlindSpot, draft),
            (_, Some(member)) => out.rejected(member, Stage::Apply, draft),
            (_, None) => out.report(Effect::SyncFails, draft),
        }
    }
    for check in &customizations.checks {
        let Some(reason) = keys::unmatchable(&check.key).or_else(|| misspelled_kind(app, check)) else { continue };
        let form =
            if check.has_own_key { "`resource.customizations.health.<group>_<Kind>`" } else { "`<group>/<Kind>`" };
        let written = if check.has_own_key { keys::split_key(&check.key) } else { check.key.clone() };
        let draft = FindingBuilder::new(
            Severity::Error,
            format!("the key `{written}` matches no kind"),
            check.label(None, &reason),
        )
        .because(format!("{}. The check never runs, and Argo CD does not say so.", crate::text::capitalized(&reason)))
        .help(format!("Write it as {form}, or with the kind alone for a core kind."));
        out.report(Effect::BlindSpot, draft.subject(&check.key));
    }
}

/// A CRD in sight shows that the key has its plural, or the wrong case.
fn misspelled_kind(app: &App<'_>, check: &UserCheck) -> Option<String> {
    let (group, kind) = check.key.split_once('/').filter(|_| app.cluster.crd(&check.key).is_none())?;
    let spells = |crd: &&crate::manifest::Resource| {
        crd.spec().get("group").is(group)
            && ["names.kind", "names.plural"].iter().any(|name| crd.spec().at(name).text().eq_ignore_ascii_case(kind))
    };
    app.cluster.crds().find(spells).map(|crd| format!("the kind is `{}`", defined_kind(crd)))
}
