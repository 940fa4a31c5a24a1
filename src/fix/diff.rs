//! A unified diff from the replacements that were made. A search for the differences would take quadratic time.

use similar::DiffOp;
use similar::udiff::UnifiedHunkHeader;

use super::Replacement;

const CONTEXT: usize = 3;

/// For each line of a file as it was read, the line that it is now. A line that was edited points near its place.
pub struct LineMap(Vec<usize>);

fn line_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

impl LineMap {
    pub fn of(text: &str) -> Self {
        Self((0..=line_breaks(text)).collect())
    }

    /// Follows the lines through replacements in `text`, which are in order.
    pub fn follow(&mut self, text: &str, replacements: &[&Replacement]) {
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        let (mut ahead, mut added, mut removed) = (replacements.iter().peekable(), 0, 0);
        let mut moved = Vec::with_capacity(self.0.len());
        for (line, start) in starts.enumerate() {
            while let Some(passed) = ahead.next_if(|next| next.location.range.end <= start) {
                added += line_breaks(&passed.text);
                removed += line_breaks(passed.location.text());
            }
            let is_gone = ahead.peek().is_some_and(|next| {
                next.location.range.start <= start && text[start..next.location.range.end].contains('\n')
            });
            moved.push(if is_gone { usize::MAX } else { (line + added).saturating_sub(removed) });
        }
        self.0.iter_mut().for_each(|line| *line = moved.get(*line).copied().unwrap_or(usize::MAX));
    }

    /// The map only proposes which lines are the same, so the diff is right whatever it holds.
    fn operations(&self, old: &[&str], new: &[&str]) -> Vec<DiffOp> {
        let (mut operations, mut old_index, mut new_index) = (Vec::new(), 0, 0);
        let pairs = self.0.iter().copied().enumerate().take(old.len());
        for (was, is) in pairs.filter(|(was, is)| new.get(*is) == Some(&old[*was])).chain([(old.len(), new.len())]) {
            let Some(new_len) = is.checked_sub(new_index) else { continue };
            if was > old_index || new_len > 0 {
                operations.push(DiffOp::Replace { old_index, old_len: was - old_index, new_index, new_len });
            }
            match operations.last_mut() {
                _ if was == old.len() => {}
                Some(DiffOp::Equal { len, .. }) => *len += 1,
                _ => operations.push(DiffOp::Equal { old_index: was, new_index: is, len: 1 }),
            }
            (old_index, new_index) = (was + 1, is + 1);
        }
        operations
    }

    /// The diff without the lines that name the file.
    pub fn hunks(&self, old: &str, new: &str) -> String {
        let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let mut diff = String::new();
        for hunk in similar::group_diff_ops(self.operations(&old, &new), CONTEXT) {
            diff += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            for operation in hunk {
                if let DiffOp::Equal { .. } = operation {
                    write_lines(&mut diff, " ", &old[operation.old_range()]);
                } else {
                    write_lines(&mut diff, "-", &old[operation.old_range()]);
                    write_lines(&mut diff, "+", &new[operation.new_range()]);
                }
            }
        }
        diff
    }
}

fn write_lines(diff: &mut String, sign: &str, lines: &[&str]) {
    for line in lines {
        diff.extend([sign, line, if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" }]);
    }
}
