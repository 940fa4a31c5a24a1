//! Whether a container's command never ends, or always fails, as far as its words tell.

use super::pod::command_words;
use crate::text::AnyOf;
use crate::yaml::Node;

const A_DAY: u64 = 86_400;
/// Blanks around the shell's operators make each a word. `&&` becomes one that no check looks for.
const OPERATORS: [(&str, &str); 6] =
    [(">&", ">"), ("&>", ">"), ("&&", " AND "), ("||", " OR "), ("&", " & "), ("|", " | ")];

/// The first command in a pod's spec that never ends.
pub fn endless_in(pod_spec: Node<'_>) -> Option<Node<'_>> {
    let container = pod_spec.get("containers").items().find(|container| runs_for_ever(*container))?;
    Some(container.get("args").or(container.get("command")))
}

/// The command of a container, if it fails whatever the image holds. With only `args`, the image decides what runs.
pub fn failing(container: Node<'_>) -> Option<Node<'_>> {
    let [command, arguments] = container.get_each(["command", "args"]);
    let program = command.items().next()?.text();
    let fails = match program.rsplit('/').next()? {
        "false" => true,
        "sh" | "bash" | "ash" | "dash" => match command_words(container).skip(1).take(2).collect::<Vec<_>>()[..] {
            [flag, script] => matches!(&*flag.text(), "-c" | "-ec" | "-xc" | "-exc") && script_fails(&script.text()),
            _ => false,
        },
        _ => false,
    };
    fails.then(|| arguments.or(command))
}

/// Only a script that does no more than print and wait before it fails. Any other may leave by another way.
fn script_fails(script: &str) -> bool {
    let commands = script.split([';', '\n']).flat_map(|line| line.split("&&")).map(str::trim);
    let mut commands = commands.filter(|command| !command.is_empty() && !command.starts_with('#')).peekable();
    while let Some(command) = commands.next() {
        let is_whole = ['"', '\''].iter().all(|quote| command.matches(*quote).count().is_multiple_of(2));
        let is_plain = is_whole && !command.contains(['|', '`', '(', '<', '\\', '#']);
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["exit", code] => return code.parse::<u8>().is_ok_and(|code| code != 0),
            ["false"] => return commands.peek().is_none(),
            ["sleep", seconds] if seconds.parse::<u64>().is_ok_and(|seconds| seconds < A_DAY) => {}
            ["echo" | "printf" | "true", ..] if is_plain => {}
            _ => return false,
        }
    }
    false
}

fn runs_for_ever(container: Node<'_>) -> bool {
    static SIGNS: AnyOf = AnyOf::new(&["while", "tail", "sleep"]);
    if !command_words(container).any(|word| SIGNS.is_in(&word.text())) {
        return false;
    }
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
