//! From the `helm` options of an Application's source to the run of helm that they ask for.

use std::path::{Path, PathBuf};

use super::helm::HelmRequest;
use crate::argo::{Application, RenderError, Source, SourceType};
use crate::fleet::Gap;
use crate::sources::SourceFolder;
use crate::vfs::paths::absolute;
use crate::vfs::{Files, Unreachable};

fn reach(files: &Files, folder: &SourceFolder<'_>, what: &'static str, written: &str) -> Result<PathBuf, RenderError> {
    let path = match (written.strip_prefix('$').and_then(|rest| rest.split_once('/')), written.strip_prefix('/')) {
        (Some((_, path)), _) | (_, Some(path)) => absolute(folder.base, Path::new(path)),
        _ => absolute(&folder.path, Path::new(written)),
    };
    files.reach_file(&path).map_err(|why| match why {
        Unreachable::Outside => RenderError::Outside(what, written.to_owned()),
        Unreachable::Absent => RenderError::MissingFile(what, written.to_owned()),
    })
}

pub fn request(
    files: &Files,
    application: &Application,
    source: Source<'_>,
    folder: &SourceFolder<'_>,
    gaps: &mut Vec<Gap>,
) -> Result<HelmRequest, RenderError> {
    let helm = source.block(SourceType::Helm);
    let namespace = helm.get("namespace").str().or(application.spec().destination().namespace()).unwrap_or_default();
    let with_environment =
        |text: &str| text.replace("$ARGOCD_APP_NAMESPACE", &namespace).replace("$ARGOCD_APP_NAME", &application.name);
    let mut value_files = Vec::new();
    for written in helm.get("valueFiles").items().map(|file| with_environment(&file.text())) {
        match reach(files, folder, "the values file", &written) {
            _ if written.contains("://") => gaps.push(Gap::RemoteValues(written)),
            Err(RenderError::MissingFile(..)) if helm.get("ignoreMissingValueFiles").is_true() => {}
            path => value_files.push(path?),
        }
    }
    let mut parameters = Vec::new();
    for parameter in helm.get("parameters").items() {
        let [name, value, is_string] = parameter.get_each(["name", "value", "forceString"]);
        parameters.push((name.text().into_owned(), with_environment(&value.text()), is_string.is_true()));
    }
    for parameter in helm.get("fileParameters").items() {
        let path = reach(files, folder, "the file", &parameter.get("path").text())?;
        let content = files.text(&path).map_err(RenderError::Unreadable)?;
        parameters.push((parameter.get("name").text().into_owned(), content.text.replace('\\', "\\\\"), true));
    }
    let options = ["skipCrds", "skipTests", "kubeVersion", "apiVersions"];
    Ok(HelmRequest {
        chart: folder.path.clone(),
        release: helm.get("releaseName").non_empty_str().as_deref().unwrap_or(&application.name).to_owned(),
        namespace: namespace.to_string(),
        value_files,
        values: source.inline_values(),
        parameters,
        options: options.iter().map(|option| (*option, helm.get(option).to_json())).collect(),
    })
}
