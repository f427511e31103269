//! Jobs that other threads put in the queue and wait for: exports, thumbnails and measurements.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Priority;
use super::turns::Turns;
use crate::pipeline::{Engine, Error, Export, Frame, Settings, ViewRequest, Watch};

/// Any thread's way into the queue, at one priority. Each call blocks, so the window's own thread makes none.
#[derive(Clone)]
pub struct Jobs {
    pub(super) turns: Arc<Turns>,
    pub(super) priority: Priority,
}

impl Jobs {
    /// A queue without a window. The device opens in the background, and each job fails if it does not.
    pub fn opening(settings: Settings) -> Self {
        let turns = Arc::<Turns>::default();
        let opened = Arc::clone(&turns);
        std::thread::spawn(move || {
            opened.open(std::panic::catch_unwind(|| Engine::open(&settings)).unwrap_or(Err(Error::Stopped)));
        });
        Self { turns, priority: Priority::Interactive }
    }

    /// A queue without a window, on a device that is open already.
    pub fn on(engine: Engine) -> Self {
        let turns = Arc::<Turns>::default();
        turns.open(Ok(engine));
        Self { turns, priority: Priority::Interactive }
    }

    /// Renders an export. It runs at [`Priority::Export`], or at this handle's priority if that is less urgent.
    pub fn export(&self, mut export: Export, cancel: Arc<AtomicBool>, progress: impl Fn(f32)) -> Result<Export, Error> {
        let jobs = Self { priority: self.priority.max(Priority::Export), ..self.clone() };
        jobs.run(cancel, |engine, watch| engine.export(&mut export, &Watch { progress: &progress, ..*watch }))?;
        Ok(export)
    }

    /// Renders a view at `level`, and returns it with its RGBA8 pixels. What it computed stays in the cache.
    pub fn preview(
        &self,
        request: ViewRequest,
        level: u32,
        cancel: Arc<AtomicBool>,
    ) -> Result<(Frame, Vec<u8>), Error> {
        self.run(cancel, |engine, watch| {
            if self.priority == Priority::Background {
                // Every photo's edit would have a fused program of its own to compile, for a few pixels.
                engine.fusion = false;
            }
            engine.preview_to_vec(&request, level, watch)
        })
    }

    /// Runs `work` on this thread when its turn comes. Each render that is given the watch pauses for other jobs.
    pub fn run<T>(
        &self,
        cancel: Arc<AtomicBool>,
        work: impl FnOnce(&mut Engine, &Watch<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.turns.run(self.priority, None, &|| cancel.load(Ordering::Relaxed), work)
    }
}
