//! A custom object as the server stores it: with defaults filled in, and without unknown fields or useless nulls.
//!
//! It is a view of the manifest, so nothing is copied. Mirrors `pkg/apiserver/schema/{pruning,defaulting}` of
//! Kubernetes apiextensions-apiserver 0.34.

use std::borrow::Cow;

use serde_json::Value;

use super::Schema;
use crate::api::budget::{Budget, Spent};
use crate::api::request::Method;
use crate::limits;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Stored<'a> {
    /// In the manifest, or else in the schema.
    pub node: Node<'a>,
    pub schema: Schema<'a>,
    /// The schema gave it, or what it is a part of.
    pub is_default: bool,
    method: Method,
    /// A JSON schema can refer to itself, so that its defaults never end.
    depth: u8,
}

impl<'a> Stored<'a> {
    pub fn new(node: Node<'a>, schema: Schema<'a>, method: Method) -> Self {
        Self { node, schema, is_default: false, method, depth: 0 }
    }

    fn child(self, node: Node<'a>, schema: Schema<'a>) -> Self {
        Self { node, schema, depth: self.depth.saturating_add(1), ..self }
    }

    fn default_of(self, schema: Schema<'a>) -> Option<Self> {
        let default = schema.default().existing().filter(|_| usize::from(self.depth) < limits::NESTING)?;
        Some(Self { is_default: true, ..self.child(default, schema) })
    }

    /// What becomes of the value that is written for a field, or of the lack of one.
    ///
    /// kubectl takes every null out of an object that it creates by client-side apply. Server-side apply takes none.
    #[inline]
    pub(in crate::api) fn settle(self, written: Node<'a>, schema: Schema<'a>) -> Option<Self> {
        let is_null = || written.is_written() && self.method != Method::ClientSideApply;
        if written.exists() || (is_null() && (schema.is_any() || schema.is_nullable())) {
            return Some(self.child(written, schema));
        }
        let stays = || (is_null() && self.method == Method::ServerSideApply).then(|| self.child(written, schema));
        self.default_of(schema).or_else(stays)
    }

    pub fn get(self, name: &str) -> Option<Self> {
        let (written, schema) = (self.node.get(name), self.schema.field(name));
        if !self.node.is_map() || self.schema.ignores(name) || (schema.is_any() && self.schema.prunes(name)) {
            return None;
        }
        if self.schema.implies(name) {
            return written.existing().map(|written| self.child(written, schema.part(written.absent())));
        }
        // The default of a map's values stands in for a null, and makes no key.
        self.settle(written, schema).filter(|_| written.is_written() || self.schema.properties().get(name).exists())
    }

    /// The defaults inside lists that server-side apply replaces whole, each with its map and its key.
    pub fn defaults_in_plain_lists(self) -> Vec<(Node<'a>, Cow<'a, str>, Value)> {
        let (budget, mut found) = (Budget::for_bytes(self.node.range().len()), Vec::new());
        // Past the budget, those found so far stand.
        let _ = self.find_defaults(false, &budget, &mut found);
        found
    }

    fn find_defaults(
        self,
        is_in_list: bool,
        budget: &Budget,
        found: &mut Vec<(Node<'a>, Cow<'a, str>, Value)>,
    ) -> Result<(), Spent> {
        let is_keyed = self.schema.list_type().is("map") || self.schema.list_type().is("set");
        for item in self.items().filter(|item| !item.is_default) {
            item.find_defaults(is_in_list || !is_keyed, budget, found)?;
        }
        for (name, field) in if self.node.is_map() && !self.schema.is_any() { self.fields(budget)? } else { Vec::new() }
        {
            match field.is_default {
                true if is_in_list => found.push((self.node, name, field.to_json(budget)?)),
                false if self.depth > 0 || name != "status" => field.find_defaults(is_in_list, budget, found)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// What [`Self::get`] may cost, in steps.
    pub(in crate::api) fn width(self) -> usize {
        1 + (self.node.pairs().count() + self.schema.properties().pairs().count()) / 4
    }

    /// Those that are written come first.
    pub(in crate::api) fn fields(self, budget: &Budget) -> Result<Vec<(Cow<'a, str>, Self)>, Spent> {
        let (written, listed) = (self.node.entries(), self.schema.properties().entries());
        budget.spend((written.len() + listed.len()).saturating_mul(self.width()))?;
        let defaulted = listed.into_iter().filter(|entry| !self.node.get(&entry.name).is_written());
        let names = written.into_iter().chain(defaulted).map(|entry| entry.name);
        Ok(names.filter_map(|name| Some((name.clone(), self.get(&name)?))).collect())
    }

    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        let schema = self.schema.items();
        self.node.items().map(move |item| {
            let default = (!item.exists() && !schema.is_nullable()).then(|| self.default_of(schema));
            default.flatten().unwrap_or(self.child(item, schema))
        })
    }

    pub(in crate::api) fn to_json(self, budget: &Budget) -> Result<Value, Spent> {
        if self.node.is_map() {
            let fields = self.fields(budget)?.into_iter();
            fields.map(|(name, value)| Ok((name, value.to_json(budget)?))).collect()
        } else if self.node.is_list() {
            budget.spend(1)?;
            self.items().map(|item| item.to_json(budget)).collect()
        } else {
            budget.spend_bytes(self.node.target().range().len())?;
            Ok(self.node.to_json())
        }
    }
}
