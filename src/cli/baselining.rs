//! What a run can say of a baseline's entries, and `--write-baseline`.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{arguments, output};
use crate::analyze::{Analysis, Fleet};
use crate::fleet::Coverage;
use crate::span::InputError;
use crate::text::count;
use crate::triage::baseline::Baseline;
use crate::vfs::OutputFile;
use crate::workspace::Project;

/// Whether the file that `--write-baseline` names has entries, which may have to stay.
pub fn has_entries(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}

/// Whether the flags hide some of what the paths hold.
pub fn leaves_out(flags: &arguments::InputArgs) -> bool {
    !flags.exclude.is_empty() || flags.no_render
}

/// That a finding was not made proves it gone only where the run would have made it.
pub fn keep_stale_only_if_looked_at(
    analysis: &mut Analysis,
    input: &Fleet,
    project: &Project,
    flags: &arguments::InputArgs,
) {
    if analysis.stale.is_empty() {
        return;
    }
    let is_narrowed = leaves_out(flags) || !analysis.errors.is_empty();
    let is_partial = project.is_partial_run();
    let names_folders = project.arguments.iter().all(|path| path.is_dir());
    let applications: FxHashMap<&str, _> =
        input.applications.iter().map(|application| (application.name.as_str(), application)).collect();
    let mut resources: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
    analysis.stale.retain(|entry| project.picks(&entry.application));
    analysis.stale.retain(|entry| {
        let Some(application) = applications.get(entry.application.as_str()) else {
            return !is_partial && !is_narrowed;
        };
        // Files that are named singly may be only some of their application's.
        let is_whole = !is_partial
            || names_folders
            || project.arguments.iter().any(|path| Path::new(&application.path).starts_with(path));
        let names = || application.resources.iter().map(|resource| resource.resource_name().to_string()).collect();
        let mut has_resource = || resources.entry(&application.name).or_insert_with(names).contains(&entry.resource);
        is_whole && !is_narrowed && (application.coverage() == Coverage::Full || has_resource())
    });
}

/// Afterwards the findings count as known. A run with problems has not seen enough to write anything.
pub fn write(file: &OutputFile, old: Option<&Baseline>, analysis: &mut Analysis) -> Result<(), InputError> {
    if !analysis.errors.is_empty() {
        output::print_note(&format!("{} was not written, since the input could not be checked.", file.name));
        return Ok(());
    }
    analysis.known.append(&mut analysis.findings);
    let (mut baseline, gone) = (Baseline::of(&analysis.known), std::mem::take(&mut analysis.stale));
    let kept = old.map_or(0, |old| baseline.carry_over(old, &gone));
    file.write(&baseline.to_yaml().map_err(|why| InputError::new(format!("{} is not written: {why}", file.name)))?)?;
    let mut line = format!("Wrote {} to {}.", count(analysis.known.len(), "finding"), file.name);
    if !gone.is_empty() {
        line += &format!(" Dropped {} no longer found.", gone.len());
    }
    if kept > 0 {
        line += &format!(" Kept {kept} that this run did not look at.");
    }
    output::print_note(&line);
    Ok(())
}
