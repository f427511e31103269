//! A mask in the recipe file.

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::Mask;
use super::format::{read_value, unknown_param, write_values};
use crate::filters::mask::{Combine, KINDS, Part};
use crate::filters::unknown;

#[derive(Deserialize)]
pub struct StoredMask {
    /// Equal masks with the same number are one mask.
    pub shared: Option<f64>,
    #[serde(default)]
    invert: bool,
    #[serde(default)]
    parts: Vec<StoredPart>,
    #[serde(flatten)]
    extra: Map<String, Json>,
}

#[derive(Deserialize)]
struct StoredPart {
    kind: String,
    combine: Option<Json>,
    #[serde(default)]
    invert: bool,
    #[serde(default)]
    params: Map<String, Json>,
    #[serde(flatten)]
    extra: Map<String, Json>,
}

impl StoredPart {
    /// The part with default values, or what about it this build does not know.
    fn known(&self) -> Result<Part, String> {
        let kind = KINDS.into_iter().find(|kind| kind.name == self.kind);
        let kind = kind.ok_or_else(|| unknown("mask kind", &self.kind, KINDS.map(|kind| kind.name)))?;
        let combine =
            self.combine.as_ref().map_or(Ok(Combine::Add), Combine::deserialize).map_err(|error| error.to_string())?;
        let field = self.extra.keys().next().map(|key| unknown("field", key, ["combine", "invert", "params"]));
        field
            .or_else(|| unknown_param(kind.params, &self.params))
            .map_or(Ok(Part { combine, invert: self.invert, ..Part::new(kind) }), Err)
    }
}

impl StoredMask {
    /// What a later version may have added.
    pub fn unknown_part(&self) -> Option<String> {
        let field = self.extra.keys().next().map(|key| unknown("mask field", key, ["shared", "invert", "parts"]));
        field.or_else(|| self.parts.iter().find_map(|part| part.known().err()))
    }

    pub fn read(&self) -> Result<Mask, String> {
        let read = |stored: &StoredPart| {
            let mut part = stored.known()?;
            for param in part.kind.params {
                let Some(json) = stored.params.get(param.name) else { continue };
                let set = read_value(param, json).and_then(|value| part.values.set(param.name, value));
                set.map_err(|problem| format!("its {} mask: {problem}", stored.kind))?;
            }
            Ok(part)
        };
        match self.parts.iter().map(read).collect::<Result<Vec<Part>, String>>()? {
            parts if parts.is_empty() => Err("its mask has no parts".to_owned()),
            parts => Ok(Mask { invert: self.invert, ..Mask::new(parts) }),
        }
    }
}

pub fn write(mask: &Mask, shared: Option<usize>) -> Json {
    let part = |part: &Part| json!({"kind": part.kind.name, "combine": part.combine, "invert": part.invert, "params": write_values(&part.values)});
    let shared = shared.map(|number| ("shared", number.into()));
    shared
        .into_iter()
        .chain([("invert", mask.invert.into()), ("parts", mask.parts.iter().map(part).collect::<Json>())])
        .collect()
}
