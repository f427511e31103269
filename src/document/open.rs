//! The photo that is being edited.

use std::path::PathBuf;
use std::time::Instant;

use super::snapshots::{self, Snapshot};
use super::{Clip, Edits, History, Start, file_name, sample};
use crate::filters::{Kind, Param};
use crate::pipeline::Edit;
use crate::plan::{Picture, Size};
use crate::recipe::{Recipe, Step, StepId};

/// An open photo. Its recipe holds only steps: marks and snapshots stay in [`Edits`], out of undo's reach.
pub struct Document {
    /// `None` for the sample, whose edits are not kept.
    pub path: Option<PathBuf>,
    pub picture: Picture,
    pub history: History,
    pub snapshots: Vec<Snapshot>,
    edits: Edits,
    /// The steps that `edits` held when last looked at.
    stored: Vec<Step>,
}

impl Document {
    /// `edits` must have loaded the photo. `history` is from an earlier visit.
    pub fn new(path: PathBuf, picture: Picture, edits: &Edits, history: Option<History>, start: &Start) -> Self {
        let stored = edits.read(&path, |recipe| recipe.steps.clone()).unwrap_or_default();
        let mut history = history.unwrap_or_else(|| History::new(Recipe::new(stored.clone())));
        history.arrive_at(&stored, "Changed since the last visit", Instant::now());
        if let Some(recipe) = start.recipe(&picture) {
            // The stored edit stays one undo away, and gets a backup before it is replaced.
            history.arrive_at(&recipe.steps, "From the command line", Instant::now());
        }
        let snapshots = edits.read(&path, |recipe| snapshots::list(recipe, &path)).unwrap_or_default();
        Self { path: Some(path), picture, history, snapshots, edits: edits.clone(), stored }
    }

    pub fn sample(start: &Start, edits: &Edits) -> Self {
        let Edit { picture, recipe } = start.on(Picture::new(sample(Size::new(3000, 2000))));
        let history = History::new(recipe);
        Self { path: None, picture, history, snapshots: Vec::new(), edits: edits.clone(), stored: Vec::new() }
    }

    pub fn name(&self) -> String {
        self.path.as_deref().map_or("Sample".into(), file_name)
    }

    pub fn recipe(&self) -> &Recipe {
        self.history.current()
    }

    pub fn edit(&self) -> Edit {
        Edit { picture: self.picture.clone(), recipe: self.recipe().clone() }
    }

    pub fn space_name(&self) -> &str {
        if self.picture.source.mosaic.is_some() { "RAW" } else { self.picture.source.space.name() }
    }

    /// The recipe as it would be after pasting.
    pub fn with(&self, clip: &Clip) -> Recipe {
        clip.paste(self.recipe(), self.picture.size(), self.picture.source.mosaic.is_some())
    }

    /// The slider that was moved last, or else the last step's first.
    pub fn last_slider(&self) -> Option<(StepId, &'static Param)> {
        let first = |step: &Step| {
            let mut params = step.settings().into_iter().map(|(param, _)| param);
            params.find(|param| matches!(param.kind, Kind::Number(_))).map(|param| (step.id, param))
        };
        self.history.last_slider().or_else(|| self.recipe().steps.iter().rev().find_map(first))
    }

    /// A blank name becomes a number.
    pub fn take_snapshot(&mut self, name: &str) -> Result<String, String> {
        let is_free = |name: &String| self.snapshots.iter().all(|snapshot| snapshot.name != *name);
        let numbered = (1..).map(|number| format!("Snapshot {number}")).find(is_free);
        let name = numbered.filter(|_| name.trim().is_empty()).unwrap_or_else(|| name.trim().to_owned());
        let steps = self.recipe().steps.clone();
        if let Some(path) = &self.path {
            self.edits.change(path, |recipe| snapshots::add(recipe, path, &name, &steps)).transpose()?;
        }
        self.snapshots.push(Snapshot { name: name.clone(), steps: Ok(steps) });
        Ok(name)
    }

    pub fn delete_snapshot(&mut self, index: usize) {
        let Snapshot { name, .. } = self.snapshots.remove(index);
        if let Some(path) = &self.path {
            self.edits.change(path, |recipe| snapshots::remove(recipe, index, &name));
        }
    }

    /// Changes the recipe and saves it. Changes up to the next `commit` are one entry in the history.
    pub fn change(&mut self, change: impl FnOnce(&mut Recipe)) {
        self.travel(|history| history.change(change));
    }

    /// Replaces the steps, as one entry with this name.
    pub fn replace(&mut self, steps: Vec<Step>, label: String) {
        self.commit();
        self.change(|recipe| recipe.steps = steps);
        self.history.commit_as(Some(label), Instant::now());
    }

    pub fn commit(&mut self) {
        self.history.commit();
    }

    /// Moves through the history, and saves where that leads.
    pub fn travel(&mut self, travel: impl FnOnce(&mut History)) {
        let before = self.recipe().clone();
        travel(&mut self.history);
        if let Some(path) = self.path.as_ref().filter(|_| *self.history.current() != before) {
            self.stored = self.history.current().steps.clone();
            self.edits.replace_steps(path, &before.steps, self.stored.clone());
        }
    }

    /// Takes in what a change to many photos has done to this one.
    pub fn follow(&mut self, label: &str, at: Instant) {
        let stored = self.path.as_ref().and_then(|path| self.edits.read(path, |recipe| recipe.steps.clone()));
        if let Some(stored) = stored.filter(|stored| *stored != self.stored) {
            self.history.arrive_at(&stored, label, at);
            self.stored = stored;
        }
    }
}
