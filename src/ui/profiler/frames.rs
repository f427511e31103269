//! The timings of the recent frames, and what each kernel took when it last ran.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use crate::pipeline::{Row, RowKind, Timings};
use crate::recipe::{Recipe, StepId};

pub const MOST_FRAMES: usize = 100;

/// Tells a kernel from the others. Unlike its step's number, it survives adding and moving steps.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KernelId {
    step: Option<StepId>,
    name: String,
}

pub struct RecordedFrame {
    pub timings: Timings,
    /// From the input to the window's next paint. A refinement answers no input.
    pub latency: Option<Duration>,
}

#[derive(Default)]
pub struct FrameLog {
    /// The oldest first.
    pub frames: VecDeque<RecordedFrame>,
    /// The last frame's, which names its rows. The edit may be ahead of it, or a preset may be on trial.
    recipe: Recipe,
    /// How long the window took to hand the last picture to the screen, with the panels around it.
    pub paint_ms: Option<f64>,
    awaits_paint: bool,
    /// By draft level and kernel.
    last_runs: HashMap<(u32, KernelId), Row>,
}

impl FrameLog {
    /// `seconds` is what the window's thread took for its last frame.
    pub fn note_paint(&mut self, seconds: Option<f32>) {
        let Some(ms) = seconds.map(|seconds| 1e3 * f64::from(seconds)) else { return };
        log::debug!("painted {} picture in {ms:.2} ms", if self.awaits_paint { "a new" } else { "the same" });
        if std::mem::take(&mut self.awaits_paint) {
            self.paint_ms = Some(ms);
        }
    }

    pub fn record(&mut self, mut timings: Timings, recipe: Recipe, latency: Option<Duration>) {
        timings.rows = merged(timings.rows);
        self.awaits_paint = true;
        self.recipe = recipe;
        for row in timings.of(RowKind::Kernel) {
            self.last_runs.insert((timings.level, self.kernel_id(row)), row.clone());
        }
        if self.frames.len() == MOST_FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(RecordedFrame { timings, latency });
    }

    pub fn kernel_id(&self, row: &Row) -> KernelId {
        // Steps count from 1, and 0 is for the passes that belong to none.
        let step = row.step().checked_sub(1).and_then(|index| self.recipe.steps.get(index));
        KernelId { step: step.map(|step| step.id), name: row.name.clone() }
    }

    /// The number and the title of a step of the last frame.
    pub fn step_heading(&self, number: usize) -> String {
        format!("{number}  {}", self.step_title(number))
    }

    pub fn step_title(&self, number: usize) -> &str {
        self.recipe.steps.get(number - 1).map_or("", |step| step.title())
    }

    /// The row itself, or for a cached kernel the one from when it last ran.
    pub fn last_run<'a>(&'a self, row: &'a Row, level: u32) -> Option<&'a Row> {
        if row.kind == RowKind::Cached { self.last_runs.get(&(level, self.kernel_id(row))) } else { Some(row) }
    }
}

/// A step that runs one pass at many sizes gets one row for it.
fn merged(rows: Vec<Row>) -> Vec<Row> {
    let mut merged: Vec<Row> = Vec::new();
    for row in rows {
        let is_same = |other: &&mut Row| other.kind == row.kind && other.steps == row.steps && other.name == row.name;
        match merged.iter_mut().find(is_same).filter(|_| row.step() > 0) {
            Some(first) => {
                first.ms += row.ms;
                first.queued_ms += row.queued_ms;
                first.bytes += row.bytes;
                first.pixels += row.pixels;
                first.spans.extend(row.spans);
            }
            None => merged.push(row),
        }
    }
    merged
}
