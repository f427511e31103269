//! Work that other threads have the render thread do between frames.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;

use super::inbox::{Errand, Shared, Work};
use crate::pipeline::{Engine, Error, Export, Frame, ViewRequest, Watch};
use crate::plan::Key;

#[derive(Clone)]
pub struct Errands {
    pub(super) shared: Arc<Shared>,
    pub(super) are_chores: bool,
}

impl Errands {
    /// Renders an export of `photo`, and waits for it.
    pub fn export(
        &self,
        photo: Key,
        export: Export,
        cancel: Arc<AtomicBool>,
        progress: impl Fn(f32) + Send + 'static,
    ) -> Result<Export, Error> {
        let mut export = Some(export);
        self.run_on(Some(photo), cancel, move |engine, watch| {
            engine.export(export.as_mut().ok_or(Error::Stopped)?, &Watch { progress: &progress, ..*watch })?;
            export.take().ok_or(Error::Stopped)
        })
    }

    /// Renders a view at `level`, and waits for it and its RGBA8 pixels.
    pub fn preview(
        &self,
        request: ViewRequest,
        level: u32,
        cancel: Arc<AtomicBool>,
    ) -> Result<(Frame, Vec<u8>), Error> {
        let is_chore = self.are_chores;
        self.run_on(Some(request.edit.picture.key), cancel, move |engine, watch| {
            // Every photo's edit would have a fused program of its own to compile, for a few pixels.
            engine.fusion &= !is_chore;
            let frame = engine.preview(&request, level, watch)?;
            let pixels = engine.pixels(&frame).to_vec();
            Ok((frame, pixels))
        })
    }

    /// Waits for `work` on the canvas's photo to run on the render thread. After new input has interrupted it, it is
    /// called again.
    pub fn run<T: Send + 'static>(
        &self,
        cancel: Arc<AtomicBool>,
        work: impl FnMut(&mut Engine, &Watch<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.run_on(None, cancel, work)
    }

    fn run_on<T: Send + 'static>(
        &self,
        photo: Option<Key>,
        cancel: Arc<AtomicBool>,
        mut work: impl FnMut(&mut Engine, &Watch<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (done, result) = channel();
        let work: Work = Box::new(move |engine, urgent| {
            let cancelled = || cancel.load(Ordering::Relaxed);
            let watch = Watch { interrupted: &|| cancelled() || urgent(), ..Watch::NONE };
            let result =
                if cancelled() { Err(Error::Interrupted) } else { engine.and_then(|engine| work(engine, &watch)) };
            let again = matches!(result, Err(Error::Interrupted)) && !cancelled();
            if !again {
                // If nobody waits any more, nobody needs the result.
                let _ = done.send(result);
            }
            !again
        });
        let errand = Errand { work, photo, is_chore: self.are_chores };
        self.shared.post(move |inbox| {
            if !inbox.quit {
                inbox.queue_for(&errand).push_back(errand);
            }
        });
        result.recv().unwrap_or(Err(Error::Stopped))
    }
}
