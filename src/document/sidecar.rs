//! Reads a photo's sidecar, and other recipe files.

use std::path::Path;

use super::Places;
#[cfg(test)]
pub use super::storage::sidecar_path as path;
use super::storage::{Found, Storage, folder_of};
pub use super::storage::{back_up, is_sidecar};
use crate::recipe::Recipe;

fn parse(Found { file, bytes }: Found) -> Result<Recipe, String> {
    Recipe::from_json(&bytes, folder_of(&file))
        .map_err(|problem| format!("cannot read the recipe {}: {problem}", file.display()))
}

pub fn read_recipe(file: &Path) -> Result<Recipe, String> {
    let bytes = std::fs::read(file).map_err(|error| format!("cannot read the recipe {}: {error}", file.display()))?;
    parse(Found { file: file.to_owned(), bytes })
}

pub fn recipe_bytes(recipe: &Recipe, file: &Path) -> Vec<u8> {
    recipe.to_json(folder_of(file))
}

pub fn find(photo: &Path, places: &Places) -> Result<Option<Recipe>, String> {
    load(&mut Storage::new(photo, places))
}

pub(super) fn load(storage: &mut Storage) -> Result<Option<Recipe>, String> {
    let loaded = storage.load().map_err(|error| error.to_string()).and_then(|found| found.map(parse).transpose());
    if loaded.is_err() {
        storage.disown();
    }
    loaded
}
