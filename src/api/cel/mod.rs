//! The Common Expression Language, as far as the rules of CRDs use it.
//!
//! It is written here because a rule comes from the repository, and no crate bounds what evaluating one costs.
//! Whatever is not modelled leaves a rule undecided, and so raises no error.

mod evaluate;
mod functions;
mod names;
mod parse;
mod tokens;
mod value;

use std::rc::Rc;

use self::evaluate::Scope;
use self::parse::Expression;
use self::tokens::Unread;
use self::value::{Stop, Value};
use super::budget::Budget;
use super::memo::Memo;
use super::schema::{Schema, Stored};

/// What a byte of a rule may take once it is parsed.
const GROWTH: usize = 32;

pub struct Rule {
    expression: Result<Expression, Unread>,
    /// It compares the object with what was there before.
    pub is_transition: bool,
}

pub enum Verdict {
    Holds,
    Broken,
    /// The server refuses the object all the same, with these words.
    Fails(String),
    Undecided,
}

/// What `self` and `oldSelf` stand for.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub new: Stored<'a>,
    pub old: Option<Stored<'a>>,
    /// The rule has `optionalOldSelf`.
    pub is_old_optional: bool,
}

impl Rule {
    pub fn of(text: &str) -> Rc<Self> {
        thread_local!(static KNOWN: Memo<Rule> = Memo::default());
        let compile = || {
            let tokens = tokens::read(text);
            let is_transition = tokens.as_ref().is_ok_and(|tokens| tokens.iter().any(|token| token.is_name("oldSelf")));
            (Self { expression: tokens.and_then(parse::parse), is_transition }, text.len() * GROWTH)
        };
        KNOWN.with(|known| known.get(text, compile))
    }

    fn value<'a>(&self, subject: Subject<'a>, budget: &Budget) -> Result<Value<'a>, Stop> {
        let expression = self.expression.as_ref().map_err(|_| Stop::Undecided)?;
        let mut scope = Scope { variables: vec![("self", Value::of(subject.new, budget)?)], budget };
        let old = subject.old.map(|old| Value::of(old, budget)).transpose()?;
        let old = if subject.is_old_optional { Some(Value::optional(old)) } else { old };
        scope.variables.extend(old.map(|old| ("oldSelf", old)));
        scope.evaluate(expression)
    }

    pub fn verdict(&self, subject: Subject<'_>, budget: &Budget) -> Verdict {
        match self.value(subject, budget) {
            Ok(Value::Bool(true)) => Verdict::Holds,
            Ok(Value::Bool(false)) => Verdict::Broken,
            Err(Stop::Fails(why)) => Verdict::Fails(why),
            Ok(_) | Err(Stop::Undecided) => Verdict::Undecided,
        }
    }

    /// For a `messageExpression`.
    pub fn text(&self, subject: Subject<'_>, budget: &Budget) -> Option<String> {
        self.value(subject, budget).ok()?.text().ok().map(str::to_owned)
    }

    /// Why the server cannot compile it at this place of a schema, to complete "the rule ...".
    pub fn defect(&self, schema: Schema<'_>, budget: &Budget) -> Option<String> {
        match &self.expression {
            Ok(expression) => names::defect(expression, schema, budget),
            Err(Unread::Syntax) => Some("must be an expression in CEL".to_owned()),
            Err(Unread::Unsupported) => None,
        }
    }
}
