//! The CEL rules that one level of a schema has.
//!
//! Mirrors `pkg/apiserver/schema/cel/validation.go` of Kubernetes apiextensions-apiserver 0.34.

use crate::api::budget::Budget;
use crate::api::cel::{Rule, Subject, Verdict};
use crate::api::objection::FieldError;
use crate::api::schema::Stored;
use crate::text;
use crate::yaml::Node;

const LONGEST_MESSAGE: usize = 300;

pub enum Judgement<'a> {
    Holds,
    Undecided,
    /// With the field that the rule blames.
    Refuses(Node<'a>, FieldError<'a>),
}

/// One item of `x-kubernetes-validations`. Without an `old` value, a rule that compares with it holds.
pub fn judge<'a>(item: Node<'a>, new: Stored<'a>, old: Option<Stored<'a>>, budget: &Budget) -> Judgement<'a> {
    let [source, optional, message, expression, path] =
        item.get_each(["rule", "optionalOldSelf", "message", "messageExpression", "fieldPath"]);
    let source = source.text();
    if budget.spend(1 + source.len() / 64).is_err() {
        return Judgement::Undecided;
    }
    let (rule, subject) = (Rule::of(&source), Subject { new, old, is_old_optional: optional.is_true() });
    if rule.is_transition && old.is_none() && !subject.is_old_optional {
        return Judgement::Holds;
    }
    let failure = match rule.verdict(subject, budget) {
        Verdict::Holds => return Judgement::Holds,
        Verdict::Undecided => return Judgement::Undecided,
        Verdict::Broken => None,
        Verdict::Fails(why) => Some(why),
    };
    let computed = expression.non_empty_str().and_then(|expression| Rule::of(&expression).text(subject, budget));
    let message =
        computed.or(message.non_empty_str().map(Into::into)).unwrap_or_else(|| format!("`{}`", source.trim()));
    let message = text::shortened(&message.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_MESSAGE).into();
    Judgement::Refuses(new.node.at(&path.text()).or(new.node), FieldError::BreaksRule { source, message, failure })
}
