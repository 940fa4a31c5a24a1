//! Runs a parsed template.
//!
//! Mirrors `text/template/exec.go` of Go 1.26.

use std::rc::Rc;

use gotmpl::parse::{BranchNode, Expr, ListNode, Node, Number, PipeNode, SmolStr, TemplateNode};

use super::parse::Template;
use super::scope::{MissingKey, STEP, Scope};
use super::value::{MapType, Stop, Value};
use super::{Error, functions};
use crate::{limits, text};

pub fn evaluate(template: &Template, data: &Value, scope: &mut Scope) -> Result<String, Error> {
    let variables = vec![("$", data.clone())];
    let mut run = Run { template, scope, variables, output: String::new(), offset: 0, depth: 0 };
    match run.list(&template.body, data) {
        Ok(_) => Ok(run.output),
        Err(stop) => Err(Error { stop, offset: run.offset }),
    }
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

struct Run<'a> {
    template: &'a Template,
    scope: &'a mut Scope,
    variables: Vec<(&'a str, Value)>,
    output: String,
    /// Of what is being evaluated.
    offset: usize,
    depth: usize,
}

impl<'a> Run<'a> {
    fn list(&mut self, list: &'a ListNode, dot: &Value) -> Result<Flow, Stop> {
        self.scope.spend(STEP)?;
        self.depth += 1;
        if self.depth > limits::TEMPLATE_NESTING + 1 {
            return Err(Stop::PastLimit);
        }
        let mut flow = Flow::Next;
        for node in &list.nodes {
            flow = self.node(node, dot)?;
            if flow != Flow::Next {
                break;
            }
        }
        self.depth -= 1;
        Ok(flow)
    }

    fn node(&mut self, node: &'a Node, dot: &Value) -> Result<Flow, Stop> {
        self.scope.asked = None;
        match node {
            Node::Text(text) => {
                self.scope.spend(STEP + text.text.len())?;
                self.output.push_str(&text.text);
            }
            Node::Action(action) => {
                let value = self.pipe(&action.pipe, dot)?;
                match action.pipe.decl.first() {
                    Some(name) => self.bind(&action.pipe, name, value)?,
                    None => self.print(&value)?,
                }
            }
            Node::If(branch) => return self.condition(branch, dot, false),
            Node::With(branch) => return self.condition(branch, dot, true),
            Node::Range(branch) => return self.range(branch, dot),
            Node::Template(call) => self.include(call, dot)?,
            Node::List(list) => return self.list(list, dot),
            Node::Define(_) => {}
            Node::Break(_) => return Ok(Flow::Break),
            Node::Continue(_) => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    fn print(&mut self, value: &Value) -> Result<(), Stop> {
        self.scope.weigh(value)?;
        match self.scope.asked.take() {
            Some(key) if value.is_nil() || *value == "".into() => self.scope.lacking.push(key),
            _ if value.is_nil() => self.output.push_str("<no value>"),
            _ => self.output.push_str(&value.to_string()),
        }
        Ok(())
    }

    fn variable(&mut self, name: &str) -> Result<&mut Value, Stop> {
        let index = self.variables.iter().rposition(|(own, _)| *own == name);
        let index = index.ok_or_else(|| Stop::Fails(format!("there is no variable `{name}`")))?;
        self.scope.spend((self.variables.len() - index).saturating_mul(name.len()))?;
        Ok(&mut self.variables[index].1)
    }

    fn bind(&mut self, pipe: &PipeNode, name: &'a str, value: Value) -> Result<(), Stop> {
        if pipe.is_assign {
            *self.variable(name)? = value;
        } else {
            self.variables.push((name, value));
        }
        Ok(())
    }

    fn otherwise(&mut self, branch: &'a BranchNode, dot: &Value) -> Result<Flow, Stop> {
        branch.else_body.as_ref().map_or(Ok(Flow::Next), |list| self.list(list, dot))
    }

    fn condition(&mut self, branch: &'a BranchNode, dot: &Value, sets_dot: bool) -> Result<Flow, Stop> {
        let outer = self.variables.len();
        let value = self.pipe(&branch.pipe, dot)?;
        if let Some(name) = branch.pipe.decl.first() {
            self.bind(&branch.pipe, name, value.clone())?;
        }
        let flow = match value.is_true() {
            true => self.list(&branch.body, if sets_dot { &value } else { dot }),
            false => self.otherwise(branch, dot),
        };
        self.variables.truncate(outer);
        flow
    }

    fn range(&mut self, branch: &'a BranchNode, dot: &Value) -> Result<Flow, Stop> {
        let (outer, pipe) = (self.variables.len(), &branch.pipe);
        let value = self.pipe(pipe, dot)?;
        let entries: Box<dyn Iterator<Item = (Value, Value)>> = match &value {
            Value::List(items) => Box::new((0..).map(Value::Int).zip(items.iter().cloned())),
            Value::Map(map) => {
                let pairs = map.pairs();
                self.scope.spend(pairs.len() * STEP)?;
                Box::new(pairs.into_iter().map(|(key, value)| (Value::Text(key), value)))
            }
            Value::Int(count) if pipe.decl.len() < 2 => Box::new((0..*count).map(|index| (index.into(), index.into()))),
            Value::Missing => Box::new(std::iter::empty()),
            other => return Err(Stop::Fails(format!("`range` cannot go over {}", other.described()))),
        };
        let mut is_empty = true;
        for (key, item) in entries {
            is_empty = false;
            for (name, value) in pipe.decl.iter().rev().zip([item.clone(), key]) {
                self.bind(pipe, name, value)?;
            }
            let flow = self.list(&branch.body, &item)?;
            self.variables.truncate(outer);
            if flow == Flow::Break {
                break;
            }
        }
        if !is_empty {
            return Ok(Flow::Next);
        }
        pipe.decl.iter().try_for_each(|name| self.bind(pipe, name, value.clone()))?;
        let flow = self.otherwise(branch, dot);
        self.variables.truncate(outer);
        flow
    }

    fn include(&mut self, call: &'a TemplateNode, dot: &Value) -> Result<(), Stop> {
        self.offset = call.pos.offset;
        self.scope.spend(call.name.len())?;
        let body = self.template.defined.get(call.name.as_str());
        let body = body.ok_or_else(|| Stop::Fails(format!("this string defines no template `{}`", call.name)))?;
        let dot = call.pipe.as_ref().map_or(Ok(Value::Missing), |pipe| self.pipe(pipe, dot))?;
        let outer = std::mem::replace(&mut self.variables, vec![("$", dot.clone())]);
        self.list(body, &dot)?;
        self.variables = outer;
        Ok(())
    }

    fn pipe(&mut self, pipe: &'a PipeNode, dot: &Value) -> Result<Value, Stop> {
        let mut piped = None;
        for command in &pipe.commands {
            self.offset = command.pos.offset;
            let value = match &command.args[..] {
                [Expr::Identifier(_, name), operands @ ..] => self.call(name, operands, piped, dot)?,
                [Expr::Nil(_)] => return Err(Stop::Fails("`nil` cannot stand alone".to_owned())),
                [operand] if piped.is_none() => self.operand(operand, dot)?,
                _ => return Err(Stop::Fails("this is no function, yet it is given an argument".to_owned())),
            };
            piped = Some(if value.is_nil() { Value::Missing } else { value });
        }
        Ok(piped.unwrap_or(Value::Missing))
    }

    fn call(&mut self, name: &str, operands: &'a [Expr], piped: Option<Value>, dot: &Value) -> Result<Value, Stop> {
        let offset = self.offset;
        let mut arguments = Vec::with_capacity(operands.len() + 1);
        for operand in operands {
            let value = self.operand(operand, dot)?;
            if (name == "and" && !value.is_true()) || (name == "or" && value.is_true()) {
                return Ok(value);
            }
            arguments.push(value);
        }
        arguments.extend(piped);
        self.offset = offset;
        functions::call(name, arguments, self.scope)
    }

    fn operand(&mut self, operand: &'a Expr, dot: &Value) -> Result<Value, Stop> {
        self.scope.spend(STEP)?;
        self.offset = operand.pos().offset;
        let (value, fields): (Value, &[SmolStr]) = match operand {
            Expr::Dot(_) => (dot.clone(), &[]),
            Expr::Field(_, fields) => (dot.clone(), fields),
            Expr::Variable(_, name, fields) => (self.variable(name)?.clone(), fields),
            Expr::Chain(_, inner, fields) => (self.operand(inner, dot)?, fields),
            Expr::Pipe(_, pipe) => (self.pipe(pipe, dot)?, &[]),
            Expr::Identifier(_, name) => (self.call(name, &[], None, dot)?, &[]),
            Expr::String(_, text) => {
                self.scope.spend(text.len())?;
                ((**text).into(), &[])
            }
            Expr::Number(_, Number::Int(number)) => ((*number).into(), &[]),
            Expr::Number(_, Number::Float(number)) => ((*number).into(), &[]),
            Expr::Number(_, Number::Uint(number)) => return Err(Stop::Fails(format!("{number} is too large"))),
            Expr::Bool(_, value) => ((*value).into(), &[]),
            Expr::Nil(_) => (Value::Missing, &[]),
        };
        fields.iter().try_fold(value, |value, name| self.field(&value, name))
    }

    fn field(&mut self, value: &Value, name: &str) -> Result<Value, Stop> {
        self.scope.spend(STEP + name.len())?;
        let missing_key = self.scope.missing_key;
        let map = match value {
            Value::Map(map) => map,
            Value::Missing if missing_key != MissingKey::Error => return Ok(Value::Missing),
            Value::Missing | Value::Nil => return Err(Stop::Fails(format!("`.{name}` is asked of null"))),
            other => return Err(Stop::Lacks(format!("`.{name}` is asked of {}", other.described()))),
        };
        if let Some(found) = map.get(name) {
            return Ok(found);
        }
        match (map.map_type == MapType::SomeStrings || self.scope.may_lack_any_key, missing_key) {
            (true, MissingKey::Error) => {
                self.scope.lacking.push(name.into());
                return Ok("".into());
            }
            (true, _) => self.scope.asked = Some(Rc::from(name)),
            (_, MissingKey::Error) => {
                let entries = map.entries.borrow();
                let near = text::nearest(name, entries.keys().take(1000).map(|key| &**key), 2);
                let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                return Err(Stop::Lacks(format!("there is no key `{name}`, and `missingkey=error` is set{hint}")));
            }
            _ => {}
        }
        Ok(match (missing_key, map.map_type) {
            (MissingKey::NoValue, _) => Value::Missing,
            (_, MapType::Any) => Value::Nil,
            _ => "".into(),
        })
    }
}
