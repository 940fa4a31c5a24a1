//! Where kubectl ends an anchor, an alias and a tag.

use super::{MASK, Speller, Token};
use crate::yaml::Refusal;
use crate::yaml::tree::is_in_anchor_name;

impl Speller<'_> {
    /// Passes a `&`, `*` or `!`, and the name after it.
    fn pass_name(&mut self) {
        self.at += 1;
        self.pass_while(|speller| is_in_anchor_name(speller.byte(speller.at)));
    }

    /// Passes an anchor or an alias, after which only a blank or one of `ends` may come.
    fn name(&mut self, ends: &[u8]) -> Result<(), Refusal> {
        let start = self.at;
        self.pass_name();
        if self.at > start + 1 && (self.is_blank(self.at) || ends.contains(&self.byte(self.at))) {
            return Ok(());
        }
        let message =
            "the name of an anchor or alias takes only letters, digits, `-` and `_`; quote this if it is text";
        Err(Refusal::new(start, message))
    }

    pub(super) fn anchor(&mut self) -> Result<Token, Refusal> {
        self.name(b",]}").map(|()| Token::Lead)
    }

    /// The full parser would take a colon for part of the name, so an alias before one goes as a quoted key.
    pub(super) fn alias(&mut self) -> Result<Token, Refusal> {
        let start = self.at;
        self.name(b",]}:")?;
        if self.byte(self.at) == b':' {
            self.fill(start..self.at, b'"');
            self.fill(start + 1..self.at - 1, MASK);
        }
        Ok(Token::Other)
    }

    /// What is masked is in none of YAML's own tags, and the others all mean the same.
    pub(super) fn tag(&mut self) -> Result<Token, Refusal> {
        if self.byte(self.at + 1) == b'<' {
            self.pass_while(|speller| !speller.is_blank(speller.at));
            return Ok(Token::Lead);
        }
        self.pass_name();
        self.at += usize::from(self.byte(self.at) == b'!');
        while !self.is_blank(self.at) {
            match self.byte(self.at) {
                b'!' | b',' | b'[' | b']' => self.replace(1, MASK),
                byte if is_in_anchor_name(byte) || b"$%&'()*+./:;=?@~".contains(&byte) => self.at += 1,
                _ => {
                    return Err(Refusal::new(
                        self.at,
                        "a tag cannot hold this character; quote the value if it is text",
                    ));
                }
            }
        }
        Ok(Token::Lead)
    }
}
