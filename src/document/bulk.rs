//! One change to many photos, which need not be open, and its undo.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Clip, Edits, Mark, Marks};
use crate::io::survey;
use crate::plan::Size;
use crate::recipe::{Recipe, Step};

#[derive(Clone)]
pub enum Work {
    Mark(Mark),
    Paste(Clip),
}

/// What a change touches. Undoing stars leaves later steps alone, and the reverse.
#[derive(Clone, PartialEq)]
enum Part {
    Marks(Marks),
    Steps(Vec<Step>),
}

impl Part {
    /// Sets the part, unless it is no longer what is `expected`.
    fn store(&self, expected: &Self, recipe: &mut Recipe) -> bool {
        match self {
            Self::Marks(marks) if *expected == Self::Marks(Marks::of(recipe)) => marks.store(recipe),
            Self::Steps(steps) if matches!(expected, Self::Steps(old) if *old == recipe.steps) => {
                recipe.steps = steps.clone();
            }
            _ => return false,
        }
        true
    }
}

pub struct Bulk {
    pub label: String,
    pub at: Instant,
    /// Each photo before and after.
    changes: Vec<(PathBuf, [Part; 2])>,
    /// The photos that were left alone, and why.
    pub failures: Vec<(PathBuf, String)>,
}

impl Bulk {
    /// Waits for the disk. A photo whose sidecar cannot be read is left alone.
    pub fn run(label: String, at: Instant, photos: Vec<PathBuf>, work: &Work, edits: &Edits) -> Self {
        let mut bulk = Self { label, at, changes: Vec::new(), failures: Vec::new() };
        for photo in photos {
            match change(&photo, work, edits) {
                Ok(Some(parts)) if parts[0] != parts[1] => bulk.changes.push((photo, parts)),
                Ok(_) => {}
                Err(problem) => bulk.failures.push((photo, problem)),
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
        self.changes.retain_mut(|(photo, parts)| {
            parts.reverse();
            edits.change(photo, |recipe| parts[1].store(&parts[0], recipe)) == Some(true)
        });
        count - self.changes.len()
    }
}

fn change(photo: &Path, work: &Work, edits: &Edits) -> Result<Option<[Part; 2]>, String> {
    let is_raw = survey::is_raw(photo);
    // A damaged photo can still be rejected.
    let is_raw = if matches!(work, Work::Mark(_)) && photo.is_file() { is_raw.or(Ok(false)) } else { is_raw };
    let is_raw = is_raw.map_err(|error| error.to_string())?;
    let size = match work {
        Work::Paste(clip) if clip.needs_size() => survey::size(photo).map_err(|error| error.to_string())?,
        _ => (1, 1),
    };
    edits.load(photo, Recipe::starting(is_raw))?;
    // Planning a crop takes a moment, and the window must not wait for the lock meanwhile.
    let Some(old) = edits.read(photo, Recipe::clone) else { return Ok(None) };
    let parts = match work {
        Work::Mark(mark) => [Marks::of(&old), Marks::of(&old).with(*mark)].map(Part::Marks),
        Work::Paste(clip) => {
            let pasted = clip.paste(&old, Size::new(size.0 as i32, size.1 as i32), is_raw);
            [old.steps, pasted.steps].map(Part::Steps)
        }
    };
    let stored = edits.change(photo, |recipe| parts[1].store(&parts[0], recipe)) == Some(true);
    if stored { Ok(Some(parts)) } else { Err(format!("{} was being edited", photo.display())) }
}
