//! The pixels and the edit that a photo starts with.

use std::path::Path;

use super::{Places, sidecar};
use crate::io;
use crate::pipeline::Edit;
use crate::plan::Picture;
use crate::recipe::{Recipe, Step};

/// The edit that the command line asks for.
#[derive(Clone, Default)]
pub struct Start {
    pub recipe: Option<Recipe>,
    pub steps: Vec<Step>,
}

impl Start {
    /// `None` if nothing was asked for, so that the sidecar applies.
    pub(super) fn recipe(&self, picture: &Picture) -> Option<Recipe> {
        (self.recipe.is_some() || !self.steps.is_empty()).then(|| {
            let mut recipe = self.recipe.clone().unwrap_or_else(|| Recipe::unedited(picture));
            let mut defaults = if self.recipe.is_none() { recipe.steps.clone() } else { Vec::new() };
            for step in &self.steps {
                // Naming a step that the photo starts with sets that one, and adds no twin.
                let named = defaults.extract_if(.., |default| default.filter() == step.filter()).next();
                match named.and_then(|default| recipe.position(default.id)) {
                    Some(index) => recipe.steps[index] = step.clone(),
                    None => recipe.steps.push(step.clone()),
                }
            }
            recipe
        })
    }

    /// Decodes a photo and finds its edit, without the means to change either.
    pub fn open(&self, path: &Path) -> Result<Edit, String> {
        let picture = decode(path)?;
        let recipe = match self.recipe(&picture) {
            Some(recipe) => recipe,
            None => sidecar::find(path, &Places::of_user())?.unwrap_or_else(|| Recipe::unedited(&picture)),
        };
        Ok(Edit { picture, recipe })
    }

    pub fn on(&self, picture: Picture) -> Edit {
        Edit { recipe: self.recipe(&picture).unwrap_or_else(|| Recipe::unedited(&picture)), picture }
    }
}

pub(super) fn decode(path: &Path) -> Result<Picture, String> {
    let picture = Picture::new(io::open(path).map_err(|error| error.to_string())?);
    picture.size().check().map_err(|problem| format!("{}: {problem}", path.display()))?;
    Ok(picture)
}
