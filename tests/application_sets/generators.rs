//! The list, git, matrix and merge generators, selectors, and generators that need a server.

use super::{generated, git, go, list, matrix, plain, with_set};
use crate::gitops::{assert_gap, config_map, objects};

#[test]
fn a_list_fills_both_styles_of_template() {
    let elements = list("{app: shop, values: {tier: web}}, {app: blog, values: {tier: text}}");
    let old = with_set(&plain(&elements), "{{app}}-{{values.tier}}", "apps/{{ app }}");
    assert_eq!(generated(&old), ["blog-text full", "shop-web full"]);
    let new = with_set(&go(&elements), "{{.app}}-{{ .values.tier | trunc 1 }}", "apps/{{.app}}");
    assert_eq!(generated(&new), ["blog-t full", "shop-w full"]);
    assert_eq!(objects(&new), ["blog", "shop"]);
}

#[test]
fn elements_yaml_takes_a_list_from_a_file() {
    let second = "{list: {elements: [], elementsYaml: '{{ .team.apps | toJson }}'}}";
    let generators = go(&matrix(&git("files: [{path: team.yaml}]"), second));
    let sandbox = with_set(&generators, "{{.team.name}}-{{.app}}", "apps/{{.app}}");
    sandbox.write("team.yaml", "team: {name: red, apps: [{app: shop}, {app: wiki}]}\n");
    assert_eq!(generated(&sandbox), ["red-shop full", "red-wiki full"]);
}

#[test]
fn git_finds_the_directories_that_git_has() {
    let generator = git("directories: [{path: apps/wiki, exclude: true}, {path: apps/**}]");
    let old = with_set(&plain(&generator), "{{path[0]}}-{{path.basename}}", "{{path}}");
    old.write("apps/shop/deeper/deeper.yaml", config_map("deeper"));
    old.write("apps/.hidden/hidden.yaml", config_map("hidden"));
    std::fs::create_dir_all(old.path().join("apps/moved/away")).unwrap();
    assert_eq!(generated(&old), ["apps-blog full", "apps-shop full"]);
    let new = with_set(&go(&generator), "{{index .path.segments 1}}", "{{.path.path}}");
    assert_eq!(generated(&new), ["blog full", "shop full"]);
}

#[test]
fn git_reads_files_and_adds_values() {
    let generator =
        git("files: [{path: 'teams/**/config.*'}], pathParamPrefix: at, values: {team: '{{at.path.basename}}'}");
    let sandbox = with_set(&plain(&generator), "{{values.team}}-{{app.name}}", "{{path}}");
    sandbox.write("teams/red/config.json", r#"{"app": {"name": "shop"}, "path": "apps/shop"}"#);
    sandbox.write(
        "teams/eu/blue/config.yaml",
        "- {app: {name: 1}, path: apps/blog}\n- {app: {name: 2}, path: apps/wiki}\n",
    );
    assert_eq!(generated(&sandbox), ["blue-1 full", "blue-2 full", "red-shop full"]);
}

#[test]
fn files_are_matched_by_the_globbing_that_argo_cd_is_set_up_with() {
    let parameters =
        config_map("argocd-cmd-params-cm") + "data: {applicationsetcontroller.enable.new.git.file.globbing: 'true'}\n";
    for (rules, old, new) in [
        ("{path: 'teams/*.json'}", "deep one top", "top"),
        ("{path: 'teams/**/*.json'}", "deep one", "deep one top"),
        ("{path: './teams/*/[^d]*.json'}", "deep one", "one"),
        ("{path: 'teams/**'}, {path: 'teams/*/one.json', exclude: true}", "deep top", "deep top"),
        ("{path: 'teams/red'}, {path: teams/top.json}", "deep one top", "top"),
        // Only the newer globbing finds anything here, so it is taken to be in use.
        ("{path: 'teams/**/{top,deep}.json'}", "deep top", "deep top"),
    ] {
        let sandbox =
            with_set(&go(&git(&format!("files: [{rules}]"))), "{{.path.filename | trimSuffix `.json`}}", "apps/shop");
        for path in ["teams/top.json", "teams/red/one.json", "teams/red/eu/deep.json"] {
            sandbox.write(path, "{}");
        }
        assert_eq!(generated(&sandbox).join(" ").replace(" full", ""), old, "{rules}");
        sandbox.write("argocd/parameters.yaml", &parameters);
        assert_eq!(generated(&sandbox).join(" ").replace(" full", ""), new, "{rules}");
    }
}

#[test]
fn the_second_generator_of_a_matrix_sees_the_first() {
    let first = list("{env: dev, only: '*o*'}, {env: prod, only: shop}, {env: qa, only: none}");
    let second = git("directories: [{path: 'apps/{{.only}}'}], values: {a: '{{.env}}', b: '{{.path.basename}}'}");
    let sandbox = with_set(&go(&matrix(&first, &second)), "{{.values.a}}-{{.values.b}}", "{{.path.path}}");
    assert_eq!(generated(&sandbox), ["dev-blog full", "dev-shop full", "prod-shop full"]);
    assert_eq!(sandbox.check(&[]).code, 0, "to match nothing for one element is no fault");
}

#[test]
fn a_merge_overrides_by_key_within_a_matrix() {
    let merge = format!(
        "{{merge: {{mergeKeys: [env], generators: [{}, {}]}}}}",
        list("{env: dev, app: {name: shop, tier: a}}, {env: prod, app: {name: shop, tier: b}}"),
        list("{env: prod, app: {name: blog}}, {env: qa, app: {name: wiki}}"),
    );
    let generators = go(&matrix(&merge, &list("{zone: eu, env: ignored}")));
    let sandbox = with_set(&generators, "{{.zone}}-{{.env}}-{{.app.name}}-{{.app.tier}}", "apps/{{.app.name}}");
    assert_eq!(generated(&sandbox), ["eu-dev-shop-a full", "eu-prod-blog-b full"]);
}

#[test]
fn a_selector_sees_parameters_as_text_under_dotted_keys() {
    let generator = "{list: {elements: [{app: shop, sync: {is: true}}, {app: blog, sync: {is: false}}, \
        {app: wiki, sync: {is: true}}]}, selector: {matchLabels: {sync.is: 'true'}, \
        matchExpressions: [{key: app, operator: NotIn, values: [wiki]}]}}";
    assert_eq!(generated(&with_set(&go(generator), "{{.app}}", "apps/{{.app}}")), ["shop full"]);
}

#[test]
fn the_settings_give_the_elements_of_a_generator_that_needs_a_server() {
    let generators = go("{pullRequest: {github: {owner: team, repo: shop}, values: {app: shop}}}");
    let sandbox = with_set(&generators, "pr-{{.number}}", "apps/{{.values.app}}");
    assert_gap(&sandbox.check(&[]), "ApplicationSet/set", "none", "the pullRequest generator needs a server");
    let give = |elements: &str| {
        let entry = format!("{{applicationSet: 's*', generator: pullRequest, elements: [{elements}]}}");
        sandbox.write("synclint.yaml", format!("generators: [{entry}]\n"));
    };
    give("{number: '7'}");
    assert_eq!(generated(&sandbox), ["pr-7 full"]);
    give("{branch: main}");
    let outcome = sandbox.check(&[]);
    assert_gap(&outcome, "ApplicationSet/set", "none", "needs `number`");
    assert_eq!(outcome.code, 0);
}

#[test]
fn a_set_that_generates_too_much_is_refused_by_name() {
    let many = |key: &str, length: usize, value: &str| {
        list(&(0..length).map(|index| format!("{{{key}: {value}x{index}}}")).collect::<Vec<_>>().join(", "))
    };
    let long = "x".repeat(1 << 20);
    for (generators, path, limit) in [
        (plain(&matrix(&many("a", 150, ""), &many("b", 150, ""))), String::new(), "20000 applications"),
        (plain(&matrix(&many("a", 1, &long), &many("b", 200, ""))), String::new(), "128 MiB"),
        (plain(&many("a", 1, &long)), "{{a}}".repeat(200), "32 MiB"),
        (go(&many("a", 1, "")), "{{ range 1000000000000 }}{{ end }}".to_owned(), "32 MiB"),
        (go(&many("a", 1000, "")), "{{ $_ := repeat 30000000 `a` }}".to_owned(), "128 MiB"),
    ] {
        let outcome = with_set(&generators, "app", &path).run(&["--format", "short"]);
        assert!(outcome.code == 2 && outcome.says(limit), "{limit}: {outcome:?}");
    }
}
