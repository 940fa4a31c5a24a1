//! The keywords of a schema that bound one value by itself.
//!
//! Mirrors `pkg/validation/validate` of kube-openapi.

use std::borrow::Cow;

use crate::api::budget::{Budget, Spent};
use crate::api::checks::choices;
use crate::api::objection::Expected;
use crate::api::schema::{Schema, Stored};
use crate::api::values::formats;
use crate::api::values::pattern::Pattern;
use crate::text;
use crate::yaml::{Node, Scalar};

const MAX_CHOICES: usize = 12;

fn number(node: Node<'_>) -> Option<f64> {
    match node.scalar()? {
        Scalar::Int(value) => Some(value as f64),
        Scalar::Float(value) => Some(value),
        _ => None,
    }
}

fn is_integer(node: Node<'_>) -> bool {
    number(node).is_some_and(|value| value.fract() == 0.0)
}

/// The keywords that most levels of a schema have, found in one pass.
#[derive(Clone, Copy)]
pub struct Keywords<'a> {
    /// The value of `type`. A JSON schema may list several.
    pub types: Node<'a>,
    pub properties: Node<'a>,
    pub additional_properties: Node<'a>,
    /// It has one that does more than describe the value or its parts.
    pub has_others: bool,
    pub count: usize,
}

impl<'a> Keywords<'a> {
    pub fn of(schema: Schema<'a>) -> Self {
        let absent = schema.node.absent();
        let mut own =
            Self { types: absent, properties: absent, additional_properties: absent, has_others: false, count: 0 };
        let mut is_plain = true;
        for (keyword, value) in schema.node.pairs() {
            own.count += 1;
            match keyword.as_plain() {
                Some(b"type") => own.types = value,
                Some(b"properties") => own.properties = value,
                Some(b"additionalProperties") => own.additional_properties = value,
                Some(b"description" | b"default" | b"items") => {}
                other => (own.has_others, is_plain) = (true, is_plain && other.is_some()),
            }
        }
        if !is_plain {
            [own.types, own.properties, own.additional_properties] =
                schema.node.get_each(["type", "properties", "additionalProperties"]);
        }
        own
    }

    /// The type that a value should have, if it has another.
    pub fn wrong_type(&self, value: Node<'_>, schema: Schema<'_>) -> Option<Expected> {
        let judge = |name: Node<'_>| match &*name.text() {
            // The server's validator lets a list pass for any text that has a format.
            "string" if value.is_list() && schema.node.get("format").exists() => None,
            "string" => (!value.is_text()).then_some(Expected::Text),
            "object" => (!value.is_map()).then_some(Expected::Map),
            "array" => (!value.is_list()).then_some(Expected::List),
            "boolean" => value.bool().is_none().then_some(Expected::Boolean),
            "integer" => (!is_integer(value)).then_some(Expected::Integer),
            "number" => number(value).is_none().then_some(Expected::Number),
            _ => None,
        };
        let expected = if self.has_others && schema.node.get("x-kubernetes-int-or-string").is_true() {
            (!value.is_text() && !is_integer(value)).then_some(Expected::IntegerOrText)
        } else if self.types.is_list() {
            let each = self.types.items().filter(|name| !name.is("null")).map(judge);
            each.reduce(|first, other| other.and(first)).flatten()
        } else {
            judge(self.types)
        };
        expected.filter(|_| value.exists() || !schema.is_nullable())
    }
}

/// How a value breaks a keyword, to complete "the field ...". An error means that this cannot be told.
pub fn broken(
    keyword: &str,
    bound: Node<'_>,
    value: Stored<'_>,
    schema: Schema<'_>,
    budget: &Budget,
) -> Result<Option<Cow<'static, str>>, Spent> {
    let node = value.node;
    let reason = match keyword {
        "enum" if bound.items().next().is_some() => not_among(value, bound, budget)?,
        "pattern" if let Some(text) = node.str() => {
            let pattern = bound.text();
            let is_match = Pattern::of(&pattern).is_match(&text, budget).ok_or(Spent)?;
            (!is_match).then(|| format!("must match `{}`", text::shortened(&pattern, 120)))
        }
        "format" if let Some(text) = node.str() => {
            budget.spend_bytes(text.len())?;
            return Ok(formats::check(&bound.text(), &text).map(Cow::Borrowed));
        }
        "format" if bound.is("int32") && schema.has_type("integer") => {
            node.int().filter(|value| i32::try_from(*value).is_err()).map(|_| "must fit in 32 bits".to_owned())
        }
        "minimum" | "maximum" => number(node).and_then(|own| out_of_range(own, keyword == "minimum", bound, schema)),
        "multipleOf" => {
            let remainder = node.int().zip(bound.int()).and_then(|(own, factor)| own.checked_rem(factor));
            remainder.filter(|remainder| *remainder != 0).map(|_| format!("must be a multiple of {}", bound.text()))
        }
        "minLength" | "maxLength" if let Some(text) = node.str() => {
            budget.spend_bytes(text.len())?;
            wrong_count(text.chars().count(), keyword, bound, "character")
        }
        "minItems" | "maxItems" if node.is_list() => wrong_count(node.items().count(), keyword, bound, "item"),
        "minProperties" | "maxProperties" if node.is_map() => {
            wrong_count(value.fields(budget)?.len(), keyword, bound, "field")
        }
        _ => None,
    };
    Ok(reason.map(Cow::Owned))
}

fn not_among(value: Stored<'_>, allowed: Node<'_>, budget: &Budget) -> Result<Option<String>, Spent> {
    budget.spend(allowed.items().count())?;
    let is_among = match value.node.scalar() {
        Some(own) => {
            let amount = number(value.node);
            allowed
                .items()
                .any(|one| if amount.is_some() { number(one) == amount } else { one.scalar().as_ref() == Some(&own) })
        }
        None => {
            budget.spend_bytes(allowed.target().range().len())?;
            let own = value.to_json(budget)?;
            allowed.items().any(|one| one.to_json() == own)
        }
    };
    let word = |one: Node<'_>| match one.non_empty_str() {
        Some(text) => text::shortened(&text, 60).into_owned(),
        None => text::shortened(&one.to_json().to_string(), 60).into_owned(),
    };
    Ok((!is_among).then(|| match allowed.items().count() {
        count if count > MAX_CHOICES => format!("must be one of the {count} values that its schema lists"),
        _ => format!("must be {}", choices(allowed.items().map(word))),
    }))
}

fn out_of_range(own: f64, is_least: bool, bound: Node<'_>, schema: Schema<'_>) -> Option<String> {
    let limit = number(bound)?;
    let is_exclusive = schema.node.get(if is_least { "exclusiveMinimum" } else { "exclusiveMaximum" }).is_true();
    let (is_within, words) = match (is_least, is_exclusive) {
        (true, true) => (own > limit, "above"),
        (true, false) => (own >= limit, "at least"),
        (false, true) => (own < limit, "below"),
        (false, false) => (own <= limit, "at most"),
    };
    (!is_within).then(|| format!("must be {words} {}", bound.text()))
}

fn wrong_count(count: usize, keyword: &str, bound: Node<'_>, noun: &str) -> Option<String> {
    let limit = usize::try_from(bound.int()?).ok()?;
    match keyword.starts_with("min") {
        true if count == 0 && limit == 1 => Some("must not be empty".to_owned()),
        true => (count < limit).then(|| format!("must have at least {}", text::count(limit, noun))),
        false => (count > limit).then(|| format!("must have at most {}", text::count(limit, noun))),
    }
}
