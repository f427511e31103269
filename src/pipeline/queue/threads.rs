//! The queue's own threads, which wait on the window's behalf: one for each view, one for probes, one for devices.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::mailbox::Mailbox;
use super::turns::Turns;
use super::{Message, Priority, Shown, ViewId};
use crate::gpu;
use crate::pipeline::{Engine, Error, Frame, Settings, ViewRequest};

/// A hand that rests this long on a slider counts as stopped.
const REST: Duration = Duration::from_millis(150);

/// A view's request, with its serial number and the time at which it was made.
pub struct Asked {
    pub request: ViewRequest,
    pub serial: u64,
    pub at: Instant,
}

pub struct Probe {
    pub request: ViewRequest,
    pub pixel: [i32; 2],
}

/// What each thread has: the way to the engine, and the way back to the window.
#[derive(Clone)]
pub struct Worker {
    pub turns: Arc<Turns>,
    pub outbox: Sender<Message>,
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

impl Worker {
    fn send(&self, message: Message) {
        // If the window has gone, nobody needs it.
        let _ = self.outbox.send(message);
        (self.wake)();
    }

    /// Answers the view's newest request at once, and then refines the answer until it is exact or outdated.
    pub fn serve_view(&self, view: ViewId, requests: &Mailbox<Asked>) {
        while let Some(mut asked) = requests.receive() {
            match self.answer(view, &mut asked, requests) {
                Ok(()) | Err(Error::Interrupted) => {}
                Err(error) => {
                    log::warn!("{view:?} could not be rendered: {error}");
                    self.send(Message::Failed(error, Some(asked.serial)));
                }
            }
        }
    }

    fn answer(&self, view: ViewId, asked: &mut Asked, requests: &Mailbox<Asked>) -> Result<(), Error> {
        let mut shown = self.turns.run(Priority::Frame, Some(view), &|| false, |engine, _| {
            // The hand may have moved on while this waited for its turn.
            if let Some(newer) = requests.take() {
                *asked = newer;
            }
            let frame = engine.respond(&asked.request)?;
            Ok(with_pixels(engine, frame, view, asked))
        })?;
        loop {
            let level = shown.frame.timings.level;
            self.send(if shown.view == ViewId::BEFORE { Message::Before(shown) } else { Message::After(shown) });
            if level > 0 && asked.request.dragging {
                requests.wait_for_news(REST.saturating_sub(asked.at.elapsed()));
            }
            if level == 0 || requests.has_news() {
                return Ok(());
            }
            shown = self.turns.run(Priority::Refinement, Some(view), &|| requests.has_news(), |engine, watch| {
                let frame = engine.refine(&asked.request, level, watch)?;
                Ok(with_pixels(engine, frame, view, asked))
            })?;
        }
    }

    pub fn serve_probes(&self, probes: &Mailbox<Probe>) {
        while let Some(Probe { request, pixel }) = probes.receive() {
            let value = self.turns.run(Priority::Interactive, None, &|| probes.has_news(), |engine, watch| {
                engine.probe(&request, pixel, watch)
            });
            // A fault that matters shows in the next frame.
            if let Ok(value) = value {
                self.send(Message::Probe(pixel, value));
            }
        }
    }

    /// Opens the first device, and then each one that is chosen. The old device stays if the new one does not start.
    pub fn serve_devices(&self, mut settings: Settings, choices: &Mailbox<usize>) {
        let mut current = None;
        loop {
            let opened = std::panic::catch_unwind(|| Engine::open(&settings)).unwrap_or(Err(Error::Stopped));
            let failure = opened.as_ref().err().cloned();
            let is_first = current.is_none();
            current = opened.as_ref().map(|engine| engine.device().index).ok().or(current);
            if is_first {
                self.turns.open(opened);
            } else if let Ok(engine) = opened {
                self.replace_engine(engine);
            }
            self.announce(current, failure);
            let Some(index) = choices.receive() else { return };
            settings.device = Some(index.to_string());
        }
    }

    fn replace_engine(&self, new: Engine) {
        // It fails only when the queue has closed.
        let _ = self.turns.run(Priority::Frame, None, &|| false, |engine, _| Ok(std::mem::replace(engine, new)));
    }

    fn announce(&self, current: Option<usize>, failure: Option<Error>) {
        self.send(Message::Devices { all: gpu::list().to_vec(), current });
        if let Some(error) = failure {
            log::warn!("the device did not start: {error}");
            self.send(Message::Failed(error, None));
        }
    }
}

fn with_pixels(engine: &Engine, frame: Frame, view: ViewId, asked: &Asked) -> Shown {
    let pixels = bytemuck::pod_collect_to_vec(engine.pixels(&frame));
    Shown { view, frame, pixels, device: engine.device().index, serial: asked.serial, asked: asked.at }
}
