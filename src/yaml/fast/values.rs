//! The quick reader's keys, scalars and flow collections.

use std::ops::Range;

use super::Reader;
use crate::yaml::cell::Shape;
use crate::yaml::typing::{self, Scalar};
use crate::yaml::unescape;

/// The full parser refuses keys beyond 1,024 characters.
const LONGEST_KEY: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub shape: Shape,
    /// Where its colon is.
    pub end: u32,
}

impl Reader<'_> {
    fn written(&self, range: Range<usize>) -> &[u8] {
        self.scan.text.as_bytes().get(range).unwrap_or_default()
    }

    /// The key that starts here, if one does.
    #[inline(always)]
    pub(super) fn key(&self) -> Option<Key> {
        match self.scan.colon_after_word(self.here.at) {
            Some(colon) => Some(Key { shape: Shape::Plain, end: colon as u32 }),
            None => self.any_key(),
        }
    }

    #[inline(never)]
    fn any_key(&self) -> Option<Key> {
        let start = self.here.at;
        let (shape, end) = match self.here.starts_plain() {
            true if self.written(start..start + 5) == b"<<: *" => (Shape::Merge, start + 2),
            true => (Shape::Plain, self.scan.plain_stop(start).at),
            false => self.quoted()?,
        };
        let is_key = self.scan.place(end).is_colon() && (shape == Shape::Merge || self.is_ordinary_key(start..end));
        is_key.then_some(Key { shape, end: end as u32 })
    }

    fn is_ordinary_key(&self, range: Range<usize>) -> bool {
        let key = self.written(range);
        key.len() < LONGEST_KEY
            && !matches!(key, [] | [.., b' '] | b"<<")
            && !key.contains(&b'\n')
            && !typing::is_null(key)
            && !typing::is_non_finite(key)
    }

    /// A scalar or flow collection inside a collection at column `parent`.
    #[inline(never)]
    pub(super) fn value(&mut self, parent: isize) -> Option<()> {
        if self.here.starts_plain() {
            self.plain(parent)?;
            let written = self.written(self.tree.cell(self.tree.size() - 1).scalar_range());
            return (!typing::is_non_finite(written)).then_some(());
        }
        match self.here.byte {
            b'|' | b'>' => self.block_scalar(parent),
            _ => self.flow_node(parent, false).and_then(|()| self.next_line()),
        }
    }

    #[inline(always)]
    pub(super) fn plain(&mut self, parent: isize) -> Option<()> {
        let (start, mut shape) = (self.here.at, Shape::Plain);
        loop {
            self.here = self.scan.plain_stop(self.here.at);
            let end = self.scan.trimmed_end(self.here.at)?;
            self.next_line()?;
            if self.indent <= parent {
                self.tree.scalar(shape, start..end);
                return Some(());
            }
            if self.tree.comments_end > start {
                return None;
            }
            shape = Shape::Wrapped;
        }
    }

    /// The shape and end of the quoted scalar that starts here.
    fn quoted(&self) -> Option<(Shape, usize)> {
        let (scan, quote) = (&self.scan, self.here.byte);
        let (shape, escape) = match quote {
            b'"' => (Shape::DoubleQuoted, b'\\'),
            b'\'' => (Shape::SingleQuoted, quote),
            _ => return None,
        };
        let mut at = self.here.at + 1;
        loop {
            let stop = scan.quoted_stop(at, quote, escape)?;
            at = stop.at + 1;
            match (stop.byte, stop.next) {
                (b'\n', _) if at >= scan.text.len() || scan.is_marker(at) || scan.after_spaces(at).byte == b'\t' => {
                    return None;
                }
                (b'\n', _) | (b'\\', b'\n' | b'\r') => {}
                (b'\\', _) => at += unescape::escape_sequence(scan.text.get(at..)?)?.1,
                (b'\'', b'\'') => at += 1,
                _ => return Some((shape, at)),
            }
        }
    }

    fn block_scalar(&mut self, parent: isize) -> Option<()> {
        let start = self.here.at;
        let (length, step) = unescape::block_header([self.here.next, self.scan.byte(start + 2)]);
        let stated = step.map(|step| parent.unsigned_abs() + usize::from(step));
        self.here = self.scan.place(start + length);
        let (mut at, mut end, mut indent, mut longest_blank) = (self.line_end()? + 1, None, stated, 0);
        let scan = &self.scan;
        while at < scan.text.len() {
            // Neither search waits for the other.
            let content = scan.after_spaces(at);
            let (spaces, line_feed) = (content.at - at, scan.line_feed(at)?);
            match content.byte {
                b'\n' | b'\r' if content.at >= scan.text.len() => return None,
                b'\n' | b'\r' => longest_blank = longest_blank.max(spaces),
                _ if indent.is_some_and(|indent| spaces >= indent) => end = Some(line_feed),
                b'\t' => return None,
                _ if indent.is_some() || spaces as isize <= parent => break,
                _ if longest_blank > spaces => return None,
                _ => (indent, end) = (Some(spaces), Some(line_feed)),
            }
            at = line_feed + 1;
        }
        let end = scan.trimmed_end(end?)?;
        self.tree.scalar(Shape::Block, start..end);
        // A node does not know its parent's column, so it could not work this value out later.
        if stated.is_some() {
            self.tree.remember(Scalar::Text(unescape::block(&scan.text[start..], end - start, stated).into()));
        }
        self.line_from(at)
    }

    /// A quoted scalar, or anything within brackets.
    fn flow_node(&mut self, parent: isize, is_key: bool) -> Option<()> {
        let start = self.here.at;
        let (shape, end) = match self.here.byte {
            b'[' if !is_key => return self.flow_collection(parent, Shape::FlowList, b']'),
            b'{' if !is_key => return self.flow_collection(parent, Shape::FlowMap, b'}'),
            b'"' | b'\'' => self.quoted()?,
            _ => (Shape::Plain, self.flow_plain_end()?),
        };
        match is_key {
            true if !self.is_ordinary_key(start..end) => return None,
            true => self.tree.key(shape, start..end, self.here.byte),
            false => self.tree.scalar(shape, start..end),
        }
        self.here = self.scan.place(end);
        Some(())
    }

    fn flow_plain_end(&self) -> Option<usize> {
        let mut place = Some(self.here).filter(|here| here.starts_plain() && here.byte != b':')?;
        loop {
            let length = match (place.byte, place.next) {
                (b',' | b']' | b'}' | b'\n' | b'\r', _) | (b':', b' ' | b'\n' | b'\r') => break,
                (b'[' | b'{' | b'?' | b'#', _) | (b':' | b'-', b',' | b'[' | b']' | b'{' | b'}') => return None,
                (b' '..=b'~', _) => 1,
                _ => self.scan.ordinary_character(place.at)?,
            };
            place = self.scan.place(place.at + length);
        }
        self.scan.trimmed_end(place.at).filter(|end| !typing::is_non_finite(self.written(self.here.at..*end)))
    }

    /// To the next token within brackets. On a later line, it must be indented.
    fn flow_gap(&mut self, from: usize, parent: isize) -> Option<()> {
        self.here = self.scan.after_gap(from);
        match self.here.byte {
            b'\n' | b'\r' | b'#' => self.next_line().filter(|()| self.indent > parent),
            _ => Some(()),
        }
    }

    fn flow_collection(&mut self, parent: isize, shape: Shape, closer: u8) -> Option<()> {
        self.descend()?;
        let collection = self.tree.open_flow(shape, self.here.at);
        self.flow_gap(self.here.at + 1, parent)?;
        while self.here.byte != closer {
            self.has_room()?;
            if shape == Shape::FlowMap {
                self.flow_node(parent, true).filter(|()| self.here.byte == b':')?;
                self.flow_gap(self.here.at + 1, parent)?;
            }
            self.flow_node(parent, false)?;
            self.flow_gap(self.here.at, parent)?;
            match self.here.byte {
                b',' => self.flow_gap(self.here.at + 1, parent)?,
                other if other == closer => {}
                _ => return None,
            }
        }
        self.tree.close_flow(collection, self.here.at);
        self.here = self.scan.place(self.here.at + 1);
        self.depth -= 1;
        Some(())
    }
}
