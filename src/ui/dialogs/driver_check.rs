//! The driver's self-test, with its results as they come.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::{Context, Label, RichText, ScrollArea};

use crate::gpu::Device;
use crate::pipeline::{Check, Extent};
use crate::ui::driver_watch::TestProcess;
use crate::ui::widgets::{keys, theme};

/// Dropping it stops the test.
pub struct DriverCheck {
    device: String,
    checks: Vec<Check>,
    results: Receiver<Check>,
    test: TestProcess,
}

impl Drop for DriverCheck {
    fn drop(&mut self) {
        self.test.stop();
    }
}

impl DriverCheck {
    pub fn start(ctx: &Context, device: Device) -> Self {
        let ctx = ctx.clone();
        let name = device.name.clone();
        let (sender, results) = channel();
        let test = TestProcess::default();
        let process = test.clone();
        std::thread::spawn(move || {
            let report = |check| {
                let _ = sender.send(check);
                ctx.request_repaint();
            };
            if let Err(reason) = process.run(&device, Extent::Full, report) {
                report(Check {
                    name: "finishing the test".into(),
                    failures: vec![reason.to_string()],
                    ..Check::default()
                });
            }
            drop(sender);
            ctx.request_repaint();
        });
        Self { device: name, checks: Vec::new(), results, test }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context) -> bool {
        let running = loop {
            match self.results.try_recv() {
                Ok(check) => self.checks.push(check),
                Err(error) => break error == TryRecvError::Empty,
            }
        };
        let modal = theme::dialog("self-test").show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            ui.heading("Driver test");
            ui.weak(&self.device);
            ui.add_space(theme::GAP);
            let height = ctx.content_rect().height() / 2.0;
            ScrollArea::vertical()
                .auto_shrink(false)
                .min_scrolled_height(height)
                .max_height(height)
                .stick_to_bottom(true)
                .show(ui, |ui| {
                    for check in &self.checks {
                        show_check(ui, check);
                    }
                });
            ui.add_space(theme::GAP);
            theme::from_right(ui, |ui| {
                let closed = if running { ui.button("Stop").clicked() } else { keys::accept_button(ui, "Close", true) };
                let cases: usize = self.checks.iter().map(|check| check.cases).sum();
                let summary = match self.checks.iter().filter(|check| !check.failures.is_empty()).count() {
                    _ if running => "Testing…".to_owned(),
                    0 => format!("The driver passed, in {cases} cases."),
                    failed => format!("The driver fails {failed} of these. Update it, or use another device."),
                };
                theme::from_left(ui, |ui| ui.label(summary));
                closed
            })
        });
        !modal.inner && !modal.should_close()
    }
}

fn show_check(ui: &mut egui::Ui, Check { name, failures, notes, .. }: &Check) {
    theme::from_right(ui, |ui| {
        let (verdict, color) = match (failures.is_empty(), notes.is_empty()) {
            (false, _) => ("wrong", theme::ERROR),
            (true, false) => ("harmless", theme::DIM),
            (true, true) => ("ok", theme::DIM),
        };
        ui.add_space(2.0 * theme::GAP);
        ui.colored_label(color, verdict);
        theme::from_left(ui, |ui| ui.label(name));
    });
    for (details, color) in [(failures, theme::ERROR), (notes, theme::DIM)] {
        for detail in details {
            ui.add(Label::new(RichText::new(detail).monospace().color(color)).selectable(true));
        }
    }
}
