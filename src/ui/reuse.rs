//! Changes that reach many photos at once, namely marks, pasted edits and presets, and where they stand in undo.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::app::App;
use super::task::Task;
use crate::document::bulk::{Bulk, Work};
use crate::document::{Clip, Document, Edits, History, Mark, Marks, file_name};

/// Runs changes one after another, in the background.
#[derive(Default)]
struct Queue {
    running: Option<Task<Bulk>>,
    waiting: VecDeque<(String, Instant, Vec<PathBuf>, Work)>,
}

impl Queue {
    fn poll(&mut self, ctx: &egui::Context, edits: &Edits) -> Option<Bulk> {
        let done = Task::finished(&mut self.running);
        if self.running.is_none()
            && let Some((label, at, photos, work)) = self.waiting.pop_front()
        {
            let edits = edits.clone();
            self.running = Some(Task::start(ctx, move || Bulk::run(label, at, photos, &work, &edits)));
        }
        done
    }

    fn is_busy(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }
}

#[derive(Default)]
pub struct Reuse {
    pub copied: Option<Clip>,
    /// Apart, so that a long paste holds up no star.
    marking: Queue,
    pasting: Queue,
    done: Vec<Bulk>,
    undone: Vec<Bulk>,
    /// Undos, and redos as `true`, that wait for a change to end.
    postponed: Vec<bool>,
}

impl Reuse {
    pub fn is_busy(&self) -> bool {
        self.marking.is_busy() || self.is_pasting()
    }

    pub fn is_pasting(&self) -> bool {
        self.pasting.is_busy()
    }
}

fn photos_in_words(bulk: &Bulk) -> String {
    match bulk.photos().collect::<Vec<_>>()[..] {
        [photo] => file_name(photo),
        ref photos => format!("{} photos", photos.len()),
    }
}

impl App {
    fn target_paths(&self) -> Vec<PathBuf> {
        self.browser.shoot.targets().into_iter().map(|photo| photo.path.clone()).collect()
    }

    pub fn mark(&mut self, mark: Mark) {
        let photos = self.target_paths();
        if photos.len() > 1 {
            self.notices.tell(format!("Applied “{mark}” to {} photos.", photos.len()));
        }
        let marks: Vec<Marks> = self.browser.shoot.targets().iter().map(|photo| photo.marks().with(mark)).collect();
        self.browser.shoot.set_marks(photos.iter().map(PathBuf::as_path).zip(marks));
        self.reuse.marking.waiting.push_back((mark.to_string(), Instant::now(), photos, Work::Mark(mark)));
    }

    /// Also to the system's clipboard, for another window.
    pub fn copy(&mut self, clip: Clip) {
        let count = clip.steps().len();
        self.notices.tell(format!("Copied {count} step{}.", if count == 1 { "" } else { "s" }));
        self.ctx.copy_text(String::from_utf8_lossy(&clip.to_json(Path::new(Clip::NO_FOLDER))).into_owned());
        self.reuse.copied = Some(clip);
    }

    pub fn paste(&mut self, clip: Clip, label: String) {
        let photos = self.target_paths();
        let is_alone = |open: &&mut Document| photos.iter().all(|photo| Some(photo) == open.path.as_ref());
        match self.document.as_mut().filter(is_alone).filter(|_| !self.browser.in_grid) {
            Some(open) => open.replace(open.with(&clip).steps, label),
            None => self.reuse.pasting.waiting.push_back((label, Instant::now(), photos, Work::Paste(clip))),
        }
    }

    pub fn run_bulks(&mut self) {
        let edits = &self.autosave.edits;
        let [marked, pasted] =
            [&mut self.reuse.marking, &mut self.reuse.pasting].map(|queue| queue.poll(&self.ctx, edits));
        if let Some(bulk) = &marked {
            self.show_stored_marks(bulk.failures.iter().map(|(photo, _)| photo.as_path()));
        }
        if let Some(bulk) = pasted.as_ref().filter(|bulk| bulk.photos().len() > 0) {
            self.document.iter_mut().for_each(|document| document.follow(&bulk.label, bulk.at));
            self.notices.tell(format!("Applied “{}” to {}.", bulk.label, photos_in_words(bulk)));
        }
        for bulk in marked.into_iter().chain(pasted) {
            self.ctx.request_repaint();
            match &bulk.failures[..] {
                [] => {}
                [(photo, problem)] => self.notices.fail(format!("{} is left as it is: {problem}", file_name(photo))),
                [(_, first), ..] => {
                    self.notices.fail(format!("{} photos are left as they are. First: {first}", bulk.failures.len()));
                }
            }
            if bulk.photos().len() > 0 {
                self.reuse.undone.clear();
                self.reuse.done.insert(self.reuse.done.partition_point(|other| other.at <= bulk.at), bulk);
            }
        }
        std::mem::take(&mut self.reuse.postponed).into_iter().for_each(|redo| self.undo_or_redo(redo));
    }

    fn show_stored_marks<'a>(&mut self, photos: impl Iterator<Item = &'a Path>) {
        let marks = photos.map(|photo| (photo, self.autosave.edits.read(photo, Marks::of).unwrap_or_default()));
        self.browser.shoot.set_marks(marks);
    }

    /// Whether the next undo, and the next redo, belongs to a change of many photos and not to the open one's history.
    pub fn bulk_is_next(&self) -> [bool; 2] {
        let open = self.document.as_ref();
        let [undo, redo] = open.map(|document| document.history.times()).unwrap_or_default();
        let undoes = self.reuse.done.last().is_some_and(|bulk| {
            // Undoing past the start of one photo's history must not go on to the others.
            let reaches_open = bulk.photos().any(|photo| Some(photo) == open.and_then(|open| open.path.as_deref()));
            undo <= Some(bulk.at) && (self.browser.in_grid || reaches_open || redo <= Some(bulk.at))
        });
        [undoes, self.reuse.undone.last().is_some_and(|bulk| redo.is_none_or(|redo| bulk.at <= redo))]
    }

    pub fn undo_or_redo(&mut self, redo: bool) {
        // A change that is still running is the one that is meant.
        if self.reuse.is_busy() {
            return self.reuse.postponed.push(redo);
        }
        let is_bulk = self.bulk_is_next()[usize::from(redo)];
        let from = if redo { &mut self.reuse.undone } else { &mut self.reuse.done };
        let Some(mut bulk) = from.pop_if(|_| is_bulk) else {
            let travel = if redo { History::redo } else { History::undo };
            return self.document.iter_mut().for_each(|document| document.travel(travel));
        };
        let (skipped, verb) = (bulk.reverse(&self.autosave.edits), if redo { "Redid" } else { "Undid" });
        let skipped =
            if skipped > 0 { format!(" {skipped} changed since, and stay as they are.") } else { String::new() };
        self.notices.tell(format!("{verb} “{}” on {}.{skipped}", bulk.label, photos_in_words(&bulk)));
        self.show_stored_marks(bulk.photos());
        self.document.iter_mut().for_each(|document| document.follow(&bulk.label, bulk.at));
        if redo { &mut self.reuse.done } else { &mut self.reuse.undone }.push(bulk);
    }
}
