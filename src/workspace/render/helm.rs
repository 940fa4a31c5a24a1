//! Runs `helm template` with what Argo CD would give it (`util/helm/cmd.go`, Argo CD 3.6).

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::chart::ChartCopy;
use super::stage::Stage;
use super::{Rendered, tool};
use crate::argo::application_set::normalized;
use crate::argo::json::{items, merge, text};
use crate::knowledge;
use crate::source_map::{Rendering, Source};
use crate::vfs::CHART;
use crate::vfs::lock;
use crate::workspace::Workspace;
use crate::workspace::grouping::helm_source;

const LONGEST_RELEASE_NAME: usize = 53;

#[derive(Debug, Default)]
pub struct HelmJob {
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
fn given_values(workspace: &Workspace, job: &HelmJob) -> Value {
    let mut values = json!({});
    let parameters = job.parameters.iter().map(|(name, value, _)| {
        name.rsplit('.')
            .take(20)
            .fold(value.parse::<bool>().map_or_else(|_| json!(value), Value::Bool), |inner, key| json!({key: inner}))
    });
    let layers =
        job.value_files.iter().map(|path| workspace.read_values(path)).chain([job.values.clone()]).chain(parameters);
    layers.filter(Value::is_object).for_each(|layer| merge(&mut values, &layer));
    values
}

/// Every value is joined to its flag or stands after `--`, so none can be taken for a flag.
fn arguments(stage: &mut Stage<'_>, job: &HelmJob) -> Result<Vec<String>, String> {
    let (settings, renderer) = (&stage.workspace.project.settings, &stage.workspace.renderer);
    let kube_version = job.options["kubeVersion"]
        .as_str()
        .or(settings.kube_version.as_deref())
        .unwrap_or(&knowledge::kubernetes().version);
    let mut arguments = vec!["template".to_owned(), format!("--kube-version={kube_version}")];
    let switches = [
        (job.options["skipCrds"] != true, "--include-crds"),
        (job.options["skipTests"] == true, "--skip-tests"),
        (renderer.tools().helm_skips_schemas(stage), "--skip-schema-validation"),
    ];
    arguments.extend(switches.iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| (*flag).to_owned()));
    arguments.extend((!job.namespace.is_empty()).then(|| format!("--namespace={}", job.namespace)));
    let own_versions = items(&job.options["apiVersions"]).iter().map(|version| text(version).to_owned());
    let versions =
        own_versions.chain(settings.api_versions.iter().cloned()).chain(lock(&renderer.api_versions).clone());
    arguments.extend(versions.map(|version| format!("--api-versions={version}")));
    for (index, path) in job.value_files.iter().enumerate() {
        let name = format!("values-{index}.yaml");
        stage.copy(path, &stage.root().join(&name))?;
        arguments.push(format!("--values={name}"));
    }
    if job.values.is_object() {
        stage.write(&stage.root().join("inline.yaml"), &job.values.to_string())?;
        arguments.push("--values=inline.yaml".to_owned());
    }
    for (name, value, is_string) in &job.parameters {
        let is_list = value.starts_with('{') && value.ends_with('}');
        let value = if is_list { value.clone() } else { value.replace("\\,", ",").replace(',', "\\,") };
        arguments.push(format!("--set{}={name}={value}", if *is_string { "-string" } else { "" }));
    }
    let release = normalized(&normalized(&job.release).chars().take(LONGEST_RELEASE_NAME).collect::<String>());
    arguments.extend([
        "--".to_owned(),
        if release.is_empty() { "release".to_owned() } else { release },
        "./chart".to_owned(),
    ]);
    Ok(arguments)
}

pub(super) fn render(workspace: &Workspace, job: &HelmJob, rendered: &mut Rendered) -> Result<(), String> {
    let tools = workspace.renderer.tools();
    let mut stage = Stage::new(workspace)?;
    let description = workspace
        .files
        .reach_file(&job.chart.join(CHART))
        .map_err(|_| format!("its {CHART} is out of the repository, and is refused"))?;
    let (can_use_archives, place) = (tools.helm_skips_schemas(&stage), stage.root().join("chart"));
    let mut copy = ChartCopy { stage: &mut stage, rendered, folders: Vec::new(), can_use_archives };
    copy.add(&job.chart, &place, String::new(), &given_values(workspace, job))?;
    let mut folders = copy.folders;
    folders.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));

    let arguments = arguments(&mut stage, job)?;
    rendered.inputs.append(&mut stage.copied);
    let helm = tools.helm.as_ref().ok_or("helm is not on the PATH")?;
    let output =
        tool::read_output(tool::run(&stage, helm, &arguments)?, workspace.files.repository.name_of(&job.chart));
    rendered.gaps.extend(
        output
            .broken
            .iter()
            .chain(&output.unreadable)
            .chain(&output.dropped)
            .map(|error| format!("in helm's output, {}", error.message)),
    );

    let template_of = |source: &str| {
        let (_, below_top) = source.split_once('/')?;
        let path = folders.iter().find_map(|(prefix, folder)| Some(folder.join(below_top.strip_prefix(prefix)?)))?;
        workspace.files.text(&workspace.files.reach_file(&path).ok()?).ok().map(Source::Template)
    };
    // Helm names the file once for all the documents of a CRD file.
    let mut source = None;
    let origin = |resource: &Arc<crate::manifest::Resource>| {
        source = helm_source(&output.file.text[resource.tree().range.clone()]).or(source);
        template_of(source?)
    };
    let origins = output.resources.iter().map(origin).collect();
    let entry = workspace.files.text(&description).map_err(|error| error.message)?;
    rendered.renderings.push(Arc::new(Rendering { output: Arc::clone(&output), entry, origins, patches: Vec::new() }));
    Ok(())
}
