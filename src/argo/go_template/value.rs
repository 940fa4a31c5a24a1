//! The values of a template, with those of Go's types that change a result.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;

use serde_json::Value as Json;

/// Why there is no value.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// Go fails too.
    Fails(String),
    /// Go fails too, for want of a key or field.
    Lacks(String),
    /// Go's result cannot be told here.
    Unknown(String),
    PastLimit,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// What a key that is absent gives. Unlike `Nil`, it can be asked for further keys.
    Missing,
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    List(Rc<[Value]>),
    Map(Rc<Map>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapType {
    Any,
    /// `map[string]string`, which Sprig's functions on dictionaries refuse.
    Strings,
    /// The same, of which only some entries are known.
    SomeStrings,
}

pub type Entries = BTreeMap<Rc<str>, Value>;

/// Shared, since `set` and `merge` change a map for all who hold it.
#[derive(Debug)]
pub struct Map {
    pub entries: RefCell<Entries>,
    pub map_type: MapType,
}

impl Map {
    pub fn new<K: Into<Rc<str>>>(map_type: MapType, entries: impl IntoIterator<Item = (K, Value)>) -> Rc<Self> {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Rc::new(Self { entries: RefCell::new(entries), map_type })
    }

    pub fn empty() -> Rc<Self> {
        Self::new(MapType::Any, Entries::new())
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.entries.borrow().get(key).cloned()
    }

    pub fn insert(&self, key: impl Into<Rc<str>>, value: impl Into<Value>) {
        self.entries.borrow_mut().insert(key.into(), value.into());
    }

    pub fn is_empty(&self) -> bool {
        self.entries.borrow().is_empty()
    }

    /// In the order of their keys, and safe to hold while the map changes.
    pub fn pairs(&self) -> Vec<(Rc<str>, Value)> {
        self.entries.borrow().iter().map(|(key, value)| (Rc::clone(key), value.clone())).collect()
    }

    pub fn deep_copy(&self) -> Rc<Self> {
        Self::new(self.map_type, self.pairs().into_iter().map(|(key, value)| (key, value.deep_copy())))
    }
}

impl Value {
    pub fn map<K: Into<Rc<str>>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Map(Map::new(MapType::Any, entries))
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// Go decodes every number as a float.
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => Self::Float(number.as_f64().unwrap_or_default()),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(fields) => Self::map(fields.iter().map(|(key, field)| (key.as_str(), Self::from_json(field)))),
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Missing | Self::Nil => Json::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Float(value) if *value == (*value as i64) as f64 => (*value as i64).into(),
            Self::Float(value) => (*value).into(),
            Self::Text(text) => (**text).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => map.entries.borrow().iter().map(|(key, value)| (&**key, value.to_json())).collect(),
        }
    }

    pub fn deep_copy(&self) -> Self {
        match self {
            Self::List(items) => Self::list(items.iter().map(Self::deep_copy)),
            Self::Map(map) => Self::Map(map.deep_copy()),
            other => other.clone(),
        }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Missing | Self::Nil)
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Missing | Self::Nil => false,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Map(map) => !map.is_empty(),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "<nil>",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float64",
            Self::Text(_) => "string",
            Self::List(_) => "[]interface {}",
            Self::Map(map) if map.map_type == MapType::Any => "map[string]interface {}",
            Self::Map(_) => "map[string]string",
        }
    }

    /// For a message.
    pub fn described(&self) -> &'static str {
        match self {
            Self::Missing => "a key that is absent",
            Self::Nil => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a float (as every number from YAML or JSON is)",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(map) if map.map_type == MapType::Any => "a map",
            Self::Map(_) => "a map[string]string (read it with `index`)",
        }
    }
}

/// As `reflect.DeepEqual`.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(one), Self::Bool(other)) => one == other,
            (Self::Int(one), Self::Int(other)) => one == other,
            (Self::Float(one), Self::Float(other)) => one == other,
            (Self::Text(one), Self::Text(other)) => one == other,
            (Self::List(one), Self::List(other)) => one == other,
            (Self::Map(one), Self::Map(other)) => one.entries == other.entries,
            _ => self.is_nil() && other.is_nil(),
        }
    }
}

/// As `%v`.
impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = |index: usize| if index == 0 { "" } else { " " };
        match self {
            Self::Missing | Self::Nil => out.write_str("<nil>"),
            Self::Bool(value) => value.fmt(out),
            Self::Int(value) => value.fmt(out),
            Self::Float(value) => out.write_str(&float_text(*value)),
            Self::Text(text) => out.write_str(text),
            Self::List(items) => {
                out.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", gap(index))?;
                }
                out.write_str("]")
            }
            Self::Map(map) => {
                out.write_str("map[")?;
                for (index, (key, value)) in map.entries.borrow().iter().enumerate() {
                    write!(out, "{}{key}:{value}", gap(index))?;
                }
                out.write_str("]")
            }
        }
    }
}

/// From a million up Go writes an exponent, which is how an account number in a file goes wrong.
fn float_text(value: f64) -> String {
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => value.to_string(),
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}
