//! The shape of a type in the Kubernetes API, learnt from how k8s-openapi would decode it.
//!
//! Holding a tree to a shape costs far less than decoding it, and finds every wrong value at once.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxBuildHasher;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};

type Names = &'static [&'static str];
/// The structs that were met before. Sharing them keeps the shapes few enough to stay in the processor's cache.
type Known = BTreeMap<(&'static str, Names), ApiType>;

#[derive(Debug, Default)]
pub(super) struct Fields {
    hashes: Vec<u32>,
    types: Vec<ApiType>,
    names: Vec<&'static str>,
}

fn hash(name: &[u8]) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

impl Fields {
    pub fn add(&mut self, name: &'static str, wanted: ApiType) {
        self.hashes.push(hash(name.as_bytes()));
        self.types.push(wanted);
        self.names.push(name);
    }

    pub fn get(&self, name: &str) -> Option<&ApiType> {
        self.types.get(self.names.iter().position(|own| *own == name)?)
    }

    /// Right for a field that there is. For any other name, it may give some field's type.
    #[inline]
    pub fn guess(&self, name: &[u8]) -> Option<&ApiType> {
        let hash = hash(name);
        self.types.get(self.hashes.iter().position(|own| *own == hash)?)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum ApiType {
    #[default]
    Any,
    Boolean,
    Int32,
    Int64,
    Text,
    /// Ports, percentages and quantities.
    NumberOrText,
    List(Arc<Self>),
    Map(Arc<Self>),
    Struct(Arc<Fields>),
}

impl ApiType {
    pub fn of<T: DeserializeOwned>() -> Result<Self, Error> {
        static KNOWN: Mutex<Known> = Mutex::new(Known::new());
        let mut found = Self::Any;
        T::deserialize(Probe { found: &mut found, known: &mut KNOWN.lock().unwrap_or_else(PoisonError::into_inner) })?;
        Ok(found)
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
        self.note(ApiType::NumberOrText);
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

    /// Only dates ask for this. Their content is not checked.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str("2020-01-01T00:00:00Z")
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        match name {
            "FieldsV1" => visitor.visit_newtype_struct(().into_deserializer()),
            _ => visitor.visit_newtype_struct(self),
        }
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
        let offered = if self.known.contains_key(&(name, names)) { &[] } else { names };
        let mut probe = FieldProbe { names: offered, fields: Fields::default(), known: self.known };
        // A whole object insists on its own `apiVersion` and `kind`, so it is not offered those.
        if let ["apiVersion", "kind", others @ ..] = offered
            && others.contains(&"metadata")
        {
            probe.names = others;
            probe.fields.add("apiVersion", ApiType::Text);
            probe.fields.add("kind", ApiType::Text);
        }
        let (value, fields) = (visitor.visit_map(&mut probe), probe.fields);
        *self.found = self.known.entry((name, names)).or_insert_with(|| ApiType::Struct(Arc::new(fields))).clone();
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
    fields: Fields,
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
        self.fields.add(self.names.split_off_first().copied().unwrap_or_default(), found);
        Ok(value)
    }
}

#[cfg(test)]
impl ApiType {
    /// Whether no two fields of any struct in it share a hash.
    pub fn can_be_guessed(&self) -> bool {
        match self {
            Self::List(inner) | Self::Map(inner) => inner.can_be_guessed(),
            Self::Struct(fields) => {
                fields.hashes.iter().collect::<std::collections::BTreeSet<_>>().len() == fields.names.len()
                    && fields.types.iter().all(Self::can_be_guessed)
            }
            _ => true,
        }
    }
}
