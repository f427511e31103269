//! What waits for the render thread.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::pipeline::{Engine, Error, ViewRequest};
use crate::plan::Key;

#[derive(Clone)]
pub struct Wish {
    pub request: ViewRequest,
    pub serial: u64,
    pub asked: Instant,
    pub before: bool,
}

/// Work for the engine, given a test for new input. It returns false if that interrupted it, and is then called again.
pub type Work = Box<dyn FnMut(Result<&mut Engine, Error>, &dyn Fn() -> bool) -> bool + Send>;

pub struct Errand {
    pub work: Work,
    /// Work on any photo but the canvas's gets a cache of its own, which goes when it ends.
    pub photo: Option<Key>,
    pub is_chore: bool,
}

#[derive(Default)]
pub struct Inbox {
    /// The edit, and the unedited photo beside it.
    pub wishes: [Option<Wish>; 2],
    pub probe: Option<[i32; 2]>,
    pub errands: VecDeque<Errand>,
    pub chores: VecDeque<Errand>,
    pub device: Option<usize>,
    pub fusion: Option<bool>,
    pub quit: bool,
}

impl Inbox {
    pub fn queue_for(&mut self, errand: &Errand) -> &mut VecDeque<Errand> {
        if errand.is_chore { &mut self.chores } else { &mut self.errands }
    }

    pub fn is_urgent(&self) -> bool {
        self.quit || self.device.is_some() || self.wishes.iter().any(Option::is_some)
    }
}

#[derive(Default)]
pub struct Shared {
    pub inbox: Mutex<Inbox>,
    pub changed: Condvar,
}

impl Shared {
    pub fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, change: impl FnOnce(&mut Inbox)) {
        change(&mut self.inbox());
        self.changed.notify_one();
    }
}
