//! The words and signs of an expression. Mirrors the lexis in `doc/langdef.md` of cel-spec.

use crate::limits;

/// Why an expression has no tree.
#[derive(Clone, Copy)]
pub enum Unread {
    Syntax,
    /// It may be valid, and is past what is modelled or past a limit.
    Unsupported,
}

#[derive(Clone, PartialEq)]
pub enum Token<'t> {
    Name(&'t str),
    Sign(&'static str),
    Int(i64),
    Double(f64),
    Text(String),
}

impl Token<'_> {
    pub fn is_name(&self, name: &str) -> bool {
        matches!(self, Self::Name(own) if *own == name)
    }
}

/// The longer come first.
const SIGNS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "!", "?", ":", ".", ",", "(", ")", "[", "]",
    "{", "}",
];

fn is_in_name(own: char) -> bool {
    own.is_ascii_alphanumeric() || own == '_'
}

fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|own| !test(own)).unwrap_or(text.len()))
}

pub fn read(mut text: &str) -> Result<Vec<Token<'_>>, Unread> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let (word, after) = split_while(text, is_in_name);
        let is_quoted = after.starts_with(['"', '\'']);
        let (token, rest) = match text.as_bytes() {
            [] => return Ok(tokens),
            [b'/', b'/', ..] => {
                text = split_while(text, |own| own != '\n').1;
                continue;
            }
            _ if tokens.len() >= limits::RULE_TOKENS => return Err(Unread::Unsupported),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text)?,
            _ if is_quoted && matches!(word, "" | "r" | "R") => string(after, !word.is_empty())?,
            // Bytes, and a name in back quotes.
            [b'b' | b'B' | b'r' | b'R', ..] if is_quoted && word.len() <= 2 => return Err(Unread::Unsupported),
            [b'`', ..] => return Err(Unread::Unsupported),
            _ if word == "in" => (Token::Sign("in"), after),
            _ if !word.is_empty() => (Token::Name(word), after),
            _ => {
                let sign = SIGNS.into_iter().find(|sign| text.starts_with(sign)).ok_or(Unread::Syntax)?;
                (Token::Sign(sign), &text[sign.len()..])
            }
        };
        tokens.push(token);
        text = rest;
    }
}

/// One with a letter in it is unsigned, hexadecimal or has an exponent, and none of those is modelled.
fn number(text: &str) -> Result<(Token<'_>, &str), Unread> {
    let (whole, rest) = split_while(text, is_in_name);
    let fraction = rest.strip_prefix('.').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    let token = match fraction.map(|fraction| split_while(fraction, is_in_name).1) {
        Some(rest) => text[..text.len() - rest.len()].parse().ok().map(|value| (Token::Double(value), rest)),
        None => whole.parse().ok().map(|value| (Token::Int(value), rest)),
    };
    token.ok_or(Unread::Unsupported)
}

fn string(text: &str, is_raw: bool) -> Result<(Token<'_>, &str), Unread> {
    let is_long = text.starts_with("'''") || text.starts_with("\"\"\"");
    let (quote, rest) = text.split_at(if is_long { 3 } else { 1 });
    let (mut value, mut characters) = (String::new(), rest.chars());
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(quote) {
            return Ok((Token::Text(value), rest));
        }
        value.push(match characters.next().ok_or(Unread::Syntax)? {
            '\n' | '\r' if !is_long => return Err(Unread::Syntax),
            '\\' if !is_raw => match characters.next().ok_or(Unread::Syntax)? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                own @ ('\\' | '\'' | '"' | '`' | '?') => own,
                'a' | 'b' | 'f' | 'v' | 'x' | 'X' | 'u' | 'U' | '0'..='3' => return Err(Unread::Unsupported),
                _ => return Err(Unread::Syntax),
            },
            own => own,
        });
    }
}
