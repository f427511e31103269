//! Changes the steps of one photo that need not be open, as part of a change to many.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::bulk_change::{Change, Outcome};
use super::clip::Clip;
use super::lightroom;
use super::looks::Look;
use super::quick_edit::QuickEdit;
use crate::analysis::{Reference, Setting, match_to};
use crate::document::answers::{answer_all, takes_answer};
use crate::document::resources::decode;
use crate::document::{Edits, History, PhotoId, PhotoStart, Subject};
use crate::filters::Value;
use crate::io::{self, probe};
use crate::pipeline::{self, Jobs};
use crate::plan::{Picture, Size};
use crate::recipe::{Recipe, Sidecar};

pub struct Editor<'a> {
    /// For the entry in each photo's history.
    pub label: &'a str,
    pub edits: &'a Edits,
    pub jobs: &'a Jobs,
}

impl Editor<'_> {
    /// The photo's edit, or else its start.
    fn present(&self, photo: &Path, found: &Sidecar) -> Result<Recipe, Box<dyn std::error::Error>> {
        Ok(match found.main.recipe.clone() {
            Some(saved) => saved,
            None => self.start_of(photo)?,
        })
    }

    fn start_of(&self, photo: &Path) -> Result<Recipe, Box<dyn std::error::Error>> {
        // Any photo but a RAW has the same start at whatever size is quickest to decode.
        let picture = if probe::is_raw(photo)? { decode(photo)? } else { Picture::new(io::open_reduced(photo, 1)?) };
        Ok(self.start(&picture)?)
    }

    /// Of the picture that the recipe works on.
    fn size(&self, photo: &Path, recipe: &Recipe) -> Result<Size, Box<dyn std::error::Error>> {
        if recipe.uses_preview() {
            return Ok(recipe.picture_of(&decode(photo)?).size());
        }
        Ok(probe::size(photo).map(|(width, height)| Size::new(width as i32, height as i32))?)
    }

    pub fn edit_quickly(&self, id: &PhotoId, quick: QuickEdit) -> Outcome {
        let photo = &id.path;
        let Some(found) = self.sidecar(id)? else { return Ok(None) };
        let before = self.present(photo, &found)?;
        let after = match quick {
            QuickEdit::Reorient(turn, flip) => QuickEdit::reoriented(&before, turn, flip, self.size(photo, &before)?)?,
            QuickEdit::Exposure(thirds) => QuickEdit::exposed(&before, thirds)?,
            QuickEdit::Reset => self.start_of(photo)?,
            QuickEdit::Auto => {
                let edit = self.subject(&decode(photo)?).edit(Some(before.clone()))?;
                let settings = self
                    .jobs
                    .run(Default::default(), |engine, watch| QuickEdit::auto_settings(engine, &edit, watch))?;
                let mut after = before.clone();
                for Setting { filter, key, value } in settings {
                    after.set_as_slider(filter, key, Value::Number(value))?;
                }
                after
            }
        };
        self.store(id, found, &before, after)
    }

    pub fn import(&self, id: &PhotoId, left_out: &mut Vec<String>) -> Outcome {
        let Some(settings) = lightroom::Settings::of_photo(&id.path, &probe::metadata(&id.path)) else {
            return Ok(None);
        };
        let Some(found) = self.sidecar(id)? else { return Ok(None) };
        let picture = decode(&id.path)?;
        let mut after = self.start(&picture)?;
        let before = found.main.recipe.clone().unwrap_or_else(|| after.clone());
        left_out.extend(settings.apply(&mut after, Some(&picture)));
        self.store(id, found, &before, after)
    }

    pub fn paste(&self, id: &PhotoId, clip: &Clip) -> Outcome {
        let photo = &id.path;
        let is_raw = probe::is_raw(photo)?;
        let Some(found) = self.sidecar(id)? else { return Ok(None) };
        let before = self.present(photo, &found)?;
        let size = if clip.needs_size() { self.size(photo, &before)? } else { Size::new(1, 1) };
        let mut after = clip.paste(&before, size, is_raw && !before.uses_preview());
        if clip.steps().iter().any(|step| takes_answer(step) && !step.is_from_start()) {
            let picture = after.picture_of(&decode(photo)?);
            answer_all(&mut after, &self.subject(&picture))?;
        }
        self.store(id, found, &before, after)
    }

    pub fn give_look(&self, id: &PhotoId, look: &Look) -> Outcome {
        let photo = &id.path;
        if !probe::is_raw(photo)? {
            return Ok(None);
        }
        let Some(found) = self.sidecar(id)? else { return Ok(None) };
        let needs_start = found.main.recipe.is_none() || matches!(look, Look::Camera);
        let start = if needs_start { self.start(&decode(photo)?)? } else { Recipe::default() };
        let before = found.main.recipe.clone().unwrap_or_else(|| start.clone());
        // A RAW that shows its embedded preview has the camera's look already.
        if before.uses_preview() {
            return Ok(None);
        }
        let after = look.given_to(&before, &start);
        self.store(id, found, &before, after)
    }

    pub fn reference(&self, photo: &PhotoId) -> Result<Reference, String> {
        let edit = self.edits.open(photo, self.jobs)?;
        let reference = self.jobs.run(Default::default(), |engine, watch| Reference::new(engine, &edit, watch));
        reference.map_err(|error| error.to_string())
    }

    pub fn match_to(&self, id: &PhotoId, reference: &Reference, stop: &Arc<AtomicBool>) -> Outcome {
        if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let picture = decode(&id.path)?;
        let Some(found) = self.sidecar(id)? else { return Ok(None) };
        let (before, _) = self.subject(&picture).saved_or_start(found.main.recipe.clone())?;
        let edit = self.subject(&picture).edit(Some(before.clone()))?;
        match self.jobs.run(Arc::clone(stop), |engine, watch| match_to(engine, &edit, reference, watch)) {
            Err(pipeline::Error::Interrupted) => Ok(None),
            matched => self.store(id, found, &before, matched?.recipe),
        }
    }

    fn subject<'a>(&'a self, picture: &'a Picture) -> Subject<'a> {
        Subject { picture, resources: self.edits.resources(), jobs: self.jobs }
    }

    fn start(&self, picture: &Picture) -> Result<Recipe, pipeline::Error> {
        Ok(PhotoStart::of(&self.subject(picture))?.recipe)
    }

    /// A copy, because the work takes a while, and the window must not wait for the lock meanwhile.
    fn sidecar(&self, id: &PhotoId) -> Result<Option<Sidecar>, Box<dyn std::error::Error>> {
        self.edits.load_briefly(&id.path)?;
        Ok(self.edits.read(&id.path, |sidecar| sidecar.clone().of_copy(id.copy)))
    }

    /// `before` is the edit of the sidecar that was `found`, or else the photo's start.
    fn store(&self, id: &PhotoId, found: Sidecar, before: &Recipe, after: Recipe) -> Outcome {
        if after == *before {
            return Ok(None);
        }
        // So that it can be undone on this photo even after quitting.
        let mut history = History::restored(&found.main.history, before);
        history.arrive_at(&after, self.label, Instant::now());

        let mut change = Change::Steps { old: found.main.recipe, new: Some(after) };
        let applied = self.edits.change(&id.path, |sidecar| {
            let applied = change.apply(sidecar, id.copy);
            if applied {
                sidecar.variant_mut(id.copy).history = history.states();
            }
            applied
        });
        if applied != Some(true) {
            return Err(format!("{id} was being edited").into());
        }
        Ok(Some(change))
    }
}
