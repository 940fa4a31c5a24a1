//! From tokens to a tree. Mirrors the syntax and the macros in `doc/langdef.md` of cel-spec.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::tokens::{Token, Unread};
use crate::limits;

pub enum Expression {
    Int(i64),
    Double(f64),
    Text(String),
    Name(String),
    /// `a.b`, or `a.?b` if it is optional.
    Select {
        of: Box<Self>,
        field: String,
        is_optional: bool,
    },
    /// `has(a.b)`.
    Has {
        of: Box<Self>,
        field: String,
    },
    List(Vec<Self>),
    /// Keys and values take turns.
    Map(Vec<Self>),
    /// An operator or a function. The receiver of a method is its first argument.
    Call {
        name: String,
        arguments: Vec<Self>,
        is_method: bool,
    },
    /// `all`, `exists`, `map` and the like.
    Loop {
        name: String,
        over: Box<Self>,
        variables: Vec<String>,
        body: Vec<Self>,
    },
}

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "%"]];

type Parsed = Result<Expression, Unread>;

struct Parser<'t> {
    tokens: Peekable<IntoIter<Token<'t>>>,
    depth: usize,
}

pub fn parse(tokens: Vec<Token<'_>>) -> Parsed {
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), depth: 0 };
    let expression = parser.expression()?;
    parser.tokens.next().map_or(Ok(expression), |_| Err(Unread::Syntax))
}

fn operator(name: &str, arguments: Vec<Expression>) -> Expression {
    Expression::Call { name: name.to_owned(), arguments, is_method: false }
}

impl Parser<'_> {
    fn takes(&mut self, sign: &'static str) -> bool {
        self.tokens.next_if_eq(&Token::Sign(sign)).is_some()
    }

    fn needs(&mut self, sign: &'static str) -> Result<(), Unread> {
        self.takes(sign).then_some(()).ok_or(Unread::Syntax)
    }

    fn expression(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > limits::RULE_NESTING {
            return Err(Unread::Unsupported);
        }
        let mut expression = self.binary(0)?;
        if self.takes("?") {
            let then = self.binary(0)?;
            self.needs(":")?;
            expression = operator("?", vec![expression, then, self.expression()?]);
        }
        self.depth -= 1;
        Ok(expression)
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(signs) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(sign) = signs.iter().find(|sign| self.takes(sign)) {
            left = operator(sign, vec![left, self.binary(level + 1)?]);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let signs = Vec::from_iter(std::iter::from_fn(|| ["!", "-"].into_iter().find(|sign| self.takes(sign))));
        Ok(signs.into_iter().rfold(self.member()?, |operand, sign| operator(sign, vec![operand])))
    }

    fn member(&mut self) -> Parsed {
        let mut of = self.primary()?;
        loop {
            of = if self.takes(".") {
                let is_optional = self.takes("?");
                let Some(Token::Name(name)) = self.tokens.next() else { return Err(Unread::Syntax) };
                if self.takes("(") {
                    method(name, of, self.until(")", false)?)?
                } else {
                    Expression::Select { of: Box::new(of), field: name.to_owned(), is_optional }
                }
            } else if self.takes("[") {
                let name = if self.takes("?") { "[?]" } else { "[]" };
                let key = self.expression()?;
                self.needs("]")?;
                operator(name, vec![of, key])
            } else if self.takes("{") {
                return Err(Unread::Unsupported);
            } else {
                return Ok(of);
            };
        }
    }

    fn primary(&mut self) -> Parsed {
        Ok(match self.tokens.next().ok_or(Unread::Syntax)? {
            Token::Int(value) => Expression::Int(value),
            Token::Double(value) => Expression::Double(value),
            Token::Text(text) => Expression::Text(text),
            Token::Name(name) if self.takes("(") => function(name, self.until(")", false)?)?,
            Token::Name(name) => Expression::Name(name.to_owned()),
            Token::Sign("(") => {
                let inner = self.expression()?;
                self.needs(")")?;
                inner
            }
            Token::Sign("[") => Expression::List(self.until("]", false)?),
            Token::Sign("{") => Expression::Map(self.until("}", true)?),
            // A name from the root, and an item that may be left out.
            Token::Sign("." | "?") => return Err(Unread::Unsupported),
            Token::Sign(_) => return Err(Unread::Syntax),
        })
    }

    fn until(&mut self, end: &'static str, has_keys: bool) -> Result<Vec<Expression>, Unread> {
        let mut items = Vec::new();
        while !self.takes(end) {
            items.push(self.expression()?);
            if has_keys {
                self.needs(":")?;
                items.push(self.expression()?);
            }
            if !self.takes(",") {
                self.needs(end)?;
                break;
            }
        }
        Ok(items)
    }
}

fn function(name: &str, mut arguments: Vec<Expression>) -> Parsed {
    if name != "has" {
        return Ok(operator(name, arguments));
    }
    match arguments.pop() {
        Some(Expression::Select { of, field, .. }) if arguments.is_empty() => Ok(Expression::Has { of, field }),
        _ => Err(Unread::Syntax),
    }
}

fn method(name: &str, receiver: Expression, mut arguments: Vec<Expression>) -> Parsed {
    let count = match (name, arguments.len()) {
        ("all" | "exists" | "exists_one" | "existsOne", count @ (2 | 3)) => count - 1,
        ("filter" | "optMap" | "optFlatMap" | "sortBy", 2) | ("map", 2 | 3) => 1,
        ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => 2,
        ("bind", 3) => return Err(Unread::Unsupported),
        _ => {
            arguments.insert(0, receiver);
            return Ok(Expression::Call { name: name.to_owned(), arguments, is_method: true });
        }
    };
    let variable = |argument| if let Expression::Name(name) = argument { Ok(name) } else { Err(Unread::Syntax) };
    let variables = arguments.drain(..count).map(variable).collect::<Result<_, _>>()?;
    Ok(Expression::Loop { name: name.to_owned(), over: Box::new(receiver), variables, body: arguments })
}
