//! Runs `kustomize build` with what Argo CD would give it (`util/kustomize/kustomize.go`, Argo CD 3.6).

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::kustomization::TreeCopy;
use super::stage::Stage;
use super::{Rendered, tool};
use crate::argo::json::{items, merge, text};
use crate::source_map::{Rendering, Source};
use crate::span::SourceFile;
use crate::vfs::KUSTOMIZATIONS;
use crate::vfs::paths::absolute;
use crate::workspace::Workspace;
use crate::yaml;

pub const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

/// Argo CD edits the kustomization itself before it builds.
pub(super) fn apply_options(kustomization: &mut Value, options: &Value) {
    for key in ["namePrefix", "nameSuffix", "namespace", "commonLabels", "commonAnnotations"]
        .into_iter()
        .filter(|key| !options[key].is_null())
    {
        merge(&mut kustomization[key], &options[key]);
    }
    let image = |written: &Value| {
        let (old, new) = text(written).split_once('=').unwrap_or((text(written), text(written)));
        let name = crate::manifest::pod::image_repository(new);
        let mut image = json!({"name": crate::manifest::pod::image_repository(old), "newName": name});
        match new[name.len()..].split_at_checked(1) {
            Some((":", tag)) => image["newTag"] = tag.into(),
            Some((_, digest)) => image["digest"] = digest.into(),
            None => {}
        }
        image
    };
    let replicas = |written: &Value| json!({"name": written["name"], "count": written["count"].as_i64().or(text(&written["count"]).parse().ok())});
    let additions = [
        ("images", items(&options["images"]).iter().map(image).collect()),
        ("replicas", items(&options["replicas"]).iter().map(replicas).collect()),
        ("patches", items(&options["patches"]).to_vec()),
        ("components", items(&options["components"]).to_vec()),
    ];
    for (key, added) in additions.into_iter().filter(|(_, added): &(_, Vec<Value>)| !added.is_empty()) {
        kustomization[key] = items(&kustomization[key]).iter().cloned().chain(added).collect();
    }
}

/// A patch without a target must find its object; one with a target may find nothing.
fn with_targets(patch: &Value) -> Vec<Value> {
    let file = SourceFile::unnamed(text(&patch["patch"]));
    let trees = yaml::readable(&file);
    let targeted = |tree: Arc<yaml::Tree>| {
        let root = tree.root();
        let target = json!({"kind": root.get("kind").text(), "name": root.at("metadata.name").text(), "namespace": root.at("metadata.namespace").text()});
        json!({"patch": file.text[tree.range.clone()], "target": target, "options": patch["options"]})
    };
    if patch["target"].is_object() { vec![patch.clone()] } else { trees.map(targeted).collect() }
}

/// How far a kustomization is bent to build without the parts that were left out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tolerance {
    None,
    OrphanedPatches,
    OrphanedReferences,
}

fn adapted(fields: &Map<String, Value>, tolerance: Tolerance) -> Value {
    let mut fields = fields.clone();
    let merges = fields.remove("patchesStrategicMerge").unwrap_or_default();
    let patches = items(&merges).iter().chain(fields.get("patches").map(items).unwrap_or_default());
    let patches: Vec<Value> = if tolerance == Tolerance::None {
        patches.cloned().collect()
    } else {
        patches.flat_map(with_targets).collect()
    };
    fields.extend([("patches".to_owned(), patches.into()), ("buildMetadata".to_owned(), json!(["originAnnotations"]))]);
    if tolerance == Tolerance::OrphanedReferences {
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

pub(super) fn render(
    workspace: &Workspace,
    folder: &Path,
    options: &Value,
    rendered: &mut Rendered,
) -> Result<(), String> {
    let mut stage = Stage::new(workspace)?;
    let mut copy = TreeCopy {
        stage: &mut stage,
        rendered,
        kustomizations: Vec::new(),
        patches: Vec::new(),
        resources: Vec::new(),
        open: Vec::new(),
    };
    copy.add(folder, options)?;
    let TreeCopy { kustomizations, patches, resources, .. } = copy;
    rendered.inputs.append(&mut stage.copied);
    let generates = kustomizations.iter().any(|copied| {
        copied.fields.keys().any(|key| key.to_lowercase().contains("generator") && key != "generatorOptions")
    });
    if resources.is_empty() && !generates {
        return Ok(());
    }

    let (program, verb) =
        workspace.renderer.tools().kustomize.as_ref().ok_or("neither kustomize nor kubectl is on the PATH")?;
    // Every path has been checked, so kustomize's own restriction has nothing left to protect.
    let arguments = [
        (*verb).to_owned(),
        "--load-restrictor=LoadRestrictionsNone".to_owned(),
        stage.place_of(folder).to_string_lossy().into_owned(),
    ];
    let build = |tolerance: Tolerance| {
        for copied in &kustomizations {
            stage.write(
                &stage.place_of(&copied.folder).join(KUSTOMIZATIONS[0]),
                &adapted(&copied.fields, tolerance).to_string(),
            )?;
        }
        tool::run(&stage, program, &arguments)
    };
    let built = match rendered.gaps.is_empty() {
        true => build(Tolerance::None),
        false => build(Tolerance::OrphanedPatches)
            .or_else(|why| if why.contains("limit of") { Err(why) } else { build(Tolerance::OrphanedReferences) }),
    };
    if built.is_err() {
        let manifests = resources.iter().filter_map(|path| workspace.files.manifest(path).ok());
        rendered.errors.extend(manifests.flat_map(|manifest| manifest.broken.clone()));
    }
    let output = tool::read_output(built?, workspace.files.repository.name_of(folder));
    rendered.gaps.extend(output.broken.iter().map(|error| format!("in kustomize's output, {}", error.message)));

    let origin = |resource: &Arc<crate::manifest::Resource>| {
        let note = yaml::read_one(&resource.annotation(ORIGIN_ANNOTATION).embedded()).ok()?;
        let path = note.root().get("path").or(note.root().get("configuredIn")).non_empty_str()?;
        let path = workspace.files.reach_file(&absolute(folder, Path::new(path.as_ref()))).ok()?;
        workspace.files.manifest(&path).ok().map(Source::Manifest)
    };
    let entry = workspace.files.child_named(folder, &KUSTOMIZATIONS).ok_or("its kustomization has gone")?;
    let entry = workspace.files.text(&entry).map_err(|error| error.message)?;
    rendered.renderings.push(Arc::new(Rendering {
        origins: output.resources.iter().map(origin).collect(),
        output,
        entry,
        patches,
    }));
    Ok(())
}
