//! `synclint health`: judges live objects.

use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::{HealthArgs, TextOrJson};
use super::health_tests::run_tests;
use super::{Exit, incident, offered_checks, output, setup};
use crate::health::customizations::Customizations;
use crate::health::live::{Assessor, ResourceHealth, application_health};
use crate::health::{Health, HealthChecks};
use crate::incident::{Incident, LiveObjects, is_live_application};
use crate::manifest::{Kind, Resource};
use crate::report::health::{self as report};
use crate::report::{Style, health_tests};
use crate::sources::fetched::Fetched;
use crate::span::{InputError, Location};
use crate::vfs::NamedBy;
use crate::vfs::cache::Cache;
use crate::workspace::scripts::ScriptProcess;
use crate::workspace::{Workspace, checks_folder, threads};

pub fn run(arguments: &HealthArgs) -> Result<Exit, InputError> {
    if arguments.patch {
        return offered_checks::patch(&arguments.as_input());
    }
    let paths: Vec<PathBuf> = arguments.paths.iter().chain(&arguments.test).cloned().collect();
    let project = setup::locate(&paths, arguments.config.as_deref())?;
    threads::start(project.settings.jobs)?;
    let workspace = Workspace::open(project, setup::read_stdin(&paths, None)?.map(incident::with_kinds));
    let (settings, runner) = (&workspace.project.settings, ScriptProcess::default());
    let style = output::style(arguments.color.or(settings.color), None);
    let is_json = arguments.format == TextOrJson::Json;

    let mut errors = Vec::new();
    let mut own = Customizations::default();
    let in_settings = settings.health_checks.iter().map(|path| (path.into(), &workspace.project.named_in_settings));
    for (path, named_by) in in_settings.chain(arguments.argocd_cm.iter().map(|path| (path.clone(), &NamedBy::User))) {
        let before = own.checks.len() + own.faults.len();
        for manifest in workspace.read_named(std::slice::from_ref(&path), named_by, &mut errors) {
            manifest.resources.iter().for_each(|resource| own.add_resource(resource));
            manifest.others.iter().for_each(|tree| own.add_document(tree));
        }
        if errors.is_empty() && own.checks.len() + own.faults.len() == before {
            output::print_note(&format!("warning: {} holds no health check", path.display()));
        }
    }
    errors.extend(own.faults.iter().map(|found| {
        InputError::at(
            found.location.clone(),
            format!("Argo CD cannot use the key `{}`: {}", found.key, found.fault.reason),
        )
    }));
    let version = arguments.argocd_version.unwrap_or(settings.version());
    let cache = Cache::locate(&workspace.project.repository.cwd, arguments.cache.cache_dir.as_deref());
    let bundled = match &arguments.checks {
        Some(folder) => checks_folder::scripts(&workspace, folder)?,
        None if arguments.test.is_none() => checks_folder::fetched(&Fetched::new(cache), version)?,
        None => Customizations::default(),
    };
    let assessor =
        Assessor { checks: HealthChecks { version, layers: vec![&own] }, bundled: &bundled, runner: &runner };

    let (text, fails) = match &arguments.test {
        Some(folder) => {
            let results = run_tests(&workspace, folder, &assessor, !arguments.argocd_cm.is_empty(), &mut errors)?;
            (
                if is_json { health_tests::json(&results) } else { health_tests::table(&results, style) },
                results.iter().any(|result| !result.passed()),
            )
        }
        None => {
            let (paths, folders) = incident::split_paths(&workspace);
            let resources = live_objects(&workspace, &paths, &mut errors)?;
            let assessed = assessor.assess_all(&resources);
            if let [only] = &resources[..]
                && only.kind == Kind::Application
                && !is_live_application(only)
            {
                output::print_note(&format!("warning: {only} has no status; give it as `kubectl get` prints it"));
            }
            let applications = assessed.iter().filter(|one| is_live_application(one.resource));
            let others = LiveObjects::of(&assessed);
            let mut incidents: Vec<Incident> = applications.map(|one| Incident::of(one.resource, &others)).collect();
            if !folders.is_empty() {
                incident::predict(&mut incidents, folders, arguments, &runner)?;
            }
            judge(assessed, &incidents, is_json, style)
        }
    };
    errors.iter().for_each(output::print_error);
    output::write(None, &text)?;
    Ok(Exit::of(fails, &errors))
}

/// The report, and whether the run fails. An Application that no check judges speaks for itself.
fn judge(mut assessed: Vec<ResourceHealth<'_>>, incidents: &[Incident], is_json: bool, style: Style) -> (String, bool) {
    let speaks = |one: &ResourceHealth<'_>| is_live_application(one.resource) && !one.check.exists();
    let applications = assessed.iter().filter(|one| is_live_application(one.resource));
    let speaking: Vec<&Incident> =
        applications.zip(incidents).filter(|(one, _)| speaks(one)).map(|(_, own)| own).collect();
    let fails = application_health(&assessed).0 != Health::Healthy || speaking.iter().any(|own| own.is_trouble());
    if is_json {
        let reported = speaking.iter().map(|own| own.health).max().unwrap_or(Health::Healthy);
        return (report::json(&assessed, incidents, reported), fails);
    }
    assessed.retain(|one| !speaks(one));
    let table = (!assessed.is_empty()).then(|| report::table(&assessed, style));
    let told = (!incidents.is_empty()).then(|| crate::report::incident::text(incidents, jiff::Timestamp::now(), style));
    (Vec::from_iter(table.into_iter().chain(told)).join("\n"), fails)
}

fn live_objects(
    workspace: &Workspace,
    paths: &[PathBuf],
    errors: &mut Vec<InputError>,
) -> Result<Vec<Arc<Resource>>, InputError> {
    let manifests = workspace.read_named(paths, &NamedBy::User, errors);
    errors.extend(
        workspace
            .stdin
            .iter()
            .flat_map(|stdin| stdin.broken.iter().chain(&stdin.unreadable).chain(&stdin.dropped))
            .cloned(),
    );
    let all = || manifests.iter().chain(&workspace.stdin);
    let mut unnamed: Vec<Location> =
        all().flat_map(|manifest| &manifest.unnamed).map(|resource| resource.location()).collect();
    unnamed.sort();
    errors.retain(|error| error.location.as_ref().is_none_or(|location| unnamed.binary_search(location).is_err()));
    let resources: Vec<Arc<Resource>> =
        all().flat_map(|manifest| manifest.resources.iter().chain(&manifest.unnamed)).cloned().collect();
    if resources.is_empty() {
        Err(errors.pop().unwrap_or_else(|| InputError::new("no Kubernetes resource was found")))
    } else {
        Ok(resources)
    }
}
