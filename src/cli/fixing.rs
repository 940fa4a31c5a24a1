//! `--fix` and `--diff`: tries fixes in memory, keeps those that a new analysis bears out, and writes them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{output, setup};
use crate::analyze::{Analysis, Input};
use crate::finding::Severity;
use crate::fix::{self, Replacement};
use crate::source::{Encoding, Problem, SourceFile};
use crate::text::{self, count};
use crate::vfs::{io_message, read_file, write_atomically};
use crate::workspace::Workspace;
use crate::workspace::scripts::ScriptProcess;

/// One fix may uncover the next, as quoting a wave does.
const PASSES: usize = 5;
/// Each trial is a whole analysis.
const TRIALS_PER_PASS: usize = 64;

#[derive(Default)]
pub struct Fixed {
    /// Each file as it was, and its new text.
    files: BTreeMap<PathBuf, (Arc<SourceFile>, String)>,
    pub findings: usize,
    /// Fixes that were tried and not borne out.
    withheld: usize,
    pub problems: Vec<Problem>,
}

struct Proposal {
    fingerprint: String,
    replacements: Vec<Replacement>,
}

/// What a fix must not make worse. Every rule counts here, whichever are reported.
struct State {
    severities: FxHashMap<String, Severity>,
    trouble: usize,
}

struct Trials<'a> {
    workspace: &'a Workspace,
    state_of: &'a dyn Fn(&Input) -> State,
    before: State,
    files: BTreeMap<PathBuf, Arc<SourceFile>>,
    kept: Vec<&'a Proposal>,
    left: usize,
}

fn set_text(workspace: &Workspace, path: &std::path::Path, text: Option<String>) {
    workspace.files.replace(path, text);
    workspace.renderer.forget(path);
}

impl<'a> Trials<'a> {
    fn apply(&self, more: &[Proposal]) {
        for (path, file) in &self.files {
            let text =
                fix::apply(file, self.kept.iter().copied().chain(more).flat_map(|proposal| &proposal.replacements));
            if self.workspace.files.text(path).is_ok_and(|current| current.text != text) {
                set_text(self.workspace, path, Some(text));
            }
        }
    }

    /// Keeps all of them if they are sound together, and else looks into each half.
    fn sift(&mut self, proposals: &'a [Proposal]) {
        if proposals.is_empty() || self.left == 0 {
            return;
        }
        self.left -= 1;
        self.apply(proposals);
        let (before, after) = (&self.before, (self.state_of)(&self.workspace.load()));
        let is_mended = |proposal: &Proposal| {
            after.severities.get(&proposal.fingerprint) < before.severities.get(&proposal.fingerprint)
        };
        let brings_error = after.severities.iter().any(|(fingerprint, severity)| {
            *severity == Severity::Error && before.severities.get(fingerprint) != Some(severity)
        });
        if after.trouble <= before.trouble && !brings_error && self.kept.iter().copied().chain(proposals).all(is_mended)
        {
            self.kept.extend(proposals);
        } else if proposals.len() > 1 {
            let (first, second) = proposals.split_at(proposals.len() / 2);
            self.sift(first);
            self.sift(second);
        }
    }
}

fn proposals(analysis: &Analysis, with_unsafe: bool) -> Vec<Proposal> {
    let mut proposals: Vec<Proposal> = Vec::new();
    let mut taken: FxHashMap<String, Vec<Replacement>> = FxHashMap::default();
    for finding in &analysis.findings {
        let Some(replacements) = finding.fix.as_ref().filter(|fix| fix.safe || with_unsafe).and_then(fix::replacements)
        else {
            continue;
        };
        let clashes = |new: &Replacement| {
            taken
                .get(&new.location.file.path)
                .is_some_and(|others| others.iter().any(|other| fix::conflict(new, other)))
        };
        if !replacements.iter().any(clashes) {
            replacements
                .iter()
                .for_each(|new| taken.entry(new.location.file.path.clone()).or_default().push(new.clone()));
            proposals.push(Proposal { fingerprint: finding.fingerprint(), replacements });
        }
    }
    proposals
}

/// Leaves the workspace with the fixed texts in place of the disk's.
pub fn find(
    workspace: &Workspace,
    runner: &ScriptProcess,
    with_unsafe: bool,
    reported: &dyn Fn(&Input) -> Analysis,
) -> Fixed {
    let mut unfiltered = workspace.project.clone();
    (unfiltered.settings.select, unfiltered.settings.ignore, unfiltered.settings.min_severity) = Default::default();
    let state_of = |input: &Input| {
        let analysis = setup::analyzer(&unfiltered, None, runner).analyze(input, None);
        let trouble = analysis.problems.len()
            + analysis.applications.iter().map(|application| application.reasons.len()).sum::<usize>();
        State {
            severities: analysis.findings.iter().map(|finding| (finding.fingerprint(), finding.severity)).collect(),
            trouble,
        }
    };
    let mut fixed = Fixed::default();
    for _ in 0..PASSES {
        let input = workspace.load();
        let analysis = reported(&input);
        let proposals = proposals(&analysis, with_unsafe);
        fixed.problems = analysis.problems;
        let touched =
            proposals.iter().flat_map(|proposal| &proposal.replacements).map(|replacement| &replacement.location.file);
        let files = touched.filter_map(|file| Some((file.disk_path()?.clone(), Arc::clone(file)))).collect();
        let mut trials = Trials {
            workspace,
            state_of: &state_of,
            before: state_of(&input),
            files,
            kept: Vec::new(),
            left: TRIALS_PER_PASS,
        };
        trials.sift(&proposals);
        trials.apply(&[]);
        for (path, file) in &trials.files {
            let text = workspace.files.text(path).map_or_else(|_| file.text.clone(), |current| current.text.clone());
            fixed.files.entry(path.clone()).or_insert_with(|| (Arc::clone(file), String::new())).1 = text;
        }
        fixed.findings += trials.kept.len();
        fixed.withheld = proposals.len() - trials.kept.len();
        if trials.kept.is_empty() {
            break;
        }
    }
    fixed.files.retain(|_, (old, new)| old.text != *new);
    fixed
}

impl Fixed {
    pub fn tell_withheld(&self) {
        if self.withheld > 0 {
            let findings = count(self.withheld, "finding");
            output::tell(&format!("Left {findings} unfixed: the fix would bring a new error, or would not mend it."));
        }
    }

    pub fn diff(&self) -> String {
        // Tabs and line ends must stay for the diff to apply; other controls must not reach a terminal.
        let is_harmful = |character: char| text::is_unprintable(character) && !matches!(character, '\n' | '\r' | '\t');
        let diff = |(old, new): &(Arc<SourceFile>, String)| {
            // `patch` ends a name at a blank, unless a tab follows it.
            let name = format!("{}{}", text::one_line(&old.path), if old.path.contains(' ') { "\t" } else { "" });
            let mark = if old.encoding == Encoding::Utf8WithMark { "\u{feff}" } else { "" };
            let unified = |before: &str, after: &str| {
                similar::TextDiff::from_lines(format!("{mark}{before}"), format!("{mark}{after}"))
                    .unified_diff()
                    .header(&format!("a/{name}"), &format!("b/{name}"))
                    .to_string()
            };
            let shown = unified(&old.text.replace(is_harmful, "\u{fffd}"), &new.replace(is_harmful, "\u{fffd}"));
            if !matches!(old.encoding, Encoding::Utf8 | Encoding::Utf8WithMark) || shown != unified(&old.text, new) {
                output::tell(&format!(
                    "The diff of {} is not its exact bytes and will not apply; use `--fix`.",
                    old.path
                ));
            }
            shown
        };
        self.files.values().map(diff).collect()
    }

    /// Returns what could not be written. The workspace goes back to the disk either way.
    pub fn write(&self, workspace: &Workspace) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (path, (old, new)) in &self.files {
            let is_as_read = read_file(path, String::new()).is_ok_and(|now| now.text == old.text);
            let written = match old.encode(new).filter(|_| is_as_read) {
                Some(bytes) => write_atomically(path, &bytes).map_err(|error| io_message(&error)),
                None => Err("it has changed since it was read".to_owned()),
            };
            problems.extend(
                written
                    .err()
                    .map(|why| Problem::new(format!("cannot fix {}, which is left as it was: {why}", old.path))),
            );
            set_text(workspace, path, None);
        }
        if problems.is_empty() {
            output::tell(&format!("Fixed {} in {}.", count(self.findings, "finding"), count(self.files.len(), "file")));
        }
        problems
    }
}
