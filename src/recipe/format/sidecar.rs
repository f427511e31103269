//! A sidecar in the file: a recipe with more fields.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::answers::{self, StoredAnswers};
use super::{Fields, FormatError, RecipeFile, Scope, history, json};
use crate::io::Tags;
use crate::plan::Size;
use crate::recipe::{MOST_STARS, Recipe, Sidecar, Snapshot, Variant};

impl Sidecar {
    pub fn read(mut fields: Fields, scope: Scope<'_>) -> Result<Self, FormatError> {
        let photo_size = take(&mut fields, "photo", "an object with a width and a height", read_size)?;
        let answers =
            take(&mut fields, answers::KEY, "an object", |json| json.as_object().cloned())?.unwrap_or_default();
        let copies = take(&mut fields, "copies", "a list of recipes", objects)?.unwrap_or_default();
        let mut main = read_variant(fields, scope)?;
        let mut copies: Vec<Variant> =
            copies.into_iter().map(|copy| read_variant(copy, scope)).collect::<Result<_, _>>()?;
        number_copies(&mut copies);
        let stored = StoredAnswers::read(&answers);
        for recipe in copies.iter_mut().chain([&mut main]).flat_map(Variant::recipes_mut) {
            stored.give_to(recipe);
        }
        Ok(Self { photo_size, main, copies, answers })
    }

    /// Quicker, for whoever only shows or exports the photo.
    pub fn read_without_history(mut fields: Fields, scope: Scope<'_>) -> Result<Self, FormatError> {
        fields.shift_remove("history");
        Self::read(fields, scope)
    }

    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        let mut fields = write_variant(&self.main, folder);
        if let Some(Size { width, height }) = self.photo_size {
            fields.shift_insert(1, "photo".to_owned(), json!({"width": width, "height": height}));
        }
        if !self.copies.is_empty() {
            fields.insert("copies".to_owned(), self.copies.iter().map(|copy| write_variant(copy, folder)).collect());
        }
        answers::add_named(
            &mut fields,
            [&self.main].into_iter().chain(&self.copies).flat_map(Variant::recipes),
            &self.answers,
        );
        json::to_text(&fields.into())
    }
}

/// Takes a field out, and refuses it if `read` cannot make sense of it.
fn take<T>(
    fields: &mut Fields,
    key: &'static str,
    expected: &'static str,
    read: impl FnOnce(&Json) -> Option<T>,
) -> Result<Option<T>, FormatError> {
    match fields.shift_remove(key) {
        None | Some(Json::Null) => Ok(None),
        Some(json) => read(&json).map(Some).ok_or_else(|| FormatError::field(key, expected, &json)),
    }
}

/// Takes a field out if it has the right type. Format 1 let users keep anything under these names, and that stays.
fn take_if_fits<T: DeserializeOwned>(fields: &mut Fields, key: &str) -> Option<T> {
    let value = T::deserialize(fields.get(key)?).ok()?;
    fields.shift_remove(key);
    Some(value)
}

/// One that states no number, or another's, gets the lowest that is free.
fn number_copies(copies: &mut [Variant]) {
    for index in 0..copies.len() {
        let stated = take_if_fits(&mut copies[index].unknown, "copy");
        let is_free = |number: &u32| *number > 0 && copies.iter().all(|other| other.copy != *number);
        copies[index].copy = stated.into_iter().chain(1..).find(is_free).unwrap_or_default();
    }
}

fn objects(json: &Json) -> Option<Vec<Fields>> {
    Vec::deserialize(json).ok()
}

fn read_size(json: &Json) -> Option<Size> {
    let side = |key: &str| i32::deserialize(&json[key]).ok();
    Some(Size::new(side("width")?, side("height")?))
}

/// In quotes too, as scripts and spreadsheets write it.
fn read_stars(json: &Json) -> Option<u8> {
    let stars = json.as_f64().or_else(|| json.as_str()?.trim().parse().ok())?;
    (0..=MOST_STARS).find(|&whole| f64::from(whole) == stars)
}

fn read_flag(json: &Json) -> Option<bool> {
    json.as_bool().or_else(|| json.as_str()?.trim().to_lowercase().parse().ok())
}

fn read_variant(mut fields: Fields, scope: Scope<'_>) -> Result<Variant, FormatError> {
    fields.shift_remove("version");
    let recipe = Recipe::take_from(&mut fields, scope)?;
    let is_edited = take(&mut fields, "edited", "true or false", read_flag)? != Some(false) || !recipe.steps.is_empty();
    let snapshots = take(&mut fields, "snapshots", "a list of recipes", objects)?.unwrap_or_default();
    Ok(Variant {
        copy: 0,
        tags: Tags {
            stars: take(&mut fields, "stars", "a whole number from 0 to 5", read_stars)?,
            rejected: take(&mut fields, "rejected", "true or false", read_flag)?.unwrap_or(false),
            label: take_if_fits(&mut fields, "label"),
            title: take_if_fits(&mut fields, "title"),
            caption: take_if_fits(&mut fields, "caption"),
            keywords: take_if_fits(&mut fields, "keywords"),
            copyright: take_if_fits(&mut fields, "copyright"),
        },
        exports: take_if_fits(&mut fields, "exports").unwrap_or_default(),
        recipe: is_edited.then_some(recipe),
        snapshots: snapshots.into_iter().map(|stored| read_snapshot(stored, scope)).collect(),
        history: fields.shift_remove("history").map(|stored| history::read(&stored, scope)).unwrap_or_default(),
        unknown: fields,
    })
}

fn write_variant(variant: &Variant, folder: &Path) -> Fields {
    let mut head = Fields::new();
    let tags = &variant.tags;
    if variant.copy > 0 {
        head.insert("copy".to_owned(), variant.copy.into());
    }
    if let Some(stars) = tags.stars {
        head.insert("stars".to_owned(), stars.into());
    }
    if tags.rejected {
        head.insert("rejected".to_owned(), true.into());
    }
    if variant.recipe.is_none() {
        head.insert("edited".to_owned(), false.into());
    }
    head.extend(variant.unknown.clone());
    let said = [
        ("label", json!(tags.label)),
        ("title", json!(tags.title)),
        ("caption", json!(tags.caption)),
        ("keywords", json!(tags.keywords)),
        ("copyright", json!(tags.copyright)),
        ("exports", json!(Some(&variant.exports).filter(|exports| !exports.is_empty()))),
    ];
    head.extend(said.into_iter().filter(|(_, json)| !json.is_null()).map(|(key, json)| (key.to_owned(), json)));
    let mut fields = variant.recipe.as_ref().unwrap_or(&Recipe::default()).to_fields(head, folder);
    if !variant.snapshots.is_empty() {
        let snapshots = variant.snapshots.iter().map(|snapshot| write_snapshot(snapshot, folder));
        fields.insert("snapshots".to_owned(), snapshots.collect());
    }
    if let Some(history) = history::write(&variant.history, folder) {
        fields.insert("history".to_owned(), history);
    }
    fields
}

/// One that cannot be read does not spoil the rest of the sidecar, and is written back as it was.
fn read_snapshot(stored: Fields, scope: Scope<'_>) -> Snapshot {
    let name = stored.get("name").and_then(Json::as_str).unwrap_or("Unnamed").to_owned();
    let read = RecipeFile::from_json(stored.clone().into()).and_then(|file| {
        // The migration of the whole sidecar has dealt with a RAW's development.
        let mut fields = file.into_fields(false);
        fields.shift_remove("name");
        Ok((Recipe::take_from(&mut fields, scope)?, fields))
    });
    match read {
        Ok((recipe, unknown)) => Snapshot { name, recipe: Ok(recipe), kept: unknown },
        Err(error) => Snapshot { name, recipe: Err(error.to_string()), kept: stored },
    }
}

fn write_snapshot(snapshot: &Snapshot, folder: &Path) -> Fields {
    let Ok(recipe) = &snapshot.recipe else { return snapshot.kept.clone() };
    let mut head = Fields::from_iter([("name".to_owned(), snapshot.name.as_str().into())]);
    head.extend(snapshot.kept.clone());
    recipe.to_fields(head, folder)
}
