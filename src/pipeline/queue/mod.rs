//! One fair queue of jobs over one engine, and so over one cache and one budget.
//!
//! The window asks for views with [`RenderQueue::show_view`] and never waits. Other threads run exports, thumbnails
//! and measurements through [`Jobs`]. `policy` decides whose turn it is, and `turns` passes the engine round.

mod jobs;
mod mailbox;
mod policy;
#[cfg(test)]
mod tests;
mod threads;
mod turns;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use jobs::Jobs;
use mailbox::Mailbox;
pub use policy::{LONGEST_SLICE_MS, Priority};
use threads::{Asked, Probe, Worker};
pub use turns::Turn;

use super::client::ViewId;
use super::{Error, Frame, Settings, ViewRequest};
use crate::gpu::Device;

/// On quitting, a user's kernel that has run this long counts as hung.
const HUNG_KERNEL: Duration = Duration::from_secs(3);

/// A frame with its pixels, as RGBA8 with straight alpha.
pub struct Shown {
    pub view: ViewId,
    pub frame: Frame,
    pub pixels: Vec<u32>,
    /// The index of the device that made it. The engine moves on from one that cannot build a kernel.
    pub device: usize,
    /// The number that [`RenderQueue::show_view`] returned, and when it was called.
    pub serial: u64,
    pub asked: Instant,
}

pub enum Message {
    Devices {
        all: Vec<Device>,
        current: Option<usize>,
    },
    /// A frame of any view but [`ViewId::BEFORE`].
    After(Shown),
    Before(Shown),
    Probe([i32; 2], [f32; 4]),
    /// With the serial number of the request that failed, if it was one.
    Failed(Error, Option<u64>),
}

/// The window's handle on the queue. Only dropping it waits.
pub struct RenderQueue {
    worker: Worker,
    messages: Receiver<Message>,
    views: HashMap<ViewId, Arc<Mailbox<Asked>>>,
    probes: Arc<Mailbox<Probe>>,
    device_choices: Arc<Mailbox<usize>>,
    threads: Vec<JoinHandle<()>>,
    /// The canvas's newest request, which is the one that probes read.
    canvas: Option<ViewRequest>,
    serial: u64,
}

impl RenderQueue {
    /// `wake` is called after each message.
    pub fn start(settings: Settings, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (outbox, messages) = channel();
        let worker = Worker { turns: Arc::default(), outbox, wake: Arc::new(wake) };
        let mut threads = Vec::new();
        let device_choices = spawn(&worker, &mut threads, |worker, choices| worker.serve_devices(settings, choices));
        let probes = spawn(&worker, &mut threads, Worker::serve_probes);
        Self { worker, messages, views: HashMap::new(), probes, device_choices, threads, canvas: None, serial: 0 }
    }

    pub fn messages(&self) -> Vec<Message> {
        self.messages.try_iter().collect()
    }

    /// Asks for a frame, in place of the view's last request. Returns the request's serial number.
    pub fn show_view(&mut self, view: ViewId, request: ViewRequest) -> u64 {
        if view == ViewId::CANVAS {
            self.canvas = Some(request.clone());
        }
        let requests = self.views.entry(view).or_insert_with(|| {
            spawn(&self.worker, &mut self.threads, move |worker, requests| worker.serve_view(view, requests))
        });
        self.serial += 1;
        requests.put(Asked { request, serial: self.serial, at: Instant::now() });
        self.worker.turns.wake();
        self.serial
    }

    /// Stops refining a view that has left the screen.
    pub fn hide_view(&mut self, view: ViewId) {
        if let Some(requests) = self.views.remove(&view) {
            requests.close();
            self.worker.turns.wake();
        }
        self.threads.retain(|thread| !thread.is_finished());
    }

    /// Asks for the canvas's edit, or for the picture to compare it with, which goes when the photo changes.
    pub fn show(&mut self, request: ViewRequest, before: bool) -> u64 {
        if self.canvas.as_ref().is_some_and(|canvas| canvas.edit.picture.key != request.edit.picture.key) {
            self.hide_view(ViewId::BEFORE);
        }
        self.show_view(if before { ViewId::BEFORE } else { ViewId::CANVAS }, request)
    }

    /// Asks for the value of one pixel of the canvas's edit.
    pub fn probe(&self, pixel: [i32; 2]) {
        if let Some(request) = self.canvas.clone() {
            self.probes.put(Probe { request, pixel });
        }
    }

    pub fn use_device(&self, index: usize) {
        self.device_choices.put(index);
    }

    pub fn set_fusion(&self, on: bool) {
        self.worker.turns.set_fusion(on);
    }

    pub fn jobs(&self, priority: Priority) -> Jobs {
        Jobs { turns: Arc::clone(&self.worker.turns), priority }
    }
}

/// Starts a thread that serves a new mailbox, and returns the mailbox.
fn spawn<T: Send + 'static>(
    worker: &Worker,
    threads: &mut Vec<JoinHandle<()>>,
    serve: impl FnOnce(&Worker, &Mailbox<T>) + Send + 'static,
) -> Arc<Mailbox<T>> {
    let mailbox = Arc::new(Mailbox::new());
    let (worker, served) = (worker.clone(), Arc::clone(&mailbox));
    threads.push(std::thread::spawn(move || serve(&worker, &served)));
    mailbox
}

impl Drop for RenderQueue {
    fn drop(&mut self) {
        let turns = &self.worker.turns;
        for requests in self.views.values() {
            requests.close();
        }
        self.probes.close();
        self.device_choices.close();
        turns.close();
        while turns.job_count() > 0 || !self.threads.iter().all(JoinHandle::is_finished) {
            // A user's kernel may never end, and the driver would wait for it at exit too. Edits are saved by now.
            if super::guard::running().is_some_and(|(_, time)| time > HUNG_KERNEL) {
                crate::io::abandon_writes();
                signal_hook::low_level::exit(1);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        turns.drop_engine();
    }
}
