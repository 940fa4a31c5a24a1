//! The shape of a type in the Kubernetes API, learnt from how k8s-openapi would decode it.
//!
//! Holding a tree to a shape costs far less than decoding it, and finds every wrong value at once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};

type Fields = FxHashMap<&'static [u8], ApiType>;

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
        let mut found = Self::Any;
        T::deserialize(Probe { found: &mut found, known: &mut Fields::default() })?;
        Ok(found)
    }
}

/// Gives a decoder whatever it asks for, and notes what that was.
struct Probe<'a> {
    found: &'a mut ApiType,
    /// The structs that were met before, by name.
    known: &'a mut Fields,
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
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let names = if self.known.contains_key(name.as_bytes()) { &[] } else { names };
        let mut probe = FieldProbe { names, fields: Fields::default(), known: self.known };
        probe.fields.reserve(names.len());
        // A whole object insists on its own `apiVersion` and `kind`, so it is not offered those.
        if let ["apiVersion", "kind", others @ ..] = names
            && others.contains(&"metadata")
        {
            probe.names = others;
            probe.fields.extend(["apiVersion", "kind"].map(|name| (name.as_bytes(), ApiType::Text)));
        }
        let (value, fields) = (visitor.visit_map(&mut probe), probe.fields);
        *self.found = self.known.entry(name.as_bytes()).or_insert_with(|| ApiType::Struct(Arc::new(fields))).clone();
        value
    }

    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum identifier
        ignored_any
    }
}

/// Offers each field of a struct once.
struct FieldProbe<'a> {
    names: &'static [&'static str],
    fields: Fields,
    known: &'a mut Fields,
}

impl<'de> MapAccess<'de> for FieldProbe<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.names.first().map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let name = self.names.split_off_first().copied().unwrap_or_default();
        seed.deserialize(Probe { found: self.fields.entry(name.as_bytes()).or_default(), known: self.known })
    }
}
