//! How fast the device is, and how fast each kernel is on it, learnt from what has run.

use std::collections::HashMap;

use crate::gpu::Clock;
use crate::plan::Key;

/// Until there is a measurement: about an integrated GPU, in milliseconds for a unit of work.
const FIRST_GUESS: f64 = 1e-6;
/// Old measurements fade over this much device time, so that tiny frames, which are all overhead, barely count.
const MEMORY_MS: f64 = 150.0;
/// A shorter launch may be mostly overhead, so it does not replace the measurement of a larger one.
const TELLING_MS: f64 = 1.0;
/// With this many kernels measured, all are measured anew. A long session must not keep every fused one.
const MAX_KERNELS: usize = 4096;

/// One kernel of one program, and the values that it runs with.
#[derive(Clone, Copy)]
pub struct KernelUse {
    pub kernel: Key,
    pub values: Key,
}

/// A kernel's latest telling launch.
struct Measurement {
    values: Key,
    ms: f64,
    work: f64,
}

/// What is known of a kernel's speed, in milliseconds for a unit of work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelPace {
    Unknown,
    WithOtherValues(f64),
    Measured(f64),
}

/// Recent device time, and the work that was done in it. A unit of work is one `float4` copy of a pixel.
pub struct Pace {
    ms: f64,
    work: f64,
    kernels: HashMap<Key, Measurement>,
    pub clock: Clock,
    /// For tests: it stands for every measurement.
    fixed: Option<f64>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { ms: 0.05, work: 0.05 / FIRST_GUESS, kernels: HashMap::new(), clock: Clock::default(), fixed: None }
    }
}

impl Pace {
    #[cfg(test)]
    pub fn fixed(ms_per_work: f64) -> Self {
        Self { fixed: Some(ms_per_work), ..Self::default() }
    }

    pub fn learn(&mut self, work: f64, ms: f64) {
        let kept = (-ms / MEMORY_MS).exp();
        self.ms = self.ms * kept + ms;
        self.work = self.work * kept + work;
    }

    /// How long this much work should take, in no kernel in particular.
    pub fn ms(&self, work: f64) -> f64 {
        work * self.fixed.unwrap_or(self.ms / self.work)
    }

    pub fn learn_kernel(&mut self, used: KernelUse, work: f64, ms: f64) {
        let has_better = |known: &Measurement| known.values == used.values && known.work > work && ms < TELLING_MS;
        if work <= 0.0 || self.kernels.get(&used.kernel).is_some_and(has_better) {
            return;
        }
        if self.kernels.len() >= MAX_KERNELS {
            self.kernels.clear();
        }
        self.kernels.insert(used.kernel, Measurement { values: used.values, ms, work });
    }

    pub fn of_kernel(&self, used: KernelUse) -> KernelPace {
        match (self.fixed, self.kernels.get(&used.kernel)) {
            (Some(fixed), _) => KernelPace::Measured(fixed),
            (None, None) => KernelPace::Unknown,
            (None, Some(known)) if known.values == used.values => KernelPace::Measured(known.ms / known.work),
            (None, Some(known)) => KernelPace::WithOtherValues(known.ms / known.work),
        }
    }
}
