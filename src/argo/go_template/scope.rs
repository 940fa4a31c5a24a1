//! What the templates of one Application share: their options, and the work that they may do.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::{Entries, Map, Stop, Value};
use crate::limits;

/// What a step costs, and a value besides its text.
pub const STEP: usize = 32;

/// The option `missingkey`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum MissingKey {
    #[default]
    NoValue,
    Zero,
    Error,
}

#[derive(Default)]
pub struct Scope {
    pub missing_key: MissingKey,
    /// Every map is known only in part.
    pub may_lack_any_key: bool,
    /// The keys that were needed of maps that are known only in part. Each was taken as empty.
    pub lacking: Vec<Rc<str>>,
    /// Such a key that the present action has asked for, and may yet have a default for.
    pub asked: Option<Rc<str>>,
    work: usize,
    /// Changed maps as they were. Putting them back frees a map that was made to hold itself.
    originals: FxHashMap<*const Map, (Rc<Map>, Entries)>,
}

impl Scope {
    /// Otherwise every map is as it was when this is dropped.
    pub fn keep_changes(mut self) {
        self.originals.clear();
    }

    pub fn work(&self) -> usize {
        self.work
    }

    /// Counts bytes that are about to be read or made.
    pub fn spend(&mut self, bytes: usize) -> Result<(), Stop> {
        self.work = self.work.saturating_add(bytes);
        if self.work > limits::TEMPLATE_BYTES { Err(Stop::PastLimit) } else { Ok(()) }
    }

    /// Counts all of a value, and gives its size. One that passes can be walked by recursion.
    pub fn weigh(&mut self, value: &Value) -> Result<usize, Stop> {
        let before = self.work;
        self.weigh_at(value, 0)?;
        Ok(self.work - before)
    }

    fn weigh_at(&mut self, value: &Value, depth: usize) -> Result<(), Stop> {
        if depth > limits::NESTING {
            return Err(Stop::PastLimit);
        }
        // Indented output grows with the depth.
        self.spend(STEP + depth)?;
        match value {
            Value::Text(text) => self.spend(text.len()),
            Value::List(items) => items.iter().try_for_each(|item| self.weigh_at(item, depth + 1)),
            Value::Map(map) => map.entries.borrow().iter().try_for_each(|(key, value)| {
                self.spend(STEP + key.len())?;
                self.weigh_at(value, depth + 1)
            }),
            _ => Ok(()),
        }
    }

    /// To be called before a map is changed.
    pub fn will_change(&mut self, map: &Rc<Map>) -> Result<(), Stop> {
        if self.originals.contains_key(&Rc::as_ptr(map)) {
            return Ok(());
        }
        let entries = map.entries.borrow().clone();
        let size = entries.len() * STEP;
        self.originals.insert(Rc::as_ptr(map), (Rc::clone(map), entries));
        self.spend(size)
    }

    /// Merges as mergo does: maps at any depth; without `overrides`, only into what is empty.
    pub fn merge(&mut self, into: &Rc<Map>, from: &Map, overrides: bool, depth: usize) -> Result<(), Stop> {
        if depth > limits::NESTING {
            return Err(Stop::PastLimit);
        }
        self.will_change(into)?;
        for (key, value) in from.pairs() {
            self.spend(STEP + key.len())?;
            match (into.get(&key), &value) {
                (Some(Value::Map(into)), Value::Map(from)) => self.merge(&into, from, overrides, depth + 1)?,
                (Some(own), _) if !overrides && own.is_true() => {}
                _ if !overrides && value.is_nil() => {}
                _ => into.insert(key, value),
            }
        }
        Ok(())
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        // All are held until the last is put back, so that no long chain is freed by recursion.
        for (map, entries) in self.originals.values_mut() {
            map.entries.replace(std::mem::take(entries));
        }
    }
}
