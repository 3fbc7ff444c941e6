//! A deserializer whose errors are values. It builds no tree, since anyone can make the server explain a bad body.

use std::fmt::Display;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::text::children;
use crate::text::{Text, text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Strict,
    Lenient { may_be_empty: &'static [&'static str] },
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub raw: &'a RawValue,
    pub mode: Mode,
}

/// It holds none of the input.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub(super) struct Problem {
    pub text: Text,
    /// The field that it is about, where serde reports it on the object.
    pub field: Option<&'static str>,
}

type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    fn new(text: Text) -> Self {
        Self { text, field: None }
    }

    fn must_be(what: &str) -> Self {
        Self::new(text!("must-be-json", what = what))
    }

    pub fn other() -> Self {
        Self::new(text!("is-malformed"))
    }

    pub fn unknown(known: &[&str]) -> Self {
        Self::new(text!("is-unknown-field", count = known.len(), names = known.join(", ")))
    }
}

impl de::Error for Problem {
    fn custom<T: Display>(_: T) -> Self {
        Self::other()
    }

    /// Serde buffers what is tagged or flattened, so the path ends at the object around the value.
    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::new(text!("holds-wrong-type", expected = expected.to_string()))
    }

    fn invalid_value(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::must_be(&expected.to_string())
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self::new(text!("must-be-one-of", names = known.join(", ")))
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> Self {
        Self::unknown(known)
    }

    fn missing_field(name: &'static str) -> Self {
        Self { text: text!("is-required"), field: Some(name) }
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self { text: text!("is-given-twice"), field: Some(name) }
    }
}

impl<'de> Reader<'de> {
    fn begins_with(self, first: char) -> bool {
        self.raw.get().starts_with(first)
    }

    fn require(self, first: char, expected: &str) -> Result<Self> {
        if self.begins_with(first) { Ok(self) } else { Err(Problem::must_be(expected)) }
    }

    /// `None` for an array or an object, and for a number or an escape that Rust cannot hold.
    fn scalar(self) -> Option<Value> {
        let is_container = self.begins_with('[') || self.begins_with('{');
        if is_container { None } else { serde_json::from_str(self.raw.get()).ok() }
    }

    /// The number or the flag, which in lenient mode may be written as text.
    fn unquoted(self) -> Option<Value> {
        match self.scalar()? {
            Value::String(text) if self.mode != Mode::Strict => {
                let text = text.trim().to_lowercase();
                text.parse::<bool>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from)).ok()
            }
            value => Some(value),
        }
    }

    fn integer<V: Visitor<'de>>(self, visitor: V, expected: &str) -> Result<V::Value> {
        let number = self.unquoted().unwrap_or_default();
        let whole = number.as_f64().filter(|float| self.mode != Mode::Strict && float.fract() == 0.0);
        let visited = match (number.as_u64(), number.as_i64().or(whole.map(|float| float as i64))) {
            (Some(unsigned), _) => visitor.visit_u64::<Problem>(unsigned).ok(),
            (None, signed) => signed.and_then(|signed| visitor.visit_i64::<Problem>(signed).ok()),
        };
        visited.ok_or_else(|| Problem::must_be(expected))
    }

    fn children(self) -> impl Iterator<Item = Self> {
        children(self.raw).map(move |raw| Self { raw, ..self })
    }

    fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children();
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// A model that fills in every field of a schema writes these to mean "none".
    fn stands_for_absent(self, name: Self) -> bool {
        let Mode::Lenient { may_be_empty } = self.mode else { return false };
        let is_blank = self.raw.get() == "\"\"" && !may_be_empty.contains(&name.raw.get().trim_matches('"'));
        is_blank || self.raw.get() == "null"
    }
}

macro_rules! integers {
    ($expected:literal: $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.integer(visitor, $expected)
        }
    )+};
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar() {
            Some(Value::Bool(flag)) => visitor.visit_bool(flag),
            Some(Value::String(text)) => visitor.visit_string(text),
            Some(Value::Number(number)) => match (number.as_u64(), number.as_i64()) {
                (Some(unsigned), _) => visitor.visit_u64(unsigned),
                (_, Some(signed)) => visitor.visit_i64(signed),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Some(_) => visitor.visit_unit(),
            None if self.begins_with('[') => self.deserialize_seq(visitor),
            None if self.begins_with('{') => self.deserialize_map(visitor),
            None => Err(Problem::other()),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let flag = self.unquoted().and_then(|value| value.as_bool());
        visitor.visit_bool(flag.ok_or_else(|| Problem::must_be("boolean"))?)
    }

    integers!("natural":
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    integers!("integer": deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let number = self.unquoted().and_then(|value| value.as_f64());
        visitor.visit_f64(number.ok_or_else(|| Problem::must_be("number"))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scalar() {
            Some(Value::String(text)) => visitor.visit_string(text),
            Some(Value::Number(_) | Value::Bool(_)) if self.mode != Mode::Strict => {
                visitor.visit_str(self.raw.get())
            }
            _ => Err(Problem::must_be("string")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.raw.get() == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        // A `RawValue` asks under a private name, which only serde_json can answer.
        if name.starts_with('$') {
            let mut json = serde_json::Deserializer::from_str(self.raw.get());
            return json.deserialize_newtype_struct(name, visitor).map_err(|_| Problem::other());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        SeqDeserializer::new(self.require('[', "array")?.children()).deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(MapDeserializer::new(self.require('{', "object")?.members()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let given =
            self.require('{', "object")?.members().filter(|(name, value)| !value.stands_for_absent(*name));
        visitor.visit_map(MapDeserializer::new(given))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.scalar() {
            Some(Value::String(name)) => visitor.visit_enum(name.into_deserializer()),
            _ if self.begins_with('{') => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(self.members())))
            }
            _ => Err(de::Error::unknown_variant("", variants)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any!(char bytes byte_buf unit unit_struct tuple tuple_struct identifier);
}

impl<'de> IntoDeserializer<'de, Problem> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
