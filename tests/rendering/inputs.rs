//! What the tools are given, and what is left when a part is remote.

use super::{charted, kustomized, write_chart};
use crate::common::{DEADLOCK, LATE_CLASS, LOAD_BALANCER, claim};
use crate::gitops::{
    HERE, application, application_with, assert_gap, config_map, coverage, objects, repository, source,
};

#[test]
#[ignore = "needs helm"]
fn helm_is_given_what_argo_cd_gives_it() {
    let helm = "valueFiles: [$values/env/prod.yaml], values: 'c: inline', parameters: [{name: d, value: set}]";
    let spec = format!(
        "destination: {{{HERE}, namespace: sales}}, sources: [{}, {}]",
        source(&format!("path: shop, helm: {{{helm}}}")),
        source("ref: values")
    );
    let sandbox = repository(&[
        ("argocd/shop.yaml", &application_with("store", &spec)),
        ("synclint.yaml", "kubeVersion: '1.29'\napiVersions: [example.com/v1]\n"),
        ("shop/values.yaml", "{a: chart, b: chart, c: chart, d: chart}\n"),
        ("env/prod.yaml", "{b: file, c: file, d: file}\n"),
        ("shop/crds/crd.yaml", &config_map("from-crds")),
    ]);
    let name = "x-{{ .Release.Name }}-{{ .Release.Namespace }}-{{ .Values.a }}-{{ .Values.b }}-{{ .Values.c }}-{{ \
        .Values.d }}-{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has \"example.com/v1\" }}";
    write_chart(&sandbox, "shop", "", &config_map(name));
    assert_eq!(objects(&sandbox), ["from-crds", "x-store-sales-chart-file-inline-set-29-true"]);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_is_given_the_options_of_the_application() {
    let sandbox = kustomized(0, "");
    sandbox.write(
        "argocd/shop.yaml",
        application("shop", "path: prod, kustomize: {namePrefix: eu-, images: ['registry.example.com/web:2.0']}"),
    );
    assert_eq!(objects(&sandbox), ["eu-data", "eu-web"]);
    assert!(sandbox.run(&["render"]).says("registry.example.com/web:2.0"));
}

#[test]
#[ignore = "needs helm"]
fn a_chart_is_checked_without_its_remote_dependency() {
    let dependencies = "dependencies:\n  - {name: redis, version: 1.0.0, repository: 'https://charts.example.com', \
        condition: redis.enabled}\n";
    let sandbox = charted(dependencies, &claim(-1));
    let outcome = sandbox.check(&[LATE_CLASS]);
    assert_gap(&outcome, "shop", "partial", "the chart redis is remote");
    assert_eq!(outcome.summary(), [DEADLOCK]);
    sandbox.write("shop/values.yaml", "redis: {enabled: false}\n");
    assert_eq!(coverage(&sandbox.check(&[])), ["shop full"]);
}

#[test]
#[ignore = "needs helm"]
fn the_name_and_values_of_a_remote_dependency_are_evidence() {
    let findings = |dependency: &str| {
        let description = format!(
            "dependencies: [{{name: {dependency}, version: 1.0.0, repository: 'https://charts.example.com'}}]\n"
        );
        let sandbox = repository(&[
            ("argocd/apps.yaml", &(application("edge", "path: edge") + &application("network", "path: network"))),
            ("edge/service.yaml", LOAD_BALANCER),
        ]);
        write_chart(&sandbox, "network", &description, "");
        sandbox.check(&["--cluster=bare-metal", "--select=loadbalancer-without-provider"]).summary()
    };
    assert_eq!(findings("redis").len(), 1);
    assert_eq!(findings("kube-vip-cloud-provider"), [""; 0]);

    let sandbox = charted(
        "dependencies: [{name: local-path-provisioner, repository: 'https://charts.example.com'}]\n",
        &claim(-1),
    );
    assert_eq!(sandbox.check(&[]).summary(), [DEADLOCK.replace("error", "warning")]);
    sandbox.write("shop/values.yaml", "local-path-provisioner: {storageClass: {name: late}}\n");
    assert_eq!(sandbox.check(&[]).summary(), [DEADLOCK]);
}

#[test]
#[ignore = "needs kustomize"]
fn what_a_remote_base_orphans_is_left_out() {
    let orphans = "patches: [{path: orphan.yaml}]\npatchesStrategicMerge: [orphan.yaml]\npatchesJson6902: [{target: \
        {version: v1, kind: ConfigMap, name: remote}, patch: '- {op: add, path: /data, value: {}}'}]\n\
        configMapGenerator: [{name: remote, behavior: merge, literals: [a=b]}]\n";
    let sandbox = kustomized(-1, &format!("bases: ['https://127.0.0.1:1/base?ref=v1']\n{orphans}"));
    sandbox.write("prod/orphan.yaml", config_map("remote"));
    let outcome = sandbox.check(&[LATE_CLASS]);
    assert_gap(&outcome, "prod", "partial", "is remote");
    assert_eq!(outcome.summary(), [DEADLOCK]);
    assert_eq!(objects(&sandbox), ["data", "web"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_that_finds_nothing_in_a_whole_tree_is_kustomizes_error() {
    let sandbox = kustomized(0, "patches: [{path: orphan.yaml}]\n");
    sandbox.write("prod/orphan.yaml", config_map("absent"));
    assert_gap(&sandbox.check(&[]), "prod", "none", "kustomize failed");
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_local_chart_in_a_kustomization_is_rendered() {
    let sandbox = kustomized(0, "helmCharts: [{name: extra, valuesInline: {name: inline}}]\nnamePrefix: eu-\n");
    write_chart(&sandbox, "prod/charts/extra", "", &config_map("{{ .Values.name }}"));
    assert_eq!(objects(&sandbox), ["eu-data", "eu-inline", "eu-web"]);
}
