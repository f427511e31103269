//! One change to many photos, which need not be open, and its undo.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::bulk_change::{Change, Outcome};
use super::bulk_steps::Editor;
use super::clip::Clip;
use super::lightroom;
use super::looks::Look;
use super::quick_edit::QuickEdit;
use crate::document::catalog::foreign_tags;
use crate::document::moving::{FileWork, Moved};
use crate::document::{Edits, Mark, PhotoId};
use crate::pipeline::Jobs;
use crate::recipe::Variant;

#[derive(Clone)]
pub enum Work {
    Mark(Mark),
    Paste(Clip),
    /// It leaves all but RAWs alone.
    Look(Look),
    /// It takes seconds a photo, so it can be stopped.
    Match {
        reference: PhotoId,
        stop: Arc<AtomicBool>,
    },
    Quick(QuickEdit),
    /// Gives each photo the edit that Lightroom left for it.
    Lightroom,
    MakeCopy,
    DeleteCopy,
    /// It names its own photos.
    Files(FileWork),
}

pub struct Bulk {
    pub label: String,
    pub at: Instant,
    changes: Vec<(PhotoId, Change)>,
    /// What was done to the files themselves.
    pub moved: Option<Moved>,
    /// The photos that were left alone, and why.
    pub failures: Vec<(PathBuf, String)>,
    /// What else there is to say.
    pub note: Option<String>,
}

impl Bulk {
    /// Waits for the disk and the device. A photo whose sidecar cannot be read is left alone.
    pub fn run(label: String, at: Instant, photos: Vec<PhotoId>, work: &Work, edits: &Edits, jobs: &Jobs) -> Self {
        let mut bulk = Self { label, at, changes: Vec::new(), moved: None, failures: Vec::new(), note: None };
        let label = bulk.label.clone();
        let editor = Editor { label: &label, edits, jobs };
        match work {
            Work::Mark(mark) => bulk.change_each(photos, |photo| set_mark(photo, mark, edits)),
            Work::Paste(clip) => bulk.change_each(photos, |photo| editor.paste(photo, clip)),
            Work::Look(look) => bulk.change_each(photos, |photo| editor.give_look(photo, look)),
            Work::Match { reference, stop } => match editor.reference(reference) {
                Ok(reference) => bulk.change_each(photos, |photo| editor.match_to(photo, &reference, stop)),
                Err(problem) => bulk.change_each(photos, |_| Err(problem.clone().into())),
            },
            Work::Quick(quick) => bulk.change_each(photos, |photo| editor.edit_quickly(photo, *quick)),
            Work::Lightroom => {
                let mut left_out = Vec::new();
                bulk.change_each(photos, |photo| editor.import(photo, &mut left_out));
                bulk.note = Some(lightroom::report(&left_out)).filter(|_| !bulk.changes.is_empty());
            }
            Work::MakeCopy => bulk.change_each(photos, |photo| make_copy(photo, edits)),
            Work::DeleteCopy => bulk.change_each(photos, |photo| delete_copy(photo, edits)),
            Work::Files(work) => {
                edits.wait_until_written();
                let moved = work.run(&edits.resources().registry(), &mut bulk.failures);
                // What is known under a name may be of the photo that had it before.
                for photo in moved.moves.iter().filter_map(|(_, to)| to.as_ref()) {
                    if edits.read(photo, |_| ()).is_some() {
                        edits.load_briefly(photo).ok();
                    }
                }
                bulk.moved = Some(moved);
            }
        }
        bulk
    }

    /// `change` may turn the photo into another that it has made.
    fn change_each(&mut self, photos: Vec<PhotoId>, mut change: impl FnMut(&mut PhotoId) -> Outcome) {
        for mut photo in photos {
            match change(&mut photo) {
                Ok(Some(change)) => self.changes.push((photo, change)),
                Ok(None) => {}
                Err(problem) => self.failures.push((photo.path, problem.to_string())),
            }
        }
    }

    /// Those whose sidecars it changed.
    pub fn photos(&self) -> impl ExactSizeIterator<Item = &PhotoId> {
        self.changes.iter().map(|(photo, _)| photo)
    }

    pub fn count(&self) -> usize {
        self.changes.len() + self.moved.as_ref().map_or(0, |moved| moved.moves.len())
    }

    /// Undoes its changes to sidecars, or after that redoes them. Returns how many photos had changed since, and so
    /// stay as they are.
    pub fn reverse(&mut self, edits: &Edits) -> usize {
        let count = self.changes.len();
        self.changes.retain_mut(|(photo, change)| {
            change.reverse();
            edits.change(&photo.path, |sidecar| change.apply(sidecar, photo.copy)) == Some(true)
        });
        count - self.changes.len()
    }
}

/// The photo is not decoded, so a damaged one can still be rejected.
fn set_mark(photo: &PhotoId, mark: &Mark, edits: &Edits) -> Outcome {
    if !photo.path.is_file() {
        return Err(format!("{} is missing", photo.path.display()).into());
    }
    edits.load_briefly(&photo.path)?;
    let foreign = foreign_tags(&photo.path);
    let keeps_xmp = edits.keeps_xmp();
    let changed = edits.change(&photo.path, |sidecar| {
        let tags = &mut sidecar.variant_mut(photo.copy).tags;
        let mut old = tags.clone();
        mark.apply(tags, &foreign);
        let is_changed = old != *tags;
        // The XMP sidecar is about to say the new value, so an undo has to say the old one.
        if is_changed && keeps_xmp {
            old = old.spelled_out_like(tags, &foreign);
        }
        is_changed.then(|| Change::Tags { old, new: tags.clone() })
    });
    Ok(changed.flatten())
}

/// The copy starts with the photo's edit and tags.
fn make_copy(photo: &mut PhotoId, edits: &Edits) -> Outcome {
    edits.load_briefly(&photo.path)?;
    let made = edits.change(&photo.path, |sidecar| {
        let Variant { tags, recipe, .. } = sidecar.variant(photo.copy)?.clone();
        let copy = sidecar.unused_copy();
        sidecar.copies.push(Variant { copy, tags, recipe, ..Variant::default() });
        Some(copy)
    });
    photo.copy = made.flatten().ok_or("it has been deleted")?;
    Ok(Some(Change::Copy(None)))
}

fn delete_copy(photo: &PhotoId, edits: &Edits) -> Outcome {
    edits.load_briefly(&photo.path)?;
    let mut change = Change::Copy(None);
    let is_deleted = edits.change(&photo.path, |sidecar| change.apply(sidecar, photo.copy)) == Some(true);
    Ok(is_deleted.then_some(change))
}
