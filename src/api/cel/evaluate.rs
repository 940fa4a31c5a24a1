//! Evaluates an expression: names, fields, logic and loops. Each step is counted.

use super::functions;
use super::parse::Expression;
use super::value::{Outcome, Stop, TYPE_NAMES, Value};
use crate::api::budget::Budget;

pub struct Scope<'s, 'a> {
    /// The innermost is last.
    pub variables: Vec<(&'s str, Value<'a>)>,
    pub budget: &'s Budget,
}

/// `&&` and `||`, and the loops made of them: the value that decides wins over an error, on whichever side it is.
fn decided_by<'a>(decisive: bool, outcomes: impl Iterator<Item = Outcome<'a>>) -> Outcome<'a> {
    let mut result = Ok(Value::Bool(!decisive));
    for outcome in outcomes {
        match outcome.and_then(|value| value.bool()) {
            Ok(value) if value == decisive => return Ok(Value::Bool(decisive)),
            Err(stop) if result.is_ok() || matches!(stop, Stop::Undecided) => result = Err(stop),
            _ => {}
        }
    }
    result
}

fn no_such_key(key: &Value<'_>) -> Stop {
    key.text().map_or_else(
        |_| Stop::Fails("it reads an item that is not there".to_owned()),
        |name| Stop::Fails(format!("it reads `{}`, which is not set", crate::text::shortened(name, 80))),
    )
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn evaluate(&mut self, expression: &'s Expression) -> Outcome<'a> {
        self.budget.spend(1)?;
        match expression {
            Expression::Int(value) => Ok(Value::Int(*value)),
            Expression::Double(value) => Ok(Value::Double(*value)),
            Expression::Text(text) => self.text(text),
            Expression::Name(name) => self.named(name).ok_or(Stop::Undecided),
            Expression::Select { of, field, is_optional } => {
                let of = self.evaluate(of)?;
                self.select(of, &self.text(field)?, *is_optional)
            }
            Expression::Has { of, field } => {
                let of = self.evaluate(of)?;
                Ok(Value::Bool(matches!(self.select(of, &self.text(field)?, true)?, Value::Optional(Some(_)))))
            }
            Expression::List(items) => Ok(Value::List(self.evaluate_all(items)?.into())),
            Expression::Map(parts) => {
                let parts = self.evaluate_all(parts)?;
                Ok(Value::Map(parts.as_chunks().0.iter().map(|[key, value]| (key.clone(), value.clone())).collect()))
            }
            Expression::Call { name, arguments, is_method } => self.call(name, arguments, *is_method),
            Expression::Loop { name, over, variables, body } => {
                let over = self.evaluate(over)?;
                self.run_loop(name, &over, variables, body)
            }
        }
    }

    fn text(&self, text: &str) -> Outcome<'a> {
        self.budget.spend(text.len() / 64)?;
        Ok(text.into())
    }

    fn evaluate_all(&mut self, expressions: &'s [Expression]) -> Result<Vec<Value<'a>>, Stop> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn named(&self, name: &str) -> Option<Value<'a>> {
        let variable = self.variables.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.clone());
        variable.or_else(|| match name {
            "true" | "false" => Some(Value::Bool(name == "true")),
            "null" => Some(Value::Null),
            _ => TYPE_NAMES.into_iter().find(|own| *own == name).map(Value::Type),
        })
    }

    /// A field, a key or an index. Once one step is optional, all that follow are.
    fn select(&self, of: Value<'a>, key: &Value<'a>, is_optional: bool) -> Outcome<'a> {
        let found = match (&of, key) {
            (Value::Optional(None), _) => return Ok(of),
            (Value::Optional(Some(inner)), _) => return self.select(Value::clone(inner), key, true),
            (Value::List(items) | Value::Set(items), Value::Int(index)) => {
                usize::try_from(*index).ok().and_then(|index| items.get(index)).cloned()
            }
            _ => of.get(key, self.budget)?,
        };
        if is_optional { Ok(Value::optional(found)) } else { found.ok_or_else(|| no_such_key(key)) }
    }

    fn call(&mut self, name: &str, arguments: &'s [Expression], is_method: bool) -> Outcome<'a> {
        match (name, arguments) {
            ("&&" | "||", _) => decided_by(name == "||", arguments.iter().map(|argument| self.evaluate(argument))),
            ("?", [condition, then, otherwise]) => {
                let chosen = if self.evaluate(condition)?.bool()? { then } else { otherwise };
                self.evaluate(chosen)
            }
            ("[]" | "[?]", [of, key]) => {
                let (of, key) = (self.evaluate(of)?, self.evaluate(key)?);
                self.select(of, &key, name == "[?]")
            }
            ("orValue" | "or", [optional, otherwise]) => match self.evaluate(optional)? {
                Value::Optional(None) => self.evaluate(otherwise),
                Value::Optional(Some(value)) if name == "orValue" => Ok(Value::clone(&value)),
                some @ Value::Optional(_) => Ok(some),
                _ => Err(Stop::Undecided),
            },
            (_, [Expression::Name(library), others @ ..]) if is_method && self.named(library).is_none() => {
                functions::call(&format!("{library}.{name}"), &self.evaluate_all(others)?, self.budget)
            }
            _ => functions::call(name, &self.evaluate_all(arguments)?, self.budget),
        }
    }

    /// With one variable it takes each item or key. With two, the index or key, and then the value.
    fn run_loop(&mut self, name: &str, over: &Value<'a>, names: &'s [String], body: &'s [Expression]) -> Outcome<'a> {
        let rounds: Vec<[Value<'a>; 2]> = match over.items() {
            Ok(items) if names.len() == 1 => items.iter().map(|item| [item.clone(), Value::Null]).collect(),
            Ok(items) => items.iter().zip(0..).map(|(item, index)| [Value::Int(index), item.clone()]).collect(),
            Err(_) => over.entries(self.budget)?.iter().cloned().map(Into::into).collect(),
        };
        self.budget.spend(rounds.len())?;
        let (last, filter) = body.split_last().ok_or(Stop::Undecided)?;
        let mut with = |round: &[Value<'a>; 2], expression: &'s Expression| {
            let outer = self.variables.len();
            self.variables.extend(names.iter().map(String::as_str).zip(round.iter().cloned()));
            let outcome = self.evaluate(expression);
            self.variables.truncate(outer);
            outcome
        };
        if matches!(name, "all" | "exists") {
            return decided_by(name == "exists", rounds.iter().map(|round| with(round, last)));
        }
        let maps = matches!(name, "map" | "transformList");
        if !maps && !matches!(name, "filter" | "exists_one" | "existsOne") {
            return Err(Stop::Undecided);
        }
        let mut kept = Vec::new();
        for round in &rounds {
            let condition = if maps { filter.first() } else { Some(last) };
            if condition.map_or(Ok(true), |condition| with(round, condition)?.bool())? {
                kept.push(if maps { with(round, last)? } else { round[0].clone() });
            }
        }
        Ok(if maps || name == "filter" { Value::List(kept.into()) } else { Value::Bool(kept.len() == 1) })
    }
}
