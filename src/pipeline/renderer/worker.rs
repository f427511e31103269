//! The render thread's loop.

use std::sync::PoisonError;
use std::time::Duration;

use super::inbox::{Errand, Shared, Wish};
use super::{Message, Shown};
use crate::gpu;
use crate::pipeline::store::Store;
use crate::pipeline::{Engine, Error, Settings, Watch};
use crate::plan::Key;

/// A hand that rests this long on a slider counts as stopped.
const REST: Duration = Duration::from_millis(150);
/// Chores wait until the canvas has asked for nothing for this long.
const QUIET: Duration = Duration::from_millis(300);

enum Task {
    Device(usize),
    Respond(Wish),
    Refine(Wish, u32),
    Errand(Errand),
    Probe([i32; 2]),
}

pub struct Worker<'a> {
    shared: &'a Shared,
    send: &'a dyn Fn(Message),
    memory: Option<usize>,
    engine: Result<Engine, Error>,
    /// The newest wishes, with the level that each was last shown at.
    shown: [Option<(Wish, u32)>; 2],
    photo: Option<Key>,
    fusion: bool,
}

impl<'a> Worker<'a> {
    pub fn new(shared: &'a Shared, send: &'a dyn Fn(Message), settings: Settings) -> Self {
        let engine = Engine::open(&settings);
        let worker =
            Self { shared, send, memory: settings.memory, engine, shown: [None, None], photo: None, fusion: true };
        worker.announce(worker.engine.as_ref().err().cloned());
        worker
    }

    fn announce(&self, failure: Option<Error>) {
        let current = self.engine.as_ref().ok().map(|engine| engine.device().index);
        (self.send)(Message::Devices { all: gpu::list().to_vec(), current });
        if let Some(error) = failure {
            (self.send)(Message::Failed(error, None));
        }
    }

    pub fn run(mut self) {
        while let Some(task) = self.next() {
            if let Ok(engine) = &mut self.engine {
                engine.fusion = self.fusion;
            }
            match task {
                Task::Device(index) => self.switch(index),
                Task::Respond(wish) => self.draw(wish, None),
                Task::Refine(wish, level) => self.draw(wish, Some(level)),
                Task::Errand(errand) => self.errand(errand),
                Task::Probe(pixel) => self.probe(pixel),
            }
        }
    }

    fn next(&mut self) -> Option<Task> {
        let mut inbox = self.shared.inbox();
        while !inbox.quit {
            if let Some(fusion) = inbox.fusion.take() {
                self.fusion = fusion;
                // Or the next frame would be all cache hits, and show no difference.
                self.engine.iter_mut().for_each(Engine::forget_results);
            }
            let draft = self.shown.iter().flatten().find(|(_, level)| *level > 0);
            let rest = draft
                .filter(|(wish, _)| wish.request.dragging)
                .map(|(wish, _)| REST.saturating_sub(wish.asked.elapsed()));
            // The older wish first, so that neither side of a split starves during a pan.
            let wish = inbox
                .wishes
                .iter_mut()
                .filter(|wish| wish.is_some())
                .min_by_key(|wish| wish.as_ref().map(|wish| wish.serial));
            if let Some(wish) = wish.and_then(Option::take) {
                return Some(Task::Respond(wish));
            } else if let Some(index) = inbox.device.take() {
                return Some(Task::Device(index));
            } else if let Some(rest) = rest.filter(|rest| !rest.is_zero()) {
                inbox = self.shared.changed.wait_timeout(inbox, rest).unwrap_or_else(PoisonError::into_inner).0;
            } else if let Some((wish, level)) = draft {
                return Some(Task::Refine(wish.clone(), *level));
            } else if let Some(task) =
                inbox.errands.pop_front().map(Task::Errand).or_else(|| inbox.probe.take().map(Task::Probe))
            {
                return Some(task);
            } else if !inbox.chores.is_empty() {
                let quiet = self.shown.iter().flatten().map(|(wish, _)| wish.asked.elapsed()).min().unwrap_or(QUIET);
                if quiet >= QUIET {
                    return inbox.chores.pop_front().map(Task::Errand);
                }
                inbox =
                    self.shared.changed.wait_timeout(inbox, QUIET - quiet).unwrap_or_else(PoisonError::into_inner).0;
            } else {
                inbox = self.shared.changed.wait(inbox).unwrap_or_else(PoisonError::into_inner);
            }
        }
        None
    }

    /// The old device stays if the new one does not start.
    fn switch(&mut self, index: usize) {
        let opened = Engine::open(&Settings { device: Some(index.to_string()), memory: self.memory });
        let failure = opened.as_ref().err().cloned();
        if opened.is_ok() {
            self.engine = opened;
        }
        self.announce(failure);
    }

    fn draw(&mut self, wish: Wish, refining: Option<u32>) {
        let slot = usize::from(wish.before);
        let photo = Some(wish.request.edit.picture.key);
        let changed = std::mem::replace(&mut self.photo, photo) != photo;
        let watch = Watch { interrupted: &|| self.shared.inbox().is_urgent(), ..Watch::NONE };
        let drawn = self.engine.as_mut().map_err(|error| error.clone()).and_then(|engine| {
            if changed {
                engine.clear();
            }
            let frame = match refining {
                None => engine.respond(&wish.request)?,
                Some(level) => engine.refine(&wish.request, level, &watch)?,
            };
            Ok((bytemuck::pod_collect_to_vec(engine.pixels(&frame)), frame))
        });
        if changed {
            self.shown = [None, None];
        }
        match drawn {
            Ok((pixels, frame)) => {
                let (level, shown) =
                    (frame.timings.level, Shown { frame, pixels, serial: wish.serial, asked: wish.asked });
                (self.send)(if wish.before { Message::Before(shown) } else { Message::After(shown) });
                self.shown[slot] = Some((wish, level));
            }
            Err(Error::Interrupted) => {}
            Err(error) => {
                self.shown[slot] = None;
                (self.send)(Message::Failed(error, Some(wish.serial)));
            }
        }
    }

    fn errand(&mut self, mut errand: Errand) {
        let is_foreign = errand.photo.is_some() && errand.photo != self.photo;
        let kept = self.engine.as_mut().ok().filter(|_| is_foreign).map(set_cache_aside);
        let engine = self.engine.as_mut().map_err(|error| error.clone());
        let done = (errand.work)(engine, &|| self.shared.inbox().is_urgent());
        if let (Ok(engine), Some(kept)) = (&mut self.engine, kept) {
            engine.store = kept;
        }
        if !done {
            self.shared.inbox().queue_for(&errand).push_front(errand);
        }
    }

    fn probe(&mut self, pixel: [i32; 2]) {
        let (Ok(engine), Some((wish, _))) = (&mut self.engine, &self.shown[0]) else { return };
        let watch = Watch { interrupted: &|| self.shared.inbox().is_urgent(), ..Watch::NONE };
        // A fault that matters shows in the next frame.
        if let Ok(value) = engine.probe(&wish.request, pixel, &watch) {
            (self.send)(Message::Probe(pixel, value));
        }
    }
}

/// Gives the engine an empty cache in what is free of the budget, a quarter at least, and returns the canvas's.
fn set_cache_aside(engine: &mut Engine) -> Store {
    let Engine { store, gpu, .. } = engine;
    let budget = store.budget;
    store.shrink_to(gpu, budget - budget / 4);
    std::mem::replace(store, Store::new(budget.saturating_sub(store.allocated).max(budget / 4)))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::pipeline::Renderer;
    use crate::pipeline::{RowKind, Zoom};
    use crate::testing::{Pixels, device, request};

    #[test]
    fn work_on_other_photos_neither_evicts_the_canvas_nor_stays_in_its_cache() {
        let mut renderer = Renderer::start(Settings { device: device(), memory: Some(8 << 20) }, || {});
        let view = |seed| request(&Pixels::photo(300, 200, seed).edit(&["exposure:ev=1"]), 300, 200, Zoom::Fit);
        let (canvas, chores) = (view(0), renderer.chores());
        let mut show = || {
            renderer.show(canvas.clone(), false);
            let exact = |message| match message {
                Message::After(shown) => Some(shown.frame.timings).filter(|timings| timings.level == 0),
                Message::Failed(error, _) => panic!("{error}"),
                _ => None,
            };
            renderer.messages.iter().find_map(exact).unwrap()
        };
        // The first frame that comes from the cache may still add a buffer to the pool.
        let before = [show(), show()][1].allocated_bytes;
        for seed in 1..12 {
            chores.preview(view(seed), 0, Arc::default()).unwrap();
        }
        let after = show();
        assert_eq!((after.of(RowKind::Upload).count(), after.of(RowKind::Kernel).count()), (0, 0));
        assert_eq!(after.allocated_bytes, before);
    }
}
