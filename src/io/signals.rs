//! Ending on a signal without leaving a temporary file behind.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::SIGINT;

/// A flag that Ctrl+C raises, to cancel the work. A second Ctrl+C, SIGTERM or SIGHUP removes the temporary files of
/// the writes in progress and ends the process at once, as that signal would.
pub fn cancel_on_signal() -> Arc<AtomicBool> {
    let cancel = Arc::default();
    if let Err(error) = watch(Arc::clone(&cancel)) {
        log::warn!("cannot handle signals: {error}");
    }
    cancel
}

#[cfg(unix)]
fn watch(cancel: Arc<AtomicBool>) -> std::io::Result<()> {
    use std::sync::atomic::Ordering;

    use signal_hook::consts::{SIGHUP, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    // A handler would undo `nohup`.
    if is_ignored(SIGHUP) == Some(false) {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in signals.forever() {
            let is_first_interrupt = signal == SIGINT && !cancel.swap(true, Ordering::Relaxed);
            if !is_first_interrupt {
                end_by_signal(signal);
            }
        }
    })?;
    Ok(())
}

/// Windows calls a handler on a thread of its own, but offers no way to wait for one. So the flag is polled.
#[cfg(not(unix))]
fn watch(cancel: Arc<AtomicBool>) -> std::io::Result<()> {
    use std::sync::atomic::Ordering;

    let pressed = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, Arc::clone(&pressed))?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(20));
            if pressed.swap(false, Ordering::Relaxed) && cancel.swap(true, Ordering::Relaxed) {
                end_by_signal(SIGINT);
            }
        }
    })?;
    Ok(())
}

/// Removes the temporary files of the writes in progress, and ends the process as the signal would have.
pub fn end_by_signal(signal: c_int) {
    super::abandon_writes();
    signal_hook::low_level::emulate_default_handler(signal).ok();
}

/// Only Linux tells this without unsafe code.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}
