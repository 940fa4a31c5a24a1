//! Applies a set's `templatePatch`.
//!
//! Mirrors `applicationset/controllers/template/patch.go` of Argo CD 3.6: a strategic merge patch, in which only
//! the finalizers are merged as a list.

use serde_json::{Map as Fields, Value as Json};

use super::element::{Element, Field, json_of, spend};
use super::failure::{Failure, SetFault};
use super::substitution::Filler;
use crate::argo::budget::Budget;
use crate::span::SourceFile;
use crate::{text, yaml};

const DIRECTIVE: &str = "$patch";

pub(super) fn apply(
    application: &mut Json,
    patch: Field<'_>,
    filler: &mut Filler<'_>,
    element: &Element,
    budget: &Budget,
) -> Result<(), Failure> {
    if patch.text().is_empty() {
        return Ok(());
    }
    spend(budget, patch.text().len() / 8)?;
    let filled = filler.fill(patch.text()).map_err(|error| filler.failure(error, patch.node, SetFault::Patch))?;
    let fails = |why: String| {
        Failure::invalid(SetFault::Patch(why), patch.node.location(), element.location.clone())
            .doubted(filler.is_doubtful())
    };
    let file = SourceFile::unnamed(filled);
    spend(budget, file.text.len())?;
    let tree = yaml::read_one(&file).map_err(|error| {
        let line = error.location.map(|place| crate::span::Location::line(&file, place.start().line));
        let line = line.as_ref().map_or("", |line| line.text());
        fails(format!("it gives no YAML, at `{}`: {}", text::shortened(line, 60), error.message))
    })?;
    let (project, changes) = (application["spec"]["project"].clone(), json_of(tree.root(), budget)?);
    match (application.as_object_mut(), &changes) {
        (Some(fields), Json::Object(changes)) => merge(fields, changes, false).map_err(fails)?,
        (_, Json::Null) => {}
        _ => return Err(fails("it gives no map".to_owned())),
    }
    if let Some(spec) = application.get_mut("spec").and_then(Json::as_object_mut) {
        spec.insert("project".to_owned(), project);
    }
    Ok(())
}

fn merge(
    fields: &mut Fields<String, Json>,
    changes: &Fields<String, Json>,
    is_values_object: bool,
) -> Result<(), String> {
    match changes.get(DIRECTIVE).and_then(Json::as_str) {
        Some("replace") => fields.clear(),
        Some("delete") => {
            fields.clear();
            return Ok(());
        }
        _ => {}
    }
    for (key, change) in changes.iter().filter(|(key, _)| *key != DIRECTIVE) {
        match (fields.get_mut(key), change) {
            (_, Json::Null) => _ = fields.swap_remove(key),
            // Kubernetes looks for the key among the fields of the Go type that holds the raw values.
            (Some(Json::Object(_)), Json::Object(_)) | (Some(Json::Array(_)), Json::Array(_)) if is_values_object => {
                let key = text::shortened(key, 60);
                return Err(format!("it cannot be merged into `{key}` of the template's `valuesObject`"));
            }
            (Some(Json::Object(own)), Json::Object(change)) => merge(own, change, key == "valuesObject")?,
            (Some(Json::Array(own)), Json::Array(added)) if key == "finalizers" => {
                let known: rustc_hash::FxHashSet<String> = own.iter().map(Json::to_string).collect();
                own.extend(added.iter().filter(|item| !known.contains(&item.to_string())).cloned());
            }
            (_, Json::Object(change)) => {
                let mut added = Fields::new();
                merge(&mut added, change, false)?;
                fields.insert(key.clone(), added.into());
            }
            _ => _ = fields.insert(key.clone(), change.clone()),
        }
    }
    Ok(())
}
