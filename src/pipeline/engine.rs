//! One device, with its programs and its cache.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::pace::Pace;
use super::programs::Programs;
use super::recorder::ms_between;
use super::store::Store;
use super::transit::Transit;
use super::{Error, percentile};
use crate::gpu::{self, Argument, Device, DeviceKind, Faults, Gpu, Pinned, ProgramSource};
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
    pub(super) transit: Transit,
    pub(super) gpu: Gpu,
    pub(super) pace: Pace,
    pub(super) shapes: Shapes,
    pub(super) max_buffer: usize,
    pub fusion: bool,
    /// The budget that the user set.
    memory: Option<usize>,
    /// The user named no device, so the next one may serve if this one cannot.
    may_change_device: bool,
    /// Once it is set, not even a frame waits for a compiler.
    pub(super) closing: Arc<AtomicBool>,
}

impl Engine {
    pub fn open(settings: &Settings) -> Result<Self, Error> {
        let engine = Self::on(gpu::choose(settings.device.as_deref())?, settings.memory)?;
        Ok(Self { may_change_device: settings.device.as_ref().is_none_or(|name| name.trim().is_empty()), ..engine })
    }

    pub fn on(device: Device, memory: Option<usize>) -> Result<Self, Error> {
        let default_budget = match device.kind {
            // The desktop and other programs use the rest.
            DeviceKind::Discrete => device.memory_bytes / 5 * 3,
            _ => (device.memory_bytes / 3).min(MAX_SHARED_BUDGET),
        };
        let shapes = Shapes {
            cpu: device.kind == DeviceKind::Cpu && !device.is_llvmpipe(),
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
            transit: Transit::default(),
            pace: Pace::default(),
            shapes,
            max_buffer: device.max_buffer_bytes as usize,
            fusion: true,
            memory,
            may_change_device: false,
            closing: Arc::default(),
            gpu: Gpu::open(device, Faults::default())?,
        })
    }

    /// Moves to the best of the devices after this one, with an empty cache. Returns whether there was one to move to.
    pub(super) fn change_device(&mut self) -> bool {
        if !self.may_change_device {
            return false;
        }
        let mut later = std::iter::successors(gpu::next_after(self.device()), gpu::next_after);
        let Some(mut next) = later.find_map(|device| Self::on(device, self.memory).ok()) else { return false };
        next.store.client = self.store.client;
        *self = Self { fusion: self.fusion, may_change_device: true, closing: Arc::clone(&self.closing), ..next };
        true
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

    /// Empties the cache, and keeps its buffers for the next photo.
    pub fn recycle(&mut self) {
        self.store.recycle();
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
            transit: std::mem::take(&mut self.transit),
            gpu: self.gpu.clone(),
            pace: std::mem::take(&mut self.pace),
            closing: Arc::clone(&self.closing),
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
        let program = self.gpu.compiler().build(&ProgramSource::new("copy", code!("copy").text, &["fill", "copy"]))?;
        let count = (band.pixels() as u32).to_ne_bytes();
        let group = program.max_group.min(256);
        let mut time = |kernel, from, to| -> Result<f64, Error> {
            let arguments = [Argument::Buffer(to), Argument::Buffer(from), Argument::Value(&count)];
            let groups = [band.pixels().div_ceil(group), 1];
            let started = Instant::now();
            let [_, start, end] =
                self.gpu.times(&self.gpu.launch(&program, kernel, &arguments, groups, [group, 1])?)?;
            let host_ms = started.elapsed().as_secs_f64() * 1e3;
            self.pace.clock.compare(ms_between(start, end), host_ms, host_ms);
            Ok(if self.pace.clock.is_trusted() { ms_between(start, end) } else { host_ms })
        };
        time(FILL, target, source)?;
        let times = (0..RUNS).map(|_| time(COPY, source, target)).collect::<Result<Vec<f64>, _>>()?;
        Ok(percentile(times.into_iter(), 0.5) * f64::from(size.height) / f64::from(band.height))
    }
}
