//! The one walk over an object: it holds each value to its type, and runs the checks of each struct on the way.
//!
//! As in Go, null passes for any type, and the last of two equal keys counts.

use super::hints::Scope;
use super::types::{ApiType, Field, FieldSet, MAX_FIELDS, Struct};
use crate::api::checks::{Check, LABEL_KEY, LABEL_VALUE, Names, Rule, choices, v1};
use crate::api::custom;
use crate::api::objection::{Doubt, Expected, FieldError, Hint, Response};
use crate::api::review::{Review, Seen, is_set};
use crate::api::values::quantity::Quantity;
use crate::api::values::{base64, time};
use crate::yaml::Node;

#[derive(Clone, Copy)]
struct Place<'s> {
    /// The struct that the value is in, and the position of its field.
    parent: Option<(&'s Scope<'s>, usize)>,
    /// False within a `status`, where only types count.
    is_checked: bool,
}

pub fn check(review: &mut Review<'_>, wanted: &ApiType) {
    value(review, review.resource.root(), wanted, Place { parent: None, is_checked: true });
}

/// The position of each field in a set.
fn positions(mut set: FieldSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(position)
    })
}

/// Whether the value itself has its type, whatever it holds.
#[inline]
fn value<'a>(review: &mut Review<'a>, node: Node<'a>, wanted: &ApiType, place: Place<'_>) -> bool {
    let (fits, expected) = match wanted {
        ApiType::Any => return true,
        ApiType::Text | ApiType::Base64 | ApiType::Time => (node.is_text(), Expected::Text),
        ApiType::Boolean => (node.bool().is_some(), Expected::Boolean),
        ApiType::Int32 => (is_int32(node), Expected::Int32),
        ApiType::Int64 => (node.int().is_some(), Expected::Integer),
        ApiType::IntOrText => (node.is_text() || is_int32(node), Expected::IntegerOrText),
        ApiType::Quantity => (!node.is_map() && !node.is_list() && node.bool().is_none(), Expected::Quantity),
        ApiType::List(_) => (node.is_list(), Expected::List),
        ApiType::Map(_) | ApiType::Struct(_) | ApiType::Schema => (node.is_map(), Expected::Map),
    };
    if fits && !matches!(wanted, ApiType::Text) {
        return content(review, node, wanted, place);
    }
    // Go reads bytes from a list of numbers too.
    let fits = fits || !node.exists() || (matches!(wanted, ApiType::Base64) && node.is_list());
    if !fits {
        let wraps = matches!(wanted, ApiType::Int32) && node.int().is_some() && review.is_server_side();
        review.add(node, FieldError::WrongType(expected), Response::RefusedOnApply, wraps.then_some(Doubt::Wraps));
    }
    fits
}

fn is_int32(node: Node<'_>) -> bool {
    node.int().is_some_and(|value| i32::try_from(value).is_ok())
}

fn content<'a>(review: &mut Review<'a>, node: Node<'a>, wanted: &ApiType, place: Place<'_>) -> bool {
    let reason = match wanted {
        ApiType::Quantity if node.exists() && Quantity::of(node).is_none() => {
            "must be an amount such as `500m`, `2` or `512Mi`"
        }
        ApiType::Base64 if !base64::is_valid(&node.text()) => "must be base64, with its padding",
        ApiType::Time if time::timestamp(&node.text()).is_none() => "must be a time such as `2026-01-31T12:00:00Z`",
        _ => {
            match wanted {
                ApiType::List(item) => node.items().for_each(|node| list_item(review, node, item, place)),
                ApiType::Map(item) => node.each_entry(|_, node| _ = value(review, node, item, place)),
                ApiType::Struct(own) => structure(review, node, own, place),
                ApiType::Schema => custom::check_schema(review, node),
                _ => {}
            }
            return true;
        }
    };
    review.invalid(node, reason);
    false
}

/// An item that is null is an empty struct, which may lack what it needs.
fn list_item<'a>(review: &mut Review<'a>, node: Node<'a>, wanted: &ApiType, place: Place<'_>) {
    match wanted {
        ApiType::Struct(own) if !node.exists() => structure(review, node, own, place),
        _ => _ = value(review, node, wanted, place),
    }
}

fn structure<'a>(review: &mut Review<'a>, node: Node<'a>, own: &Struct, place: Place<'_>) {
    let scope = Scope { own, parent: place.parent };
    let (mut values, mut written) = ([0; MAX_FIELDS], 0);
    let mut note = |key: Node<'a>, value: Node<'a>| {
        let position = key.as_plain().map_or_else(|| own.position(key.text().as_bytes()), |name| own.position(name));
        position.map(|position| (values[position], written) = (value.index(), written | 1 << position)).is_some()
    };
    if !node.pairs().all(|(key, value)| note(key, value) || (own.is_open && !key.is_merge_key())) {
        for entry in node.entries() {
            if !note(entry.key, entry.value) && !own.is_open {
                unknown_field(review, entry.key, entry.value, &scope);
            }
        }
    }

    let tree = review.resource.tree();
    let (mut set, mut are_typed): (FieldSet, _) = (0, true);
    for position in positions(written) {
        let (field, child) = (&own.fields[position], tree.node(values[position]));
        let is_checked = place.is_checked && own.unchecked & 1 << position == 0;
        let is_typed = value(review, child, &field.wanted, Place { parent: Some((&scope, position)), is_checked });
        let is_set = is_set(child) || (child.exists() && matches!(field.wanted, ApiType::IntOrText));
        if is_typed && is_checked && (is_set || child.exists()) {
            field.checks.iter().for_each(|check| check_field(review, check, field, child, node));
        }
        set |= FieldSet::from(is_set || !is_typed) << position;
        are_typed &= is_typed;
    }
    if place.is_checked {
        positions(own.required & !set).for_each(|position| review.missing(node, own.fields[position].name, ""));
    }
    for (check, named) in own.checks.iter().filter(|_| place.is_checked && are_typed) {
        let mut chosen = positions(set & named);
        match (check, chosen.next(), chosen.next()) {
            (Check::Also(function), ..) => function(review, node),
            (Check::ExactlyOne(names), None, _) => review.add(
                node,
                FieldError::Invalid(format!("must have one of {}", choices(*names)).into()),
                Response::RefusedOnApply,
                review.request.may_patch.then_some(Doubt::Patch),
            ),
            (_, Some(one), Some(other)) => {
                let (first, second) = if values[one] < values[other] { (one, other) } else { (other, one) };
                review.refuse(tree.node(values[second]), FieldError::Conflict(tree.node(values[first])));
            }
            _ => {}
        }
    }
}

#[cold]
fn unknown_field<'a>(review: &mut Review<'a>, key: Node<'a>, value: Node<'a>, scope: &Scope<'_>) {
    if review.is_full() || !review.minds_unknown(value) {
        return;
    }
    let hint = scope.hint(&key.text(), value);
    review.unknown(key, hint, review.doubt_about_fields());
}

fn check_field<'a>(review: &mut Review<'a>, check: &Check, field: &Field, node: Node<'a>, parent: Node<'a>) {
    match check {
        Check::Is(..) if node.is_empty_text() => {}
        Check::Is(_, rule) | Check::IsEvenEmpty(_, rule) => match field.wanted {
            ApiType::List(_) => node.items().for_each(|item| rule.apply(review, item)),
            ApiType::Map(_) => node.each_entry(|_, value| rule.apply(review, value)),
            _ => rule.apply(review, node),
        },
        Check::Keys(_, rule) => node.each_entry(|key, value| {
            if review.is_sent(value) {
                Rule::apply(*rule, review, key);
            }
        }),
        Check::Labels(_) => node.each_entry(|key, value| {
            if review.is_sent(value) {
                LABEL_KEY.apply(review, key);
                LABEL_VALUE.apply(review, value);
            }
        }),
        Check::MaxItems(_, most) if node.items().count() > *most => {
            review.invalid(node, format!("must have at most {most} items"));
        }
        Check::Unique(_, name) if node.items().nth(1).is_some() => {
            let mut seen = Seen::default();
            for key in node.items().map(|item| item.at(name)).filter(|key| is_set(*key)) {
                review.unique(&mut seen, key.text(), key);
            }
        }
        Check::ListKeys(_, names) if review.is_server_side() => list_keys(review, node, names),
        Check::Since(_, minor) if review.is_before(v1(*minor)) => {
            review.unknown(node.key().unwrap_or(node), Hint::Since(v1(*minor)), None);
        }
        Check::Field(_, function) => function(review, node),
        Check::With(_, function) => function(review, parent),
        _ => {}
    }
}

/// Server-side apply cannot merge a list in which two items have the same keys.
fn list_keys<'a>(review: &mut Review<'a>, list: Node<'a>, names: Names) {
    let mut seen = Seen::default();
    for item in list.items() {
        let key = names.first().map_or(item, |name| item.get(name));
        let protocol = names.get(1).map(|name| item.get(name).str().unwrap_or("TCP".into()));
        if !item.exists() {
            review.invalid(item, "must not be null with server-side apply");
        } else if let Some(first) = seen.insert((key.text(), protocol), key.or(item)) {
            let first = review.resource.tree().node(first);
            review.refuse(key.or(item), FieldError::Duplicate { first, only_server_side: true });
        }
    }
}
