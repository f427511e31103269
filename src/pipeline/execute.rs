//! One attempt at one render: the pieces that it holds, the schedules that it runs, and its pauses for other jobs.
//!
//! `tiles` and `spill` decide what to run, and `launch` and `transfers` enqueue it.

use std::sync::Arc;

use super::buffers::{Piece, buffer_bytes};
use super::keep::{self, Keep};
use super::launch::Call;
use super::queue::LONGEST_SLICE_MS;
use super::recorder::Recorder;
use super::schedule::{Fill, Schedule};
use super::spill::Spill;
use super::tiles::Tiles;
use super::{Engine, Error, Timings, Watch};
use crate::plan::{Arg, Picture, Rect, Stage, StageWork};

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
    keep: Keep,
    share: Share,
    /// By stage: whether its results go into the cache.
    kept: Vec<bool>,
    /// The sources and whole-image results, which every tile needs and so none may evict.
    held: Vec<Arc<Piece>>,
    /// What the tile in hand will need at its peak, beyond what it has now.
    bytes_to_come: usize,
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
            slice_spent_ms: 0.0,
        }
    }

    /// Computes the pending tiles of the last stage into `host`, which holds `region`.
    pub fn fill_host(mut self, tiles: &mut Tiles, host: &mut [u8], region: Rect) -> Result<(), Error> {
        let root = self.stages.len() - 1;
        self.load()?;
        self.kept = keep::choose(self.stages, self.keep, self.room(), || self.schedule(root, region));
        let mut joined = None;
        let mut is_first = tiles.pixels_left() == region.pixels();
        while let Some((tile, piece)) = self.next_tile(root, tiles)? {
            // A view's histogram and its next frame read the result again, and would pass over many small pieces.
            let is_worth_joining = tile != region && self.kept[root] && self.keep != Keep::Compact;
            if is_first && is_worth_joining && self.is_small(root, region) {
                joined = Some(Arc::new(self.new_piece(root, region)?));
            }
            is_first = false;
            if let Some(joined) = &joined {
                self.copy(root, &piece, joined, tile)?;
            }
            self.read(root, &piece, tile, host, region)?;
            tiles.pending.pop();
            (self.watch.progress)(1.0 - tiles.pixels_left() as f32 / region.pixels() as f32);
            if !tiles.pending.is_empty() {
                drop(piece);
                self.end_slice()?;
            }
        }
        if let Some(joined) = &joined {
            self.remember(root, joined);
        }
        self.recorder.finish();
        Ok(())
    }

    /// Whether holding this region all through the render would hardly shrink its tiles.
    fn is_small(&self, stage: usize, rect: Rect) -> bool {
        buffer_bytes(rect.pixels() * self.stages[stage].format.bytes()) <= (self.room() / 8).min(self.engine.max_buffer)
    }

    /// Loads the tables, and uploads each source that fits whole. The others stream tile by tile.
    fn load(&mut self) -> Result<(), Error> {
        let mut allowance = self.room() / 2;
        for stage in self.stages.iter().filter(|stage| stage.is_whole()) {
            self.held.extend(self.engine.store.pieces(stage.key).cloned());
        }
        for (index, stage) in self.stages.iter().enumerate() {
            let StageWork::Upload(picture) = &stage.task else { continue };
            let bytes = buffer_bytes(stage.size.pixels() * stage.format.bytes());
            if bytes > allowance.min(self.engine.max_buffer) {
                continue;
            }
            allowance -= bytes;
            let whole = stage.size.rect();
            let cached = self.engine.store.pieces(stage.key).find(|piece| piece.rect == whole).cloned();
            let piece = match cached {
                Some(piece) => piece,
                None => Arc::new(self.upload_source(index, picture, whole)?),
            };
            self.engine.store.insert(stage, Arc::clone(&piece), false);
            self.held.push(piece);
        }
        for arg in self.stages.iter().flat_map(|stage| &stage.args) {
            if let Arg::Table(table) = arg {
                self.engine.store.load_table(&self.engine.gpu, table)?;
            }
        }
        Ok(())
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

    /// Returns the piece that holds the region which the schedule was made for.
    pub fn execute(&mut self, schedule: Schedule) -> Result<Arc<Piece>, Error> {
        let live_bytes = schedule.live_bytes(self.stages);
        let peak_bytes = live_bytes.iter().copied().max().unwrap_or(0);
        let Schedule { fills, hits: mut live, last_reader } = schedule;
        self.bytes_to_come = peak_bytes;
        for fill in fills.iter().filter(|fill| !fill.gaps.is_empty()) {
            if let StageWork::Run(text) = &self.stages[fill.stage].task {
                self.compile(fill.stage, text)?;
            }
        }
        for (index, fill) in fills.into_iter().enumerate() {
            self.bytes_to_come = peak_bytes - live_bytes[index];
            let piece = Arc::new(self.fill(&fill, &live)?);
            if self.kept[fill.stage] {
                self.remember(fill.stage, &piece);
            }
            live[fill.stage].push(piece);
            for &(input, _) in &self.stages[fill.stage].inputs {
                if last_reader[input] == Some(index) {
                    live[input].clear();
                }
            }
        }
        self.bytes_to_come = 0;
        live.pop().and_then(|mut root| root.pop()).ok_or(Error::Stopped)
    }

    /// `live` has, by stage, the pieces that the fill's inputs are among.
    fn fill(&mut self, fill: &Fill, live: &[Vec<Arc<Piece>>]) -> Result<Piece, Error> {
        if fill.is_spilled {
            let spill = self.spill.take().ok_or(Error::Stopped)?;
            let piece = self.upload(fill.stage, &spill.bytes, spill.rect, fill.rect);
            self.spill = Some(spill);
            return piece;
        }
        let stage = &self.stages[fill.stage];
        let text = match &stage.task {
            StageWork::Upload(picture) => return self.upload_source(fill.stage, picture, fill.rect),
            StageWork::Run(text) => text,
        };
        let piece = self.new_piece(fill.stage, fill.rect)?;
        for overlap in &fill.overlaps {
            self.copy(fill.stage, &overlap.from, &piece, overlap.rect)?;
        }
        for &gap in &fill.gaps {
            let mut inputs: Vec<&Piece> = Vec::new();
            for (input, reach) in &stage.inputs {
                let needed = reach.needs(gap, self.stages[*input].size);
                inputs.push(live[*input].iter().find(|piece| piece.rect.contains(needed)).ok_or(Error::Stopped)?);
            }
            self.compute(&Call { stage: fill.stage, text, inputs, out: &piece }, gap)?;
        }
        Ok(piece)
    }

    fn upload_source(&mut self, stage: usize, picture: &Picture, rect: Rect) -> Result<Piece, Error> {
        self.upload(stage, picture.source.raster.samples.bytes(), picture.size().rect(), rect)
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
