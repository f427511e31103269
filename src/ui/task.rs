//! Work that would make the window wait, done on a thread of its own.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(ctx: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ctx = ctx.clone();
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            // A dropped task no longer wants its result.
            let _ = sender.send(work());
            ctx.request_repaint();
        });
        Self(receiver)
    }

    /// Blocks, so it is only for when the window has gone.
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

    /// The results that are there. Their tasks leave the list.
    pub fn all_finished(tasks: &mut Vec<Self>) -> Vec<T> {
        let mut results = Vec::new();
        for task in std::mem::take(tasks) {
            let mut slot = Some(task);
            results.extend(Self::finished(&mut slot));
            tasks.extend(slot);
        }
        results
    }
}
