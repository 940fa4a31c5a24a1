//! The cluster generator.

use super::{generated, go, plain, set, with_set, with_text};
use crate::gitops::{application, assert_gap};

const PROD: &str = "{clusters: {selector: {matchLabels: {env: prod}}, values: {app: shop}}}";

fn secret(name: &str, env: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n  namespace: argocd\n  labels: \
         {{argocd.argoproj.io/secret-type: cluster, env: {env}}}\nstringData: {{name: {name}, server: \
         'https://{name}.example.com'}}\n"
    )
}

#[test]
fn clusters_come_from_the_settings() {
    let sandbox = with_set(&plain(PROD), "{{name}}-{{metadata.labels.env}}", "apps/{{values.app}}");
    assert_gap(&sandbox.check(&[]), "ApplicationSet/set", "none", "needs `clusters`");
    sandbox.write(
        "synclint.yaml",
        "clusters:\n  - {name: east, labels: {env: prod}}\n  - {name: lab, labels: {env: dev}}\n",
    );
    assert_eq!(generated(&sandbox), ["east-prod full"]);
}

#[test]
fn clusters_come_from_secrets_and_the_local_one_needs_none() {
    // "west", and "https://west.example.com"
    let encoded = secret("west", "prod").split("stringData").next().unwrap().to_owned()
        + "data: {name: d2VzdA==, server: aHR0cHM6Ly93ZXN0LmV4YW1wbGUuY29t}\n";
    let secrets = secret("east", "prod") + &secret("lab", "dev") + &encoded;
    for (generator, expected) in [
        (PROD, &["east full", "west full"][..]),
        ("{clusters: {}}", &["east full", "in-cluster full", "lab full", "west full"]),
    ] {
        let sandbox = with_set(&go(generator), "{{.name}}", "apps/shop");
        sandbox.write("argocd/clusters.yaml", &secrets);
        assert_eq!(generated(&sandbox), expected);
    }
    let flat = go("{clusters: {flatList: true, selector: {matchLabels: {env: prod}}}}");
    let sandbox = with_set(&flat, "{{range .clusters}}{{.name}}-{{end}}all", "apps/shop");
    sandbox.write("argocd/clusters.yaml", &secrets);
    assert_eq!(generated(&sandbox), ["east-west-all full"]);
}

#[test]
fn a_secret_counts_however_late_an_application_deploys_it() {
    let sandbox =
        with_text(&(set(&go(PROD), "{{.name}}", "apps/shop") + &application("clusters", "path: tests/clusters")));
    sandbox.write("tests/clusters/east.yaml", secret("east", "prod"));
    sandbox.write("tests/sample/west.yaml", secret("west", "prod"));
    assert_eq!(generated(&sandbox), ["clusters full", "east full"]);
}

#[test]
fn two_roots_that_each_deploy_secrets_do_not_share_them() {
    let sandbox = with_set(&go(PROD), "one-{{.name}}", "apps/shop");
    sandbox.write("argocd/east.yaml", secret("east", "prod"));
    sandbox.write(
        "argocd-two/all.yaml",
        set(&go(PROD), "two-{{.name}}", "apps/blog").replace("name: set", "name: two") + &secret("west", "prod"),
    );
    assert_eq!(generated(&sandbox), ["one-east full", "two-west full"]);
}

#[test]
fn clusters_that_are_not_in_sight_are_a_gap() {
    let sandbox = with_set(&go("{clusters: {}}"), "{{.name}}", "apps/shop");
    assert_eq!(generated(&sandbox), ["ApplicationSet/set none", "in-cluster full"]);
    let encrypted = secret("west", "prod").replace("'https://west.example.com'", "'ENC[AES256_GCM,data:AA==]'");
    sandbox.write("argocd/clusters.yaml", secret("east", "prod") + &encrypted);
    assert_gap(&sandbox.check(&[]), "ApplicationSet/set", "none", "the name or server in Secret/west cannot be read");
}

#[test]
fn an_annotation_that_the_settings_lack_is_a_gap_and_no_error() {
    let strict = go(PROD) + ", goTemplateOptions: [missingkey=error]";
    for (spec, tag) in [
        (plain(PROD), "{{metadata.annotations.team}}"),
        (go(PROD), "{{ .metadata.annotations.team }}"),
        (go(PROD), "{{ index .metadata.annotations `team` }}"),
        (strict, "{{ .metadata.annotations.team | lower }}"),
    ] {
        let text = set(&spec, "shop", "apps/shop");
        for (text, application, state) in [
            (text.replace("namespace: 'shop'", &format!("namespace: '{tag}'")), "shop", "partial"),
            (text.replace("apps/shop", &format!("apps/{tag}")), "ApplicationSet/set", "none"),
        ] {
            let sandbox = with_text(&text);
            sandbox.write("synclint.yaml", "clusters: [{name: east, labels: {env: prod}}]\n");
            let outcome = sandbox.check(&[]);
            assert_gap(&outcome, application, state, "team`, which synclint.yaml does not give");
            assert_eq!(outcome.code, 0, "{tag}");
        }
    }
}
