//! Expands an ApplicationSet into Applications, as far as that can be done offline.
//!
//! Mirrors `applicationset/generators` of Argo CD 3.6.

use glob::{MatchOptions, Pattern};
use kube_core::SelectorExt;
use serde_json::{Value, json};

use super::inputs::{Checkout, Inputs};
use super::substitution::{Parameters, look_up, normalized};
use crate::argo::IN_CLUSTER;
use crate::argo::budget::Budget;
use crate::argo::json::{items, merge, text, text_of, weight};
use crate::limits;
use crate::manifest::Resource;
use crate::manifest::selector::Labels;
use crate::span::SourceFile;

pub struct Generated {
    /// With `metadata` and `spec`, as an Application has them.
    pub application: Value,
    pub gaps: Vec<String>,
}

fn selects(selector: &Value, labels: impl Fn(&str) -> Option<String>) -> bool {
    let keys = selector["matchLabels"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .chain(items(&selector["matchExpressions"]).iter().map(|expression| text(&expression["key"])));
    let labels: Labels = keys.filter_map(|key| Some((key.to_owned(), labels(key)?))).collect();
    let parsed =
        serde_json::from_value::<k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector>(selector.clone()).ok();
    parsed
        .and_then(|selector| kube_core::Selector::try_from(selector).ok())
        .is_none_or(|selector| selector.matches(&labels))
}

/// Why a generator gave no applications.
pub enum Failure {
    Unknown(String),
    PastLimit(String),
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Unknown(why)
    }
}

struct Generators<'a> {
    inputs: &'a dyn Inputs,
    go_template: bool,
    budget: &'a Budget,
}

/// The applications of a set, and why any of its generators gave none. Past the budget, both are incomplete.
pub fn expand(inputs: &dyn Inputs, set: &Resource, budget: &Budget) -> (Vec<Generated>, Vec<Failure>) {
    let spec = set.spec().to_json();
    let generators = Generators { inputs, go_template: spec["goTemplate"] == true, budget };
    let (mut generated, mut failures) = (Vec::new(), Vec::new());
    for generator in items(&spec["generators"]).iter().take_while(|_| generators.affords(&spec["template"])) {
        let mut template = spec["template"].clone();
        for own in
            generator.as_object().into_iter().flatten().map(|(_, body)| &body["template"]).filter(|own| own.is_object())
        {
            merge(&mut template, &without_blanks(own));
        }
        let wanted = json!({"metadata": {"name": template["metadata"]["name"]}, "spec": template["spec"]});
        let patch = &spec["templatePatch"];
        match generators.parameters(generator, 0) {
            Ok(sets) => generated.extend(
                sets.iter()
                    .take(limits::APPLICATIONS + 1 - generated.len().min(limits::APPLICATIONS))
                    .take_while(|_| generators.affords(&wanted) && generators.affords(patch))
                    .map(|values| generators.generate(&wanted, patch, values)),
            ),
            Err(failure) => failures.push(failure),
        }
    }
    (generated, failures)
}

/// A generator's own template must spell out required fields, and leaves them empty.
fn without_blanks(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, field)| *field != "" && !field.is_null())
            .map(|(key, field)| (key.clone(), without_blanks(field)))
            .collect(),
        other => other.clone(),
    }
}

fn literal_start(pattern: &str) -> &str {
    pattern.split(['*', '?', '[']).next().unwrap_or_default()
}

impl Generators<'_> {
    fn with<'v>(&'v self, values: &'v Value) -> Parameters<'v> {
        Parameters { values, go_template: self.go_template, budget: self.budget }
    }

    /// Whether the budget has room for one more copy of a value.
    fn affords(&self, value: &Value) -> bool {
        !self.budget.is_exceeded() && self.budget.spend(weight(value))
    }

    fn generate(&self, template: &Value, patch: &Value, values: &Value) -> Generated {
        let mut left = Vec::new();
        let mut application = self.with(values).fill(template, &mut left);
        let mut unpatched = Vec::new();
        let patch = self.with(values).fill(patch, &mut unpatched);
        let file = SourceFile::unnamed(text(&patch));
        match crate::yaml::read_one(&file).ok().filter(|_| unpatched.is_empty()) {
            Some(tree) if tree.root().is_map() => merge(&mut application, &tree.root().to_json()),
            _ => left.append(&mut unpatched),
        }
        // The plain style leaves what it does not know, and so does Argo CD.
        let gap = left.first().filter(|_| self.go_template).map(|expression| {
            format!(
                "its template has `{{{{{}}}}}`, which is more than substitution",
                crate::text::shortened(expression, 40)
            )
        });
        Generated { application, gaps: gap.into_iter().collect() }
    }

    fn parameters(&self, generator: &Value, depth: usize) -> Result<Vec<Value>, Failure> {
        if depth > limits::APPLICATION_DEPTH {
            return Err(Failure::PastLimit(format!(
                "its generators are nested past the limit of {}",
                limits::APPLICATION_DEPTH
            )));
        }
        let Some((kind, body)) = generator.as_object().into_iter().flatten().find(|(kind, _)| *kind != "selector")
        else {
            return Ok(Vec::new());
        };
        let mut sets = match kind.as_str() {
            "list" if !body["elementsYaml"].is_null() => {
                return Err("a list generator with `elementsYaml` is not evaluated".to_owned().into());
            }
            "list" => items(&body["elements"]).to_vec(),
            "git" => self.git(body)?,
            "clusters" => self.clusters(body)?,
            "matrix" => self.matrix(items(&body["generators"]), depth)?,
            "merge" => self.merged(body, depth)?,
            other => return Err(format!("the {other} generator cannot be evaluated offline").into()),
        };
        for set in
            sets.iter_mut().filter(|set| set.is_object() && body["values"].is_object() && self.affords(&body["values"]))
        {
            set["values"] = self.with(set).fill(&body["values"], &mut Vec::new());
        }
        sets.retain(|set| selects(&generator["selector"], |key| text_of(look_up(set, key)?)));
        Ok(sets)
    }

    fn clusters(&self, body: &Value) -> Result<Vec<Value>, String> {
        let clusters = self.inputs.clusters();
        let selector = &body["selector"];
        if clusters.is_empty() {
            return Err("the cluster generator needs `clusters` in synclint.yaml".to_owned());
        }
        let secret_type = |key: &str| (key == "argocd.argoproj.io/secret-type").then(|| "cluster".to_owned());
        let chosen = clusters
            .iter()
            .filter(|cluster| selects(selector, |key| cluster.labels.get(key).cloned().or_else(|| secret_type(key))));
        let server = |cluster: &crate::config::ClusterSettings| {
            cluster.server.clone().unwrap_or_else(|| {
                if cluster.name == "in-cluster" { IN_CLUSTER.to_owned() } else { cluster.name.clone() }
            })
        };
        Ok(chosen.map(|cluster| json!({"name": cluster.name, "nameNormalized": normalized(&cluster.name), "server": server(cluster), "project": "", "metadata": {"labels": cluster.labels, "annotations": cluster.annotations}})).collect())
    }

    fn matrix(&self, generators: &[Value], depth: usize) -> Result<Vec<Value>, Failure> {
        let [first, second] = generators else { return Err("a matrix needs exactly two generators".to_owned().into()) };
        let mut sets = Vec::new();
        for outer in self.parameters(first, depth + 1)?.into_iter().take_while(|_| self.affords(second)) {
            let inners = self.parameters(&self.with(&outer).fill(second, &mut Vec::new()), depth + 1)?;
            for mut inner in inners.into_iter().take_while(|_| self.affords(&outer)) {
                merge(&mut inner, &outer);
                sets.push(inner);
            }
            if sets.len() > limits::APPLICATIONS {
                return Err(Failure::PastLimit(format!(
                    "its matrix is past the limit of {} applications",
                    limits::APPLICATIONS
                )));
            }
        }
        Ok(sets)
    }

    fn merged(&self, body: &Value, depth: usize) -> Result<Vec<Value>, Failure> {
        let Some((base, others)) = items(&body["generators"]).split_first() else { return Ok(Vec::new()) };
        let key = |set: &Value| {
            items(&body["mergeKeys"]).iter().map(|key| look_up(set, text(key)).and_then(text_of)).collect::<Vec<_>>()
        };
        let mut sets = self.parameters(base, depth + 1)?;
        for other in others {
            let overrides: rustc_hash::FxHashMap<_, _> =
                self.parameters(other, depth + 1)?.into_iter().map(|set| (key(&set), set)).collect();
            sets.iter_mut().for_each(|set| {
                overrides
                    .get(&key(set))
                    .filter(|found| self.affords(found))
                    .into_iter()
                    .for_each(|found| merge(set, found))
            });
        }
        Ok(sets)
    }

    fn git(&self, body: &Value) -> Result<Vec<Value>, String> {
        let wants_files = body["files"].is_array();
        let rules = items(if wants_files { &body["files"] } else { &body["directories"] });
        let mut sets = Vec::new();
        for checkout in self.inputs.checkouts(text(&body["repoURL"]), text(&body["revision"]))? {
            for path in self.matching(&*checkout, rules, wants_files) {
                let described = self.path_parameters(&path, wants_files);
                let described = match text(&body["pathParamPrefix"]) {
                    "" => json!({"path": described}),
                    prefix => json!({prefix: {"path": described}}),
                };
                let contents = if wants_files { self.contents(&*checkout, &path)? } else { vec![json!({})] };
                sets.extend(contents.into_iter().take_while(|set| self.affords(set)).map(|mut set| {
                    merge(&mut set, &described);
                    set
                }));
            }
            if !sets.is_empty() {
                return Ok(sets);
            }
        }
        Err(format!(
            "its git generator matches nothing here, and may be about another repository ({})",
            text(&body["repoURL"])
        ))
    }

    /// For files, Argo CD's default globbing lets `*` span folders.
    fn matching(&self, checkout: &dyn Checkout, rules: &[Value], wants_files: bool) -> Vec<String> {
        let options = MatchOptions { require_literal_separator: !wants_files, ..MatchOptions::new() };
        let pattern = |rule: &Value| text(&rule["path"]).trim_start_matches("./").trim_end_matches('/').to_owned();
        let patterns = |excluding: bool| {
            rules
                .iter()
                .filter(|rule| (rule["exclude"] == true) == excluding)
                .filter_map(|rule| {
                    Pattern::new(&pattern(rule)).or_else(|_| Pattern::new(&pattern(rule).replace("**", "*"))).ok()
                })
                .collect::<Vec<_>>()
        };
        let (included, excluded) = (patterns(false), patterns(true));
        let mut found: Vec<String> = Vec::new();
        for pattern in &included {
            let fits = |(name, is_folder): &(String, bool)| {
                let is_hidden = !wants_files && name.split('/').any(|part| part.starts_with('.'));
                *is_folder != wants_files
                    && !is_hidden
                    && pattern.matches_with(name, options)
                    && !excluded.iter().any(|pattern| pattern.matches_with(name, options))
            };
            found.extend(
                Self::reachable(checkout, "", pattern.as_str(), wants_files)
                    .into_iter()
                    .filter(fits)
                    .map(|(path, _)| path),
            );
        }
        found.sort();
        found.dedup();
        found
    }

    /// What a pattern may match below a folder. It is followed name by name, until a wildcard may span folders.
    fn reachable(checkout: &dyn Checkout, folder: &str, pattern: &str, spans_folders: bool) -> Vec<(String, bool)> {
        let (name, rest) = pattern.split_once('/').map_or((pattern, None), |(name, rest)| (name, Some(rest)));
        let literal = literal_start(name);
        let is_open = literal != name && (spans_folders || name.contains("**") || name.contains('['));
        let mut found = Vec::new();
        for entry in checkout.entries(folder, literal).into_iter().filter(|entry| literal != name || entry.name == name)
        {
            let path = if folder.is_empty() { entry.name } else { format!("{folder}/{}", entry.name) };
            if let Some(rest) = if is_open { Some("**") } else { rest }.filter(|_| entry.is_folder) {
                found.extend(Self::reachable(checkout, &path, rest, spans_folders));
            }
            found.push((path, entry.is_folder));
        }
        found
    }

    fn path_parameters(&self, path: &str, is_file: bool) -> Value {
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        let folder = if is_file { parent } else { path };
        let basename = folder.rsplit('/').next().unwrap_or_default();
        let mut described = json!({"path": folder, "basename": basename, "basenameNormalized": normalized(basename), "segments": folder.split('/').collect::<Vec<_>>()});
        if is_file {
            merge(&mut described, &json!({"filename": name, "filenameNormalized": normalized(name)}));
        }
        described
    }

    fn contents(&self, checkout: &dyn Checkout, path: &str) -> Result<Vec<Value>, String> {
        let tree =
            checkout.text(path).and_then(|file| crate::yaml::read_one(&file)).map_err(|error| error.to_string())?;
        Ok(match tree.root().to_json() {
            Value::Array(sets) => sets.into_iter().filter(Value::is_object).collect(),
            set @ Value::Object(_) => vec![set],
            _ => vec![json!({})],
        })
    }
}
