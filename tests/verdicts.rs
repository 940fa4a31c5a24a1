//! Holds the forecast to what Argo CD's real controller did. `fixtures/verdicts/README.md` has the method.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Sandbox, project_path, text};

fn verdicts(name: &str) -> Vec<Value> {
    let lines = fs::read_to_string(project_path(&format!("fixtures/verdicts/{name}.jsonl"))).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each case is an Application with a cluster of its own, so that one run judges them all.
fn write(sandbox: &Sandbox, cases: &[Value], side: &str) {
    let documents = |objects: &[Value]| objects.iter().map(|object| format!("---\n{object:#}\n")).collect::<String>();
    let application = |case: &Value| {
        let name = text(&case["name"]);
        sandbox.write(&format!("apps/{name}/objects.yaml"), documents(case[side].as_array().unwrap()));
        let spec = json!({
            "project": "default",
            "source": {"repoURL": "https://git.example.com/gitops.git", "path": format!("apps/{name}")},
            "destination": {"name": name, "namespace": case["namespace"]},
            "syncPolicy": {"automated": {"prune": case["prune"]}, "syncOptions": case["syncOptions"]},
        });
        let metadata = json!({"name": name, "namespace": "argocd"});
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec})
    };
    sandbox.write("argocd/applications.yaml", documents(&cases.iter().map(application).collect::<Vec<_>>()));
}

fn disagreement(case: &Value, forecast: &Value, findings: &[&Value]) -> Option<String> {
    let has = |severity: &str| findings.iter().any(|finding| finding["severity"] == severity);
    let is_green = [&case["operation"], &case["health"], &case["sync"]] == ["Succeeded", "Healthy", "Synced"];
    let deletes = ["deleted", "recreated"].iter().any(|list| case[list].as_array().is_some_and(|all| !all.is_empty()));
    if is_green && !deletes && has("error") {
        return Some("a false error".to_owned());
    }
    if case["operation"] != "Succeeded" && forecast["stoppedBy"] == json!([]) {
        return Some("no finding explains the stop".to_owned());
    }
    let ends_as = |verdict: &Value| {
        forecast["operation"] == text(&verdict["operation"]).replace("Error", "Failed")
            && (verdict["operation"] != "Succeeded" || forecast["health"] == verdict["health"])
    };
    let stops_there = case["stoppedAt"].is_null() || forecast["stoppedAt"] == case["stoppedAt"];
    let agrees = stops_there && (ends_as(case) || case.get("later").is_some_and(ends_as));
    (!agrees).then(|| format!("{} and {}, at {}", forecast["operation"], forecast["health"], forecast["stoppedAt"]))
}

fn assert_agreement(sandbox: &Sandbox, cases: &[Value], arguments: &[&str]) {
    let plan = sandbox.run(&[&["plan", ".", "--format=json"], arguments].concat()).json();
    let findings = sandbox.check(arguments).findings();
    let (mut disagreements, mut certain) = (Vec::new(), 0);
    for case in cases {
        let forecast = plan["applications"].as_array().unwrap().iter().find(|one| one["name"] == case["name"]).unwrap();
        let own: Vec<&Value> = findings.iter().filter(|finding| finding["application"] == case["name"]).collect();
        disagreements.extend(disagreement(case, forecast, &own).map(|what| format!("{}: {what}", case["name"])));
        certain += usize::from(forecast["certain"] == true);
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(certain * 10 >= cases.len() * 9, "only {certain} of {} are certain", cases.len());
}

#[test]
fn first_syncs_end_as_the_controller_ended_them() {
    let (sandbox, cases) = (Sandbox::copy_of(&project_path("fixtures/verdicts/cluster")), verdicts("first-syncs"));
    write(&sandbox, &cases, "objects");
    assert_agreement(&sandbox, &cases, &[]);
}

#[test]
#[ignore = "needs git"]
fn updates_end_as_the_controller_ended_them() {
    let (sandbox, cases) = (Sandbox::copy_of(&project_path("fixtures/verdicts/cluster")), verdicts("updates"));
    write(&sandbox, &cases, "before");
    sandbox.commit();
    write(&sandbox, &cases, "objects");
    assert_agreement(&sandbox, &cases, &["--since=HEAD"]);
}
