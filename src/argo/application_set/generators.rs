//! Gives the elements of a set's generators.
//!
//! Mirrors `applicationset/generators` of Argo CD 3.6.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::element::{Element, Field, MayLack, json_of, map_of, spend};
use super::failure::{Failure, Failures, SetFault};
use super::inputs::Inputs;
use super::substitution::{Filler, Templates};
use super::{clusters, combining, git};
use crate::argo::go_template::{Map, MapType, Value};
use crate::argo::json::{text_of, weight};
use crate::config::RemoteGenerator;
use crate::manifest::selector::Selector;
use crate::span::{Location, SourceFile};
use crate::{text, yaml};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Generator {
    List,
    Git,
    Clusters,
    Matrix,
    Merge,
    Remote(RemoteGenerator),
}

const GENERATORS: [(&str, Generator); 9] = [
    ("list", Generator::List),
    ("clusters", Generator::Clusters),
    ("git", Generator::Git),
    ("scmProvider", Generator::Remote(RemoteGenerator::ScmProvider)),
    ("clusterDecisionResource", Generator::Remote(RemoteGenerator::ClusterDecisionResource)),
    ("pullRequest", Generator::Remote(RemoteGenerator::PullRequest)),
    ("matrix", Generator::Matrix),
    ("merge", Generator::Merge),
    ("plugin", Generator::Remote(RemoteGenerator::Plugin)),
];

type Elements = Result<Vec<Element>, Failure>;

pub(super) struct Generators<'a> {
    inputs: &'a dyn Inputs,
    set_name: &'a str,
    templates: &'a Templates<'a>,
    failures: &'a Failures,
    /// For each generator, what to say if it never matches. In a matrix it runs many times, and once is enough.
    unmatched: RefCell<BTreeMap<Location, Option<Failure>>>,
    /// What only overrides in a merge need not match.
    is_overriding: Cell<bool>,
}

impl<'a> Generators<'a> {
    pub fn new(
        inputs: &'a dyn Inputs,
        set_name: &'a str,
        templates: &'a Templates<'a>,
        failures: &'a Failures,
    ) -> Self {
        Self { inputs, set_name, templates, failures, unmatched: RefCell::default(), is_overriding: Cell::new(false) }
    }

    /// The generators that an item of the set's `generators` names. The API server drops any other key.
    pub fn kinds<'f>(&self, item: Field<'f>) -> Vec<(Generator, Field<'f>)> {
        let kinds = named_in(item);
        if let Some(key) = other_key(item).filter(|_| kinds.is_empty()) {
            let name = text::shortened(&key.text(), 60).into_owned();
            self.failures.add(match meant_by(&name) {
                Some(near) => Failure::invalid(SetFault::MisspeltGenerator(name, near), key.location(), None),
                None => not_known(&name),
            });
        }
        kinds
    }

    fn child(&self, item: Field<'_>, selector: Field<'_>, depth: usize) -> Elements {
        match (&named_in(item)[..], other_key(item).map(|key| key.text())) {
            ([(generator, body)], _) => self.selected(*generator, *body, selector, depth),
            ([], Some(key)) if meant_by(&key).is_none() => Err(not_known(&text::shortened(&key, 60))),
            _ => Err(item.fails("each item of a matrix or a merge must name exactly one generator")),
        }
    }

    pub fn selected(&self, generator: Generator, body: Field<'_>, selector: Field<'_>, depth: usize) -> Elements {
        let child = |item: Field<'_>, selector: Field<'_>| self.child(item, selector, depth + 1);
        let overriding = |item: Field<'_>, selector: Field<'_>| {
            let was_overriding = self.is_overriding.replace(true);
            let elements = child(item, selector);
            self.is_overriding.set(was_overriding);
            elements
        };
        let elements = match generator {
            Generator::Matrix | Generator::Merge if depth > 1 => {
                return Err(body.fails("a matrix or a merge can stand in another, but no deeper"));
            }
            Generator::List => self.list(body)?,
            Generator::Git => self.git(body)?,
            Generator::Clusters => self.clusters(body)?,
            Generator::Matrix => combining::matrix(body, self.templates, self.failures, &child)?,
            Generator::Merge => combining::merge(body, self.templates, &child, &overriding)?,
            Generator::Remote(remote) => self.given(remote, body)?,
        };
        if selector.json.is_null() {
            return Ok(elements);
        }
        let ((selector, cost), mut selected) = (parsed_selector(selector)?, Vec::new());
        for element in elements {
            spend(self.templates.budget, cost)?;
            if selector.matches(&element.flat(self.templates.budget)?) {
                selected.push(element);
            }
        }
        Ok(selected)
    }

    pub fn report_unmatched(&self) {
        self.unmatched.take().into_values().flatten().for_each(|failure| self.failures.add(failure));
    }

    fn note_match(&self, body: Field<'_>, if_never: Option<Failure>) {
        let mut unmatched = self.unmatched.borrow_mut();
        match if_never.filter(|_| !self.is_overriding.get()) {
            Some(failure) => _ = unmatched.entry(body.node.location()).or_insert(Some(failure)),
            None => _ = unmatched.insert(body.node.location(), None),
        }
    }

    fn list(&self, body: Field<'_>) -> Elements {
        let (budget, mut elements) = (self.templates.budget, Vec::new());
        for item in body.get("elements").items() {
            let values = map_of(item.json).ok_or_else(|| item.fails("an element of a list must be a map"))?;
            let element = Element::new(values, Some(item.node.location()));
            element.pay(budget)?;
            elements.push(if self.templates.is_go {
                element
            } else {
                only_strings(item).and(element.flattened(budget))?
            });
        }
        let written = body.get("elementsYaml");
        spend(budget, written.text().len())?;
        let tree = yaml::read_one(&SourceFile::unnamed(written.text()))
            .map_err(|error| written.fails(format!("`elementsYaml` is no YAML: {}", error.message)))?;
        let maps = match json_of(tree.root(), budget)? {
            Json::Null => Some(Vec::new()),
            Json::Array(items) => items.iter().map(map_of).collect(),
            _ => None,
        };
        let maps = maps.ok_or_else(|| written.fails("`elementsYaml` must give a list of maps"))?;
        elements.extend(maps.into_iter().map(|values| Element::new(values, None)));
        Ok(elements)
    }

    fn git(&self, body: Field<'_>) -> Elements {
        let found = git::elements(self.inputs, body, self.templates)?;
        self.note_match(body, found.if_none);
        self.with_values(found.elements, body)
    }

    fn clusters(&self, body: Field<'_>) -> Elements {
        let (selector, cost) = parsed_selector(body.get("selector"))?;
        let known = self.inputs.clusters();
        spend(self.templates.budget, known.count() * cost)?;
        let mut elements = Vec::new();
        for element in known.selected(&selector) {
            element.pay(self.templates.budget)?;
            elements.push(if self.templates.is_go { element } else { element.flattened(self.templates.budget)? });
        }
        if let Some(why) = known.why_more(&selector).filter(|_| !self.is_overriding.get()) {
            self.failures.add(Failure::Unknown(why));
        } else {
            self.note_match(body, known.why_none().filter(|_| elements.is_empty()).map(Failure::Unknown));
        }
        let elements = self.with_values(elements, body)?;
        Ok(if body.json["flatList"] == true { vec![clusters::as_one(&elements)] } else { elements })
    }

    /// The elements of a generator that needs a server come from the settings.
    fn given(&self, remote: RemoteGenerator, body: Field<'_>) -> Elements {
        let mut entries = self.inputs.settings().generators.iter().filter(|entry| entry.generator == remote);
        let Some(entry) = entries.find(|entry| text::wildcard_matches(&entry.application_set, self.set_name)) else {
            let name = GENERATORS.iter().find(|(_, own)| *own == Generator::Remote(remote)).map_or("", |(key, _)| key);
            let why =
                format!("the {name} generator needs a server; `generators` in synclint.yaml can give its elements");
            return Err(Failure::Unknown(why));
        };
        let mut elements = Vec::new();
        for values in &entry.elements {
            let mut json = Json::Object(values.clone());
            if remote == RemoteGenerator::Plugin {
                json["generator"] = serde_json::json!({"input": body.json["input"]});
            }
            let values = map_of(&json).unwrap_or_else(Map::empty);
            let element = Element { may_lack: MayLack::Anything, ..Element::new(values, None) };
            element.pay(self.templates.budget)?;
            elements.push(if self.templates.is_go { element } else { element.flattened(self.templates.budget)? });
        }
        self.with_values(elements, body)
    }

    /// Adds a generator's `values`, which are templates themselves.
    fn with_values(&self, mut elements: Vec<Element>, body: Field<'_>) -> Elements {
        let Some(values) = body.json["values"].as_object().filter(|values| !values.is_empty()) else {
            return Ok(elements);
        };
        for element in &mut elements {
            spend(self.templates.budget, weight(&body.json["values"]))?;
            let (mut filler, mut filled) = (Filler::new(self.templates, element), Vec::new());
            for (key, value) in values {
                let text = filler.fill(&text_of(value).unwrap_or_default());
                let failure = |error| filler.failure(error, body.node.get("values").get(key), SetFault::Generator);
                filled.push((key.as_str(), Value::from(text.map_err(failure)?)));
            }
            let lacking = std::mem::take(&mut filler.scope.lacking);
            drop(filler);
            element.lacking.extend(lacking);
            if self.templates.is_go {
                element.values.insert("values", Value::Map(Map::new(MapType::Strings, filled)));
            } else {
                filled.into_iter().for_each(|(key, value)| element.values.insert(format!("values.{key}"), value));
            }
        }
        Ok(elements)
    }
}

fn named_in(item: Field<'_>) -> Vec<(Generator, Field<'_>)> {
    let named = GENERATORS.iter().map(|(key, generator)| (*generator, item.get(key)));
    named.filter(|(_, body)| !body.json.is_null()).collect()
}

fn other_key(item: Field<'_>) -> Option<yaml::Node<'_>> {
    item.node.pairs().map(|(key, _)| key).find(|key| !key.is("selector"))
}

fn meant_by(key: &str) -> Option<&'static str> {
    text::nearest(key, GENERATORS.map(|(key, _)| key), if key.len() > 4 { 2 } else { 1 })
}

/// A later Argo CD may have it.
fn not_known(key: &str) -> Failure {
    Failure::Unknown(format!("synclint does not know the generator `{key}`"))
}

/// With what a match costs.
fn parsed_selector(selector: Field<'_>) -> Result<(Selector, usize), Failure> {
    let parsed = Selector::of_json(selector.json).ok_or_else(|| {
        selector.fails("its selector needs strings as values, and `In`, `NotIn`, `Exists` or `DoesNotExist`")
    })?;
    Ok((parsed, weight(selector.json) / 64))
}

fn only_strings(element: Field<'_>) -> Result<(), Failure> {
    let values = element.get("values");
    if values.node.is_written() && !values.json.is_object() {
        return Err(values.fails("without `goTemplate`, an element's `values` must be a map"));
    }
    for (holder, is_element) in [(element, true), (values, false)] {
        let mut fields = holder.json.as_object().into_iter().flatten();
        if let Some((key, _)) = fields.find(|(key, value)| !(value.is_string() || (is_element && *key == "values"))) {
            let why = format!("without `goTemplate`, `{}` must be a string", text::shortened(key, 60));
            return Err(holder.get(key).fails(why));
        }
    }
    Ok(())
}
