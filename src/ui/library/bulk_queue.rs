//! Runs changes to many photos one after another, in the background.

use std::collections::VecDeque;
use std::time::Instant;

use egui::Context;

use crate::document::bulk::{Bulk, Work};
use crate::document::{Edits, PhotoId};
use crate::pipeline::Jobs;
use crate::ui::task::Task;

#[derive(Clone)]
pub struct Pending {
    pub label: String,
    pub asked_at: Instant,
    pub photos: Vec<PhotoId>,
    pub work: Work,
}

#[derive(Default)]
pub struct Queue {
    /// The first is the one that runs, if any does.
    pending: VecDeque<Pending>,
    running: Option<Task<Bulk>>,
}

impl Queue {
    pub fn push(&mut self, label: String, photos: Vec<PhotoId>, work: Work) {
        self.push_as_of(Instant::now(), label, photos, work);
    }

    pub fn push_as_of(&mut self, asked_at: Instant, label: String, photos: Vec<PhotoId>, work: Work) {
        self.pending.push_back(Pending { label, asked_at, photos, work });
    }

    /// The change that runs, or is about to.
    pub fn next(&self) -> Option<&Pending> {
        self.pending.front()
    }

    pub fn is_busy(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn has_file_work(&self) -> bool {
        self.pending.iter().any(|pending| matches!(pending.work, Work::Files(_)))
    }

    /// Returns the change that has ended, with what it was to do.
    pub fn take_ended(&mut self) -> Option<(Bulk, Work)> {
        self.running.as_ref()?;
        let ended = Task::finished(&mut self.running);
        let pending = if self.running.is_none() { self.pending.pop_front() } else { None };
        Some((ended?, pending?.work))
    }

    pub fn start_next(&mut self, ctx: &Context, edits: &Edits, jobs: &Jobs) {
        if let Some(Pending { label, asked_at, photos, work }) = self.next().filter(|_| self.running.is_none()).cloned()
        {
            let (edits, jobs) = (edits.clone(), jobs.clone());
            self.running = Some(Task::start(ctx, move || Bulk::run(label, asked_at, photos, &work, &edits, &jobs)));
        }
    }
}
