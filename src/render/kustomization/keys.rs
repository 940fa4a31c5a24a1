//! The keys of a kustomization that are known to be safe to copy.

use serde_json::{Map, Value};

use crate::argo::SourceFault;

/// The keys that name no file.
pub(super) const PLAIN_KEYS: [&str; 16] = [
    "apiVersion",
    "kind",
    "metadata",
    "namespace",
    "namePrefix",
    "nameSuffix",
    "commonLabels",
    "labels",
    "commonAnnotations",
    "images",
    "imageTags",
    "replicas",
    "vars",
    "generatorOptions",
    "sortOptions",
    "buildMetadata",
];
pub(super) const PATH_KEYS: [&str; 17] = [
    "bases",
    "resources",
    "components",
    "crds",
    "configurations",
    "patchesStrategicMerge",
    "patches",
    "patchesJson6902",
    "replacements",
    "configMapGenerator",
    "secretGenerator",
    "generators",
    "transformers",
    "validators",
    "openapi",
    "helmCharts",
    "helmGlobals",
];

/// With its keys in the case that kustomize documents. One that is not known is an error.
pub(super) fn with_known_keys(map: &Value, known: &[&str]) -> Result<Map<String, Value>, SourceFault> {
    let entry = |(key, value): (&String, &Value)| {
        let known = known
            .iter()
            .find(|known| known.eq_ignore_ascii_case(key))
            .ok_or_else(|| SourceFault::UnknownKey(key.clone()))?;
        Ok(((*known).to_owned(), value.clone()))
    };
    map.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).map(entry).collect()
}
