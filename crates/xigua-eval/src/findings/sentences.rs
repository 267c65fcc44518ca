//! Notes in JSON: under `KEY` their sentences, and under `KEY_detail` their codes and figures.
//!
//! The first release wrote only the sentences, which are read as notes without a code.

use serde::de::{DeserializeOwned, Error};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};
use xigua_core::text::with_flags;
use xigua_core::{Note, Result, Severity};

macro_rules! keys {
    ($($key:ident: $field:ty, $as_slice:path, $is_list:literal;)+) => {$(
        pub(crate) mod $key {
            use super::*;

            pub(crate) fn serialize<N: Note, S: Serializer>(
                field: &$field,
                serializer: S,
            ) -> Result<S::Ok, S::Error> {
                write(stringify!($key), $as_slice(field), $is_list, serializer)
            }

            pub(crate) fn deserialize<'de, N: Note, D: Deserializer<'de>>(
                deserializer: D,
            ) -> Result<$field, D::Error> {
                read(stringify!($key), deserializer)
            }
        }
    )+};
}

keys! {
    notes: Vec<N>, Vec::as_slice, true;
    rough: Option<N>, Option::as_slice, false;
    no_interval: Option<N>, Option::as_slice, false;
    reason: Option<N>, Option::as_slice, false;
    test: N, std::slice::from_ref, false;
    text: N, std::slice::from_ref, false;
}

#[derive(Serialize)]
struct Detail<'a, N> {
    #[serde(flatten)]
    note: &'a N,
    severity: Severity,
}

fn write<N: Note, S: Serializer>(
    key: &str,
    notes: &[N],
    is_list: bool,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let sentences: Vec<_> = notes.iter().map(|note| with_flags(&note.to_string())).collect();
    let details: Vec<_> =
        notes.iter().map(|note| Detail { note, severity: note.severity() }).collect();
    let (mut map, detail_key) = (serializer.serialize_map(None)?, format!("{key}_detail"));
    if is_list {
        map.serialize_entry(key, &sentences)?;
        map.serialize_entry(&detail_key, &details)?;
    } else if let ([sentence], [detail]) = (&sentences[..], &details[..]) {
        map.serialize_entry(key, sentence)?;
        map.serialize_entry(&detail_key, detail)?;
    }
    map.end()
}

fn read<'de, F: DeserializeOwned, D: Deserializer<'de>>(key: &str, keys: D) -> Result<F, D::Error> {
    fn without_code(sentences: Value) -> Value {
        match sentences {
            Value::String(text) => json!({ "code": "other", "text": text }),
            Value::Array(all) => all.into_iter().map(without_code).collect(),
            other => other,
        }
    }
    let mut keys = Map::deserialize(keys)?;
    let details =
        keys.remove(&format!("{key}_detail")).or_else(|| keys.remove(key).map(without_code));
    F::deserialize(details.unwrap_or_default()).map_err(D::Error::custom)
}
