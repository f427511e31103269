//! One device, with its programs and its cache.

use super::pace::Pace;
use super::programs::Programs;
use super::recorder::ms_between;
use super::store::Store;
use super::{Error, percentile};
use crate::gpu::{self, Argument, Device, DeviceKind, Faults, Gpu, Pinned};
use crate::plan::{PixelFormat, Shapes, Size, code};

/// A CPU device's memory is the host's, which the photo and other programs need too.
const MAX_SHARED_BUDGET: u64 = 4 << 30;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// An index, or part of a name.
    pub device: Option<String>,
    /// The budget for device buffers, in bytes.
    pub memory: Option<usize>,
}

pub struct Engine {
    pub(super) programs: Programs,
    pub(super) store: Store,
    /// Where a view's pixels arrive.
    pub(super) staging: Option<Pinned>,
    pub(super) gpu: Gpu,
    pub(super) pace: Pace,
    pub(super) shapes: Shapes,
    pub(super) max_buffer: usize,
    pub fusion: bool,
}

impl Engine {
    pub fn open(settings: &Settings) -> Result<Self, Error> {
        Self::on(gpu::choose(settings.device.as_deref())?, settings.memory)
    }

    pub fn on(device: Device, memory: Option<usize>) -> Result<Self, Error> {
        let default_budget = match device.kind {
            // The desktop and other programs use the rest.
            DeviceKind::Discrete => device.memory_bytes / 5 * 3,
            DeviceKind::Integrated | DeviceKind::Cpu => (device.memory_bytes / 3).min(MAX_SHARED_BUDGET),
        };
        let shapes = Shapes {
            cpu: device.kind == DeviceKind::Cpu,
            nvidia: device.platform == "NVIDIA CUDA",
            max_group: device.max_group.min(1024) as i32,
            local_bytes: device.local_bytes.min(1 << 20) as i32,
        };
        let budget = memory.unwrap_or(default_budget as usize).min(device.memory_bytes as usize);
        log::info!("using {device}, with a budget of {} MiB", budget >> 20);
        Ok(Self {
            programs: Programs::default(),
            store: Store::new(budget),
            staging: None,
            pace: Pace::default(),
            shapes,
            max_buffer: device.max_buffer_bytes as usize,
            fusion: true,
            gpu: Gpu::open(device, Faults::default())?,
        })
    }

    #[cfg(test)]
    pub fn reshape(&mut self, cpu: bool, max_group: i32, local_bytes: i32) {
        let max_group = max_group.min(self.shapes.max_group);
        let local_bytes = local_bytes.min(self.shapes.local_bytes);
        self.shapes = Shapes { cpu, max_group, local_bytes, ..self.shapes };
    }

    pub fn device(&self) -> &Device {
        &self.gpu.device
    }

    /// Frees all device memory.
    pub fn clear(&mut self) {
        self.store.clear();
    }

    /// Leaves only the source on the device.
    pub fn forget_results(&mut self) {
        self.store.forget_results();
    }

    pub fn wait_for_compiles(&mut self) {
        self.programs.wait_for_background();
    }

    /// Moves the programs and the cache out, for another job to use, and leaves an empty engine on the same device.
    pub(super) fn take(&mut self) -> Self {
        Self {
            programs: std::mem::take(&mut self.programs),
            store: std::mem::replace(&mut self.store, Store::new(0)),
            staging: self.staging.take(),
            gpu: self.gpu.clone(),
            pace: std::mem::take(&mut self.pace),
            ..*self
        }
    }

    /// The time of a plain `float4` copy of an image of this size, in as many bands as the budget needs.
    pub fn copy_ms(&mut self, size: Size) -> Result<f64, Error> {
        const RUNS: usize = 9;
        const FILL: usize = 0;
        const COPY: usize = 1;
        let row_bytes = size.width as usize * PixelFormat::RGBA.bytes();
        // A buffer may be a sixteenth larger than its piece.
        let fitting_rows = (self.store.room() / 2).min(self.max_buffer) / 17 * 16 / row_bytes;
        let band = Size::new(size.width, size.height.min(fitting_rows.max(1) as i32));
        let source = self.store.piece(&self.gpu, band.rect(), PixelFormat::RGBA.bytes())?;
        let target = self.store.piece(&self.gpu, band.rect(), PixelFormat::RGBA.bytes())?;
        let [source, target] = [&source, &target].map(|piece| self.store.buffer(piece));
        let program = self.gpu.compiler().build(code!("copy").text, &["fill", "copy"])?;
        let count = (band.pixels() as u32).to_ne_bytes();
        let group = program.max_group.min(256);
        let time = |kernel, from, to| -> Result<f64, Error> {
            let arguments = [Argument::Buffer(to), Argument::Buffer(from), Argument::Value(&count)];
            let groups = [band.pixels().div_ceil(group), 1];
            let [_, start, end] =
                self.gpu.times(&self.gpu.launch(&program, kernel, &arguments, groups, [group, 1])?)?;
            Ok(ms_between(start, end))
        };
        time(FILL, target, source)?;
        let times = (0..RUNS).map(|_| time(COPY, source, target)).collect::<Result<Vec<f64>, _>>()?;
        Ok(percentile(times.into_iter(), 0.5) * f64::from(size.height) / f64::from(band.height))
    }
}
