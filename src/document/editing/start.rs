//! The edit that a photo starts with: its saved one, or what the command line asks for.

use std::path::Path;

use crate::document::resources::decode;
use crate::document::sidecar::{self, RecipeForAnyPhoto};
use crate::document::{Resources, UserDirs};
use crate::filters::RAW_START;
use crate::pipeline::Edit;
use crate::recipe::{Recipe, Sidecar, Step};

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
    pub steps: Vec<Step>,
}

/// A photo with its edit, without the means to change either.
pub struct EditedPhoto {
    pub edit: Edit,
    /// What the edit came from.
    pub sidecar: Sidecar,
}

impl EditedPhoto {
    /// What the user should know before exporting it.
    pub fn notes(&self) -> Vec<String> {
        let Edit { picture, recipe, .. } = &self.edit;
        let notes = picture.source.notes.iter().cloned().chain(recipe.changed_sources());
        notes.chain(self.sidecar.size_warning(picture.size())).collect()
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
        Ok(EditedPhoto { edit: resources.edit(picture, recipe), sidecar })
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
        // Naming a step that a RAW starts with sets that one, and adds no twin.
        let sets_start = is_raw && !matches!(self.base, Base::Recipe(_));
        let mut settable: Vec<usize> =
            if sets_start { RAW_START.iter().filter_map(|filter| recipe.basic(filter)).collect() } else { Vec::new() };
        for step in &self.steps {
            match settable.iter().position(|&index| recipe.steps[index].filter() == step.filter()) {
                Some(found) => recipe.steps[settable.remove(found)] = step.clone(),
                None => recipe.steps.push(step.clone()),
            }
        }
        recipe
    }
}
