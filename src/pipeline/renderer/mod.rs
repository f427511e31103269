//! The render thread. It finishes the frame in hand, takes the newest request and drops those between. Refinement,
//! errands such as exports, probes, and chores such as thumbnails come after that, in this order, and new input
//! interrupts them.

mod errands;
mod inbox;
mod worker;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use errands::Errands;
use inbox::{Inbox, Shared, Wish};
use worker::Worker;

use super::{Error, Frame, Settings, ViewRequest};
use crate::gpu::Device;

/// On quitting, a user's kernel that has run this long counts as hung.
const LAST_KERNEL: Duration = Duration::from_secs(3);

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
