//! `synclint health` on a live Application.

use serde_json::{Value, json};

use crate::common::{Outcome, Sandbox, claim, command, consumer, finish, name, project_path, text};

fn waiting() -> String {
    std::fs::read_to_string(project_path("fixtures/live/waiting.yaml")).unwrap()
}

fn piped(sandbox: &Sandbox, input: &str, arguments: &[&str]) -> Outcome {
    finish(&mut command(sandbox.path(), &[&["health", "-"], arguments].concat()), input.as_bytes())
}

fn application(status: Value) -> String {
    let mut application: Value = serde_yaml::from_str(&waiting()).unwrap();
    application["status"] = status;
    application.to_string()
}

fn told(input: &str) -> Value {
    piped(&Sandbox::with(&[]), input, &["--format=json"]).json()["applications"][0].take()
}

/// "hook Job/migrate" for each.
fn blockers(status: Value) -> Vec<String> {
    let line = |one: &Value| format!("{} {}", text(&one["reason"]), name(&one["resource"]));
    told(&application(status))["blockers"].as_array().unwrap().iter().map(line).collect()
}

fn operation(phase: &str, message: &str, results: Value) -> Value {
    json!({"operationState": {"phase": phase, "message": message, "syncResult": {"resources": results}}})
}

#[test]
fn it_tells_what_the_sync_waits_for_since_when_why_and_what_next() {
    let outcome = piped(&Sandbox::with(&[]), &waiting(), &[]);
    assert_eq!(outcome.code, 1);
    for words in [
        "shop: the sync waits for PersistentVolumeClaim/data",
        "Running since 2025-03-01T02:10:00Z (",
        "is not Healthy yet, in Sync wave -1",
        "WaitForFirstConsumer",
        "$ kubectl describe persistentvolumeclaim/data -n shop",
        "Not applied Deployment/web",
        "Git has moved on",
        "$ argocd app terminate-op argocd/shop",
    ] {
        assert!(outcome.says(words), "{words}: {outcome:?}");
    }
    assert!(!outcome.says("Application health: Healthy") && !outcome.says("settings"), "{outcome:?}");
}

#[test]
fn an_application_may_come_from_argocd_without_its_kind() {
    let mut bare: Value = serde_yaml::from_str(&waiting()).unwrap();
    bare.as_object_mut().unwrap().retain(|key, _| key != "apiVersion" && key != "kind");
    let expected = told(&waiting());
    assert!(expected["blockers"][0].is_object());
    for input in [serde_yaml::to_string(&bare).unwrap(), bare.to_string(), json!([bare]).to_string()] {
        assert_eq!(told(&input), expected, "{input}");
    }
}

#[test]
fn the_repository_gives_the_finding_even_if_it_is_suppressed() {
    let sandbox = Sandbox::with(&[
        ("synclint.yaml", "storageClasses: {late: WaitForFirstConsumer}\n"),
        ("shop/web.yaml", &consumer(0)),
        ("blog/all.yaml", &format!("{}---\n{}", claim(-1), consumer(0))),
    ]);
    let predicted = |claim: &str| {
        sandbox.write("shop/claim.yaml", claim);
        let report = piped(&sandbox, &waiting(), &[".", "--format=json"]).json();
        let line = |one: &Value| format!("{} {}", text(&one["rule"]), text(&one["location"]["path"]));
        Vec::from_iter(report["applications"][0]["findings"].as_array().unwrap().iter().map(line))
    };
    assert!(predicted(&claim(0)).is_empty());
    let suppressed = format!("# synclint: ignore[pvc-before-consumer] it was fine before\n{}", claim(-1));
    for claim in [claim(-1), suppressed] {
        assert_eq!(predicted(&claim), ["pvc-before-consumer shop/claim.yaml"]);
    }
    sandbox.write("argocd/shop.yaml", waiting().split("status:").next().unwrap());
    assert!(piped(&sandbox, &waiting(), &["."]).says("by 1 finding: error[pvc-before-consumer]"));
}

#[test]
fn without_a_finding_it_says_what_the_repository_does_not_tell() {
    let sandbox = Sandbox::with(&[("shop/claim.yaml", &claim(0)), ("shop/web.yaml", &consumer(0))]);
    let outcome = piped(&sandbox, &waiting(), &["."]);
    assert!(outcome.says("No finding in shop is about this. The repository does not tell"), "{outcome:?}");
}

#[test]
fn live_objects_beside_it_give_the_reason() {
    let pending = claim(-1).replace("name: data", "name: data\n  namespace: shop") + "status: {phase: Pending}\n";
    let sandbox = Sandbox::with(&[("live/claim.yaml", &pending)]);
    let report = piped(&sandbox, &waiting(), &["live", "--format=json"]).json();
    assert_eq!(report["applications"][0]["blockers"][0]["health"], "Progressing");
    assert_eq!((&report["health"], &report["applications"][0]["findings"]), (&json!("Missing"), &Value::Null));
}

#[test]
fn each_state_of_an_operation_names_its_resources() {
    let hook =
        json!({"group": "batch", "kind": "Job", "name": "migrate", "hookType": "PreSync", "hookPhase": "Running"});
    let applied = json!({"kind": "Service", "name": "web", "status": "Synced", "hookPhase": "Running"});
    let refused = json!({"kind": "Secret", "name": "key", "status": "SyncFailed", "hookPhase": "Failed"});
    let waits = "waiting for completion of hook batch/Job/migrate and 1 more resources";
    for (status, expected) in [
        (operation("Running", waits, json!([applied, hook])), &["hook Job/migrate", "health Service/web"][..]),
        (operation("Running", waits, json!([])), &["hook Job/migrate"]),
        (operation("Running", "one or more tasks are running", json!([hook])), &["hook Job/migrate"]),
        (operation("Running", "waiting for deletion of /Secret/old", json!([applied])), &["deletion Secret/old"]),
        (operation("Running", "waiting for pruning confirmation of /Secret/a", json!([])), &["confirmation Secret/a"]),
        (
            operation("Running", "failed. Retrying attempt #2 at 2:10AM.", json!([applied, refused])),
            &["failed Secret/key"],
        ),
        (operation("Failed", "one or more objects failed", json!([applied, refused])), &["failed Secret/key"]),
        (operation("Succeeded", "successfully synced", json!([applied])), &[]),
    ] {
        assert_eq!(blockers(status.clone()), expected, "{status}");
    }
}

#[test]
fn after_a_sync_it_names_what_is_not_healthy_or_not_synced() {
    let resources = json!([
        {"kind": "ConfigMap", "name": "old", "status": "OutOfSync", "requiresPruning": true},
        {"kind": "ConfigMap", "name": "drifts", "status": "OutOfSync"},
        {"kind": "Pod", "name": "web", "status": "Synced", "health": {"status": "Degraded"}},
        {"kind": "Pod", "name": "fine", "status": "Synced", "health": {"status": "Healthy"}},
    ]);
    let found = blockers(json!({"sync": {"status": "OutOfSync"}, "resources": resources}));
    assert_eq!(found, ["unhealthy Pod/web", "out-of-sync ConfigMap/drifts", "not-pruned ConfigMap/old"]);

    let mut status = json!({"sync": {"status": "Synced"}, "health": {"status": "Healthy"}});
    let well = piped(&Sandbox::with(&[]), &application(status.clone()), &[]);
    assert!(well.code == 0 && well.says("shop: Synced and Healthy"), "{well:?}");
    status["conditions"] =
        json!([{"type": "ComparisonError", "message": "cannot read https://me:s3cret@example.com/x"}]);
    let failing = piped(&Sandbox::with(&[]), &application(status), &[]);
    assert!(failing.code == 1 && failing.says("ComparisonError: cannot read https://example.com/x"), "{failing:?}");
}

#[test]
fn a_name_stays_one_word_of_a_command() {
    let result = json!({"kind": "Service", "name": "a'; echo $(b)", "namespace": "c d", "hookPhase": "Running"});
    let report = told(&application(operation("Running", "", json!([result]))));
    assert_eq!(report["blockers"][0]["advice"]["commands"][0], r"kubectl describe 'service/a'\''; echo $(b)' -n 'c d'");
}

#[test]
fn an_application_from_git_is_said_to_have_no_status() {
    let outcome = piped(&Sandbox::with(&[]), waiting().split("status:").next().unwrap(), &[]);
    assert!(outcome.says("Application/shop has no status"), "{outcome:?}");
}
