//! Why one kernel costs what it does.

use egui::{RichText, Ui};

use super::bandwidth::Bandwidth;
use super::frames::FrameLog;
use crate::pipeline::{Launch, Row, RowKind, percentile};
use crate::ui::widgets::text::milliseconds;
use crate::ui::widgets::theme;

pub fn show(ui: &mut Ui, log: &FrameLog, bandwidth: &Bandwidth, row: &Row, level: u32) {
    let Some(run) = log.last_run(row, level) else {
        fact(ui, "It has not run at this size yet", String::new());
        return;
    };
    if let Some(Launch { global, group, local_bytes }) = run.launch {
        fact(ui, "Global size", format!("{} × {}", global[0], global[1]));
        fact(ui, "Work-group", format!("{} × {}", group[0], group[1]));
        fact(ui, "Local memory", format!("{local_bytes} B"));
    }
    fact(ui, "Launches", run.spans.len().to_string());
    fact(ui, "Queued", format!("{} ms", milliseconds(run.queued_ms)));
    fact(ui, "Running", format!("{} ms", milliseconds(run.ms)));
    let share = match (bandwidth.gigabytes_per_second, run.gigabytes_per_second()) {
        (Some(copy), Some(speed)) => format!("{:.0}% of {copy:.0} GB/s", 100.0 * speed / copy),
        _ if bandwidth.is_pending() => "measuring…".to_owned(),
        _ => "unknown".to_owned(),
    };
    fact(ui, "Of a copy's bandwidth", share);

    let times = recent_times(log, run, level);
    if !times.is_empty() {
        let spread = [0.0, 0.5, 0.95].map(|share| milliseconds(percentile(times.iter().copied(), share)));
        fact(ui, "Min, median, p95", spread.join("  "));
        fact(ui, "Recent runs", times.len().to_string());
    }
}

/// Of this kernel at this size. Runs of another size say nothing about it.
fn recent_times(log: &FrameLog, run: &Row, level: u32) -> Vec<f64> {
    let frames = log.frames.iter().filter(|frame| frame.timings.level == level);
    let runs = frames.flat_map(|frame| frame.timings.of(RowKind::Kernel));
    let is_alike = |other: &&Row| other.step() == run.step() && other.name == run.name && other.pixels == run.pixels;
    runs.filter(is_alike).map(|other| other.ms).collect()
}

fn fact(ui: &mut Ui, name: &str, figure: String) {
    theme::from_right(ui, |ui| {
        ui.label(RichText::new(figure).monospace());
        theme::from_left(ui, |ui| ui.weak(name));
    });
}
