//! Fills the strings of a set with an element's parameters, in either syntax.
//!
//! Mirrors `applicationset/utils/utils.go` of Argo CD 3.6.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::{Map as Fields, Value as Json};

use super::element::{Element, Field, MayLack};
use super::failure::{Failure, SetFault};
use crate::argo::budget::Budget;
use crate::argo::go_template::{self, Error, MissingKey, Scope, Stop, Template, Value};
use crate::limits;
use crate::span::Location;
use crate::yaml::Node;

/// A template's work is freed at once, so it counts for less in what the sets may generate.
const WORK_PER_BYTE: usize = 8;
/// About the bytes of a parsed template for each of its text.
const TREE_BYTES: usize = 32;

/// A set's syntax, and its strings once they are parsed.
pub(super) struct Templates<'a> {
    pub is_go: bool,
    missing_key: MissingKey,
    parsed: RefCell<FxHashMap<String, Result<Rc<Template>, Error>>>,
    pub budget: &'a Budget,
}

impl<'a> Templates<'a> {
    pub fn of(spec: Field<'_>, budget: &'a Budget) -> Result<Self, Failure> {
        let (is_go, mut missing_key) = (spec.json["goTemplate"] == true, MissingKey::NoValue);
        for option in spec.get("goTemplateOptions").items().filter(|_| is_go) {
            missing_key = match option.text() {
                "missingkey=default" | "missingkey=invalid" => MissingKey::NoValue,
                "missingkey=zero" => MissingKey::Zero,
                "missingkey=error" => MissingKey::Error,
                _ => {
                    let why = "Go's only option is `missingkey=`, with `default`, `invalid`, `zero` or `error`";
                    return Err(Failure::invalid(SetFault::Template(why.to_owned()), option.node.location(), None));
                }
            };
        }
        Ok(Self { is_go, missing_key, parsed: RefCell::default(), budget })
    }

    fn parse(&self, text: &str) -> Result<Rc<Template>, Error> {
        if let Some(known) = self.parsed.borrow().get(text) {
            return known.clone();
        }
        self.budget.spend(text.len().min(limits::TEMPLATE_TEXT_BYTES) * TREE_BYTES);
        let parsed = Template::parse(text).map(Rc::new);
        self.parsed.borrow_mut().insert(text.to_owned(), parsed.clone());
        parsed
    }
}

/// One step of the way to a string.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Item(usize),
}

pub(super) fn follow<'n>(node: Node<'n>, path: &[Step<'_>]) -> Node<'n> {
    path.iter().fold(node, |node, step| match step {
        Step::Key(key) => node.get(key),
        Step::Item(index) => node.items().nth(*index).unwrap_or(node.absent()),
    })
}

/// A copy with each string and key filled by itself. Entries that are null are dropped, as Argo CD drops them.
pub(super) fn fill_each<'j>(
    json: &'j Json,
    path: &mut Vec<Step<'j>>,
    fill: &mut impl FnMut(&str, &[Step<'j>]) -> Result<String, Failure>,
) -> Result<Json, Failure> {
    match json {
        Json::String(text) => Ok(fill(text, path)?.into()),
        Json::Array(items) => {
            let mut filled = Vec::with_capacity(items.len());
            for (index, item) in items.iter().enumerate() {
                path.push(Step::Item(index));
                filled.push(fill_each(item, path, fill)?);
                path.pop();
            }
            Ok(filled.into())
        }
        Json::Object(fields) => {
            let mut filled = Fields::with_capacity(fields.len());
            for (key, field) in fields.iter().filter(|(_, field)| !field.is_null()) {
                path.push(Step::Key(key));
                filled.insert(fill(key, path)?, fill_each(field, path, fill)?);
                path.pop();
            }
            Ok(filled.into())
        }
        other => Ok(other.clone()),
    }
}

/// Fills strings with one element's parameters.
pub(super) struct Filler<'a> {
    templates: &'a Templates<'a>,
    element: &'a Element,
    pub scope: Scope,
}

impl<'a> Filler<'a> {
    pub fn new(templates: &'a Templates<'a>, element: &'a Element) -> Self {
        let mut scope = Scope::default();
        scope.missing_key = templates.missing_key;
        scope.may_lack_any_key = element.may_lack_any_key();
        Self { templates, element, scope }
    }

    pub fn fill(&mut self, text: &str) -> Result<String, Error> {
        if !text.contains("{{") {
            return Ok(text.to_owned());
        }
        let (budget, before) = (self.templates.budget, self.scope.work());
        self.scope.asked = None;
        let filled = if self.templates.is_go {
            let data = Value::Map(Rc::clone(&self.element.values));
            self.templates.parse(text).and_then(|template| go_template::evaluate(&template, &data, &mut self.scope))
        } else {
            self.substitute(text)
        };
        let work = (self.scope.work() - before).min(limits::TEMPLATE_BYTES);
        let is_within = budget.spend(work / WORK_PER_BYTE + filled.as_ref().map_or(0, String::len));
        if is_within { filled } else { Err(Error { stop: Stop::PastLimit, offset: 0 }) }
    }

    /// Without `goTemplate`, a tag that is no parameter stays as it is written.
    fn substitute(&mut self, text: &str) -> Result<String, Error> {
        let has_tag = |line: &str| line.split_once("{{").is_some_and(|(_, rest)| rest.contains("}}"));
        if !text.lines().any(has_tag) {
            return Ok(text.to_owned());
        }
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, open)) = rest.split_once("{{") {
            let offset = text.len() - open.len();
            let unclosed = || Error { stop: Stop::Fails("this `{{` has no `}}`".to_owned()), offset };
            let (tag, after) = open.split_once("}}").ok_or_else(unclosed)?;
            filled += before;
            match self.element.values.get(tag.trim()) {
                Some(Value::Text(value)) => {
                    self.scope.spend(value.len()).map_err(|stop| Error { stop, offset })?;
                    filled += &value;
                }
                None if self.may_be_known_elsewhere(tag.trim()) => self.scope.lacking.push(tag.trim().into()),
                _ => filled += &rest[before.len()..rest.len() - after.len()],
            }
            rest = after;
        }
        Ok(filled + rest)
    }

    fn may_be_known_elsewhere(&self, key: &str) -> bool {
        match self.element.may_lack {
            MayLack::Nothing => false,
            _ if self.scope.may_lack_any_key => key.starts_with(char::is_alphabetic) && !key.contains(' '),
            _ => key.starts_with("metadata.labels.") || key.starts_with("metadata.annotations."),
        }
    }

    pub fn is_doubtful(&self) -> bool {
        self.element.is_doubtful() || !self.scope.lacking.is_empty()
    }

    /// `node` is where the string is written.
    pub fn failure(&self, error: Error, node: Node<'_>, fault: fn(String) -> SetFault) -> Failure {
        match error.stop {
            Stop::Fails(why) | Stop::Lacks(why) => match &self.scope.asked {
                Some(key) => Failure::Unknown(lacks(std::slice::from_ref(key))),
                None => Failure::invalid(fault(why), place(node, error.offset), self.element.location.clone())
                    .doubted(self.is_doubtful()),
            },
            Stop::Unknown(why) => Failure::Unknown(format!("in its template, {why}")),
            Stop::PastLimit if self.templates.budget.is_exceeded() => Failure::too_large(),
            Stop::PastLimit => Failure::PastLimit(format!(
                "a template is past the limit of {} MiB of text, {} MiB of work or {} levels of nesting",
                limits::TEMPLATE_TEXT_BYTES >> 20,
                limits::TEMPLATE_BYTES >> 20,
                limits::TEMPLATE_NESTING,
            )),
        }
    }
}

/// The line of a string on which a byte of it stands, where that can be told.
fn place(node: Node<'_>, offset: usize) -> Location {
    if !node.is_text() {
        return node.location();
    }
    let file = node.embedded();
    Location::line(&file, Location::new(&file, offset..offset).start().line).outermost()
}

/// The reason of a gap.
pub(super) fn lacks(keys: &[Rc<str>]) -> String {
    let keys: std::collections::BTreeSet<String> =
        keys.iter().map(|key| format!("`{}`", crate::text::shortened(key, 100))).collect();
    format!("its template needs {}, which synclint.yaml does not give", crate::text::list(keys, 3))
}
