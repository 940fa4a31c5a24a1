//! From byte offsets to lines and columns and back, by way of a mark at every so many bytes.
//!
//! A report asks for few places in a file, so counting lines in bulk beats listing them.

use std::sync::OnceLock;

/// Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

const STRIDE: usize = 1024;

#[derive(Debug)]
pub(super) struct LineIndex {
    /// The position of each multiple of [`STRIDE`].
    marks: Vec<Position>,
    has_carriage_returns: bool,
    /// How many UTF-16 units come before each mark. Few formats ask.
    utf16_units: OnceLock<Vec<usize>>,
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count()
}

/// A character of four bytes takes two.
fn count_utf16_units(bytes: &[u8]) -> usize {
    count_characters(bytes) + bytes.iter().filter(|byte| **byte >= 0xf0).count()
}

fn utf16_units_before_marks(text: &[u8]) -> Vec<usize> {
    let mut units = vec![0];
    for stride in text.chunks(STRIDE) {
        units.push(units[units.len() - 1] + count_utf16_units(stride));
    }
    units
}

/// The starts of the lines that begin after `from`, up to `to`. A carriage return alone ends a line too.
fn line_starts(text: &[u8], from: usize, to: usize) -> impl DoubleEndedIterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', &text[from..to])
        .map(move |at| from + at + 1)
        .filter(|start| text[start - 1] == b'\n' || text.get(*start) != Some(&b'\n'))
}

impl LineIndex {
    pub fn of(text: &[u8]) -> Self {
        let mut mark = Position { line: 1, column: 1 };
        let mut index = Self { marks: vec![mark], has_carriage_returns: false, utf16_units: OnceLock::new() };
        for end in (STRIDE..=text.len()).step_by(STRIDE) {
            index.has_carriage_returns |= memchr::memchr(b'\r', &text[end - STRIDE..end]).is_some();
            mark = index.advance(text, mark, end - STRIDE, end);
            index.marks.push(mark);
        }
        index.has_carriage_returns |= text[text.len() - text.len() % STRIDE..].contains(&b'\r');
        index
    }

    fn advance(&self, text: &[u8], position: Position, from: usize, to: usize) -> Position {
        let lines = match self.has_carriage_returns {
            true => line_starts(text, from, to).count(),
            false => memchr::memchr_iter(b'\n', &text[from..to]).count(),
        };
        let (start, column) = line_starts(text, from, to).next_back().map_or((from, position.column), |at| (at, 1));
        Position { line: position.line + lines, column: column + count_characters(&text[start..to]) }
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let offset = offset.min(text.len());
        self.advance(text, self.marks[offset / STRIDE], offset - offset % STRIDE, offset)
    }

    pub fn utf16_length(&self, text: &[u8], from: usize, to: usize) -> usize {
        if to - from <= STRIDE {
            return count_utf16_units(&text[from..to]);
        }
        let marks = self.utf16_units.get_or_init(|| utf16_units_before_marks(text));
        let before = |at: usize| marks[at / STRIDE] + count_utf16_units(&text[at - at % STRIDE..at]);
        before(to) - before(from)
    }

    /// Past the last line, the end of the text.
    pub fn start_of(&self, text: &[u8], line: usize) -> usize {
        let Some(mark) = self.marks.partition_point(|mark| mark.line < line).checked_sub(1) else { return 0 };
        let (from, to) = (mark * STRIDE, text.len().min((mark + 1) * STRIDE));
        line_starts(text, from, to).nth(line - self.marks[mark].line - 1).unwrap_or(text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_lengths_agree_with_encoding() {
        let text = "aé€🌊".repeat(STRIDE / 3);
        let (index, starts) = (LineIndex::of(text.as_bytes()), text.char_indices().map(|(at, _)| at));
        for (from, to) in starts.step_by(97).flat_map(|at| [(0, at), (at, text.len())]) {
            assert_eq!(index.utf16_length(text.as_bytes(), from, to), text[from..to].encode_utf16().count());
        }
    }

    #[test]
    fn positions_agree_with_counting_from_the_start() {
        let mut rng = fastrand::Rng::with_seed(3);
        let long = "é".repeat(STRIDE * 2 / 3);
        for round in 0..12 {
            let pieces = &["a", "né", "\n", "\n\n", &long, "\r\n", "\r"][..5 + round % 3];
            let text: String = (0..rng.usize(..24)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let (bytes, mut expected) = (text.as_bytes(), Position { line: 1, column: 1 });
            let index = LineIndex::of(bytes);
            for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
                assert_eq!(index.position(bytes, at), expected);
                assert!(expected.column > 1 || index.start_of(bytes, expected.line) == at);
                expected = match character == '\n' || (character == '\r' && !text[at..].starts_with("\r\n")) {
                    true => Position { line: expected.line + 1, column: 1 },
                    false => Position { column: expected.column + 1, ..expected },
                };
            }
            assert_eq!(index.start_of(bytes, expected.line + 1), text.len());
        }
    }
}
