//! The types of the Kubernetes API, learnt from how k8s-openapi would decode them.
//!
//! Holding a tree to a type costs far less than decoding it, and finds every wrong value at once.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};

use crate::api::checks::{self, Check, Names};
use crate::text;

/// The structs that were met before. Sharing them keeps the types few enough to stay in the processor's cache.
type Known = BTreeMap<&'static str, ApiType>;

/// One bit for each field of a struct. A test holds every struct to this many.
pub type FieldSet = u64;
pub const MAX_FIELDS: usize = FieldSet::BITS as usize;

#[derive(Clone, Default)]
pub enum ApiType {
    #[default]
    Any,
    Boolean,
    Int32,
    Int64,
    Text,
    /// Ports and percentages.
    IntOrText,
    Quantity,
    Base64,
    Time,
    /// The schema in a CRD, which holds others of its kind.
    Schema,
    List(Arc<Self>),
    Map(Arc<Self>),
    Struct(Arc<Struct>),
}

impl ApiType {
    pub fn of<T: DeserializeOwned>() -> Result<Self, Error> {
        static KNOWN: Mutex<Known> = Mutex::new(Known::new());
        let mut found = Self::Any;
        T::deserialize(Probe { found: &mut found, known: &mut KNOWN.lock().unwrap_or_else(PoisonError::into_inner) })?;
        Ok(found)
    }
}

pub struct Field {
    pub name: &'static str,
    pub wanted: ApiType,
    /// What the table of checks says of this field.
    pub checks: Vec<&'static Check>,
}

#[derive(Default)]
pub struct Struct {
    #[cfg(test)]
    pub name: &'static str,
    /// It has more fields than are known.
    pub is_open: bool,
    pub fields: Vec<Field>,
    /// The position of each field, by [`place_of`] its name.
    positions: Vec<Option<u8>>,
    pub required: FieldSet,
    /// The fields whose content Kubernetes does not validate.
    pub unchecked: FieldSet,
    /// The checks of several fields, each with those that it names.
    pub checks: Vec<(&'static Check, FieldSet)>,
}

const PLACES: usize = 2 * MAX_FIELDS;

/// Where a name is in `positions`, or else where it would go. Every key of every object is looked up, so this
/// hashes no more of it than its ends.
#[inline]
fn place_of(name: &[u8], positions: &[Option<u8>], fields: &[Field]) -> usize {
    let byte = |byte: Option<&u8>| usize::from(byte.copied().unwrap_or_default());
    let mut place = (11 * name.len() + 5 * byte(name.first()) + byte(name.last())) % PLACES;
    while let Some(Some(position)) = positions.get(place)
        && !text::is_same(fields[usize::from(*position)].name.as_bytes(), name)
    {
        place = (place + 1) % PLACES;
    }
    place
}

impl Struct {
    /// With the row of checks that a type of this name has.
    pub fn new(name: &'static str, fields: Vec<(&'static str, ApiType)>) -> Self {
        let fields =
            fields.into_iter().take(MAX_FIELDS).map(|(name, wanted)| Field { name, wanted, checks: Vec::new() });
        let fields: Vec<Field> = fields.collect();
        let mut positions = vec![None; PLACES];
        for (position, field) in (0..).zip(&fields) {
            let place = place_of(field.name.as_bytes(), &positions, &fields);
            positions[place] = Some(position);
        }
        let mut own = Self {
            #[cfg(test)]
            name,
            fields,
            positions,
            ..Self::default()
        };
        own.unchecked = own.set_of(&["status"]);
        for check in checks::rows().filter(|row| row.0 == name).flat_map(|row| row.1) {
            match check {
                Check::Required(names) => own.required |= own.set_of(names),
                Check::Unchecked(name) => own.unchecked |= own.set_of(&[name]),
                Check::ExactlyOne(names) | Check::AtMostOne(names) => own.checks.push((check, own.set_of(names))),
                Check::OneSourceBeside(names) => own.checks.push((check, !own.set_of(names))),
                Check::Also(_) => own.checks.push((check, 0)),
                _ => {
                    if let Some(position) = check.field().and_then(|name| own.position(name.as_bytes())) {
                        own.fields[position].checks.push(check);
                    }
                }
            }
        }
        own
    }

    #[inline]
    pub fn position(&self, name: &[u8]) -> Option<usize> {
        self.positions.get(place_of(name, &self.positions, &self.fields))?.map(usize::from)
    }

    fn set_of(&self, names: &[&str]) -> FieldSet {
        names.iter().filter_map(|name| self.position(name.as_bytes())).map(|position| 1 << position).sum()
    }
}

/// Gives a decoder whatever it asks for, and notes what that was.
struct Probe<'a> {
    found: &'a mut ApiType,
    known: &'a mut Known,
}

impl Probe<'_> {
    fn note(self, found: ApiType) {
        *self.found = found;
    }
}

impl IntoDeserializer<'_> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(ApiType::IntOrText);
        visitor.visit_str("")
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(ApiType::Boolean);
        visitor.visit_bool(false)
    }

    fn deserialize_i32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(ApiType::Int32);
        visitor.visit_i32(0)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(ApiType::Int64);
        visitor.visit_i64(0)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(ApiType::Text);
        visitor.visit_str("")
    }

    /// Only bytes ask for this.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.note(ApiType::Base64);
        visitor.visit_str("")
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        let (found, sample) = match name {
            "Quantity" => (ApiType::Quantity, "0"),
            "Time" | "MicroTime" => (ApiType::Time, "2020-01-01T00:00:00Z"),
            _ => (ApiType::Any, ""),
        };
        self.note(found);
        visitor.visit_newtype_struct(sample.into_deserializer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut item = ApiType::Any;
        let list = visitor.visit_seq(SeqDeserializer::new([Probe { found: &mut item, known: self.known }].into_iter()));
        self.note(ApiType::List(Arc::new(item)));
        list
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut value = ApiType::Any;
        let entry = ("", Probe { found: &mut value, known: self.known });
        let map = visitor.visit_map(MapDeserializer::new([entry].into_iter()));
        self.note(ApiType::Map(Arc::new(value)));
        map
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // Two versions of a kind have the same name, and may have the same fields.
        let key = std::any::type_name::<V::Value>();
        if name == "JSONSchemaProps" {
            self.known.insert(key, ApiType::Schema);
        }
        // A struct that is known need not be gone through again, unless it insists on a time, which has no default.
        let is_passed = self.known.contains_key(key) && !names.iter().any(|name| name.ends_with("Time"));
        let offered = if is_passed { &[] } else { names };
        let mut probe = FieldProbe { names: offered, fields: Vec::new(), known: self.known };
        // A whole object insists on its own `apiVersion` and `kind`, so it is not offered those.
        if let ["apiVersion", "kind", others @ ..] = offered
            && others.contains(&"metadata")
        {
            probe.names = others;
            probe.fields = vec![("apiVersion", ApiType::Text), ("kind", ApiType::Text)];
        }
        let (value, fields) = (visitor.visit_map(&mut probe), probe.fields);
        *self.found =
            self.known.entry(key).or_insert_with(|| ApiType::Struct(Arc::new(Struct::new(name, fields)))).clone();
        value
    }

    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum identifier
        ignored_any
    }
}

/// Offers each field of a struct once.
struct FieldProbe<'a> {
    names: Names,
    fields: Vec<(&'static str, ApiType)>,
    known: &'a mut Known,
}

impl<'de> MapAccess<'de> for FieldProbe<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.names.first().map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let mut found = ApiType::Any;
        let value = seed.deserialize(Probe { found: &mut found, known: self.known })?;
        self.fields.push((self.names.split_off_first().copied().unwrap_or_default(), found));
        Ok(value)
    }
}
