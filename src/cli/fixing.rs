//! `--fix` and `--diff`: tries fixes in memory, keeps those that a new analysis bears out, and writes them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{output, setup};
use crate::analyze::{Analysis, Fleet};
use crate::catalog::Severity;
use crate::finding::Finding;
use crate::fix::diff::LineMap;
use crate::fix::{self, Replacement, Withheld};
use crate::span::{Encoding, InputError, Location, SourceFile};
use crate::text::{self, count};
use crate::vfs::{io_message, read_file, write_atomically};
use crate::workspace::Workspace;
use crate::workspace::scripts::ScriptProcess;

/// One fix may uncover the next, as quoting a wave does.
const PASSES: usize = 5;
/// Each trial is a whole analysis.
const TRIALS_PER_PASS: usize = 64;

/// The places of findings, by why their fix is not made.
type Unfixed = BTreeMap<Withheld, Vec<Location>>;

#[derive(Default)]
pub struct Fixed {
    /// Each file as it was, and its new text.
    files: BTreeMap<PathBuf, (Arc<SourceFile>, String)>,
    lines: FxHashMap<PathBuf, LineMap>,
    pub findings: usize,
    withheld: Unfixed,
    pub errors: Vec<InputError>,
}

struct Proposal {
    fingerprint: String,
    location: Location,
    replacements: Vec<Replacement>,
}

/// What a fix must not make worse. Every rule counts here, whichever are reported.
struct State {
    input: Fleet,
    severities: FxHashMap<String, Severity>,
    trouble: usize,
}

struct Trials<'a> {
    workspace: &'a Workspace,
    state_of: &'a dyn Fn(Fleet) -> State,
    before: State,
    files: BTreeMap<PathBuf, Arc<SourceFile>>,
    kept: Vec<&'a Proposal>,
    withheld: Unfixed,
    left: usize,
}

fn set_text(workspace: &Workspace, path: &Path, text: Option<String>) {
    workspace.files.replace(path, text);
    workspace.renderer.forget(path);
}

impl<'a> Trials<'a> {
    fn replacements(&self, more: &'a [Proposal]) -> impl Iterator<Item = &'a Replacement> {
        self.kept.iter().copied().chain(more).flat_map(|proposal| &proposal.replacements)
    }

    fn apply(&self, more: &'a [Proposal]) {
        let by_file = fix::by_file(self.replacements(more));
        for (path, file) in &self.files {
            let text = fix::apply(file, by_file.get(file.path.as_str()).map_or(&[], Vec::as_slice));
            if self.workspace.files.text(path).is_ok_and(|current| current.text != text) {
                set_text(self.workspace, path, Some(text));
            }
        }
    }

    /// Why they cannot join those that are kept.
    fn objection(&mut self, proposals: &'a [Proposal]) -> Option<Withheld> {
        let Some(left) = self.left.checked_sub(1) else { return Some(Withheld::Untried) };
        self.left = left;
        self.apply(proposals);
        let (before, after) = (&self.before, (self.state_of)(self.workspace.load()));
        let is_mended = |proposal: &Proposal| {
            after.severities.get(&proposal.fingerprint) < before.severities.get(&proposal.fingerprint)
        };
        let is_new_error = |(fingerprint, severity): (&String, &Severity)| {
            *severity == Severity::Error && before.severities.get(fingerprint) != Some(severity)
        };
        if after.trouble > before.trouble {
            Some(Withheld::BringsTrouble)
        } else if after.severities.iter().any(is_new_error) {
            Some(Withheld::BringsError)
        } else if !self.kept.iter().copied().chain(proposals).all(is_mended) {
            Some(Withheld::DoesNotMend)
        } else {
            fix::copies::exist(&before.input, &after.input, self.replacements(proposals)).then_some(Withheld::Copied)
        }
    }

    /// Keeps all of them if they are sound together, and else looks into each half.
    fn bisect(&mut self, proposals: &'a [Proposal]) {
        match self.objection(proposals) {
            None => self.kept.extend(proposals),
            Some(why) if why == Withheld::Untried || proposals.len() == 1 => {
                self.withheld.entry(why).or_default().extend(proposals.iter().map(|own| own.location.clone()));
            }
            Some(_) => {
                let (first, second) = proposals.split_at(proposals.len() / 2);
                self.bisect(first);
                self.bisect(second);
            }
        }
    }
}

fn proposals(findings: &[Finding], with_unsafe: bool) -> (Vec<Proposal>, Unfixed) {
    let fixable = findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?)));
    let wanted = fixable.filter(|(_, fix)| fix.safe || with_unsafe);
    let (mut proposals, mut withheld) = (Vec::new(), Unfixed::new());
    for ((finding, _), planned) in wanted.clone().zip(fix::plan(wanted.map(|(_, fix)| fix))) {
        let location = finding.location().clone();
        match planned {
            Ok(replacements) => proposals.push(Proposal { fingerprint: finding.fingerprint(), location, replacements }),
            Err(why) => withheld.entry(why).or_default().push(location),
        }
    }
    (proposals, withheld)
}

/// Leaves the workspace with the fixed texts in place of the disk's.
pub fn find(
    workspace: &Workspace,
    runner: &ScriptProcess,
    with_unsafe: bool,
    reported: &dyn Fn(&Fleet) -> Analysis,
) -> Fixed {
    let mut unfiltered = workspace.project.clone();
    (unfiltered.settings.select, unfiltered.settings.ignore, unfiltered.settings.min_severity) = Default::default();
    let state_of = |input: Fleet| {
        let analysis = setup::analyzer(&unfiltered, None, runner).analyze(&input, None);
        let trouble = analysis.errors.len()
            + analysis.applications.iter().map(|application| application.reasons().len()).sum::<usize>();
        State {
            input,
            severities: analysis.findings.iter().map(|finding| (finding.fingerprint(), finding.severity)).collect(),
            trouble,
        }
    };
    let mut fixed = Fixed::default();
    for _ in 0..PASSES {
        let input = workspace.load();
        let Analysis { findings, errors, .. } = reported(&input);
        let (proposals, withheld) = proposals(&findings, with_unsafe);
        drop(findings);
        fixed.errors = errors;
        if proposals.is_empty() {
            fixed.withheld = withheld;
            break;
        }
        let touched =
            proposals.iter().flat_map(|proposal| &proposal.replacements).map(|replacement| &replacement.location.file);
        let files = touched.filter_map(|file| Some((file.disk_path()?.clone(), Arc::clone(file)))).collect();
        let mut trials = Trials {
            workspace,
            state_of: &state_of,
            before: state_of(input),
            files,
            kept: Vec::new(),
            withheld,
            left: TRIALS_PER_PASS,
        };
        trials.bisect(&proposals);
        trials.apply(&[]);
        fixed.record(&trials);
        if trials.kept.is_empty() {
            break;
        }
    }
    fixed.files.retain(|_, (old, new)| old.text != *new);
    fixed
}

fn write_fixed(path: &Path, old: &SourceFile, new: &str) -> Result<(), String> {
    match (read_file(path, String::new()), old.encode(new)) {
        // It has been fixed already under another name, through a link.
        (Ok(now), _) if now.text == new => Ok(()),
        (Ok(now), Some(bytes)) if now.text == old.text => {
            write_atomically(path, &bytes).map_err(|error| io_message(&error))
        }
        _ => Err("it has changed since it was read".to_owned()),
    }
}

impl Fixed {
    fn record(&mut self, trials: &Trials<'_>) {
        let by_file = fix::by_file(trials.replacements(&[]));
        for (path, file) in &trials.files {
            let Some(replacements) = by_file.get(file.path.as_str()) else { continue };
            let (_, text) = self.files.entry(path.clone()).or_insert_with(|| (Arc::clone(file), String::new()));
            *text = fix::apply(file, replacements);
            self.lines.entry(path.clone()).or_insert_with(|| LineMap::of(&file.text)).follow(&file.text, replacements);
        }
        self.findings += trials.kept.len();
        self.withheld.clone_from(&trials.withheld);
    }

    pub fn print_withheld(&self) {
        for (why, places) in &self.withheld {
            let (findings, places) = (count(places.len(), "finding"), text::list(places, 3));
            output::print_note(&format!("Left {findings} unfixed: {} ({places}).", why.reason()));
        }
    }

    pub fn diff(&self) -> String {
        // Tabs and line ends must stay for the diff to apply; other controls must not reach a terminal.
        let is_harmful = |character: char| text::is_unprintable(character) && !matches!(character, '\n' | '\r' | '\t');
        let diff = |(path, (old, new)): (&PathBuf, &(Arc<SourceFile>, String))| {
            // `patch` ends a name at a blank, unless a tab follows it.
            let name = format!("{}{}", text::one_line(&old.path), if old.path.contains(' ') { "\t" } else { "" });
            let mark = if old.encoding == Encoding::Utf8WithMark { "\u{feff}" } else { "" };
            let hunks = self.lines.get(path)?.hunks(&format!("{mark}{}", old.text), &format!("{mark}{new}"));
            if !matches!(old.encoding, Encoding::Utf8 | Encoding::Utf8WithMark) || hunks.contains(is_harmful) {
                output::print_note(&format!(
                    "The diff of {} is not its exact bytes and will not apply; use `--fix`.",
                    old.path
                ));
            }
            Some(format!("--- a/{name}\n+++ b/{name}\n{}", hunks.replace(is_harmful, "\u{fffd}")))
        };
        self.files.iter().filter_map(diff).collect()
    }

    /// Returns what could not be written. The workspace goes back to the disk either way.
    pub fn write(&self, workspace: &Workspace) -> Vec<InputError> {
        let mut errors = Vec::new();
        for (path, (old, new)) in &self.files {
            if let Err(why) = write_fixed(path, old, new) {
                errors.push(InputError::new(format!("cannot fix {}, which is left as it was: {why}", old.path)));
            }
            set_text(workspace, path, None);
        }
        if errors.is_empty() {
            output::print_note(&format!(
                "Fixed {} in {}.",
                count(self.findings, "finding"),
                count(self.files.len(), "file")
            ));
        }
        errors
    }
}
