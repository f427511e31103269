//! What a frame cost. Transfers, compiles and cache hits are rows too, so that it adds up to what the user felt.

use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::plan::PassId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowKind {
    Kernel,
    Cached,
    Upload,
    /// Overlap taken from pieces in the cache.
    Copy,
    Readback,
    Compile,
}

/// All of one stage's commands of one kind, over every tile.
#[derive(Clone, Debug)]
pub struct Row {
    pub kind: RowKind,
    pub name: String,
    /// Several in a fused kernel, and none in one that belongs to no step.
    pub steps: Vec<usize>,
    pub stage: usize,
    pub ms: f64,
    /// Read and written, counting each pixel once.
    pub bytes: usize,
    pub pixels: usize,
    /// Start and duration of each command, in milliseconds from the frame's start.
    pub spans: Vec<[f64; 2]>,
    /// How long its commands waited in the queue before they ran.
    pub queued_ms: f64,
    /// The pass whose result it is about.
    pub pass: Option<PassId>,
    pub launch: Option<Launch>,
}

/// A kernel's largest launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Work items, in all and in one work-group.
    pub global: [usize; 2],
    pub group: [usize; 2],
    pub local_bytes: usize,
}

impl Row {
    /// Its first step, counted from 1, or 0 if it belongs to none.
    pub fn step(&self) -> usize {
        self.steps.first().copied().unwrap_or(0)
    }

    /// Whether it is about a kernel, be it one that ran or one whose result was cached.
    pub fn is_kernel(&self) -> bool {
        matches!(self.kind, RowKind::Kernel | RowKind::Cached)
    }

    pub fn gigabytes_per_second(&self) -> Option<f64> {
        (self.bytes > 0 && self.ms > 0.0).then(|| self.bytes as f64 / self.ms / 1e6)
    }
}

#[derive(Clone, Debug)]
pub struct Timings {
    pub started: Instant,
    pub wall_ms: f64,
    /// 0 for an exact frame.
    pub level: u32,
    /// The device's clock is wrong, so the rows' times are shares of what the host saw pass.
    pub is_host_timed: bool,
    pub rows: Vec<Row>,
    pub peak_bytes: usize,
    pub allocated_bytes: usize,
    pub budget_bytes: usize,
}

impl Default for Timings {
    fn default() -> Self {
        let started = Instant::now();
        Self {
            started,
            wall_ms: 0.0,
            level: 0,
            is_host_timed: false,
            rows: Vec::new(),
            peak_bytes: 0,
            allocated_bytes: 0,
            budget_bytes: 0,
        }
    }
}

impl Timings {
    pub fn elapsed_ms(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1e3
    }

    pub fn of(&self, kind: RowKind) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.kind == kind)
    }

    pub fn ms(&self, kind: RowKind) -> f64 {
        self.of(kind).fold(0.0, |sum, row| sum + row.ms)
    }

    pub fn to_json(&self) -> Json {
        let kernel = |row: &Row| {
            let mut json = json!({
                "step": row.step(),
                "name": row.name,
                "ms": row.ms,
                "steps": row.steps,
                "queued_ms": row.queued_ms,
            });
            if let Some(Launch { global, group, local_bytes }) = row.launch {
                json["global_size"] = json!(global);
                json["group_size"] = json!(group);
                json["local_bytes"] = json!(local_bytes);
            }
            json
        };
        json!({
            "wall_ms": self.wall_ms,
            "exact": self.level == 0,
            "level": self.level,
            "clock": if self.is_host_timed { "host" } else { "device" },
            "uploaded_bytes": self.of(RowKind::Upload).map(|row| row.bytes).sum::<usize>(),
            "peak_device_bytes": self.peak_bytes,
            "kernels": self.of(RowKind::Kernel).map(kernel).collect::<Vec<_>>(),
        })
    }
}

/// The value that `share` of them do not exceed. There must be at least one.
pub fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}

/// Frames in the Trace Event format, which Perfetto and Chrome open.
pub fn trace<'a>(device: &str, frames: impl IntoIterator<Item = &'a Timings>) -> Json {
    const FRAMES: u32 = 1;
    const DEVICE: u32 = 2;
    const COMPILER: u32 = 3;
    let track = |(tid, name)| json!({"ph": "M", "pid": 1, "tid": tid, "name": "thread_name", "args": {"name": name}});
    let mut events = Vec::from([(FRAMES, "Frames"), (DEVICE, device), (COMPILER, "Compiler")].map(track));
    let mut origin = None;
    for frame in frames {
        let base = (frame.started - *origin.get_or_insert(frame.started)).as_secs_f64() * 1e3;
        let mut slice = |tid: u32, name: &str, [start, ms]: [f64; 2], args: Json| {
            // The format counts in microseconds.
            let ts = (base + start) * 1e3;
            let dur = ms * 1e3;
            events.push(json!({"ph": "X", "pid": 1, "tid": tid, "name": name, "ts": ts, "dur": dur, "args": args}));
        };
        let name = if frame.level == 0 { "exact" } else { "draft" };
        slice(FRAMES, name, [0.0, frame.wall_ms], json!({"level": frame.level}));
        for row in &frame.rows {
            let tid = if row.kind == RowKind::Compile { COMPILER } else { DEVICE };
            for &span in &row.spans {
                slice(tid, &row.name, span, json!({"kind": format!("{:?}", row.kind), "steps": row.steps}));
            }
        }
    }
    json!({"displayTimeUnit": "ms", "traceEvents": events})
}
