//! A health check that lets an old Ready pass a new spec.

use super::wording::{about, shown_by};
use crate::catalog::Severity;
use crate::finding::Effect;
use crate::health::StatusSchema;
use crate::rules::reporter::Reporter;
use crate::target::Target;

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for tested in target.tested_checks().iter().filter(|tested| !tested.scan.gives_only_healthy()) {
        let published = tested.crds.iter().find_map(|crd| Some((crd, StatusSchema::of(crd).observed_generation()?)));
        let (Some(sample), Some((crd, field))) = (&tested.runs.stale, published) else { continue };
        let builder = about(
            tested,
            Severity::Warning,
            "passes a status that is older than the spec",
            tested.scan.line_of_word("Healthy"),
            "Healthy whatever the generation",
        )
        .related([crd.label(field, "says which spec the status is about")])
        .because("Just after a change, the old status still says ready, so the next wave starts too soon.")
        .help("Return Progressing while `observedGeneration` differs from `obj.metadata.generation`.");
        out.report(Effect::BlindSpot, builder.help(shown_by(sample)));
    }
}
