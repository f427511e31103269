//! A mask in the recipe file.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Fields;
use super::values::{read_value, unknown_param, write_values_in};
use crate::filters::mask::{Combine, KINDS, LINEAR, Part, RADIAL};
use crate::filters::unknown;
use crate::recipe::{Mask, Recipe};

#[derive(Deserialize)]
pub struct StoredMask {
    name: Option<String>,
    /// [`link_shared`] acts on it, once all steps have been read.
    #[serde(rename = "shared")]
    _shared: Option<f64>,
    #[serde(default)]
    invert: bool,
    #[serde(default)]
    parts: Vec<StoredPart>,
    #[serde(flatten)]
    unknown: Fields,
}

#[derive(Deserialize)]
struct StoredPart {
    kind: String,
    combine: Option<Json>,
    #[serde(default)]
    invert: bool,
    #[serde(default)]
    params: Fields,
    #[serde(flatten)]
    unknown: Fields,
}

impl StoredPart {
    /// The part with default values, or what about it this build does not know.
    fn with_defaults(&self) -> Result<Part, String> {
        let Some(kind) = KINDS.into_iter().find(|kind| kind.name == self.kind) else {
            return Err(unknown("mask kind", &self.kind, KINDS.map(|kind| kind.name)));
        };
        let combine = match &self.combine {
            Some(json) => Combine::deserialize(json).map_err(|error| error.to_string())?,
            None => Combine::Add,
        };
        if let Some(key) = self.unknown.keys().next() {
            return Err(unknown("field", key, ["combine", "invert", "params"]));
        }
        if let Some(problem) = unknown_param(kind.params, &self.params) {
            return Err(problem);
        }
        Ok(Part { combine, invert: self.invert, ..Part::new(kind) })
    }

    fn read(&self) -> Result<Part, String> {
        let mut part = self.with_defaults()?;
        for param in part.kind.params {
            if let Some(json) = self.params.get(&*param.name) {
                let set = read_value(param, json).and_then(|value| part.values.set(&param.name, value));
                let is_gradient = [&LINEAR, &RADIAL].contains(&part.kind);
                let hint = if is_gradient { ". Places and sizes are shares of the photo, not pixels" } else { "" };
                set.map_err(|problem| format!("its {} mask: {problem}{hint}", self.kind))?;
            }
        }
        Ok(part)
    }
}

impl StoredMask {
    /// What a later version may have added.
    pub fn unknown_part(&self) -> Option<String> {
        if let Some(key) = self.unknown.keys().next() {
            return Some(unknown("mask field", key, ["name", "shared", "invert", "parts"]));
        }
        self.parts.iter().find_map(|part| part.with_defaults().err())
    }

    pub fn read(&self) -> Result<Mask, String> {
        if self.parts.is_empty() {
            return Err("its mask has no parts".to_owned());
        }
        let parts = self.parts.iter().map(StoredPart::read).collect::<Result<_, _>>()?;
        Ok(Mask { name: self.name.clone(), invert: self.invert, ..Mask::new(parts) })
    }
}

/// Makes masks share their parts where those are equal and have one `shared` number, and within an adjustment.
pub fn link_shared(recipe: &mut Recipe, share_numbers: &[Option<f64>]) {
    for index in 1..recipe.steps.len() {
        let (earlier, rest) = recipe.steps.split_at_mut(index);
        let Some(mask) = &mut rest[0].mask else { continue };
        let numbered = earlier
            .iter()
            .zip(share_numbers)
            .filter(|(_, number)| number.is_some() && **number == share_numbers[index])
            .find_map(|(step, _)| step.mask.as_ref().filter(|other| other.parts == mask.parts));
        let neighbour = earlier[index - 1].mask.as_ref().filter(|other| other.is_one_adjustment_with(mask));
        if let Some(other) = numbered.or(neighbour) {
            mask.parts_id = other.parts_id;
        }
    }
}

pub fn write(mask: &Mask, share_number: Option<usize>, folder: &Path) -> Json {
    let part = |part: &Part| {
        let params = write_values_in(folder, &part.values);
        json!({"kind": part.kind.name, "combine": part.combine, "invert": part.invert, "params": params})
    };
    let mut json = json!({});
    if let Some(name) = &mask.name {
        json["name"] = name.as_str().into();
    }
    if let Some(number) = share_number {
        json["shared"] = number.into();
    }
    json["invert"] = mask.invert.into();
    json["parts"] = mask.parts.iter().map(part).collect();
    json
}
