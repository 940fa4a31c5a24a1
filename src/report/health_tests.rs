//! The reports of `synclint health --test`.

use serde_json::{Value, json};

use super::Style;
use crate::catalog::Severity;
use crate::health::HealthStatus;
use crate::text;

/// One case of a `health_test.yaml`.
pub struct TestResult {
    pub input: String,
    pub expected_status: String,
    /// Compared only where the test gives one.
    pub expected_message: Option<String>,
    /// Or why the case could not be run.
    pub actual: Result<HealthStatus, String>,
}

impl TestResult {
    pub fn passed(&self) -> bool {
        self.actual.as_ref().is_ok_and(|actual| {
            actual.health.name() == self.expected_status
                && self.expected_message.as_ref().is_none_or(|message| *message == actual.message)
        })
    }
}

pub fn table(results: &[TestResult], style: Style) -> String {
    let mut report = String::new();
    let said = |status: &str, message: Option<&str>| {
        text::one_line(&format!("{status:<11}  {}", message.map(|message| format!("{message:?}")).unwrap_or_default()))
            .trim_end()
            .to_owned()
    };
    for result in results {
        if result.passed() {
            report += &format!(
                "{}  {} {}\n",
                style.good("pass"),
                text::one_line(&result.input),
                style.dim(&result.expected_status)
            );
            continue;
        }
        let actual = result.actual.as_ref().map_or_else(
            |why| text::one_line(why).into_owned(),
            |actual| said(actual.health.name(), Some(&actual.message)),
        );
        let expected = said(&result.expected_status, result.expected_message.as_deref());
        report += &format!(
            "{}  {}\n      expected: {expected}\n      actual:   {actual}\n",
            style.severity(Severity::Error, "FAIL"),
            text::one_line(&result.input)
        );
    }
    let passed = results.iter().filter(|result| result.passed()).count();
    report + &format!("{passed} passed, {} failed\n", results.len() - passed)
}

pub fn json(results: &[TestResult]) -> String {
    let case = |result: &TestResult| {
        let actual = result
            .actual
            .as_ref()
            .ok()
            .map(|actual| json!({"status": actual.health.name(), "message": actual.message}));
        json!({
            "input": result.input,
            "passed": result.passed(),
            "expected": {"status": result.expected_status, "message": result.expected_message},
            "actual": actual,
            "error": result.actual.as_ref().err(),
        })
    };
    let passed = results.iter().filter(|result| result.passed()).count();
    super::pretty_json(&json!({
        "version": 1,
        "passed": passed,
        "failed": results.len() - passed,
        "tests": results.iter().map(case).collect::<Value>(),
    }))
}
