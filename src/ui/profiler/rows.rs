//! The list of kernels, and its comparison with a pinned run.

use std::collections::HashMap;

use egui::{Color32, Label, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::{Identity, Profiler, milliseconds};
use crate::pipeline::{Row, RowKind, Timings};
use crate::ui::theme;

/// The widths of the columns of figures.
const TIME: f32 = 62.0;
const SPEED: f32 = 46.0;
const STATE: f32 = 52.0;

/// What each kernel cost in one run.
pub struct Pinned {
    level: u32,
    costs: HashMap<Identity, f64>,
}

fn change(now: f64, then: f64) -> String {
    // As a whole number, which has no "-0".
    format!("{:+}%", (100.0 * (now / then.max(1e-6) - 1.0)).round() as i64)
}

impl Profiler {
    /// The row itself, or for a cached kernel the one from when it last ran.
    pub(super) fn as_run<'a>(&'a self, row: &'a Row, level: u32) -> Option<&'a Row> {
        if row.kind == RowKind::Cached { self.last.get(&(level, self.identity(row))) } else { Some(row) }
    }

    /// A cached kernel counts as what it last took, so that two runs compare as whole stacks.
    fn costs(&self, timings: &Timings) -> Pinned {
        let mut costs = HashMap::new();
        for row in timings.rows.iter().filter(|row| row.is_kernel() && row.pass.is_some()) {
            self.as_run(row, timings.level).inspect(|run| *costs.entry(self.identity(row)).or_default() += run.ms);
        }
        Pinned { level: timings.level, costs }
    }

    pub(super) fn pin_bar(&mut self, ui: &mut Ui, timings: &Timings) {
        let now = self.costs(timings);
        let total = |run: &Pinned| run.costs.values().fold(0.0, |sum, ms| sum + ms);
        // The passes after the one on show do not run, so there is no whole stack to compare.
        let text = format!(
            "{} {} ms",
            if self.pass.is_some() { "Up to this output" } else { "Whole stack" },
            milliseconds(total(&now))
        );
        let comparison =
            self.pinned.as_ref().filter(|_| self.pass.is_none()).map(|pinned| match pinned.level == now.level {
                true => format!(
                    "{} against the pinned {} ms",
                    change(total(&now), total(pinned)),
                    milliseconds(total(pinned))
                ),
                false => "Pinned at another draft level".to_owned(),
            });
        theme::from_right(ui, |ui| {
            let pin = ui.add(
                egui::Button::new(if self.pinned.is_some() { "Unpin" } else { "Pin" }).selected(self.pinned.is_some()),
            );
            if pin.on_hover_text("Keep these costs, to see what an edit changes").clicked() {
                self.pinned = self.pinned.is_none().then_some(now);
            }
            theme::from_left(ui, |ui| {
                ui.add(Label::new(text).truncate())
                    .on_hover_text("All kernels, with cached ones at what they last took")
            });
        });
        comparison.into_iter().for_each(|text| _ = ui.colored_label(theme::ACCENT, text));
        figures(
            ui,
            RichText::new("Kernel").small().weak(),
            ["ms", "GB/s", if self.pinned.is_some() { "change" } else { "" }],
            theme::DIM,
        );
    }

    pub(super) fn rows(&mut self, ui: &mut Ui, timings: &Timings) {
        let longest =
            timings.rows.iter().filter(|row| row.kind != RowKind::Compile).map(|row| row.ms).fold(1e-9, f64::max);
        let titles: Vec<String> = self.recipe.steps.iter().map(|step| step.title().to_owned()).collect();
        let title = |&step: &usize| format!("{step}  {}", titles.get(step - 1).map_or("", String::as_str));
        let (last_step, now) = (timings.rows.iter().rposition(|row| row.step() > 0).unwrap_or(0), self.costs(timings));
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut heading = String::new();
        for (index, row) in timings.rows.iter().enumerate().filter(|(_, row)| row.kind != RowKind::Copy) {
            // Masks share their places, which are listed with the first step that needs them.
            let next = timings.rows[index..].iter().find(|later| later.step() > 0).filter(|_| row.name == "places");
            let group = match next.unwrap_or(row).steps.as_slice() {
                [] if ["places", "show mask"].contains(&row.name.as_str()) => "Masks".to_owned(),
                [] if index < last_step || row.kind == RowKind::Upload => "Source".to_owned(),
                [] => "View".to_owned(),
                [step] => title(step),
                steps => format!("Fused: {}", steps.iter().map(title).collect::<Vec<_>>().join(",  ")),
            };
            if group != heading {
                ui.add_space(if index == 0 { 0.0 } else { theme::GAP });
                let title = RichText::new(&group).color(theme::BRIGHT);
                match self.step_total(timings, row) {
                    Some(ms) => figures(ui, title, [&milliseconds(ms), "", "in all"], theme::BRIGHT),
                    None => _ = ui.add(Label::new(title).wrap()),
                }
                heading = group;
            }
            let key = self.identity(row);
            let pinned = self
                .pinned
                .as_ref()
                .filter(|pinned| row.is_kernel() && pinned.level == now.level)
                .zip(now.costs.get(&key));
            let against =
                pinned.map(|(pinned, &now)| pinned.costs.get(&key).map_or("new".to_owned(), |&then| change(now, then)));
            let area = self.row(ui, row, timings.level, longest, against);
            if row.is_kernel() {
                let response = ui.interact(area, ui.make_persistent_id(index), Sense::click()).on_hover_text(&row.name);
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Details of {}", row.name)));
                let own = Some(key);
                if response.clicked() {
                    self.expanded = own.clone().filter(|_| self.expanded != own);
                }
                if self.expanded == own {
                    ui.push_id(index, |ui| self.detail(ui, row, timings.level, index <= last_step));
                }
            }
        }
        // Tiles copy a little at every stage, which would bury the kernels.
        if let Some(first) = timings.of(RowKind::Copy).next() {
            let (ms, bytes) = (timings.ms(RowKind::Copy), timings.of(RowKind::Copy).map(|row| row.bytes).sum());
            self.row(
                ui,
                &Row { name: "copy from cache".to_owned(), ms, bytes, ..first.clone() },
                timings.level,
                longest,
                None,
            );
        }
    }

    /// What the row's step costs, if that takes several kernels and none is shared with another step.
    fn step_total(&self, timings: &Timings, row: &Row) -> Option<f64> {
        let [step] = row.steps[..] else { return None };
        let is_own = |row: &&Row| row.is_kernel() && row.steps.contains(&step);
        let cost = |row: &Row| self.as_run(row, timings.level).filter(|_| row.steps.len() == 1).map(|run| run.ms);
        let costs: Vec<f64> = timings.rows.iter().filter(is_own).map(cost).collect::<Option<_>>()?;
        (costs.len() > 1).then(|| costs.iter().sum())
    }

    /// Returns its place.
    fn row(&self, ui: &mut Ui, row: &Row, level: u32, longest: f64, against: Option<String>) -> egui::Rect {
        let (state, bar) = match row.kind {
            RowKind::Kernel => ("ran", theme::ACCENT),
            RowKind::Cached => ("cached", theme::RAIL),
            RowKind::Upload | RowKind::Readback | RowKind::Copy => ("transfer", theme::TRANSFER),
            RowKind::Compile => ("compile", theme::RAIL),
        };
        let (cached, top) = (row.kind == RowKind::Cached, ui.cursor().top());
        let time = self
            .as_run(row, level)
            .map(|run| milliseconds(run.ms))
            .map(|ms| if cached { format!("({ms})") } else { ms });
        let speed = row.gigabytes_per_second().map(|speed| format!("{speed:.*}", usize::from(speed < 100.0)));
        let color = if cached { theme::DIM } else { theme::TEXT };
        let columns = [
            time.as_deref().unwrap_or_default(),
            speed.as_deref().unwrap_or_default(),
            against.as_deref().unwrap_or(state),
        ];
        figures(ui, RichText::new(&row.name).color(color), columns, color);
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0), Sense::hover());
        ui.painter().rect_filled(rect, 1, theme::WELL);
        ui.painter().rect_filled(rect.split_left_right_at_fraction((row.ms / longest).min(1.0) as f32).0, 1, bar);
        rect.with_min_y(top)
    }
}

/// A name, and its time, speed and state in columns.
fn figures(ui: &mut Ui, name: RichText, [time, speed, state]: [&str; 3], color: Color32) {
    theme::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let state = RichText::new(state).small().color(theme::DIM);
        let [time, speed] = [time, speed].map(|text| RichText::new(text).monospace().color(color));
        for (text, width) in [(state, STATE), (speed, SPEED), (time, TIME)] {
            let used = ui.label(text).rect.width();
            ui.add_space((width - used).max(0.0));
        }
        theme::from_left(ui, |ui| ui.add(Label::new(name).truncate()));
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_costs_summed_in_another_order_are_no_change() {
        let (forward, backward) = (0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1);
        let changes =
            [(backward, forward), (forward, backward), (1.0, 2.0)].map(|(now, then)| super::change(now, then));
        assert_eq!(changes, ["+0%", "+0%", "-50%"]);
    }
}
