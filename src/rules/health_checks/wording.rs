//! What the findings about health checks share.

use std::sync::Arc;

use crate::catalog::Severity;
use crate::fault::Cause;
use crate::health::lua::samples::Sample;
use crate::health::tested::TestedCheck;
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::text;

pub fn about(
    tested: &TestedCheck<'_>,
    severity: Severity,
    fault: &str,
    line: Option<usize>,
    label: &str,
) -> FindingBuilder {
    let check = tested.check;
    FindingBuilder::new(severity, format!("the health check for {} {fault}", check.key), check.label(line, label))
        .subject(&check.key)
}

/// A paragraph of help that shows the object which brings a fault out.
pub fn shown_by(sample: &Sample) -> String {
    let yaml = crate::yaml::write(&sample.object);
    format!("This object brings it out:\n{}", text::indented(yaml.trim_end(), 2))
}

/// The faults of the sync that a check causes.
pub fn faults_of(tested: &TestedCheck<'_>, out: &Reporter<'_>) -> Vec<usize> {
    out.faults(|fault| matches!(fault.cause, Cause::HealthCheck(check, _) if Arc::ptr_eq(check, tested.check)))
}
