//! The parameters of one Application, and the parts of a set that they are made from.

use std::rc::Rc;

use serde_json::Value as Json;

use super::failure::{Failure, SetFault};
use crate::argo::budget::Budget;
use crate::argo::go_template::{Map, Scope, Value};
use crate::argo::json::{items, text, weight_of_node};
use crate::limits;
use crate::manifest::selector::Labels;
use crate::span::Location;
use crate::yaml::Node;

/// A part of a set: its value, which a matrix may have filled in, and where it is written.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub json: &'a Json,
    pub node: Node<'a>,
}

impl<'a> Field<'a> {
    pub fn get(self, key: &str) -> Self {
        Self { json: &self.json[key], node: self.node.get(key) }
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        items(self.json).iter().zip(self.node.items()).map(|(json, node)| Self { json, node })
    }

    pub fn text(self) -> &'a str {
        text(self.json)
    }

    /// The failure of the generator that this is a part of.
    pub fn fails(self, why: impl Into<String>) -> Failure {
        Failure::invalid(SetFault::Generator(why.into()), self.node.location(), None)
    }
}

pub(super) fn spend(budget: &Budget, bytes: usize) -> Result<(), Failure> {
    if budget.spend(bytes) { Ok(()) } else { Err(Failure::too_large()) }
}

/// Aliases can make a small text large, so it is paid for first.
pub(super) fn json_of(node: Node<'_>, budget: &Budget) -> Result<Json, Failure> {
    spend(budget, weight_of_node(node, limits::GENERATED_BYTES))?;
    Ok(node.to_json())
}

/// Which parameters the real element may have besides those that are known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MayLack {
    Nothing,
    /// A cluster's labels and annotations.
    Metadata,
    Anything,
}

pub(super) struct Element {
    /// Without `goTemplate`, flat and under dotted keys.
    pub values: Rc<Map>,
    pub location: Option<Location>,
    pub may_lack: MayLack,
    /// The keys that were taken as empty in making it.
    pub lacking: Vec<Rc<str>>,
    /// The real generator may not give it.
    pub is_guess: bool,
}

impl Element {
    pub fn new(values: Rc<Map>, location: Option<Location>) -> Self {
        Self { values, location, may_lack: MayLack::Nothing, lacking: Vec::new(), is_guess: false }
    }

    pub fn is_doubtful(&self) -> bool {
        self.is_guess || !self.lacking.is_empty()
    }

    pub fn may_lack_any_key(&self) -> bool {
        self.may_lack == MayLack::Anything
    }

    /// What is not known of another is not known of this one either.
    pub fn rest_on(&mut self, other: &Self) {
        self.may_lack = self.may_lack.max(other.may_lack);
        self.lacking.extend_from_slice(&other.lacking);
        self.is_guess |= other.is_guess;
    }

    /// Pays for a copy of it.
    pub fn pay(&self, budget: &Budget) -> Result<(), Failure> {
        let size = Scope::default().weigh(&Value::Map(Rc::clone(&self.values)));
        spend(budget, size.map_err(|_| past_element_limit())? + size_of::<Self>())
    }

    /// Takes another's values, which win at any depth.
    pub fn merge(&mut self, other: &Self, budget: &Budget) -> Result<(), Failure> {
        other.pay(budget)?;
        self.rest_on(other);
        let mut scope = Scope::default();
        scope.merge(&self.values, &other.values.deep_copy(), true, 0).map_err(|_| past_element_limit())?;
        scope.keep_changes();
        Ok(())
    }

    /// Each value as text under its dotted key, as a selector and the old syntax see them.
    pub fn flat(&self, budget: &Budget) -> Result<Labels, Failure> {
        let mut flat = Labels::new();
        for (key, value) in self.values.pairs() {
            flatten(&key, &value, &mut flat, budget)?;
        }
        Ok(flat)
    }

    pub fn flattened(self, budget: &Budget) -> Result<Self, Failure> {
        let values = Map::empty();
        for (key, value) in self.flat(budget)? {
            values.insert(key, value);
        }
        Ok(Self { values, ..self })
    }
}

fn past_element_limit() -> Failure {
    Failure::PastLimit(format!("an element is past the limit of {} MiB", limits::TEMPLATE_BYTES >> 20))
}

fn flatten(key: &str, value: &Value, flat: &mut Labels, budget: &Budget) -> Result<(), Failure> {
    spend(budget, key.len())?;
    match value {
        Value::Map(map) => {
            map.pairs().iter().try_for_each(|(name, value)| flatten(&format!("{key}.{name}"), value, flat, budget))
        }
        Value::List(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| flatten(&format!("{key}.{index}"), item, flat, budget)),
        _ => {
            flat.insert(key.to_owned(), value.to_string());
            Ok(())
        }
    }
}

/// `None` for what is neither a map nor null.
pub(super) fn map_of(json: &Json) -> Option<Rc<Map>> {
    match Value::from_json(json) {
        Value::Map(map) => Some(map),
        Value::Nil => Some(Map::empty()),
        _ => None,
    }
}
