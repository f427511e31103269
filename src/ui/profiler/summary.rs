//! The plot of the recent frames, and the last frame's totals.

use egui::{Rect, RichText, Sense, TextStyle, Ui, pos2, vec2};

use super::frames::{FrameLog, MOST_FRAMES, RecordedFrame};
use crate::pipeline::{RowKind, Timings};
use crate::ui::widgets::text::milliseconds;
use crate::ui::widgets::theme;

const PLOT_HEIGHT: f32 = 52.0;
const FRAME_AT_60_HZ_MS: f64 = 1000.0 / 60.0;

pub fn plot(ui: &mut Ui, log: &FrameLog) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
    response.on_hover_text("Recent frames. Grey ones were drafts. The line is one frame at 60 Hz.");
    // One slow frame must not flatten the rest.
    let mut sorted: Vec<f64> = log.frames.iter().map(|frame| frame.timings.wall_ms).collect();
    sorted.sort_by(f64::total_cmp);
    let top = (1.3 * sorted[sorted.len() * 9 / 10]).max(1.2 * FRAME_AT_60_HZ_MS);
    let painter = ui.painter_at(rect);
    let width = rect.width() / MOST_FRAMES as f32;
    let y = |ms: f64| rect.bottom() - (rect.height() * (ms / top) as f32).max(1.0);
    painter.rect_filled(rect, theme::RADIUS, theme::WELL);
    painter.hline(rect.x_range(), y(FRAME_AT_60_HZ_MS), (1.0, theme::LINE));
    for (age, RecordedFrame { timings, .. }) in log.frames.iter().rev().enumerate() {
        let right = rect.right() - age as f32 * width;
        let bar = Rect::from_min_max(pos2(right - 0.7 * width, y(timings.wall_ms)), pos2(right, rect.bottom()));
        painter.rect_filled(bar, 0, if timings.level == 0 { theme::ACCENT } else { theme::DIM });
    }
    let font = TextStyle::Small.resolve(ui.style());
    let label = painter.layout_no_wrap(format!("{top:.0} ms"), font, theme::DIM);
    painter.rect_filled(Rect::from_min_size(rect.min, label.size() + vec2(8.0, 4.0)), theme::RADIUS, theme::WELL);
    painter.galley(rect.min + vec2(4.0, 2.0), label, theme::DIM);
}

pub fn totals(ui: &mut Ui, log: &FrameLog, timings: &Timings) {
    let time = |ms: f64| format!("{} ms", milliseconds(ms));
    let total = match timings.level {
        0 => "Total, exact".to_owned(),
        level => format!("Total, draft at 1/{}", 1 << level),
    };
    let transfers = [RowKind::Upload, RowKind::Copy, RowKind::Readback].map(|kind| timings.ms(kind)).iter().sum();
    let memory = format!("{} of {}", bytes(timings.allocated_bytes), bytes(timings.budget_bytes));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        line(ui, &total, time(timings.wall_ms), theme::BRIGHT);
        line(ui, "Kernels", time(timings.ms(RowKind::Kernel)), theme::DIM);
        line(ui, "Transfers", time(transfers), theme::DIM);
        if let Some(latency) = log.frames.iter().rev().find_map(|frame| frame.latency) {
            line(ui, "Input to paint", time(latency.as_secs_f64() * 1e3), theme::DIM);
        }
        if let Some(ms) = log.paint_ms {
            line(ui, "Painting the window", time(ms), theme::DIM);
        }
        line(ui, "Device memory", memory, theme::DIM);
    });
    if timings.is_host_timed {
        ui.colored_label(theme::ACCENT, "Timed by the host: this driver's clock is wrong.").on_hover_text(
            "The total is exact. Each row has its share of it, which includes the driver's own overhead.",
        );
    }
}

/// What the colours of the bars mean.
pub fn legend(ui: &mut Ui) {
    let entries = [
        (theme::ACCENT, "ran", "A kernel, which is a small program on the device, computed this for the last frame."),
        (theme::RAIL, "cached", "Kept from before, at no cost. In brackets is what it took then."),
        (theme::TRANSFER, "transfer", "Pixels on their way to or from the device."),
    ];
    ui.horizontal(|ui| {
        for (color, name, help) in entries {
            let (swatch, _) = ui.allocate_exact_size(vec2(12.0, 4.0), Sense::hover());
            ui.painter().rect_filled(swatch, 1, color);
            ui.label(RichText::new(name).small().weak()).on_hover_text(help);
            ui.add_space(4.0);
        }
    });
}

fn line(ui: &mut Ui, name: &str, figure: String, color: egui::Color32) {
    theme::from_right(ui, |ui| {
        ui.label(RichText::new(figure).monospace().color(color));
        theme::from_left(ui, |ui| ui.colored_label(color, name));
    });
}

fn bytes(count: usize) -> String {
    if count < 1 << 30 {
        format!("{} MiB", count.div_ceil(1 << 20))
    } else {
        format!("{:.1} GiB", count as f64 / f64::from(1 << 30))
    }
}
