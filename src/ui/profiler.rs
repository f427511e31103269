//! What the last frame cost, kernel by kernel.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use egui::{Align2, Color32, ComboBox, Label, Rect, RichText, ScrollArea, Sense, TextStyle, Ui, pos2, vec2};

use super::action::Action;
use super::command::Command;
use super::develop::Viewer;
use super::theme;
use crate::pipeline::{Row, RowKind, Timings};
use crate::recipe::Recipe;

const FRAMES: usize = 100;
const PLOT_HEIGHT: f32 = 52.0;
const FRAME_AT_60_HZ_MS: f64 = 1000.0 / 60.0;
/// The widths of the columns of figures.
const TIME: f32 = 62.0;
const SPEED: f32 = 46.0;
const STATE: f32 = 52.0;

pub struct Recorded {
    pub timings: Timings,
    /// From the input to the window's next paint. A refinement answers no input.
    latency: Option<Duration>,
}

pub struct Profiler {
    pub open: bool,
    pub fusion: bool,
    pub frames: VecDeque<Recorded>,
    /// What each kernel took when it last ran, by level, step and name.
    last_ms: HashMap<(u32, usize, String), f64>,
}

impl Default for Profiler {
    fn default() -> Self {
        Self { open: true, fusion: true, frames: VecDeque::new(), last_ms: HashMap::new() }
    }
}

pub fn milliseconds(ms: f64) -> String {
    format!(
        "{ms:.*}",
        if ms < 1.0 {
            3
        } else if ms < 10.0 {
            2
        } else if ms < 100.0 {
            1
        } else {
            0
        }
    )
}

fn bytes(count: usize) -> String {
    if count < 1 << 30 {
        format!("{} MiB", count.div_ceil(1 << 20))
    } else {
        format!("{:.1} GiB", count as f64 / f64::from(1 << 30))
    }
}

impl Profiler {
    pub fn record(&mut self, timings: Timings, latency: Option<Duration>) {
        self.last_ms
            .extend(timings.of(RowKind::Kernel).map(|row| ((timings.level, row.step(), row.name.clone()), row.ms)));
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(Recorded { timings, latency });
    }

    pub fn show(&self, ui: &mut Ui, viewer: &Viewer, recipe: &Recipe, actions: &mut Vec<Action>) {
        theme::from_right(ui, |ui| {
            if ui
                .add_enabled(!self.frames.is_empty(), egui::Button::new("Save trace"))
                .on_hover_text("The recent frames, for Perfetto")
                .clicked()
            {
                actions.push(Action::Do(Command::SaveTrace));
            }
            let mut fusion = self.fusion;
            if ui
                .checkbox(&mut fusion, "Fusion")
                .on_hover_text("Run neighbouring point operations as one kernel")
                .changed()
            {
                actions.push(Action::Fusion(fusion));
            }
            theme::from_left(ui, |ui| ui.label(theme::section("Profiler")));
        });
        device_picker(ui, viewer, actions);
        let Some(Recorded { timings, .. }) = self.frames.back() else { return };
        ui.add_space(2.0);
        self.plot(ui);
        self.totals(ui, timings);
        ui.separator();
        figures(ui, RichText::new("Kernel").small().weak(), ["ms", "GB/s", ""], theme::DIM);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.rows(ui, timings, recipe));
    }

    fn plot(&self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
        response.on_hover_text("Recent frames. Grey ones were drafts. The line is one frame at 60 Hz.");
        // One slow frame must not flatten the rest.
        let mut sorted: Vec<f64> = self.frames.iter().map(|frame| frame.timings.wall_ms).collect();
        sorted.sort_by(f64::total_cmp);
        let top = (1.3 * sorted[sorted.len() * 9 / 10]).max(1.2 * FRAME_AT_60_HZ_MS);
        let (painter, width) = (ui.painter_at(rect), rect.width() / FRAMES as f32);
        let y = |ms: f64| rect.bottom() - (rect.height() * (ms / top) as f32).max(1.0);
        painter.rect_filled(rect, theme::RADIUS, theme::WELL);
        painter.hline(rect.x_range(), y(FRAME_AT_60_HZ_MS), (1.0, theme::LINE));
        for (age, Recorded { timings, .. }) in self.frames.iter().rev().enumerate() {
            let right = rect.right() - age as f32 * width;
            let bar = Rect::from_min_max(pos2(right - 0.7 * width, y(timings.wall_ms)), pos2(right, rect.bottom()));
            painter.rect_filled(bar, 0, if timings.level == 0 { theme::ACCENT } else { theme::DIM });
        }
        let font = TextStyle::Small.resolve(ui.style());
        painter.text(rect.left_top() + vec2(4.0, 2.0), Align2::LEFT_TOP, format!("{top:.0} ms"), font, theme::DIM);
    }

    fn totals(&self, ui: &mut Ui, timings: &Timings) {
        let transfers = [RowKind::Upload, RowKind::Copy, RowKind::Readback].map(|kind| timings.ms(kind)).iter().sum();
        let time = |ms: f64| format!("{} ms", milliseconds(ms));
        let frame = if timings.level == 0 {
            "Total, exact".to_owned()
        } else {
            format!("Total, draft at 1/{}", 1 << timings.level)
        };
        let latency = self.frames.iter().rev().find_map(|frame| frame.latency);
        let lines = [
            Some((frame, time(timings.wall_ms))),
            Some(("Kernels".to_owned(), time(timings.ms(RowKind::Kernel)))),
            Some(("Transfers".to_owned(), time(transfers))),
            latency.map(|latency| ("Input to paint".to_owned(), time(latency.as_secs_f64() * 1e3))),
            Some((
                "Device memory".to_owned(),
                format!("{} of {}", bytes(timings.allocated_bytes), bytes(timings.budget_bytes)),
            )),
        ];
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, (name, figure)) in lines.into_iter().flatten().enumerate() {
                let color = if index == 0 { theme::BRIGHT } else { theme::DIM };
                theme::from_right(ui, |ui| {
                    ui.label(RichText::new(figure).monospace().color(color));
                    theme::from_left(ui, |ui| ui.colored_label(color, name));
                });
            }
        });
    }

    fn rows(&self, ui: &mut Ui, timings: &Timings, recipe: &Recipe) {
        let longest =
            timings.rows.iter().filter(|row| row.kind != RowKind::Compile).map(|row| row.ms).fold(1e-9, f64::max);
        let title = |&step: &usize| format!("{step}  {}", recipe.steps.get(step - 1).map_or("", |step| step.title()));
        let last_step = timings.rows.iter().rposition(|row| row.step() > 0).unwrap_or(0);
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut heading = String::new();
        for (index, row) in timings.rows.iter().enumerate().filter(|(_, row)| row.kind != RowKind::Copy) {
            let group = match row.steps.as_slice() {
                [] if index < last_step || row.kind == RowKind::Upload => "Source".to_owned(),
                [] => "View".to_owned(),
                [step] => title(step),
                steps => format!("Fused: {}", steps.iter().map(title).collect::<Vec<_>>().join(",  ")),
            };
            if group != heading {
                ui.add_space(if index == 0 { 0.0 } else { theme::GAP });
                ui.add(Label::new(RichText::new(&group).color(theme::BRIGHT)).wrap());
                heading = group;
            }
            self.row(ui, row, timings.level, longest);
        }
        // Tiles copy a little at every stage, which would bury the kernels.
        if let Some(first) = timings.of(RowKind::Copy).next() {
            let (ms, bytes) = (timings.ms(RowKind::Copy), timings.of(RowKind::Copy).map(|row| row.bytes).sum());
            self.row(
                ui,
                &Row { name: "copy from cache".to_owned(), ms, bytes, ..first.clone() },
                timings.level,
                longest,
            );
        }
    }

    fn row(&self, ui: &mut Ui, row: &Row, level: u32, longest: f64) {
        let (state, bar) = match row.kind {
            RowKind::Kernel => ("ran", theme::ACCENT),
            RowKind::Cached => ("cached", theme::RAIL),
            RowKind::Upload | RowKind::Readback | RowKind::Copy => ("transfer", theme::TRANSFER),
            RowKind::Compile => ("compile", theme::RAIL),
        };
        let cached = row.kind == RowKind::Cached;
        let ms = if cached { self.last_ms.get(&(level, row.step(), row.name.clone())).copied() } else { Some(row.ms) };
        let time = ms.map(milliseconds).map(|ms| if cached { format!("({ms})") } else { ms }).unwrap_or_default();
        let speed = row
            .gigabytes_per_second()
            .map(|speed| format!("{speed:.*}", usize::from(speed < 100.0)))
            .unwrap_or_default();
        let color = if cached { theme::DIM } else { theme::TEXT };
        figures(ui, RichText::new(&row.name).color(color), [&time, &speed, state], color);
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 3.0), Sense::hover());
        ui.painter().rect_filled(rect, 1, theme::WELL);
        ui.painter().rect_filled(rect.split_left_right_at_fraction((row.ms / longest).min(1.0) as f32).0, 1, bar);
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

fn device_picker(ui: &mut Ui, viewer: &Viewer, actions: &mut Vec<Action>) {
    let current = viewer.device();
    let combo = ComboBox::from_id_salt("device").width(ui.available_width()).truncate();
    let combo = combo.selected_text(current.map_or("No device", |device| &device.name)).show_ui(ui, |ui| {
        for device in viewer.devices.iter().flatten() {
            let chosen = current.is_some_and(|current| current.index == device.index);
            if ui.selectable_label(chosen, format!("{} ({})", device.name, device.kind.name())).clicked() {
                actions.push(Action::UseDevice(device.index));
            }
        }
    });
    combo.response.accessible_name("OpenCL device");
}
