//! Changes that reach many photos at once, such as marks, pasted edits and matches, and where they stand in undo.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use egui::Context;

use crate::document::bulk::{Bulk, Work};
use crate::document::{Clip, Document, Edits, History, Look, Mark, Marks, Shoot, file_name};
use crate::pipeline::Jobs;
use crate::recipe::Sidecar;
use crate::ui::notices::Notices;
use crate::ui::task::Task;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// A change that has yet to start.
struct Pending {
    label: String,
    asked_at: Instant,
    photos: Vec<PathBuf>,
    work: Work,
}

/// Runs changes one after another, in the background.
#[derive(Default)]
struct Queue {
    running: Option<Task<Bulk>>,
    /// The label and the time of the change that was started last.
    started: Option<(String, Instant)>,
    pending: VecDeque<Pending>,
}

impl Queue {
    fn push(&mut self, label: String, photos: Vec<PathBuf>, work: Work) {
        self.pending.push_back(Pending { label, asked_at: Instant::now(), photos, work });
    }

    /// Starts the next change, and returns the one that has ended.
    fn poll(&mut self, ctx: &Context, edits: &Edits, jobs: &Jobs) -> Option<Bulk> {
        let ended = Task::finished(&mut self.running);
        if self.running.is_none()
            && let Some(Pending { label, asked_at, photos, work }) = self.pending.pop_front()
        {
            self.started = Some((label.clone(), asked_at));
            let edits = edits.clone();
            let jobs = jobs.clone();
            self.running = Some(Task::start(ctx, move || Bulk::run(label, asked_at, photos, &work, &edits, &jobs)));
        }
        ended
    }

    fn is_busy(&self) -> bool {
        self.running.is_some() || !self.pending.is_empty()
    }
}

pub struct BulkEdits {
    ctx: Context,
    edits: Edits,
    jobs: Jobs,
    /// There are two queues, so that a long paste holds up no star.
    marking: Queue,
    pasting: Queue,
    /// Tells the matches that have been asked for so far to stop.
    stop_matching: Arc<AtomicBool>,
    done: Vec<Bulk>,
    /// Each with the time of its undo.
    undone: Vec<(Bulk, Instant)>,
    /// Undos and redos that wait for a change to end.
    postponed: Vec<Direction>,
}

impl BulkEdits {
    pub fn new(ctx: &Context, edits: &Edits, jobs: Jobs) -> Self {
        Self {
            ctx: ctx.clone(),
            edits: edits.clone(),
            jobs,
            marking: Queue::default(),
            pasting: Queue::default(),
            stop_matching: Arc::default(),
            done: Vec::new(),
            undone: Vec::new(),
            postponed: Vec::new(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.marking.is_busy() || self.is_pasting()
    }

    pub fn is_pasting(&self) -> bool {
        self.pasting.is_busy()
    }

    /// Marks the selection, or the current photo. The marks show at once, and are stored in the background.
    pub fn mark(&mut self, mark: Mark, shoot: &mut Shoot, notices: &mut Notices) {
        let photos = target_paths(shoot);
        if photos.len() > 1 {
            notices.tell(format!("Applied “{mark}” to {} photos.", photos.len()));
        }
        let marks: Vec<Marks> = shoot.targets().iter().map(|photo| mark.applied_to(photo.marks())).collect();
        shoot.set_marks(photos.iter().map(PathBuf::as_path).zip(marks));
        self.marking.push(mark.to_string(), photos, Work::Mark(mark));
    }

    /// Pastes onto the selection, or the current photo. If that is only the photo `on_show`, it changes at once.
    pub fn paste(&mut self, clip: Clip, label: String, shoot: &Shoot, on_show: Option<&mut Document>) {
        let photos = target_paths(shoot);
        match on_show {
            Some(document) if photos.iter().all(|photo| Some(photo) == document.path.as_ref()) => {
                document.replace(document.with(&clip).steps, label);
            }
            _ => self.pasting.push(label, photos, Work::Paste(clip)),
        }
    }

    /// Gives a look to the RAWs of the selection, or to the current photo, in the same way.
    pub fn give_look(&mut self, look: Look, label: String, shoot: &Shoot, on_show: Option<&mut Document>) {
        let photos = target_paths(shoot);
        match on_show {
            Some(document) if photos.iter().all(|photo| Some(photo) == document.path.as_ref()) => {
                document.replace(look.given_to(document.recipe(), &document.start.recipe).steps, label);
            }
            _ => self.pasting.push(label, photos, Work::Look(look)),
        }
    }

    /// Matches the selection, or the current photo, to the photo `reference`, which itself stays as it is.
    pub fn match_to(&mut self, reference: PathBuf, shoot: &Shoot, notices: &mut Notices) {
        let mut photos = target_paths(shoot);
        photos.retain(|photo| *photo != reference);
        let name = file_name(&reference);
        if photos.is_empty() {
            notices.tell(format!("Select the photos that should look like {name}."));
            return;
        }
        notices.tell(format!("Matching to {name}…"));
        let work = Work::Match { reference, stop: Arc::clone(&self.stop_matching) };
        self.pasting.push(format!("Match to {name}"), photos, work);
    }

    /// The photos that have been matched stay so.
    pub fn stop_matching(&mut self) {
        std::mem::take(&mut self.stop_matching).store(true, Ordering::Relaxed);
    }

    /// Starts the changes that are due, and takes in those that have ended. Call it once a frame.
    pub fn poll(&mut self, shoot: &mut Shoot, mut open: Option<&mut Document>, notices: &mut Notices) {
        // As soon as a long paste has reached the open photo, so that the next slider does not undo it there.
        if let (Some(_), Some((label, at)), Some(document)) = (&self.pasting.running, &self.pasting.started, &mut open)
        {
            document.follow(label, *at);
        }
        if let Some(bulk) = self.marking.poll(&self.ctx, &self.edits, &self.jobs) {
            self.show_stored_marks(shoot, bulk.failures.iter().map(|(photo, _)| photo.as_path()));
            self.record(bulk, notices);
        }
        if let Some(bulk) = self.pasting.poll(&self.ctx, &self.edits, &self.jobs) {
            if bulk.photos().len() > 0 {
                if let Some(document) = open {
                    document.follow(&bulk.label, bulk.at);
                }
                notices.tell(format!("Applied “{}” to {}.", bulk.label, photos_in_words(&bulk)));
            }
            self.record(bulk, notices);
        }
    }

    /// Reports the failures of a change that has ended, and keeps the rest of it for undo.
    fn record(&mut self, bulk: Bulk, notices: &mut Notices) {
        self.ctx.request_repaint();
        match &bulk.failures[..] {
            [] => {}
            [(photo, problem)] => notices.fail(format!("{} is left as it is: {problem}", file_name(photo))),
            [(_, first), ..] => {
                notices.fail(format!("{} photos are left as they are. First: {first}", bulk.failures.len()))
            }
        }
        if bulk.photos().len() > 0 {
            self.undone.clear();
            self.done.insert(self.done.partition_point(|other| other.at <= bulk.at), bulk);
        }
    }

    fn show_stored_marks<'a>(&self, shoot: &mut Shoot, photos: impl Iterator<Item = &'a Path>) {
        shoot.set_marks(photos.map(|photo| (photo, self.edits.read(photo, Sidecar::marks).unwrap_or_default())));
    }

    /// Whether the next undo or redo is of a change made here, and not of one in the `open` photo's own history.
    pub fn is_next(&self, direction: Direction, open: Option<&Document>, in_grid: bool) -> bool {
        let own_undo = open.and_then(|document| document.history.time_of_last_change());
        let own_redo = open.and_then(|document| document.history.time_of_next_change());
        match direction {
            Direction::Undo => {
                let Some(bulk) = self.done.last() else { return false };
                let is_newest = own_undo.is_none_or(|own| own <= bulk.at);
                // Undoing past the start of one photo's history must not go on to the others.
                let has_undone_newer = own_redo.is_some_and(|own| own > bulk.at);
                let open_path = open.and_then(|document| document.path.as_deref());
                is_newest && (in_grid || !has_undone_newer || bulk.photos().any(|photo| Some(photo) == open_path))
            }
            // Redo reverses the last undo.
            Direction::Redo => {
                let own_undone_at = open.and_then(|document| document.history.last_undo());
                self.undone.last().is_some_and(|&(_, undone_at)| own_undone_at <= Some(undone_at))
            }
        }
    }

    /// Undoes or redoes whichever is next: a change made here, or one in the `open` photo's history.
    pub fn undo_or_redo(
        &mut self,
        direction: Direction,
        shoot: &mut Shoot,
        open: Option<&mut Document>,
        in_grid: bool,
        notices: &mut Notices,
    ) {
        // A change that is still running is the one that is meant.
        if self.is_busy() {
            self.stop_matching();
            self.postponed.push(direction);
            return;
        }
        if self.is_next(direction, open.as_deref(), in_grid) {
            self.reverse_last(direction, shoot, open, notices);
        } else if let Some(document) = open {
            document.travel(if direction == Direction::Undo { History::undo } else { History::redo });
        }
    }

    pub fn take_postponed(&mut self) -> Vec<Direction> {
        std::mem::take(&mut self.postponed)
    }

    fn reverse_last(
        &mut self,
        direction: Direction,
        shoot: &mut Shoot,
        open: Option<&mut Document>,
        notices: &mut Notices,
    ) {
        let (last, verb) = match direction {
            Direction::Undo => (self.done.pop(), "Undid"),
            Direction::Redo => (self.undone.pop().map(|(bulk, _)| bulk), "Redid"),
        };
        let Some(mut bulk) = last else { return };
        let skipped = bulk.reverse(&self.edits);
        let mut news = format!("{verb} “{}” on {}.", bulk.label, photos_in_words(&bulk));
        if skipped > 0 {
            news += &format!(" {skipped} changed since, and stay as they are.");
        }
        notices.tell(news);
        self.show_stored_marks(shoot, bulk.photos());
        if let Some(document) = open {
            document.follow(&bulk.label, bulk.at);
        }
        match direction {
            Direction::Undo => self.undone.push((bulk, Instant::now())),
            Direction::Redo => self.done.push(bulk),
        }
    }
}

fn target_paths(shoot: &Shoot) -> Vec<PathBuf> {
    shoot.targets().into_iter().map(|photo| photo.path.clone()).collect()
}

fn photos_in_words(bulk: &Bulk) -> String {
    let photos: Vec<&Path> = bulk.photos().collect();
    match photos[..] {
        [photo] => file_name(photo),
        _ => format!("{} photos", photos.len()),
    }
}
