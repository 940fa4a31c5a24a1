//! What `--since` tells of a change: the plan, the pull request's comment, and how a meant loss is accepted.

use crate::common::{Outcome, Sandbox, claim, consumer, name, text};
use crate::gitops::{HERE, application_with, config_map, repository, source};

/// An Application that prunes what its folder `shop` no longer has.
fn shop() -> String {
    let (destination, source) = (format!("{{{HERE}, namespace: default}}"), source("path: shop"));
    let policy = "{automated: {prune: true}}";
    application_with("shop", &format!("destination: {destination}, source: {source}, syncPolicy: {policy}"))
}

/// The checked repository, and the folder that stands for its earlier revision.
struct Merge {
    before: Sandbox,
    after: Sandbox,
}

impl Merge {
    fn of(before: &[(&str, &str)], after: &[(&str, &str)]) -> Self {
        let merge = Self { before: Sandbox::with(before), after: repository(after) };
        for side in [&merge.before, &merge.after] {
            side.write("application.yaml", shop());
            side.write("shop/notes.yaml", config_map("notes"));
            side.write("synclint.yaml", "storageClasses: {late: Immediate}\n");
        }
        merge
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        self.after.run(&[arguments, &[".", &format!("--since={}/", self.before.path().display())]].concat())
    }

    fn changes(&self) -> Vec<String> {
        let plan = self.run(&["plan", "--format=json"]).json();
        let applications = plan["applications"].as_array().unwrap().iter();
        let changes = applications.flat_map(|application| application["changes"].as_array().unwrap());
        changes.map(|one| format!("{} {} {}", text(&one["action"]), name(&one["resource"]), one["fields"])).collect()
    }

    fn verdict(&self) -> String {
        self.run(&["check", "--format=markdown"]).stdout.lines().next().unwrap().to_owned()
    }
}

#[test]
fn a_change_of_form_alone_is_no_change() {
    let reworded = "# A comment\nmetadata: {name: 'web'}\nkind: ConfigMap\napiVersion: v1\n";
    let merge = Merge::of(&[("shop/one.yaml", &config_map("web"))], &[("shop/other.yaml", reworded)]);
    assert_eq!(merge.changes(), [""; 0]);
    assert!(merge.run(&["plan"]).says("Plan: No change"));
    assert_eq!(merge.verdict(), "## ✅ This merge changes no application");
}

#[test]
fn a_secrets_values_are_in_no_report() {
    let secret = |name: &str, value: &str| {
        let applied = format!("{{kubectl.kubernetes.io/last-applied-configuration: {value}}}");
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: {name}, annotations: {applied}}}\nimmutable: true\n\
             stringData:\n  password: {value}\n"
        )
    };
    let invalid = "  pin: 24680\ndata:\n  name: hunter5!\n";
    let merge = Merge::of(
        &[("shop/secrets.yaml", &(secret("kept", "hunter1") + &secret("gone", "hunter2")))],
        &[("shop/secrets.yaml", &(secret("kept", "hunter3") + &secret("new", "hunter4") + invalid))],
    );
    assert!(merge.run(&["plan", "--full"]).says("(hidden, and changed)"));
    assert!(merge.run(&["check"]).says("immutable-field-changed"));
    let checks = ["human", "short", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"];
    let plans = ["human", "json", "mermaid"].map(|format| vec!["plan", "--full", "--format", format]);
    let others = plans.into_iter().chain([vec!["plan"]]);
    for arguments in checks.map(|format| vec!["check", "--format", format]).into_iter().chain(others) {
        let outcome = merge.run(&arguments);
        assert!(outcome.code == 1 && !outcome.says("hunter") && !outcome.says("24680"), "{arguments:?}: {outcome:?}");
    }
}

#[test]
#[ignore = "needs helm"]
fn what_differs_at_each_rendering_is_no_change() {
    let template =
        config_map("made") + "data: {key: {{ randAlpha 9 }}, at: {{ now | quote }}, size: {{ .Values.size }}}";
    let chart = |values| {
        let chart = ("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
        [chart, ("shop/templates/made.yaml", &template), ("shop/values.yaml", values)]
    };
    assert_eq!(Merge::of(&chart("size: big"), &chart("size: big # as before")).changes(), [""; 0]);
    assert_eq!(
        Merge::of(&chart("size: big"), &chart("size: small")).changes(),
        [r#"update ConfigMap/made ["data.size"]"#]
    );
}

#[test]
fn a_meant_loss_is_accepted_by_a_comment_that_troubles_no_later_run() {
    let renamed = claim(0).replace("name: data", "name: files");
    let merge = Merge::of(&[("shop/claim.yaml", &claim(0))], &[("shop/claim.yaml", &renamed)]);
    assert_eq!(merge.verdict(), "## ❌ This merge deletes data");
    assert!(merge.run(&["check", "--format=html"]).says("Data is deleted"));

    let accepted = format!("# synclint: ignore[data-pruned] It only held a cache\n{renamed}");
    merge.after.write("shop/claim.yaml", &accepted);
    assert_eq!(merge.run(&["check"]).code, 0);

    merge.before.write("shop/claim.yaml", &accepted);
    assert_eq!(merge.run(&["check", "--format=json"]).summary(), [""; 0]);
    assert_eq!(merge.after.check(&[]).summary(), [""; 0]);
}

#[test]
fn the_comment_is_green_only_for_what_was_read() {
    let merge = Merge::of(&[], &[("shop/new.yaml", &config_map("new"))]);
    assert_eq!(merge.verdict(), "## ✅ Nothing stands in the way of this merge");
    merge.after.write("shop/web.yaml", [claim(1), consumer(0)].join("---\n"));
    assert_eq!(merge.verdict(), "## ❌ This merge breaks a sync");

    let remote = |version: &str| {
        let source = format!("{{repoURL: 'https://charts.example.com', chart: web, targetRevision: {version}}}");
        application_with("web", &format!("destination: {{{HERE}, namespace: default}}, source: {source}"))
    };
    let merge = Merge::of(&[("web.yaml", &remote("1.0.0"))], &[("web.yaml", &remote("2.0.0"))]);
    assert!(merge.verdict().contains("was not read"), "{}", merge.verdict());
}

#[test]
fn the_comment_on_a_large_change_fits() {
    let all = |value: &str| {
        let data = format!("data: {{key: {}}}\n---\n", value.repeat(300));
        (0..600).map(|index| config_map(&format!("map-{index}")) + &data).collect::<String>()
    };
    let merge = Merge::of(&[("shop/all.yaml", &all("a"))], &[("shop/all.yaml", &all("b"))]);
    let comment = merge.run(&["check", "--format=markdown"]).stdout;
    assert!(comment.len() < 65_000 && comment.contains("600 to update") && comment.contains("more left out"));
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
}

#[test]
fn what_the_live_object_may_make_up_for_is_no_error() {
    let object =
        |kind: &str, spec: &str| format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: dns}}\nspec: {spec}");
    let (port, container) = ("{name: dns, port: 53}", "{name: dns, image: dns}");
    for (kind, before, after) in [
        ("Service", format!("{{ports: [{port}]}}"), format!("{{ports: [{port}, {port}]}}")),
        ("Service", "{clusterIP: None}".to_owned(), "{selector: {app: dns}}".to_owned()),
        ("Pod", format!("{{containers: [{container}]}}"), format!("{{containers: [{container}, {container}]}}")),
    ] {
        let merge =
            Merge::of(&[("shop/dns.yaml", &object(kind, &before))], &[("shop/dns.yaml", &object(kind, &after))]);
        let (update, first) = (merge.run(&["check", "--format=json"]).summary(), merge.after.check(&[]).summary());
        assert!(!update.is_empty() && update.iter().all(|one| one.starts_with("warning")), "{after}: {update:?}");
        assert!(first.iter().any(|one| one.starts_with("error invalid-field")), "{after}: {first:?}");
    }
}

#[test]
fn a_folder_that_cannot_stand_for_a_revision_is_refused() {
    let sandbox = Sandbox::with(&[("old/a.yaml", &config_map("a")), ("new/a.yaml", &config_map("a"))]);
    for (arguments, words) in [
        (&["new", "--since=old"][..], "end it with `/`"),
        (&["new", "--since=absent/"], "absent/"),
        (&["new/a.yaml", "--since=old/"], "the one folder that is checked"),
    ] {
        let outcome = sandbox.run(&[&["plan"], arguments].concat());
        assert!(outcome.code == 2 && outcome.says(words), "{outcome:?}");
    }
}
