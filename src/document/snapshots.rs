//! Named states of a photo's edit, which its sidecar holds beside its steps.

use std::path::Path;

use serde_json::Value as Json;

use super::storage::folder_of as folder;
use crate::recipe::{Recipe, Step};

const SNAPSHOTS: &str = "snapshots";
const NAME: &str = "name";

#[derive(Clone)]
pub struct Snapshot {
    pub name: String,
    /// One that cannot be read stays in the file.
    pub steps: Result<Vec<Step>, String>,
}

pub fn list(recipe: &Recipe, photo: &Path) -> Vec<Snapshot> {
    let stored = recipe.extra.get(SNAPSHOTS).and_then(Json::as_array).into_iter().flatten();
    let read = |json: &Json| Snapshot {
        name: name_of(json).to_owned(),
        steps: Recipe::from_json(json.to_string().as_bytes(), folder(photo)).map(|recipe| recipe.steps),
    };
    stored.map(read).collect()
}

pub fn add(recipe: &mut Recipe, photo: &Path, name: &str, steps: &[Step]) -> Result<(), String> {
    let mut snapshot = Recipe::new(steps.to_vec());
    snapshot.extra.insert(NAME.to_owned(), name.into());
    let json = serde_json::from_slice(&snapshot.to_json(folder(photo))).map_err(|error| error.to_string())?;
    let stored = recipe.extra.entry(SNAPSHOTS).or_insert_with(|| Json::Array(Vec::new())).as_array_mut();
    stored.ok_or_else(|| format!("{}: its sidecar's \"{SNAPSHOTS}\" is not a list", photo.display()))?.push(json);
    Ok(())
}

/// Nothing goes if another window has changed the list, so that `index` is no longer the one named.
pub fn remove(recipe: &mut Recipe, index: usize, name: &str) {
    let stored = recipe.extra.get_mut(SNAPSHOTS).and_then(Json::as_array_mut);
    if let Some(stored) = stored.filter(|all| all.get(index).is_some_and(|json| name_of(json) == name)) {
        stored.remove(index);
    }
}

fn name_of(snapshot: &Json) -> &str {
    snapshot[NAME].as_str().unwrap_or("Unnamed")
}
