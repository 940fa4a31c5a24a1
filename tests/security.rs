//! What a pull request can and cannot make synclint write, show and run.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::common::{DEADLOCK, LATE_CLASS, LOAD_BALANCER, Outcome, Sandbox, claim, command, consumer, finish, run};
use crate::gitops::{application, assert_gap, config_map, coverage, repository};

const SECRET: &str = "hunter2";
const FORMATS: [&str; 9] = ["human", "short", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"];

/// A repository in the folder `repo`, so that there is room beside it.
struct Checkout(Sandbox);

impl Checkout {
    fn with_settings(settings: &str) -> Self {
        let files = [("repo/.git/config", ""), ("repo/app/edge.yaml", LOAD_BALANCER), ("repo/synclint.yaml", settings)];
        Self(Sandbox::with(&files))
    }

    fn link(&self, name: &str, target: &str) {
        symlink(target, self.0.path().join("repo").join(name)).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        run(&self.0.path().join("repo"), arguments)
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.0.git(&[&["-C", "repo"], arguments].concat())
    }

    fn commit(&self) {
        self.git(&["init", "-q"]);
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "-qm", "all"]);
    }

    #[track_caller]
    fn assert_secret_is_kept(&self, arguments: &[&str]) {
        let checks = FORMATS.map(|format| vec!["check", "--format", format]);
        for words in checks.into_iter().chain([vec!["plan"], vec!["plan", "--format", "json"], vec!["render"]]) {
            let outcome = self.run(&[&words, arguments].concat());
            assert!(!outcome.says(SECRET), "{words:?}: {outcome:?}");
        }
    }
}

#[test]
fn found_settings_write_only_inside_the_repository() {
    for settings in [
        "output: ../x",
        "format: short=../x",
        "output: app/../../x",
        "output: .git/config",
        "output: .GIT/config",
        "format: json=.git/hooks/pre-commit",
        "output: up/x",
        "output: out",
        "output: inside",
        "output: /dev/stdout",
    ] {
        let checkout = Checkout::with_settings(settings);
        checkout.link("up", "..");
        checkout.link("out", "../x");
        checkout.link("inside", "app/edge.yaml");
        let outcome = checkout.run(&[]);
        assert!(outcome.code == 2 && outcome.says("`--output`") && outcome.says("`--config`"), "{outcome:?}");
        assert!(!checkout.0.path().join("x").exists(), "{settings}");
        assert_eq!([checkout.0.read("repo/.git/config"), checkout.0.read("repo/app/edge.yaml")], ["", LOAD_BALANCER]);
    }
    let checkout = Checkout::with_settings("format: short\noutput: report.txt");
    assert_eq!(checkout.run(&[]).code, 1);
    assert!(checkout.0.read("repo/report.txt").contains("loadbalancer-without-provider"));
}

#[test]
fn the_command_line_and_named_settings_write_anywhere() {
    for settings in ["output: ../x", "format: short=../x"] {
        for arguments in [["--config", "synclint.yaml"], ["--output", "../x"]] {
            let checkout = Checkout::with_settings(settings);
            assert_eq!(checkout.run(&arguments).code, 1);
            assert!(checkout.0.read("x").contains("loadbalancer-without-provider"));
        }
    }
}

#[test]
fn nothing_is_written_through_a_link_out_of_the_repository() {
    for is_git in [true, false] {
        let checkout = Checkout::with_settings("");
        checkout.0.write("old", "");
        checkout.link("new.html", "../new");
        checkout.link("old.html", "../old");
        checkout.link("up", "..");
        if !is_git {
            fs::remove_dir_all(checkout.0.path().join("repo/.git")).unwrap();
        }
        for path in ["new.html", "old.html", "up/new"] {
            let format = format!("html={path}");
            for arguments in [
                ["check", "--format", &format],
                ["check", "--write-baseline", path],
                ["plan", "-o", path],
                ["render", "-o", path],
            ] {
                let outcome = checkout.run(&arguments);
                assert!(outcome.code == 2 && outcome.says("is a link out of the repository"), "{outcome:?}");
            }
        }
        assert!(!checkout.0.path().join("new").exists() && checkout.0.read("old").is_empty());
    }
}

#[test]
#[ignore = "needs git"]
fn a_link_that_is_not_committed_is_the_users_own() {
    let checkout = Checkout::with_settings("");
    checkout.link("committed.txt", "../theirs");
    checkout.commit();
    checkout.link("own.txt", "../mine");
    assert_eq!(["committed.txt", "own.txt"].map(|path| checkout.run(&["-o", path]).code), [2, 1]);
    assert_eq!(["theirs", "mine"].map(|path| checkout.0.path().join(path).exists()), [false, true]);
}

#[test]
fn a_file_outside_that_found_settings_name_is_never_shown() {
    let broken = format!("apiVersion: v1\ntoken: [{SECRET}\nother: *{SECRET}\n");
    for key in
        ["snapshot: [F]", "context: [F]", "healthChecks: [F]", "baseline: F", "clusters: [{name: a, context: [F]}]"]
    {
        for path in ["../secret.yaml", "linked.yaml", "../secr*.yaml", ".git/secret.yaml"] {
            let checkout = Checkout::with_settings(&key.replace('F', path));
            checkout.0.write("secret.yaml", &broken);
            checkout.0.write("repo/.git/secret.yaml", &broken);
            checkout.link("linked.yaml", "../secret.yaml");
            for outcome in [checkout.run(&[]), checkout.run(&["--format", "html"])] {
                assert!(outcome.code == 2 && !outcome.says(SECRET), "{key} {path}: {outcome:?}");
            }
        }
    }
    let checkout = Checkout::with_settings("snapshot: [../secret.yaml]");
    checkout.0.write("secret.yaml", &broken);
    checkout.assert_secret_is_kept(&[]);
    assert!(checkout.run(&[]).says("`--config`") && checkout.run(&["--config", "synclint.yaml"]).says(SECRET));
}

#[test]
fn a_file_outside_is_used_but_not_quoted_or_fixed() {
    let checkout = Checkout::with_settings("context: [../class.yaml]\nrendered: {shop: ../shop.yaml}");
    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: late}\n";
    checkout.0.write("class.yaml", format!("{class}volumeBindingMode: WaitForFirstConsumer # {SECRET}\n"));
    let odd = format!("{}  annotations: {{argocd.argoproj.io/hook: {SECRET}}}\n", config_map("odd"));
    let shop = format!("{}---\n{}---\n{odd}", claim(0).replace("\"0\"", &format!("\"0\" # {SECRET}")), consumer(1));
    checkout.0.write("shop.yaml", &shop);
    checkout.0.write("repo/apps.yaml", application("shop", "path: app"));
    let found = checkout.run(&["--format", "json"]).summary();
    assert_eq!(found, [DEADLOCK, "error invalid-annotation ConfigMap/odd"]);
    checkout.assert_secret_is_kept(&[]);
    checkout.run(&["--fix", "--unsafe-fixes"]);
    assert_eq!(checkout.0.read("shop.yaml"), shop);
}

#[test]
fn a_baseline_outside_is_used_but_its_entries_are_not_shown() {
    let checkout = Checkout::with_settings("");
    checkout.0.write(&format!("repo/{SECRET}/edge.yaml"), LOAD_BALANCER);
    checkout.run(&["--write-baseline", "../baseline.yaml"]);
    fs::remove_dir_all(checkout.0.path().join("repo").join(SECRET)).unwrap();
    checkout.0.write("repo/synclint.yaml", "baseline: ../baseline.yaml");
    assert_eq!(checkout.run(&[]).code, 0);
    checkout.assert_secret_is_kept(&[]);
}

#[test]
fn links_show_no_file_outside_and_none_of_git() {
    let broken = format!("apiVersion: v1\n{SECRET}: [{SECRET}\n");
    for (link, target, arguments) in [
        ("app/more.yaml", "../.git/config", &[][..]),
        ("app/more.yaml", "../../out/secret.yaml", &["app/more.yaml"]),
        ("app/more.yaml", "../../out/secret.yaml", &["app/*.yaml"]),
        ("more", "../out", &["more"]),
        ("more", "../out", &["app", "--context", "more"]),
        ("more.txt", "../out/secret.yaml", &["--baseline", "more.txt"]),
        ("more.txt", "../out/secret.yaml", &["--config", "more.txt"]),
        ("app/synclint.yaml", "../../out/secret.yaml", &["app"]),
    ] {
        let checkout = Checkout::with_settings("");
        checkout.0.write("out/secret.yaml", &broken);
        checkout.0.write("repo/.git/config", &broken);
        checkout.link(link, target);
        let outcome = checkout.run(arguments);
        assert!(outcome.code == 2 && !outcome.says(SECRET), "{link} {arguments:?}: {outcome:?}");
    }
}

#[test]
fn found_settings_open_no_device() {
    for settings in ["snapshot: [/dev/stdin]", "baseline: /dev/zero", "healthChecks: [/dev/zero]"] {
        let outcome = Checkout::with_settings(settings).run(&[]);
        assert!(outcome.code == 2 && outcome.says("not a regular file"), "{outcome:?}");
    }
}

#[test]
fn no_output_holds_a_workflow_command() {
    let data = "data:\n  a: |\n    one\n    ::error::two\n  b: |\n    one\n    x ##[error]three\n  \"::c\": \"##[d\"\n";
    let sandbox = Sandbox::with(&[("##[x]/map.yaml", &format!("{}{data}", config_map("map")))]);
    let as_read = sandbox.run(&["render", "--format", "json"]).json();
    let yaml = sandbox.run(&["render"]).stdout;
    assert!(!yaml.contains("##[") && !yaml.lines().any(|line| line.trim_start().starts_with("::")), "{yaml}");
    let again = finish(&mut command(sandbox.path(), &["render", "--format", "json", "-"]), yaml.as_bytes());
    assert_eq!(again.json(), as_read);

    sandbox.write("wave.yaml", claim(1).replace("\"1\"", "1\n    a: \"b\r      ::error::c\""));
    let diff = finish(command(sandbox.path(), &["--diff"]).env("GITHUB_ACTIONS", "true"), b"").stdout;
    assert!(diff.contains("error::c") && !diff.split(['\r', '\n']).any(|line| line.trim_start().starts_with("::")));
}

fn write_program(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path().join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
#[ignore = "needs git"]
fn since_runs_nothing_from_the_clone() {
    let checkout = Checkout::with_settings("");
    checkout.0.write("repo/.gitattributes", "*.yaml filter=mark\n");
    checkout.0.write("repo/.gitignore", "app/\n");
    checkout.commit();
    let mark = format!("echo ran >> {}/mark; cat", checkout.0.path().display());
    for hook in ["post-index-change", "post-checkout", "reference-transaction", "monitor"] {
        write_program(&checkout.0, &format!("repo/hooks/{hook}"), &mark);
    }
    for (key, value) in [
        ("core.hooksPath", "hooks"),
        ("filter.mark.smudge", &mark),
        ("filter.mark.clean", &mark),
        ("core.fsmonitor", "hooks/monitor"),
    ] {
        checkout.git(&["config", key, value]);
    }
    let outcome = checkout.run(&["--since", "HEAD"]);
    assert!(outcome.code == 0 && outcome.says("1 not new"), "{outcome:?}");
    assert!(!checkout.0.path().join("mark").exists());
}

#[test]
#[ignore = "needs git"]
fn since_fetches_nothing_into_a_partial_clone() {
    let origin = Checkout::with_settings("");
    origin.commit();
    origin.0.write("repo/app/edge.yaml", config_map("map"));
    origin.commit();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.0.git(&[
        "clone",
        "-q",
        "--filter=blob:none",
        &format!("file://{}/repo", origin.0.path().display()),
        "clone",
    ]);
    let objects = || origin.0.git(&["-C", "clone", "count-objects", "-v"]);
    let since = || run(&origin.0.path().join("clone"), &["--since", "HEAD^"]);
    let (before, refused) = (objects(), since());
    assert!(refused.code == 2 && refused.says("partial clone lacks app/edge.yaml"), "{refused:?}");
    assert_eq!(objects(), before);
    origin.0.git(&["-C", "clone", "diff", "HEAD^"]);
    assert_eq!(since().code, 0);
}

#[test]
#[ignore = "needs git"]
fn a_revision_is_read_with_its_links_and_globs() {
    let checkout = Checkout::with_settings("");
    checkout.0.write("repo/parts/claim.txt", claim(0));
    checkout.0.write("repo/app/web.yaml", consumer(1));
    checkout.link("app/claim.yaml", "../common/claim.txt");
    checkout.link("common", "parts");
    checkout.link("app/loop", "loop");
    checkout.commit();
    for path in ["app", "a*/*.yaml"] {
        let outcome = checkout.run(&[LATE_CLASS, "--since", "HEAD", path]);
        assert!(outcome.code == 0 && outcome.says("2 not new"), "{outcome:?}");
    }
}

#[test]
fn an_ignore_file_above_the_repository_hides_nothing() {
    let checkout = Checkout::with_settings("");
    checkout.0.write(".gitignore", "prod/\n");
    checkout.0.write(".ignore", "prod/\n");
    checkout.0.write("repo/prod/map.yaml", config_map("map"));
    assert_eq!(coverage(&checkout.run(&["--format", "json"])), ["app full", "prod full"]);
    fs::remove_dir_all(checkout.0.path().join("repo/.git")).unwrap();
    assert_eq!(coverage(&checkout.run(&["--format", "json"])), ["app full", "prod full"]);
}

#[test]
#[ignore = "needs git"]
fn a_committed_file_is_read_whatever_ignores_it() {
    let checkout = Checkout::with_settings("");
    checkout.0.write("repo/.gitignore", "prod/\nout/\n");
    checkout.0.write("repo/.ignore", "*.yml\n");
    for path in ["prod/map.yaml", "stage/map.yml", "node_modules/kept/map.yaml"] {
        checkout.0.write(&format!("repo/{path}"), config_map("map"));
    }
    checkout.commit();
    for path in ["out/map.yaml", "prod/local/map.yaml", "node_modules/other/map.yaml"] {
        checkout.0.write(&format!("repo/{path}"), config_map("map"));
    }
    let read = ["app full", "node_modules/kept full", "prod full", "stage full"];
    assert_eq!(coverage(&checkout.run(&["--format", "json"])), read);
}

#[test]
fn what_is_ignored_is_no_part_of_an_application() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "scratch/\n"),
        ("apps.yaml", &application("shop", "path: shop, directory: {recurse: true}")),
        ("shop/map.yaml", &config_map("map")),
        ("shop/scratch/edge.yaml", LOAD_BALANCER),
        ("shop/node_modules/edge.yaml", LOAD_BALANCER),
    ]);
    assert_eq!(crate::gitops::objects(&sandbox), ["map"]);
}

#[test]
#[ignore = "needs git"]
fn the_remotes_are_known_in_a_linked_work_tree_and_a_submodule() {
    let checkout = Checkout::with_settings("");
    checkout.0.write("repo/apps.yaml", application("other", "path: ."));
    checkout.commit();
    checkout.git(&["remote", "add", "origin", "https://git.example.com/mine.git"]);
    checkout.git(&["worktree", "add", "-q", "../linked"]);
    checkout.0.git(&["init", "-q", "outer"]);
    let add = ["-C", "outer", "-c", "protocol.file.allow=always", "submodule", "add", "-q"];
    checkout.0.git(&[&add[..], &[checkout.0.path().join("repo").to_str().unwrap(), "inner"]].concat());
    for folder in ["repo", "linked", "outer/inner"] {
        let outcome = run(&checkout.0.path().join(folder), &["--format", "json"]);
        assert_gap(&outcome, "other", "none", "is another repository");
    }
}

const CHART: (&str, &str) = ("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");

#[test]
fn links_cannot_multiply_a_chart_or_a_walk() {
    let sandbox = repository(&[CHART, ("plain/map.yaml", &config_map("map"))]);
    let levels = ["shop/files", "a/1", "a/2", "a/3", "a/4"];
    levels.iter().for_each(|folder| fs::create_dir_all(sandbox.path().join(folder)).unwrap());
    for (pair, number) in levels.windows(2).flat_map(|pair| (0..60).map(move |number| (pair, number))) {
        symlink(format!("../../{}", pair[1]), sandbox.path().join(pair[0]).join(number.to_string())).unwrap();
    }
    for paths in [&["."][..], &["shop", "plain"]] {
        assert_gap(&sandbox.check(paths), "shop", "none", "past the limit of 20000 files");
    }
}

#[test]
fn ignored_files_do_not_count_against_a_chart() {
    let sandbox = Sandbox::with(&[CHART, (".gitignore", "cache/\n")]);
    write_program(
        &sandbox,
        "bin/helm",
        &format!("test -e chart/cache -o -e chart/node_modules || echo '{LOAD_BALANCER}'"),
    );
    sandbox.write("shop/cache/a", "");
    sandbox.write("shop/node_modules/a", "");
    let outcome = finish(command(sandbox.path(), &["render"]).env("PATH", sandbox.path().join("bin")), b"");
    assert!(outcome.says("name: edge"), "{outcome:?}");
}

fn wait_until(condition: impl Fn() -> bool) {
    assert!((0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(10)), false).1));
}

fn signal(name: &str, process: &str) -> bool {
    let kill = ["-c", "kill -s $0 $1", name, process];
    Command::new("sh").args(kill).stderr(Stdio::null()).status().unwrap().success()
}

/// One that has ended may wait a while to be reaped.
fn is_running(process: &str) -> bool {
    let status = fs::read_to_string(Path::new("/proc").join(process).join("stat")).unwrap_or_default();
    signal("0", process) && !status.contains(") Z ")
}

#[test]
fn a_signal_ends_the_renderer_and_removes_the_copies() {
    for (name, number) in [("TERM", 15), ("INT", 2)] {
        let sandbox = repository(&[CHART, ("temporary/kept", "")]);
        let noted = sandbox.path().join("process");
        write_program(&sandbox, "bin/helm", &format!("sleep 600 & echo $! > {}; wait", noted.display()));
        let path = format!("{}/bin:{}", sandbox.path().display(), std::env::var("PATH").unwrap());
        let mut check = command(sandbox.path(), &[]);
        let mut synclint = check.env("PATH", path).env("TMPDIR", sandbox.path().join("temporary")).spawn().unwrap();
        wait_until(|| fs::read_to_string(&noted).is_ok_and(|text| text.ends_with('\n')));
        let copies = || fs::read_dir(sandbox.path().join("temporary")).unwrap().count() - 1;
        assert!(copies() == 1 && signal(name, &synclint.id().to_string()));
        assert_eq!(std::os::unix::process::ExitStatusExt::signal(&synclint.wait().unwrap()), Some(number));
        assert_eq!(copies(), 0);
        wait_until(|| !is_running(sandbox.read("process").trim()));
    }
}

#[test]
fn a_fix_keeps_owner_and_hard_links_and_spares_what_is_read_only() {
    let unquoted = claim(1).replace("\"1\"", "1");
    let sandbox = Sandbox::with(&["linked/a.yaml", "owned/a.yaml", "locked/a.yaml"].map(|path| (path, &*unquoted)));
    let path = |name: &str| sandbox.path().join(name);
    fs::hard_link(path("linked/a.yaml"), path("twin.txt")).unwrap();
    fs::set_permissions(path("locked/a.yaml"), fs::Permissions::from_mode(0o444)).unwrap();
    // Only root can give a file away. For anyone else, the owner that must stay is their own.
    let _ = std::os::unix::fs::chown(path("owned/a.yaml"), Some(1234), Some(1234));
    let owner = || path("owned/a.yaml").metadata().map(|metadata| (metadata.uid(), metadata.gid())).unwrap();
    let before = owner();
    let outcome = sandbox.run(&["--fix"]);
    assert!(
        outcome.code == 2 && outcome.says("locked/a.yaml, which is left as it was: it is read-only"),
        "{outcome:?}"
    );
    assert_eq!(
        ["twin.txt", "owned/a.yaml", "locked/a.yaml"].map(|name| sandbox.read(name)),
        [claim(1), claim(1), unquoted]
    );
    assert_eq!(owner(), before);
}

#[test]
fn a_file_that_is_checked_under_several_names_is_fixed_once() {
    let sandbox = Sandbox::with(&[("a/app.yaml", &claim(1).replace("\"1\"", "1")), ("b/x", ""), ("c/x", "")]);
    let path = |name: &str| sandbox.path().join(name);
    fs::hard_link(path("a/app.yaml"), path("b/app.yaml")).unwrap();
    std::os::unix::fs::symlink("../a/app.yaml", path("c/app.yaml")).unwrap();
    let outcome = sandbox.run(&["--fix", "--fail-on=error"]);
    assert_eq!((outcome.code, sandbox.read("b/app.yaml")), (0, claim(1)), "{outcome:?}");
}
