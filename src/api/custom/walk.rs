//! The one walk over a custom object: unknown fields, types, required fields, lists, alternatives and rules.
//!
//! Mirrors `Validate` in `pkg/registry/customresource/strategy.go` of Kubernetes apiextensions-apiserver 0.34.

use super::hints::hint;
use super::keywords::{self, Keywords};
use super::rules::{self, Judgement};
use crate::api::budget::Budget;
use crate::api::checks::{choices, metadata};
use crate::api::objection::{FieldError, Response};
use crate::api::review::{Review, Seen};
use crate::api::schema::{Schema, Stored};
use crate::limits;
use crate::yaml::Node;

/// What trying one alternative has shown so far.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Trial {
    Fits,
    Undecided,
    Fails,
}

pub struct Walk<'r, 'a> {
    review: &'r mut Review<'a>,
    budget: Budget,
    /// The maps that the walk is in.
    around: Vec<Stored<'a>>,
    /// Set while an alternative is tried. Nothing is reported then.
    trial: Option<Trial>,
    depth: usize,
    /// A pattern or a rule could not be evaluated.
    undecided: Option<Node<'a>>,
}

impl<'r, 'a> Walk<'r, 'a> {
    /// The work is bounded by the size of `input`.
    pub fn new(review: &'r mut Review<'a>, input: Node<'a>) -> Self {
        let budget = Budget::for_bytes(input.target().range().len());
        Self { review, budget, around: Vec::new(), trial: None, depth: 0, undecided: None }
    }

    pub fn object(mut self, object: Stored<'a>) {
        self.value(object, true);
        if let Some(part) = self.undecided.or(self.budget.is_spent().then_some(object.schema.node)) {
            self.review.add_by(part, object.node, FieldError::Undecided, Response::RefusedOnApply);
        }
    }

    /// A default is in the CRD, where it was validated, so it only counts against an alternative.
    fn refuse(&mut self, value: Stored<'a>, field: Node<'a>, error: FieldError<'a>, part: Node<'a>) {
        match &mut self.trial {
            Some(trial) => *trial = Trial::Fails,
            None if value.is_default => {}
            None => self.review.add_by(part, field, error, Response::RefusedOnApply),
        }
    }

    fn leave_undecided(&mut self, part: Node<'a>) {
        self.undecided.get_or_insert(part);
        self.trial = self.trial.map(|trial| if trial == Trial::Fails { trial } else { Trial::Undecided });
    }

    /// Holds a value to its own schema, which alone says what is pruned and has rules.
    pub fn value(&mut self, value: Stored<'a>, with_rules: bool) {
        let before = self.review.objections.len();
        if value.is_default || self.review.is_full() {
            return;
        }
        let Some(keywords) = self.hold(value, value.schema, false) else { return };
        if value.node.is_map() {
            self.fields(value, &keywords, with_rules);
        } else if value.node.is_list() {
            value.items().for_each(|item| self.value(item, with_rules));
        }
        if !keywords.has_others {
            return;
        }
        if value.node.is_list() {
            self.distinct_items(value);
        } else if value.node.is_map() && value.schema.is_embedded_resource() {
            self.embedded_resource(value.node);
        }
        // The name that a rule of the whole object sees is not made yet.
        let is_unnamed = self.around.is_empty() && self.review.resource.name_is_generated;
        if with_rules && value.node.exists() && !is_unnamed {
            self.rules(value, before);
        }
    }

    fn fields(&mut self, map: Stored<'a>, keywords: &Keywords<'a>, with_rules: bool) {
        let (schema, Keywords { properties, additional_properties, .. }) = (map.schema, *keywords);
        let width = 1 + properties.pairs().count() / 4;
        self.around.push(map);
        map.node.each_entry(|key, written| {
            let name = key.text();
            if self.budget.spend(width).is_err() {
                return;
            }
            let own = schema.part(properties.get(&name).or(additional_properties));
            if schema.implies(&name) {
                map.get(&name).into_iter().for_each(|value| _ = self.hold(value, own, true));
            } else if own.is_any() {
                self.unknown(map, key, written);
            } else if let Some(value) = map.settle(written, own).filter(|_| !schema.ignores(&name)) {
                self.value(value, with_rules);
            }
        });
        self.around.pop();
    }

    fn embedded_resource(&mut self, object: Node<'a>) {
        ["apiVersion", "kind"].into_iter().for_each(|name| self.review.require(object, name, "in an embedded object"));
        metadata::labels_and_annotations(self.review, object.get("metadata"));
    }

    #[cold]
    fn unknown(&mut self, map: Stored<'a>, key: Node<'a>, written: Node<'a>) {
        if !map.schema.prunes(&key.text()) || !self.review.minds_unknown(written) || !self.review.has_room_to_drop() {
            return;
        }
        // Server-side apply knows no fields below one that preserves them, nor in a struct that lists none.
        let is_typed = map.schema.properties().pairs().next().is_some()
            && !self.around.iter().any(|outer| outer.schema.preserves_unknown_fields());
        let response =
            if is_typed && self.review.is_server_side() { Response::RefusedOnApply } else { Response::Dropped };
        let hint = hint(&key.text(), self.review.resource.root(), &self.around);
        self.review.add_by(map.schema.properties().or(map.schema.node), key, FieldError::UnknownField(hint), response);
    }

    fn distinct_items(&mut self, list: Stored<'a>) {
        let (kind, keys) = (list.schema.list_type(), list.schema.list_keys());
        if !(kind.is("set") || (kind.is("map") && keys.items().next().is_some())) || list.items().nth(1).is_none() {
            return;
        }
        let mut seen = Seen::default();
        for item in list.items().filter(|item| !item.is_default) {
            let parts: Vec<_> =
                if kind.is("set") { vec![Some(item)] } else { keys.items().map(|key| item.get(&key.text())).collect() };
            let json = |part: &Option<Stored<'_>>| part.map(|part| part.to_json(&self.budget)).transpose();
            let Ok(identity) = parts.iter().map(json).collect::<Result<Vec<_>, _>>() else { return };
            let field = parts.into_iter().flatten().find(|part| !part.is_default).unwrap_or(item).node;
            if let Some(first) = self.budget.spend(item.width()).ok().and_then(|()| seen.insert(identity, field)) {
                let first = self.review.resource.tree().node(first);
                self.refuse(item, field, FieldError::Duplicate { first, only_server_side: false }, kind);
            }
        }
    }

    /// `before` is how many objections there were before those to this value.
    fn rules(&mut self, value: Stored<'a>, before: usize) {
        let is_refused = |objection: &crate::api::Objection<'_>| objection.response == Response::RefusedOnApply;
        let is_sound = !self.review.objections[before..].iter().any(is_refused);
        for item in value.schema.rules().items() {
            match rules::judge(item, value, None, &self.budget) {
                Judgement::Holds => {}
                // A rule that stumbles over what is refused anyway tells nothing new.
                Judgement::Undecided | Judgement::Refuses(_, FieldError::BreaksRule { failure: Some(_), .. })
                    if !is_sound => {}
                Judgement::Undecided => self.leave_undecided(item),
                Judgement::Refuses(field, error) => self.refuse(value, field, error, item.get("rule")),
            }
        }
    }

    /// Holds a value to the keywords of any schema, and with `descends` its parts too. `None` unless it has its type.
    fn hold(&mut self, value: Stored<'a>, schema: Schema<'a>, descends: bool) -> Option<Keywords<'a>> {
        if schema.is_any() {
            return None;
        }
        let keywords = Keywords::of(schema);
        if self.depth > 2 * limits::NESTING || self.budget.spend(1 + keywords.count).is_err() {
            self.leave_undecided(schema.node);
            return None;
        }
        if let Some(expected) = keywords.wrong_type(value.node, schema) {
            self.refuse(value, value.node, FieldError::WrongType(expected), keywords.types.or(schema.node));
            return None;
        }
        if keywords.has_others || descends {
            self.depth += 1;
            schema.node.each_entry(|keyword, bound| match &*keyword.text() {
                "type" | "description" => {}
                keyword if value.node.exists() || keyword == "enum" => {
                    self.keyword(keyword, bound, value, schema, descends);
                }
                _ => {}
            });
            self.depth -= 1;
        }
        Some(keywords)
    }

    fn keyword(&mut self, keyword: &str, bound: Node<'a>, value: Stored<'a>, schema: Schema<'a>, descends: bool) {
        match keyword {
            "required" if value.node.is_map() => {
                let width = value.width();
                for name in bound.items() {
                    let text = name.text();
                    if self.budget.spend(width).is_err() {
                        return self.leave_undecided(name);
                    } else if value.get(&text).is_none() && !value.schema.ignores(&text) {
                        self.refuse(
                            value,
                            value.node,
                            FieldError::Required { name: text, when: "by its schema" },
                            name,
                        );
                    }
                }
            }
            "properties" if descends && value.node.is_map() => bound.each_entry(|name, own| {
                if self.budget.spend(value.width()).is_err() {
                    self.leave_undecided(own);
                } else if let Some(field) = value.get(&name.text()) {
                    self.hold(field, schema.part(own), true);
                }
            }),
            "items" if descends => value.items().for_each(|item| _ = self.hold(item, schema.part(bound), true)),
            "allOf" => bound.items().for_each(|part| _ = self.hold(value, schema.part(part), true)),
            "anyOf" | "oneOf" | "not" => self.alternatives(keyword, bound, value, schema),
            _ => match keywords::broken(keyword, bound, value, schema, &self.budget) {
                Ok(None) => {}
                Ok(Some(reason)) => self.refuse(value, value.node, FieldError::Invalid(reason), bound),
                Err(_) => self.leave_undecided(bound),
            },
        }
    }

    fn alternatives(&mut self, keyword: &str, bound: Node<'a>, value: Stored<'a>, schema: Schema<'a>) {
        let (outer, mut fitting, mut undecided) = (self.trial, 0, 0);
        for part in bound.items().chain(bound.is_map().then_some(bound)) {
            let part = schema.part(part);
            self.trial =
                Some(if part.is_any() || self.budget.spend(1).is_err() { Trial::Undecided } else { Trial::Fits });
            self.hold(value, part, true);
            fitting += usize::from(self.trial == Some(Trial::Fits));
            undecided += usize::from(self.trial == Some(Trial::Undecided));
        }
        self.trial = outer;
        let amount = match keyword {
            "not" if fitting > 0 => "not have",
            "oneOf" if fitting > 1 => "have only one of",
            "anyOf" | "oneOf" if fitting + undecided == 0 && bound.items().next().is_some() => "have one of",
            _ if undecided > 0 => return self.leave_undecided(bound),
            _ => return,
        };
        let reason = format!("must {amount} {}", forms(bound));
        self.refuse(value, value.node, FieldError::Invalid(reason.into()), bound);
    }
}

/// Names the alternatives by the field that each requires, as most do.
fn forms(alternatives: Node<'_>) -> String {
    let required = |part: Node<'_>| {
        let mut names = part.get("required").items();
        Some(crate::text::shortened(&names.next().filter(|_| names.next().is_none())?.text(), 60).into_owned())
    };
    match alternatives.items().map(required).collect::<Option<Vec<_>>>() {
        Some(names) if (2..=12).contains(&names.len()) => choices(names),
        _ if alternatives.is_map() => "the form that its schema rules out".to_owned(),
        _ => "the forms that its schema offers".to_owned(),
    }
}
