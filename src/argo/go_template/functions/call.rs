//! One call of a function: its arguments, taken in order and checked as Go checks them.

use std::fmt::Display;
use std::rc::Rc;

use crate::argo::go_template::scope::{STEP, Scope};
use crate::argo::go_template::value::{Map, MapType, Stop, Value};

pub type Outcome = Result<Value, Stop>;
pub type Function = fn(&mut Call<'_>) -> Outcome;
/// Each function with its names, which blanks divide.
pub type Table = &'static [(&'static str, Function)];

pub struct Call<'a> {
    name: &'a str,
    arguments: std::vec::IntoIter<Value>,
    pub scope: &'a mut Scope,
}

impl<'a> Call<'a> {
    pub fn run(name: &'a str, function: Function, arguments: Vec<Value>, scope: &'a mut Scope) -> Outcome {
        let mut call = Self { name, arguments: arguments.into_iter(), scope };
        let result = function(&mut call)?;
        if call.left() > 0 { Err(call.fails("is given too many arguments")) } else { Ok(result) }
    }

    pub fn fails(&self, what: impl Display) -> Stop {
        Stop::Fails(format!("`{}` {what}", self.name))
    }

    pub fn unknown(&self, of_what: &str) -> Stop {
        Stop::Unknown(format!("`{}` is not evaluated for {of_what}", self.name))
    }

    pub fn needs(&self, wanted: &str, given: &Value) -> Stop {
        self.fails(format_args!("needs {wanted}, and is given {}", given.described()))
    }

    /// To be called before so many things of a size are made.
    pub fn makes(&mut self, count: usize, size: usize) -> Result<(), Stop> {
        self.scope.spend(count.saturating_mul(size))
    }

    pub fn left(&self) -> usize {
        self.arguments.len()
    }

    /// An argument that is only looked at or handed on, so that its size does not count.
    pub fn shallow(&mut self) -> Outcome {
        self.arguments.next().ok_or_else(|| self.fails("is given too few arguments"))
    }

    pub fn any(&mut self) -> Outcome {
        let value = self.shallow()?;
        self.scope.weigh(&value)?;
        Ok(if value.is_nil() { Value::Nil } else { value })
    }

    /// All arguments that are left, each taken in one way.
    pub fn rest<T>(&mut self, take: fn(&mut Self) -> Result<T, Stop>) -> Result<Vec<T>, Stop> {
        (0..self.left()).map(|_| take(self)).collect()
    }

    pub fn text(&mut self) -> Result<Rc<str>, Stop> {
        match self.shallow()? {
            Value::Text(text) => self.scope.spend(text.len()).map(|()| text),
            other => Err(self.needs("a string", &other)),
        }
    }

    pub fn two_texts(&mut self) -> Result<(Rc<str>, Rc<str>), Stop> {
        Ok((self.text()?, self.text()?))
    }

    pub fn int(&mut self) -> Result<i64, Stop> {
        match self.shallow()? {
            Value::Int(number) => Ok(number),
            other => Err(self.needs("an integer", &other)),
        }
    }

    pub fn count(&mut self) -> Result<usize, Stop> {
        usize::try_from(self.int()?).map_err(|_| self.fails("is given a negative number"))
    }

    pub fn bool(&mut self) -> Result<bool, Stop> {
        match self.shallow()? {
            Value::Bool(value) => Ok(value),
            other => Err(self.needs("a boolean", &other)),
        }
    }

    pub fn list(&mut self) -> Result<Rc<[Value]>, Stop> {
        match self.any()? {
            Value::List(items) => Ok(items),
            other => Err(self.needs("a list", &other)),
        }
    }

    /// What it holds is not counted.
    pub fn map(&mut self) -> Result<Rc<Map>, Stop> {
        match self.shallow()? {
            Value::Map(map) if map.map_type == MapType::Any => Ok(map),
            Value::Missing => Ok(Map::empty()),
            other => Err(self.needs("a dictionary", &other)),
        }
    }

    pub fn whole_map(&mut self) -> Result<Rc<Map>, Stop> {
        let map = self.map()?;
        self.scope.weigh(&Value::Map(Rc::clone(&map)))?;
        Ok(map)
    }

    /// A list that is counted while it is made.
    pub fn list_of<T: Into<Value>>(&mut self, items: impl IntoIterator<Item = T>) -> Outcome {
        let counted = items.into_iter().map(|item| self.scope.spend(2 * STEP).map(|()| item.into()));
        Ok(Value::List(counted.collect::<Result<_, _>>()?))
    }

    /// Go cuts bytes, and what it gives for half a character is no text.
    pub fn cut<'t>(&self, text: &'t str, start: usize, end: usize) -> Result<&'t str, Stop> {
        if start > end || end > text.len() {
            return Err(self.fails("reaches past the end of its string"));
        }
        text.get(start..end).ok_or_else(|| self.unknown("a part of a character"))
    }
}
