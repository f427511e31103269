//! Tells the user about the driver: the faults that were worked around, and how a quick test of a new one went.

mod test_process;

use std::sync::mpsc::{Receiver, Sender, channel};

pub use test_process::TestProcess;
use test_process::Unfinished;

use super::notices::Notices;
use crate::gpu::records::DriverRecord;
use crate::gpu::{self, Device, warnings};
use crate::pipeline::Extent;

/// Dropping it ends the test, which then runs again at the next start.
pub struct DriverWatch {
    warnings: Receiver<String>,
    /// Devices to test, unless their drivers have been tested before.
    orders: Sender<Device>,
    last_ordered: Option<usize>,
    test: TestProcess,
}

impl DriverWatch {
    pub fn start(ctx: &egui::Context) -> Self {
        let ctx = ctx.clone();
        let (outbox, warnings) = channel();
        warnings::listen(move |warning| {
            if outbox.send(warning).is_ok() {
                ctx.request_repaint();
            }
        });
        let (orders, inbox) = channel::<Device>();
        let test = TestProcess::default();
        let process = test.clone();
        std::thread::spawn(move || {
            for device in inbox.iter().filter(|device| DriverRecord::of(device).self_test().is_none()) {
                if !gpu::gpu_advice().is_empty() {
                    warnings::post(format!("no GPU was found, so editing is slow. {}", gpu::gpu_advice().join(" ")));
                }
                test_quickly(&device, &process);
            }
        });
        Self { warnings, orders, last_ordered: None, test }
    }

    /// `device` is the one in use, unless a test would now hold up the first picture.
    pub fn poll(&mut self, device: Option<&Device>, notices: &mut Notices) {
        for mut warning in self.warnings.try_iter() {
            // They are worded to follow "warning: " in a terminal.
            if let Some(initial) = warning.get_mut(..1) {
                initial.make_ascii_uppercase();
            }
            notices.warn(warning);
        }
        if let Some(device) = device
            && self.last_ordered != Some(device.index)
        {
            self.last_ordered = Some(device.index);
            let _ = self.orders.send(device.clone());
        }
    }
}

impl Drop for DriverWatch {
    fn drop(&mut self) {
        self.test.stop();
    }
}

/// Says nothing if the driver passes.
fn test_quickly(device: &Device, process: &TestProcess) {
    let mut failed = Vec::new();
    let ended = process.run(device, Extent::Quick, |check| {
        if !check.failures.is_empty() {
            failed.push(check.name);
        }
    });
    let fault = match ended {
        Err(Unfinished::Crashed(crash)) => format!("{crash} in a quick test"),
        _ if !failed.is_empty() => format!("failed a quick test at {}", failed.join(", ")),
        Err(Unfinished::Other(reason)) => return log::warn!("the driver of {} was not tested: {reason}", device.name),
        Ok(()) => return,
    };
    warnings::post(format!(
        "the driver of {} {fault}. Photos may come out wrong. Update the driver, or choose another device in the \
         profiler",
        device.name
    ));
}
