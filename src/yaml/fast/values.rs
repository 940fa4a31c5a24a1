//! The quick reader's keys, scalars and flow collections.

use std::ops::Range;

use super::Reader;
use super::scan::is_blank;
use crate::yaml::tree::Shape;
use crate::yaml::typing::{self, Scalar};
use crate::yaml::unescape;

/// The library refuses keys beyond 1,024 characters.
const LONGEST_KEY: usize = 1000;

impl Reader<'_> {
    /// The shape of the key at `at` and the place of its colon, if there is one.
    #[inline(always)]
    pub(super) fn key(&self) -> Option<(Shape, usize)> {
        let (shape, colon) = if self.scan().starts_plain(self.at) {
            (Shape::Plain, self.scan().plain_stop(self.at))
        } else {
            self.quoted().filter(|(_, end)| !self.text[self.at..*end].contains('\n'))?
        };
        let is_key = self.byte(colon) == b':' && is_blank(self.byte(colon + 1));
        (is_key && self.is_ordinary_key(self.at..colon)).then_some((shape, colon))
    }

    #[inline(always)]
    fn is_ordinary_key(&self, range: Range<usize>) -> bool {
        match self.scan().0.get(range).unwrap_or_default() {
            key if key.len() >= LONGEST_KEY => false,
            [] | [.., b' '] => false,
            key @ ([.., b'l'] | [..=b'N' | b'~', ..]) => {
                !matches!(key, b"<<") && !typing::is_null(key) && !typing::is_non_finite(key)
            }
            _ => true,
        }
    }

    /// A scalar or flow collection inside a collection at column `parent`.
    #[inline(always)]
    pub(super) fn value(&mut self, parent: isize) -> Option<()> {
        if self.scan().starts_plain(self.at) {
            return self.plain(parent);
        }
        match self.byte(self.at) {
            b'|' | b'>' => self.block_scalar(parent)?,
            _ => {
                self.flow_node(parent, false)?;
                self.end_line()?;
            }
        }
        self.next_line()
    }

    #[inline(always)]
    fn plain(&mut self, parent: isize) -> Option<()> {
        let (start, mut shape) = (self.at, Shape::Plain);
        loop {
            self.at = self.scan().plain_stop(self.at);
            let end = self.scan().trimmed_end(start, self.at);
            self.end_line()?;
            self.next_line()?;
            if self.indent <= parent {
                self.tree.scalar(shape, start..end);
                return (!typing::is_non_finite(self.scan().0.get(start..end)?)).then_some(());
            }
            if self.passed_comment {
                return None;
            }
            shape = Shape::Wrapped;
        }
    }

    /// The shape and end of the quoted scalar at `at`.
    fn quoted(&self) -> Option<(Shape, usize)> {
        let (scan, quote) = (self.scan(), self.byte(self.at));
        let (shape, escape) = match quote {
            b'"' => (Shape::DoubleQuoted, b'\\'),
            b'\'' => (Shape::SingleQuoted, quote),
            _ => return None,
        };
        let mut at = self.at + 1;
        loop {
            at = scan.quoted_stop(at, quote, escape);
            match *scan.0.get(at)? {
                b'\n' if scan.is_marker(at + 1) || scan.byte(scan.after_spaces(at + 1)) == b'\t' => return None,
                b'\n' => at += 1,
                b'\\' if matches!(scan.byte(at + 1), b'\n' | b'\r') => at += 1,
                b'\\' => at += 1 + unescape::escape_sequence(self.text.get(at + 1..)?)?.1,
                b'\'' if scan.byte(at + 1) == b'\'' => at += 2,
                _ => return Some((shape, at + 1)),
            }
        }
    }

    fn block_scalar(&mut self, parent: isize) -> Option<()> {
        let (scan, start) = (self.scan(), self.at);
        let (length, digit) = match [scan.byte(start + 1), scan.byte(start + 2)] {
            [digit @ b'1'..=b'9', b'-' | b'+'] | [b'-' | b'+', digit @ b'1'..=b'9'] => (3, Some(digit)),
            [digit @ b'1'..=b'9', _] => (2, Some(digit)),
            [b'-' | b'+', _] => (2, None),
            _ => (1, None),
        };
        let stated = digit.map(|digit| parent.unsigned_abs() + usize::from(digit - b'0'));
        self.at += length;
        self.end_line()?;
        let (mut at, mut end, mut indent, mut longest_blank) = (self.at, None, stated, 0);
        while at < scan.0.len() {
            // Neither search waits for the other.
            let (content, line_feed) = (scan.after_spaces(at), scan.line_feed(at));
            let spaces = content - at;
            let is_inside = indent.is_some_and(|indent| spaces >= indent);
            // The library and kubectl differ on blanks that end the text, and on some leading tabs.
            match *scan.0.get(content)? {
                b'\n' | b'\r' => longest_blank = longest_blank.max(spaces),
                _ if is_inside => end = Some(line_feed),
                b'\t' => return None,
                _ if indent.is_some() || spaces as isize <= parent => break,
                _ if longest_blank > spaces => return None,
                _ => (indent, end) = (Some(spaces), Some(line_feed)),
            }
            at = line_feed + 1;
        }
        self.at = at;
        let end = scan.trimmed_end(start, end?);
        self.tree.scalar(Shape::Block, start..end);
        // A node does not know its parent's column, so it could not work this value out later.
        if stated.is_some() {
            self.tree.remember(Scalar::Text(unescape::block(&self.text[start..], end - start, stated).into()));
        }
        Some(())
    }

    /// A quoted scalar, or anything within brackets.
    fn flow_node(&mut self, parent: isize, is_key: bool) -> Option<()> {
        let start = self.at;
        let (shape, end) = match self.byte(start) {
            b'[' if !is_key => return self.flow_collection(parent, Shape::FlowList, b']'),
            b'{' if !is_key => return self.flow_collection(parent, Shape::FlowMap, b'}'),
            b'"' | b'\'' => self.quoted()?,
            _ => (Shape::Plain, self.flow_plain_end()?),
        };
        match is_key {
            true if !self.is_ordinary_key(start..end) || self.text[start..end].contains('\n') => return None,
            true => self.tree.key(shape, start..end, self.text),
            false => self.tree.scalar(shape, start..end),
        }
        self.at = end;
        Some(())
    }

    fn flow_plain_end(&self) -> Option<usize> {
        let mut at = Some(self.at).filter(|at| self.scan().starts_plain(*at) && self.byte(*at) != b':')?;
        loop {
            match (self.byte(at), self.byte(at + 1)) {
                (b',' | b']' | b'}' | b'\n' | b'\r', _) | (b':', b' ' | b'\n' | b'\r') => break,
                (b'[' | b'{' | b'?' | b'#' | b'\t', _) | (b':' | b'-', b',' | b'[' | b']' | b'{' | b'}') => {
                    return None;
                }
                _ => at += 1,
            }
        }
        let end = self.scan().trimmed_end(self.at, at);
        (!typing::is_non_finite(self.scan().0.get(self.at..end)?)).then_some(end)
    }

    /// To the next token within brackets. On a later line, it must be indented.
    fn flow_gap(&mut self, from: usize, parent: isize) -> Option<()> {
        self.at = self.scan().after_gap(from);
        if self.at_line_end() {
            self.end_line()?;
            self.next_line()?;
            return (self.indent > parent).then_some(());
        }
        Some(())
    }

    fn flow_collection(&mut self, parent: isize, shape: Shape, closer: u8) -> Option<()> {
        self.descend()?;
        let collection = self.tree.open_flow(shape, self.at);
        self.flow_gap(self.at + 1, parent)?;
        while self.byte(self.at) != closer {
            self.has_room()?;
            if shape == Shape::FlowMap {
                self.flow_node(parent, true)?;
                if self.byte(self.at) != b':' {
                    return None;
                }
                self.flow_gap(self.at + 1, parent)?;
            }
            self.flow_node(parent, false)?;
            self.flow_gap(self.at, parent)?;
            match self.byte(self.at) {
                b',' => self.flow_gap(self.at + 1, parent)?,
                other if other == closer => {}
                _ => return None,
            }
        }
        self.at += 1;
        self.tree.close(collection, Some(self.at));
        self.depth -= 1;
        Some(())
    }
}
