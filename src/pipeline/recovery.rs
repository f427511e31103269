//! What a render changes after a failure, so that another attempt is worthwhile.

use super::programs::Programs;
use super::{Engine, Error, Watch};
use crate::gpu::records::HOW_TO_FORGET;
use crate::gpu::{self, Gpu};
use crate::plan::Fusion;

const MIN_BUDGET: usize = 8 << 20;
/// How many failures of any kind may come before one of each kind ends the render.
const TRIES_AFTER_NO_MEMORY: usize = 8;
const TRIES_AFTER_BUILD: usize = 2;
const TRIES_AFTER_LOST_DEVICE: usize = 3;

/// What one render has learnt from its failures so far.
pub struct Recovery {
    pub fusion: Fusion,
    /// It did not fit beside other renders, so it now takes all of the memory.
    pub is_alone: bool,
    failures: usize,
}

impl Recovery {
    pub fn new(fusion: Fusion) -> Self {
        Self { fusion, is_alone: false, failures: 0 }
    }

    /// Prepares another attempt after `error`, or gives the error back. Nothing computed before it is trusted.
    pub fn recover(&mut self, engine: &mut Engine, error: Error, watch: &Watch<'_>) -> Result<(), Error> {
        let used = engine.store.allocated();
        let was_sharing = engine.store.has_paused_renders() || (watch.turn.is_some() && !self.is_alone);
        engine.clear();
        match &error {
            Error::Budget(_) if was_sharing => {
                log::info!("a render does not fit beside the others, and starts again with all of the memory");
                self.is_alone = true;
                if let Some(turn) = watch.turn {
                    turn.make_exclusive();
                }
                return Ok(());
            }
            Error::GroupLimit(limit) if (1..engine.shapes.max_group as usize).contains(limit) => {
                engine.shapes.max_group = *limit as i32;
            }
            Error::Device(gpu::Error::OutOfMemory { .. }) if self.failures < TRIES_AFTER_NO_MEMORY => {
                halve_budget(engine, used);
            }
            // The smaller, unfused programs may get past a compiler's bug.
            Error::Device(gpu::Error::Build { .. }) if self.failures < TRIES_AFTER_BUILD => {
                self.fusion = Fusion::BetweenSteps;
            }
            Error::Device(gpu::Error::CompilerCrashed { .. }) if self.fusion == Fusion::On => {
                self.fusion = Fusion::BetweenSteps;
            }
            Error::Device(gpu::Error::CompilerCrashed { device, kernel, how }) => {
                if !engine.change_device() {
                    return Err(error);
                }
                self.fusion = engine.fusion();
                gpu::warnings::post(format!(
                    "the compiler of {device} {how} on \"{kernel}\", and no plainer build got past it. Darkslide goes \
                     on with {}. {HOW_TO_FORGET}",
                    engine.device().name
                ));
            }
            Error::Device(gpu::Error::Failed { .. }) if self.failures < TRIES_AFTER_LOST_DEVICE => {
                // Some drivers report exhausted memory this way too.
                if self.failures > 0 {
                    halve_budget(engine, used);
                }
                reopen_device(engine)?;
            }
            _ => return Err(error),
        }
        self.failures += 1;
        log::warn!("rendering again, with a budget of {} MiB, after this: {error}", engine.store.budget >> 20);
        Ok(())
    }
}

/// Halves what was in use when memory ran out, but takes the budget no lower than an eighth in one go.
fn halve_budget(engine: &mut Engine, used: usize) {
    let budget = engine.store.budget;
    let halved = used.clamp(budget / 4, budget) / 2;
    engine.store.budget = halved.max(MIN_BUDGET.min(budget));
}

fn reopen_device(engine: &mut Engine) -> Result<(), Error> {
    engine.programs = Programs::default();
    engine.staging = None;
    engine.gpu = Gpu::open(engine.gpu.device.clone(), engine.gpu.faults().clone())?;
    Ok(())
}
