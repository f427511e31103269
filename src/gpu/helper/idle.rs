//! The helpers that have loaded the drivers and have no work in hand.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Helper;

/// The one that worked last is last, and is used first.
static IDLE: Mutex<Vec<Helper>> = Mutex::new(Vec::new());

fn idle() -> MutexGuard<'static, Vec<Helper>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(in crate::gpu) fn keep(helper: Helper) {
    idle().push(helper);
}

pub(in crate::gpu) fn take() -> Option<Helper> {
    idle().pop()
}

/// Ends the one that has waited the longest, unless it is the only one.
pub(in crate::gpu) fn end_a_spare() {
    let mut helpers = idle();
    let spare = (helpers.len() > 1).then(|| helpers.remove(0));
    // Ending waits for the process, which others need not do.
    drop(helpers);
    drop(spare);
}

/// For the program's end. They would end by themselves, but in a container nothing may be left to collect them.
pub fn end_idle_helpers() {
    let helpers = std::mem::take(&mut *idle());
    drop(helpers);
}
