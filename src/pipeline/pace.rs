//! How fast the device is, learnt from its own timings.

/// Until there is a measurement: about an integrated GPU, in milliseconds for a unit of work.
const FIRST_GUESS: f64 = 1e-6;
/// Old measurements fade over this much device time, so that tiny frames, which are all overhead, barely count.
const MEMORY_MS: f64 = 150.0;

/// Recent device time, and the work that was done in it. A unit of work is one `float4` copy of a pixel.
pub struct Pace {
    ms: f64,
    work: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { ms: 0.05, work: 0.05 / FIRST_GUESS }
    }
}

impl Pace {
    /// A pace that no measurement changes noticeably.
    #[cfg(test)]
    pub fn fixed(ms_per_work: f64) -> Self {
        Self { ms: 1e100 * ms_per_work, work: 1e100 }
    }

    pub fn learn(&mut self, work: f64, ms: f64) {
        let kept = (-ms / MEMORY_MS).exp();
        *self = Self { ms: self.ms * kept + ms, work: self.work * kept + work };
    }

    /// How long this much work should take.
    pub fn ms(&self, work: f64) -> f64 {
        work * self.ms / self.work
    }
}
