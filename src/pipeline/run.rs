//! One attempt at one render: the pieces that it holds, the memory that it may plan with, and its pauses for other jobs.
//!
//! `tiles` and `spill` decide what to run, `execute` runs a schedule, and `launch` and `transfers` enqueue its commands.

use std::sync::Arc;

use super::buffers::Piece;
use super::keep::Keep;
use super::queue::LONGEST_SLICE_MS;
use super::recorder::Recorder;
use super::schedule::Spill;
use super::{Engine, Error, Timings, Watch};
use crate::plan::{Rect, Stage};

/// How much of the free memory a render plans with. One that can be paused must leave some for those that run meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Share {
    All,
    /// Three quarters, for a view's refinement.
    Most,
    /// For a job: what the views are not using, but at least a quarter and at most half.
    BesideViews,
}

pub struct Run<'a> {
    pub engine: &'a mut Engine,
    pub stages: &'a [Stage],
    pub watch: &'a Watch<'a>,
    pub recorder: Recorder<'a>,
    pub spill: Option<Spill>,
    pub keep: Keep,
    share: Share,
    /// By stage: whether its results go into the cache.
    pub kept: Vec<bool>,
    /// The sources and whole-image results, which every tile needs and so none may evict.
    pub held: Vec<Arc<Piece>>,
    /// What the tile in hand will need at its peak, beyond what it has now.
    pub bytes_to_come: usize,
    /// The result goes to memory that the device can write directly.
    pub is_host_pinned: bool,
    /// The expected time of what has been enqueued in this slice.
    slice_spent_ms: f64,
}

impl<'a> Run<'a> {
    pub fn new(
        engine: &'a mut Engine,
        stages: &'a [Stage],
        keep: Keep,
        share: Share,
        watch: &'a Watch<'a>,
        timings: &'a mut Timings,
    ) -> Self {
        Self {
            engine,
            stages,
            watch,
            recorder: Recorder::new(stages, timings),
            spill: None,
            keep,
            share,
            kept: Vec::new(),
            held: Vec::new(),
            bytes_to_come: 0,
            is_host_pinned: false,
            slice_spent_ms: 0.0,
        }
    }

    /// The bytes that this render may plan to allocate.
    pub fn room(&self) -> usize {
        let store = &self.engine.store;
        let room = store.room();
        match self.share {
            Share::All => room,
            Share::Most => room / 4 * 3,
            Share::BesideViews => room.saturating_sub(store.bytes_on_screen()).clamp(room / 4, room / 2),
        }
    }

    pub fn new_piece(&mut self, stage: usize, rect: Rect) -> Result<Piece, Error> {
        self.engine.store.piece(&self.engine.gpu, rect, self.stages[stage].format.bytes())
    }

    /// Puts the piece into the cache.
    pub fn remember(&mut self, stage: usize, piece: &Arc<Piece>) {
        let stage = &self.stages[stage];
        if stage.is_whole() {
            self.held.push(Arc::clone(piece));
        }
        let passing = self.keep == Keep::WhileDragging && !stage.settled;
        self.engine.store.insert(stage, Arc::clone(piece), passing);
    }

    /// No launch is planned to run longer than this, and the host gets no further ahead of the device.
    pub fn slice_ms(&self) -> f64 {
        self.watch.turn.map_or(LONGEST_SLICE_MS, |turn| turn.slice_ms())
    }

    /// Call it before enqueueing a command that should take `ms`. It ends the slice first if the command would overrun it.
    pub fn spend(&mut self, ms: f64) -> Result<(), Error> {
        if self.slice_spent_ms > 0.0 && self.slice_spent_ms + ms > self.slice_ms() {
            self.end_slice()?;
        }
        self.slice_spent_ms += ms;
        Ok(())
    }

    /// Lets other jobs run, and fails if this one is no longer wanted.
    pub fn end_slice(&mut self) -> Result<(), Error> {
        self.wait_for_device()?;
        self.slice_spent_ms = 0.0;
        if let Some(turn) = self.watch.turn {
            self.lend_engine(|engine| turn.pause(engine))?;
        }
        if (self.watch.interrupted)() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Runs `pause`, during which other jobs may use the engine. It fails if one of them emptied the cache.
    pub fn lend_engine<T>(&mut self, pause: impl FnOnce(&mut Engine) -> T) -> Result<T, Error> {
        let store_id = self.engine.store.id;
        self.engine.store.reserve(self.bytes_to_come);
        let result = pause(self.engine);
        self.engine.store.end_reservation();
        if self.engine.store.id == store_id { Ok(result) } else { Err(Error::CacheLost) }
    }

    /// Nothing that was computed is handed on unless its command is seen here to have run.
    pub fn wait_for_device(&mut self) -> Result<(), Error> {
        self.recorder.wait(&self.engine.gpu, &mut self.engine.pace)
    }
}
