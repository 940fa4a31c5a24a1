//! `--fix` and `--diff`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::common::{Case, DEADLOCK, LATE_CLASS, Sandbox, claim, command, consumer, finish, text};

const FIX_ALL: [&str; 3] = ["--fix", "--unsafe-fixes", LATE_CLASS];
const WAVE: &str = "argocd.argoproj.io/sync-wave";

fn config_map(annotation: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  annotations:\n    {annotation}\n")
}

fn unquoted() -> String {
    config_map(&format!("{WAVE}: 1"))
}

fn quoted() -> String {
    config_map(&format!("{WAVE}: \"1\""))
}

fn bytes(sandbox: &Sandbox, path: &str) -> Vec<u8> {
    fs::read(sandbox.path().join(path)).unwrap()
}

/// What is wrong, if the fixes do not turn `before` into `after` and then rest.
fn fault(before: &str, after: &str, beside: &str) -> Option<String> {
    let name = if before.starts_with('{') { "app.json" } else { "app.yaml" };
    let sandbox = Sandbox::with(&[(name, before), ("other.yaml", beside)]);
    let (first, fixed) = (sandbox.run(&FIX_ALL), sandbox.read(name));
    let second = sandbox.run(&FIX_ALL);
    (fixed != after || sandbox.read(name) != after || !second.says("Fixed 0 findings"))
        .then(|| format!("wanted:\n{after}\ngot:\n{fixed}\n{}", first.stderr))
}

fn assert_none(faults: impl IntoIterator<Item = Option<String>>) {
    let faults: Vec<String> = faults.into_iter().flatten().collect();
    assert!(faults.is_empty(), "{}", faults.join("\n=====\n"));
}

#[test]
fn every_fix_of_the_cases_removes_its_finding_and_changes_nothing_a_second_time() {
    let (mut fixed_rules, mut faults) = (BTreeSet::new(), Vec::new());
    for case in Case::all() {
        let Some(path) = case.side("broken") else { continue };
        let sandbox = Sandbox::copy_of(&case.folder);
        let check = |flags: &[&str]| sandbox.check(&case.with_arguments(&[&[path.as_str()], flags].concat()));
        let before = check(&[]).findings();
        if before.iter().all(|finding| finding["fix"].is_null()) {
            continue;
        }
        let after = check(&["--fix", "--unsafe-fixes"]).findings();
        for finding in before.iter().filter(|finding| !finding["fix"].is_null()) {
            fixed_rules.insert(text(&finding["rule"]).to_owned());
            let stays = after.iter().any(|left| left["fingerprint"] == finding["fingerprint"]);
            faults.push(stays.then(|| format!("{} keeps {}", case.name(), finding["message"])));
        }
        let again = check(&["--diff", "--unsafe-fixes"]);
        faults.push((again.code != 0 || !again.stdout.is_empty()).then(|| format!("{}: {again:?}", case.name())));
    }
    let rules = Sandbox::with(&[]).run(&["rules", "--format=json"]).json();
    for rule in rules.as_array().unwrap() {
        let is_as_its_page_says = (rule["fix"] != "none") == fixed_rules.contains(text(&rule["id"]));
        faults.push((!is_as_its_page_says).then(|| format!("the cases do not bear out the fix of {rule}")));
    }
    assert_none(faults);
}

#[test]
fn a_value_is_rewritten_in_its_own_style() {
    let pairs = [
        ("sync-wave: 1   # first", "sync-wave: \"1\"   # first"),
        ("sync-wave: -1", "sync-wave: \"-1\""),
        ("sync-wave: &wave 1", "sync-wave: &wave \"1\""),
        ("sync-wave:\n      1", "sync-wave:\n      \"1\""),
        ("sync-wave: ' 2'", "sync-wave: '2'"),
        ("ignore-healthcheck: 'True'", "ignore-healthcheck: 'true'"),
        ("ignore-healthcheck: True", "ignore-healthcheck: \"true\""),
        ("hook: presync # é", "hook: PreSync # é"),
        ("hook: \"presync\"", "hook: \"PreSync\""),
    ];
    let whole = |entry: &str| config_map(&format!("argocd.argoproj.io/{entry}"));
    assert_none(pairs.map(|(before, after)| fault(&whole(before), &whole(after), "")));
}

#[test]
fn an_annotation_is_added_in_the_style_of_its_surroundings() {
    let pairs = [
        ("\n  name: data # kept", "\n  name: data # kept\n  annotations:\n    @"),
        ("\n    name: data", "\n    name: data\n    annotations:\n        @"),
        ("\n  annotations:\n    a: b # kept\n  name: data", "\n  annotations:\n    a: b # kept\n    @\n  name: data"),
        (
            "\n  annotations:\n    a: |\n      b\n  name: data",
            "\n  annotations:\n    a: |\n      b\n    @\n  name: data",
        ),
        (
            "\n  name: data\n  labels:\n    a: >-\n      b",
            "\n  name: data\n  labels:\n    a: >-\n      b\n  annotations:\n    @",
        ),
        ("\n  annotations: # none\n  name: data", "\n  annotations: # none\n    @\n  name: data"),
        ("\n  annotations: {}\n  name: data", "\n  annotations: {@}\n  name: data"),
        (" {name: data, annotations: {a: b}}", " {name: data, annotations: {a: b, @}}"),
        (" { name: data }", " { name: data, annotations: {@} }"),
        // Each of these would change more than the one annotation.
        (
            "\n  name: data\n  labels: &both {a: b}\n  annotations: *both",
            "\n  name: data\n  labels: &both {a: b}\n  annotations: *both",
        ),
        (
            "\n  name: data\n  annotations: &both {a: b}\n  labels: *both",
            "\n  name: data\n  annotations: &both {a: b}\n  labels: *both",
        ),
        (
            "\n  name: data\n  annotations:\n    a: |+\n      b\n",
            "\n  name: data\n  annotations:\n    a: |+\n      b\n",
        ),
    ];
    let whole = |metadata: &str, end: &str| {
        format!("apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:{metadata}\nspec: {{storageClassName: late}}")
            .replace('@', &format!("{WAVE}: \"1\""))
            .replace('\n', end)
    };
    let in_both =
        |(before, after)| ["\n", "\r\n"].map(|end| fault(&whole(before, end), &whole(after, end), &consumer(1)));
    assert_none(pairs.into_iter().flat_map(in_both));
}

#[test]
fn json_stays_json() {
    let whole = |more: &str| {
        let metadata = format!(r#"{{"name": "data"{}}}"#, more.replace('@', WAVE));
        format!(
            "{{\"apiVersion\": \"v1\", \"kind\": \"PersistentVolumeClaim\", \"metadata\": {metadata}, \
             \"spec\": {{\"storageClassName\": \"late\"}}}}"
        )
    };
    let after = whole(r#", "annotations": {"@": "1"}"#);
    let forms = ["", r#", "annotations": {}"#, r#", "annotations": {"@": 1}"#, r#", "annotations": {"@": "0"}"#];
    assert_none(forms.map(|before| fault(&whole(before), &after, &consumer(1))));
}

#[test]
fn an_entry_is_removed_without_its_neighbours() {
    let pairs = [
        ("  annotations:\n    @\n", ""),
        ("  annotations:\n    # kept\n    @\n", "  annotations:\n    # kept\n"),
        ("  annotations:\n    @\n    a: b # kept\n", "  annotations:\n    a: b # kept\n"),
        ("  annotations: {@, a: b}\n", "  annotations: {a: b}\n"),
        ("  annotations: {a: b, @}\n", "  annotations: {a: b}\n"),
        ("  annotations: {@}\n", "  annotations: {}\n"),
        ("  annotations: {\n    @,\n    # kept\n    a: b}\n", "  annotations: {\n    # kept\n    a: b}\n"),
        ("  annotations: {\n    a: b, # kept\n    @\n    }\n", "  annotations: {\n    a: b, # kept\n    }\n"),
    ];
    let whole = |annotations: &str| {
        let annotations = annotations.replace('@', "argocd.argoproj.io/ignore-healthcheck: \"true\"");
        consumer(0).replace(&format!("  annotations:\n    {WAVE}: \"0\"\n"), &annotations)
    };
    assert_none(pairs.map(|(before, after)| {
        let sandbox = Sandbox::with(&[("app.yaml", &whole(before)), ("synclint.yaml", "critical: [Deployment/web]\n")]);
        sandbox.run(&FIX_ALL);
        Some(sandbox.read("app.yaml")).filter(|fixed| *fixed != whole(after))
    }));
}

#[test]
fn the_encoding_and_the_line_ends_are_kept() {
    let encodings: [fn(String) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        // The wave is quoted in one pass, and moved in the next.
        let sandbox = Sandbox::with(&[("web.yaml", &consumer(1))]);
        sandbox.write("claim.yaml", encode(format!("# Größe 🌊\n{}", claim(0).replace('"', ""))));
        assert_eq!(sandbox.run(&FIX_ALL).code, 0);
        assert_eq!(bytes(&sandbox, "claim.yaml"), encode(format!("# Größe 🌊\n{}", claim(1))));
    }
}

#[test]
fn a_file_with_undecodable_bytes_is_left_alone() {
    let (sandbox, content) = (Sandbox::with(&[]), [b"# \xe9\n", unquoted().as_bytes()].concat());
    sandbox.write("app.yaml", &content);
    assert_ne!(sandbox.run(&["--fix"]).code, 0);
    assert_eq!(bytes(&sandbox, "app.yaml"), content);
}

#[test]
fn a_fix_that_changes_the_sync_must_be_asked_for() {
    let sandbox = Sandbox::with(&[("claim.yaml", &claim(0)), ("web.yaml", &consumer(1)), ("map.yaml", &unquoted())]);
    let safe = sandbox.check(&["--fix", LATE_CLASS]);
    assert_eq!((safe.code, safe.summary()), (1, vec![DEADLOCK.to_owned()]));
    assert_eq!((sandbox.read("claim.yaml"), sandbox.read("map.yaml")), (claim(0), quoted()));
    assert_eq!((sandbox.run(&FIX_ALL).code, sandbox.read("claim.yaml")), (0, claim(1)));
}

#[test]
fn a_fix_that_would_bring_an_error_is_not_made_and_the_others_are() {
    // As a hook before the sync, the Job would lack its ConfigMap.
    let job =
        "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: migrate\n  annotations: {argocd.argoproj.io/hook: presync}
spec:\n  template:\n    spec:\n      restartPolicy: Never
      containers: [{name: migrate, image: migrate, envFrom: [{configMapRef: {name: settings}}]}]\n";
    let sandbox = Sandbox::with(&[("job.yaml", job), ("map.yaml", &unquoted())]);
    let outcome = sandbox.run(&["--fix", "--unsafe-fixes", "--select=invalid-annotation"]);
    assert!(
        outcome.code == 1 && outcome.says("Left 1 finding unfixed: the fix would bring a new error"),
        "{outcome:?}"
    );
    assert_eq!((sandbox.read("job.yaml"), sandbox.read("map.yaml")), (job.to_owned(), quoted()));
}

const SHARED: &str = "unfixed: another field shares the value through a YAML anchor";

/// A Deployment with more entries in its `spec`, and in that of its pod.
fn deployment(name: &str, spec: &str, pod: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n  {spec}\n  \
         selector: {{matchLabels: {{app: web}}}}\n  template:\n    \
         metadata: {{labels: {{app: web}}}}\n    spec:\n      \
         containers: [{{name: web, image: web}}]\n      {pod}\n"
    )
}

fn assert_withheld(sandbox: &Sandbox, path: &str, reason: &str) {
    let before = sandbox.read(path);
    for flag in ["--diff", "--fix"] {
        let outcome = sandbox.run(&[flag, "--unsafe-fixes", LATE_CLASS]);
        assert!(outcome.says(reason) && !outcome.stdout.contains("+++"), "{before}\n{outcome:?}");
        assert_eq!(sandbox.read(path), before);
    }
}

#[test]
fn a_value_that_another_field_shares_is_left_and_the_reason_is_told() {
    let list = |first: &str, second: &str| {
        let item =
            |name, rest| format!("- {{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}}}, {rest}}}\n");
        format!("apiVersion: v1\nkind: List\nitems:\n{}{}", item("a", first), item("b", second))
    };
    let claim = |metadata: &str| {
        format!("apiVersion: v1\nkind: PersistentVolumeClaim\nspec: {{storageClassName: late}}\n{metadata}\n")
    };
    for text in [
        deployment("a", "progressDeadlineSeconds: &t 86400", "terminationGracePeriodSeconds: *t"),
        deployment("a", "revisionHistoryLimit: &t 86400\n  progressDeadlineSeconds: *t", ""),
        list("spec: &s {progressDeadlineSeconds: 86400}", "status: *s"),
        list("spec: &s {progressDeadlineSeconds: 86400}", "status: {<<: [*s]}"),
        list("status: &s {progressDeadlineSeconds: 86400}", "spec: {<<: *s}"),
        config_map("a: &one 1\ngeneration: *one"),
        config_map("a: &one 1\ndata: {*one : b}"),
        claim("metadata: &m {name: data}\ncopy: *m"),
        claim("metadata: &m {name: data}\ncopy: {<<: *m, name: other}"),
        claim("metadata: {name: data, annotations: &a {b: c}, labels: {<<: *a}}"),
        claim("<<: &all {metadata: {name: data}}\ncopy: *all"),
    ] {
        assert_withheld(&Sandbox::with(&[("app.yaml", &text), ("web.yaml", &consumer(1))]), "app.yaml", SHARED);
    }
}

#[test]
fn an_anchor_that_takes_the_change_nowhere_else_does_not_stop_a_fix() {
    let named = |more: &str| claim(0).replace(&format!("data\n  annotations:\n    {WAVE}: \"0\"\n"), more);
    let selector = |value: &str| {
        let spec = format!("selector: {{matchLabels: &l {{version: {value}}}}}");
        deployment("a", &spec, "nodeSelector: *l\n    metadata: {labels: *l}")
    };
    assert_none([
        fault(&selector("1"), &selector("\"1\""), ""),
        fault(
            &named("&n data\n  labels: {app: *n}\n"),
            &named(&format!("&n data\n  labels: {{app: *n}}\n  annotations:\n    {WAVE}: \"1\"\n")),
            &consumer(1),
        ),
        fault(&config_map("<<: {a: 1}"), &config_map("<<: {a: \"1\"}"), ""),
        fault(
            &config_map("<<: &m {a: 1}\ndata: {<<: *m, a: b}"),
            &config_map("<<: &m {a: \"1\"}\ndata: {<<: *m, a: b}"),
            "",
        ),
    ]);
}

#[test]
fn an_edit_that_reads_back_as_something_else_is_left_and_its_neighbours_are_made() {
    let both = |value: &str| config_map(&format!("a: {value}\n    b: !!int 2\n    c: {value}"));
    let sandbox = Sandbox::with(&[("app.yaml", &both("1"))]);
    let outcome = sandbox.run(&["--fix"]);
    assert!(outcome.says("Left 1 finding unfixed: the edited text would not read as just that change (app.yaml:7"));
    assert_eq!(sandbox.read("app.yaml"), both("\"1\""));
}

#[test]
#[ignore = "needs helm"]
fn a_value_under_an_anchor_in_a_template_is_left() {
    let chart = |template: &str| {
        Sandbox::with(&[("Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0\n"), ("templates/a.yaml", template)])
    };
    let plain = format!("{{{{- if true }}}}\n{}{{{{- end }}}}\n", config_map("a: 1"));
    let shared = plain.replace("annotations:", "annotations: &all").replace("{{- end", "data: *all\n{{- end");
    assert_withheld(&chart(&shared), "templates/a.yaml", "under a YAML anchor in a template");

    let beside = plain.replace("metadata:", "data: &all\n  b: c\nmetadata:");
    let sandbox = chart(&beside);
    assert_eq!(
        (sandbox.run(&["--fix"]).code, sandbox.read("templates/a.yaml")),
        (0, beside.replace("a: 1", "a: \"1\""))
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_value_that_a_patch_shares_or_kustomize_copies_is_left() {
    let patched = |patch: &str| {
        let kustomization =
            format!("resources: [web.yaml]\npatches:\n- patch: |\n    {}\n", patch.replace('\n', "\n    "));
        Sandbox::with(&[("kustomization.yaml", &kustomization), ("web.yaml", &deployment("web", "replicas: 1", ""))])
    };
    let shared = deployment("web", "progressDeadlineSeconds: &t 86400", "terminationGracePeriodSeconds: *t");
    assert_withheld(&patched(&shared), "kustomization.yaml", SHARED);

    let apart = deployment("web", "progressDeadlineSeconds: 86400", "terminationGracePeriodSeconds: 86400");
    let sandbox = patched(&apart);
    assert_eq!((sandbox.run(&FIX_ALL).code, sandbox.read("kustomization.yaml").matches("86400").count()), (0, 1));

    let copying = "resources: [web.yaml]
replacements:
- source: {kind: Deployment, fieldPath: spec.progressDeadlineSeconds}
  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.terminationGracePeriodSeconds]}]\n";
    let sandbox = Sandbox::with(&[("kustomization.yaml", copying), ("web.yaml", &apart)]);
    assert_withheld(&sandbox, "web.yaml", "rendering copies the value into another field");
}

#[test]
fn a_diff_follows_lines_through_several_passes() {
    // The first pass adds two lines to the claim and quotes a wave, and the second moves that wave.
    let unannotated = claim(0).replace(&format!("  annotations:\n    {WAVE}: \"0\"\n"), "");
    let other = |text: String| text.replace(": data", ": logs").replace(": web", ": api");
    let before = [unannotated, consumer(1), other(claim(-1).replace('"', "")), other(consumer(1))].join("---\n");
    let diff = Sandbox::with(&[("app.yaml", &before)]).run(&["--diff", "--unsafe-fixes", LATE_CLASS]).stdout;
    let changes: Vec<&str> = diff.lines().skip(2).filter(|line| !line.starts_with(' ')).collect();
    let (added, removed) = (format!("+    {WAVE}: \"1\""), format!("-    {WAVE}: -1"));
    assert_eq!(changes, ["@@ -2,6 +2,8 @@", "+  annotations:", &added, "@@ -31,7 +33,7 @@", &removed, &added]);
}

#[test]
fn what_is_suppressed_or_in_the_baseline_is_not_fixed() {
    let suppressed = format!("# synclint: ignore[invalid-annotation] read by another tool\n{}", unquoted());
    let sandbox = Sandbox::with(&[("one/map.yaml", &suppressed), ("two/map.yaml", &unquoted())]);
    sandbox.run(&["--write-baseline=known.yaml"]);
    assert!(sandbox.run(&["--fix", "--baseline=known.yaml"]).says("Fixed 0 findings"));
    assert_eq!((sandbox.read("one/map.yaml"), sandbox.read("two/map.yaml")), (suppressed, unquoted()));
}

#[test]
fn piped_input_is_never_fixed() {
    let sandbox = Sandbox::with(&[("app.yaml", &unquoted())]);
    for flag in ["--fix", "--diff"] {
        let outcome =
            finish(&mut command(sandbox.path(), &["-", "--stdin-filename=app.yaml", flag]), unquoted().as_bytes());
        assert!(outcome.code == 2 && outcome.stdout.is_empty() && outcome.says("piped input"), "{outcome:?}");
        assert_eq!(sandbox.read("app.yaml"), unquoted());
    }
}

#[test]
fn a_diff_changes_nothing() {
    let sandbox = Sandbox::with(&[("app.yaml", &unquoted())]);
    let outcome = sandbox.run(&["--diff", "--fix"]);
    assert_eq!((outcome.code, sandbox.read("app.yaml")), (1, unquoted()));
    assert!(outcome.stdout.ends_with(&format!("-    {WAVE}: 1\n+    {WAVE}: \"1\"\n")), "{outcome:?}");
}

#[test]
#[ignore = "needs git and patch"]
fn a_diff_applies() {
    type Form = fn(String) -> String;
    let forms: [(&str, Form); 5] = [
        ("plain/app.yaml", |text| text),
        ("a blank/größe.yaml", |text| text),
        ("crlf/app.yaml", |text| text.replace('\n', "\r\n")),
        ("open/app.yaml", |text| text.trim_end().to_owned()),
        ("mark/app.yaml", |text| {
            format!(
                "\u{feff}{}",
                text.replace("\n  name: settings\n  annotations:\n   ", " {name: a, annotations: {")
                    .trim_end()
                    .to_owned()
                    + "}}\n"
            )
        }),
    ];
    for tool in [&["git", "apply"][..], &["patch", "-p1", "--binary"]] {
        let sandbox = Sandbox::with(&[]);
        forms.iter().for_each(|(path, form)| sandbox.write(path, form(unquoted())));
        let diff = sandbox.run(&["--diff"]).stdout;
        let applied = finish(Command::new(tool[0]).args(&tool[1..]).current_dir(sandbox.path()), diff.as_bytes());
        assert_eq!(applied.code, 0, "{applied:?}\n{diff}");
        forms.iter().for_each(|(path, form)| assert_eq!(sandbox.read(path), form(quoted()), "{tool:?}"));
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_base_that_two_overlays_share_is_fixed_once() {
    let overlay = |name: &str| format!("namePrefix: {name}-\nresources: [../base]\n");
    let sandbox = Sandbox::with(&[
        ("base/kustomization.yaml", "resources: [claim.yaml, web.yaml]\n"),
        ("base/claim.yaml", &claim(0)),
        ("base/web.yaml", &consumer(1)),
        ("one/kustomization.yaml", &overlay("one")),
        ("two/kustomization.yaml", &overlay("two")),
    ]);
    let outcome = sandbox.run(&FIX_ALL);
    assert!(outcome.code == 0 && outcome.says("Fixed 2 findings in 1 file"), "{outcome:?}");
    assert_eq!(sandbox.read("base/claim.yaml"), claim(1));
}

#[cfg(unix)]
#[test]
fn the_mode_is_kept_and_a_link_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::with(&[("real.yaml", &unquoted())]);
    let (real, link) = (sandbox.path().join("real.yaml"), sandbox.path().join("link.yaml"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.yaml", &link).unwrap();
    assert_eq!((sandbox.run(&["--fix", "link.yaml"]).code, sandbox.read("real.yaml")), (0, quoted()));
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o750);
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_file_whole() {
    let sandbox = Sandbox::with(&[("app.yaml", &unquoted())]);
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" --fix";
    let outcome =
        finish(Command::new("sh").args(["-c", script, crate::common::BINARY]).current_dir(sandbox.path()), b"");
    assert!(outcome.code == 2 && outcome.says("cannot fix app.yaml, which is left as it was"), "{outcome:?}");
    assert_eq!((sandbox.read("app.yaml"), sandbox.path().read_dir().unwrap().count()), (unquoted(), 1));
}
