//! What Argo CD reads of an Application, and what is said when that is broken or out of sight.

use crate::common::{Sandbox, project_path};
use crate::gitops::{application, assert_gap, config_map, coverage, objects, repository};

const OWN: &str = "--repository=https://git.example.com/gitops.git=.";

fn shop(source: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = repository(files);
    sandbox.write("argocd/shop.yaml", application("shop", source));
    sandbox
}

#[test]
fn the_plan_of_a_broken_source_is_a_comparison_error() {
    let sandbox = shop("path: shpo", &[("shop/settings.yaml", &config_map("settings"))]);
    let plan = sandbox.run(&["plan", OWN, "--format=json", "--application=shop"]).json();
    let verdict = ["operation", "syncStatus", "health"].map(|key| plan["applications"][0][key].clone());
    assert_eq!(verdict, ["Failed", "Unknown", "Unknown"]);
    assert_eq!(plan["applications"][0]["stoppedBy"][0]["rule"], "render-fails");
    assert!(sandbox.run(&[OWN]).says("Did you mean `shop`?"));
}

#[test]
fn an_annotation_on_the_application_suppresses_its_findings() {
    let annotations = "  annotations: {synclint/ignore: render-fails, synclint/reason: soon}\nspec:";
    let sandbox = repository(&[("argocd/shop.yaml", &application("shop", "path: gone").replace("spec:", annotations))]);
    let outcome = sandbox.check(&[OWN]);
    assert_eq!((outcome.code, outcome.findings().len()), (0, 0));
}

#[test]
fn the_last_lines_tell_how_much_was_read() {
    let sandbox = shop("path: shop", &[("shop/settings.yaml", &config_map("settings"))]);
    sandbox.write("argocd/cache.yaml", application("cache", "chart: redis, targetRevision: 1.0.0"));
    let outcome = sandbox.run(&[]);
    assert_eq!(
        Vec::from_iter(outcome.stdout.lines().rev().take(2)),
        [
            "`synclint fetch` would add the remote sources of 1 application.",
            "No findings, with 1 of 2 applications checked in full."
        ]
    );
    assert_eq!(coverage(&sandbox.check(&["--application=sh*"])), ["shop full"]);
    sandbox.write("synclint.yaml", "clusters: [{name: east}]\nrendered: {wiki: shop/settings.yaml}\n");
    assert!(
        sandbox.run(&[]).says("matches east under `clusters`")
            && sandbox.run(&[]).says("matches wiki under `rendered`")
    );
}

#[test]
fn files_stored_under_a_folders_name_hold_for_its_application() {
    let sandbox = Sandbox::copy_of(&project_path("fixtures/stored/before-renaming"));
    let outcome = sandbox.check(&[]);
    assert!(coverage(&outcome).contains(&"shop-prod full".to_owned()), "{outcome:?}");
    assert_eq!((outcome.summary().len(), &outcome.json()["staleBaseline"]), (0, &serde_json::json!([])));
    std::fs::remove_file(sandbox.path().join("synclint.yaml")).unwrap();
    assert_eq!(sandbox.check(&[]).summary().len(), 2);
}

#[test]
fn jsonnet_gets_its_variables_and_libraries() {
    let main = "local lib = import 'map.libsonnet';\n\
        function(count) [lib(std.extVar('app') + i) for i in std.range(1, count)]";
    let library = "function(name) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}}";
    let options = "{libs: [vendor], extVars: [{name: app, value: $ARGOCD_APP_NAME}], \
        tlas: [{name: count, value: '2', code: true}]}";
    let source = format!("path: shop, directory: {{jsonnet: {options}}}");
    let sandbox = shop(&source, &[("shop/main.jsonnet", main), ("vendor/map.libsonnet", library)]);
    assert_eq!(objects(&sandbox), ["shop1", "shop2"]);

    sandbox.write("vendor/map.libsonnet", "function(name)\n  error 'no ' + name");
    let findings = sandbox.check(&[OWN]).findings();
    let place = &findings[0]["related"][0]["location"];
    assert_eq!(
        (&findings[0]["rule"], &place["path"], &place["line"]),
        (&"render-fails".into(), &"vendor/map.libsonnet".into(), &2.into())
    );
}

#[test]
fn jsonnet_reads_nothing_outside_and_does_not_run_on() {
    let outer = Sandbox::with(&[
        ("secret.txt", "hunter2"),
        ("repo/.git/config", ""),
        ("repo/synclint.yaml", "renderTimeout: 1"),
    ]);
    outer.write("repo/argocd/shop.yaml", application("shop", "path: shop"));
    let endless = "local count(n) = if n == 0 then 1 else count(n - 1) + count(n - 1); count(99)";
    for (code, reason) in [("error importstr '../../secret.txt'", "cannot be imported"), (endless, "time limit")] {
        outer.write("repo/shop/main.jsonnet", code);
        let outcome = outer.check(&["repo"]);
        assert_gap(&outcome, "shop", "none", reason);
        assert!(!outcome.says("hunter2") && outcome.findings().is_empty());
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_build_option_is_needed_only_of_an_argocd_cm_in_sight() {
    let files = [("shop/kustomization.yaml", "resources: [../common.yaml]"), ("common.yaml", &config_map("common"))];
    let sandbox = shop("path: shop", &files);
    assert_eq!(sandbox.check(&[OWN]).summary(), [""; 0]);
    sandbox.write("argocd/cm.yaml", config_map("argocd-cm"));
    assert_eq!(sandbox.check(&[OWN]).summary(), ["error render-fails Application/shop"]);
}

#[test]
#[ignore = "needs helm"]
fn a_root_chart_without_its_values_raises_no_error() {
    let root = application("shop", "path: 'shop/{{ .Values.environment }}-app'");
    let files =
        [("root/Chart.yaml", "apiVersion: v2\nname: root\nversion: 1.0.0"), ("root/templates/shop.yaml", &root)];
    let sandbox = repository(&files);
    assert_eq!(sandbox.check(&[OWN]).summary(), [""; 0]);
    assert_gap(&sandbox.check(&[OWN]), "shop", "none", "without the value `environment`");
    sandbox.write("root/values.yaml", "environment: prod");
    assert_eq!(sandbox.check(&[OWN]).summary(), ["error render-fails Application/shop"]);
}

#[test]
#[ignore = "needs helm"]
fn a_root_chart_that_hands_on_values_which_it_lacks_raises_no_error() {
    let chart = |name: &str| format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n");
    let sandbox = repository(&[
        ("root/Chart.yaml", &chart("root")),
        ("root/templates/shop.yaml", &application("shop", "path: shop, helm: {valuesObject: {{ toJson .Values }} }")),
        ("shop/Chart.yaml", &chart("shop")),
        ("shop/templates/notes.yaml", &config_map("{{ .Values.region.name }}")),
    ]);
    let outcome = sandbox.check(&[OWN]);
    assert!(!outcome.summary().iter().any(|one| one.starts_with("error")), "{outcome:?}");
    assert_gap(&outcome, "shop", "none", "helm failed");
    assert!(outcome.says("without the values that it hands on"), "{outcome:?}");
    sandbox.write("root/values.yaml", "zone: {name: north}");
    assert_eq!(sandbox.check(&[OWN]).summary(), ["error render-fails Application/shop"]);
}
