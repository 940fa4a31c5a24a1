//! What the server asks of the schema in a CRD: that it is structural, and that its defaults and rules fit it.
//!
//! Mirrors `pkg/apis/apiextensions/validation` and `pkg/apiserver/schema/validation.go` of Kubernetes
//! apiextensions-apiserver 0.34.

use super::walk::Walk;
use crate::api::budget::Budget;
use crate::api::cel::Rule;
use crate::api::checks::Rule::OneOf;
use crate::api::objection::{Expected, FieldError, Hint, Response};
use crate::api::request::{Method, Request};
use crate::api::review::{Review, is_set};
use crate::api::schema::{Schema, Stored};
use crate::api::values::pattern;
use crate::yaml::Node;

const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const NOT_IN_ALTERNATIVE: &str = "must not be set within `allOf`, `anyOf`, `oneOf` or `not`";
const COMMON_KEYWORDS: &str = "type description properties items required default enum format pattern nullable \
    minimum maximum minLength maxLength minItems maxItems additionalProperties x-kubernetes-preserve-unknown-fields \
    x-kubernetes-int-or-string x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-validations";

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Root,
    Field,
    /// Within `allOf`, `anyOf`, `oneOf` or `not`, which may only bound values.
    Alternative,
}

#[derive(Clone, Copy)]
struct Place {
    level: Level,
    /// Server-side apply knows the keywords only until `items` or `additionalProperties`.
    is_typed: bool,
}

struct Structural<'r, 'a> {
    review: &'r mut Review<'a>,
    budget: Budget,
}

pub fn check_schema<'a>(review: &mut Review<'a>, root: Node<'a>) {
    let budget = Budget::for_bytes(root.target().range().len());
    Structural { review, budget }.schema(root, Place { level: Level::Root, is_typed: true });
}

/// The type of a keyword's value, if the server has the keyword. `Some(None)` takes any value.
fn type_of(keyword: &str) -> Option<Option<Expected>> {
    Some(Some(match keyword {
        "description" | "type" | "format" | "pattern" | "title" | "id" | "$schema" | "$ref" => Expected::Text,
        "x-kubernetes-list-type" | "x-kubernetes-map-type" => Expected::Text,
        "properties" | "not" | "patternProperties" | "definitions" | "dependencies" | "externalDocs" => Expected::Map,
        "required" | "enum" | "allOf" | "anyOf" | "oneOf" => Expected::List,
        "x-kubernetes-list-map-keys" | "x-kubernetes-validations" => Expected::List,
        "minimum" | "maximum" | "multipleOf" => Expected::Number,
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => Expected::Integer,
        "nullable" | "uniqueItems" | "exclusiveMinimum" | "exclusiveMaximum" | PRESERVES => Expected::Boolean,
        "x-kubernetes-int-or-string" | "x-kubernetes-embedded-resource" => Expected::Boolean,
        "default" | "example" | "items" | "additionalProperties" | "additionalItems" => return Some(None),
        _ => return None,
    }))
}

impl<'a> Structural<'_, 'a> {
    fn has_type(&mut self, value: Node<'a>, expected: Expected) -> bool {
        let fits = match expected {
            Expected::Text => value.is_text(),
            Expected::Map => value.is_map(),
            Expected::List => value.is_list(),
            Expected::Boolean => value.bool().is_some(),
            Expected::Integer => value.int().is_some(),
            _ => value.type_name() == "a number",
        };
        if !fits && value.exists() {
            self.review.refuse(value, FieldError::WrongType(expected));
        }
        fits
    }

    fn schema(&mut self, node: Node<'a>, place: Place) {
        let (mut has_type, mut has_items) = (false, false);
        let mut is_list = false;
        node.each_entry(|key, value| {
            let keyword = key.text();
            let Some(expected) = type_of(&keyword) else { return self.unknown(key, value, place) };
            match &*keyword {
                "type" => (has_type, is_list) = (has_type || is_set(value), value.is("array")),
                PRESERVES | "x-kubernetes-int-or-string" => has_type |= value.is_true(),
                "items" => has_items = value.exists(),
                _ => {}
            }
            if expected.map_or(value.exists(), |expected| self.has_type(value, expected)) {
                self.keyword(&keyword, value, node, place);
            }
        });
        if place.level != Level::Alternative && !has_type {
            self.review.missing(node, "type", "at each level of a CRD's schema");
        }
        if place.level != Level::Alternative && is_list && !has_items {
            self.review.missing(node, "items", "with type `array`");
        }
    }

    #[cold]
    fn unknown(&mut self, key: Node<'a>, value: Node<'a>, place: Place) {
        if !self.review.minds_unknown(value) || !self.review.has_room_to_drop() {
            return;
        }
        let hint = Hint::nearest(&key.text(), COMMON_KEYWORDS.split(' ').map(Into::into), 2).unwrap_or(Hint::None);
        if place.is_typed {
            self.review.unknown(key, hint, self.review.doubt_about_fields());
        } else {
            self.review.add(key, FieldError::UnknownField(hint), Response::Dropped, self.review.doubt_about_fields());
        }
    }

    fn inner(&mut self, node: Node<'a>, place: Place) {
        if self.has_type(node, Expected::Map) {
            self.schema(node, place);
        }
    }

    fn keyword(&mut self, keyword: &str, value: Node<'a>, owner: Node<'a>, place: Place) {
        let below = Place { level: if place.level == Level::Root { Level::Field } else { place.level }, ..place };
        let is_bound_only = place.level == Level::Alternative;
        match keyword {
            "additionalProperties" if is_bound_only && value.bool() == Some(false) => {}
            "description" | "title" | "default" | "additionalProperties" if is_bound_only => {
                self.review.forbid(value, NOT_IN_ALTERNATIVE);
            }
            "description" => {}
            "type" if value.is_empty_text() => {}
            "type" if place.level == Level::Root => OneOf(&["object"]).apply(self.review, value),
            // A field that is an integer or a string may spell that out.
            "type" if is_bound_only && (value.is("integer") || value.is("string")) => {}
            "type" if is_bound_only => self.review.invalid(value, NOT_IN_ALTERNATIVE),
            "type" => OneOf(TYPES).apply(self.review, value),
            "properties" => value.each_entry(|name, field| {
                if place.level == Level::Root && name.is("metadata") {
                    self.metadata(field);
                }
                self.inner(field, below);
            }),
            "items" if value.is_list() => self.review.forbid(value, "must be one schema, not a list of them"),
            "items" if value.is_map() => self.schema(value, Place { is_typed: false, ..below }),
            "additionalProperties" => self.additional_properties(value, owner, place, below),
            "allOf" | "anyOf" | "oneOf" | "not" => {
                for part in value.items().chain(value.is_map().then_some(value)) {
                    self.inner(part, Place { level: Level::Alternative, ..place });
                }
            }
            "required" | "x-kubernetes-list-map-keys" => {
                value.items().for_each(|name| _ = self.has_type(name, Expected::Text));
                if keyword != "required" && is_set(value) && !owner.get("x-kubernetes-list-type").is("map") {
                    self.review.invalid(value, "may be set only with `x-kubernetes-list-type: map`");
                }
            }
            "id" | "$ref" | "$schema" | "additionalItems" => self.review.forbid(value, "is not supported in a CRD"),
            "patternProperties" | "definitions" | "dependencies" if value.pairs().next().is_some() => {
                self.review.invalid(value, "is not supported in a CRD");
            }
            "uniqueItems" if value.is_true() => {
                self.review.invalid(value, "must not be true, and `x-kubernetes-list-type: set` says the same");
            }
            PRESERVES if !value.is_true() => self.review.invalid(value, "must be true or left out"),
            "nullable" if value.is_true() && place.level != Level::Field => {
                self.review.invalid(value, "must not be true at this level");
            }
            "pattern" => {
                if let Some(what) = pattern::unsupported_by_go(&value.text()) {
                    self.review.invalid(value, format!("must be a regular expression of Go, and has {what}"));
                }
            }
            "x-kubernetes-list-type" => self.list_type(value, Schema::of_crd(owner)),
            "x-kubernetes-map-type" => self.only_for("object", &["atomic", "granular"], value, owner),
            "x-kubernetes-embedded-resource" if value.is_true() && !owner.get("type").is("object") => {
                self.review.invalid(value, "may be true only with type `object`");
            }
            "x-kubernetes-validations" => value.items().for_each(|item| self.rule(item, owner, place)),
            "default" => self.default(value, Schema::of_crd(owner)),
            _ => {}
        }
    }

    fn metadata(&mut self, schema: Node<'a>) {
        for field in schema.get("properties").entries() {
            if !matches!(&*field.name, "name" | "generateName") {
                self.review
                    .invalid(field.key, "must not be in the schema, which may only bound `name` and `generateName`");
            }
        }
    }

    fn additional_properties(&mut self, value: Node<'a>, owner: Node<'a>, place: Place, below: Place) {
        if place.level == Level::Root {
            self.review.invalid(value, "must not be set at the root of the schema");
        } else if !value.is_true() && owner.get("properties").pairs().next().is_some() {
            self.review.invalid(value, "must not be set beside `properties`");
        } else if value.bool().is_none() {
            self.inner(value, Place { is_typed: false, ..below });
        }
    }

    fn only_for(&mut self, wanted: &str, words: &'static [&'static str], value: Node<'a>, owner: Node<'a>) {
        OneOf(words).apply(self.review, value);
        if !owner.get("type").is(wanted) {
            self.review.invalid(value, format!("may be set only with type `{wanted}`"));
        }
    }

    fn list_type(&mut self, value: Node<'a>, list: Schema<'a>) {
        self.only_for("array", &["atomic", "set", "map"], value, list.node);
        let item = list.items();
        if value.is("set") && item.has_type("object") && !item.node.get("x-kubernetes-map-type").is("atomic") {
            self.review.invalid(value, "may be `set` only for scalars, or for items that are atomic");
        }
        if !value.is("map") {
            return;
        }
        self.review.require(list.node, "x-kubernetes-list-map-keys", "with `x-kubernetes-list-type: map`");
        for key in list.list_keys().items().take(crate::limits::OBJECTIONS).filter(|_| !item.is_any()) {
            let (name, field) = (key.text(), item.part(item.properties().get(&key.text())));
            if field.is_any() || field.has_type("object") || field.has_type("array") {
                self.review.invalid(key, "must name a scalar field of the items");
            } else if !field.default().exists() && !item.node.get("required").items().any(|own| own.is(&name)) {
                self.review.invalid(key, "must name a field that is required or has a default");
            }
        }
    }

    fn rule(&mut self, item: Node<'a>, owner: Node<'a>, place: Place) {
        if !self.has_type(item, Expected::Map) {
            return;
        }
        self.review.require(item, "rule", "");
        let schema = if place.level == Level::Root { Schema::of_root(owner) } else { Schema::of_crd(owner) };
        for source in item.get_each(["rule", "messageExpression"]) {
            let rule = source.non_empty_str().map(|text| Rule::of(&text));
            if let Some(defect) = rule.and_then(|rule| rule.defect(schema, &self.budget)) {
                self.review.invalid(source, defect);
            }
        }
    }

    /// A default is held to its own schema, and may have no unknown field.
    fn default(&mut self, value: Node<'a>, schema: Schema<'a>) {
        let mut own = Review::new(self.review.resource, Request { method: Method::Replace, ..self.review.request });
        Walk::new(&mut own, value).value(Stored::new(value, schema, Method::Replace), false);
        for objection in own.objections {
            match objection.error {
                FieldError::UnknownField(_) => {
                    self.review.invalid(objection.field, "must be a field that the schema has")
                }
                // The keys of a list are not looked at in a default.
                FieldError::Duplicate { .. } => {}
                error => {
                    self.review.add_by(objection.schema.unwrap_or(value), objection.field, error, objection.response)
                }
            }
        }
    }
}
