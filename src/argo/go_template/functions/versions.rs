//! Functions on semantic versions.
//!
//! Mirrors Masterminds/semver 3, whose versions are laxer than Cargo's and whose ranges differ.

use semver::{Prerelease, Version};

use super::call::{Call, Outcome, Table};
use crate::argo::go_template::value::{Stop, Value};

pub const FUNCTIONS: Table = &[
    ("semverCompare", compare),
    ("semver", |call| {
        let text = call.text()?;
        let version = version(call, &text)?;
        let numbers = [("Major", version.major), ("Minor", version.minor), ("Patch", version.patch)];
        let metadata = text.split_once('+').map_or("", |(_, metadata)| metadata);
        let texts = [("Prerelease", version.pre.as_str()), ("Metadata", metadata), ("Original", &text)];
        let numbers = numbers.map(|(name, number)| (name, Value::Int(number as i64)));
        Ok(Value::map(numbers.into_iter().chain(texts.map(|(name, text)| (name, text.into())))))
    }),
];

/// A version, and how many of its three numbers are written.
fn partial(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
    let (core, pre) = text.split_once('-').unwrap_or((text, ""));
    let written = core.split('.').take_while(|part| !matches!(*part, "*" | "x" | "X"));
    let numbers: Vec<u64> = written.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
    let version = Version { pre: Prerelease::new(pre).ok()?, ..Version::new(number(0), number(1), number(2)) };
    (numbers.len() <= 3).then_some((version, numbers.len()))
}

fn version(call: &Call<'_>, text: &str) -> Result<Version, Stop> {
    let parsed = partial(text).filter(|(_, written)| *written > 0);
    parsed.map(|(version, _)| version).ok_or_else(|| call.fails("is given no semantic version"))
}

fn holds(operator: &str, bound: &Version, written: usize, version: &Version) -> Option<bool> {
    let numbers = |version: &Version| [version.major, version.minor, version.patch];
    let agrees = |count: usize| numbers(version)[..count] == numbers(bound)[..count];
    let is_within = version >= bound && if written == 3 { version == bound } else { agrees(written) };
    let first_above_zero = numbers(bound).iter().position(|number| *number > 0).unwrap_or(2);
    Some(match operator {
        "" | "=" => is_within,
        "!=" => !is_within,
        ">" => version > bound && !is_within,
        "<" => version < bound,
        ">=" | "=>" => version >= bound,
        "<=" | "=<" => version <= bound || is_within,
        "~" | "~>" => version >= bound && agrees(written.min(2)),
        "^" => version >= bound && agrees(written.min(first_above_zero + 1)),
        _ => return None,
    })
}

/// One of the alternatives that `||` divides.
fn is_in_range(range: &str, version: &Version) -> Option<bool> {
    let words: Vec<&str> = range.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let (mut all_hold, mut allows_prerelease, mut pending) = (true, false, "");
    for (index, word) in words.iter().enumerate() {
        let number = word.trim_start_matches(['<', '>', '=', '!', '~', '^']);
        if number.is_empty() || *word == "-" {
            pending = if *word == "-" { "<=" } else { word };
            continue;
        }
        let operator = match &word[..word.len() - number.len()] {
            "" if words.get(index + 1) == Some(&"-") => ">=",
            "" => std::mem::take(&mut pending),
            own => own,
        };
        let (bound, written) = partial(number)?;
        allows_prerelease |= !bound.pre.is_empty();
        all_hold &= holds(operator, &bound, written, version)?;
    }
    (!words.is_empty()).then_some(all_hold && (allows_prerelease || version.pre.is_empty()))
}

fn compare(call: &mut Call<'_>) -> Outcome {
    let (ranges, text) = call.two_texts()?;
    call.makes(ranges.len(), text.len())?;
    let version = version(call, &text)?;
    let results: Option<Vec<bool>> = ranges.split("||").map(|range| is_in_range(range, &version)).collect();
    Ok(results.ok_or_else(|| call.unknown("this range"))?.contains(&true).into())
}
