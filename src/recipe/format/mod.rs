//! The file format: versioned JSON that holds every value, so that a changed default cannot change an old edit.
//!
//! Recipes, sidecars, presets and the clipboard all start as a [`RecipeFile`], whose fields can be had only through the
//! migration. So everything past this point knows the newest format alone.

mod answers;
mod history;
mod json;
mod mask;
mod sidecar;
mod step;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

use serde_json::Value as Json;

use answers::StoredAnswers;
pub use history::MOST_STATES;
pub(super) use step::read_step;
pub(super) use values::write_values;

use super::{Recipe, migration};
use crate::filters::Registry;

/// The format that this build writes.
pub const VERSION: u64 = 2;
/// A thousand long brush strokes take about a tenth of this.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

pub type Fields = serde_json::Map<String, Json>;

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it is not Unicode text; save it as UTF-8")]
    NotUnicode,
    #[error("it is not valid JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("it is not a recipe: {0}")]
    NotRecipe(String),
    #[error("it is from a newer Darkslide (format {0}; this one reads up to {VERSION})")]
    Newer(f64),
    #[error("step {number}: {problem}")]
    Step { number: usize, problem: String },
    #[error("\"{key}\" must be {expected}, not {found}")]
    Field { key: &'static str, expected: &'static str, found: String },
}

impl FormatError {
    pub fn field(key: &'static str, expected: &'static str, found: &Json) -> Self {
        Self::Field { key, expected, found: found.to_string().chars().take(80).collect() }
    }
}

/// What the names in a recipe refer to.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Where relative paths start.
    pub folder: &'a Path,
    pub registry: &'a Registry,
}

/// A file of a format that this build reads.
#[derive(Clone)]
pub struct RecipeFile {
    version: u64,
    fields: Fields,
}

impl RecipeFile {
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        Self::from_json(json::parse(bytes)?)
    }

    fn from_json(json: Json) -> Result<Self, FormatError> {
        let Json::Object(fields) = json else {
            return Err(FormatError::NotRecipe("it is not a JSON object".to_owned()));
        };
        match fields.get("version").and_then(Json::as_f64) {
            Some(version) if version > VERSION as f64 => Err(FormatError::Newer(version)),
            Some(version) if version >= 1.0 && version.fract() == 0.0 => Ok(Self { version: version as u64, fields }),
            _ => Err(FormatError::NotRecipe(format!("its \"version\" must be the number {VERSION}"))),
        }
    }

    /// Its format's number, if that is not the newest.
    pub fn older_version(&self) -> Option<u64> {
        (self.version < VERSION).then_some(self.version)
    }

    /// The fields in the newest format, without `version`. `is_raw` tells what kind of photo the file is for.
    pub fn into_fields(self, is_raw: bool) -> Fields {
        let mut fields = migration::to_newest(self.version, self.fields, is_raw);
        fields.shift_remove("version");
        fields
    }
}

impl Recipe {
    /// Takes `steps` out of a file's fields.
    pub fn take_from(fields: &mut Fields, scope: Scope<'_>) -> Result<Self, FormatError> {
        let mut recipe = match fields.shift_remove("steps") {
            Some(Json::Array(steps)) => step::read_steps(steps, scope)?,
            Some(other) => return Err(FormatError::field("steps", "a list", &other)),
            None => return Err(FormatError::NotRecipe("it has no \"steps\"".to_owned())),
        };
        if let Some(Json::Object(stored)) = fields.get(answers::KEY) {
            StoredAnswers::read(stored).give_to(&mut recipe);
        }
        Ok(recipe)
    }

    /// A file's fields: the version, then `others`, then the steps. Files inside `folder` get relative paths, so that
    /// the folder can move.
    fn to_fields(&self, others: Fields, folder: &Path) -> Fields {
        let mut fields = Fields::from_iter([("version".to_owned(), VERSION.into())]);
        fields.extend(others);
        fields.insert("steps".to_owned(), step::write_steps(self, folder).into());
        fields
    }

    pub fn to_json_with(&self, others: Fields, folder: &Path) -> Vec<u8> {
        let mut fields = self.to_fields(others, folder);
        answers::add_named(&mut fields, [self], &Fields::new());
        json::to_text(&fields.into())
    }

    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        self.to_json_with(Fields::new(), folder)
    }
}
