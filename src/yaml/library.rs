//! The complete reader: granit-parser's events, held to kubectl's dialect and to the limits.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};
use rustc_hash::FxHashMap;

use super::cell::Shape;
use super::dialect::{check_escapes, repair, tagged, unmask};
use super::tree::{Builder, is_in_anchor_name};
use super::typing::{self, Scalar};
use super::{Refusal, unescape};
use crate::limits;

/// Each reads the document again.
const MOST_REPAIRS: usize = 16;
/// A scalar weighs one more node for each such run of bytes when it is aliased.
pub(super) const BYTES_PER_NODE: usize = 64;
/// The weight that aliases may add to any document, however small.
pub(super) const FREE_EXPANSION: usize = 1000;

/// Reads the first document in `range`, and returns where it ended.
pub(super) fn read(text: &str, range: Range<usize>, tree: &mut Builder) -> Result<usize, Refusal> {
    let mut input = Cow::Borrowed(&text[range.clone()]);
    let mut repairs = 0;
    loop {
        tree.restart(range.start);
        let mut reader = Reader {
            text,
            base: range.start,
            tree,
            open: Vec::new(),
            anchors: FxHashMap::default(),
            own: 0,
            expanded: 0,
            repaired: repairs > 0,
        };
        let error = match reader.document(&input) {
            Ok(end) => return Ok(end),
            Err(Stop::Refused(refusal)) => return Err(refusal),
            Err(Stop::Syntax(error)) => error,
        };
        let offset = error.marker().byte_offset().unwrap_or_default();
        repairs += 1;
        match repair(&input, error.kind(), offset).filter(|_| repairs <= MOST_REPAIRS) {
            Some(repaired) => input = Cow::Owned(repaired),
            None => return Err(Refusal::new(range.start + offset, error.info())),
        }
    }
}

enum Stop {
    Syntax(ScanError),
    Refused(Refusal),
}

fn refuse<T>(offset: usize, message: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Refused(Refusal::new(offset, message)))
}

struct Open {
    cell: usize,
    is_map: bool,
    in_flow: bool,
    has_brackets: bool,
    anchor: usize,
    children: usize,
    last_child: usize,
    weight_before: usize,
    height: usize,
}

#[derive(Clone, Copy)]
struct Anchored {
    cell: usize,
    weight: usize,
    height: usize,
}

struct Reader<'a> {
    text: &'a str,
    base: usize,
    tree: &'a mut Builder,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Anchored>,
    /// The weight of the nodes as written, and with aliases expanded.
    own: usize,
    expanded: usize,
    repaired: bool,
}

impl Reader<'_> {
    fn document(&mut self, input: &str) -> Result<usize, Stop> {
        let options = granit_parser::options! {
            emit_comments: false,
            emit_anchor_events: true,
            disallow_directives: true,
            bom_inside_document_as_content: true,
            block_scalar_indent_at_least_one: true,
        };
        for event in Parser::new_from_str_with_options(input, options) {
            let (event, span) = event.map_err(|error| match error.kind() {
                ErrorKind::RecursionLimitExceeded => {
                    Stop::Refused(too_deep(self.base + error.marker().byte_offset().unwrap_or_default()))
                }
                _ => Stop::Syntax(error),
            })?;
            let range = span.byte_range().unwrap_or_default();
            let range = self.base + range.start..self.base + range.end;
            match event {
                Event::DocumentEnd { .. } => return Ok(range.start),
                Event::Anchor { name, .. } if !name.bytes().all(is_in_anchor_name) => {
                    return refuse(range.start, "kubectl allows only letters, digits, `-` and `_` in an anchor's name");
                }
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, range)?,
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    self.scalar(value, style, anchor_id, tag.as_deref(), range)?
                }
                Event::SequenceStart { style, anchor_id, .. } => self.open(false, style, anchor_id, range)?,
                Event::MappingStart { style, anchor_id, .. } => self.open(true, style, anchor_id, range)?,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(range)?,
                _ => {}
            }
        }
        Ok(self.base + input.len())
    }

    fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.is_map && parent.children % 2 == 0)
    }

    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.in_flow)
    }

    /// Outside brackets, kubectl takes no tab before a line's first token or after a list's dash.
    fn check_gap(&self, next_token: usize) -> Result<(), Stop> {
        let start = self.tree.last_end;
        let gap = self.text.get(start..next_token).unwrap_or_default();
        let follows_block =
            self.tree.size().checked_sub(1).is_some_and(|last| self.tree.cell(last).shape() == Shape::Block);
        if self.in_flow() || follows_block || !gap.contains('\t') {
            return Ok(());
        }
        let mut offset = start;
        for (index, line) in gap.split_inclusive('\n').enumerate() {
            let token = line.trim_start_matches([' ', '-']);
            if token.starts_with('\t') && (index > 0 || start == self.base) {
                return refuse(offset + line.len() - token.len(), "a tab cannot indent; use spaces");
            }
            offset += line.len();
        }
        Ok(())
    }

    fn scalar(
        &mut self,
        value: Cow<'_, str>,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<&Tag>,
        mut range: Range<usize>,
    ) -> Result<(), Stop> {
        let is_key = self.expects_key();
        let written = self.text.get(range.clone()).unwrap_or_default();
        let mut shape = match style {
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Shape::Block,
            ScalarStyle::SingleQuoted { .. } => Shape::SingleQuoted,
            ScalarStyle::DoubleQuoted { .. } => Shape::DoubleQuoted,
            _ if written.is_empty() => Shape::Empty,
            _ if is_key && written == "<<" => Shape::Merge,
            _ if written.contains(['\n', '\r']) => Shape::Wrapped,
            _ => Shape::Plain,
        };
        match shape {
            Shape::Block if written.starts_with('\t') && !self.states_its_indent(range.clone()) => {
                return refuse(range.start, "kubectl takes no tab at the start of a block's first line");
            }
            Shape::Block => range = self.block_range(range),
            Shape::Empty => range = self.tree.last_end..self.tree.last_end,
            Shape::DoubleQuoted => check_escapes(written, range.start).map_err(Stop::Refused)?,
            Shape::Plain | Shape::Wrapped if self.in_flow() && (written.starts_with(':') || written.contains('?')) => {
                return refuse(range.start, "inside brackets, kubectl takes no `?` or leading `:` without quotes");
            }
            Shape::Plain if tag.is_none() && !is_key && typing::is_non_finite(written.as_bytes()) => {
                return refuse(range.start, format!("`{written}` is a number that JSON cannot hold; quote it"));
            }
            _ => {}
        }
        if is_key
            && tag.is_none()
            && (shape == Shape::Empty || (shape == Shape::Plain && typing::is_null(written.as_bytes())))
        {
            return refuse(range.start, "a key cannot be null; quote it");
        }
        self.check_gap(range.start)?;

        let value = match shape {
            Shape::DoubleQuoted if self.repaired => {
                unescape::flow(written.get(1..written.len() - 1).unwrap_or_default(), b'\\')
            }
            Shape::Empty => Cow::Borrowed(""),
            _ if self.repaired => unmask(&value, written).into(),
            _ => value,
        };
        let decoded = match tag {
            Some(tag) => {
                shape = Shape::Tagged;
                Some(tagged(tag, &value).or_else(|message| refuse(range.start, message))?)
            }
            None if matches!(shape, Shape::Empty | Shape::Plain | Shape::Merge) => None,
            None if shape != Shape::Block && written.get(1..written.len() - 1) == Some(&value) => None,
            None => Some(Scalar::Text(Cow::Owned(value.into_owned()))),
        };
        let weight = 1 + range.len() / BYTES_PER_NODE;
        if is_key {
            self.tree.key(shape, range.clone(), written.bytes().next().unwrap_or_default())
        } else {
            self.tree.scalar(shape, range.clone())
        }
        if let Some(decoded) = decoded {
            self.tree.remember(decoded);
        }
        self.own += weight;
        self.expanded += weight;
        self.completed(anchor, Anchored { cell: self.tree.size() - 1, weight, height: 0 }, range.start)
    }

    fn states_its_indent(&self, content: Range<usize>) -> bool {
        self.text
            .bytes()
            .skip(self.block_range(content).start)
            .take(3)
            .take_while(|byte| !byte.is_ascii_whitespace())
            .any(|byte| byte.is_ascii_digit())
    }

    /// From the `|` or `>`, which the library's span leaves out, to the last content.
    fn block_range(&self, content: Range<usize>) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let mut start = self.tree.last_end;
        while start < content.start && !matches!(bytes[start], b'|' | b'>') {
            let ends: &[u8] = match bytes[start] {
                b'#' => b"\r\n",
                b'!' | b'&' => b" \t\r\n",
                _ => &[],
            };
            start += bytes[start..]
                .iter()
                .position(|byte| ends.is_empty() || ends.contains(byte))
                .map_or(1, |length| length.max(1));
        }
        let length = self.text.get(start..content.end).unwrap_or_default().trim_end_matches([' ', '\r', '\n']).len();
        start..start + length
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>) -> Result<(), Stop> {
        let Some(target) = self.anchors.get(&anchor).copied() else {
            return refuse(range.start, "this alias is inside the value that it refers to");
        };
        if self.expects_key() && self.tree.cell(target.cell).is_collection() {
            return refuse(range.start, "a key cannot be a map or a list");
        }
        if self.open.len() + target.height > limits::NESTING {
            return Err(Stop::Refused(too_deep(range.start)));
        }
        self.own += 1;
        self.expanded += target.weight;
        if self.expanded > FREE_EXPANSION + self.own * limits::ALIAS_EXPANSION {
            return refuse(
                range.start,
                format!("aliases expand this document past the limit of {} times its size", limits::ALIAS_EXPANSION),
            );
        }
        self.tree.alias(target.cell, range.clone(), self.expects_key());
        self.completed(0, Anchored { cell: self.tree.size() - 1, ..target }, range.start)
    }

    fn open(&mut self, is_map: bool, style: StructureStyle, anchor: usize, range: Range<usize>) -> Result<(), Stop> {
        if self.expects_key() {
            return refuse(range.start, "a key cannot be a map or a list; is this a template that was not rendered?");
        }
        if self.open.len() >= limits::NESTING {
            return Err(Stop::Refused(too_deep(range.start)));
        }
        let has_brackets = style == StructureStyle::Flow
            && matches!(self.text.get(range.clone()).and_then(|token| token.bytes().next()), Some(b'[' | b'{'));
        let cell = if has_brackets {
            self.check_gap(range.start)?;
            self.tree.open_flow(if is_map { Shape::FlowMap } else { Shape::FlowList }, range.start)
        } else {
            self.tree.open_block(if is_map { Shape::BlockMap } else { Shape::BlockList })
        };
        let in_flow = style == StructureStyle::Flow;
        self.open.push(Open {
            cell,
            is_map,
            in_flow,
            has_brackets,
            anchor,
            children: 0,
            last_child: cell,
            weight_before: self.expanded,
            height: 1,
        });
        self.own += 1;
        self.expanded += 1;
        Ok(())
    }

    fn close(&mut self, range: Range<usize>) -> Result<(), Stop> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        if open.has_brackets {
            self.tree.close_flow(open.cell, range.start)
        } else {
            self.tree.close_block(open.cell)
        }
        let node = Anchored { cell: open.cell, weight: self.expanded - open.weight_before, height: open.height };
        self.completed(open.anchor, node, self.tree.cell(open.cell).start())
    }

    fn completed(&mut self, anchor: usize, node: Anchored, offset: usize) -> Result<(), Stop> {
        if self.expanded > limits::NODES_PER_DOCUMENT {
            return Err(Stop::Refused(too_large(offset)));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, node);
        }
        let Some(parent) = self.open.last_mut() else { return Ok(()) };
        let merges =
            parent.is_map && parent.children % 2 == 1 && self.tree.cell(parent.last_child).shape() == Shape::Merge;
        parent.children += 1;
        parent.last_child = node.cell;
        parent.height = parent.height.max(node.height + 1);
        if merges && !self.can_merge(node.cell) {
            return refuse(offset, "`<<` takes a map or a list of maps");
        }
        Ok(())
    }

    fn can_merge(&self, index: usize) -> bool {
        let is_map = |index: usize| {
            let cell = self.tree.cell(index);
            let cell = if cell.shape() == Shape::Alias { self.tree.cell(cell.alias_target() as usize) } else { cell };
            cell.shape().is_map()
        };
        if !self.tree.cell(index).shape().is_list() {
            return is_map(index);
        }
        let within = |item: usize| {
            Some(item).filter(|item| *item < self.tree.size() && !self.tree.cell(*item).is(Shape::Bracket))
        };
        std::iter::successors(within(index + 1), |item| within(item + 1 + self.tree.cell(*item).descendants() as usize))
            .all(is_map)
    }
}

pub(super) fn too_deep(offset: usize) -> Refusal {
    Refusal::new(offset, format!("nesting is past the limit of {} levels", limits::NESTING))
}

pub(super) fn too_large(offset: usize) -> Refusal {
    Refusal::new(offset, format!("this document is past the limit of {} values", limits::NODES_PER_DOCUMENT))
}
