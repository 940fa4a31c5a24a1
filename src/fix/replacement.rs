//! New text for a range of a file: which replacements can be made together, and making them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::span::{Location, SourceFile};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Replacement {
    pub location: Location,
    pub text: String,
}

impl Replacement {
    /// Whether the two cannot both be made. The same one twice can: it is made once.
    fn conflicts_with(&self, other: &Self) -> bool {
        let (first, second) = (&self.location.range, &other.location.range);
        self != other
            && self.location.file.path == other.location.file.path
            && first.start <= second.end
            && second.start <= first.end
            && (first.end != second.start || first.is_empty())
            && (second.end != first.start || second.is_empty())
    }

    /// Those of `taken` do not overlap, so only its neighbours in their order can be in its way.
    pub(super) fn fits_among(&self, taken: &BTreeSet<Self>) -> bool {
        let neighbours = taken.range(..self).next_back().into_iter().chain(taken.range(self..).next());
        neighbours.into_iter().all(|other| !self.conflicts_with(other))
    }
}

/// By the file's path, in order, and each once.
pub fn by_file<'a>(replacements: impl IntoIterator<Item = &'a Replacement>) -> BTreeMap<&'a str, Vec<&'a Replacement>> {
    let mut files: BTreeMap<&str, Vec<&Replacement>> = BTreeMap::new();
    for replacement in replacements.into_iter().collect::<BTreeSet<_>>() {
        files.entry(&replacement.location.file.path).or_default().push(replacement);
    }
    files
}

/// The text of `file` with its replacements, as [`by_file`] gives them.
pub fn apply(file: &SourceFile, replacements: &[&Replacement]) -> String {
    apply_within(file, 0..file.text.len(), replacements)
}

pub(super) fn apply_within(file: &SourceFile, part: Range<usize>, replacements: &[&Replacement]) -> String {
    let (mut text, mut copied) = (String::with_capacity(part.len()), part.start);
    for Replacement { location, text: new } in replacements {
        text.push_str(file.text.get(copied..location.range.start).unwrap_or_default());
        text.push_str(new);
        copied = copied.max(location.range.end);
    }
    text + file.text.get(copied..part.end).unwrap_or_default()
}
