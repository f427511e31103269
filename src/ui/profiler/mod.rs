//! What the last frame cost, kernel by kernel.

mod bandwidth;
mod batch;
mod detail;
mod frames;
mod merge;
mod probe;
mod rows;
mod shown_pass;
mod summary;
mod words;

use bandwidth::Bandwidth;
use egui::{Button, ComboBox, Context, ScrollArea, Ui};
use frames::FrameLog;
use probe::Probe;
use rows::{KernelList, KernelListView};
use shown_pass::ShownPass;

use super::action::{Action, Command};
use super::widgets::theme;
use crate::document::export::timeline::Timeline;
use crate::gpu::{Device, DeviceKind};
use crate::pipeline::{Jobs, Timings};

const VERDICT_HEIGHT: f32 = 50.0;

#[derive(Clone, Copy)]
pub struct ProfilerView<'a> {
    pub devices: &'a [Device],
    pub current_device: Option<&'a Device>,
    pub fusion: bool,
    /// Of the latest batch.
    pub batch: Option<&'a Timeline>,
    /// A photo is on the canvas.
    pub shows_frames: bool,
}

#[derive(Default)]
pub struct Profiler {
    pub log: FrameLog,
    pub shown_pass: ShownPass,
    pub probe: Probe,
    /// Of the last merge, until the user closes them.
    pub merge: Option<Timings>,
    list: KernelList,
    bandwidth: Bandwidth,
}

impl Profiler {
    /// Another photo's costs are no measure for this one's.
    pub fn unpin(&mut self) {
        self.list.unpin();
        self.probe.switch(false);
    }

    /// Measures the device's plain copy, once someone looks at a kernel's details.
    pub fn measure_bandwidth(&mut self, ctx: &Context, device: &Device, jobs: Jobs) {
        if self.list.shows_details() {
            self.bandwidth.measure(ctx, device.index, jobs);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: ProfilerView<'_>, actions: &mut Vec<Action>) {
        theme::from_right(ui, |ui| {
            let save = ui.add_enabled(!self.log.frames.is_empty(), Button::new("Save trace"));
            if save.on_hover_text("The recent frames, for Perfetto").clicked() {
                actions.push(Action::Do(Command::SaveTrace));
            }
            let mut fusion = view.fusion;
            let switch = ui.checkbox(&mut fusion, "Fusion");
            if switch.on_hover_text("Run neighbouring point operations as one kernel").changed() {
                actions.push(Action::SetFusion(fusion));
            }
            let probe = theme::from_left(ui, |ui| {
                ui.add_enabled(view.shows_frames, Button::new("Probe").selected(self.probe.is_on()))
            });
            if probe.on_hover_text("Pin a pixel, and see its value after each step").clicked() {
                actions.push(Action::Do(Command::Probe));
            }
        });
        device_picker(ui, view, actions);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.merge.take_if(|timings| !merge::show(ui, timings));
            if let Some(timeline) = view.batch {
                egui::CollapsingHeader::new("The last batch")
                    .default_open(true)
                    .show_unindented(ui, |ui| batch::show(ui, timeline));
            }
            if view.shows_frames {
                self.probe.show(ui);
                self.show_frames(ui, view.current_device.is_some_and(|device| device.kind == DeviceKind::Cpu));
            }
        });
    }

    fn show_frames(&mut self, ui: &mut Ui, is_on_cpu: bool) {
        let Some(last) = self.log.frames.back() else { return };
        ui.add_space(2.0);
        summary::plot(ui, &self.log);
        // As high as the longest, so that the rows below stay still during a drag.
        ui.scope(|ui| {
            ui.set_min_height(VERDICT_HEIGHT);
            ui.label(words::verdict(&self.log, &last.timings, is_on_cpu));
        });
        summary::totals(ui, &self.log, &last.timings);
        ui.separator();
        let view = KernelListView { log: &self.log, timings: &last.timings, bandwidth: &self.bandwidth };
        self.list.header(ui, view, self.shown_pass.is_on());
        self.list.show(ui, view, &mut self.shown_pass);
    }
}

fn device_picker(ui: &mut Ui, view: ProfilerView<'_>, actions: &mut Vec<Action>) {
    let current = view.current_device;
    let combo = ComboBox::from_id_salt("device").width(ui.available_width()).truncate();
    let combo = combo.selected_text(current.map_or("No device", |device| &device.name)).show_ui(ui, |ui| {
        for device in view.devices {
            let is_chosen = current.is_some_and(|current| current.index == device.index);
            if ui.selectable_label(is_chosen, format!("{} ({})", device.name, device.kind.name())).clicked() {
                actions.push(Action::UseDevice(device.index));
            }
        }
    });
    combo.response.accessible_name("OpenCL device");
}
