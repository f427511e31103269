//! Cuts a region into tiles that fit the memory budget. Kernels work in image coordinates, so no bit changes.

use std::rc::Rc;

use super::Error;
use super::execute::Run;
use super::schedule::{Job, Schedule};
use super::store::{Piece, buffer_bytes};
use crate::plan::{Arg, Rect, Task};

/// On a CPU, fresh memory costs more than most kernels. Buffers this small are reused from tile to tile.
const CPU_BUFFER_BYTES: usize = 32 << 20;
/// An interrupted export starts its tile again, and progress is counted in tiles.
const TILE_MS: f64 = 400.0;
/// What a cut that memory does not force may add to the work, by computing halos twice.
const CHEAP_CUT: f64 = 1.03;
/// If halving a tile leaves more than this share of its memory, halos dominate it.
const USEFUL_CUT: f64 = 0.8;

enum Verdict {
    Run,
    Cut([Rect; 2]),
    /// Compute this region of an earlier stage first, in tiles of its own.
    Prepare(usize, Rect),
    /// The cached pieces that the tile would read leave it no room.
    Forget,
}

impl Run<'_> {
    /// Loads the tables, and uploads each source that fits whole. The others stream tile by tile.
    pub fn load(&mut self) -> Result<(), Error> {
        for stage in self.stages.iter().filter(|stage| stage.is_whole()) {
            self.held.extend(self.engine.store.pieces(stage.key).cloned());
        }
        let mut allowance = self.engine.store.budget / 2;
        for (index, stage) in self.stages.iter().enumerate() {
            let Task::Upload(picture) = &stage.task else { continue };
            let bytes = buffer_bytes(stage.size.pixels() * stage.format.bytes());
            if bytes <= allowance.min(self.engine.max_buffer) {
                allowance -= bytes;
                let cached = self.engine.store.pieces(stage.key).next().cloned();
                let piece = cached.map_or_else(|| self.upload(index, picture, stage.size.rect()).map(Rc::new), Ok)?;
                self.engine.store.insert(stage, Rc::clone(&piece), false);
                self.held.push(piece);
            }
        }
        for arg in self.stages.iter().flat_map(|stage| &stage.args) {
            if let Arg::Table(table) = arg {
                self.engine.store.load_table(&self.engine.gpu, table)?;
            }
        }
        Ok(())
    }

    /// Computes the last of `pending`, cut down until it fits, and leaves that tile last there.
    pub fn next_tile(&mut self, root: usize, pending: &mut Vec<Rect>) -> Result<Option<(Rect, Rc<Piece>)>, Error> {
        let (mut prepared, mut forgot) = (Vec::new(), false);
        while let Some(&tile) = pending.last() {
            let schedule = self.schedule(root, tile);
            let verdict = self.judge(&schedule, root, tile, forgot)?;
            if matches!(verdict, Verdict::Run) {
                return Ok(Some((tile, self.execute(schedule)?)));
            }
            drop(schedule);
            match verdict {
                Verdict::Cut([first, second]) => drop(pending.splice(pending.len() - 1.., [second, first])),
                Verdict::Prepare(stage, rect) => prepared.push(self.assemble(stage, rect)?),
                Verdict::Forget | Verdict::Run => {
                    self.engine.store.forget_results();
                    forgot = true;
                }
            }
        }
        Ok(None)
    }

    fn assemble(&mut self, stage: usize, rect: Rect) -> Result<Rc<Piece>, Error> {
        let (mut pending, mut whole) = (vec![rect], None);
        while let Some((tile, piece)) = self.next_tile(stage, &mut pending)? {
            pending.pop();
            if tile == rect {
                whole = Some(piece);
                break;
            }
            let target = match whole.take() {
                Some(target) => target,
                None => Rc::new(self.engine.store.piece(&self.engine.gpu, rect, self.stages[stage].format.bytes())?),
            };
            self.copy(stage, &piece, &target, tile)?;
            whole = Some(target);
        }
        let whole = whole.ok_or(Error::Stopped)?;
        self.remember(stage, &whole);
        Ok(whole)
    }

    fn schedule(&self, root: usize, tile: Rect) -> Schedule {
        Schedule::new(self.stages, &self.engine.store, root, tile)
    }

    fn judge(&self, schedule: &Schedule, root: usize, tile: Rect, forgot: bool) -> Result<Verdict, Error> {
        let (stages, engine) = (self.stages, &*self.engine);
        let (room, work) = (engine.store.room(), schedule.work(stages));
        let (peak, largest) = (schedule.peak_bytes(stages), schedule.largest_bytes(stages));
        let fits = peak <= room && largest <= engine.max_buffer;
        let bulky = engine.pace.ms(work) > TILE_MS || (engine.shapes.cpu && largest > CPU_BUFFER_BYTES);
        if fits && !bulky {
            return Ok(Verdict::Run);
        }
        if !fits && !forgot && room < engine.store.budget / 4 {
            return Ok(Verdict::Forget);
        }
        // No cut makes a whole-image pass smaller. It goes first, and its compact input is what gets tiled.
        if let Some(index) = schedule.jobs.iter().position(|job| stages[job.stage].is_whole()) {
            let first = if schedule.jobs[index].stage == root { index.checked_sub(1) } else { Some(index) };
            return match first.map(|index| &schedule.jobs[index]) {
                Some(job) => Ok(Verdict::Prepare(job.stage, job.rect)),
                None if fits => Ok(Verdict::Run),
                None => Err(Error::Budget(engine.store.budget)),
            };
        }
        let cut = self.best_cut(root, tile, !fits);
        Ok(match cut {
            Some((halves, cut_work, _)) if fits && cut_work <= CHEAP_CUT * work => Verdict::Cut(halves),
            _ if fits => Verdict::Run,
            Some((halves, _, cut_peak)) if cut_peak as f64 <= USEFUL_CUT * peak as f64 => Verdict::Cut(halves),
            _ => match (self.waist(schedule, root, (room / 2).min(engine.max_buffer)), cut) {
                (Some(job), _) => Verdict::Prepare(job.stage, job.rect),
                (None, Some((halves, ..))) => Verdict::Cut(halves),
                (None, None) if !forgot => Verdict::Forget,
                (None, None) => return Err(Error::Budget(engine.store.budget)),
            },
        })
    }

    /// The halves that cost the least work or memory, with their work and their peak. Bands win a near tie, because
    /// their rows are contiguous.
    fn best_cut(&self, root: usize, tile: Rect, for_memory: bool) -> Option<([Rect; 2], f64, usize)> {
        let cuts = [(tile.cut_at_y(tile.y0.midpoint(tile.y1)), 1.0), (tile.cut_at_x(tile.x0.midpoint(tile.x1)), 1.01)];
        let judged = cuts.into_iter().filter(|(halves, _)| !halves[0].is_empty()).map(|(halves, bias)| {
            let [a, b] = halves.map(|half| self.schedule(root, half));
            let work = a.work(self.stages) + b.work(self.stages);
            let peak = a.peak_bytes(self.stages).max(b.peak_bytes(self.stages));
            let spread = [a, b].iter().flat_map(|half| &half.jobs).map(|job| job.rect.pixels() as f64).sum::<f64>();
            (bias * if for_memory { spread } else { work }, (halves, work, peak))
        });
        judged.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cut)| cut)
    }

    /// The job that reads the most for its size, if its own result takes at most `limit` bytes.
    fn waist<'s>(&self, schedule: &'s Schedule, root: usize, limit: usize) -> Option<&'s Job> {
        let spread = |job: &Job| {
            let inputs = self.stages[job.stage].inputs.iter();
            let read = inputs.map(|&(input, ref reach)| reach.needs(job.rect, self.stages[input].size).pixels()).max();
            read.unwrap_or(0) as f64 / job.rect.pixels() as f64
        };
        let small = schedule.jobs.iter().filter(|job| job.stage != root && job.bytes(self.stages) <= limit);
        small.filter(|job| spread(job) > 1.5).max_by(|a, b| spread(a).total_cmp(&spread(b)))
    }
}
