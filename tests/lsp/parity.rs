//! Holds the editor's findings equal to those of `synclint check`.

use serde_json::{Value, json};

use super::client::{Editor, server};
use crate::common::{Case, Sandbox, entries, text};

/// An editor has no flags, so a case's become settings.
fn settings(case: &Case) -> String {
    let mut settings = json!({});
    for pair in case.arguments.chunks(2) {
        let (key, value) = match (pair[0].as_str(), pair[1].as_str()) {
            ("--storage-class", class) => {
                ("storageClasses", class.split_once('=').map(|(name, mode)| json!({name: mode})).unwrap())
            }
            ("--argocd-version", version) => ("argocdVersion", json!(version)),
            (flag @ ("--context" | "--snapshot"), path) => (&flag[2..], json!([path])),
            (flag, value) => (&flag[2..], json!(value)),
        };
        settings[key] = value;
    }
    settings.to_string()
}

/// The fixtures are ASCII where their findings are, so columns and UTF-16 units agree.
fn reported(report: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let place = &finding["location"];
        let numbers = ["line", "column", "endLine", "endColumn"].map(|key| place[key].as_u64().unwrap() - 1);
        let severity =
            ["error", "warning", "note"].iter().position(|name| finding["severity"] == *name).unwrap_or(0) + 1;
        let rule = finding["rule"].as_str().unwrap_or("unreadable-input");
        let related = finding["related"].as_array().map_or(0, Vec::len);
        format!("{} {numbers:?} {severity} {rule} {related} {}", text(&place["path"]), text(&finding["message"]))
    };
    let all = ["findings", "errors"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    let mut lines: Vec<String> = all.filter(|one| one["location"].is_object()).map(line).collect();
    lines.sort();
    lines
}

fn shown(editor: &Editor) -> Vec<String> {
    let root = editor.uri("") + "/";
    let line = |uri: &str, one: &Value| {
        let numbers = [("start", "line"), ("start", "character"), ("end", "line"), ("end", "character")]
            .map(|(side, key)| one["range"][side][key].as_u64().unwrap());
        let (path, message) = (uri.strip_prefix(&root).unwrap(), text(&one["message"]).lines().next().unwrap());
        let related = one["relatedInformation"].as_array().map_or(0, Vec::len);
        format!("{path} {numbers:?} {} {} {related} {message}", one["severity"], text(&one["code"]))
    };
    let mut lines: Vec<String> =
        editor.shown.iter().flat_map(|(uri, all)| all.iter().map(|one| line(uri, one))).collect();
    lines.sort();
    lines
}

#[test]
fn every_case_shows_what_the_command_line_reports() {
    for case in Case::all() {
        for side in ["broken", "fixed"].into_iter().filter_map(|side| case.side(side)) {
            let sandbox = Sandbox::copy_of(&case.folder);
            sandbox.write("synclint.yaml", settings(&case));
            let expected = reported(&sandbox.check(&[&side]).json());
            assert!(side.starts_with("fixed") || !expected.is_empty(), "{}", case.name());
            let is_file = side.ends_with(".yaml");
            let mut editor = Editor::spawn(server(), sandbox.path());
            let root = (!is_file).then(|| editor.uri(&side));
            editor = editor.initialize(&json!({"rootUri": root}));
            if is_file {
                // Typed over the other side, so that nothing may linger from an earlier analysis.
                let other =
                    ["broken", "fixed"].into_iter().filter_map(|name| case.side(name)).find(|other| *other != side);
                editor.open_with(&side, &other.map(|other| sandbox.read(&other)).unwrap_or_default());
                editor.type_text(&side, &sandbox.read(&side));
            }
            assert_eq!(shown(&editor), expected, "{} {side}", case.name());
        }
    }
}

#[test]
fn every_other_folder_of_fixtures_shows_the_same_rules_on_the_same_lines() {
    for folder in entries("fixtures").into_iter().filter(|folder| folder.is_dir() && !folder.ends_with("cases")) {
        let sandbox = Sandbox::copy_of(&folder);
        let report = sandbox.check(&["--no-render"]).json();
        let all = ["findings", "errors"].into_iter().flat_map(|key| report[key].as_array().unwrap());
        let line = |one: &Value| {
            let (place, rule) = (&one["location"], one["rule"].as_str().unwrap_or("unreadable-input"));
            format!("{}:{} {rule}", text(&place["path"]), place["line"])
        };
        let mut expected: Vec<String> = all.filter(|one| one["location"].is_object()).map(line).collect();
        let options = json!({"initializationOptions": {"render": false}});
        let mut found = Editor::spawn(server(), sandbox.path()).initialize(&options).summary();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{}", folder.display());
    }
}
