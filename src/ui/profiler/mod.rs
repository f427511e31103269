//! What the last frame cost, kernel by kernel.

mod detail;
mod rows;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use egui::{ComboBox, Rect, RichText, ScrollArea, Sense, TextStyle, Ui, pos2, vec2};

use super::action::Action;
use super::command::Command;
use super::develop::Viewer;
use super::task::Task;
use super::theme;
use crate::pipeline::{Error, Row, RowKind, Timings};
use crate::plan::{Key, PassId};
use crate::recipe::{Recipe, StepId};

const FRAMES: usize = 100;
const PLOT_HEIGHT: f32 = 52.0;
const FRAME_AT_60_HZ_MS: f64 = 1000.0 / 60.0;

/// A kernel's step and name. Unlike the step's number, it survives adding and moving steps.
type Identity = (Option<StepId>, String);

pub struct Recorded {
    pub timings: Timings,
    /// From the input to the window's next paint. A refinement answers no input.
    latency: Option<Duration>,
}

pub struct Profiler {
    pub fusion: bool,
    pub frames: VecDeque<Recorded>,
    /// The last frame's, which names its rows. The edit may be ahead of it, or a preset may be on trial.
    recipe: Recipe,
    /// What each kernel took when it last ran, by level.
    last: HashMap<(u32, Identity), Row>,
    /// The row whose details show.
    expanded: Option<Identity>,
    pinned: Option<rows::Pinned>,
    /// The pass that the canvas shows, its gain in stops, and the photo and the steps that it was chosen for.
    pass: Option<(PassId, f32)>,
    pass_chosen_for: Option<(Key, Vec<StepId>)>,
    /// A device's index, and the gigabytes a second of a plain copy on it.
    bandwidth: Option<(usize, Result<f64, Error>)>,
    measuring: Option<Task<(usize, Result<f64, Error>)>>,
}

impl Default for Profiler {
    fn default() -> Self {
        Self {
            fusion: true,
            frames: VecDeque::new(),
            recipe: Recipe::default(),
            last: HashMap::new(),
            expanded: None,
            pinned: None,
            pass: None,
            pass_chosen_for: None,
            bandwidth: None,
            measuring: None,
        }
    }
}

pub fn milliseconds(ms: f64) -> String {
    let decimals = [1.0, 10.0, 100.0].into_iter().filter(|&limit| ms < limit).count();
    format!("{ms:.decimals$}")
}

fn bytes(count: usize) -> String {
    if count < 1 << 30 {
        format!("{} MiB", count.div_ceil(1 << 20))
    } else {
        format!("{:.1} GiB", count as f64 / f64::from(1 << 30))
    }
}

impl Profiler {
    fn identity(&self, row: &Row) -> Identity {
        (self.recipe.steps.get(row.step().wrapping_sub(1)).map(|step| step.id), row.name.clone())
    }

    /// Another photo's costs are no measure for this one's.
    pub fn unpin(&mut self) {
        self.pinned = None;
    }

    pub fn record(&mut self, timings: Timings, recipe: Recipe, latency: Option<Duration>) {
        self.recipe = recipe;
        for row in timings.of(RowKind::Kernel) {
            self.last.insert((timings.level, self.identity(row)), row.clone());
        }
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(Recorded { timings, latency });
    }

    pub fn show(&mut self, ui: &mut Ui, viewer: &Viewer, actions: &mut Vec<Action>) {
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
        let Some(timings) = &self.frames.back().map(|frame| frame.timings.clone()) else { return };
        ui.add_space(2.0);
        self.plot(ui);
        self.totals(ui, timings);
        ui.separator();
        self.measure_copy(ui.ctx(), viewer);
        self.pin_bar(ui, timings);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.rows(ui, timings));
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
        let label = painter.layout_no_wrap(format!("{top:.0} ms"), font, theme::DIM);
        painter.rect_filled(Rect::from_min_size(rect.min, label.size() + vec2(8.0, 4.0)), theme::RADIUS, theme::WELL);
        painter.galley(rect.min + vec2(4.0, 2.0), label, theme::DIM);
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
