//! Keeps what the shoot knows of its photos current, in the background: their marks and facts, the files that come and
//! go, and the bursts.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use egui::Context;

use crate::document::bursts::{self, Burst, Frame};
use crate::document::catalog::{FileFacts, VariantFacts};
use crate::document::{Edits, FolderWatch, Shoot, ShootFolder};
use crate::io;
use crate::ui::notices::Notices;
use crate::ui::task::Task;

/// The photos about the current one are read first, so that the first screen has its marks at once.
const FIRST_READ: usize = 60;
const LATER_READS: usize = 600;
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// Set when it is dropped, which tells a thread to stop.
#[derive(Default)]
struct Stop(Arc<AtomicBool>);

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

type Read = (PathBuf, FileFacts, Vec<VariantFacts>);

pub struct Catalog {
    pub groups_bursts: bool,
    ctx: Context,
    edits: Edits,
    reading: Option<Task<Vec<Read>>>,
    may_have_unread: bool,
    has_read_any: bool,
    has_told_of_lightroom: bool,
    listings: Option<(Receiver<Vec<PathBuf>>, Stop)>,
    grouping: Option<Task<Vec<(PathBuf, Burst)>>>,
    stop_grouping: Stop,
    are_bursts_stale: bool,
}

impl Catalog {
    pub fn new(ctx: &Context, edits: &Edits) -> Self {
        Self {
            groups_bursts: false,
            ctx: ctx.clone(),
            edits: edits.clone(),
            reading: None,
            may_have_unread: false,
            has_read_any: false,
            has_told_of_lightroom: false,
            listings: None,
            grouping: None,
            stop_grouping: Stop::default(),
            are_bursts_stale: false,
        }
    }

    /// For another shoot.
    pub fn start_over(&mut self) {
        *self = Self::new(&self.ctx, &self.edits);
    }

    pub fn is_reading(&self) -> bool {
        self.may_have_unread || self.reading.is_some()
    }

    pub fn is_grouping(&self) -> bool {
        self.grouping.is_some()
    }

    /// Starts from the shoot's files as they are now. A listing from before is dropped.
    pub fn watch(&mut self, folder: Option<&ShootFolder>, shoot: &Shoot) {
        self.may_have_unread = true;
        self.listings = folder.map(|folder| {
            let mut watch = FolderWatch::new(folder.clone(), shoot.paths());
            let (sender, listings) = channel();
            let stop = Stop::default();
            let (is_stopped, ctx) = (Arc::clone(&stop.0), self.ctx.clone());
            std::thread::spawn(move || {
                while !is_stopped.load(Ordering::Relaxed) {
                    std::thread::sleep(BETWEEN_LOOKS);
                    if watch.look().is_some_and(|photos| sender.send(photos).is_ok()) {
                        ctx.request_repaint();
                    }
                }
            });
            (listings, stop)
        });
    }

    pub fn stop_watching(&mut self) {
        self.listings = None;
    }

    pub fn group_bursts(&mut self, on: bool, shoot: &mut Shoot) {
        self.groups_bursts = on;
        self.are_bursts_stale = on;
        self.grouping = None;
        self.stop_grouping = Stop::default();
        if !on {
            shoot.fold_bursts(false);
            shoot.set_bursts(&[]);
        }
    }

    /// Call it once a frame.
    pub fn poll(&mut self, shoot: &mut Shoot, notices: &mut Notices) {
        if let Some(photos) = self.listings.as_ref().and_then(|(listings, _)| listings.try_iter().last()) {
            shoot.set_files(&photos);
            self.may_have_unread = true;
        }
        if let Some(read) = Task::finished(&mut self.reading) {
            shoot.learn(read);
            self.are_bursts_stale = self.groups_bursts;
        }
        if self.may_have_unread && self.reading.is_none() {
            self.read_next(shoot, notices);
        }
        if let Some(found) = Task::finished(&mut self.grouping) {
            shoot.set_bursts(&found);
            notices.tell(match found.last().map_or(0, |(_, burst)| burst.number) {
                0 => "There are no bursts among these photos.".to_owned(),
                1 => format!("Found a burst of {} photos.", found.len()),
                count => format!("Found {count} bursts, of {} photos together.", found.len()),
            });
        }
        if self.are_bursts_stale && !self.is_reading() && !self.is_grouping() {
            self.are_bursts_stale = false;
            let frames = shoot.in_front().filter_map(Frame::of).collect();
            let stop = Arc::clone(&self.stop_grouping.0);
            self.grouping = Some(Task::start(&self.ctx, move || bursts::find(frames, &stop)));
        }
    }

    /// Takes in what this window has changed in any sidecar.
    pub fn follow_changes(&self, shoot: &mut Shoot) {
        let facts = |photo: PathBuf| self.edits.read(&photo, VariantFacts::all_in).map(|variants| (photo, variants));
        let changed: Vec<_> = self.edits.take_changed().into_iter().filter_map(facts).collect();
        if !changed.is_empty() {
            shoot.follow_changes(changed);
            self.ctx.request_repaint();
        }
    }

    fn read_next(&mut self, shoot: &Shoot, notices: &mut Notices) {
        let mut photos = shoot.unread();
        if photos.is_empty() {
            self.may_have_unread = false;
            return self.tell_of_lightroom(shoot, notices);
        }
        let is_first = !std::mem::replace(&mut self.has_read_any, true);
        let current = photos.iter().position(|photo| shoot.current().is_some_and(|current| current.id.path == *photo));
        photos.rotate_left(current.unwrap_or(0).saturating_sub(FIRST_READ / 2));
        photos.truncate(if is_first { FIRST_READ } else { LATER_READS });
        let edits = self.edits.clone();
        self.reading = Some(Task::start(&self.ctx, move || {
            // An interrupted write may have left something there.
            if let Some(folder) = photos[0].parent().filter(|_| is_first) {
                io::remove_leftovers(folder);
            }
            let read = |photo: PathBuf| {
                let (file, variants) =
                    (FileFacts::read(&photo), VariantFacts::all_in(&edits.find(&photo).unwrap_or_default()));
                (photo, file, variants)
            };
            photos.into_iter().map(read).collect()
        }));
    }

    fn tell_of_lightroom(&mut self, shoot: &Shoot, notices: &mut Notices) {
        let count = shoot.in_front().filter(|photo| photo.has_only_lightroom_edit()).count();
        if count > 0 && !std::mem::replace(&mut self.has_told_of_lightroom, true) {
            notices.tell(format!("Lightroom has edited {count} of these photos. File → Take over Lightroom's edit does that for a selection."));
        }
    }
}
