//! The photo that is being edited.

use std::path::PathBuf;
use std::time::Instant;

use super::answers::Answered;
use super::history::History;
use super::photo_start::PhotoStart;
use super::preview_choice;
use super::sample::sample;
use super::start::Start;
use crate::document::{Clip, Edits, PendingEdit, PhotoId, facts};
use crate::filters::{Kind, Param};
use crate::plan::{Picture, Size};
use crate::recipe::{Recipe, Sidecar, Snapshot, Step, StepId};

/// An open photo. Its history holds only steps, so marks and snapshots are out of undo's reach.
pub struct Document {
    /// `None` for the sample, whose edits are not kept.
    pub path: Option<PathBuf>,
    /// Which of the photo's virtual copies it is, or 0.
    pub copy: u32,
    /// The photo as it was opened.
    pub file: Picture,
    /// What the edit works on: the same, or a RAW's embedded preview.
    pub picture: Picture,
    /// What it has without an edit.
    pub start: PhotoStart,
    pub history: History,
    pub snapshots: Vec<Snapshot>,
    /// What the user should be told about its edit on opening it.
    pub warning: Option<String>,
    edits: Edits,
    /// The steps that `edits` held when last looked at.
    stored: Recipe,
    /// A gesture has been saved that is not yet an entry in the saved history.
    is_history_behind: bool,
    /// The user has changed the edit since the photo opened.
    has_changed: bool,
}

impl Document {
    /// `edits` must have loaded the photo. `history` is from an earlier visit, and `asked` from the command line.
    pub fn new(
        PhotoId { path, copy }: PhotoId,
        file: Picture,
        start: PhotoStart,
        edits: &Edits,
        history: Option<History>,
        asked: &Start,
    ) -> Self {
        let is_raw = file.is_raw();
        let sidecar = edits.read(&path, Sidecar::clone).unwrap_or_default().of_copy(copy);
        let steps_of = |sidecar: &Sidecar| sidecar.main.recipe.clone().unwrap_or_else(|| start.recipe.clone());
        let stored = steps_of(&sidecar);
        let mut history = history.unwrap_or_else(|| History::restored(&sidecar.main.history, &stored));
        history.arrive_at(&stored, "Changed since the last visit", Instant::now());

        let mut notes = Vec::from_iter(sidecar.size_warning(stored.picture_of(&file).size()));
        let replacement = asked.replacement(is_raw);
        let recipe = asked.recipe_for(steps_of(replacement.as_ref().unwrap_or(&sidecar)), &file, &mut notes);
        if recipe != stored {
            // The stored edit stays one undo away.
            history.arrive_at(&recipe, "From the command line", Instant::now());
            if asked.replaces_saved() {
                edits.back_up_before_next_write(&path);
            }
        }
        Self {
            path: Some(path),
            copy,
            warning: (!notes.is_empty()).then(|| notes.join(" ")),
            picture: recipe.picture_of(&file),
            file,
            start,
            history,
            snapshots: sidecar.main.snapshots,
            edits: edits.clone(),
            stored,
            is_history_behind: false,
            has_changed: false,
        }
    }

    pub fn sample(start: &Start, edits: &Edits) -> Self {
        let file = Picture::new(sample(Size::new(3000, 2000)));
        Self {
            path: None,
            copy: 0,
            picture: file.clone(),
            file,
            start: PhotoStart::default(),
            history: History::new(start.recipe_without_sidecar()),
            snapshots: Vec::new(),
            warning: None,
            edits: edits.clone(),
            stored: Recipe::default(),
            is_history_behind: false,
            has_changed: false,
        }
    }

    pub fn name(&self) -> String {
        self.id().map_or("Sample".into(), |id| id.name())
    }

    pub fn id(&self) -> Option<PhotoId> {
        Some(PhotoId { path: self.path.clone()?, copy: self.copy })
    }

    pub fn recipe(&self) -> &Recipe {
        self.history.current()
    }

    pub fn edit(&self) -> PendingEdit {
        self.edit_with(self.recipe().clone())
    }

    /// The photo with another recipe than its own.
    pub fn edit_with(&self, recipe: Recipe) -> PendingEdit {
        self.edits.resources().pending_edit(self.file.clone(), recipe)
    }

    pub fn space_name(&self) -> &str {
        if self.shows_preview() { "Embedded preview" } else { facts::color_space(&self.picture.source) }
    }

    /// Whether the picture is a RAW's embedded preview, and not its development.
    pub fn shows_preview(&self) -> bool {
        !self.picture.is_raw() && self.picture.source.preview.is_some()
    }

    /// Whether the user can choose between a development and the embedded preview.
    pub fn can_switch_preview(&self) -> bool {
        self.file.is_raw() && self.file.source.preview.is_some()
    }

    pub fn is_unlike_preview(&self) -> bool {
        self.picture.is_raw() && self.start.is_unlike_preview()
    }

    /// Switches to the embedded preview or back, as one entry in the history.
    pub fn use_preview(&mut self, preview: bool) -> Result<(), String> {
        self.file.preview()?;
        let mut recipe = self.recipe().clone();
        preview_choice::choose(&mut recipe, preview);
        preview_choice::follow_choice(&mut recipe, &self.file, &self.start.recipe);
        self.replace(recipe.steps, if preview { "Use the embedded preview" } else { "Develop the RAW" }.to_owned());
        Ok(())
    }

    /// The recipe as it would be after pasting.
    pub fn with(&self, clip: &Clip) -> Recipe {
        clip.paste(self.recipe(), self.picture.size(), self.picture.is_raw())
    }

    /// The slider that was moved last, or else the last step's first.
    pub fn last_slider(&self) -> Option<(StepId, Param)> {
        let first_slider = |step: &Step| {
            let param = step.params().find(|param| matches!(param.kind, Kind::Number(_)))?;
            Some((step.id, param.clone()))
        };
        self.history.last_slider().or_else(|| self.recipe().steps.iter().rev().find_map(first_slider))
    }

    /// Returns the snapshot's name, which is a number if `name` is blank.
    pub fn take_snapshot(&mut self, name: &str) -> String {
        let is_free = |name: &String| self.snapshots.iter().all(|snapshot| snapshot.name != *name);
        let name = match name.trim() {
            "" => (1..).map(|number| format!("Snapshot {number}")).find(is_free).unwrap_or_default(),
            name => name.to_owned(),
        };
        let snapshot = Snapshot::new(name.clone(), self.recipe().clone());
        if let Some(path) = &self.path {
            self.edits.change(path, |sidecar| sidecar.variant_mut(self.copy).snapshots.push(snapshot.clone()));
        }
        self.snapshots.push(snapshot);
        name
    }

    pub fn delete_snapshot(&mut self, index: usize) {
        let deleted = self.snapshots.remove(index);
        let Some(path) = &self.path else { return };
        self.edits.change(path, |sidecar| {
            // Another window may have changed the list since.
            let snapshots = &mut sidecar.variant_mut(self.copy).snapshots;
            if snapshots.get(index).is_some_and(|snapshot| snapshot.name == deleted.name) {
                snapshots.remove(index);
            }
        });
    }

    /// Changes the recipe and saves it. Changes up to the next `commit` are one entry in the history.
    pub fn change(&mut self, change: impl FnOnce(&mut Recipe)) {
        let used_preview = self.recipe().uses_preview();
        self.travel(|history| history.change(change));
        // The step that stores the choice can be added, removed and switched like any other.
        if self.recipe().uses_preview() != used_preview {
            let mut recipe = self.recipe().clone();
            if self.file.is_raw() {
                preview_choice::follow_choice(&mut recipe, &self.file, &self.start.recipe);
            }
            let recipe = preview_choice::usable(recipe, &self.file);
            self.travel(|history| history.change(|current| *current = recipe));
        }
    }

    /// Replaces the steps, as one entry with this name.
    pub fn replace(&mut self, steps: Vec<Step>, label: String) {
        self.commit();
        let replacement = preview_choice::usable(Recipe::new(steps), &self.file);
        // Equal steps have other ids, which the next entry would take for a change.
        if replacement == *self.recipe() {
            return;
        }
        self.travel(|history| {
            history.change(|recipe| *recipe = replacement);
            history.commit_as(Some(label), Instant::now());
        });
    }

    /// Puts the answer in its step, unless that has changed since. It makes no entry in the
    /// history, and writes no file for a photo that has only been opened.
    pub fn take_answer(&mut self, answered: &Answered) {
        let before = self.recipe().clone();
        self.history.amend(|recipe| answered.apply_to(recipe, &self.picture));
        if self.has_changed && *self.recipe() != before {
            self.save();
        }
    }

    pub fn commit(&mut self) {
        self.history.commit();
        if self.is_history_behind {
            self.save();
        }
    }

    /// Moves through the history, and saves where that leads.
    pub fn travel(&mut self, travel: impl FnOnce(&mut History)) {
        let before = self.recipe().clone();
        travel(&mut self.history);
        if *self.recipe() != before {
            self.picture = self.recipe().picture_of(&self.file);
            self.save();
        }
    }

    fn save(&mut self) {
        let Some(path) = &self.path else { return };
        let recipe = self.history.current().clone();
        let found = self.stored_now();
        if found != self.stored && found != recipe {
            // Another window has edited the photo since this one opened it.
            self.edits.back_up_before_next_write(path);
        }
        self.edits.change(path, |sidecar| {
            sidecar.photo_size = Some(self.picture.size());
            let variant = sidecar.variant_mut(self.copy);
            variant.recipe = Some(recipe.clone());
            variant.history = self.history.states();
        });
        self.stored = recipe;
        self.has_changed = true;
        self.is_history_behind = self.history.is_changed();
    }

    fn stored_now(&self) -> Recipe {
        let steps_of =
            |sidecar: &Sidecar| Some(sidecar.variant(self.copy)?.recipe.as_ref().unwrap_or(&self.start.recipe).clone());
        let read = |path: &PathBuf| self.edits.read(path, steps_of).flatten();
        self.path.as_ref().and_then(read).unwrap_or_else(|| self.stored.clone())
    }

    /// Takes in what a change to many photos has done to this one.
    pub fn follow(&mut self, label: &str, at: Instant) {
        let stored = self.stored_now();
        if stored != self.stored {
            self.history.arrive_at(&stored, label, at);
            self.picture = stored.picture_of(&self.file);
            self.stored = stored;
        }
    }
}
