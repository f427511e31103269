//! How many photos a batch has in hand at once, which is what bounds its memory.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// One to decode, one to render and one to encode.
const FEWEST: usize = 3;
/// With this many photos waiting for the device, decoding more would only fill memory.
const MOST_WAITING: usize = 3;
/// A photo's file, its decoder's buffers and its encoder's come on top of its pixels.
const OVERHEAD: usize = 2;

#[derive(Clone, Copy, Default)]
struct Load {
    in_hand: usize,
    waiting: usize,
    /// Of the largest photo so far, with its result.
    largest_bytes: usize,
}

pub struct Lanes {
    pub count: usize,
    memory_bytes: usize,
    load: Mutex<Load>,
    eased: Condvar,
}

impl Lanes {
    /// One for each core and one for the device, in half of the memory that is free.
    pub fn of_this_computer() -> Self {
        let free_bytes = sysinfo::System::new().map_or(0, |mut system| {
            system.refresh_memory();
            let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
            system.available_memory().min(container)
        });
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            count: (cores + 1).max(FEWEST),
            memory_bytes: (free_bytes / 2) as usize,
            load: Mutex::default(),
            eased: Condvar::new(),
        }
    }

    fn load(&self) -> MutexGuard<'_, Load> {
        self.load.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until there is room for another photo, which then counts as in hand for as long as `work` runs.
    pub fn with_photo<T>(&self, work: impl FnOnce() -> T) -> T {
        let waited = self.eased.wait_while(self.load(), |load| !load.has_room(self.memory_bytes));
        waited.unwrap_or_else(PoisonError::into_inner).in_hand += 1;
        let result = work();
        self.load().in_hand -= 1;
        self.eased.notify_all();
        result
    }

    /// A photo of this size waits for the device while `render` runs.
    pub fn with_device<T>(&self, bytes: usize, render: impl FnOnce() -> T) -> T {
        let mut load = self.load();
        load.waiting += 1;
        load.largest_bytes = load.largest_bytes.max(bytes);
        drop(load);
        self.eased.notify_all();
        let result = render();
        self.load().waiting -= 1;
        self.eased.notify_all();
        result
    }
}

impl Load {
    fn has_room(&self, memory_bytes: usize) -> bool {
        let fits = self.largest_bytes > 0 && (self.in_hand + 1) * OVERHEAD * self.largest_bytes <= memory_bytes;
        self.in_hand < FEWEST || (fits && self.waiting < MOST_WAITING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_three_photos_are_taken_only_if_they_fit_and_the_device_keeps_up() {
        let load = Load { in_hand: 4, waiting: 1, largest_bytes: 100 };
        assert!(load.has_room(1000));
        assert!(!load.has_room(999));
        assert!(!Load { waiting: 3, ..load }.has_room(1000));
        assert!(!Load { largest_bytes: 0, ..load }.has_room(1000));
        assert!(Load { in_hand: 2, waiting: 2, ..load }.has_room(0));
    }
}
