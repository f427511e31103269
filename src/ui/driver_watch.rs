//! Tells the user about the driver: the faults that were worked around, and how a quick test of a new one went.
//!
//! The test is `darkslide devices --self-test --quick` in a process of its own, so that it cannot take the window down.

use std::io::{self, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::notices::Notices;
use crate::gpu::records::{DriverRecord, HOW_TO_FORGET};
use crate::gpu::{self, Device, helper, warnings};

/// The tests that have been started, or `None` once the window has gone.
type Tests = Mutex<Option<Vec<Child>>>;

/// Dropping it ends the tests, which then run again at the next start.
pub struct DriverWatch {
    warnings: Receiver<String>,
    /// Devices to test, unless their drivers have been tested before.
    orders: Sender<Device>,
    last_ordered: Option<usize>,
    tests: Arc<Tests>,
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
        let tests = Arc::new(Mutex::new(Some(Vec::new())));
        let started = Arc::clone(&tests);
        std::thread::spawn(move || {
            for device in inbox.iter().filter(|device| DriverRecord::of(device).self_test().is_none()) {
                if !gpu::gpu_advice().is_empty() {
                    warnings::post(format!("no GPU was found, so editing is slow. {}", gpu::gpu_advice().join(" ")));
                }
                if let Err(error) = test(&device, &started) {
                    log::warn!("the driver of {} was not tested: {error}", device.name);
                }
            }
        });
        Self { warnings, orders, last_ordered: None, tests }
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
        for mut test in lock(&self.tests).take().unwrap_or_default() {
            let _ = test.kill();
        }
    }
}

fn lock(tests: &Tests) -> MutexGuard<'_, Option<Vec<Child>>> {
    tests.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says nothing if the driver passes. A test that reaches its end notes the outcome in the driver's record itself.
fn test(device: &Device, tests: &Tests) -> io::Result<()> {
    let mut command = helper::this_program()?;
    command.args(["devices", "--self-test", "--quick", "--device", &device.index.to_string()]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let messages = match lock(tests).as_mut() {
        Some(tests) => {
            let mut test = command.spawn()?;
            let messages = test.stderr.take();
            tests.push(test);
            messages
        }
        None => None,
    };
    let Some(mut messages) = messages else { return Ok(()) };
    let mut text = Vec::new();
    messages.read_to_end(&mut text)?;
    let Some(mut test) = lock(tests).as_mut().and_then(Vec::pop) else { return Ok(()) };
    let status = test.wait()?;

    let text = String::from_utf8_lossy(&text);
    // What it has worked around is on record now, and so would never be news to this process.
    for warning in text.lines().filter_map(|line| line.strip_prefix("warning: ")) {
        if warning.ends_with(HOW_TO_FORGET) {
            warnings::post(warning.to_owned());
        }
    }
    if status.success() {
        return Ok(());
    }
    let record = DriverRecord::of(device);
    let outcome = record.self_test().unwrap_or_else(|| format!("did not finish ({status})"));
    record.note_self_test(&outcome);
    warnings::post(format!(
        "the driver of {} was given a quick test, which {outcome}. Photos may come out wrong. Update the driver, or \
         choose another device in the profiler",
        device.name
    ));
    Ok(())
}
