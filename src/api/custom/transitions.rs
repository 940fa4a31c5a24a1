//! The CEL rules that compare a custom object with what it was.
//!
//! Mirrors `pkg/apiserver/schema/cel/validation.go` of Kubernetes apiextensions-apiserver 0.34.

use super::rules::{self, Judgement};
use crate::api::budget::{Budget, Spent};
use crate::api::cel::Rule;
use crate::api::objection::FieldError;
use crate::api::request::Method;
use crate::api::schema::{Schema, Stored};
use crate::manifest::Resource;
use crate::yaml::Node;

#[derive(Default)]
pub struct Transitions<'a> {
    /// The old value, the new one, and the rule's message.
    pub broken: Vec<(Node<'a>, Node<'a>, String)>,
    pub is_undecided: bool,
}

pub fn broken_transitions<'a>(
    old: &'a Resource,
    new: &'a Resource,
    schema: Schema<'a>,
    method: Method,
) -> Transitions<'a> {
    let (budget, mut found) = (Budget::for_bytes(new.root().range().len()), Transitions::default());
    let [old, new] = [old, new].map(|object| Stored::new(object.root(), schema, method));
    found.is_undecided |= compare(old, new, new.node, &budget, &mut found).is_err();
    found
}

/// `written` is the nearest value that the manifest has.
fn compare<'a>(
    old: Stored<'a>,
    new: Stored<'a>,
    written: Node<'a>,
    budget: &Budget,
    found: &mut Transitions<'a>,
) -> Result<(), Spent> {
    let written = if new.is_default { written.absent() } else { new.node };
    for item in new.schema.rules().items().filter(|item| Rule::of(&item.get("rule").text()).is_transition) {
        match rules::judge(item, new, Some(old), budget) {
            Judgement::Refuses(_, FieldError::BreaksRule { message, .. }) => {
                found.broken.push((old.node, written, message))
            }
            Judgement::Undecided => found.is_undecided = true,
            _ => {}
        }
    }
    if new.node.is_map() && !new.schema.is_any() {
        for (name, field) in new.fields(budget)? {
            old.get(&name).map_or(Ok(()), |before| compare(before, field, written, budget, found))?;
        }
    }
    // Only the items of a keyed list can be told apart from one version to the next.
    let keys = |item: Stored<'a>| -> Vec<_> {
        new.schema.list_keys().items().map(|key| item.get(&key.text()).map(|value| value.node.text())).collect()
    };
    for item in new.items().filter(|_| new.schema.list_type().is("map")) {
        budget.spend(old.items().count())?;
        old.items()
            .find(|before| keys(*before) == keys(item))
            .map_or(Ok(()), |before| compare(before, item, written, budget, found))?;
    }
    Ok(())
}
