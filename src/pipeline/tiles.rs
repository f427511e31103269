//! Cuts a region into tiles that fit the memory budget. Kernels work in image coordinates, so no bit changes.

use std::sync::Arc;

use super::Error;
use super::buffers::{Piece, buffer_bytes};
use super::keep::{self, Keep};
use super::run::Run;
use super::schedule::{Fill, Schedule, Spill};
use crate::plan::Rect;

/// On a CPU, fresh memory costs more than most kernels. Buffers this small are reused from tile to tile.
const CPU_BUFFER_BYTES: usize = 32 << 20;
/// Progress is counted in tiles, and a render that is cancelled keeps only those that are whole.
const TILE_MS: f64 = 400.0;
/// A tile of very many passes may take this long for each, or the time would go into launching them.
const PASS_MS: f64 = 2.0;
/// What a cut that memory does not force may add to the work, by computing halos twice.
const CHEAP_CUT: f64 = 1.03;
/// If halving a tile leaves more than this share of its memory, halos dominate it.
const USEFUL_CUT: f64 = 0.8;
/// A cut into columns must be better than one into bands by this factor, because a band's rows are contiguous.
const COLUMN_PENALTY: f64 = 1.01;
/// A pass is worth computing ahead of its readers if it reads this many pixels for each that it writes.
const NARROWING: f64 = 1.5;

/// What is left to compute of one region.
pub struct Tiles {
    /// The next one is last.
    pub pending: Vec<Rect>,
    /// False once it is known that a spill would not help.
    pub may_spill: bool,
}

impl Tiles {
    pub fn new(region: Rect) -> Self {
        Self { pending: vec![region], may_spill: true }
    }

    pub fn pixels_left(&self) -> usize {
        self.pending.iter().map(|tile| tile.pixels()).sum()
    }
}

/// A tile's two halves, and what they would cost.
pub struct Cut {
    halves: [Rect; 2],
    /// Of both together.
    pub work: f64,
    pixels_written: usize,
    /// How many cached pieces they would copy from, for want of one that holds all they need.
    copies: usize,
    /// The half that needs more memory, and how much.
    pub hungrier_half: Rect,
    peak_bytes: usize,
}

/// What to do about the next tile.
enum Action {
    Run(Schedule),
    Cut([Rect; 2]),
    /// Compute this region of an earlier stage first, in tiles of its own.
    Prepare(usize, Rect),
    /// The same, into the host's memory.
    Spill(usize, Rect),
    /// The cached pieces that the tile would read leave it no room.
    Forget,
}

impl Run<'_> {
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

    /// Computes the next pending tile, cut down until it fits. The caller pops it once it has taken the pixels.
    pub fn next_tile(&mut self, root: usize, tiles: &mut Tiles) -> Result<Option<(Rect, Arc<Piece>)>, Error> {
        // Held, so that they are still in the cache when the tile runs.
        let mut prepared = Vec::new();
        let mut may_forget = true;
        while let Some(&tile) = tiles.pending.last() {
            match self.decide(root, tile, tiles, may_forget)? {
                Action::Run(schedule) => return Ok(Some((tile, self.execute(schedule)?))),
                Action::Cut([first, second]) => {
                    tiles.pending.pop();
                    tiles.pending.extend([second, first]);
                }
                Action::Prepare(stage, rect) => prepared.push(self.assemble(stage, rect, tiles.may_spill)?),
                Action::Spill(stage, rect) => self.spill(stage, rect)?,
                Action::Forget => {
                    self.engine.store.forget_own_results();
                    may_forget = false;
                }
            }
        }
        Ok(None)
    }

    /// Computes a region of a stage into one cached piece, however many tiles that takes.
    fn assemble(&mut self, stage: usize, rect: Rect, may_spill: bool) -> Result<Arc<Piece>, Error> {
        let mut tiles = Tiles { may_spill, ..Tiles::new(rect) };
        let mut whole = None;
        while let Some((tile, piece)) = self.next_tile(stage, &mut tiles)? {
            tiles.pending.pop();
            if tile == rect {
                whole = Some(piece);
                break;
            }
            let target = match whole.take() {
                Some(target) => target,
                None => Arc::new(self.new_piece(stage, rect)?),
            };
            self.copy(stage, &piece, &target, tile)?;
            whole = Some(target);
        }
        let whole = whole.ok_or(Error::Stopped)?;
        self.remember(stage, &whole);
        Ok(whole)
    }

    /// Computes the region into the host's memory. It replaces the spill before it, which no later stage reads.
    fn spill(&mut self, stage: usize, rect: Rect) -> Result<(), Error> {
        log::debug!("parking {} of \"{}\" on the host", rect.size(), self.stages[stage].name);
        let mut bytes = Vec::new();
        let mut tiles = Tiles::new(rect);
        while let Some((tile, piece)) = self.next_tile(stage, &mut tiles)? {
            // Not before the first tile, which may have spills of its own to make.
            if bytes.is_empty() {
                bytes = vec![0; rect.pixels() * self.stages[stage].format.bytes()];
            }
            self.read(stage, &piece, tile, &mut bytes, rect)?;
            tiles.pending.pop();
        }
        self.spill = Some(Spill { stage, rect, bytes });
        Ok(())
    }

    pub fn schedule(&self, root: usize, tile: Rect) -> Schedule {
        Schedule::new(self.stages, &self.engine.store, self.spill.as_ref(), root, tile)
    }

    pub fn fits(&self, schedule: &Schedule) -> bool {
        schedule.peak_bytes(self.stages) <= self.room() && schedule.largest_bytes(self.stages) <= self.engine.max_buffer
    }

    /// Whether smaller tiles would be better, even though this one fits.
    fn is_bulky(&self, schedule: &Schedule) -> bool {
        let longest_ms = TILE_MS.max(PASS_MS * schedule.fills.len() as f64);
        self.engine.pace.ms(schedule.work(self.stages)) > longest_ms
            || (self.engine.shapes.cpu && schedule.largest_bytes(self.stages) > CPU_BUFFER_BYTES)
    }

    fn decide(&self, root: usize, tile: Rect, tiles: &mut Tiles, may_forget: bool) -> Result<Action, Error> {
        let store = &self.engine.store;
        let schedule = self.schedule(root, tile);
        let fits = self.fits(&schedule);
        if fits && !self.is_bulky(&schedule) {
            return Ok(Action::Run(schedule));
        }
        if !fits && may_forget && store.room() < store.budget / 4 {
            return Ok(Action::Forget);
        }
        // No cut makes a whole-image pass smaller. It goes first, and its compact input is what gets tiled.
        if let Some(index) = schedule.fills.iter().position(|fill| self.stages[fill.stage].is_whole()) {
            let first = if schedule.fills[index].stage == root { index.checked_sub(1) } else { Some(index) };
            return match first.map(|index| &schedule.fills[index]) {
                Some(fill) => Ok(Action::Prepare(fill.stage, fill.rect)),
                None if fits => Ok(Action::Run(schedule)),
                None => Err(Error::Budget(store.budget)),
            };
        }
        if fits {
            return Ok(match self.best_cut(root, tile, false) {
                Some(cut) if cut.work <= CHEAP_CUT * schedule.work(self.stages) => Action::Cut(cut.halves),
                _ => Action::Run(schedule),
            });
        }
        if tiles.may_spill {
            match self.choose_spill(root, tiles.pending.iter().copied().fold(tile, Rect::union)) {
                Some((stage, rect)) => return Ok(Action::Spill(stage, rect)),
                None => tiles.may_spill = false,
            }
        }
        self.make_fit(&schedule, root, tile, may_forget)
    }

    /// The best way to need less memory than `schedule` does.
    fn make_fit(&self, schedule: &Schedule, root: usize, tile: Rect, may_forget: bool) -> Result<Action, Error> {
        let cut = self.best_cut(root, tile, true);
        let useful_peak = USEFUL_CUT * schedule.peak_bytes(self.stages) as f64;
        if let Some(cut) = cut.as_ref().filter(|cut| cut.peak_bytes as f64 <= useful_peak) {
            return Ok(Action::Cut(cut.halves));
        }
        if let Some(fill) = self.narrowest(schedule, root) {
            return Ok(Action::Prepare(fill.stage, fill.rect));
        }
        match cut {
            Some(cut) => Ok(Action::Cut(cut.halves)),
            None if may_forget => Ok(Action::Forget),
            None => Err(Error::Budget(self.engine.store.budget)),
        }
    }

    /// The halves that cost the least memory, or else the least work. `None` for a single pixel.
    pub fn best_cut(&self, root: usize, tile: Rect, for_memory: bool) -> Option<Cut> {
        let bands = self.cut(root, tile.cut_at_y(tile.y0.midpoint(tile.y1)));
        let columns = self.cut(root, tile.cut_at_x(tile.x0.midpoint(tile.x1)));
        let cost = |cut: &Cut| if for_memory { cut.pixels_written as f64 } else { cut.work };
        let prefers_columns = |bands: &Cut, columns: &Cut| {
            // Cuts that follow the seams of cached pieces lead to tiles which read them in place.
            let follows_seams = columns.copies < bands.copies && cost(columns) <= COLUMN_PENALTY * cost(bands);
            follows_seams || COLUMN_PENALTY * cost(columns) < cost(bands)
        };
        match (bands, columns) {
            (Some(bands), Some(columns)) if prefers_columns(&bands, &columns) => Some(columns),
            (bands, columns) => bands.or(columns),
        }
    }

    fn cut(&self, root: usize, halves: [Rect; 2]) -> Option<Cut> {
        if halves[0].is_empty() {
            return None;
        }
        let schedules = halves.map(|half| self.schedule(root, half));
        let [first_peak, second_peak] = schedules.each_ref().map(|half| half.peak_bytes(self.stages));
        Some(Cut {
            halves,
            work: schedules.iter().map(|half| half.work(self.stages)).sum(),
            pixels_written: schedules.iter().flat_map(|half| &half.fills).map(|fill| fill.rect.pixels()).sum(),
            copies: schedules.iter().flat_map(|half| &half.fills).map(|fill| fill.overlaps.len()).sum(),
            hungrier_half: if first_peak > second_peak { halves[0] } else { halves[1] },
            peak_bytes: first_peak.max(second_peak),
        })
    }

    /// The fill that reads the most for its size, among those whose own result takes at most half of the room.
    fn narrowest<'s>(&self, schedule: &'s Schedule, root: usize) -> Option<&'s Fill> {
        let narrowing = |fill: &Fill| {
            let inputs = self.stages[fill.stage].inputs.iter();
            let read = inputs.map(|(input, reach)| reach.needs(fill.rect, self.stages[*input].size).pixels()).max();
            read.unwrap_or(0) as f64 / fill.rect.pixels() as f64
        };
        let limit = (self.room() / 2).min(self.engine.max_buffer);
        let candidates = schedule.fills.iter().filter(|fill| {
            fill.stage != root && !fill.is_spilled && fill.bytes(self.stages) <= limit && narrowing(fill) > NARROWING
        });
        candidates.max_by(|a, b| narrowing(a).total_cmp(&narrowing(b)))
    }
}
