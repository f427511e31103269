//! JSON text, read strictly and written for people.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::FormatError;

pub fn parse(bytes: &[u8]) -> Result<Json, FormatError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(FormatError::NotUnicode);
    }
    serde_json::from_str::<UniqueKeys>(&text)?;
    Ok(serde_json::from_str(&text)?)
}

/// Any JSON in which no object has a key twice. `serde_json` would take the last value without a word.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = fields.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format_args!("the key {key:?} is given twice")));
            }
            fields.next_value::<Self>()?;
        }
        Ok(self)
    }
}

pub fn to_text(json: &Json) -> Vec<u8> {
    (indented(json, "\n") + "\n").into_bytes()
}

/// A row of numbers stays on one line, so that a stroke is not a thousand lines.
fn indented(json: &Json, margin: &str) -> String {
    let inner = format!("{margin}  ");
    let lines = |items: Vec<String>| format!("{inner}{}{margin}", items.join(&format!(",{inner}")));
    match json {
        Json::Object(fields) if !fields.is_empty() => {
            let field =
                |(key, value): (&String, _)| format!("{}: {}", Json::from(key.as_str()), indented(value, &inner));
            format!("{{{}}}", lines(fields.iter().map(field).collect()))
        }
        Json::Array(items) if !items.iter().all(Json::is_number) => {
            format!("[{}]", lines(items.iter().map(|item| indented(item, &inner)).collect()))
        }
        _ => json.to_string(),
    }
}
