//! A node's value as a string, a number or a boolean. It is decoded only when it is read.

use std::borrow::Cow;

use super::Node;
use crate::yaml::cell::Shape;
use crate::yaml::typing::{self, Scalar};
use crate::yaml::unescape;

impl<'a> Node<'a> {
    #[inline(always)]
    pub fn is_text(self) -> bool {
        match self.shape() {
            Shape::Plain if typing::is_plainly_text(self.bytes()) => true,
            Shape::Wrapped | Shape::SingleQuoted | Shape::DoubleQuoted | Shape::Block => true,
            _ => matches!(self.scalar(), Some(Scalar::Text(_))),
        }
    }

    /// `None` for a collection.
    pub fn scalar(self) -> Option<Scalar<'a>> {
        match self.shape() {
            Shape::Absent | Shape::Empty => Some(Scalar::Null),
            Shape::Plain | Shape::Merge => {
                Some(typing::resolve(&self.tree.file.text[self.resolved().1.scalar_range()]))
            }
            Shape::BlockMap | Shape::FlowMap | Shape::BlockList | Shape::FlowList | Shape::Bracket => None,
            _ => Some(self.decoded()),
        }
    }

    pub(super) fn decoded(self) -> Scalar<'a> {
        let (index, cell) = self.resolved();
        if let Ok(found) = self.tree.decoded.binary_search_by_key(&index, |(cell, _)| *cell) {
            return self.tree.decoded[found].1.borrowed();
        }
        let text = &self.tree.file.text;
        let inside_quotes = || &text[cell.start() + 1..cell.scalar_range().end - 1];
        Scalar::Text(match cell.shape() {
            Shape::SingleQuoted => unescape::flow(inside_quotes(), b'\''),
            Shape::DoubleQuoted => unescape::flow(inside_quotes(), b'\\'),
            Shape::Block => {
                unescape::block(&text[cell.start()..self.tree.range.end], cell.scalar_range().len(), None).into()
            }
            _ => unescape::flow(&text[cell.scalar_range()], b'\n'),
        })
    }

    /// The commonest scalar, an unquoted string, without the cost of the others.
    #[inline(always)]
    fn plain_text(self) -> Option<&'a str> {
        let cell = (self.shape() == Shape::Plain).then(|| self.resolved().1)?;
        self.tree.file.text.get(cell.scalar_range()).filter(|text| typing::is_plainly_text(text.as_bytes()))
    }

    pub fn str(self) -> Option<Cow<'a, str>> {
        self.plain_text().map(Cow::Borrowed).or_else(|| match self.scalar()? {
            Scalar::Text(text) => Some(text),
            _ => None,
        })
    }

    /// A string that is not empty.
    pub fn non_empty_str(self) -> Option<Cow<'a, str>> {
        self.str().filter(|text| !text.is_empty())
    }

    /// Whether it is `""`, at no cost for any other string.
    #[inline]
    pub fn is_empty_text(self) -> bool {
        match self.shape() {
            Shape::SingleQuoted | Shape::DoubleQuoted => self.bytes().len() == 2,
            Shape::Block | Shape::Tagged => self.bytes().len() < 64 && self.is(""),
            _ => false,
        }
    }

    /// Any scalar as text; empty for null and for collections.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        if self.is_written() { self.written_text() } else { Cow::Borrowed("") }
    }

    fn written_text(self) -> Cow<'a, str> {
        self.plain_text().map(Cow::Borrowed).unwrap_or_else(|| match self.scalar() {
            Some(Scalar::Null) | None => Cow::Borrowed(""),
            Some(scalar) => scalar.into_text(),
        })
    }

    #[inline]
    pub fn is(self, text: &str) -> bool {
        match self.as_plain() {
            Some(own) => own == text.as_bytes() && self.is_text(),
            None => self.is_written() && self.str().is_some_and(|own| own == text),
        }
    }

    /// [`Self::scalar`], unless its style makes it a string, which may be long.
    #[inline]
    fn unquoted(self) -> Option<Scalar<'a>> {
        matches!(self.shape(), Shape::Plain | Shape::Tagged).then(|| self.scalar())?
    }

    pub fn int(self) -> Option<i64> {
        match self.unquoted()? {
            Scalar::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn bool(self) -> Option<bool> {
        match self.unquoted()? {
            Scalar::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    /// "a string", "a number": for messages.
    pub fn type_name(self) -> &'static str {
        match self.scalar() {
            Some(Scalar::Null) => "null",
            Some(Scalar::Bool(_)) => "a boolean",
            Some(Scalar::Int(_) | Scalar::Float(_)) => "a number",
            Some(Scalar::Text(_)) => "a string",
            None if self.is_map() => "a map",
            None => "a list",
        }
    }
}
