//! Runs `kustomize build` with what Argo CD would give it (`util/kustomize/kustomize.go`, Argo CD 3.6).

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::kustomization::{Copied, TreeCopy};
use super::outcome::{Notes, Rendered};
use super::staging::StagingDir;
use super::tool;
use super::tool::Context;
use crate::argo::json::{items, text};
use crate::argo::{RenderError, Tool};
use crate::fleet::Gap;
use crate::source_map::{Source, SourceMap};
use crate::span::SourceFile;
use crate::vfs::KUSTOMIZATIONS;
use crate::vfs::paths::absolute;
use crate::yaml;

pub const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

/// A patch without a target must find its object; one with a target may find nothing.
fn with_targets(patch: &Value) -> Vec<Value> {
    let file = SourceFile::unnamed(text(&patch["patch"]));
    let trees = yaml::readable(&file);
    let targeted = |tree: Arc<yaml::Tree>| {
        let root = tree.root();
        let [kind, name, namespace] = ["kind", "metadata.name", "metadata.namespace"].map(|path| root.at(path).text());
        let target = json!({"kind": kind, "name": name, "namespace": namespace});
        json!({"patch": file.text[tree.range.clone()], "target": target, "options": patch["options"]})
    };
    if patch["target"].is_object() { vec![patch.clone()] } else { trees.map(targeted).collect() }
}

/// How far a kustomization is bent to build without the parts that were left out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fallback {
    None,
    OrphanedPatches,
    OrphanedReferences,
}

fn adapted(fields: &Map<String, Value>, fallback: Fallback) -> Value {
    let mut fields = fields.clone();
    let merges = fields.remove("patchesStrategicMerge").unwrap_or_default();
    let patches = items(&merges).iter().chain(fields.get("patches").map(items).unwrap_or_default());
    let patches: Vec<Value> =
        if fallback == Fallback::None { patches.cloned().collect() } else { patches.flat_map(with_targets).collect() };
    fields.extend([("patches".to_owned(), patches.into()), ("buildMetadata".to_owned(), json!(["originAnnotations"]))]);
    if fallback == Fallback::OrphanedReferences {
        fields.retain(|key, _| !matches!(key.as_str(), "replacements" | "vars" | "replicas"));
        for generators in fields
            .iter_mut()
            .filter(|(key, _)| key.ends_with("Generator"))
            .filter_map(|(_, generators)| generators.as_array_mut())
        {
            generators.retain(|generator| !matches!(text(&generator["behavior"]), "merge" | "replace"));
        }
    }
    fields.into()
}

/// `is_whole` says that nothing was left out of the copy.
fn build(
    context: Context<'_>,
    staging: &StagingDir<'_>,
    folder: &Path,
    kustomizations: &[Copied],
    is_whole: bool,
) -> Result<Vec<u8>, RenderError> {
    let program = context.tools.kustomize()?;
    // Every path has been checked, so kustomize's own restriction has nothing left to protect.
    let arguments = [
        if program.tool == Tool::Kubectl { "kustomize" } else { "build" }.to_owned(),
        "--load-restrictor=LoadRestrictionsNone".to_owned(),
        staging.place_of(folder).to_string_lossy().into_owned(),
    ];
    let run = |fallback: Fallback| {
        for copied in kustomizations {
            let file = staging.place_of(&copied.folder).join(KUSTOMIZATIONS[0]);
            staging.write(&file, &adapted(&copied.fields, fallback).to_string())?;
        }
        context.run(staging, program, &arguments)
    };
    if is_whole {
        return run(Fallback::None);
    }
    match run(Fallback::OrphanedPatches) {
        Err(RenderError::ToolFailed { .. }) => run(Fallback::OrphanedReferences),
        result => result,
    }
}

pub(super) fn render(
    context: Context<'_>,
    folder: &Path,
    options: &Value,
    notes: &mut Notes,
) -> Result<Rendered, RenderError> {
    let mut staging = StagingDir::new(context.files)?;
    let mut copy = TreeCopy {
        context,
        staging: &mut staging,
        notes,
        kustomizations: Vec::new(),
        patches: Vec::new(),
        resources: Vec::new(),
        open: Vec::new(),
    };
    copy.add(folder, options)?;
    let TreeCopy { kustomizations, patches, resources, .. } = copy;
    notes.inputs.append(&mut staging.copied);
    let generates = kustomizations.iter().any(|copied| {
        copied.fields.keys().any(|key| key.to_lowercase().contains("generator") && key != "generatorOptions")
    });
    if resources.is_empty() && !generates {
        return Ok(None);
    }

    let built = build(context, &staging, folder, &kustomizations, notes.gaps.is_empty());
    if built.is_err() {
        let manifests = resources.iter().filter_map(|path| context.files.manifest(path).ok());
        notes.errors.extend(manifests.flat_map(|manifest| manifest.broken.clone()));
    }
    let output = tool::read_output(built?, context.files.repository.name_of(folder));
    notes.gaps.extend(output.broken.iter().map(|error| Gap::BadOutput(Tool::Kustomize, error.message.clone())));

    let origin = |resource: &Arc<crate::manifest::Resource>| {
        let note = yaml::read_one(&resource.annotation(ORIGIN_ANNOTATION).embedded()).ok()?;
        let path = note.root().get("path").or(note.root().get("configuredIn")).non_empty_str()?;
        let path = context.files.reach_file(&absolute(folder, Path::new(path.as_ref()))).ok()?;
        context.files.manifest(&path).ok().map(Source::Manifest)
    };
    let entry = context
        .files
        .child_named(folder, &KUSTOMIZATIONS)
        .ok_or_else(|| RenderError::NoKustomization(output.file.path.clone()))?;
    let entry = context.files.text(&entry).map_err(RenderError::Unreadable)?;
    Ok(Some(Arc::new(SourceMap { origins: output.resources.iter().map(origin).collect(), output, entry, patches })))
}
