//! The timeline of a batch: how many photos were in each phase of the work, and which phase was the limit.

use egui::{Rect, RichText, Sense, Ui, pos2, vec2};

use crate::document::export::timeline::{self, Phase, Stretch, Timeline};
use crate::ui::widgets::theme;

const TRACK_HEIGHT: f32 = 14.0;
const COLUMN_WIDTH: f32 = 2.0;

pub fn show(ui: &mut Ui, timeline: &Timeline) {
    let stretches = timeline.stretches();
    let Some(last) = stretches.last() else { return };
    let seconds = last.seconds.end;
    let written = stretches.iter().filter(|stretch| stretch.phase == Phase::Encoding).count();
    let limit = timeline::limit(&stretches);
    theme::card().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.colored_label(theme::BRIGHT, format!("Batch: {written} written in {seconds:.1} s"));
        for phase in Phase::ALL {
            let count = stretches.iter().filter(|stretch| stretch.phase == phase).count().max(1);
            let each = timeline::seconds_in(&stretches, phase) / count as f64;
            theme::from_right(ui, |ui| {
                ui.label(RichText::new(format!("{:.0} ms a photo", 1e3 * each)).monospace().weak());
                theme::from_left(ui, |ui| ui.label(phase.name()));
            });
            track(ui, &stretches, phase, seconds, limit == Some(phase));
        }
        if let Some(limit) = limit {
            ui.add_space(4.0);
            ui.label(limit.advice());
        }
    });
}

/// Time runs from left to right, and the height is how many photos were in the phase.
fn track(ui: &mut Ui, stretches: &[Stretch], phase: Phase, seconds: f64, is_limit: bool) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), TRACK_HEIGHT), Sense::hover());
    let mut photos = vec![0.0; (rect.width() / COLUMN_WIDTH).max(1.0) as usize];
    let columns_a_second = photos.len() as f64 / seconds;
    for stretch in stretches.iter().filter(|stretch| stretch.phase == phase) {
        let [start, end] = [stretch.seconds.start, stretch.seconds.end].map(|at| at * columns_a_second);
        for (column, count) in photos.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
            *count += end.min(column as f64 + 1.0) - start.max(column as f64);
        }
    }
    let most = photos.iter().copied().fold(1.0, f64::max);
    response.on_hover_text(format!("From the batch's start to its end. Full height is {most:.0} at once."));
    ui.painter().rect_filled(rect, 1, theme::WELL);
    for (column, count) in photos.iter().enumerate() {
        let left = rect.left() + column as f32 * COLUMN_WIDTH;
        let top = rect.bottom() - TRACK_HEIGHT * (count / most) as f32;
        let bar = Rect::from_min_max(pos2(left, top), pos2(left + COLUMN_WIDTH, rect.bottom()));
        ui.painter().rect_filled(bar, 0, if is_limit { theme::ACCENT } else { theme::DIM });
    }
}
