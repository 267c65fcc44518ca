//! Reading TOML values so that a mistake stays data, and can be put in a user's words.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Expected, IntoDeserializer, Unexpected, Visitor};
use toml::Value;

/// Reads a `T`, with errors of the caller's type. toml's own type keeps only their English.
pub(crate) fn read<T: DeserializeOwned, E: de::Error>(value: impl Into<Value>) -> Result<T, E> {
    T::deserialize(Reader(value.into(), PhantomData))
}

/// What is wrong with a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mistake {
    UnknownKey {
        key: String,
        known: Vec<&'static str>,
    },
    UnknownValue {
        value: String,
        known: Vec<&'static str>,
    },
    MissingKey(&'static str),
    /// It displays as what follows the value's name.
    WrongType {
        found: Option<String>,
        wanted: String,
    },
    /// A table stands where a list of them should. It displays as `WrongType` does.
    TableForList,
    Other(String),
}

impl Mistake {
    pub(crate) fn is_of_type(&self) -> bool {
        matches!(self, Self::WrongType { .. } | Self::TableForList)
    }
}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey { key: key.to_owned(), known: known.into() }
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownValue { value: value.to_owned(), known: known.into() }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::MissingKey(key)
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn invalid_type(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        // A visitor tells what it wants only by name, which for the standard ones is Rust's.
        let name = wanted.to_string();
        let wanted = match &*name {
            "usize" | "u64" | "u32" => "a whole number of 0 or more",
            "u16" => "a whole number from 0 to 65535",
            "f64" => "a number",
            "a boolean" => "true or false",
            "a string" | "path string" => "text in quotes",
            "string or map" | "variant identifier" => "a name in quotes",
            "a sequence" if found == Unexpected::Map => return Self::TableForList,
            "a sequence" => "a list in [brackets]",
            name if name == "a map" || name.starts_with("struct ") => "a table of keys",
            name => name,
        };
        let found = match found {
            Unexpected::Seq => Some("a list".to_owned()),
            Unexpected::Map => Some("a table".to_owned()),
            Unexpected::Str(text) => Some(format!("{text:?}")),
            Unexpected::Bool(value) => Some(value.to_string()),
            Unexpected::Signed(value) => Some(value.to_string()),
            Unexpected::Float(value) => Some(format!("{value:?}")),
            _ => None,
        };
        Self::WrongType { found, wanted: wanted.to_owned() }
    }
}

impl std::error::Error for Mistake {}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, name, known) = match self {
            Self::UnknownKey { key, known } => ("key", key, known),
            Self::UnknownValue { value, known } => ("value", value, known),
            Self::MissingKey(key) => return write!(f, "the key `{key}` is missing"),
            Self::WrongType { found: Some(found), wanted } => {
                return write!(f, "must be {wanted}, not {found}");
            }
            Self::WrongType { found: None, wanted } => return write!(f, "must be {wanted}"),
            Self::TableForList => {
                return f.write_str(
                    "must be a list: head each table of a list with [[double brackets]]",
                );
            }
            Self::Other(message) => return f.write_str(message),
        };
        write!(f, "unknown {what} `{name}`")?;
        nearest(name, known.iter().copied()).map_or(Ok(()), |nearest| {
            write!(f, ": the nearest is `{nearest}` (known: {})", known.join(", "))
        })
    }
}

/// The `known` name that is most like `name`.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let similarity = |known: &str| {
        let known = known.to_lowercase();
        let nested = known.contains(&name) || name.contains(&known);
        strsim::normalized_damerau_levenshtein(&name, &known) + if nested { 0.25 } else { 0.0 }
    };
    known.min_by(|a, b| similarity(b).total_cmp(&similarity(a)))
}

struct Reader<E>(Value, PhantomData<E>);

impl<E: de::Error> IntoDeserializer<'_, E> for Reader<E> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn entries<'de, E: de::Error>(
    table: toml::Table,
) -> MapDeserializer<'de, impl Iterator<Item = (String, Reader<E>)>, E> {
    MapDeserializer::new(table.into_iter().map(|(key, value)| (key, Reader(value, PhantomData))))
}

impl<'de, E: de::Error> de::Deserializer<'de> for Reader<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Value::String(text) => visitor.visit_string(text),
            Value::Integer(whole) => visitor.visit_i64(whole),
            Value::Float(number) => visitor.visit_f64(number),
            Value::Boolean(flag) => visitor.visit_bool(flag),
            Value::Datetime(date) => visitor.visit_string(date.to_string()),
            Value::Table(table) => entries(table).deserialize_any(visitor),
            Value::Array(items) => {
                let items = items.into_iter().map(|item| Reader(item, PhantomData));
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, E> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(name.into_deserializer()),
            Value::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries(table)))
            }
            other => Err(E::invalid_type(Unexpected::Other(other.type_str()), &"a name in quotes")),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}
