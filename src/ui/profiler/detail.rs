//! Why one kernel costs what it does, and its result on the canvas.

use egui::{Align2, Area, Context, Id, RichText, Slider, Ui, vec2};

use super::{Profiler, milliseconds};
use crate::document::Document;
use crate::pipeline::{Launch, Row, RowKind, percentile};
use crate::plan::{Format, PassId, Size};
use crate::ui::develop::Viewer;
use crate::ui::task::Task;
use crate::ui::theme;

/// Too large for any device's cache.
const COPIED: Size = Size::new(4000, 3000);

impl Profiler {
    /// Measures the device's plain copy, once someone looks at a kernel's details.
    pub(super) fn measure_copy(&mut self, ctx: &Context, viewer: &Viewer) {
        self.bandwidth = Task::finished(&mut self.measuring).or(self.bandwidth.take());
        let Some(device) = viewer.device().map(|device| device.index) else { return };
        self.bandwidth.take_if(|(measured, _)| *measured != device);
        if self.expanded.is_some() && self.bandwidth.is_none() && self.measuring.is_none() {
            let (errands, bytes) = (viewer.renderer.errands(), (2 * COPIED.pixels() * Format::RGBA.bytes()) as f64);
            let measure = move || {
                (device, errands.run(Default::default(), move |engine, _| Ok(bytes / engine.copy_ms(COPIED)? / 1e6)))
            };
            self.measuring = Some(Task::start(ctx, measure));
        }
    }

    fn facts(&self, row: &Row, level: u32) -> Vec<(&'static str, String)> {
        let Some(run) = self.as_run(row, level) else {
            return vec![("It has not run at this size yet", String::new())];
        };
        let (size, time) = (|[x, y]: [usize; 2]| format!("{x} × {y}"), |ms| format!("{} ms", milliseconds(ms)));
        let mut facts = Vec::new();
        if let Some(Launch { global, group, local_bytes }) = run.launch {
            facts.extend([
                ("Global size", size(global)),
                ("Work-group", size(group)),
                ("Local memory", format!("{local_bytes} B")),
            ]);
        }
        facts.extend([
            ("Launches", run.spans.len().to_string()),
            ("Queued", time(run.queued_ms)),
            ("Running", time(run.ms)),
        ]);
        let share = match (&self.bandwidth, run.gigabytes_per_second()) {
            (Some((_, Ok(copy))), Some(speed)) => format!("{:.0}% of {copy:.0} GB/s", 100.0 * speed / copy),
            (None, _) => "measuring…".to_owned(),
            _ => "unknown".to_owned(),
        };
        facts.push(("Of a copy's bandwidth", share));
        // Runs of another size say nothing about this one.
        let alike = self
            .frames
            .iter()
            .filter(|frame| frame.timings.level == level)
            .flat_map(|frame| frame.timings.of(RowKind::Kernel));
        let times: Vec<f64> = alike
            .filter(|other| (other.step(), &other.name, other.pixels) == (run.step(), &run.name, run.pixels))
            .map(|other| other.ms)
            .collect();
        if !times.is_empty() {
            let spread = [0.0, 0.5, 0.95].map(|share| milliseconds(percentile(times.iter().copied(), share)));
            facts.extend([("Min, median, p95", spread.join("  ")), ("Recent runs", times.len().to_string())]);
        }
        facts
    }

    /// The passes that make the view come after what can be shown, so they are not `showable`.
    pub(super) fn detail(&mut self, ui: &mut Ui, row: &Row, level: u32, showable: bool) {
        theme::card().outer_margin(egui::Margin::symmetric(0, 3)).show(ui, |ui| {
            for (name, figure) in self.facts(row, level) {
                theme::from_right(ui, |ui| {
                    ui.label(RichText::new(figure).monospace());
                    theme::from_left(ui, |ui| ui.weak(name));
                });
            }
            let Some(pass) = row.pass.filter(|_| showable) else { return };
            let is_shown = self.pass.is_some_and(|(shown, _)| shown == pass);
            if ui.add(egui::Button::new("Show its output").selected(is_shown)).clicked() {
                (self.pass, self.pass_chosen_for) = ((!is_shown).then_some((pass, 0.0)), None);
            }
        });
    }

    /// The pass for the canvas, and its gain. It ends with the photo, or when the steps' numbers may have changed.
    pub fn shown_pass(&mut self, document: &Document) -> Option<(PassId, f32)> {
        let now: (_, Vec<_>) = (document.picture.key, document.recipe().steps.iter().map(|step| step.id).collect());
        self.pass.take_if(|_| *self.pass_chosen_for.get_or_insert_with(|| now.clone()) != now);
        self.pass.map(|(pass, stops)| (pass, stops.exp2()))
    }

    /// Over the canvas, so that a pass is never taken for the picture.
    pub fn pass_bar(&mut self, ui: &Ui) {
        let Some((pass, stops)) = &mut self.pass else { return };
        let area = Area::new(Id::unique("pass"))
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(ui.max_rect().center_top() + vec2(0.0, theme::GAP));
        let bar = area.show(ui.ctx(), |ui| {
            let contents = |ui: &mut Ui| {
                ui.label(format!("The output of “{}”", pass.name));
                ui.add(Slider::new(stops, -10.0..=10.0).step_by(0.5).suffix(" EV")).accessible_name("Gain");
                ui.add(theme::primary("Back to the photo")).clicked()
            };
            theme::card().show(ui, |ui| ui.horizontal(contents).inner).inner
        });
        self.pass.take_if(|_| bar.inner);
    }
}
