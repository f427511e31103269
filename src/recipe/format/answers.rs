//! Bulky answers in a file. Each stands once, under its hash, and steps name it.

use std::collections::HashSet;

use serde_json::Value as Json;

use super::Fields;
use crate::filters::{Answer, Values};
use crate::recipe::{Recipe, Step};

pub const KEY: &str = "answers";

impl Recipe {
    pub(super) fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.steps.iter().flat_map(Step::all_values).flat_map(Values::answers)
    }
}

/// The answers that a file holds. One that is missing or does not fit its hash is found again, as in a pasted step.
pub struct StoredAnswers(Vec<Answer>);

impl StoredAnswers {
    pub fn read(stored: &Fields) -> Self {
        Self(stored.values().filter_map(Json::as_str).map(Answer::from_packed).collect())
    }

    /// Gives the steps the answers that they name.
    pub fn give_to(&self, recipe: &mut Recipe) {
        for values in recipe.steps.iter_mut().flat_map(Step::all_values_mut) {
            values.change_answers(|answer| {
                if let Some(stored) = self.0.iter().find(|stored| stored.hash() == answer.hash()) {
                    *answer = stored.clone();
                }
            });
        }
    }
}

/// Adds to a file's fields each answer that they name, from the recipes or else from `kept`. A step that this build
/// cannot read may name one too.
pub fn add_named<'a>(fields: &mut Fields, recipes: impl IntoIterator<Item = &'a Recipe>, kept: &Fields) {
    let mut named = HashSet::new();
    for json in fields.values() {
        collect_strings(json, &mut named);
    }
    let mut stored = Fields::new();
    for answer in recipes.into_iter().flat_map(Recipe::answers) {
        if let Some(packed) = answer.packed()
            && named.remove(answer.hash())
        {
            stored.insert(answer.hash().to_owned(), packed.into());
        }
    }
    stored.extend(
        kept.iter().filter(|(hash, _)| named.contains(hash.as_str())).map(|(hash, json)| (hash.clone(), json.clone())),
    );
    if !stored.is_empty() {
        fields.insert(KEY.to_owned(), stored.into());
    }
}

fn collect_strings<'a>(json: &'a Json, strings: &mut HashSet<&'a str>) {
    match json {
        Json::String(text) => _ = strings.insert(text),
        Json::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Json::Object(fields) => fields.values().for_each(|item| collect_strings(item, strings)),
        _ => {}
    }
}
