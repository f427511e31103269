//! The speed of a plain copy on the device, which a kernel's speed is set against.

use egui::Context;

use crate::pipeline::Jobs;
use crate::plan::{PixelFormat, Size};
use crate::ui::task::Task;

/// Too large for any device's cache.
const COPIED: Size = Size::new(4000, 3000);

#[derive(Default)]
pub struct Bandwidth {
    /// The index of the device that is measured.
    device: Option<usize>,
    measuring: Option<Task<Option<f64>>>,
    /// `None` while it is being measured, and if that failed.
    pub gigabytes_per_second: Option<f64>,
}

impl Bandwidth {
    /// Measures once for each change of device. Call it in every frame that needs the result.
    pub fn measure(&mut self, ctx: &Context, device: usize, jobs: Jobs) {
        if self.device != Some(device) {
            let measuring = Some(Task::start(ctx, move || copy_speed(&jobs)));
            *self = Self { device: Some(device), measuring, gigabytes_per_second: None };
        }
        if let Some(speed) = Task::finished(&mut self.measuring) {
            self.gigabytes_per_second = speed;
        }
    }

    pub fn is_pending(&self) -> bool {
        self.device.is_none() || self.measuring.is_some()
    }
}

fn copy_speed(jobs: &Jobs) -> Option<f64> {
    // Each pixel is read and written.
    let bytes = (2 * COPIED.pixels() * PixelFormat::RGBA.bytes()) as f64;
    let ms = jobs.run(Default::default(), |engine, _| engine.copy_ms(COPIED));
    let ms = ms.inspect_err(|error| log::warn!("cannot measure the device's copy: {error}")).ok()?;
    Some(bytes / ms / 1e6)
}
