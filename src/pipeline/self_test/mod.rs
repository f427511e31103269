//! Checks a driver: generated vector kernels against the host, and then every kernel that Darkslide has.
//!
//! `known` has the cases whose answers follow from a formula: one for each filter, and some for the passes that many
//! share. `derived` finds a case for each kernel that those do not reach.

mod case;
mod derived;
mod known;
#[cfg(test)]
mod matrix;
mod merges;
#[cfg(test)]
mod tests;
mod vectors;

use case::{Case, Engines};
#[cfg(test)]
pub(super) use known::known_step;

use super::{Engine, Error};
use crate::gpu::{Clock, Device};
use crate::plan::{Shapes, Size};

/// Copies of the first settle most clocks. A fast GPU needs the second, to take longer than the host takes to wake.
const TIMED_SIZES: [Size; 2] = [Size::new(1024, 1024), Size::new(4096, 2048)];
/// A clock that is neither trusted nor wrong after this many rounds of copying stays so.
const CLOCK_ROUNDS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The kernels that nearly every edit uses.
    Quick,
    Full,
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Check {
    pub name: String,
    pub cases: usize,
    /// What the driver got wrong that would spoil a photo. Empty if the check passed.
    pub failures: Vec<String>,
    /// What else it got wrong.
    pub notes: Vec<String>,
}

/// Reports each check as it ends, for as long as `report` returns true. It fails only if the device does not start.
pub fn self_test(
    device: &Device,
    extent: Extent,
    seed: u64,
    mut report: impl FnMut(Check) -> bool,
) -> Result<(), Error> {
    let mut engines = Engines::on(device)?;
    let cases = cases(extent, engines.usual.shapes)?;
    // The quick form runs beside the user's work, and so takes one core at a time.
    if extent == Extent::Full {
        for case in cases.iter().rev() {
            case.start_builds(&mut engines);
        }
    }
    let mut random = fastrand::Rng::with_seed(seed);
    for element in vectors::elements(extent, device.has_doubles) {
        if !report(vectors::check(&engines.usual.gpu, element, &mut random)) {
            return Ok(());
        }
    }
    for case in cases {
        if !report(case.check(&mut engines)) {
            return Ok(());
        }
    }
    let mut check = Check { name: "clock".to_owned(), cases: 1, ..Check::default() };
    match engines.usual.check_clock() {
        Ok(clock) if clock.is_wrong() => check.notes.push(format!("it {}", clock.verdict())),
        Ok(_) => {}
        Err(error) => check.failures.push(error.to_string()),
    }
    report(check);
    Ok(())
}

fn cases(extent: Extent, shapes: Shapes) -> Result<Vec<Case>, Error> {
    let mut cases = known::cases(extent)?;
    if extent == Extent::Full {
        cases.extend(derived::cases(&cases, shapes));
    }
    Ok(cases)
}

impl Engine {
    /// Times plain copies until it is known whether the device's clock is right.
    pub fn check_clock(&mut self) -> Result<Clock, Error> {
        let [first, later] = TIMED_SIZES;
        for round in 0..CLOCK_ROUNDS {
            self.copy_ms(if round == 0 { first } else { later })?;
            if self.pace.clock.is_trusted() || self.pace.clock.is_wrong() {
                break;
            }
        }
        Ok(self.pace.clock)
    }
}
