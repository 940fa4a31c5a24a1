//! Whether a root chart prints values that only whoever installs it can give.

use std::path::Path;

use serde_json::Value;

use super::scope::Scope;
use crate::argo::json::merge;
use crate::render::values;

/// An action with one of these copes with a value that is missing, or fails by itself.
const GUARDS: [&str; 9] = ["if", "with", "range", "default", "required", "toYaml", "toJson", "ternary", ":="];

/// The first that is missing or empty, as "the value `a.b`". `given` is the values file of an environment.
pub(super) fn lacking(scope: &Scope<'_>, chart: &Path, given: Option<&Path>) -> Option<String> {
    let files = scope.files;
    let mut all = Value::Null;
    for path in [chart.join("values.yaml").as_path()].into_iter().chain(given) {
        merge(&mut all, &files.reach_file(path).map_or(Value::Null, |path| values::read(files, &path)));
    }
    let templates = files.contents(&chart.join("templates"), true).into_iter();
    let mut texts = templates.filter_map(|(path, _)| files.text(&files.reach_file(&path).ok()?).ok());
    texts.find_map(|file| {
        let actions = || file.text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
        let is_guarded = |action: &&str| action.split([' ', '(', '-']).any(|word| GUARDS.contains(&word));
        let is_tested = |path: &str| {
            let mut tested = actions().filter(is_guarded).flat_map(paths);
            tested.any(|own| path.starts_with(own) || own.starts_with(path))
        };
        let is_blank = |path: &str| {
            let value = path.split('.').fold(&all, |value, key| &value[key]);
            value.is_null() || value == ""
        };
        let mut printed = actions().filter(|action| !is_guarded(action)).flat_map(paths);
        let blank = printed.by_ref().filter(|path| is_blank(path)).take(20).find(|path| !is_tested(path));
        let hands_all_on = || actions().any(|action| action.split([' ', '(', ')', '$']).any(|word| word == ".Values"));
        let has_none = all.as_object().is_none_or(serde_json::Map::is_empty);
        (blank.map(|path| format!("the value `{path}`")))
            .or_else(|| (has_none && hands_all_on()).then(|| "the values that it hands on".to_owned()))
    })
}

fn paths(action: &str) -> impl Iterator<Item = &str> {
    let is_end = |next: char| !next.is_alphanumeric() && !"._".contains(next);
    action.split(".Values.").skip(1).filter_map(move |rest| rest.split(is_end).next())
}
