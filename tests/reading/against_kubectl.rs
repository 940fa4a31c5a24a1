//! Asks the real kubectl about thousands of small files at once, and holds synclint to its answers.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use super::dialect::{FORMS, probe, with_floats};
use crate::common::{Sandbox, finish, text};

const SAMPLE: &str = r#"# head
---
apiVersion: example.com/v1
kind: Probe
metadata:
  name: NAME
spec:
  plain: one
  noted: two # note
  wrapped: one
    two
  # comment
  double: "one"
  single: 'one
    two'
  escaped: "one\
    two"
  empty:
  anchored: &a one
  alias: *a
  tagged: !!str
    one
  literal: |
    one
      two
  folded: >-
    one

    two
  kept: |+ # note
    one
  stated: |2
     one
  hollow: |
  list:
  - one
  -
  - key: one
    other: "two"
  - - one
  -
    one
  ? stated key
  : one
  flow: [one, {two: 2}]
  long: [
    one,
    "two",
    three
    ]
  map: {
    one:
      1
  }
  last: one
...
---
apiVersion: example.com/v1
kind: Probe
metadata:
  name: NAME-second
"#;

/// For each file that is not refused, its objects.
type Readings = BTreeMap<usize, Vec<Value>>;

/// The number in each `case-12`.
fn cases_in(words: &str) -> impl Iterator<Item = usize> {
    words.split("case-").skip(1).filter_map(|rest| rest.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok())
}

fn readings(count: usize, objects: Vec<Value>, errors: &str) -> Readings {
    let mut readings: Readings = (0..count).map(|case| (case, Vec::new())).collect();
    for mut object in objects {
        object["metadata"].as_object_mut().unwrap().remove("annotations");
        let case = cases_in(text(&object["metadata"]["name"])).next().unwrap();
        readings.get_mut(&case).unwrap().push(with_floats(&object));
    }
    cases_in(errors).for_each(|case| drop(readings.remove(&case)));
    readings
}

/// Both go on after a file that they refuse, so one run of each serves all.
fn assert_agreement(files: &[String]) {
    let sandbox = Sandbox::with(&[]);
    for (case, file) in files.iter().enumerate() {
        sandbox.write(&format!("case-{case}.yaml"), file.replace("NAME", &format!("case-{case}")));
    }
    let mut kubectl = Command::new("kubectl");
    kubectl.current_dir(sandbox.path()).env("KUBECONFIG", sandbox.path().join("none"));
    let answer = finish(kubectl.args(["annotate", "--local", "-f", ".", "unset-", "-o", "json"]), b"");
    let objects = serde_json::Deserializer::from_str(&answer.stdout).into_iter().map(Result::unwrap).collect();
    let theirs = readings(files.len(), objects, &answer.stderr);

    let outcome = sandbox.run(&["render", "--format", "json"]);
    let errors: String = outcome.stderr.lines().filter(|line| !line.starts_with("warning")).collect();
    let ours = readings(files.len(), outcome.json().as_array().unwrap().clone(), &errors);

    let show = |reading: Option<&Vec<Value>>| serde_json::to_string(&reading).unwrap();
    let differences: Vec<String> = (0..files.len())
        .filter(|case| theirs.get(case) != ours.get(case))
        .map(|case| {
            format!("{:?}\n  kubectl  {}\n  synclint {}", files[case], show(theirs.get(&case)), show(ours.get(&case)))
        })
        .collect();
    assert!(differences.is_empty(), "{} of {} differ:\n{}", differences.len(), files.len(), differences.join("\n"));
    assert!((1..files.len()).contains(&theirs.len()), "kubectl reads {} of {}", theirs.len(), files.len());
}

fn with_crlf_too(files: Vec<String>) -> Vec<String> {
    files.into_iter().flat_map(|file| [file.replace('\n', "\r\n"), file]).collect()
}

#[test]
#[ignore = "needs kubectl"]
fn a_blank_line_with_a_tab_is_judged_alike_at_every_place() {
    let indented = (0..8).map(|width| format!("{}\t", " ".repeat(width)));
    let lines: Vec<String> = indented
        .chain(["\t\t", "\t  ", "   \t ", "\t# note", "  \t# note", "     \t# note"].map(String::from))
        .collect();
    let named = SAMPLE.find("spec:").unwrap();
    let mut files = Vec::new();
    for place in std::iter::once(0).chain(SAMPLE.match_indices('\n').map(|(at, _)| at + 1)) {
        let (before, after) = SAMPLE.split_at(place);
        for line in &lines {
            files.push(format!("{before}{line}\n{after}"));
            if place >= named && !before.ends_with("metadata:\n") && !after.starts_with(['k', 'm']) {
                files.extend([format!("{before}{line}\n"), format!("{before}{line}")]);
            }
        }
    }
    assert_agreement(&with_crlf_too(files));
}

#[test]
#[ignore = "needs kubectl"]
fn a_tab_is_judged_alike_beside_and_in_place_of_every_blank() {
    let mut files = Vec::new();
    for (at, blank) in SAMPLE.match_indices([' ', '\n']) {
        let typed: &[&str] = if blank == " " { &["\t", " \t", "\t "] } else { &["\t\n", " \t\n", "\t# note\n"] };
        files.extend(typed.iter().map(|typed| format!("{}{typed}{}", &SAMPLE[..at], &SAMPLE[at + 1..])));
    }
    assert_agreement(&with_crlf_too(files));
}

#[test]
#[ignore = "needs kubectl"]
fn the_recorded_forms_are_judged_alike() {
    assert_agreement(&with_crlf_too(FORMS.iter().map(|(form, _)| probe(form)).collect()));
}

/// `[?a]` and `&a:b`, which `docs/input.md` lists.
fn may_differ_on_purpose(body: &str) -> bool {
    let glues_a_key = |bytes: &[u8]| b" \t\r\n[{,".contains(&bytes[0]) && bytes[1] == b'?' && bytes[2] > b' ';
    (body.contains(['[', '{']) && body.as_bytes().windows(3).any(glues_a_key))
        || ["&a:", "&a?", "&b:", "&b?"].iter().any(|anchor| body.contains(anchor))
}

#[test]
#[ignore = "needs kubectl"]
fn slips_of_the_hand_are_judged_alike() {
    const SLIPS: &[&str] = &[
        "", "", " ", "  ", "\n", "\n  ", "\t", "\r", "\r\n", ":", ": ", "-", "- ", "? ", "?", "#", " #", "'", "\"",
        "\\", "[", "]", "{", "}", ",", "|", ">", "+", "*a", "&b ", "!", "é", "%", "2", "\u{85}", "\u{2028}",
    ];
    let rounds = std::env::var("SYNCLINT_READER_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let spec: Vec<&str> =
        SAMPLE.lines().skip_while(|line| *line != "spec:").take_while(|line| *line != "...").collect();
    let starts_entry = |line: &str| line.starts_with("  ") && line.as_bytes()[2].is_ascii_lowercase();
    let entries: Vec<String> =
        spec[1..].chunk_by(|_, next| !starts_entry(next)).map(|lines| lines.join("\n")).collect();
    let mut rng = Rng::with_seed(11);
    let mut files = Vec::new();
    for _ in 0..rounds {
        let mut body = format!("{}\n{}\n", rng.choice(&entries).unwrap(), rng.choice(&entries).unwrap());
        for _ in 0..rng.u8(1..4) {
            let at = body.floor_char_boundary(rng.usize(..=body.len()));
            let end = body.ceil_char_boundary((at + rng.usize(..3)).min(body.len()));
            body.replace_range(at..end, rng.choice(SLIPS).unwrap());
        }
        if !may_differ_on_purpose(&body) {
            files.push(probe(&format!("  first: &a [one]\n{body}")));
        }
    }
    assert_agreement(&files);
}
