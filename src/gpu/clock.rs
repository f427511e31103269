//! Checks a device's clock against the host's.
//!
//! Apple silicon reports times 42 times too short, and older Mesa a nanosecond for everything. The check needs no work
//! of its own: commands cannot take longer than the host saw pass, and sooner or later they must fill most of it.

/// A clock is proven once commands fill this share of the host's time. No clock that is much too slow can do that.
const PROVING_SHARE: f64 = 1.0 / 3.0;
/// A clock is too fast if commands take this many times the host's time, and `ROUNDING_MS` more.
const TOO_FAST: f64 = 1.5;
const ROUNDING_MS: f64 = 0.5;
/// A true clock can jump once, as in a computer's sleep. It is believed again after it has agreed this many times.
const AGREEMENTS_AFTER_JUMP: u32 = 50;
/// A clock is too slow if it is still not proven after the host has waited this long for the device.
const PATIENCE_MS: f64 = 50.0;
/// One wait counts for no more than this, since it may have been a wait for another program.
const LONGEST_WAIT_MS: f64 = 20.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    is_proven: bool,
    /// Since it last ran too fast.
    agreements_owed: u32,
    waited_ms: f64,
}

impl Clock {
    /// Takes in some commands that ran one after another: the sum of their times on the device's clock, the host's time
    /// from enqueueing the first to seeing the last end, and how much of that the host spent waiting.
    pub fn compare(&mut self, device_ms: f64, host_ms: f64, waited_ms: f64) {
        if device_ms > TOO_FAST * host_ms + ROUNDING_MS {
            self.agreements_owed = AGREEMENTS_AFTER_JUMP;
        } else if device_ms > PROVING_SHARE * host_ms {
            self.is_proven = true;
            // In a shorter time, a clock that is too fast could hide in the rounding.
            if host_ms > ROUNDING_MS {
                self.agreements_owed = self.agreements_owed.saturating_sub(1);
            }
        }
        self.waited_ms += waited_ms.min(LONGEST_WAIT_MS);
    }

    /// Whether anything may be decided by its times.
    pub fn is_trusted(self) -> bool {
        self.is_proven && self.agreements_owed == 0
    }

    /// Whether its times are not even worth showing. At first a clock is neither trusted nor wrong.
    pub fn is_wrong(self) -> bool {
        self.agreements_owed > 0 || (!self.is_proven && self.waited_ms > PATIENCE_MS)
    }

    /// It follows "the clock".
    pub fn verdict(self) -> &'static str {
        if self.is_trusted() {
            "agrees with the host's"
        } else if self.is_wrong() {
            "is wrong, so the host's is used"
        } else {
            "has not been confirmed, so the host's decides"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After kernels of several lengths, each with some delay before the host hears of its end.
    fn clock_that_reports(report: impl Fn(f64) -> f64) -> Clock {
        let mut clock = Clock::default();
        for (ms, delay_ms) in [(0.01, 0.2), (0.02, 400.0), (12.0, 0.1), (15.0, 0.1), (9.0, 30.0)] {
            clock.compare(report(ms), ms + delay_ms, ms + delay_ms);
        }
        clock
    }

    #[test]
    fn only_a_true_clock_is_trusted_however_late_the_host_wakes() {
        let sound = clock_that_reports(|ms| ms);
        assert!(sound.is_trusted() && !sound.is_wrong());
        for wrong in
            [clock_that_reports(|ms| ms / 42.0), clock_that_reports(|ms| ms * 42.0), clock_that_reports(|_| 1e-6)]
        {
            assert!(wrong.is_wrong() && !wrong.is_trusted(), "{wrong:?}");
        }
    }

    #[test]
    fn a_clock_that_jumped_once_is_trusted_again() {
        let mut clock = clock_that_reports(|ms| ms);
        clock.compare(3.6e6, 10.0, 10.0);
        assert!(clock.is_wrong());
        for _ in 0..AGREEMENTS_AFTER_JUMP {
            clock.compare(9.0, 10.0, 10.0);
        }
        assert!(clock.is_trusted());
    }
}
