//! A repository cannot make a render reach the network, run a program, or read or write elsewhere.

use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::{charted, kustomized, write_chart};
use crate::common::{Outcome, Sandbox, claim, command, finish};
use crate::gitops::{application, application_with, assert_gap, config_map, coverage, objects, repository, source};

/// A URL on this machine, and a message for each connection to it, sent before that is closed.
fn listen() -> (String, Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, connections)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || listener.incoming().try_for_each(|_connection| sender.send(())));
    (url, connections)
}

/// A proxy would take a connection that the listener is to see.
fn check_without_proxy(sandbox: &Sandbox) -> Outcome {
    let mut check = command(sandbox.path(), &["check", "--format=json"]);
    finish(check.envs([("no_proxy", "127.0.0.1"), ("NO_PROXY", "127.0.0.1")]), b"")
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_by_itself_would_be_seen_to_connect() {
    let (url, connections) = listen();
    let sandbox = kustomized(0, &format!("patches: [{{path: '{url}/patch.yaml'}}]\n"));
    std::process::Command::new("kustomize").current_dir(sandbox.path()).args(["build", "prod"]).output().unwrap();
    assert!(connections.try_recv().is_ok());
}

#[test]
#[ignore = "needs kustomize"]
fn no_url_in_a_kustomization_is_contacted() {
    let (url, connections) = listen();
    for overlay in [
        "bases: ['URL/org/repo.git//base?ref=v1']",
        "components: ['URL/component']",
        "patches: [{path: 'URL/patch.yaml'}]",
        "PATCHES: [{Path: 'URL/patch.yaml'}]",
        "Bases: ['URL/base.yaml']",
        "patchesStrategicMerge: ['URL/patch.yaml']",
        "configMapGenerator: [{name: a, FILES: ['a=URL/a']}]",
        "secretGenerator: [{name: a, envs: ['URL/a']}]",
        "replacements: [{path: 'URL/a.yaml'}]",
        "openapi: {path: 'URL/schema.json'}",
        "crds: ['URL/crd.json']",
        "transformers: ['URL/transformer.yaml']",
        "transformers: [\"apiVersion: builtin\\nkind: PatchTransformer\\nmetadata: {name: a}\\npath: URL/patch.yaml\"]",
        "helmCharts: [{name: redis, repo: 'URL'}]",
    ] {
        let outcome = check_without_proxy(&kustomized(0, &overlay.replace("URL", &url)));
        assert_eq!(coverage(&outcome), ["prod partial"], "{overlay}: {outcome:?}");
        assert!(connections.try_recv().is_err(), "{overlay}");
    }
}

#[test]
#[ignore = "needs helm"]
fn no_url_in_a_chart_is_contacted() {
    let (url, connections) = listen();
    let sandbox =
        charted(&format!("dependencies: [{{name: redis, version: 1.0.0, repository: '{url}'}}]\n"), &claim(0));
    write_chart(&sandbox, "shop/charts/inner", "", &config_map("inner"));
    for chart in ["shop", "shop/charts/inner"] {
        sandbox.write(&format!("{chart}/values.schema.json"), format!(r#"{{"$ref": "{url}/schema.json"}}"#));
    }
    sandbox.write(
        "argocd/shop.yaml",
        application("shop", &format!("path: shop, helm: {{valueFiles: ['{url}/values.yaml']}}")),
    );
    assert_gap(&check_without_proxy(&sandbox), "shop", "partial", "values.yaml are remote");
    assert!(connections.try_recv().is_err());
}

#[cfg(unix)]
#[test]
#[ignore = "needs kustomize"]
fn a_plugin_is_not_run() {
    for key in ["generators", "transformers", "validators"] {
        let sandbox = kustomized(0, &format!("{key}: [plugin.yaml]\n"));
        let (script, mark) = (sandbox.path().join("prod/run.sh"), sandbox.path().join("ran"));
        super::tools::write_script(&sandbox, "prod/run.sh", &format!("echo > {}", mark.display()));
        let function = format!("config.kubernetes.io/function: 'exec: {{path: {}}}'", script.display());
        sandbox.write(
            "prod/plugin.yaml",
            format!("apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations:\n    {function}\n"),
        );
        assert_gap(&sandbox.check(&[]), "prod", "partial", "the plugin plugin.yaml is not run");
        assert!(!mark.exists());
    }
}

/// A folder beside the repository, and the relative way to it from a folder at the repository's top.
#[cfg(unix)]
fn outside() -> (Sandbox, String) {
    let outside = Sandbox::with(&[
        ("kustomization.yaml", "resources: [templates/main.yaml]\n"),
        ("values.yaml", "name: private\n"),
    ]);
    write_chart(&outside, ".", "", &config_map("private"));
    let way = format!("../../{}", outside.path().file_name().unwrap().to_str().unwrap());
    (outside, way)
}

#[cfg(unix)]
#[track_caller]
fn assert_refused(sandbox: &Sandbox, case: &str) {
    let (report, rendered) = (sandbox.check(&[]), sandbox.run(&["render"]));
    assert!(report.json()["coverage"].to_string().contains("is refused"), "{case}: {report:?}");
    assert!(!rendered.says("name: private"), "{case}: {rendered:?}");
}

#[cfg(unix)]
#[test]
#[ignore = "needs kustomize"]
fn kustomize_reads_nothing_outside_the_repository() {
    let (outside, way) = outside();
    for overlay in [
        "bases: [OUT]",
        "bases: [OUT/templates/main.yaml]",
        "configMapGenerator: [{name: a, files: [OUT/values.yaml]}]",
        "patches: [{path: OUT/templates/main.yaml, target: {kind: Deployment}}]",
        "helmCharts: [{name: extra, valuesFile: OUT/values.yaml}]",
    ] {
        for path in [way.as_str(), outside.path().to_str().unwrap(), "link"] {
            let sandbox = kustomized(0, &overlay.replace("OUT", path));
            write_chart(&sandbox, "prod/charts/extra", "", &config_map("a{{ .Values.name }}"));
            std::os::unix::fs::symlink(outside.path(), sandbox.path().join("prod/link")).unwrap();
            assert_refused(&sandbox, &format!("{overlay} {path}"));
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs helm"]
fn helm_reads_nothing_outside_the_repository() {
    let (outside, way) = outside();
    let template = config_map("{{ .Values.name | default \"public\" }}");
    for (link, target) in
        [("templates/link.yaml", "templates/main.yaml"), ("values.yaml", "values.yaml"), ("crds", "templates")]
    {
        let sandbox = charted("", &template);
        std::os::unix::fs::symlink(outside.path().join(target), sandbox.path().join("shop").join(link)).unwrap();
        assert_refused(&sandbox, link);
    }
    let dependency = format!("dependencies: [{{name: a, version: 1.0.0, repository: 'file://{way}'}}]\n");
    assert_refused(&charted(&dependency, &template), "dependency");
    for helm in ["valueFiles: [OUT/values.yaml]", "fileParameters: [{name: name, path: OUT/values.yaml}]"] {
        let sandbox = charted("", &template);
        sandbox.write(
            "argocd/shop.yaml",
            application("shop", &format!("path: shop, helm: {{{}}}", helm.replace("OUT", &way))),
        );
        assert_refused(&sandbox, helm);
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn text_that_starts_with_a_dash_is_no_flag() {
    let helm = "releaseName: --help, valueFiles: [--version], parameters: [{name: --debug, value: --help}]";
    let chart =
        format!("destination: {{namespace: --help}}, source: {}", source(&format!("path: --chart, helm: {{{helm}}}")));
    let sandbox = repository(&[
        ("argocd/apps.yaml", &(application_with("chart", &chart) + &application("overlay", "path: --help"))),
        ("--chart/--version", "name: file\n"),
        ("--help/kustomization.yaml", "resources: [--help.yaml]\n"),
        ("--help/--help.yaml", &config_map("overlay")),
    ]);
    write_chart(&sandbox, "--chart", "", &config_map("{{ .Release.Name }}-{{ .Values.name }}{{ .Release.Namespace }}"));
    assert_eq!(objects(&sandbox), ["help-file--help", "overlay"]);
}

#[test]
#[ignore = "needs kustomize, helm and git"]
fn nothing_is_written_into_the_repository_or_left_behind() {
    let (sandbox, temporary) = (kustomized(0, ""), Sandbox::with(&[]));
    write_chart(&sandbox, "shop", "dependencies: [{name: disk, version: 1.0.0, repository: 'file://../disk'}]\n", "");
    write_chart(&sandbox, "disk", "", &config_map("disk"));
    sandbox.git(&["init"]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-m", "all"]);
    let outcome = finish(command(sandbox.path(), &["--format=json"]).env("TMPDIR", temporary.path()), b"");
    assert!(
        ["prod full", "shop full"].iter().all(|line| coverage(&outcome).contains(&(*line).to_owned())),
        "{outcome:?}"
    );
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}
