//! The list of kernels, and its comparison with a pinned run.

use std::collections::HashMap;

use egui::{Button, Color32, Label, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::bandwidth::Bandwidth;
use super::detail;
use super::frames::{FrameLog, KernelId};
use super::shown_pass::ShownPass;
use super::words::plain_name;
use crate::pipeline::{Row, RowKind, Timings};
use crate::ui::widgets::text::milliseconds;
use crate::ui::widgets::theme;

/// The widths of the columns of figures.
const TIME: f32 = 62.0;
const SPEED: f32 = 46.0;
const STATE: f32 = 52.0;

/// What each kernel cost in one frame.
struct Costs {
    level: u32,
    ms: HashMap<KernelId, f64>,
}

impl Costs {
    fn total(&self) -> f64 {
        // An empty `sum` is -0.
        self.ms.values().fold(0.0, |sum, ms| sum + ms)
    }
}

fn change(now: f64, then: f64) -> String {
    // As a whole number, which has no "-0".
    format!("{:+}%", (100.0 * (now / then.max(1e-6) - 1.0)).round() as i64)
}

#[derive(Clone, Copy)]
pub struct KernelListView<'a> {
    pub log: &'a FrameLog,
    /// The last frame's.
    pub timings: &'a Timings,
    pub bandwidth: &'a Bandwidth,
}

#[derive(Default)]
pub struct KernelList {
    /// The kernel whose details show.
    expanded: Option<KernelId>,
    pinned: Option<Costs>,
}

impl KernelList {
    pub fn unpin(&mut self) {
        self.pinned = None;
    }

    pub fn shows_details(&self) -> bool {
        self.expanded.is_some()
    }

    /// While the canvas `shows_pass`, the passes after that one do not run, so there is no whole stack to compare.
    pub fn header(&mut self, ui: &mut Ui, view: KernelListView<'_>, shows_pass: bool) {
        let now = view.costs();
        let total = format!(
            "{} {} ms",
            if shows_pass { "Up to this output" } else { "Whole stack" },
            milliseconds(now.total())
        );
        let comparison = match &self.pinned {
            None => None,
            Some(_) if shows_pass => None,
            Some(pinned) if pinned.level != now.level => Some("Pinned at another draft level".to_owned()),
            Some(pinned) => Some(format!(
                "{} against the pinned {} ms",
                change(now.total(), pinned.total()),
                milliseconds(pinned.total())
            )),
        };
        theme::from_right(ui, |ui| {
            let is_pinned = self.pinned.is_some();
            let pin = ui.add(Button::new(if is_pinned { "Unpin" } else { "Pin" }).selected(is_pinned));
            if pin.on_hover_text("Keep these costs, to see what an edit changes").clicked() {
                self.pinned = if is_pinned { None } else { Some(now) };
            }
            let total = theme::from_left(ui, |ui| ui.add(Label::new(total).truncate()));
            total.on_hover_text("All kernels, with cached ones at what they last took");
        });
        if let Some(comparison) = comparison {
            ui.colored_label(theme::ACCENT, comparison);
        }
        let last_column = if self.pinned.is_some() { "change" } else { "" };
        super::summary::legend(ui);
        figures(ui, RichText::new("Kernel").small().weak(), ["ms", "GB/s", last_column], theme::DIM);
    }

    pub fn show(&mut self, ui: &mut Ui, view: KernelListView<'_>, shown_pass: &mut ShownPass) {
        let timings = view.timings;
        let costs = view.costs();
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut last_heading = String::new();
        for (index, row) in timings.rows.iter().enumerate().filter(|(_, row)| row.kind != RowKind::Copy) {
            let heading = view.heading(index);
            if heading != last_heading {
                ui.add_space(if index == 0 { 0.0 } else { theme::GAP });
                view.show_heading(ui, &heading, row);
                last_heading = heading;
            }
            let id = view.log.kernel_id(row);
            let area = view.show_row(ui, row, self.against_pinned(row, &id, &costs));
            if !row.is_kernel() {
                continue;
            }
            let response = ui.interact(area, ui.make_persistent_id(index), Sense::click());
            let response = response.on_hover_text(format!("{}. Click for the details.", row.name));
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Details of {}", row.name)));
            if response.clicked() {
                self.expanded = if self.expanded.as_ref() == Some(&id) { None } else { Some(id.clone()) };
            }
            if self.expanded == Some(id) {
                ui.push_id(index, |ui| view.show_details(ui, index, shown_pass));
            }
        }
        // Tiles copy a little at every stage, which would bury the kernels, so all copies share one row.
        if let Some(first) = timings.of(RowKind::Copy).next() {
            let copies = Row {
                name: "copy from cache".to_owned(),
                ms: timings.ms(RowKind::Copy),
                bytes: timings.of(RowKind::Copy).map(|row| row.bytes).sum(),
                ..first.clone()
            };
            view.show_row(ui, &copies, None);
        }
    }

    fn against_pinned(&self, row: &Row, id: &KernelId, costs: &Costs) -> Option<String> {
        let pinned = self.pinned.as_ref()?;
        if !row.is_kernel() || pinned.level != costs.level {
            return None;
        }
        let now = *costs.ms.get(id)?;
        Some(pinned.ms.get(id).map_or("new".to_owned(), |&then| change(now, then)))
    }
}

impl KernelListView<'_> {
    /// A cached kernel counts as what it last took, so that two frames compare as whole stacks.
    fn costs(self) -> Costs {
        let level = self.timings.level;
        let mut ms = HashMap::new();
        for row in self.timings.rows.iter().filter(|row| row.is_kernel() && row.pass.is_some()) {
            if let Some(run) = self.log.last_run(row, level) {
                *ms.entry(self.log.kernel_id(row)).or_default() += run.ms;
            }
        }
        Costs { level, ms }
    }

    /// The rows after this one only make the view.
    fn last_row_of_steps(self) -> usize {
        self.timings.rows.iter().rposition(|row| row.step() > 0).unwrap_or(0)
    }

    /// The heading that the row at `index` stands under.
    fn heading(self, index: usize) -> String {
        let rows = &self.timings.rows;
        let row = &rows[index];
        // Masks share their places, which are listed with the first step that needs them.
        let steps = match rows[index..].iter().find(|later| later.step() > 0) {
            Some(first_user) if row.name == "places" => &first_user.steps,
            _ => &row.steps,
        };
        let titles: Vec<String> = steps.iter().map(|&number| self.log.step_heading(number)).collect();
        match &titles[..] {
            [] if ["places", "show mask"].contains(&row.name.as_str()) => "Masks".to_owned(),
            [] if index < self.last_row_of_steps() || row.kind == RowKind::Upload => "Source".to_owned(),
            [] => "View".to_owned(),
            [title] => title.clone(),
            _ => format!("Fused: {}", titles.join(",  ")),
        }
    }

    fn show_heading(self, ui: &mut Ui, heading: &str, first_row: &Row) {
        let title = RichText::new(heading).color(theme::BRIGHT);
        if let Some(ms) = self.step_total(first_row) {
            figures(ui, title, [&milliseconds(ms), "", "in all"], theme::BRIGHT);
        } else {
            ui.add(Label::new(title).wrap());
        }
    }

    /// What the row's step costs, if that takes several kernels and none is shared with another step.
    fn step_total(self, row: &Row) -> Option<f64> {
        let [step] = row.steps[..] else { return None };
        let kernels: Vec<&Row> =
            self.timings.rows.iter().filter(|row| row.is_kernel() && row.steps.contains(&step)).collect();
        if kernels.len() < 2 || kernels.iter().any(|row| row.steps.len() > 1) {
            return None;
        }
        kernels.iter().map(|row| Some(self.log.last_run(row, self.timings.level)?.ms)).sum()
    }

    /// `change` takes the place of the row's state. Returns where the row is.
    fn show_row(self, ui: &mut Ui, row: &Row, change: Option<String>) -> egui::Rect {
        let (state, bar_color) = match row.kind {
            RowKind::Kernel => ("ran", theme::ACCENT),
            RowKind::Cached => ("cached", theme::RAIL),
            RowKind::Upload | RowKind::Readback | RowKind::Copy => ("transfer", theme::TRANSFER),
            RowKind::Compile => ("compile", theme::RAIL),
        };
        let is_cached = row.kind == RowKind::Cached;
        let time = match self.log.last_run(row, self.timings.level) {
            Some(run) if is_cached => format!("({})", milliseconds(run.ms)),
            Some(run) => milliseconds(run.ms),
            None => String::new(),
        };
        let speed = match row.gigabytes_per_second() {
            Some(speed) if speed < 100.0 => format!("{speed:.1}"),
            Some(speed) => format!("{speed:.0}"),
            None => String::new(),
        };
        let color = if is_cached { theme::DIM } else { theme::TEXT };
        let top = ui.cursor().top();
        figures(
            ui,
            RichText::new(plain_name(&row.name)).color(color),
            [&time, &speed, change.as_deref().unwrap_or(state)],
            color,
        );

        let rows = self.timings.rows.iter().filter(|row| row.kind != RowKind::Compile);
        let longest = rows.map(|row| row.ms).fold(1e-9, f64::max);
        let (rail, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0), Sense::hover());
        let (bar, _) = rail.split_left_right_at_fraction((row.ms / longest).min(1.0) as f32);
        ui.painter().rect_filled(rail, 1, theme::WELL);
        ui.painter().rect_filled(bar, 1, bar_color);
        rail.with_min_y(top)
    }

    fn show_details(self, ui: &mut Ui, index: usize, shown_pass: &mut ShownPass) {
        let row = &self.timings.rows[index];
        theme::card().outer_margin(egui::Margin::symmetric(0, 3)).show(ui, |ui| {
            detail::show(ui, self.log, self.bandwidth, row, self.timings.level);
            // The passes that make the view come after what can be shown.
            if index <= self.last_row_of_steps()
                && let Some(pass) = row.pass
                && ui.add(Button::new("Show its output").selected(shown_pass.is(pass))).clicked()
            {
                shown_pass.toggle(pass);
            }
        });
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
