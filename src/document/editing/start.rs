//! The edit that a photo starts with: its saved one, or what the command line asks for.

use std::path::Path;

use crate::document::resources::decode;
use crate::document::sidecar::{self, RecipeForAnyPhoto};
use crate::document::{Resources, UserDirs};
use crate::filters::RAW_START;
use crate::pipeline::Edit;
use crate::recipe::{Recipe, Sidecar, TypedStep};

/// What further steps are added to.
#[derive(Clone, Default)]
pub enum Base {
    #[default]
    Saved,
    Original,
    Recipe(Box<RecipeForAnyPhoto>),
}

#[derive(Clone, Default)]
pub struct Start {
    pub base: Base,
    pub steps: Vec<TypedStep>,
}

/// A photo with its edit, without the means to change either.
pub struct EditedPhoto {
    pub edit: Edit,
    /// What the edit came from.
    pub sidecar: Sidecar,
    passed_over: Option<String>,
}

impl EditedPhoto {
    /// What the user should know before exporting it.
    pub fn notes(&self) -> Vec<String> {
        let Edit { picture, recipe, .. } = &self.edit;
        let notes = picture.source.notes.iter().cloned().chain(recipe.changed_sources());
        notes.chain(self.sidecar.size_warning(picture.size())).chain(self.passed_over.clone()).collect()
    }
}

impl Start {
    /// Decodes a photo and finds its edit.
    pub fn open(&self, photo: &Path, user_dirs: &UserDirs, resources: &Resources) -> Result<EditedPhoto, String> {
        let picture = decode(photo)?;
        let sidecar = match self.replacement(picture.is_raw()) {
            Some(replacement) => replacement,
            None => sidecar::find(photo, user_dirs, &resources.registry()).map_err(|error| error.to_string())?,
        };
        let recipe = self.recipe(&sidecar, picture.is_raw());
        let passed_over = if self.replaces_saved() { None } else { sidecar::note_on_passed_over(photo, user_dirs) };
        Ok(EditedPhoto { edit: resources.edit(picture, recipe), sidecar, passed_over })
    }

    /// For a generated picture.
    pub fn recipe_without_sidecar(&self) -> Recipe {
        self.recipe(&self.replacement(false).unwrap_or_default(), false)
    }

    /// Whether the photo's saved edit is left out.
    pub fn replaces_saved(&self) -> bool {
        !matches!(self.base, Base::Saved)
    }

    /// What stands in for the photo's sidecar, if its own is left out.
    pub fn replacement(&self, is_raw: bool) -> Option<Sidecar> {
        match &self.base {
            Base::Saved => None,
            Base::Original => Some(Sidecar::default()),
            // A recipe is meant for other photos than the one that it was made on.
            Base::Recipe(file) => Some(Sidecar { photo_size: None, ..file.for_photo(is_raw).clone() }),
        }
    }

    /// The steps of `sidecar`, which is the photo's own or its replacement, and then the further ones.
    pub fn recipe(&self, sidecar: &Sidecar, is_raw: bool) -> Recipe {
        let mut recipe = sidecar.recipe(is_raw);
        // Naming a step that a RAW starts with sets its values, and adds no twin. After a recipe, that goes only for
        // the development, of which a second would do nothing.
        let starting = if is_raw { &RAW_START[..] } else { &[] };
        let mut settable: Vec<usize> = starting.iter().filter_map(|filter| recipe.basic(filter)).collect();
        if matches!(self.base, Base::Recipe(_)) {
            settable.retain(|&index| recipe.steps[index].develops());
        }
        for typed in &self.steps {
            match settable.iter().position(|&index| recipe.steps[index].filter() == typed.step.filter()) {
                Some(found) => typed.apply_to(&mut recipe.steps[settable.remove(found)]),
                None => recipe.steps.push(typed.step.clone()),
            }
        }
        recipe
    }
}
