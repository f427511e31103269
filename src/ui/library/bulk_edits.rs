//! Changes that reach many photos at once, such as marks, pasted edits and matches, and where they stand in undo.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use egui::Context;

use super::bulk_queue::{Pending, Queue};
use crate::document::bulk::{Bulk, Work};
use crate::document::catalog::VariantFacts;
use crate::document::{Clip, Document, Edits, History, Look, Mark, PhotoId, Shoot, file_name};
use crate::pipeline::Jobs;
use crate::ui::notices::{Notices, Severity};

/// What a change that has ended means for the shoot.
pub enum Aftermath {
    /// From where to where each file went. `None` is the trash.
    Moved(Vec<(Option<PathBuf>, Option<PathBuf>)>),
    Made(PhotoId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

impl Direction {
    fn past_tense(self) -> &'static str {
        if self == Self::Undo { "Undid" } else { "Redid" }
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
    /// The files that are being moved go back, or forth again.
    reversing: Option<Direction>,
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
            reversing: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.marking.is_busy() || self.is_pasting()
    }

    pub fn is_pasting(&self) -> bool {
        self.pasting.is_busy()
    }

    pub fn is_marking(&self) -> bool {
        self.marking.is_busy()
    }

    /// No photo may be open meanwhile, or its edit would be saved where it no longer is.
    pub fn is_moving(&self) -> bool {
        self.pasting.has_file_work()
    }

    /// The name of the change that is under way, unless it is only a mark.
    pub fn present_work(&self) -> Option<&str> {
        self.pasting.next().map(|pending| &*pending.label)
    }

    /// The marks show at once, and are stored in the background.
    pub fn mark(&mut self, mark: Mark, photos: &[PhotoId], shoot: &mut Shoot, notices: &mut Notices) {
        if photos.len() > 1 {
            notices.tell(format!("Applied “{mark}” to {} photos.", photos.len()));
        }
        let photos = shoot.with_twins(photos);
        shoot.mark(&photos, &mark);
        self.marking.push(mark.to_string(), photos, Work::Mark(mark));
    }

    /// To the selection, or the current photo.
    pub fn run(&mut self, work: Work, label: &str, shoot: &Shoot) {
        self.pasting.push(label.to_owned(), shoot.target_ids(), work);
    }

    /// Pastes onto the selection, or the current photo. If that is only the photo `on_show`, it changes at once.
    pub fn paste(&mut self, clip: Clip, label: String, shoot: &Shoot, on_show: Option<&mut Document>) {
        match on_show {
            Some(document) if is_only_target(document, shoot) => {
                document.replace(document.with(&clip).steps, label);
            }
            _ => self.run(Work::Paste(clip), &label, shoot),
        }
    }

    /// Gives a look to the RAWs of the selection, or to the current photo, in the same way.
    pub fn give_look(&mut self, look: Look, label: String, shoot: &Shoot, on_show: Option<&mut Document>) {
        match on_show {
            Some(document) if is_only_target(document, shoot) => {
                document.replace(look.given_to(document.recipe(), &document.start.recipe).steps, label);
            }
            _ => self.run(Work::Look(look), &label, shoot),
        }
    }

    /// Matches the selection, or the current photo, to the photo `reference`, which itself stays as it is.
    pub fn match_to(&mut self, reference: PhotoId, shoot: &Shoot, notices: &mut Notices) {
        let mut photos = shoot.target_ids();
        photos.retain(|photo| *photo != reference);
        let name = reference.name();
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
    pub fn poll(&mut self, shoot: &mut Shoot, open: Option<&mut Document>, notices: &mut Notices) -> Option<Aftermath> {
        if let Some((bulk, _)) = self.marking.take_ended() {
            // These show a mark that they do not have.
            let stored = |(photo, _): &(PathBuf, String)| {
                (photo.clone(), self.edits.read(photo, VariantFacts::all_in).unwrap_or(vec![VariantFacts::default()]))
            };
            shoot.follow_changes(bulk.failures.iter().map(stored).collect());
            self.record(bulk, notices);
        }
        let present = self.pasting.next().map(|pending| (pending.label.clone(), pending.asked_at));
        let ended = self.pasting.take_ended();
        // As soon as a long paste has reached the open photo, so that the next slider does not undo it there.
        if let (Some((label, at)), Some(document)) = (present, open) {
            document.follow(&label, at);
        }
        self.marking.start_next(&self.ctx, &self.edits, &self.jobs);
        let moves_files = matches!(self.pasting.next(), Some(Pending { work: Work::Files(_), .. }));
        if !(moves_files && self.is_marking()) {
            self.pasting.start_next(&self.ctx, &self.edits, &self.jobs);
        }
        let (bulk, work) = ended?;
        let aftermath = match (&bulk.moved, &work) {
            (Some(moved), _) => Some(Aftermath::Moved(moved.moves.clone())),
            (None, Work::MakeCopy) if bulk.count() == 1 => bulk.photos().next().cloned().map(Aftermath::Made),
            _ => None,
        };
        self.tell_of(&bulk, &work, notices);
        self.record(bulk, notices);
        aftermath
    }

    fn tell_of(&self, bulk: &Bulk, work: &Work, notices: &mut Notices) {
        let (label, photos) = (&bulk.label, photos_in_words(bulk));
        match (self.reversing.filter(|_| bulk.moved.is_some()), &bulk.note) {
            _ if bulk.count() == 0 && matches!(work, Work::Lightroom) && bulk.failures.is_empty() => {
                notices.tell("There is no edit from Lightroom to take over here.".to_owned());
            }
            _ if bulk.count() == 0 => {}
            (Some(direction), _) => notices.tell(format!("{} “{label}” on {photos}.", direction.past_tense())),
            (None, Some(note)) => {
                notices.post(Severity::Report, format!("Applied “{label}” to {photos}. {note}"), None)
            }
            (None, None) => notices.tell(format!("Applied “{label}” to {photos}.")),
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
        match self.reversing.take_if(|_| bulk.moved.is_some()) {
            _ if bulk.count() == 0 => {}
            Some(direction) => self.keep_reversed(bulk, direction),
            None => {
                self.undone.clear();
                self.done.insert(self.done.partition_point(|other| other.at <= bulk.at), bulk);
            }
        }
    }

    fn keep_reversed(&mut self, bulk: Bulk, direction: Direction) {
        match direction {
            Direction::Undo => self.undone.push((bulk, Instant::now())),
            Direction::Redo => self.done.push(bulk),
        }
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
                let open_id = open.and_then(Document::id);
                is_newest
                    && (in_grid || !has_undone_newer || bulk.photos().any(|photo| Some(photo) == open_id.as_ref()))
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
            self.reverse_last(direction, open, notices);
        } else if let Some(document) = open {
            document.travel(if direction == Direction::Undo { History::undo } else { History::redo });
        }
    }

    pub fn take_postponed(&mut self) -> Vec<Direction> {
        std::mem::take(&mut self.postponed)
    }

    fn reverse_last(&mut self, direction: Direction, open: Option<&mut Document>, notices: &mut Notices) {
        let last = match direction {
            Direction::Undo => self.done.pop(),
            Direction::Redo => self.undone.pop().map(|(bulk, _)| bulk),
        };
        let Some(mut bulk) = last else { return };
        if let Some(moved) = bulk.moved {
            self.reversing = Some(direction);
            return self.pasting.push_as_of(bulk.at, bulk.label, Vec::new(), Work::Files(moved.reverse));
        }
        let skipped = bulk.reverse(&self.edits);
        let mut news = format!("{} “{}” on {}.", direction.past_tense(), bulk.label, photos_in_words(&bulk));
        if skipped > 0 {
            news += &format!(" {skipped} changed since, and stay as they are.");
        }
        notices.tell(news);
        if let Some(document) = open {
            document.follow(&bulk.label, bulk.at);
        }
        self.keep_reversed(bulk, direction);
    }
}

/// Whether a command that acts on the selection reaches no other photo than this one.
pub fn is_only_target(document: &Document, shoot: &Shoot) -> bool {
    shoot.target_ids().into_iter().all(|photo| Some(photo) == document.id())
}

fn photos_in_words(bulk: &Bulk) -> String {
    match (bulk.photos().next(), bulk.count()) {
        (Some(photo), 1) => photo.name(),
        (None, 1) => "1 file".to_owned(),
        (None, count) if bulk.moved.is_some() => format!("{count} files"),
        (_, count) => format!("{count} photos"),
    }
}
