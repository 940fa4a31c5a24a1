//! Reading: files as people save them, and input that is broken or hostile.

mod against_kubectl;
mod dialect;

use std::fs;

use crate::common::{DEADLOCK, LATE_CLASS, Sandbox, claim, consumer, finish};

fn trap() -> String {
    format!("{}---\n{}", claim(1), consumer(2))
}

#[test]
fn a_manifest_as_people_save_it_gives_the_same_finding() {
    let clean = trap();
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let objects = Sandbox::with(&[("app.yaml", &clean)]).run(&["render", "--format", "json"]).json();
    let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let deeper: String =
        clean.lines().map(|line| format!("{}{line}\n", " ".repeat(line.len() - line.trim_start().len()))).collect();
    let forms: [(&str, Vec<u8>); 10] = [
        ("crlf.yaml", clean.replace('\n', "\r\n").into()),
        ("mark.yaml", format!("\u{feff}{clean}").into()),
        ("little.yaml", utf16(u16::to_le_bytes)),
        ("big.yaml", utf16(u16::to_be_bytes)),
        ("comments.yml", clean.replace('\n', " # café\n\n").into()),
        ("deeper.yaml", deeper.replace("- name", "-   name").into()),
        ("flow.yaml", format!("# flow style\n{}", list.to_string().replace("\":", "\": ")).into()),
        ("list.json", serde_json::to_string_pretty(&list).unwrap().replace("  ", "\t").into()),
        ("déploiement à.YAML", clean.trim_end().into()),
        (
            "anchors.yaml",
            clean
                .replace("  name: web\n  annotations", "  <<: {name: &name web}\n  annotations")
                .replace("- name: web", "- name: *name")
                .into(),
        ),
    ];
    for (name, bytes) in forms {
        let sandbox = Sandbox::with(&[]);
        sandbox.write(name, bytes);
        let outcome = sandbox.check(&[LATE_CLASS]);
        assert_eq!((outcome.code, outcome.summary()), (1, vec![DEADLOCK.to_owned()]), "{name}");
    }
}

#[test]
fn columns_count_characters() {
    let text =
        "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {a: é, argocd.argoproj.io/sync-wave: 1}}}";
    let location = &Sandbox::with(&[("a.yaml", text)]).check(&[]).findings()[0]["location"];
    assert_eq!(location["column"], text.chars().count() - 3);
}

#[test]
fn a_broken_manifest_is_an_error_and_the_rest_is_still_checked() {
    let broken = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a: b\n";
    let sandbox = Sandbox::with(&[
        ("app.yaml", &format!("{broken}---\n{}", trap())),
        ("half.yaml", "kind: Secret\nmetadata: {name: a}\n"),
    ]);
    let outcome = sandbox.check(&[LATE_CLASS]);
    let report = outcome.json();
    assert_eq!((outcome.code, outcome.summary()), (2, vec![DEADLOCK.to_owned()]));
    assert_eq!(
        (&report["errors"][0]["location"]["line"], &report["errors"][1]["location"]["path"]),
        (&4.into(), &"half.yaml".into())
    );
    assert_eq!(report["coverage"][0]["state"], "partial");
}

#[test]
fn nothing_is_called_missing_that_may_be_in_the_broken_part() {
    let sandbox = Sandbox::with(&[("claim.yaml", &claim(0))]);
    assert_eq!(sandbox.check(&[LATE_CLASS]).summary(), ["warning pvc-without-consumer PersistentVolumeClaim/data"]);
    sandbox.write("web.yaml", consumer(0).replace("  template:", "  template: ["));
    let outcome = sandbox.check(&[LATE_CLASS]);
    assert_eq!((outcome.code, outcome.findings().len()), (2, 0));
}

#[test]
fn text_that_kubectl_drops_is_an_error() {
    let outcome = Sandbox::with(&[("app.yaml", &trap().replace("---", "..."))]).run(&[]);
    assert!(outcome.code == 2 && outcome.says("stop reading the document"), "{outcome:?}");
}

#[test]
fn yaml_that_is_no_manifest_is_passed_over_and_counted() {
    let pulled = format!("Pulled: registry.example.com/a:1\nDigest: sha256:0\n---\n{}", consumer(0));
    let outcome =
        Sandbox::with(&[("app.yaml", &pulled), ("values.yaml", "replicas: 2\n"), ("play.yml", "- name: {{ x }\n")])
            .check(&[]);
    assert_eq!((outcome.code, &outcome.json()["summary"]["passedOver"]), (0, &3.into()));
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    let bomb: String = (1..10)
        .map(|level| format!("l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 9].join(", ")))
        .collect();
    let chain: String = (1..300)
        .map(|level| format!("l{level}: &l{level} [*l{}]\npad{level}: [{}]\n", level - 1, "0,".repeat(9)))
        .collect();
    for (text, limit) in [
        (format!("{head}data: {}", "[".repeat(100_000)), "200 levels"),
        (format!("{head}data:\n{}x", "- ".repeat(100_000)), "200 levels"),
        (format!("{{\"apiVersion\": \"v1\", \"data\": {}{}}}", "[".repeat(5000), "]".repeat(5000)), "200 levels"),
        (format!("{head}l0: &l0 x\n{chain}"), "200 levels"),
        (format!("{head}l0: &l0 x\n{bomb}"), "100 times its size"),
        (format!("{head}{}", "---\na\n".repeat(250_001)), "250000 documents"),
    ] {
        let outcome = Sandbox::with(&[("app.yaml", &text)]).run(&[]);
        assert!(outcome.code == 2 && outcome.says(limit), "{limit}: {}", outcome.stdout);
    }
    let sandbox = Sandbox::with(&[("app.yaml", head), ("deep.txt", &"[".repeat(100_000))]);
    for flag in ["--config", "--baseline"] {
        assert!(sandbox.run(&[flag, "deep.txt"]).says("200 levels"), "{flag}");
    }
    fs::File::create(sandbox.path().join("huge.yaml")).unwrap().set_len(129 << 20).unwrap();
    let outcome = sandbox.run(&[]);
    assert!(outcome.code == 2 && outcome.says("128 MiB"), "{outcome:?}");
}

#[test]
fn a_cut_or_binary_file_never_passes_for_the_whole() {
    let sandbox = Sandbox::with(&[]);
    for bytes in [
        &b"apiVersion: v1\nkind: Service\n"[..],
        b"apiVersion: v1\nkind: Secret\nmetadata:\n  name: \"cut",
        b"\x7fELF\0\x01\xff\xfe",
        b"",
    ] {
        sandbox.write("app.yaml", bytes);
        assert_eq!(sandbox.run(&["app.yaml"]).code, 2, "{bytes:?}");
    }
}

#[test]
fn extreme_waves_keep_their_order() {
    let sandbox = Sandbox::with(&[("app.yaml", &format!("{}---\n{}", claim(i64::MIN), consumer(i64::MAX)))]);
    assert_eq!(sandbox.check(&[LATE_CLASS]).summary(), [DEADLOCK]);
    sandbox.write("app.yaml", consumer(7).replace('7', "9223372036854775808"));
    assert_eq!(sandbox.check(&[]).summary(), ["warning invalid-annotation Deployment/web"]);
}

#[cfg(unix)]
#[test]
fn link_loops_and_pipes_do_not_hang_a_walk() {
    let sandbox = Sandbox::with(&[("app/trap.yaml", &trap())]);
    std::os::unix::fs::symlink("..", sandbox.path().join("app/loop")).unwrap();
    assert_eq!(sandbox.check(&[LATE_CLASS]).summary(), [DEADLOCK]);
    std::os::unix::fs::symlink("self.yaml", sandbox.path().join("app/self.yaml")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path().join("app/pipe.yaml")).status().unwrap().success());
    let outcome = sandbox.check(&[LATE_CLASS]);
    assert_eq!(
        (outcome.code, outcome.json()["errors"].as_array().unwrap().len(), outcome.summary()),
        (2, 2, vec![DEADLOCK.to_owned()])
    );
}

#[test]
fn text_that_grows_past_the_limit_as_it_is_decoded_is_refused() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("app.yaml", [trap().into_bytes(), vec![0xff; 43 << 20]].concat());
    let outcome = sandbox.run(&["--format", "short", "app.yaml"]);
    assert!(outcome.code == 2 && outcome.says("128 MiB"), "{outcome:?}");
}

#[test]
fn an_endless_name_is_cut_before_findings_repeat_it() {
    let text =
        format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: {}, annotations: {{a: 1}}}}\n", "n".repeat(50_000));
    let findings = Sandbox::with(&[("app.yaml", &text)]).check(&[]).findings();
    assert_eq!(findings[0]["resource"]["name"], "n".repeat(1000) + "…");
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_or_folder_is_an_error() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    for locked in ["app/secret.yaml", "app/inner"] {
        let other = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
        let sandbox =
            Sandbox::with(&[("app/trap.yaml", &trap()), ("app/secret.yaml", other), ("app/inner/a.yaml", other)]);
        let set_mode = |path: &str, mode| {
            fs::set_permissions(sandbox.path().join(path), fs::Permissions::from_mode(mode)).unwrap()
        };
        set_mode(".", 0o755);
        set_mode(locked, 0);
        // Root reads everything, so then the run is another user's, with a copy that this user can reach.
        assert!(Command::new("cp").arg(crate::common::BINARY).arg(sandbox.path()).status().unwrap().success());
        let mut program = Command::new(sandbox.path().join("synclint"));
        if fs::File::open(sandbox.path().join(locked)).is_ok() {
            program.uid(65534);
        }
        let outcome = finish(program.current_dir(sandbox.path()).args(["--format", "json", LATE_CLASS, "app"]), b"");
        set_mode(locked, 0o755);
        assert!(outcome.says(&format!("cannot read {locked}: permission denied")), "{outcome:?}");
        assert_eq!((outcome.code, outcome.summary()), (2, vec![DEADLOCK.to_owned()]));
    }
}

#[test]
fn types_are_checked_in_the_value_that_wins() {
    let wrong = |spec: &str| {
        let text = format!("apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {{name: db}}\nspec:\n{spec}");
        let text = text
            + "  selector: {matchLabels: {a: b}}\n  template: {metadata: {labels: {a: b}}, \
            spec: {containers: [{name: a, image: a}]}}\n";
        Sandbox::with(&[("app.yaml", &text)]).check(&["--select", "invalid-field"]).places()
    };
    assert_eq!(wrong("  replicas: two\n  replicas: 2\n"), [""; 0]);
    assert_eq!(wrong("  replicas: 2\n  replicas: two\n"), ["app.yaml:6"]);
    assert_eq!(wrong("  base: &base\n    replicas: two\n  <<: *base\n"), ["app.yaml:6"]);
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, \
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    assert_eq!(wrong(&format!("  volumeClaimTemplates: [{claim}]\n  replicas: two\n")), ["app.yaml:6"]);
}

#[test]
fn findings_past_the_limit_fail_the_run_even_if_none_is_shown() {
    let annotations: String = (0..250_001).map(|index| format!("    k{index}: 1\n")).collect();
    let text = format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  annotations:\n{annotations}");
    let outcome = Sandbox::with(&[("app.yaml", &text)]).run(&["--ignore", "invalid-annotation"]);
    assert!(outcome.code == 2 && outcome.says("250000 findings"), "{outcome:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_fit_in_a_gigabyte_of_address_space() {
    let sandbox = Sandbox::with(&[]);
    let padding = format!("# {}\n", "x".repeat(1 << 20));
    (0..64).for_each(|index| sandbox.write(&format!("{index}.yaml"), format!("{padding}{}", trap())));
    let script = format!("ulimit -v 1000000; exec \"$0\" --format json --app-per file --jobs 16 {LATE_CLASS}");
    let mut shell = std::process::Command::new("sh");
    let outcome = finish(shell.args(["-c", &script, crate::common::BINARY]).current_dir(sandbox.path()), b"");
    assert_eq!(outcome.summary(), [DEADLOCK; 64]);
}
