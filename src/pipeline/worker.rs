//! The render thread. It finishes the frame in hand, takes the newest request and drops those between. Refinement,
//! errands such as exports, probes, and chores such as thumbnails come after that, in this order, and new input
//! interrupts them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::store::Store;
use super::{Engine, Error, Export, Frame, Settings, ViewRequest, Watch};
use crate::gpu::{self, Device};
use crate::plan::Key;

/// A hand that rests this long on a slider counts as stopped.
const REST: Duration = Duration::from_millis(150);
/// On quitting, a user's kernel that has run this long counts as hung.
const LAST_KERNEL: Duration = Duration::from_secs(3);
/// Chores wait until the canvas has asked for nothing for this long.
const QUIET: Duration = Duration::from_millis(300);

/// A frame with its pixels, as RGBA8 with straight alpha.
pub struct Shown {
    pub frame: Frame,
    pub pixels: Vec<u32>,
    /// The number that [`Renderer::show`] returned, and when it was called.
    pub serial: u64,
    pub asked: Instant,
}

pub enum Message {
    Devices {
        all: Vec<Device>,
        current: Option<usize>,
    },
    After(Shown),
    Before(Shown),
    Probe([i32; 2], [f32; 4]),
    /// With the serial of the request that failed, if it was one.
    Failed(Error, Option<u64>),
}

#[derive(Clone)]
struct Wish {
    request: ViewRequest,
    serial: u64,
    asked: Instant,
    before: bool,
}

/// Work for the engine, given a test for new input. It returns false if that interrupted it, and is then called again.
type Work = Box<dyn FnMut(Result<&mut Engine, Error>, &dyn Fn() -> bool) -> bool + Send>;

struct Errand {
    work: Work,
    /// Work on any photo but the canvas's gets a cache of its own, which goes when it ends.
    photo: Option<Key>,
    is_chore: bool,
}

#[derive(Default)]
struct Inbox {
    /// The edit, and the unedited photo beside it.
    wishes: [Option<Wish>; 2],
    probe: Option<[i32; 2]>,
    errands: VecDeque<Errand>,
    chores: VecDeque<Errand>,
    device: Option<usize>,
    fusion: Option<bool>,
    quit: bool,
}

impl Inbox {
    fn queue_for(&mut self, errand: &Errand) -> &mut VecDeque<Errand> {
        if errand.is_chore { &mut self.chores } else { &mut self.errands }
    }

    fn is_urgent(&self) -> bool {
        self.quit || self.device.is_some() || self.wishes.iter().any(Option::is_some)
    }
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    changed: Condvar,
}

impl Shared {
    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, change: impl FnOnce(&mut Inbox)) {
        change(&mut self.inbox());
        self.changed.notify_one();
    }
}

/// The handle on the render thread. Only dropping it waits.
pub struct Renderer {
    shared: Arc<Shared>,
    messages: Receiver<Message>,
    serial: u64,
    thread: Option<JoinHandle<()>>,
}

impl Renderer {
    /// `wake` is called after each message.
    pub fn start(settings: Settings, wake: impl Fn() + Send + 'static) -> Self {
        let (shared, (outbox, messages)) = (Arc::new(Shared::default()), channel());
        let theirs = Arc::clone(&shared);
        let thread = std::thread::spawn(move || {
            let send = move |message| {
                let _ = outbox.send(message);
                wake();
            };
            let run = || Worker::new(&theirs, &send, settings).run();
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err() {
                send(Message::Failed(Error::Stopped, None));
            }
            theirs.post(|inbox| *inbox = Inbox { quit: true, ..Inbox::default() });
        });
        Self { shared, messages, serial: 0, thread: Some(thread) }
    }

    pub fn messages(&self) -> Vec<Message> {
        self.messages.try_iter().collect()
    }

    /// Asks for the edit, or for the photo to compare it with. Returns the request's serial number.
    pub fn show(&mut self, request: ViewRequest, before: bool) -> u64 {
        self.serial += 1;
        let wish = Wish { request, serial: self.serial, asked: Instant::now(), before };
        self.shared.post(|inbox| inbox.wishes[usize::from(before)] = Some(wish));
        self.serial
    }

    pub fn probe(&self, pixel: [i32; 2]) {
        self.shared.post(|inbox| inbox.probe = Some(pixel));
    }

    pub fn use_device(&self, index: usize) {
        self.shared.post(|inbox| inbox.device = Some(index));
    }

    pub fn set_fusion(&self, on: bool) {
        self.shared.post(|inbox| inbox.fusion = Some(on));
    }

    /// The means for another thread to use the engine between frames.
    pub fn errands(&self) -> Errands {
        Errands { shared: Arc::clone(&self.shared), are_chores: false }
    }

    /// The same, for work that can wait until the user pauses.
    pub fn chores(&self) -> Errands {
        Errands { are_chores: true, ..self.errands() }
    }
}

#[derive(Clone)]
pub struct Errands {
    shared: Arc<Shared>,
    are_chores: bool,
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

impl Drop for Renderer {
    fn drop(&mut self) {
        self.shared.post(|inbox| inbox.quit = true);
        while self.thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
            // A user's kernel may never end, and the driver would wait for it at exit too. Edits are saved by now.
            if super::guard::running().is_some_and(|(_, time)| time > LAST_KERNEL) {
                signal_hook::low_level::exit(1);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

enum Task {
    Device(usize),
    Respond(Wish),
    Refine(Wish, u32),
    Errand(Errand),
    Probe([i32; 2]),
}

struct Worker<'a> {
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
    fn new(shared: &'a Shared, send: &'a dyn Fn(Message), settings: Settings) -> Self {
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

    fn run(mut self) {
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
    use super::*;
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
