//! Turns one schedule into commands on the queue, and their events into timings.

use std::rc::Rc;

use super::schedule::{Job, Schedule};
use super::store::Piece;
use super::{Engine, Error, Launch, Row, RowKind, Timings, Watch, guard};
use crate::gpu::{Area, Argument, Event};
use crate::plan::{Arg, Picture, ProgramText, Rect, Shape, Stage, Task};

/// No launch is planned to run longer, and the host gets no further ahead. That keeps a desktop's display watchdog
/// quiet, and is how soon new input stops a refinement.
const SLICE_MS: f64 = 20.0;

/// The rows of `part`, in memory that holds `whole`.
pub fn area(whole: Rect, part: Rect, pixel_bytes: usize) -> Area {
    let pitch = whole.size().width as usize * pixel_bytes;
    let offset = (part.y0 - whole.y0) as usize * pitch + (part.x0 - whole.x0) as usize * pixel_bytes;
    Area { offset, pitch, width: part.size().width as usize * pixel_bytes, rows: part.size().height as usize }
}

/// What is kept in the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Results,
    /// The same, until the drag moves on.
    WhileDragging,
    /// Only what later tiles of this render would need again.
    Compact,
}

struct Command {
    row: usize,
    event: Event,
    enqueued_ms: f64,
    work: f64,
}

/// One attempt at one render.
pub struct Run<'a> {
    pub engine: &'a mut Engine,
    pub stages: &'a [Stage],
    pub keep: Keep,
    pub watch: &'a Watch<'a>,
    pub timings: &'a mut Timings,
    /// The sources and whole-image results, which every tile needs and so none may evict.
    pub held: Vec<Rc<Piece>>,
    commands: Vec<Command>,
    queued_ms: f64,
}

impl<'a> Run<'a> {
    pub fn new(
        engine: &'a mut Engine,
        stages: &'a [Stage],
        keep: Keep,
        watch: &'a Watch<'a>,
        timings: &'a mut Timings,
    ) -> Self {
        Self { engine, stages, keep, watch, timings, held: Vec::new(), commands: Vec::new(), queued_ms: 0.0 }
    }

    /// Returns the piece that holds the region which the schedule was made for.
    pub fn execute(&mut self, schedule: Schedule) -> Result<Rc<Piece>, Error> {
        let Schedule { jobs, hits: mut live, last_reader } = schedule;
        for job in jobs.iter().filter(|job| !job.gaps.is_empty()) {
            self.compile(job.stage)?;
        }
        for (index, job) in jobs.into_iter().enumerate() {
            let stage = &self.stages[job.stage];
            let piece = Rc::new(self.fill(&job, &live)?);
            let kept = match (&stage.task, self.keep) {
                (Task::Upload(_), _) => false,
                (_, Keep::Compact) => stage.is_whole() || (stage.format.bytes() <= 2 && !stage.scratch),
                _ => !stage.scratch,
            };
            if kept {
                self.remember(job.stage, &piece);
            }
            live[job.stage].push(piece);
            for &(input, _) in stage.inputs.iter().filter(|(input, _)| last_reader[*input] == Some(index)) {
                live[input].clear();
            }
        }
        live.pop().and_then(|mut root| root.pop()).ok_or(Error::Stopped)
    }

    pub fn remember(&mut self, stage: usize, piece: &Rc<Piece>) {
        let stage = &self.stages[stage];
        self.held.extend(stage.is_whole().then(|| Rc::clone(piece)));
        self.engine.store.insert(stage, Rc::clone(piece), self.keep == Keep::WhileDragging && !stage.settled);
    }

    fn compile(&mut self, index: usize) -> Result<(), Error> {
        let stage = &self.stages[index];
        let Task::Run(text) = &stage.task else { return Ok(()) };
        if self.engine.programs.get(text).is_none() {
            self.check_interrupt()?;
            let start = self.timings.elapsed_ms();
            let _running = text.origin.map(guard::enter);
            self.engine.programs.build(&self.engine.gpu, stage, text)?;
            let (ms, row) = (self.timings.elapsed_ms() - start, self.row(RowKind::Compile, index));
            self.timings.rows[row].ms += ms;
            self.timings.rows[row].spans.push([start, ms]);
        }
        let items = (text.shape.group[0] * text.shape.group[1]) as usize;
        match self.engine.programs.get(text) {
            Some(program) if program.max_group < items => Err(Error::GroupLimit(program.max_group)),
            _ => Ok(()),
        }
    }

    fn fill(&mut self, job: &Job, live: &[Vec<Rc<Piece>>]) -> Result<Piece, Error> {
        let stage = &self.stages[job.stage];
        let text = match &stage.task {
            Task::Upload(picture) => return self.upload(job.stage, picture, job.rect),
            Task::Run(text) => text,
        };
        let piece = self.engine.store.piece(&self.engine.gpu, job.rect, stage.format.bytes())?;
        for (from, common) in &job.overlaps {
            self.copy(job.stage, from, &piece, *common)?;
        }
        for &gap in &job.gaps {
            let holder = |&(input, ref reach): &(usize, crate::plan::Reach)| {
                let needed = reach.needs(gap, self.stages[input].size);
                live[input].iter().find(|piece| piece.rect.contains(needed)).map(|piece| &**piece)
            };
            let inputs = stage.inputs.iter().map(holder).collect::<Option<Vec<&Piece>>>().ok_or(Error::Stopped)?;
            let ms = self.engine.pace.ms(gap.pixels() as f64 * f64::from(stage.cost));
            let count = if stage.is_whole() { 1 } else { (ms / SLICE_MS).ceil() as usize };
            for slice in slices(gap, text.shape, count) {
                self.launch(job.stage, text, &piece, slice, &inputs)?;
            }
        }
        Ok(piece)
    }

    pub fn upload(&mut self, stage: usize, picture: &Picture, rect: Rect) -> Result<Piece, Error> {
        let pixel_bytes = picture.format().bytes();
        let piece = self.engine.store.piece(&self.engine.gpu, rect, pixel_bytes)?;
        let (rows, enqueued_ms) = (area(picture.size().rect(), rect, pixel_bytes), self.timings.elapsed_ms());
        let event = self.engine.gpu.write(picture.source.raster.samples.bytes(), rows, piece.buffer())?;
        self.record(RowKind::Upload, stage, rect, rect.pixels() * pixel_bytes, event, enqueued_ms);
        Ok(piece)
    }

    pub fn copy(&mut self, stage: usize, from: &Piece, to: &Piece, part: Rect) -> Result<(), Error> {
        let (pixel_bytes, enqueued_ms) = (self.stages[stage].format.bytes(), self.timings.elapsed_ms());
        let [source, target] = [from, to].map(|piece| area(piece.rect, part, pixel_bytes));
        let event = self.engine.gpu.copy(from.buffer(), source, to.buffer(), target)?;
        self.record(RowKind::Copy, stage, part, 2 * part.pixels() * pixel_bytes, event, enqueued_ms);
        Ok(())
    }

    /// Reads `part` of the last stage's piece into `host`, which holds `whole`.
    pub fn read(&mut self, piece: &Piece, part: Rect, host: &mut [u8], whole: Rect) -> Result<(), Error> {
        let (stage, enqueued_ms) = (self.stages.len() - 1, self.timings.elapsed_ms());
        let pixel_bytes = self.stages[stage].format.bytes();
        let [from, to] = [piece.rect, whole].map(|holder| area(holder, part, pixel_bytes));
        let event = self.engine.gpu.read(piece.buffer(), from, host, to)?;
        self.record(RowKind::Readback, stage, part, part.pixels() * pixel_bytes, event, enqueued_ms);
        self.settle()
    }

    fn launch(
        &mut self,
        index: usize,
        text: &ProgramText,
        out: &Piece,
        rect: Rect,
        inputs: &[&Piece],
    ) -> Result<(), Error> {
        let stage = &self.stages[index];
        let work = rect.pixels() as f64 * f64::from(stage.cost);
        if self.queued_ms > SLICE_MS {
            self.check_interrupt()?;
        }
        self.queued_ms += self.engine.pace.ms(work);
        let read = stage.inputs.iter().map(|&(input, ref reach)| {
            reach.needs(rect, self.stages[input].size).pixels() * self.stages[input].format.bytes()
        });
        let bytes = read.sum::<usize>() + rect.pixels() * stage.format.bytes();
        // A user's kernel runs alone, so that it is blamed for no other's crash.
        let running = text.origin.map(|origin| self.settle().map(|()| guard::enter(origin))).transpose()?;
        for entry in 0..text.entries.len() {
            let enqueued_ms = self.timings.elapsed_ms();
            let event = self.enqueue(stage, text, entry, out, rect, inputs)?;
            self.record(RowKind::Kernel, index, rect, bytes, event, enqueued_ms).work =
                work / text.entries.len() as f64;
        }
        let (group, row) = (text.shape.group.map(|side| side as usize), self.row(RowKind::Kernel, index));
        let local_bytes = self.engine.programs.get(text).map_or(0, |program| program.local_bytes);
        let launch =
            Launch { global: [0, 1].map(|axis| groups(rect, text.shape)[axis] * group[axis]), group, local_bytes };
        let largest = &mut self.timings.rows[row].launch;
        *largest = largest.iter().copied().chain([launch]).max_by_key(|launch| launch.global[0] * launch.global[1]);
        if running.is_some() { self.settle() } else { Ok(()) }
    }

    fn enqueue(
        &self,
        stage: &Stage,
        text: &ProgramText,
        entry: usize,
        out: &Piece,
        rect: Rect,
        inputs: &[&Piece],
    ) -> Result<Event, Error> {
        let (work, out_box) = (rect.corners(), out.rect.corners());
        let boxes: Vec<[i32; 4]> = inputs.iter().map(|piece| piece.rect.corners()).collect();
        let mut arguments = vec![Argument::Buffer(out.buffer())];
        arguments.extend([&out_box, &work].map(|corners| Argument::Value(bytemuck::bytes_of(corners))));
        for (piece, corners) in inputs.iter().zip(&boxes) {
            arguments.extend([Argument::Buffer(piece.buffer()), Argument::Value(bytemuck::bytes_of(corners))]);
        }
        arguments.extend(stage.args.iter().map(|arg| match arg {
            Arg::Table(table) => Argument::Buffer(self.engine.store.table(table)),
            arg => Argument::Value(arg.bytes()),
        }));
        let program = self.engine.programs.get(text).ok_or(Error::Stopped)?;
        let group = text.shape.group.map(|side| side as usize);
        Ok(self.engine.gpu.launch(program, entry, &arguments, groups(rect, text.shape), group)?)
    }

    pub fn check_interrupt(&mut self) -> Result<(), Error> {
        self.settle()?;
        if (self.watch.interrupted)() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Waits for the queue. Nothing that was computed is used or kept unless its command is seen here to have run.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.queued_ms = 0.0;
        let (mut origin, mut work, mut kernel_ms) = (None, 0.0, 0.0);
        for command in std::mem::take(&mut self.commands) {
            let [queued, start, end] = self.engine.gpu.times(&command.event)?;
            // The queue was idle before the first command, which ties the device's clock to ours.
            let (device_origin, host_origin) = *origin.get_or_insert((start, command.enqueued_ms));
            let ms = end.saturating_sub(start) as f64 / 1e6;
            let row = &mut self.timings.rows[command.row];
            row.ms += ms;
            row.queued_ms += start.saturating_sub(queued) as f64 / 1e6;
            row.spans.push([host_origin + start.saturating_sub(device_origin) as f64 / 1e6, ms]);
            if row.kind == RowKind::Kernel {
                (work, kernel_ms) = (work + command.work, kernel_ms + ms);
            }
        }
        self.engine.pace.learn(work, kernel_ms);
        Ok(())
    }

    fn record(
        &mut self,
        kind: RowKind,
        stage: usize,
        rect: Rect,
        bytes: usize,
        event: Event,
        enqueued_ms: f64,
    ) -> &mut Command {
        let row = self.row(kind, stage);
        self.timings.rows[row].bytes += bytes;
        self.timings.rows[row].pixels += rect.pixels();
        self.commands.push_mut(Command { row, event, enqueued_ms, work: 0.0 })
    }

    fn row(&mut self, kind: RowKind, stage: usize) -> usize {
        let rows = &mut self.timings.rows;
        let Stage { name, steps, pass, .. } = &self.stages[stage];
        let name = if kind == RowKind::Readback { "read back" } else { name };
        rows.iter().position(|row| (row.kind, row.stage, row.name.as_str()) == (kind, stage, name)).unwrap_or_else(
            || {
                let (name, steps) = (name.to_owned(), steps.clone());
                rows.push(Row {
                    kind,
                    name,
                    steps,
                    stage,
                    ms: 0.0,
                    bytes: 0,
                    pixels: 0,
                    spans: Vec::new(),
                    queued_ms: 0.0,
                    pass: Some(*pass),
                    launch: None,
                });
                rows.len() - 1
            },
        )
    }

    /// Gives each kernel that did not have to run a row that says so, and puts the rows in the stack's order.
    pub fn close(&mut self) {
        for (index, _) in self.stages.iter().enumerate().filter(|(_, stage)| matches!(stage.task, Task::Run(_))) {
            if !self.timings.of(RowKind::Kernel).any(|row| row.stage == index) {
                self.row(RowKind::Cached, index);
            }
        }
        self.timings.rows.sort_by_key(|row| (row.stage, row.kind == RowKind::Readback));
    }
}

fn groups(rect: Rect, shape: Shape) -> [usize; 2] {
    let count = |start: i32, end: i32, tile: i32| {
        let start = if shape.aligned { start / tile * tile } else { start };
        ((end - start) as usize).div_ceil(tile as usize)
    };
    [count(rect.x0, rect.x1, shape.tile[0]), count(rect.y0, rect.y1, shape.tile[1])]
}

/// About `count` bands of whole tiles: rows, unless the tiles are as tall as the region.
fn slices(rect: Rect, shape: Shape, count: usize) -> Vec<Rect> {
    let [across, down] = groups(rect, shape);
    let bands = |range: std::ops::Range<i32>, groups: usize, tile: i32| {
        let length = groups.div_ceil(count.max(1)) as i32 * tile;
        range.clone().step_by(length as usize).map(move |start| start..(start + length).min(range.end))
    };
    if down > 1 {
        bands(rect.ys(), down, shape.tile[1]).map(|ys| Rect::new(rect.xs(), ys)).collect()
    } else {
        bands(rect.xs(), across, shape.tile[0]).map(|xs| Rect::new(xs, rect.ys())).collect()
    }
}
