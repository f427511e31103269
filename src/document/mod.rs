//! An open photo: its history, its sidecar and its exports.

pub mod export;
mod folder;
mod history;
mod preferences;
mod sample;
pub mod sidecar;

use std::path::{Path, PathBuf};

pub use folder::{list_folder, photos_in};
use history::History;
pub use preferences::Preferences;
pub use sample::sample;
use sidecar::{Autosave, SaveState};

use crate::io::{self, Raster, Source};
use crate::pipeline::Edit;
use crate::plan::{Picture, Size};
use crate::recipe::{Recipe, Step};

/// The edit that the command line asks for.
#[derive(Clone, Default)]
pub struct Start {
    pub recipe: Option<Recipe>,
    pub steps: Vec<Step>,
}

impl Start {
    /// `None` if nothing was asked for, so that the sidecar applies.
    fn recipe(&self, picture: &Picture) -> Option<Recipe> {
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
            None => sidecar::load(path)?.map_or_else(|| Recipe::unedited(&picture), |stored| stored.recipe),
        };
        Ok(Edit { picture, recipe })
    }

    pub fn on(&self, picture: Picture) -> Edit {
        Edit { recipe: self.recipe(&picture).unwrap_or_else(|| Recipe::unedited(&picture)), picture }
    }
}

fn decode(path: &Path) -> Result<Picture, String> {
    let picture = Picture::new(io::open(path).map_err(|error| error.to_string())?);
    picture.size().check().map_err(|problem| format!("{}: {problem}", path.display()))?;
    Ok(picture)
}

pub struct Document {
    /// `None` for the sample, whose edits are not kept.
    pub path: Option<PathBuf>,
    pub picture: Picture,
    /// What the user should know about how it was opened.
    pub notes: Vec<String>,
    history: History,
    autosave: Option<Autosave>,
}

impl Document {
    /// `wake` is called when the state of saving changes.
    pub fn open(path: &Path, start: &Start, wake: impl Fn() + Send + 'static) -> Result<Self, String> {
        let picture = decode(path)?;
        let mut notes = picture.source.notes.clone();
        let stored = sidecar::load(path).unwrap_or_else(|problem| {
            notes.push(format!("{problem}. The photo opens unedited, and that file will be kept."));
            None
        });
        let (recipe, mut known) =
            stored.map_or_else(|| (Recipe::unedited(&picture), None), |s| (s.recipe, Some(s.bytes)));
        let mut history = History::new(recipe);
        if let Some(recipe) = start.recipe(&picture) {
            // The stored edit stays one undo away, and gets a backup before it is replaced.
            history.change(|current| *current = recipe);
            history.commit();
            known = None;
        }
        let path = std::path::absolute(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let autosave = Some(Autosave::start(sidecar::path(&path), known, wake));
        Ok(Self { path: Some(path), picture, notes, history, autosave })
    }

    pub fn sample(start: &Start) -> Self {
        let Edit { picture, recipe } = start.on(Picture::new(sample(Size::new(3000, 2000))));
        Self { path: None, picture, notes: Vec::new(), history: History::new(recipe), autosave: None }
    }

    pub fn name(&self) -> String {
        self.path
            .as_deref()
            .and_then(Path::file_name)
            .map_or("Sample".into(), |name| name.to_string_lossy().into_owned())
    }

    pub fn recipe(&self) -> &Recipe {
        self.history.current()
    }

    pub fn edit(&self) -> Edit {
        Edit { picture: self.picture.clone(), recipe: self.recipe().clone() }
    }

    /// Changes the recipe and saves it. Changes up to the next `commit` are one entry in the history.
    pub fn change(&mut self, change: impl FnOnce(&mut Recipe)) {
        self.saving(|history| history.change(change));
    }

    pub fn commit(&mut self) {
        self.history.commit();
    }

    pub fn undo(&mut self) {
        self.saving(History::undo);
    }

    pub fn redo(&mut self) {
        self.saving(History::redo);
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn autosave(&self) -> Option<&Autosave> {
        self.autosave.as_ref()
    }

    /// Why the latest edits are not on disk, if they are not.
    pub fn unsaved(&self) -> Option<String> {
        if let SaveState::Failed(problem) = self.autosave.as_ref()?.state() { Some(problem) } else { None }
    }

    fn saving(&mut self, change: impl FnOnce(&mut History)) {
        let before = self.recipe().clone();
        change(&mut self.history);
        if let Some(autosave) = self.autosave.as_ref().filter(|_| *self.recipe() != before) {
            autosave.save(self.recipe().clone());
        }
    }
}

/// Stores pasted pixels as a PNG in the user's data folder, so that they and their edits can be found again.
pub fn store_pasted(raster: Raster) -> Result<PathBuf, String> {
    let folder =
        dirs::data_dir().ok_or("there is no data folder to keep the pasted image in")?.join("darkslide/pasted");
    std::fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let path = export::unused_path(&folder, "pasted".as_ref(), "png");
    let source = Source::from_raster(raster);
    let encoding = export::Options::new(io::Format::Png).encoding(&source);
    io::save(&path, &source.raster, &encoding, &source, false, &false.into()).map_err(|error| error.to_string())?;
    Ok(path)
}

#[cfg(all(test, feature = "raw"))]
mod tests {
    use super::*;
    use crate::testing::recipe;

    #[test]
    fn naming_a_raws_first_steps_sets_them() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.dng");
        std::fs::write(&path, io::fixtures::dng(16, 16, 2, &[0, 1, 1, 2], &[9000; 256])).unwrap();
        let start = Start { recipe: None, steps: recipe(&["blur", "raw:warmth=20", "look:contrast=5", "look"]).steps };
        assert_eq!(start.open(&path).unwrap().recipe, recipe(&["raw:warmth=20", "look:contrast=5", "blur", "look"]));
    }
}
