//! Turns the events of a render's commands into its timings.

use std::collections::{HashMap, HashSet};

use super::pace::{KernelUse, Pace};
use super::schedule::copy_work;
use super::{Error, Row, RowKind, Timings};
use crate::gpu::{Event, Gpu};
use crate::plan::{Stage, StageWork};

/// Commands past this many still count in their rows' times, but get no span: nobody could read such a timeline.
const MAX_SPANS: usize = 100_000;
/// No command is as quick as ten nanoseconds.
const STANDSTILL_MS: f64 = 1e-5;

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

/// When one of a series of commands ran, counted from the start of the first.
struct Time {
    start_ms: f64,
    ms: f64,
    queued_ms: f64,
}

pub struct Recorder<'a> {
    stages: &'a [Stage],
    timings: &'a mut Timings,
    /// Where in the timings each kind of row of each stage is.
    rows: HashMap<(RowKind, usize), usize>,
    in_flight: Vec<(Command, Option<KernelUse>)>,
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
        self.in_flight.push((command, None));
    }

    pub fn add_kernel(&mut self, command: Command, kernel: KernelUse) {
        self.in_flight.push((command, Some(kernel)));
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
        let (commands, kernels): (Vec<Command>, Vec<_>) = std::mem::take(&mut self.in_flight).into_iter().unzip();
        let Some(first) = commands.first() else { return Ok(()) };
        let waiting_since = self.now_ms();
        let stamps = commands.iter().map(|command| gpu.times(&command.event)).collect::<Result<Vec<_>, _>>()?;
        let now = self.now_ms();
        let by_device = device_times(&stamps);
        let device_ms = by_device.iter().map(|time| time.ms).sum();
        pace.clock.compare(device_ms, now - first.enqueued_ms, now - waiting_since);
        let by_host = host_times(&commands, &by_device, now - first.enqueued_ms);

        let shown = if pace.clock.is_wrong() { &by_host } else { &by_device };
        for (command, time) in commands.iter().zip(shown) {
            self.spans += 1;
            let has_span = self.spans <= MAX_SPANS;
            let row = self.row(command.kind, command.stage);
            row.ms += time.ms;
            row.queued_ms += time.queued_ms;
            row.pixels += command.pixels;
            row.bytes += command.bytes;
            if has_span {
                // The queue was idle before the first command, which ties the device's clock to ours.
                row.spans.push([first.enqueued_ms + time.start_ms, time.ms]);
            }
        }

        let deciding = if pace.clock.is_trusted() { &by_device } else { &by_host };
        let mut work = 0.0;
        let mut kernel_ms = 0.0;
        for ((command, kernel), time) in commands.iter().zip(kernels).zip(deciding) {
            if let Some(kernel) = kernel {
                pace.learn_kernel(kernel, command.work, time.ms);
                work += command.work;
                kernel_ms += time.ms;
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

/// From the readings of the device's clock when each command was queued, started and ended.
fn device_times(stamps: &[[u64; 3]]) -> Vec<Time> {
    let time = |&[queued, start, end]: &[u64; 3]| Time {
        start_ms: ms_between(stamps[0][1], start),
        ms: ms_between(start, end),
        queued_ms: ms_between(queued, start),
    };
    stamps.iter().map(time).collect()
}

/// Shares out the time that the host saw pass. Waiting for each command alone would slow every frame, and a clock that
/// runs at the wrong rate still has their proportions right. One that stands still does not, so their sizes serve.
fn host_times(commands: &[Command], by_device: &[Time], host_ms: f64) -> Vec<Time> {
    let weights: Vec<f64> = if by_device.iter().any(|time| time.ms > STANDSTILL_MS) {
        by_device.iter().map(|time| time.ms).collect()
    } else {
        commands.iter().map(|command| command.work.max(copy_work(command.bytes / 2))).collect()
    };
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut times = Vec::new();
    let mut start_ms = 0.0;
    for (command, weight) in commands.iter().zip(weights) {
        let ms = host_ms * weight / total;
        let queued_ms = (commands[0].enqueued_ms + start_ms - command.enqueued_ms).max(0.0);
        times.push(Time { start_ms, ms, queued_ms });
        start_ms += ms;
    }
    times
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
