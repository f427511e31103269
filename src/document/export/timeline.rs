//! What each photo of a batch was doing when, and which part of the work held the batch back.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// The device is the limit if it works for this share of the time.
const BUSY: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Decoding,
    /// With the transfers to and from the device.
    Kernels,
    /// With writing the file.
    Encoding,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Decoding, Self::Kernels, Self::Encoding];

    pub fn name(self) -> &'static str {
        match self {
            Self::Decoding => "Decoding",
            Self::Kernels => "Kernels",
            Self::Encoding => "Encoding",
        }
    }

    /// What would help, if it is the limit.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Decoding => "Reading the photos is the limit. More cores or a faster disk would help.",
            Self::Kernels => "The edit is the limit. A faster graphics card, or fewer costly steps, would help.",
            Self::Encoding => "Writing the files is the limit. A smaller size, JPEG or a faster disk would help.",
        }
    }
}

#[derive(Clone)]
pub struct Stretch {
    pub phase: Phase,
    pub seconds: Range<f64>,
}

/// A clone shares the record, so the window can watch a batch as it runs.
#[derive(Clone)]
pub struct Timeline {
    started: Instant,
    stretches: Arc<Mutex<Vec<Stretch>>>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { started: Instant::now(), stretches: Arc::default() }
    }
}

impl Timeline {
    /// Notes a phase that ends now.
    pub fn note(&self, phase: Phase, since: Instant) {
        let seconds = (since - self.started).as_secs_f64()..self.started.elapsed().as_secs_f64();
        self.stretches.lock().unwrap_or_else(PoisonError::into_inner).push(Stretch { phase, seconds });
    }

    /// In the order that they ended.
    pub fn stretches(&self) -> Vec<Stretch> {
        self.stretches.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The seconds that all photos together spent in the phase.
pub fn seconds_in(stretches: &[Stretch], phase: Phase) -> f64 {
    let of_phase = stretches.iter().filter(|stretch| stretch.phase == phase);
    of_phase.fold(0.0, |sum, stretch| sum + stretch.seconds.end - stretch.seconds.start)
}

/// The phase that held the batch back. `None` until a photo has been written.
pub fn limit(stretches: &[Stretch]) -> Option<Phase> {
    stretches.iter().find(|stretch| stretch.phase == Phase::Encoding)?;
    let renders = || stretches.iter().filter(|stretch| stretch.phase == Phase::Kernels);
    // Before the first render and after the last, the device can only wait.
    let span = renders().next_back()?.seconds.end - renders().next()?.seconds.start;
    let [decoding, kernels, encoding] = Phase::ALL.map(|phase| seconds_in(stretches, phase));
    if kernels >= decoding.max(encoding) || (renders().count() > 3 && kernels >= BUSY * span) {
        Some(Phase::Kernels)
    } else if decoding >= encoding {
        Some(Phase::Decoding)
    } else {
        Some(Phase::Encoding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten photos, one a second, that take these many seconds in each phase.
    fn batch(lengths: [f64; 3]) -> Vec<Stretch> {
        let photo = |start: f64| {
            Phase::ALL
                .into_iter()
                .zip(lengths)
                .map(move |(phase, length)| Stretch { phase, seconds: start..start + length })
        };
        (0..10).map(f64::from).flat_map(photo).collect()
    }

    #[test]
    fn a_busy_device_is_the_limit_even_if_many_cores_spend_longer_decoding() {
        assert_eq!(limit(&batch([5.0, 0.95, 3.0])), Some(Phase::Kernels));
        assert_eq!(limit(&batch([5.0, 0.3, 3.0])), Some(Phase::Decoding));
        assert_eq!(limit(&batch([2.0, 0.3, 3.0])), Some(Phase::Encoding));
        assert_eq!(limit(&[]), None);
    }
}
