//! One device, with its programs and its cache.

use super::Error;
use super::pace::Pace;
use super::programs::Programs;
use super::store::Store;
use crate::gpu::{self, Argument, Device, DeviceKind, Faults, Gpu, Pinned};
use crate::plan::{Format, Shapes, Size, code};

/// A CPU device's memory is the host's, which the photo and other programs need too.
const MAX_SHARED_BUDGET: u64 = 4 << 30;
const MIN_BUDGET: usize = 8 << 20;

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
        let share = match device.kind {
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
        Ok(Self {
            programs: Programs::default(),
            store: Store::new(memory.unwrap_or(share as usize).min(device.memory_bytes as usize)),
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
        let (max_group, local_bytes) = (max_group.min(self.shapes.max_group), local_bytes.min(self.shapes.local_bytes));
        self.shapes = Shapes { cpu, max_group, local_bytes, ..self.shapes };
    }

    pub fn device(&self) -> &Device {
        &self.gpu.device
    }

    /// Frees all device memory.
    pub fn clear(&mut self) {
        self.store = Store::new(self.store.budget);
    }

    /// Leaves only the source on the device.
    pub fn forget_results(&mut self) {
        self.store.forget_results();
    }

    pub fn wait_for_compiles(&mut self) {
        self.programs.collect(true);
    }

    /// Makes another try worthwhile after `error`, or gives the error back. Nothing computed before it is trusted.
    pub(super) fn recover(&mut self, error: Error, failures: usize) -> Result<(), Error> {
        let (used, budget) = (self.store.allocated, self.store.budget);
        self.clear();
        let mut halve = || self.store.budget = (budget.min(used.max(budget / 4)) / 2).max(MIN_BUDGET.min(budget));
        match error {
            Error::GroupLimit(limit) if (1..self.shapes.max_group as usize).contains(&limit) => {
                self.shapes.max_group = limit as i32;
            }
            Error::Device(gpu::Error::OutOfMemory { .. }) if failures < 8 => halve(),
            Error::Device(gpu::Error::Build { .. }) if failures < 2 => {}
            // Some drivers report exhausted memory this way too, so a second failure also lowers the budget.
            Error::Device(gpu::Error::Failed { .. }) if failures < 3 => {
                if failures > 0 {
                    halve();
                }
                (self.programs, self.staging) = (Programs::default(), None);
                self.gpu = Gpu::open(self.gpu.device.clone(), self.gpu.faults().clone())?;
            }
            error => return Err(error),
        }
        Ok(())
    }

    /// The time of a plain `float4` copy of an image of this size, in as many bands as the budget needs.
    pub fn copy_ms(&mut self, size: Size) -> Result<f64, Error> {
        const RUNS: usize = 9;
        let row_bytes = size.width as usize * Format::RGBA.bytes();
        let fitting = (self.store.room() / 2).min(self.max_buffer) / 17 * 16 / row_bytes;
        let band = Size::new(size.width, size.height.min(fitting.max(1) as i32));
        let [from, to] = [(); 2].map(|()| self.store.piece(&self.gpu, band.rect(), Format::RGBA.bytes()));
        let (from, to) = (from?, to?);
        let program = self.gpu.compiler().build(code!("copy").text, &["fill", "copy"])?;
        let (count, group) = ((band.pixels() as u32).to_ne_bytes(), program.max_group.min(256));
        let run = |kernel, from: &gpu::Buffer, to: &gpu::Buffer| {
            let arguments = [Argument::Buffer(to), Argument::Buffer(from), Argument::Value(&count)];
            let event =
                self.gpu.launch(&program, kernel, &arguments, [band.pixels().div_ceil(group), 1], [group, 1])?;
            self.gpu.times(&event).map(|[_, start, end]| end.saturating_sub(start) as f64 / 1e6)
        };
        run(0, to.buffer(), from.buffer())?;
        let mut times = (0..RUNS).map(|_| run(1, from.buffer(), to.buffer())).collect::<Result<Vec<f64>, _>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[RUNS / 2] * f64::from(size.height) / f64::from(band.height))
    }
}
