//! A place in a file.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::{Origin, Position, SourceFile};

/// A range of bytes in a file.
#[derive(Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
    /// The file is the nearest one to edit, but the exact place in it is not known.
    pub approximate: bool,
}

impl Location {
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        let start = file.text.floor_char_boundary(range.start);
        let end = file.text.ceil_char_boundary(range.end.max(start));
        Self { file: Arc::clone(file), range: start..end, approximate: false }
    }

    /// A line without its indentation.
    pub fn line(file: &Arc<SourceFile>, line: usize) -> Self {
        let range = file.line_range(line);
        Self::new(file, range.end - file.text[range.clone()].trim_start().len()..range.end)
    }

    pub fn approximately(self) -> Self {
        Self { approximate: true, ..self }
    }

    pub fn start(&self) -> Position {
        self.file.position(self.range.start)
    }

    pub fn end(&self) -> Position {
        self.file.position(self.range.end)
    }

    pub fn text(&self) -> &str {
        self.file.text.get(self.range.clone()).unwrap_or_default()
    }

    /// The same place in the file that holds this one as a string, and so on outwards.
    pub fn outermost(&self) -> Self {
        match &self.file.origin {
            Origin::Embedded { outer, literal_block: Some(block), .. } => {
                let line = Self::line(outer, outer.position(block.start).line + self.start().line);
                let wanted = self.text().lines().next().unwrap_or_default();
                match line.text().find(wanted).filter(|_| !wanted.is_empty()) {
                    Some(at) => Self::new(outer, line.range.start + at..line.range.start + at + wanted.len()),
                    None => line,
                }
                .outermost()
            }
            Origin::Embedded { outer, string, .. } => Self::new(outer, string.clone()).outermost(),
            _ => self.clone(),
        }
    }

    /// The same place without its text, if that is withheld.
    pub fn redacted(&self) -> Option<Self> {
        let outer = self.file.is_withheld().then(|| self.outermost())?;
        Some(Self { file: Arc::clone(outer.file.blanked()), ..outer })
    }

    fn key(&self) -> (&str, usize, usize) {
        (&self.file.path, self.range.start, self.range.end)
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Position { line, column } = self.start();
        write!(formatter, "{}:{line}:{column}", self.file.path)
    }
}

impl std::fmt::Debug for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Location {}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Location {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}
