//! The stages of closing the window, and the signals that ask for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(any(unix, test))]
use egui::Context;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum QuitStage {
    #[default]
    Running,
    /// The focus has been dropped. One more frame lets a field hand over what was typed in it.
    Asked,
    /// Waiting for the last writes, to learn whether they fail.
    Saving,
    Closing,
}

/// The system has told the program to end. The window then saves what it can and closes, without a question.
#[derive(Clone, Default)]
pub struct Termination(Arc<AtomicBool>);

impl Termination {
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[cfg(any(unix, test))]
    pub fn request(&self, ctx: &Context) {
        self.0.store(true, Ordering::Relaxed);
        ctx.request_repaint();
    }

    /// Requests it on SIGTERM and SIGINT. If the window has not closed soon after, the signal has its usual effect.
    #[cfg(unix)]
    pub fn listen(&self, ctx: &Context) -> std::io::Result<()> {
        use signal_hook::consts::{SIGINT, SIGTERM};
        const PATIENCE: std::time::Duration = std::time::Duration::from_secs(5);

        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT])?;
        let termination = self.clone();
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            log::info!("quitting on signal {signal}");
            termination.request(&ctx);
            std::thread::sleep(PATIENCE);
            log::warn!("the window did not close in time");
            crate::io::end_by_signal(signal);
        });
        Ok(())
    }
}

#[derive(Default)]
pub struct Quit {
    pub stage: QuitStage,
    pub termination: Termination,
}
