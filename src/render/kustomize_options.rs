//! The `kustomize` options of a source. Argo CD applies them with `kustomize edit` before it builds.
//!
//! Mirrors `util/kustomize/kustomize.go` of Argo CD 3.6, and the `edit` commands of kustomize 5.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::argo::json::{items, merge, text, text_of};
use crate::argo::{BuildEnvironment, Source, SourceFault, SourceType};
use crate::manifest::pod::image_repository;
use crate::vfs::Files;

/// Labels or annotations for every object.
#[derive(Debug, Default)]
struct Common {
    entries: Map<String, Value>,
    may_replace: bool,
}

#[derive(Debug, Default)]
pub struct KustomizeOptions {
    /// `namePrefix`, `nameSuffix` and `namespace`.
    fields: Vec<(&'static str, String)>,
    images: Vec<String>,
    replicas: Vec<Value>,
    labels: Common,
    labels_skip_selectors: bool,
    labels_reach_templates: bool,
    annotations: Common,
    patches: Vec<Value>,
    components: Vec<Value>,
    /// For `helmCharts`.
    pub(super) kube_version: Option<String>,
    pub(super) api_versions: Vec<String>,
}

impl KustomizeOptions {
    pub fn of(source: Source<'_>, environment: &BuildEnvironment, files: &Files, folder: &Path) -> Self {
        let option = |key: &str| source.option(SourceType::Kustomize, key);
        let texts = |key: &str| option(key).items().map(|item| item.text().into_owned());
        let common = |key: &str, force: &str, has_variables: bool| {
            let entry = |(name, value): (&String, &Value)| {
                let value = text_of(value).unwrap_or_default();
                (name.clone(), if has_variables { environment.substitute(&value) } else { value }.into())
            };
            let written = source.merged_option(SourceType::Kustomize, key);
            let entries = written.as_object().into_iter().flatten().map(entry).collect();
            Common { entries, may_replace: option(force).is_true() }
        };
        let replicas = option("replicas").items().map(
            |entry| json!({"name": entry.get("name").text(), "count": entry.get("count").text().parse::<i64>().ok()}),
        );
        let is_kept =
            |path: &String| !option("ignoreMissingComponents").is_true() || files.reach(&folder.join(path)).is_ok();
        let field = |key: &'static str| Some((key, option(key).non_empty_str()?.into_owned()));
        let annotations_have_variables = option("commonAnnotationsEnvsubst").is_true();
        Self {
            fields: ["namePrefix", "nameSuffix", "namespace"].into_iter().filter_map(field).collect(),
            images: texts("images").map(|image| environment.substitute(&image)).collect(),
            replicas: replicas.collect(),
            labels: common("commonLabels", "forceCommonLabels", true),
            labels_skip_selectors: option("labelWithoutSelector").is_true(),
            labels_reach_templates: option("labelIncludeTemplates").is_true(),
            annotations: common("commonAnnotations", "forceCommonAnnotations", annotations_have_variables),
            patches: option("patches").items().map(|patch| patch.to_json()).collect(),
            components: texts("components").filter(is_kept).map(Value::from).collect(),
            kube_version: option("kubeVersion").existing().map(|version| version.text().into_owned()),
            api_versions: texts("apiVersions").collect(),
        }
    }

    /// `kustomization` is a map.
    pub(super) fn apply(&self, kustomization: &mut Value) -> Result<(), SourceFault> {
        for (key, value) in &self.fields {
            kustomization[key] = value.as_str().into();
        }
        for written in &self.images {
            let image = image(written, items(&kustomization["images"]));
            replace_by_name(&mut kustomization["images"], image);
        }
        if let Some(images) = kustomization.get_mut("images").and_then(Value::as_array_mut)
            && !self.images.is_empty()
        {
            images.sort_by(|one, other| text(&one["name"]).cmp(text(&other["name"])));
        }
        for replicas in &self.replicas {
            replace_by_name(&mut kustomization["replicas"], replicas.clone());
        }
        self.add_labels(kustomization)?;
        self.annotations.add_to(&mut kustomization["commonAnnotations"], "commonAnnotations")?;
        let mut components = self.components.clone();
        components.retain(|component| !items(&kustomization["components"]).contains(component));
        for (key, added) in [("patches", &self.patches), ("components", &components)] {
            kustomization[key] = [items(&kustomization[key]), added].concat().into();
        }
        kustomization.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        Ok(())
    }

    fn add_labels(&self, kustomization: &mut Value) -> Result<(), SourceFault> {
        match (self.labels_skip_selectors, self.labels_reach_templates) {
            _ if self.labels.entries.is_empty() => Ok(()),
            (false, true) => Err(SourceFault::TemplatesWithSelector),
            (false, false) => self.labels.add_to(&mut kustomization["commonLabels"], "commonLabels"),
            (true, templates) => {
                let mut entries = items(&kustomization["labels"]).to_vec();
                let is_alike = |entry: &Value| {
                    entry.is_object()
                        && entry["includeSelectors"] != true
                        && (entry["includeTemplates"] == true) == templates
                };
                match entries.iter_mut().find(|entry| is_alike(entry)) {
                    Some(entry) => self.labels.add_to(&mut entry["pairs"], "labels")?,
                    None => entries.push(json!({"pairs": self.labels.entries, "includeTemplates": templates})),
                }
                kustomization["labels"] = entries.into();
                Ok(())
            }
        }
    }
}

impl Common {
    fn add_to(&self, map: &mut Value, field: &'static str) -> Result<(), SourceFault> {
        if let Some(key) = self.entries.keys().find(|key| !self.may_replace && map.get(key).is_some()) {
            return Err(SourceFault::KeyExists(field, key.clone()));
        }
        if !self.entries.is_empty() {
            merge(map, &self.entries.clone().into());
        }
        Ok(())
    }
}

fn replace_by_name(list: &mut Value, entry: Value) {
    let others = items(list).iter().filter(|other| other["name"] != entry["name"]);
    *list = others.cloned().chain([entry.clone()]).collect();
}

/// `[name=]newName[:tag][@digest]`. A part that is `*` is taken from the entry that is replaced.
fn image(written: &str, entries: &[Value]) -> Value {
    let (name, new) = written.split_once('=').map_or((None, written), |(name, new)| (Some(name), new));
    let (tagged, digest) = new.split_once('@').unwrap_or((new, ""));
    let repository = image_repository(tagged);
    let tag = tagged[repository.len()..].trim_start_matches(':');
    let mut image = json!({"name": name.unwrap_or(repository)});
    let old = entries.iter().find(|entry| entry["name"] == image["name"]).unwrap_or(&Value::Null);
    for (key, part) in [("newName", name.map_or("", |_| repository)), ("newTag", tag), ("digest", digest)] {
        match if part == "*" { text(&old[key]) } else { part } {
            "" => {}
            part => image[key] = part.into(),
        }
    }
    image
}
