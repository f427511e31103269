//! One change to many photos, which need not be open, and its undo.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::clip::Clip;
use crate::document::{Edits, History, Mark};
use crate::io::probe;
use crate::plan::Size;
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
    /// Waits for the disk. A photo whose sidecar cannot be read is left alone.
    pub fn run(label: String, at: Instant, photos: Vec<PathBuf>, work: &Work, edits: &Edits) -> Self {
        let mut bulk = Self { label, at, changes: Vec::new(), failures: Vec::new() };
        for photo in photos {
            let result = match work {
                Work::Mark(mark) => set_mark(&photo, *mark, edits),
                Work::Paste(clip) => paste(&photo, clip, &bulk.label, edits),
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

fn paste(photo: &Path, clip: &Clip, label: &str, edits: &Edits) -> Outcome {
    let is_raw = probe::is_raw(photo)?;
    let (width, height) = if clip.needs_size() { probe::size(photo)? } else { (1, 1) };
    edits.load_briefly(photo)?;
    // Planning a crop takes a moment, and the window must not wait for the lock meanwhile.
    let Some(found) = edits.read(photo, Sidecar::clone) else { return Ok(None) };
    let before = found.recipe(is_raw);
    let after = clip.paste(&before, Size::new(width as i32, height as i32), is_raw);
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
