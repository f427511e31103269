//! What the kernels of the last merge took.

use egui::{RichText, Ui};

use crate::pipeline::{RowKind, Timings};
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::text::milliseconds;
use crate::ui::widgets::theme;

const MOST_ROWS: usize = 8;

/// Returns whether it stays.
pub fn show(ui: &mut Ui, timings: &Timings) -> bool {
    // Each kernel ran for each photo, and many for each level of a pyramid too.
    let mut totals: Vec<(&str, f64)> = Vec::new();
    for row in timings.rows.iter().filter(|row| row.kind != RowKind::Cached) {
        let name = if row.kind == RowKind::Compile { "compiling" } else { &row.name };
        match totals.iter_mut().find(|(other, _)| *other == name) {
            Some((_, ms)) => *ms += row.ms,
            None => totals.push((name, row.ms)),
        }
    }
    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    let card = theme::card().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let is_closed = theme::from_right(ui, |ui| {
            let is_closed = icon::button(ui, Icon::Close, "Close the merge's costs").clicked();
            theme::from_left(ui, |ui| {
                ui.colored_label(theme::BRIGHT, format!("Merge: {} ms", milliseconds(timings.wall_ms)))
            });
            is_closed
        });
        for (name, ms) in totals.into_iter().take(MOST_ROWS) {
            theme::from_right(ui, |ui| {
                ui.label(RichText::new(format!("{} ms", milliseconds(ms))).monospace().weak());
                theme::from_left(ui, |ui| ui.add(egui::Label::new(name).truncate()));
            });
        }
        is_closed
    });
    !card.inner
}
