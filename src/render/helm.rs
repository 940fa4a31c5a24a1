//! Runs `helm template` with what Argo CD would give it (`util/helm/cmd.go`, Argo CD 3.6).

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::chart::ChartCopy;
use super::outcome::Notes;
use super::staging::StagingDir;
use super::tool::Context;
use super::{tool, values};
use crate::argo::go_template::normalized;
use crate::argo::json::{items, merge, text};
use crate::argo::{RenderError, Tool};
use crate::fleet::Gap;
use crate::knowledge;
use crate::source_map::{Source, SourceMap};
use crate::vfs::CHART;

const LONGEST_RELEASE_NAME: usize = 53;

#[derive(Debug, Default)]
pub struct HelmRequest {
    pub chart: PathBuf,
    pub release: String,
    pub namespace: String,
    pub value_files: Vec<PathBuf>,
    pub values: Value,
    /// Name, value, and whether it stays a string.
    pub parameters: Vec<(String, String, bool)>,
    /// `skipCrds`, `skipTests`, `kubeVersion` and `apiVersions`, as an Application has them.
    pub options: Value,
}

/// What the chart is given, near enough to tell which dependencies are on and how they are set up.
fn given_values(context: Context<'_>, request: &HelmRequest) -> Value {
    let mut values = json!({});
    let parameters = request.parameters.iter().map(|(name, value, _)| {
        name.rsplit('.')
            .take(20)
            .fold(value.parse::<bool>().map_or_else(|_| json!(value), Value::Bool), |inner, key| json!({key: inner}))
    });
    let layers = request
        .value_files
        .iter()
        .map(|path| values::read(context.files, path))
        .chain([request.values.clone()])
        .chain(parameters);
    layers.filter(Value::is_object).for_each(|layer| merge(&mut values, &layer));
    values
}

/// Every value is joined to its flag or stands after `--`, so none can be taken for a flag.
fn arguments(
    context: Context<'_>,
    staging: &mut StagingDir<'_>,
    request: &HelmRequest,
) -> Result<Vec<String>, RenderError> {
    let settings = context.settings;
    let kube_version = request.options["kubeVersion"]
        .as_str()
        .or(settings.kube_version.as_deref())
        .unwrap_or(&knowledge::kubernetes().version);
    let mut arguments = vec!["template".to_owned(), format!("--kube-version={kube_version}")];
    let switches = [
        (request.options["skipCrds"] != true, "--include-crds"),
        (request.options["skipTests"] == true, "--skip-tests"),
        (context.helm_skips_schemas(staging), "--skip-schema-validation"),
    ];
    arguments.extend(switches.iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| (*flag).to_owned()));
    arguments.extend((!request.namespace.is_empty()).then(|| format!("--namespace={}", request.namespace)));
    let own_versions = items(&request.options["apiVersions"]).iter().map(|version| text(version).to_owned());
    let versions =
        own_versions.chain(settings.api_versions.iter().cloned()).chain(context.api_versions.iter().cloned());
    // Helm by itself lists no kinds, so a chart that asks for one would fall back to a version that is long gone.
    let built_in = kube_version.parse().map(crate::api::api_versions).unwrap_or_default();
    arguments.extend(built_in.into_iter().chain(versions).map(|version| format!("--api-versions={version}")));
    for (index, path) in request.value_files.iter().enumerate() {
        let name = format!("values-{index}.yaml");
        staging.copy(path, &staging.root().join(&name))?;
        arguments.push(format!("--values={name}"));
    }
    if request.values.is_object() {
        staging.write(&staging.root().join("inline.yaml"), &request.values.to_string())?;
        arguments.push("--values=inline.yaml".to_owned());
    }
    for (name, value, is_string) in &request.parameters {
        let is_list = value.starts_with('{') && value.ends_with('}');
        let value = if is_list { value.clone() } else { value.replace("\\,", ",").replace(',', "\\,") };
        arguments.push(format!("--set{}={name}={value}", if *is_string { "-string" } else { "" }));
    }
    let release = normalized(&normalized(&request.release).chars().take(LONGEST_RELEASE_NAME).collect::<String>());
    arguments.extend([
        "--".to_owned(),
        if release.is_empty() { "release".to_owned() } else { release },
        "./chart".to_owned(),
    ]);
    Ok(arguments)
}

pub(super) fn render(
    context: Context<'_>,
    request: &HelmRequest,
    notes: &mut Notes,
) -> Result<Arc<SourceMap>, RenderError> {
    let mut staging = StagingDir::new(context.files)?;
    let description = context
        .files
        .reach_file(&request.chart.join(CHART))
        .map_err(|_| RenderError::Outside("its", CHART.to_owned()))?;
    let (can_use_archives, place) = (context.helm_skips_schemas(&staging), staging.root().join("chart"));
    let mut copy = ChartCopy { context, staging: &mut staging, notes, folders: Vec::new(), can_use_archives };
    copy.add(&request.chart, &place, String::new(), &given_values(context, request))?;
    let mut folders = copy.folders;
    folders.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));

    let arguments = arguments(context, &mut staging, request)?;
    notes.inputs.append(&mut staging.copied);
    let helm = context.tools.helm()?;
    let output =
        tool::read_output(context.run(&staging, helm, &arguments)?, context.files.repository.name_of(&request.chart));
    notes.gaps.extend(
        output
            .broken
            .iter()
            .chain(&output.unreadable)
            .chain(&output.dropped)
            .map(|error| Gap::BadOutput(Tool::Helm, error.message.clone())),
    );

    let template_of = |source: &str| {
        let (_, below_top) = source.split_once('/')?;
        let path = folders.iter().find_map(|(prefix, folder)| Some(folder.join(below_top.strip_prefix(prefix)?)))?;
        context.files.text(&context.files.reach_file(&path).ok()?).ok().map(Source::Template)
    };
    // Helm names the file once for all the documents of a CRD file.
    let mut source = None;
    let origin = |resource: &Arc<crate::manifest::Resource>| {
        source = helm_source(&output.file.text[resource.tree().range.clone()]).or(source);
        template_of(source?)
    };
    let origins = output.resources.iter().map(origin).collect();
    let entry = context.files.text(&description).map_err(RenderError::Unreadable)?;
    Ok(Arc::new(SourceMap { output: Arc::clone(&output), entry, origins, patches: Vec::new() }))
}

/// The template that Helm names above a document.
pub fn helm_source(text: &str) -> Option<&str> {
    let head = text.lines().take_while(|line| {
        line.is_empty() || line.starts_with(['#', '-']) || line.starts_with("Pulled:") || line.starts_with("Digest:")
    });
    head.filter_map(|line| line.strip_prefix("# Source: ")).next().map(str::trim)
}
