//! Takes large transfers through pinned memory. A driver does the same with ordinary memory, but on one core, and in a
//! batch that takes several times as long as the kernels.

use std::ops::RangeInclusive;

use crate::gpu::{Area, DeviceKind, Gpu, Pinned};

const WORTHWHILE_BYTES: RangeInclusive<usize> = 8 << 20..=256 << 20;
/// Pinning takes longer than it saves on one photo's way there and back.
const FIRST_WORTHWHILE: usize = 3;
const MOST_THREADS: usize = 4;

#[derive(Default)]
pub struct Transit {
    pinned: Option<Pinned>,
    large_transfers: usize,
}

impl Transit {
    /// Room for these rows of ordinary memory, if they are better not sent directly.
    pub fn room_for(&mut self, gpu: &Gpu, rows: Area) -> Option<&mut [u8]> {
        let bytes = rows.width * rows.rows;
        if gpu.device.kind != DeviceKind::Discrete || !rows.is_contiguous() || !WORTHWHILE_BYTES.contains(&bytes) {
            return None;
        }
        self.large_transfers += 1;
        if self.large_transfers >= FIRST_WORTHWHILE && self.pinned.as_ref().is_none_or(|pinned| pinned.len() < bytes) {
            self.pinned = None;
            self.pinned = gpu.pinned(bytes).ok();
        }
        self.pinned.as_deref_mut()?.get_mut(..bytes)
    }
}

/// On threads of its own, because the shared ones may all be encoding.
pub fn copy_side_by_side(from: &[u8], to: &mut [u8]) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let part = from.len().div_ceil(threads);
    std::thread::scope(|scope| {
        for (from, to) in from.chunks(part).zip(to.chunks_mut(part)) {
            scope.spawn(|| to.copy_from_slice(from));
        }
    });
}
