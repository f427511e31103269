//! Tells the user of a driver's faults that were worked around. They come from any thread, and belong to no render.

use std::sync::{Mutex, MutexGuard, PoisonError};

struct Warnings {
    listener: Option<Box<dyn Fn(String) + Send>>,
    /// Those that came before there was a listener.
    unheard: Vec<String>,
}

fn warnings() -> MutexGuard<'static, Warnings> {
    static WARNINGS: Mutex<Warnings> = Mutex::new(Warnings { listener: None, unheard: Vec::new() });
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sends every warning to `listener`, in place of any earlier one.
pub fn listen(listener: impl Fn(String) + Send + 'static) {
    let mut warnings = warnings();
    for warning in warnings.unheard.drain(..) {
        listener(warning);
    }
    warnings.listener = Some(Box::new(listener));
}

pub fn post(warning: String) {
    log::warn!("{warning}");
    let mut warnings = warnings();
    match &warnings.listener {
        Some(listener) => listener(warning),
        None => warnings.unheard.push(warning),
    }
}
