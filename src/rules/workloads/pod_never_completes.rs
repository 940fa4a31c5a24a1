//! A bare Pod that Argo CD awaits to its end, and that is meant to keep running.

use crate::facts::Version;
use crate::finding::Severity;
use crate::health::{Health, builtin};
use crate::manifest::Kind;
use crate::manifest::pod::command_words;
use crate::model::{App, Symptom};
use crate::rules::{Draft, Reporter};
use crate::yaml::Node;

const A_DAY: u64 = 86_400;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let mut services = None;
    for member in app
        .of_kind(Kind::Pod)
        .filter(|pod| pod.sync.is_applied() && !builtin::pod_is_judged_running(pod.resource, app.version()))
    {
        let (resource, spec) = (member.resource, member.resource.spec());
        let containers = || spec.get("containers").items();
        let probe = containers().find_map(|container| container.get("readinessProbe").existing());
        let service = services.get_or_insert_with(|| app.selectors_by_workload(&[Kind::Service])).get(&member.id);
        let (severity, sign) = match (containers().find(|container| runs_for_ever(*container)), probe, service) {
            (Some(container), ..) => {
                (Severity::Error, resource.label(container.get("args").or(container.get("command")), "never exits"))
            }
            (_, Some(probe), _) => (Severity::Warning, resource.label(probe, "a readiness probe suggests a server")),
            (_, _, Some(service)) => (
                Severity::Warning,
                service.resource.label(service.resource.spec().get("selector"), "selects it, as for a server"),
            ),
            _ => continue,
        };
        let can_opt_out = app.version() >= Version::IGNORE_RESTART_POLICY && !member.sync.is_hook;
        let opt_out =
            if can_opt_out { " Or annotate it with `argocd.argoproj.io/ignore-restart-policy: \"true\"`." } else { "" };
        let draft = Draft::new(
            severity,
            format!("{member} is meant to keep running, but Argo CD waits for it to finish"),
            resource.label(spec.get("restartPolicy"), "Healthy only once it has succeeded"),
        )
        .related([sign])
        .because("A Pod that is not restarted is Progressing for as long as it runs, and this one seems never to end.")
        .help(format!("Use `restartPolicy: Always`, or a Deployment.{opt_out}"));
        out.stuck(
            member,
            Symptom::Stays(if spec.get("activeDeadlineSeconds").exists() {
                Health::Degraded
            } else {
                Health::Progressing
            }),
            draft,
        );
    }
}

/// Blanks around the shell's operators make each a word. `&&` becomes one that no check looks for.
const OPERATORS: [(&str, &str); 6] =
    [(">&", ">"), ("&>", ">"), ("&&", " AND "), ("||", " OR "), ("&", " & "), ("|", " | ")];

fn runs_for_ever(container: Node<'_>) -> bool {
    let command = command_words(container).map(Node::text).collect::<Vec<_>>().join(" ");
    let command = OPERATORS.iter().fold(command, |command, (operator, word)| command.replace(operator, word));
    let words: Vec<&str> = command
        .split(|character: char| character.is_whitespace() || ";\"'()".contains(character))
        .filter(|word| !word.is_empty())
        .map(|word| word.rsplit('/').next().unwrap_or(word))
        .collect();
    let can_end = words
        .iter()
        .any(|word| matches!(*word, "exit" | "break" | "return" | "timeout" | "kill") || word.starts_with("--pid"));
    // What follows a branch may never be reached.
    let unconditional = words.iter().take_while(|word| !matches!(**word, "if" | "case" | "OR")).count();
    !can_end && (0..unconditional).find_map(|start| after_endless_command(&words[start..])).is_some_and(stays_in_front)
}

/// The words that follow, if these start with a command that never ends.
fn after_endless_command<'w>(words: &'w [&'w str]) -> Option<&'w [&'w str]> {
    let is_long = |time: &str| {
        matches!(time, "infinity" | "inf")
            || time.parse::<u64>().is_ok_and(|seconds| seconds >= A_DAY)
            || time.strip_suffix('d').is_some_and(|days| days.parse::<u64>().is_ok())
    };
    match words {
        ["while", "true" | ":", "do", body @ ..] | ["while", "sleep", _, "do", body @ ..] => {
            let mut depth = 1;
            body.splitn(2, |word| {
                depth += i64::from(*word == "do") - i64::from(*word == "done");
                depth == 0
            })
            .nth(1)
            .or(Some(&[]))
        }
        ["tail", "-f" | "-F", rest @ ..] => Some(rest),
        ["sleep", time, rest @ ..] if is_long(time) => Some(rest),
        _ => None,
    }
}

/// A pipe's reader can end a command, and the shell does not outlast one in the background unless it waits.
fn stays_in_front(rest: &[&str]) -> bool {
    let operator = rest.iter().position(|word| matches!(*word, "&" | "|"));
    operator.is_none_or(|at| rest[at..].starts_with(&["&", "wait"]))
}
