//! One change to many photos, which need not be open, and its undo.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::clip::Clip;
use super::looks::Look;
use crate::analysis::{Reference, match_to};
use crate::document::answers::{answer_all, takes_answer};
use crate::document::resources::decode;
use crate::document::{Edits, History, Mark, PhotoStart, Subject};
use crate::io::{self, probe};
use crate::pipeline::{self, Jobs};
use crate::plan::{Picture, Size};
use crate::recipe::{Marks, Recipe, Sidecar};

#[derive(Clone)]
pub enum Work {
    Mark(Mark),
    Paste(Clip),
    /// It leaves all but RAWs alone.
    Look(Look),
    /// It takes seconds a photo, so it can be stopped.
    Match {
        reference: PathBuf,
        stop: Arc<AtomicBool>,
    },
}

/// What was done to one photo. Undoing stars leaves later steps alone, and the reverse.
enum Change {
    Marks {
        old: Marks,
        new: Marks,
    },
    /// `None` is a photo that has not been edited.
    Steps {
        old: Option<Recipe>,
        new: Option<Recipe>,
    },
}

impl Change {
    /// Returns false, and changes nothing, if the photo no longer has the old value.
    fn apply(&self, sidecar: &mut Sidecar) -> bool {
        match self {
            Self::Marks { old, new } if sidecar.marks() == *old => sidecar.set_marks(*new),
            Self::Steps { old, new } if sidecar.main.recipe == *old => sidecar.main.recipe = new.clone(),
            _ => return false,
        }
        true
    }

    fn reverse(&mut self) {
        match self {
            Self::Marks { old, new } => std::mem::swap(old, new),
            Self::Steps { old, new } => std::mem::swap(old, new),
        }
    }
}

pub struct Bulk {
    pub label: String,
    pub at: Instant,
    changes: Vec<(PathBuf, Change)>,
    /// The photos that were left alone, and why.
    pub failures: Vec<(PathBuf, String)>,
}

impl Bulk {
    /// Waits for the disk and the device. A photo whose sidecar cannot be read is left alone.
    pub fn run(label: String, at: Instant, photos: Vec<PathBuf>, work: &Work, edits: &Edits, jobs: &Jobs) -> Self {
        let mut bulk = Self { label, at, changes: Vec::new(), failures: Vec::new() };
        let label = bulk.label.clone();
        let editor = Editor { label: &label, edits, jobs };
        match work {
            Work::Mark(mark) => bulk.change_each(photos, |photo| set_mark(photo, *mark, edits)),
            Work::Paste(clip) => bulk.change_each(photos, |photo| editor.paste(photo, clip)),
            Work::Look(look) => bulk.change_each(photos, |photo| editor.give_look(photo, look)),
            Work::Match { reference, stop } => match editor.reference(reference) {
                Ok(reference) => bulk.change_each(photos, |photo| editor.match_to(photo, &reference, stop)),
                Err(problem) => bulk.change_each(photos, |_| Err(problem.clone().into())),
            },
        }
        bulk
    }

    fn change_each(&mut self, photos: Vec<PathBuf>, change: impl Fn(&Path) -> Outcome) {
        for photo in photos {
            match change(&photo) {
                Ok(Some(change)) => self.changes.push((photo, change)),
                Ok(None) => {}
                Err(problem) => self.failures.push((photo, problem.to_string())),
            }
        }
    }

    pub fn photos(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.changes.iter().map(|(photo, _)| photo.as_path())
    }

    /// Undoes it, or after that redoes it. Returns how many photos had changed since, and so stay as they are.
    pub fn reverse(&mut self, edits: &Edits) -> usize {
        let count = self.changes.len();
        self.changes.retain_mut(|(photo, change)| {
            change.reverse();
            edits.change(photo, |sidecar| change.apply(sidecar)) == Some(true)
        });
        count - self.changes.len()
    }
}

/// `None` if the photo was like that already.
type Outcome = Result<Option<Change>, Box<dyn std::error::Error>>;

/// The photo is not read, so a damaged one can still be rejected.
fn set_mark(photo: &Path, mark: Mark, edits: &Edits) -> Outcome {
    if !photo.is_file() {
        return Err(format!("{} is missing", photo.display()).into());
    }
    edits.load_briefly(photo)?;
    let changed = edits.change(photo, |sidecar| {
        let old = sidecar.marks();
        let new = mark.applied_to(old);
        sidecar.set_marks(new);
        (old != new).then_some(Change::Marks { old, new })
    });
    Ok(changed.flatten())
}

/// Changes the steps of photos that need not be open.
struct Editor<'a> {
    /// For the entry in each photo's history.
    label: &'a str,
    edits: &'a Edits,
    jobs: &'a Jobs,
}

impl Editor<'_> {
    fn paste(&self, photo: &Path, clip: &Clip) -> Outcome {
        let is_raw = probe::is_raw(photo)?;
        let Some(found) = self.sidecar(photo)? else { return Ok(None) };
        let before = match found.main.recipe.clone() {
            Some(saved) => saved,
            // Any photo but a RAW has the same start at whatever size is quickest to decode.
            None if !is_raw => self.start(&Picture::new(io::open_reduced(photo, 1)?))?,
            None => self.start(&decode(photo)?)?,
        };
        let size = match (clip.needs_size(), before.uses_preview()) {
            (false, _) => Size::new(1, 1),
            (true, true) => before.picture_of(&decode(photo)?).size(),
            (true, false) => probe::size(photo).map(|(width, height)| Size::new(width as i32, height as i32))?,
        };
        let mut after = clip.paste(&before, size, is_raw && !before.uses_preview());
        if clip.steps().iter().any(|step| takes_answer(step) && !step.is_from_start()) {
            let picture = after.picture_of(&decode(photo)?);
            answer_all(&mut after, &self.subject(&picture))?;
        }
        self.store(photo, found, &before, after)
    }

    fn give_look(&self, photo: &Path, look: &Look) -> Outcome {
        if !probe::is_raw(photo)? {
            return Ok(None);
        }
        let Some(found) = self.sidecar(photo)? else { return Ok(None) };
        let needs_start = found.main.recipe.is_none() || matches!(look, Look::Camera);
        let start = if needs_start { self.start(&decode(photo)?)? } else { Recipe::default() };
        let before = found.main.recipe.clone().unwrap_or_else(|| start.clone());
        // A RAW that shows its embedded preview has the camera's look already.
        if before.uses_preview() {
            return Ok(None);
        }
        let after = look.given_to(&before, &start);
        self.store(photo, found, &before, after)
    }

    fn reference(&self, photo: &Path) -> Result<Reference, String> {
        let edit = self.edits.open(photo, self.jobs)?;
        let reference = self.jobs.run(Default::default(), |engine, watch| Reference::new(engine, &edit, watch));
        reference.map_err(|error| error.to_string())
    }

    fn match_to(&self, photo: &Path, reference: &Reference, stop: &Arc<AtomicBool>) -> Outcome {
        if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let picture = decode(photo)?;
        let Some(found) = self.sidecar(photo)? else { return Ok(None) };
        let (before, _) = self.subject(&picture).saved_or_start(found.main.recipe.clone())?;
        let edit = self.subject(&picture).edit(Some(before.clone()))?;
        match self.jobs.run(Arc::clone(stop), |engine, watch| match_to(engine, &edit, reference, watch)) {
            Err(pipeline::Error::Interrupted) => Ok(None),
            matched => self.store(photo, found, &before, matched?.recipe),
        }
    }

    fn subject<'a>(&'a self, picture: &'a Picture) -> Subject<'a> {
        Subject { picture, resources: self.edits.resources(), jobs: self.jobs }
    }

    fn start(&self, picture: &Picture) -> Result<Recipe, pipeline::Error> {
        Ok(PhotoStart::of(&self.subject(picture))?.recipe)
    }

    /// A copy, because the work takes a while, and the window must not wait for the lock meanwhile.
    fn sidecar(&self, photo: &Path) -> Result<Option<Sidecar>, Box<dyn std::error::Error>> {
        self.edits.load_briefly(photo)?;
        Ok(self.edits.read(photo, Sidecar::clone))
    }

    /// `before` is the edit of the sidecar that was `found`, or else the photo's start.
    fn store(&self, photo: &Path, found: Sidecar, before: &Recipe, after: Recipe) -> Outcome {
        if after == *before {
            return Ok(None);
        }
        // So that it can be undone on this photo even after quitting.
        let mut history = History::restored(&found.main.history, before);
        history.arrive_at(&after, self.label, Instant::now());

        let change = Change::Steps { old: found.main.recipe, new: Some(after) };
        let applied = self.edits.change(photo, |sidecar| {
            let applied = change.apply(sidecar);
            if applied {
                sidecar.main.history = history.states();
            }
            applied
        });
        if applied != Some(true) {
            return Err(format!("{} was being edited", photo.display()).into());
        }
        Ok(Some(change))
    }
}
