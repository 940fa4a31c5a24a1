//! Parses a template, and refuses what Go refuses before it runs one.

use gotmpl::TemplateError;
use gotmpl::parse::{BranchNode, Expr, ListNode, Node, Parser, PipeNode, Pos};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Stop;
use super::{Error, blocks, functions};
use crate::limits;

pub struct Template {
    pub(super) body: ListNode,
    pub(super) defined: FxHashMap<String, ListNode>,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.len() > limits::TEMPLATE_TEXT_BYTES {
            return Err(Error { stop: Stop::PastLimit, offset: 0 });
        }
        let text = blocks::checked(text)?;
        let (body, defines) =
            Parser::new(&text, "{{", "}}").and_then(Parser::parse).map_err(|error| syntax_error(&text, error))?;
        let defined: Vec<_> = defines.into_iter().map(|define| (define.name.to_string(), define.body)).collect();
        for list in std::iter::once(&body).chain(defined.iter().map(|(_, body)| body)) {
            Names::default().list(list, false)?;
        }
        Ok(Self { body, defined: defined.into_iter().collect() })
    }
}

fn syntax_error(text: &str, error: TemplateError) -> Error {
    let (line, column, message) = match error {
        TemplateError::Lex { line, col, message, .. } | TemplateError::Parse { line, col, message, .. } => {
            (line, col, message)
        }
        other => (1, 1, other.to_string()),
    };
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let before: usize = text[start..].chars().take(column.saturating_sub(1)).map(char::len_utf8).sum();
    Error { stop: Stop::Fails(format!("it does not parse: {message}")), offset: start + before }
}

fn refused(position: Pos, message: String) -> Result<(), Error> {
    Err(Error { stop: Stop::Fails(message), offset: position.offset })
}

/// Go resolves functions and variables as it parses, so a wrong one fails even in a branch that is not taken.
#[derive(Default)]
struct Names<'a> {
    variables: FxHashSet<&'a str>,
    declared: Vec<&'a str>,
}

impl<'a> Names<'a> {
    fn list(&mut self, list: &'a ListNode, in_range: bool) -> Result<(), Error> {
        for node in &list.nodes {
            match node {
                Node::Action(action) => self.pipe(&action.pipe)?,
                Node::If(branch) | Node::With(branch) => self.branch(branch, in_range, in_range)?,
                Node::Range(branch) => self.branch(branch, true, in_range)?,
                Node::Template(call) => call.pipe.iter().try_for_each(|pipe| self.pipe(pipe))?,
                Node::List(list) => self.list(list, in_range)?,
                Node::Break(position) | Node::Continue(position) if !in_range => {
                    refused(*position, "`break` and `continue` need a `range` around them".to_owned())?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn branch(&mut self, branch: &'a BranchNode, body_in_range: bool, else_in_range: bool) -> Result<(), Error> {
        let outer = self.declared.len();
        self.pipe(&branch.pipe)?;
        self.list(&branch.body, body_in_range)?;
        branch.else_body.iter().try_for_each(|list| self.list(list, else_in_range))?;
        for name in self.declared.drain(outer..) {
            self.variables.remove(name);
        }
        Ok(())
    }

    fn pipe(&mut self, pipe: &'a PipeNode) -> Result<(), Error> {
        for name in &pipe.decl {
            if self.variables.insert(name) {
                self.declared.push(name);
            }
        }
        pipe.commands.iter().flat_map(|command| &command.args).try_for_each(|operand| self.operand(operand))
    }

    fn operand(&mut self, operand: &'a Expr) -> Result<(), Error> {
        match operand {
            Expr::Identifier(position, name) if !functions::exists(name) => {
                refused(*position, format!("there is no function `{name}`; a parameter is written `.{name}`"))
            }
            Expr::Variable(position, name, _) if name != "$" && !self.variables.contains(name.as_str()) => {
                refused(*position, format!("there is no variable `{name}`"))
            }
            Expr::Pipe(_, pipe) => self.pipe(pipe),
            Expr::Chain(_, inner, _) => self.operand(inner),
            _ => Ok(()),
        }
    }
}
