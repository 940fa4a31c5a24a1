//! Runs every case in `fixtures/cases`.

use crate::common::{Case, Sandbox, name, run, text};
use serde_json::Value;

fn is_about(finding: &Value, resource: &str) -> bool {
    std::iter::once(finding)
        .chain(finding["related"].as_array().unwrap())
        .any(|party| name(&party["resource"]) == resource)
}

fn faults(case: &Case, side: &str, expected: &[Value]) -> Vec<String> {
    let Some(path) = case.side(side) else { return expected.iter().map(|_| format!("has no {side} side")).collect() };
    let outcome = run(&case.folder, &case.with_arguments(&["check", &path, "--format", "json"]));
    let findings = outcome.findings();
    let is_met = |wanted: &&Value| {
        findings.iter().any(|found| {
            found["rule"] == wanted["rule"]
                && found["severity"] == wanted["severity"]
                && is_about(found, text(&wanted["resource"]))
        })
    };
    let serious: Vec<&Value> = findings.iter().filter(|finding| finding["severity"] != "note").collect();
    let unexpected = serious.iter().filter(|found| expected.iter().all(|wanted| wanted["rule"] != found["rule"]));
    (expected.iter().filter(|wanted| !is_met(wanted)).map(|wanted| format!("{side} lacks {wanted}")))
        .chain(unexpected.map(|found| format!("{side} has {}", found["message"])))
        .chain((outcome.code != i32::from(!serious.is_empty())).then(|| format!("{side} exits with {}", outcome.code)))
        .collect()
}

#[test]
fn the_broken_side_has_its_findings_and_the_fixed_side_has_none() {
    let mut all = Vec::new();
    for case in Case::all() {
        let found = faults(&case, "broken", &case.expected).into_iter().chain(faults(&case, "fixed", &[]));
        all.extend(found.map(|fault| format!("{}: {fault}", case.name())));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn the_plan_stops_where_an_error_says_so_and_never_without_a_finding() {
    for case in Case::all() {
        for path in ["broken", "fixed"].into_iter().filter_map(|side| case.side(side)) {
            let findings = run(&case.folder, &case.with_arguments(&["check", &path, "--format", "json"])).findings();
            let plan = run(&case.folder, &case.with_arguments(&["plan", &path, "--format", "json"])).json();
            for application in plan["applications"].as_array().unwrap() {
                let stoppers = findings.iter().filter(|finding| {
                    finding["application"] == application["name"] && text(&finding["effect"]).starts_with("sync-")
                });
                let has = |severity: &str| stoppers.clone().any(|finding| finding["severity"] == severity);
                // A warning may be about a later sync.
                let agrees = match application["operation"] == "Succeeded" {
                    true => !has("error"),
                    false => has("error") || has("warning"),
                };
                assert!(agrees, "{} {path}", case.name());
                assert_eq!(
                    application["stoppedAt"].is_null(),
                    application["operation"] == "Succeeded",
                    "{} {path}",
                    case.name()
                );
            }
        }
    }
}

#[test]
fn a_crd_that_defines_no_kind_draws_no_note() {
    let patch =
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\n";
    let whole = format!("{patch}spec: {{group: example.com, names: {{kind: Widget}}}}\n");
    let findings =
        |text: &str| Sandbox::with(&[("crd.yaml", text)]).check(&["--ignore=invalid-field"]).findings().len();
    assert_eq!([findings(patch), findings(&whole)], [0, 1]);
}
