//! Finds a document's tokens where kubectl does, and respells the text so that the full parser finds the same ones.
//!
//! The full parser reads YAML 1.2, and kubectl cuts tokens as `scannerc.go` of go-yaml 2 does. Every byte keeps its
//! offset, so the full parser's spans hold for the text as written. This file has the indicators and the gaps.

mod properties;
mod scalars;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Refusal, characters};
use crate::limits;

/// It means nothing to YAML, wherever it stands.
const MASK: u8 = b'x';
/// The indentation outside every block collection.
const ROOT: isize = -1;

pub(super) struct Respelled {
    /// The range, up to where its first document ends.
    pub text: String,
    /// How far each block scalar's lines are indented, by the offset of its `|` or `>`.
    pub block_indents: FxHashMap<usize, usize>,
    /// What kubectl refuses and the full parser may not. From there on, the text is as written.
    pub refusal: Option<Refusal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    /// None yet.
    Start,
    /// What a value may follow: a dash, a colon, a question mark, an anchor or a tag.
    Lead,
    BlockScalar,
    Other,
}

struct Speller<'a> {
    text: &'a str,
    base: usize,
    spelled: Vec<u8>,
    block_indents: FxHashMap<usize, usize>,
    at: usize,
    line_start: usize,
    /// The columns of the open block collections.
    indents: Vec<isize>,
    brackets: usize,
    /// Whether a key may start here. Outside brackets, that is also where a tab may not stand.
    allows_key: bool,
    /// The column of what a colon on this line would make a key.
    key: Option<isize>,
    /// Whether a `?` inside brackets has announced a key, which may then take several lines.
    has_stated_key: bool,
    last: Token,
    last_end: usize,
}

pub(super) fn respell(text: &str, range: Range<usize>) -> Respelled {
    let mut speller = Speller {
        text: &text[..range.end],
        base: range.start,
        spelled: text[range.clone()].into(),
        block_indents: FxHashMap::default(),
        at: range.start,
        line_start: range.start,
        indents: Vec::new(),
        brackets: 0,
        allows_key: true,
        key: None,
        has_stated_key: false,
        last: Token::Start,
        last_end: range.start,
    };
    let refusal = speller.document().err();
    if refusal.is_none() {
        speller.spelled.truncate(speller.at - range.start);
    }
    // Only whole characters are replaced, so it is still UTF-8.
    let text = String::from_utf8(speller.spelled).unwrap_or_default();
    Respelled { text, block_indents: speller.block_indents, refusal }
}

impl Speller<'_> {
    /// Past the end it is a line feed, which kubectl adds to a last line that has none.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    fn break_length(&self, at: usize) -> Option<usize> {
        characters::line_break(self.text.as_bytes().get(at..)?).map(|(_, length)| length)
    }

    fn ends_line(&self, at: usize) -> bool {
        at >= self.text.len() || self.break_length(at).is_some()
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\t') || self.ends_line(at)
    }

    fn is_at_marker(&self) -> bool {
        self.column() == 0
            && matches!(self.text.get(self.at..self.at + 3), Some("---" | "..."))
            && self.is_blank(self.at + 3)
    }

    fn column(&self) -> isize {
        (self.at - self.line_start) as isize
    }

    fn indent(&self) -> isize {
        self.indents.last().copied().unwrap_or(ROOT)
    }

    fn fill(&mut self, range: Range<usize>, byte: u8) {
        if let Some(bytes) = self.spelled.get_mut(range.start - self.base..range.end - self.base) {
            bytes.fill(byte);
        }
    }

    /// Writes `byte` over the next `length` bytes, and passes them.
    fn replace(&mut self, length: usize, byte: u8) {
        self.fill(self.at..self.at + length, byte);
        self.at += length;
    }

    fn pass_while(&mut self, test: impl Fn(&Self) -> bool) {
        while !self.is_at_end() && test(self) {
            self.at += 1;
        }
    }

    fn pass_line(&mut self) {
        self.pass_while(|speller| !speller.ends_line(speller.at));
    }

    /// Passes a line break, if one is here. Of whatever kind, the full parser sees a line feed.
    fn take_break(&mut self) -> bool {
        let Some(length) = self.break_length(self.at) else { return false };
        if self.text.get(self.at..self.at + length) == Some("\r\n") {
            self.at += length;
        } else {
            self.replace(length - 1, b' ');
            self.replace(1, b'\n');
        }
        (self.line_start, self.key) = (self.at, None);
        true
    }

    fn misplaced_tab(&self) -> Refusal {
        let rest = self.text.get(self.at..).unwrap_or_default().trim_start_matches([' ', '\t']);
        let is_alone = self.last_end <= self.line_start && self.ends_line(self.text.len() - rest.len());
        let message = if is_alone {
            "kubectl takes no tab on this blank line; remove it"
        } else {
            "a tab cannot indent; use spaces"
        };
        Refusal::new(self.at, message)
    }

    fn bare_question_mark(&self) -> Refusal {
        Refusal::new(self.at, "inside brackets, a value with `?` needs quotes")
    }

    /// To the next token, over blanks, comments and line breaks.
    fn gap(&mut self) -> Result<(), Refusal> {
        loop {
            match self.byte(self.at) {
                b'\t' if self.brackets == 0 && self.allows_key => return Err(self.misplaced_tab()),
                b' ' | b'\t' => self.replace(1, b' '),
                b'#' => self.comment(),
                _ if self.take_break() => self.allows_key |= self.brackets == 0,
                _ => return Ok(()),
            }
        }
    }

    /// The full parser wants a space before a comment. One that has it stays, since it may be what ends a scalar.
    fn comment(&mut self) {
        let start = self.at;
        self.pass_line();
        if start > self.line_start && !self.is_blank(start - 1) {
            self.fill(start..self.at, b' ');
        }
    }

    fn document(&mut self) -> Result<(), Refusal> {
        loop {
            self.gap()?;
            let is_left = self.brackets == 0 && self.indents.first().is_some_and(|root| self.column() < *root);
            if self.is_at_end() || is_left || (self.is_at_marker() && self.last != Token::Start) {
                return Ok(());
            }
            if self.last == Token::BlockScalar && self.column() > self.indent() {
                return Err(Refusal::new(self.at, "this line is indented less than the block of text above it"));
            }
            while self.brackets == 0 && self.indent() > self.column() {
                self.indents.pop();
                self.last = Token::Other;
            }
            if self.indents.len() > limits::NESTING {
                return Err(Refusal::too_deep(self.at));
            }
            self.last = self.token()?;
        }
    }

    fn token(&mut self) -> Result<Token, Refusal> {
        let (byte, stands_alone, in_flow) = (self.byte(self.at), self.is_blank(self.at + 1), self.brackets > 0);
        let token = match byte {
            b'-' | b'.' if self.is_at_marker() => {
                (self.at, self.allows_key) = (self.at + 3, false);
                Token::Other
            }
            b'[' | b'{' | b']' | b'}' | b',' => self.flow_indicator(byte),
            b'?' if in_flow && !stands_alone => {
                return Err(self.bare_question_mark());
            }
            b'-' | b'?' if stands_alone => self.entry(),
            b':' if stands_alone || in_flow => self.colon()?,
            b'|' | b'>' if !in_flow => return self.block_scalar(),
            _ => {
                if std::mem::take(&mut self.allows_key) {
                    self.key = Some(self.column());
                }
                match byte {
                    b'!' => self.tag()?,
                    b'&' => self.anchor()?,
                    b'*' => self.alias()?,
                    b'"' | b'\'' => self.quoted(byte)?,
                    _ => return self.plain(),
                }
            }
        };
        self.last_end = self.at;
        Ok(token)
    }

    fn flow_indicator(&mut self, byte: u8) -> Token {
        match byte {
            b'[' | b'{' => self.brackets += 1,
            b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        (self.allows_key, self.key, self.has_stated_key) = (!matches!(byte, b']' | b'}'), None, false);
        self.at += 1;
        Token::Other
    }

    fn open_block(&mut self, column: isize) {
        if self.brackets == 0 && column > self.indent() {
            self.indents.push(column);
        }
    }

    /// A list's `-`, or the `?` before a key.
    fn entry(&mut self) -> Token {
        self.open_block(self.column());
        (self.allows_key, self.key, self.has_stated_key) = (self.brackets == 0, None, self.brackets > 0);
        self.at += 1;
        Token::Lead
    }

    fn colon(&mut self) -> Result<Token, Refusal> {
        let (key, is_stated) = (self.key.take(), std::mem::take(&mut self.has_stated_key));
        if self.brackets > 0 && key.is_none() && !is_stated {
            return Err(Refusal::new(self.at, "this `:` has no key before it on its line; quote it if it is text"));
        }
        self.open_block(key.unwrap_or(self.column()));
        self.allows_key = key.is_none() && self.brackets == 0;
        self.at += 1;
        Ok(Token::Lead)
    }
}
