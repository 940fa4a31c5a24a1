//! The limits on a whole run, and stored files that are large or hold odd names.

use serde_json::json;

use crate::common::{Outcome, Sandbox, text};

const WRITE: &str = "--write-baseline=known.yaml";
const READ: &str = "--baseline=known.yaml";

/// A Secret with a finding for each annotation. `name` is YAML.
fn secret(name: &str, findings: usize) -> String {
    let annotations: String = (0..findings).map(|index| format!("    k{index}: 1\n")).collect();
    format!("---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n  annotations:\n{annotations}")
}

/// So many Applications, which all deploy one file.
fn deployed(applications: usize, manifest: &str) -> Sandbox {
    let application = |index: usize| {
        format!(
            "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: app-{index}}}\n\
             spec: {{source: {{repoURL: 'https://example.com/shop', path: shop}}}}\n"
        )
    };
    let root: String = (0..applications).map(application).collect();
    Sandbox::with(&[("root/apps.yaml", &root), ("shop/app.yaml", manifest)])
}

fn assert_refused(outcome: &Outcome, limit: &str) {
    assert!(outcome.code == 2 && outcome.says(limit), "{}", outcome.stderr);
    assert!(outcome.findings().is_empty());
    assert!(outcome.json()["coverage"].as_array().unwrap().iter().all(|application| application["state"] == "none"));
}

#[test]
fn two_million_findings_are_refused_alike_on_any_number_of_threads() {
    let sandbox = deployed(200, &secret("a", 10_000));
    let [one, many] = ["--jobs=1", "--jobs=8"].map(|jobs| sandbox.check(&[jobs]));
    assert_refused(&one, "250000 findings");
    assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
}

#[test]
fn a_few_findings_that_quote_much_text_are_refused() {
    let manifest = secret("a", 1).replace("k0: 1", &format!("? {}\n    : 1", "k".repeat(1 << 20)));
    let sandbox = deployed(300, &manifest);
    assert_refused(&sandbox.check(&[WRITE]), "256 MiB");
    assert!(!sandbox.path().join("known.yaml").exists());
}

#[test]
fn suppressions_are_counted_in_each_application() {
    let comments = "# synclint: ignore[crd-missing] known\n".repeat(1000);
    assert_refused(&deployed(251, &(secret("a", 1) + &comments)).check(&[]), "250000 suppressions");
}

#[test]
fn problems_past_the_limit_are_counted() {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n{}", "- 1\n".repeat(10_005));
    let outcome = Sandbox::with(&[("list.yaml", &list)]).check(&[]);
    assert!(outcome.code == 2 && outcome.says("there are 10005 problems"));
    assert_eq!(outcome.json()["errors"].as_array().unwrap().len(), 10_001);
}

#[test]
fn a_large_baseline_is_read_back_and_written_again() {
    let sandbox = Sandbox::with(&[("app.yaml", &secret("a", 3000))]);
    assert_eq!(sandbox.run(&[WRITE]).code, 0);
    let written = sandbox.read("known.yaml");
    let read = sandbox.check(&[READ, "--jobs=3"]);
    assert_eq!((read.code, &read.json()["summary"]["known"]), (0, &json!(3000)), "{}", read.stderr);
    assert_eq!((sandbox.run(&[WRITE]).code, sandbox.read("known.yaml")), (0, written));
}

#[test]
fn large_settings_are_read() {
    let settings = format!("ignore: [invalid-annotation]\n{}", "# A remark.\n".repeat(30_000));
    let outcome = Sandbox::with(&[("app.yaml", &secret("a", 1)), ("synclint.yaml", &settings)]).run(&[]);
    assert_eq!(outcome.code, 0, "{outcome:?}");
}

/// Each as it is written between double quotes.
fn odd_names() -> Vec<String> {
    let words = "yes no ~ null 010 1e3 1_000 0x1f .inf 2030-01-31 << = - ? * &a !b #c 'd' [e] {f} | > % @ ` --- ...";
    let escaped =
        r#"\" \\ \\' \0 \t \r \e[31m \x7f \N \_ \L \P \ufeff \uffff \u202e \U0001F30A \n a\n a\n\n a\n---\nb"#;
    let spaced = [" a ", "a: b", "a #b", r"a\n b\n", r" a\nb", r"a \Lb"];
    let names = words.split(' ').chain(escaped.split(' ')).chain(spaced).map(str::to_owned);
    names.chain(["é ".repeat(3000)]).collect()
}

#[test]
fn a_baseline_keeps_odd_names() {
    let names = odd_names();
    let application = |name: &String| {
        format!(
            "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: \"{name}\"}}\n\
             spec: {{source: {{repoURL: 'https://example.com/shop', path: shop}}}}\n"
        )
    };
    let secrets: String = names.iter().map(|name| secret(&format!("\"{name}\""), 1)).collect();
    let root: String = names.iter().map(application).collect();
    let sandbox = Sandbox::with(&[("root/apps.yaml", &(root + &secrets)), ("shop/app.yaml", &secret("a", 1))]);
    let found = sandbox.check(&[]).findings();
    assert!(found.len() >= 2 * names.len());
    let written = sandbox.run(&[WRITE]);
    assert_eq!(written.code, 0, "{written:?}");
    let read = sandbox.check(&[READ]);
    assert_eq!((read.code, &read.json()["summary"]["known"]), (0, &json!(found.len())), "{read:?}");

    sandbox.write("root/apps.yaml", "");
    let stale = sandbox.check(&[READ]).json()["staleBaseline"].take();
    for finding in &found {
        let entry = stale.as_array().unwrap().iter().find(|entry| entry["fingerprint"] == finding["fingerprint"]);
        let names = entry.map(|entry| (&entry["application"], text(&entry["resource"]).to_owned()));
        assert_eq!(names, Some((&finding["application"], crate::common::name(&finding["resource"]))));
    }
}

#[test]
fn the_settings_that_init_writes_are_read_whatever_the_names() {
    for names in odd_names().chunks(8).chain([&["x".repeat(300_000)][..]]) {
        let claim = |(index, class): (usize, &String)| {
            format!(
                "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data-{index}}}\n\
                 spec: {{storageClassName: \"{class}\"}}\n"
            )
        };
        let sandbox = Sandbox::with(&[("app.yaml", &names.iter().enumerate().map(claim).collect::<String>())]);
        assert_eq!(sandbox.run(&["init"]).code, 0);
        assert!(sandbox.read("synclint.yaml").contains("# storageClasses"));
        let outcome = sandbox.run(&["--fail-on=never"]);
        assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    }
}

#[test]
fn init_names_no_preset_that_only_other_settings_define() {
    let sandbox = Sandbox::with(&[("app.yaml", &secret("a", 1)), ("own.txt", "facts: {presets: [{name: ours}]}")]);
    let written = sandbox.run(&["init", "--config=own.txt", "--cluster=ours"]);
    let read = sandbox.run(&["--fail-on=never"]);
    assert_eq!((written.code, read.code), (0, 0), "{written:?} {read:?}");
}
