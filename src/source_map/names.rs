//! Finds what may be about a rendered object by its name, which a renderer may have lengthened at either end.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

/// Positions in a list, by a text that the name must hold. The empty text is in every name.
#[derive(Default)]
pub(super) struct NameIndex {
    by_text: FxHashMap<Vec<u8>, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl NameIndex {
    pub fn of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut index = Self::default();
        for (position, text) in texts.into_iter().enumerate() {
            index.lengths.insert(text.as_ref().len());
            index.by_text.entry(text.as_ref().into()).or_default().push(position);
        }
        index
    }

    /// The positions of the texts that one of the names holds, in order.
    pub fn within<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        let mut parts = BTreeSet::new();
        for name in names.into_iter().map(str::as_bytes) {
            for length in self.lengths.range(..=name.len()) {
                let windows = (0..=name.len() - length).map(|start| &name[start..start + length]);
                parts.extend(windows.filter(|part| self.by_text.contains_key(*part)));
            }
        }
        let mut positions: Vec<usize> =
            parts.iter().filter_map(|part| self.by_text.get(*part)).flatten().copied().collect();
        positions.sort_unstable();
        positions
    }
}
