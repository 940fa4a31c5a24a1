//! Where kubectl ends each kind of scalar, and what the full parser must not see of it.

use super::{MASK, Speller, Token};
use crate::yaml::{Refusal, unescape};

fn is_flow_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

impl Speller<'_> {
    pub(super) fn plain(&mut self) -> Result<Token, Refusal> {
        while self.word() {
            self.allows_key = false;
            self.blanks_after_word()?;
            let is_outdented = self.brackets == 0 && self.column() <= self.indent();
            if is_outdented || self.is_at_marker() || self.byte(self.at) == b'#' {
                break;
            }
        }
        if self.brackets > 0 && self.byte(self.at) == b'?' {
            return Err(self.bare_question_mark());
        }
        Ok(Token::Other)
    }

    /// Passes a plain scalar's text up to a blank or its end, and tells whether there was any.
    fn word(&mut self) -> bool {
        let start = self.at;
        while !self.is_blank(self.at) {
            match self.byte(self.at) {
                b':' if self.is_blank(self.at + 1) => break,
                byte if self.brackets > 0 && (byte == b'?' || is_flow_indicator(byte)) => break,
                b'-' | b'?' | b':' if is_flow_indicator(self.byte(self.at + 1)) => self.replace(1, MASK),
                _ => self.at += 1,
            }
            self.last_end = self.at;
        }
        self.at > start
    }

    /// A plain scalar may go on below, so a tab is fine on any line after it, once that is indented enough.
    fn blanks_after_word(&mut self) -> Result<(), Refusal> {
        loop {
            match self.byte(self.at) {
                b'\t' if self.last_end <= self.line_start && self.column() <= self.indent() => {
                    return Err(self.misplaced_tab());
                }
                b' ' | b'\t' => self.replace(1, b' '),
                _ if self.take_break() => self.allows_key = true,
                _ => return Ok(()),
            }
        }
    }

    pub(super) fn quoted(&mut self, quote: u8) -> Result<Token, Refusal> {
        self.at += 1;
        while !self.is_at_end() {
            match self.byte(self.at) {
                b'\'' if quote == b'\'' && self.byte(self.at + 1) == quote => self.at += 2,
                byte if byte == quote => {
                    self.at += 1;
                    break;
                }
                b'\\' if quote == b'"' && !self.ends_line(self.at + 1) => self.escape()?,
                b'\t' => self.replace(1, b' '),
                _ if self.take_break() => {}
                _ => self.at += 1,
            }
        }
        Ok(Token::Other)
    }

    fn escape(&mut self) -> Result<(), Refusal> {
        match self.text.get(self.at + 1..).and_then(unescape::escape_sequence) {
            Some(('\'', 1)) => self.replace(2, MASK),
            Some((_, length)) => self.at += 1 + length,
            None => return Err(Refusal::new(self.at, "kubectl does not know this escape in YAML")),
        }
        Ok(())
    }

    /// The full parser sees one word, from the `|` or `>` to the last content: the two differ on too much of the rest.
    pub(super) fn block_scalar(&mut self) -> Result<Token, Refusal> {
        let start = self.at;
        // kubectl takes the indicator at its key's own indentation. A word there would be the next key.
        if self.last == Token::Lead && self.column() == self.indent() {
            self.fill(self.last_end..start, b' ');
        }
        let stated = self.block_header()?;
        let indent = self.block_lines(stated)?;
        let end = start + self.text[start..self.last_end].trim_end_matches(' ').len();
        self.fill(start..end, MASK);
        self.block_indents.insert(start, indent);
        (self.allows_key, self.key) = (true, None);
        Ok(Token::BlockScalar)
    }

    /// Passes the indicator's line, and returns the indentation that it states.
    fn block_header(&mut self) -> Result<Option<isize>, Refusal> {
        let (length, step) = unescape::block_header([self.byte(self.at + 1), self.byte(self.at + 2)]);
        self.at += length;
        self.last_end = self.at;
        self.pass_while(|speller| matches!(speller.byte(speller.at), b' ' | b'\t'));
        if self.byte(self.at) == b'#' {
            self.pass_line();
        }
        if !self.ends_line(self.at) {
            return Err(Refusal::new(self.at, "only a comment may follow `|` or `>` on its line"));
        }
        self.fill(self.last_end..self.at, b' ');
        Ok(step.map(|step| self.indent().max(0) + isize::from(step)))
    }

    /// Passes the lines of a block, and returns their indentation.
    fn block_lines(&mut self, mut indent: Option<isize>) -> Result<usize, Refusal> {
        let mut least = self.indent().max(0) + 1;
        while self.take_break() {
            self.pass_while(|speller| speller.byte(speller.at) == b' ');
            least = least.max(self.column());
            if self.byte(self.at) == b'\t' && indent.is_none() {
                return Err(Refusal::new(self.at, "kubectl takes no tab at the start of a block's first line"));
            }
            if self.ends_line(self.at) {
                continue;
            }
            if self.column() < *indent.get_or_insert(least) {
                break;
            }
            self.pass_line();
            self.last_end = self.at;
        }
        Ok(indent.unwrap_or(least).unsigned_abs())
    }
}
