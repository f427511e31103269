//! The device's buffers, and the pool of spare ones.
//!
//! A [`Piece`] only names its buffer. So dropping [`Buffers`] frees the device's memory at once, even that of a render
//! that is paused on another thread.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::gpu::Buffer;
use crate::io::Source;
use crate::plan::Rect;

/// Buffer sizes come in steps of at most a sixteenth, so that tiles of nearly one size share buffers.
pub fn buffer_bytes(bytes: usize) -> usize {
    bytes.next_multiple_of((bytes.next_power_of_two() / 32).max(256))
}

/// The photo that something on the device was last used for. It does not keep the photo's pixels on the host.
#[derive(Clone, Default)]
pub struct Photo(Weak<Source>);

impl Photo {
    pub fn of(source: &Arc<Source>) -> Self {
        Self(Arc::downgrade(source))
    }

    /// The program no longer has the decoded photo, so nothing can ask for its results again.
    pub fn is_gone(&self) -> bool {
        self.0.strong_count() == 0
    }
}

#[derive(Clone, Copy)]
struct Slot {
    id: u64,
    bytes: usize,
}

/// The buffers that no piece has, oldest first.
#[derive(Clone, Default)]
struct Pool(Arc<Mutex<Vec<Slot>>>);

impl Pool {
    fn slots(&self) -> MutexGuard<'_, Vec<Slot>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One region of one stage's result. It never changes once written, and its buffer returns to the pool on drop.
pub struct Piece {
    pub rect: Rect,
    slot: Slot,
    pool: Pool,
}

impl Piece {
    pub fn bytes(&self) -> usize {
        self.slot.bytes
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.pool.slots().push(self.slot);
    }
}

struct Allocation {
    buffer: Buffer,
    photo: Photo,
}

#[derive(Default)]
pub struct Buffers {
    allocations: HashMap<u64, Allocation>,
    pool: Pool,
    /// Those of the latest render's stages, when they are computed whole.
    pub wanted_sizes: Vec<usize>,
    next_id: u64,
    bytes: usize,
}

impl Buffers {
    /// Of all the buffers, the spare ones too.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn spare_bytes(&self) -> usize {
        self.pool.slots().iter().map(|slot| slot.bytes).sum()
    }

    pub fn get(&self, piece: &Piece) -> &Buffer {
        &self.allocations[&piece.slot.id].buffer
    }

    pub fn add(&mut self, buffer: Buffer, rect: Rect, photo: &Photo) -> Piece {
        let slot = Slot { id: self.next_id, bytes: buffer.bytes() };
        self.next_id += 1;
        self.bytes += slot.bytes;
        self.allocations.insert(slot.id, Allocation { buffer, photo: photo.clone() });
        Piece { rect, slot, pool: self.pool.clone() }
    }

    /// A piece in the smallest spare buffer that has one of these sizes, if there is one.
    pub fn reuse(&mut self, sizes: RangeInclusive<usize>, rect: Rect, photo: &Photo) -> Option<Piece> {
        let mut spares = self.pool.slots();
        // The newest is the likeliest to be in a CPU's cache.
        let index =
            (0..spares.len()).rev().filter(|&i| sizes.contains(&spares[i].bytes)).min_by_key(|&i| spares[i].bytes)?;
        let slot = spares.remove(index);
        self.allocations.get_mut(&slot.id)?.photo = photo.clone();
        Some(Piece { rect, slot, pool: self.pool.clone() })
    }

    /// Of the spare buffers that have none of the wanted sizes.
    pub fn unwanted_bytes(&self) -> usize {
        self.pool.slots().iter().map(|slot| slot.bytes).filter(|bytes| !self.wanted_sizes.contains(bytes)).sum()
    }

    /// Frees the oldest spare that is not wanted, or else the one that comes nearest to making room for `bytes`.
    pub fn free_a_spare(&mut self, bytes: usize) {
        let mut spares = self.pool.slots();
        let unwanted = spares.iter().position(|slot| !self.wanted_sizes.contains(&slot.bytes));
        let nearest = (0..spares.len()).min_by_key(|&i| spares[i].bytes.abs_diff(bytes));
        let Some(slot) = unwanted.or(nearest).map(|index| spares.remove(index)) else { return };
        drop(spares);
        self.free(slot);
    }

    /// But for those of a wanted size, which the next photo from the same camera can use.
    pub fn free_spares_of_gone_photos(&mut self) {
        let wanted = &self.wanted_sizes;
        let is_unwanted = |slot: &mut Slot| self.allocations[&slot.id].photo.is_gone() && !wanted.contains(&slot.bytes);
        let unwanted: Vec<Slot> = self.pool.slots().extract_if(.., is_unwanted).collect();
        for slot in unwanted {
            self.free(slot);
        }
    }

    fn free(&mut self, slot: Slot) {
        self.allocations.remove(&slot.id);
        self.bytes -= slot.bytes;
    }
}
