//! A quick reader for ordinary YAML. This file has its lines, block collections and anchors.
//!
//! It returns `None` for anything unusual and for every error, and the library takes over. So it
//! words no message, and needs only to agree with the library on what it accepts (`equivalence`).

mod scan;
mod values;

use std::ops::Range;

use self::scan::{Scanner, is_blank};
use super::characters::Characters;
use super::library;
use super::tree::{Builder, Shape};
use crate::limits;

/// The indentation of the line after the last.
const END: isize = -1;
const MOST_ANCHORS: usize = 64;

struct Reader<'a> {
    text: &'a str,
    tree: &'a mut Builder,
    at: usize,
    line_start: usize,
    /// Of the line whose first token is at `at`, after `next_line`.
    indent: isize,
    passed_comment: bool,
    depth: usize,
    /// Names and their cells, in the order written.
    anchors: Vec<(&'a str, usize)>,
    /// The weight that aliases have added.
    aliased: usize,
}

pub(super) fn read(text: &str, range: Range<usize>, characters: Characters, tree: &mut Builder) -> Option<()> {
    if characters.unusual {
        return None;
    }
    tree.restart(range.start);
    let mut reader = Reader {
        text: &text[..range.end],
        tree,
        at: range.start,
        line_start: range.start,
        indent: END,
        passed_comment: false,
        depth: 0,
        anchors: Vec::new(),
        aliased: 0,
    };
    reader.next_line()?;
    if reader.indent != END {
        reader.node(END)?;
    }
    (reader.indent == END).then_some(())
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn scan(&self) -> Scanner<'a> {
        Scanner(self.text.as_bytes())
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.scan().byte(at)
    }

    /// From the start of a line to the next token, over blank lines and comments.
    #[inline(always)]
    fn next_line(&mut self) -> Option<()> {
        while self.at < self.text.len() {
            self.line_start = self.at;
            self.at = self.scan().after_spaces(self.at);
            match self.byte(self.at) {
                b'/'.. => {}
                b'\n' | b'\r' | b'#' => {
                    self.passed_comment |= self.byte(self.at) == b'#';
                    self.at = self.scan().line_feed(self.at) + 1;
                    continue;
                }
                b'\t' => return None,
                _ if self.at == self.line_start && self.scan().is_marker(self.at) => return None,
                _ => {}
            }
            self.indent = (self.at - self.line_start) as isize;
            return Some(());
        }
        self.indent = END;
        Some(())
    }

    /// Past the rest of a line that may hold only a comment.
    #[inline(always)]
    fn end_line(&mut self) -> Option<()> {
        self.passed_comment = false;
        if self.byte(self.at) != b'\n' {
            let next = self.scan().after_spaces(self.at);
            match self.byte(next) {
                b'\n' | b'\r' => {}
                b'#' if self.byte(next - 1) == b' ' => self.passed_comment = true,
                _ => return None,
            }
            self.at = self.scan().line_feed(next);
        }
        self.at += 1;
        Some(())
    }

    #[inline(always)]
    fn at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && is_blank(self.byte(self.at + 1))
    }

    #[inline(always)]
    fn at_line_end(&self) -> bool {
        matches!(self.byte(self.at), b'\n' | b'\r' | b'#')
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < limits::NESTING).then_some(())
    }

    /// Near the limit, the library decides.
    fn has_room(&self) -> Option<()> {
        (self.tree.size() < limits::NODES_PER_DOCUMENT - limits::NESTING * 4 - library::FREE_EXPANSION).then_some(())
    }

    /// Any node that starts at `at`. Like every block reader here, it ends on the next line's token.
    #[inline(always)]
    fn node(&mut self, parent: isize) -> Option<()> {
        let column = (self.at - self.line_start) as isize;
        if self.at_dash() {
            self.list(column)
        } else if let Some(key) = self.key() {
            self.map(column, key)
        } else if parent == END || (self.indent == column && matches!(self.byte(self.at), b'|' | b'>')) {
            None
        } else {
            self.value(parent)
        }
    }

    fn list(&mut self, column: isize) -> Option<()> {
        self.descend()?;
        let list = self.tree.open_block(Shape::BlockList);
        loop {
            self.has_room()?;
            self.at = self.scan().after_gap(self.at + 1);
            match self.byte(self.at) {
                b'\n' | b'\r' | b'#' => self.value_below(column, false)?,
                b'&' | b'*' => self.anchored(column, false)?,
                _ => self.node(column)?,
            }
            if self.indent != column || !self.at_dash() {
                break;
            }
        }
        self.close(list, column)
    }

    fn map(&mut self, column: isize, mut key: (Shape, usize)) -> Option<()> {
        self.descend()?;
        let map = self.tree.open_block(Shape::BlockMap);
        loop {
            self.has_room()?;
            let (shape, colon) = key;
            self.tree.key(shape, self.at..colon, self.text);
            self.at = self.scan().after_gap(colon + 1);
            match self.byte(self.at) {
                b'\n' | b'\r' | b'#' => self.value_below(column, true)?,
                b'&' | b'*' => self.anchored(column, true)?,
                _ => self.value(column)?,
            }
            if self.indent != column {
                break;
            }
            key = self.key()?;
        }
        self.close(map, column)
    }

    #[inline(always)]
    fn close(&mut self, collection: usize, column: isize) -> Option<()> {
        self.tree.close(collection, None);
        self.depth -= 1;
        (self.indent <= column).then_some(())
    }

    #[inline(always)]
    fn value_below(&mut self, column: isize, under_key: bool) -> Option<()> {
        self.end_line()?;
        self.next_line()?;
        if self.indent > column {
            self.node(column)
        } else if under_key && self.indent == column && self.at_dash() {
            self.list(column)
        } else {
            self.tree.empty();
            Some(())
        }
    }

    /// An alias, or a value with an anchor, after a key or a dash.
    #[inline(never)]
    fn anchored(&mut self, column: isize, under_key: bool) -> Option<()> {
        let start = self.at;
        let length = self.text.bytes().skip(start + 1).take_while(|byte| library::is_in_anchor_name(*byte)).count();
        self.at += 1 + length;
        let name = self.text.get(start + 1..self.at).filter(|_| length > 0 && is_blank(self.byte(self.at)))?;
        if self.byte(start) == b'*' {
            self.alias(name, start..self.at)?;
            self.end_line()?;
            return self.next_line();
        }
        (self.anchors.len() < MOST_ANCHORS).then(|| self.anchors.push((name, self.tree.size())))?;
        self.at = self.scan().after_spaces(self.at);
        if self.at_line_end() { self.value_below(column, under_key) } else { self.value(column) }
    }

    /// Takes only what is sure to be within the limits: small values that hold no alias themselves.
    fn alias(&mut self, name: &str, range: Range<usize>) -> Option<()> {
        let (_, target) = *self.anchors.iter().rfind(|(anchor, _)| *anchor == name)?;
        let cell = self.tree.cell(target);
        let (size, is_open) = (1 + cell.descendants() as usize, cell.end == 0);
        self.aliased += size + cell.range().len() / library::BYTES_PER_NODE;
        let is_simple = !is_open
            && self.aliased <= library::FREE_EXPANSION
            && self.depth + size < limits::NESTING
            && (target..target + size).all(|index| self.tree.cell(index).shape() != Shape::Alias);
        is_simple.then(|| self.tree.alias(target, range, false))
    }
}
