//! Work that would make the window wait, done on a thread of its own.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(ctx: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (ctx, (sender, receiver)) = (ctx.clone(), channel());
        std::thread::spawn(move || {
            // A dropped task no longer wants its result.
            let _ = sender.send(work());
            ctx.request_repaint();
        });
        Self(receiver)
    }

    /// Only for when the window has gone.
    pub fn wait(self) -> Option<T> {
        self.0.recv().ok()
    }

    /// The result once it is there, which empties the slot.
    pub fn finished(slot: &mut Option<Self>) -> Option<T> {
        let result = slot.as_ref()?.0.try_recv();
        if !matches!(result, Err(TryRecvError::Empty)) {
            *slot = None;
        }
        result.ok()
    }
}
