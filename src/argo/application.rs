//! What is known of a chart without rendering it: its name, and the values that it is given.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::manifest::Resource;
use crate::span::SourceFile;
use crate::yaml::{self, Node};

/// That of an Application, or of the template of an ApplicationSet.
pub fn application_spec(resource: &Resource) -> Node<'_> {
    resource.at("spec.template.spec").or(resource.spec())
}

pub fn sources(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    spec.get("sources").items().chain([spec.get("source")])
}

/// Always a map; an empty one if the file holds anything else.
pub fn values_in(file: &Arc<SourceFile>) -> Value {
    yaml::read_one(file).ok().map(|tree| tree.root().to_json()).filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// The values that the `helm` of an Application's source holds in itself.
pub fn inline_values(helm: &Value) -> Value {
    match &helm["valuesObject"] {
        object @ Value::Object(_) => object.clone(),
        _ => values_in(&SourceFile::unnamed(helm["values"].as_str().unwrap_or_default())),
    }
}
