//! A channel that keeps only its newest value, because an older request is not worth answering.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

struct Slot<T> {
    value: Option<T>,
    closed: bool,
}

impl<T> Slot<T> {
    fn is_quiet(&self) -> bool {
        self.value.is_none() && !self.closed
    }
}

pub struct Mailbox<T> {
    slot: Mutex<Slot<T>>,
    changed: Condvar,
}

impl<T> Mailbox<T> {
    pub fn new() -> Self {
        Self { slot: Mutex::new(Slot { value: None, closed: false }), changed: Condvar::new() }
    }

    fn slot(&self) -> MutexGuard<'_, Slot<T>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn put(&self, value: T) {
        self.slot().value = Some(value);
        self.changed.notify_one();
    }

    pub fn close(&self) {
        *self.slot() = Slot { value: None, closed: true };
        self.changed.notify_one();
    }

    /// Whether it holds a value or has been closed.
    pub fn has_news(&self) -> bool {
        !self.slot().is_quiet()
    }

    pub fn take(&self) -> Option<T> {
        self.slot().value.take()
    }

    /// Waits for a value. `None` once it has been closed.
    pub fn receive(&self) -> Option<T> {
        let slot = self.changed.wait_while(self.slot(), |slot| slot.is_quiet());
        slot.unwrap_or_else(PoisonError::into_inner).value.take()
    }

    /// Sleeps until there is news, for at most `limit`.
    pub fn wait_for_news(&self, limit: Duration) {
        drop(self.changed.wait_timeout_while(self.slot(), limit, |slot| slot.is_quiet()));
    }
}
