//! Turns the events of a render's commands into its timings.

use std::collections::{HashMap, HashSet};

use super::pace::Pace;
use super::{Error, Row, RowKind, Timings};
use crate::gpu::{Event, Gpu};
use crate::plan::{Stage, StageWork};

/// Commands past this many still count in their rows' times, but get no span: nobody could read such a timeline.
const MAX_SPANS: usize = 100_000;

/// A command that has been enqueued.
pub struct Command {
    pub kind: RowKind,
    pub stage: usize,
    pub event: Event,
    pub enqueued_ms: f64,
    pub pixels: usize,
    /// Read and written.
    pub bytes: usize,
    /// Of a kernel, in `float4` copies of one pixel.
    pub work: f64,
}

pub struct Recorder<'a> {
    stages: &'a [Stage],
    timings: &'a mut Timings,
    /// Where in the timings each kind of row of each stage is.
    rows: HashMap<(RowKind, usize), usize>,
    in_flight: Vec<Command>,
    spans: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(stages: &'a [Stage], timings: &'a mut Timings) -> Self {
        Self { stages, timings, rows: HashMap::new(), in_flight: Vec::new(), spans: 0 }
    }

    pub fn now_ms(&self) -> f64 {
        self.timings.elapsed_ms()
    }

    pub fn add(&mut self, command: Command) {
        self.in_flight.push(command);
    }

    /// Notes a compile that has just ended.
    pub fn add_compile(&mut self, stage: usize, start_ms: f64) {
        let ms = self.now_ms() - start_ms;
        let row = self.row(RowKind::Compile, stage);
        row.ms += ms;
        row.spans.push([start_ms, ms]);
    }

    /// Waits for every command, and fails if any did. `pace` learns from the kernels' times.
    pub fn wait(&mut self, gpu: &Gpu, pace: &mut Pace) -> Result<(), Error> {
        let mut first = None;
        let mut work = 0.0;
        let mut kernel_ms = 0.0;
        for command in std::mem::take(&mut self.in_flight) {
            let [queued, start, end] = gpu.times(&command.event)?;
            // The queue was idle before the first command, which ties the device's clock to ours.
            let (first_start, first_enqueued_ms) = *first.get_or_insert((start, command.enqueued_ms));
            let ms = ms_between(start, end);
            self.spans += 1;
            let has_span = self.spans <= MAX_SPANS;
            let row = self.row(command.kind, command.stage);
            row.ms += ms;
            row.queued_ms += ms_between(queued, start);
            row.pixels += command.pixels;
            row.bytes += command.bytes;
            if has_span {
                row.spans.push([first_enqueued_ms + ms_between(first_start, start), ms]);
            }
            if command.kind == RowKind::Kernel {
                work += command.work;
                kernel_ms += ms;
            }
        }
        pace.learn(work, kernel_ms);
        Ok(())
    }

    /// The stage's row of this kind, which is made if it is the first.
    pub fn row(&mut self, kind: RowKind, stage: usize) -> &mut Row {
        let rows = &mut self.timings.rows;
        let index = *self.rows.entry((kind, stage)).or_insert_with(|| {
            let new = empty_row(kind, stage, &self.stages[stage]);
            // An earlier attempt at the same render may have begun it.
            let begun = rows.iter().position(|row| row.stage == stage && row.kind == kind && row.name == new.name);
            begun.unwrap_or_else(|| {
                rows.push(new);
                rows.len() - 1
            })
        });
        &mut rows[index]
    }

    /// Gives each kernel that did not have to run a row that says so, and puts the rows in the stack's order.
    pub fn finish(self) {
        let ran: HashSet<usize> = self.timings.of(RowKind::Kernel).map(|row| row.stage).collect();
        for (index, stage) in self.stages.iter().enumerate() {
            if matches!(stage.task, StageWork::Run(_)) && !ran.contains(&index) {
                self.timings.rows.push(empty_row(RowKind::Cached, index, stage));
            }
        }
        let place_in_stage = |kind| match kind {
            RowKind::Compile => 0,
            RowKind::Upload | RowKind::Copy => 1,
            RowKind::Kernel | RowKind::Cached => 2,
            RowKind::Readback => 3,
        };
        self.timings.rows.sort_by_key(|row| (row.stage, place_in_stage(row.kind)));
    }
}

fn empty_row(kind: RowKind, index: usize, stage: &Stage) -> Row {
    Row {
        kind,
        name: if kind == RowKind::Readback { "read back".to_owned() } else { stage.name.clone() },
        steps: stage.steps.clone(),
        stage: index,
        ms: 0.0,
        bytes: 0,
        pixels: 0,
        spans: Vec::new(),
        queued_ms: 0.0,
        pass: Some(stage.pass),
        launch: None,
    }
}

/// Between two readings of the device's clock, which are in nanoseconds.
pub fn ms_between(start: u64, end: u64) -> f64 {
    end.saturating_sub(start) as f64 / 1e6
}
