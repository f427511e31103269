//! Turns a codec's panic into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

static RUNNING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`. If it panics, gives the panic's message and prints nothing.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            // Rayon carries a worker's panic back to the thread that is catching.
            let in_worker = rayon::current_thread_index().is_some() && RUNNING.load(Ordering::SeqCst) > 0;
            if !CATCHING.get() && !in_worker {
                report(info);
            }
        }));
    });

    RUNNING.fetch_add(1, Ordering::SeqCst);
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    RUNNING.fetch_sub(1, Ordering::SeqCst);

    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or("no message").to_owned(),
    })
}
