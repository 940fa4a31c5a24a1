//! `synclint health --test`: runs tests of health checks, in the form of Argo CD's own.

use std::path::Path;

use crate::health::live::Assessor;
use crate::health::lua::Script;
use crate::health::{HealthCheck, HealthChecks, HealthStatus};
use crate::report::health_tests::TestResult;
use crate::span::InputError;
use crate::vfs::paths::absolute;
use crate::workspace::{Workspace, checks_folder};
use crate::yaml::{self, Node};

/// Argo CD reads its tests as JSON, in which Go takes a key in any case.
fn field<'a>(map: Node<'a>, name: &str) -> Node<'a> {
    map.entries().iter().find(|entry| entry.name.eq_ignore_ascii_case(name)).map_or(map.absent(), |entry| entry.value)
}

pub fn run_tests(
    workspace: &Workspace,
    folder: &Path,
    assessor: &Assessor<'_>,
    prefers_own: bool,
    errors: &mut Vec<InputError>,
) -> Result<Vec<TestResult>, InputError> {
    let mut results = Vec::new();
    // Tests of a user's argocd-cm have no scripts among them.
    let in_folder = checks_folder::scripts(workspace, folder).unwrap_or_default();
    let assessor = &Assessor {
        checks: HealthChecks { version: assessor.checks.version, layers: assessor.checks.layers.clone() },
        bundled: &in_folder,
        runner: assessor.runner,
    };
    for path in checks_folder::files_named(workspace, folder, "health_test.yaml")? {
        let Some(tree) =
            workspace.files.text(&path).and_then(|file| yaml::read_one(&file)).map_err(|error| errors.push(error)).ok()
        else {
            continue;
        };
        let tests = tree.root().get("tests");
        if tests.items().next().is_none() {
            errors.push(InputError::at(tests.location(), "this file has no `tests`"));
        }
        for test in tests.items() {
            let input = absolute(path.parent().unwrap_or(&path), Path::new(field(test, "inputPath").text().as_ref()));
            results.push(TestResult {
                input: workspace.files.repository.display(&input),
                expected_status: field(field(test, "healthStatus"), "status").text().into_owned(),
                expected_message: field(field(test, "healthStatus"), "message")
                    .existing()
                    .map(|message| message.text().into_owned()),
                actual: run_test(workspace, &input, &path.with_file_name("health.lua"), assessor, prefers_own)
                    .map_err(|error| error.to_string()),
            });
        }
    }
    Ok(results)
}

/// A script beside its tests gets the open libraries, as those in Argo CD's own folder do.
fn run_test(
    workspace: &Workspace,
    input: &Path,
    beside: &Path,
    assessor: &Assessor<'_>,
    prefers_own: bool,
) -> Result<HealthStatus, InputError> {
    let tree = yaml::read_one(&checks_folder::text_within(workspace, input)?)?;
    let (api_version, kind) = (tree.root().get("apiVersion").text(), tree.root().get("kind").text());
    let group_kind =
        api_version.split_once('/').map_or_else(|| kind.to_string(), |(group, _)| format!("{group}/{kind}"));
    // As in Argo CD, a kind's own script wins over the wildcard one beside the test.
    let exact = assessor.bundled.checks.iter().find(|check| check.key == group_kind);
    let run = |script: &Script<'_>| Ok(assessor.runner.run(script, &tree.root().to_json()).result.health_status());
    match assessor.checks.for_kind(&group_kind) {
        HealthCheck::User(own) if prefers_own || !beside.exists() => run(&assessor.checks.script(own)),
        _ if let Some(exact) = exact => run(&exact.script(true)),
        _ if beside.exists() => {
            run(&Script { code: checks_folder::text_within(workspace, beside)?.text.as_str().into(), open_libs: true })
        }
        _ => Err(InputError::new(format!(
            "there is no health.lua beside the tests, and no `--argocd-cm` has a check for {group_kind}"
        ))),
    }
}
