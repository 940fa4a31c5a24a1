//! A quick reader for ordinary YAML. This file has its lines, block collections and anchors.
//!
//! It returns `None` for anything unusual and for every error, and the full parser takes over. So it
//! words no message, and needs only to agree with the full parser on what it accepts (`equivalence`).

mod scan;
mod values;

use std::ops::Range;

use self::scan::{Place, Scanner, is_blank};
use self::values::Key;
use super::cell::Shape;
use super::full_parser;
use super::tree::{Builder, is_in_anchor_name};
use crate::limits;

/// The indentation of the line after the last.
const END: isize = -1;
const MAX_ANCHORS: usize = 64;
/// Near the limit, the full parser decides.
const MAX_NODES: usize = limits::NODES_PER_DOCUMENT - limits::NESTING * 4 - full_parser::FREE_EXPANSION;

struct Reader<'a> {
    scan: Scanner<'a>,
    tree: Builder,
    here: Place,
    line_start: usize,
    /// Of the line whose first token is `here`, after `next_line`.
    indent: isize,
    depth: usize,
    /// Names and their cells, in the order written.
    anchors: Vec<(&'a str, usize)>,
    /// The weight that aliases have added.
    aliased: usize,
}

pub(super) fn read(text: &str, range: Range<usize>, tree: &mut Builder) -> Option<()> {
    // The scanner would take this for half of a CRLF.
    if text[..range.end].ends_with('\r') {
        return None;
    }
    tree.restart(range.start);
    tree.comments_end = range.start;
    let scan = Scanner::new(&text[..range.end]);
    let mut reader = Reader {
        here: scan.place(range.start),
        scan,
        tree: std::mem::take(tree),
        line_start: range.start,
        indent: END,
        depth: 0,
        anchors: Vec::new(),
        aliased: 0,
    };
    let outcome = reader.document();
    *tree = reader.tree;
    outcome
}

impl Reader<'_> {
    fn document(&mut self) -> Option<()> {
        self.line_from(self.here.at)?;
        if self.indent != END {
            self.node(END)?;
        }
        (self.indent == END).then_some(())
    }

    /// From the start of a line to the next token, over blank lines and comments.
    #[inline(always)]
    fn line_from(&mut self, start: usize) -> Option<()> {
        self.line_start = start;
        self.here = self.scan.after_spaces(start);
        self.indent = (self.here.at - start) as isize;
        if self.here.byte > b'.' { Some(()) } else { self.settle_on_token() }
    }

    fn settle_on_token(&mut self) -> Option<()> {
        while matches!(self.here.byte, b'\n' | b'\r' | b'#') {
            if self.here.at >= self.scan.text.len() {
                self.indent = END;
                return Some(());
            }
            self.line_start = self.line_end()? + 1;
            self.here = self.scan.after_spaces(self.line_start);
        }
        self.indent = (self.here.at - self.line_start) as isize;
        (self.here.byte != b'\t' && !(self.indent == 0 && self.scan.is_marker(self.here.at))).then_some(())
    }

    /// The line feed, if only blanks and a comment come before it.
    fn line_end(&mut self) -> Option<usize> {
        let rest = self.scan.after_spaces(self.here.at);
        match rest.byte {
            b'\n' | b'\r' => {}
            b'#' if rest.at == self.line_start || self.scan.byte(rest.at - 1) == b' ' => {
                self.tree.comments_end = rest.at + 1
            }
            _ => return None,
        }
        self.scan.line_feed(rest.at)
    }

    #[inline(always)]
    fn next_line(&mut self) -> Option<()> {
        let line_feed = if self.here.byte == b'\n' { self.here.at } else { self.line_end()? };
        self.line_from(line_feed + 1)
    }

    #[inline(always)]
    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < limits::NESTING).then_some(())
    }

    #[inline(always)]
    fn has_room(&self) -> Option<()> {
        (self.tree.size() < MAX_NODES).then_some(())
    }

    /// Any node that starts here. Like every block reader, it ends on the next line's token.
    #[inline(always)]
    fn node(&mut self, parent: isize) -> Option<()> {
        let column = (self.here.at - self.line_start) as isize;
        if self.here.is_dash() {
            self.list(column)
        } else if let Some(key) = self.key() {
            self.map(column, key)
        } else if parent == END {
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
            self.here = self.scan.after_gap(self.here.at + 1);
            match self.here.byte {
                b'\n' | b'\r' | b'#' => self.value_below(column, false)?,
                b'&' | b'*' => self.anchored(column, false)?,
                _ => self.node(column)?,
            }
            if self.indent != column || !self.here.is_dash() {
                return self.close(list, column);
            }
        }
    }

    fn map(&mut self, column: isize, mut key: Key) -> Option<()> {
        self.descend()?;
        let map = self.tree.open_block(Shape::BlockMap);
        loop {
            self.has_room()?;
            self.tree.key(key.shape, self.here.at..key.end as usize, self.here.byte);
            self.here = self.scan.after_gap(key.end as usize + 1);
            match self.here.byte {
                b'/'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => self.plain(column)?,
                b'\n' | b'\r' | b'#' => self.value_below(column, true)?,
                b'&' | b'*' => self.anchored(column, true)?,
                _ => self.value(column)?,
            }
            if self.indent != column {
                return self.close(map, column);
            }
            key = self.key()?;
        }
    }

    #[inline(always)]
    fn close(&mut self, collection: usize, column: isize) -> Option<()> {
        self.tree.close_block(collection);
        self.depth -= 1;
        (self.indent <= column).then_some(())
    }

    #[inline(always)]
    fn value_below(&mut self, column: isize, under_key: bool) -> Option<()> {
        self.next_line()?;
        if self.indent > column {
            self.node(column)
        } else if under_key && self.indent == column && self.here.is_dash() {
            self.list(column)
        } else {
            self.tree.empty();
            Some(())
        }
    }

    /// An alias, or a value with an anchor, after a key or a dash.
    #[inline(never)]
    fn anchored(&mut self, column: isize, under_key: bool) -> Option<()> {
        let (mark, text) = (self.here, self.scan.text);
        let length = text.get(mark.at + 1..)?.bytes().take_while(|byte| is_in_anchor_name(*byte)).count();
        let end = mark.at + 1 + length;
        let name = text.get(mark.at + 1..end).filter(|_| length > 0 && is_blank(self.scan.byte(end)))?;
        self.here = self.scan.after_spaces(end);
        if mark.byte == b'*' {
            self.alias(name, mark.at..end)?;
            return self.next_line();
        }
        (self.anchors.len() < MAX_ANCHORS).then(|| self.anchors.push((name, self.tree.size())))?;
        match self.here.byte {
            b'\n' | b'\r' | b'#' => self.value_below(column, under_key),
            _ => self.value(column),
        }
    }

    /// Takes only what is sure to be within the limits: small values that hold no alias themselves.
    fn alias(&mut self, name: &str, range: Range<usize>) -> Option<()> {
        let (_, target) = *self.anchors.iter().rfind(|(anchor, _)| *anchor == name)?;
        let cell = self.tree.cell(target);
        let size = 1 + cell.descendants() as usize;
        let is_open = cell.is_collection() && size == 1;
        let is_merged = self.tree.cell(self.tree.size() - 1).shape() == Shape::Merge;
        self.aliased += size + self.tree.span(target, self.scan.text).len() / full_parser::BYTES_PER_NODE;
        let is_simple = !is_open
            && (!is_merged || cell.shape().is_map())
            && self.aliased <= full_parser::FREE_EXPANSION
            && self.depth + size < limits::NESTING
            && (target..target + size).all(|index| self.tree.cell(index).shape() != Shape::Alias);
        is_simple.then(|| self.tree.alias(target, range, false))
    }
}
