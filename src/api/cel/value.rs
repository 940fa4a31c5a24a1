//! The values of CEL, and how those of an object become them.
//!
//! Mirrors `pkg/cel/common/values.go` of Kubernetes apiserver 0.34.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::net::IpAddr;
use std::rc::Rc;

use ipnet::IpNet;

use crate::api::budget::{Budget, Spent};
use crate::api::schema::{Schema, Stored};
use crate::api::values::quantity::Quantity;
use crate::api::values::time;
use crate::yaml::Scalar;

/// Why an expression has no value.
pub enum Stop {
    /// It fails in the server too.
    Fails(String),
    Undecided,
}

impl From<Spent> for Stop {
    fn from(_: Spent) -> Self {
        Self::Undecided
    }
}

pub type Outcome<'a> = Result<Value<'a>, Stop>;

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(Rc<str>),
    List(Rc<[Self]>),
    /// A list of the type `set` or `map`, whose order does not count.
    Set(Rc<[Self]>),
    Map(Rc<[(Self, Self)]>),
    /// A map or struct of the object. Its fields are read when they are asked for.
    Object(Stored<'a>),
    Optional(Option<Rc<Self>>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(jiff::Timestamp),
    Quantity(Quantity),
    Ip(IpAddr),
    Cidr(IpNet),
    Type(&'static str),
    /// One of the library's named formats, such as `dns1123Label`.
    Format(fn(&str) -> Option<&'static str>),
}

pub const TYPE_NAMES: [&str; 11] =
    ["bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type", "optional_type"];

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// The field that a name stands for. Keywords and signs are escaped, as in `__namespace__` and `x__dash__y`.
pub fn field_name<'n>(name: &'n str, schema: Schema<'_>) -> Cow<'n, str> {
    const SIGNS: [(&str, &str); 4] =
        [("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")];
    if !name.contains("__") || !schema.properties().exists() {
        return name.into();
    }
    let unescaped = SIGNS.iter().fold(name.to_owned(), |name, (escape, sign)| name.replace(escape, sign));
    let keyword = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).filter(|_| unescaped == name);
    keyword.map_or(unescaped.into(), Cow::from)
}

impl<'a> Value<'a> {
    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Rc::new))
    }

    pub fn duration(text: &str) -> Option<Self> {
        time::duration(text).map(|nanoseconds| Self::Duration(nanoseconds.round() as i64))
    }

    pub fn of(stored: Stored<'a>, budget: &Budget) -> Outcome<'a> {
        let schema = stored.schema;
        budget.spend(1)?;
        Ok(match stored.node.scalar() {
            None if stored.node.is_map() => Self::Object(stored),
            None => {
                let items = stored.items().map(|item| Self::of(item, budget)).collect::<Result<_, _>>()?;
                if schema.list_type().is("set") || schema.list_type().is("map") {
                    Self::Set(items)
                } else {
                    Self::List(items)
                }
            }
            Some(Scalar::Null) => Self::Null,
            Some(Scalar::Bool(value)) => Self::Bool(value),
            Some(Scalar::Int(value)) if schema.has_type("number") => Self::Double(value as f64),
            Some(Scalar::Int(value)) => Self::Int(value),
            Some(Scalar::Float(value)) => Self::Double(value),
            Some(Scalar::Text(text)) => {
                budget.spend_bytes(text.len())?;
                match &*schema.node.get("format").text() {
                    "duration" => Self::duration(&text).ok_or(Stop::Undecided)?,
                    "date-time" => Self::Timestamp(time::timestamp(&text).ok_or(Stop::Undecided)?),
                    "date" | "byte" => return Err(Stop::Undecided),
                    _ => Self::from(&*text),
                }
            }
        })
    }

    pub fn text(&self) -> Result<&str, Stop> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Stop::Undecided) }
    }

    pub fn bool(&self) -> Result<bool, Stop> {
        if let Self::Bool(value) = self { Ok(*value) } else { Err(Stop::Undecided) }
    }

    pub fn items(&self) -> Result<&[Self], Stop> {
        if let Self::List(items) | Self::Set(items) = self { Ok(items) } else { Err(Stop::Undecided) }
    }

    pub fn entries(&self, budget: &Budget) -> Result<Rc<[(Self, Self)]>, Stop> {
        match self {
            Self::Map(entries) => Ok(Rc::clone(entries)),
            Self::Object(object) => {
                let fields = object.fields(budget)?.into_iter();
                fields.map(|(name, value)| Ok((Self::from(&*name), Self::of(value, budget)?))).collect()
            }
            _ => Err(Stop::Undecided),
        }
    }

    /// A field of a struct, or the value of a key. A field that is null is not there.
    pub fn get(&self, key: &Self, budget: &Budget) -> Result<Option<Self>, Stop> {
        if let Self::Object(object) = self {
            budget.spend(object.width())?;
            let field = object.get(&field_name(key.text()?, object.schema));
            let is_there = |field: &Stored<'_>| field.node.exists() || !object.schema.properties().exists();
            return field.filter(is_there).map(|field| Self::of(field, budget)).transpose();
        }
        for (own, value) in self.entries(budget)?.iter() {
            if own.equals(key, budget)? {
                return Ok(Some(value.clone()));
            }
        }
        Ok(None)
    }

    pub fn is_among(&self, items: &[Self], budget: &Budget) -> Result<bool, Stop> {
        items.iter().try_fold(false, |is_found, item| Ok(is_found || item.equals(self, budget)?))
    }

    pub fn are_among(some: &[Self], items: &[Self], budget: &Budget) -> Result<bool, Stop> {
        some.iter().try_fold(true, |are_found, one| Ok(are_found && one.is_among(items, budget)?))
    }

    pub fn equals(&self, other: &Self, budget: &Budget) -> Result<bool, Stop> {
        budget.spend(1)?;
        Ok(match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Null, _) | (_, Self::Null) => false,
            (Self::Set(one), Self::List(other) | Self::Set(other)) => {
                one.len() == other.len() && Self::are_among(other, one, budget)?
            }
            (Self::List(one), Self::List(other) | Self::Set(other)) => {
                let mut pairs = one.iter().zip(other.iter());
                let next = |are_equal, (one, other): (&Self, _)| Ok::<_, Stop>(are_equal && one.equals(other, budget)?);
                pairs.try_fold(one.len() == other.len(), next)?
            }
            (Self::Map(_) | Self::Object(_), Self::Map(_) | Self::Object(_)) => {
                let (one, other) = (self.entries(budget)?, Self::Map(other.entries(budget)?));
                let next = |are_equal, (key, value): &(Self, Self)| match other.get(key, budget)? {
                    Some(found) if are_equal => value.equals(&found, budget),
                    _ => Ok(false),
                };
                one.iter().try_fold(one.len() == other.entries(budget)?.len(), next)?
            }
            (Self::Optional(Some(one)), Self::Optional(Some(other))) => one.equals(other, budget)?,
            (Self::Optional(one), Self::Optional(other)) => one.is_none() && other.is_none(),
            (Self::Ip(one), Self::Ip(other)) => one == other,
            (Self::Cidr(one), Self::Cidr(other)) => one == other,
            (Self::Type(one), Self::Type(other)) => one == other,
            // Only a field that is an integer or a string compiles to this.
            (Self::Int(_), Self::Text(_)) | (Self::Text(_), Self::Int(_)) => false,
            _ => self.compare(other, budget)?.is_eq(),
        })
    }

    pub fn compare(&self, other: &Self, budget: &Budget) -> Result<Ordering, Stop> {
        let order = match (self, other) {
            (Self::Bool(one), Self::Bool(other)) => one.partial_cmp(other),
            (Self::Int(one), Self::Int(other)) | (Self::Duration(one), Self::Duration(other)) => one.partial_cmp(other),
            (Self::Int(one), Self::Double(other)) => (*one as f64).partial_cmp(other),
            (Self::Double(one), Self::Int(other)) => one.partial_cmp(&(*other as f64)),
            (Self::Double(one), Self::Double(other)) => one.partial_cmp(other),
            (Self::Timestamp(one), Self::Timestamp(other)) => one.partial_cmp(other),
            (Self::Quantity(one), Self::Quantity(other)) => one.partial_cmp(other),
            (Self::Text(one), Self::Text(other)) => {
                budget.spend(one.len().min(other.len()) / 64)?;
                one.partial_cmp(other)
            }
            _ => None,
        };
        order.ok_or(Stop::Undecided)
    }

    pub fn type_name(&self) -> Result<&'static str, Stop> {
        Ok(match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Double(_) => "double",
            Self::Text(_) => "string",
            Self::List(_) | Self::Set(_) => "list",
            _ => return Err(Stop::Undecided),
        })
    }
}
