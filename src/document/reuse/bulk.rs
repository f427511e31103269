//! One change to many photos, which need not be open, and its undo.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::clip::Clip;
use crate::document::answers::{answer_all, takes_answer};
use crate::document::resources::decode;
use crate::document::{Edits, History, Mark, Subject};
use crate::io::{self, probe};
use crate::pipeline::Jobs;
use crate::plan::{Picture, Size};
use crate::recipe::{Marks, Recipe, Sidecar};

#[derive(Clone)]
pub enum Work {
    Mark(Mark),
    Paste(Clip),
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
        for photo in photos {
            let result = match work {
                Work::Mark(mark) => set_mark(&photo, *mark, edits),
                Work::Paste(clip) => paste(&photo, clip, &bulk.label, edits, jobs),
            };
            match result {
                Ok(Some(change)) => bulk.changes.push((photo, change)),
                Ok(None) => {}
                Err(problem) => bulk.failures.push((photo, problem.to_string())),
            }
        }
        bulk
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

/// The photo at whatever size is quickest to decode.
fn reduced(photo: &Path) -> Result<Picture, io::Error> {
    io::open_reduced(photo, 1).map(Picture::new)
}

fn paste(photo: &Path, clip: &Clip, label: &str, edits: &Edits, jobs: &Jobs) -> Outcome {
    let is_raw = probe::is_raw(photo)?;
    edits.load_briefly(photo)?;
    // Planning a crop takes a moment, and the window must not wait for the lock meanwhile.
    let Some(found) = edits.read(photo, Sidecar::clone) else { return Ok(None) };
    let resources = edits.resources();
    let mut decoded = None;
    let before = match found.main.recipe.clone() {
        Some(saved) => saved,
        None => {
            // Only a RAW's start depends on its pixels.
            let picture = if is_raw { decoded.insert(decode(photo)?).clone() } else { reduced(photo)? };
            Subject { picture: &picture, resources, jobs }.saved_or_start(None)?.0
        }
    };
    let size = match (clip.needs_size(), before.uses_preview()) {
        (false, _) => Size::new(1, 1),
        (true, true) => before.picture_of(&decode(photo)?).size(),
        (true, false) => probe::size(photo).map(|(width, height)| Size::new(width as i32, height as i32))?,
    };
    let mut after = clip.paste(&before, size, is_raw && !before.uses_preview());
    if clip.steps().iter().any(|step| takes_answer(step) && !step.is_from_start()) {
        let picture = after.picture_of(&decoded.map_or_else(|| decode(photo), Ok)?);
        answer_all(&mut after, &Subject { picture: &picture, resources, jobs })?;
    }
    if after == before {
        return Ok(None);
    }
    // So that it can be undone on this photo even after quitting.
    let mut history = History::restored(&found.main.history, &before);
    history.arrive_at(&after, label, Instant::now());

    let change = Change::Steps { old: found.main.recipe, new: Some(after) };
    let applied = edits.change(photo, |sidecar| {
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
