//! Device memory: a budget, a pool of spare buffers, and the cache of computed pieces.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Error;
use crate::gpu::{Buffer, Gpu};
use crate::plan::{Arg, Key, Rect, Stage, Table, Task};

const MAX_PIECES_PER_KEY: usize = 1024;

/// Buffer sizes come in steps of at most a sixteenth, so that tiles of nearly one size share buffers.
pub fn buffer_bytes(bytes: usize) -> usize {
    bytes.next_multiple_of((bytes.next_power_of_two() / 32).max(256))
}

/// One region of one stage's result. It never changes once written, and its buffer returns to the pool on drop.
pub struct Piece {
    pub rect: Rect,
    buffer: Option<Buffer>,
    pool: Rc<RefCell<Vec<Buffer>>>,
}

impl Piece {
    pub fn buffer(&self) -> &Buffer {
        self.buffer.as_ref().expect("a piece has its buffer until it is dropped")
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.pool.borrow_mut().extend(self.buffer.take());
    }
}

/// What it would cost to lose a value. The least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    InPlan,
    /// The input of the step being edited, or a whole-image result.
    Costly,
    Source,
}

struct Entry {
    piece: Rc<Piece>,
    last_use: u64,
    /// Made in the middle of a drag, so undo will never ask for it.
    passing: bool,
    aside: bool,
}

impl Entry {
    fn is_idle(&self) -> bool {
        Rc::strong_count(&self.piece) == 1
    }
}

#[derive(Default)]
pub struct Store {
    pub budget: usize,
    /// Everything on the device: pieces, spare buffers and tables.
    pub allocated: usize,
    pub peak: usize,
    entries: HashMap<Key, Vec<Entry>>,
    tables: HashMap<Key, Buffer>,
    pool: Rc<RefCell<Vec<Buffer>>>,
    wanted: HashMap<Key, Worth>,
    clock: u64,
    aside: bool,
}

impl Store {
    pub fn new(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    /// Notes what the coming render wants, and recycles what a drag has left behind. A render that is `aside`
    /// goes with the one before it, and neither recycles what the other made.
    pub fn begin(&mut self, stages: &[Stage], dragging: bool, aside: bool) {
        (self.clock, self.aside) = (self.clock + 1, aside);
        let worth = |stage: &Stage| match stage.task {
            Task::Upload(_) => Worth::Source,
            _ if stage.frontier.is_some() || stage.is_whole() => Worth::Costly,
            _ => Worth::InPlan,
        };
        let wanted: HashMap<Key, Worth> = stages.iter().map(|stage| (stage.key, worth(stage))).collect();
        self.entries.retain(|key, entries| {
            if wanted.contains_key(key) {
                for entry in entries.iter_mut() {
                    (entry.last_use, entry.passing) = (self.clock, entry.passing && dragging);
                }
            } else {
                entries.retain(|entry| !entry.passing || entry.aside != aside);
            }
            !entries.is_empty()
        });
        if aside {
            return self.wanted.extend(wanted);
        }
        self.wanted = wanted;
        let args = || stages.iter().flat_map(|stage| &stage.args);
        let unused = |key: &Key| !args().any(|arg| matches!(arg, Arg::Table(table) if table.key == *key));
        self.allocated -= self.tables.extract_if(|key, _| unused(key)).map(|(_, table)| table.bytes()).sum::<usize>();
        self.peak = self.allocated;
    }

    pub fn pieces(&self, key: Key) -> impl Iterator<Item = &Rc<Piece>> {
        self.entries.get(&key).into_iter().flatten().map(|entry| &entry.piece)
    }

    pub fn insert(&mut self, stage: &Stage, piece: Rc<Piece>, passing: bool) {
        let entries = self.entries.entry(stage.key).or_default();
        entries.retain(|entry| !piece.rect.contains(entry.piece.rect));
        entries.push(Entry { piece, last_use: self.clock, passing, aside: self.aside });
        // A long pan leaves many overlapping pieces.
        let area = |entries: &[Entry]| entries.iter().map(|entry| entry.piece.rect.pixels()).sum::<usize>();
        while entries.len() > MAX_PIECES_PER_KEY || area(entries) > 3 * stage.size.pixels() {
            entries.remove(0);
        }
    }

    /// What could be allocated if everything that no render holds were evicted.
    pub fn room(&self) -> usize {
        let idle = self.entries.values().flatten().filter(|entry| entry.is_idle());
        let idle: usize = idle.map(|entry| entry.piece.buffer().bytes()).sum();
        (self.budget + idle + self.spare()).saturating_sub(self.allocated)
    }

    pub fn spare(&self) -> usize {
        self.pool.borrow().iter().map(Buffer::bytes).sum()
    }

    /// An unwritten piece, from the pool if it has a buffer of that size.
    pub fn piece(&mut self, gpu: &Gpu, rect: Rect, pixel_bytes: usize) -> Result<Piece, Error> {
        let bytes = buffer_bytes(rect.pixels() * pixel_bytes);
        let buffer = loop {
            // The newest is the likeliest to be in a CPU's cache.
            let spare = self.pool.borrow().iter().rposition(|buffer| buffer.bytes() == bytes);
            if let Some(index) = spare {
                break self.pool.borrow_mut().remove(index);
            }
            if !self.relieve(gpu, bytes)? {
                break self.count(gpu.allocate(bytes)?);
            }
        };
        Ok(Piece { rect, buffer: Some(buffer), pool: Rc::clone(&self.pool) })
    }

    pub fn load_table(&mut self, gpu: &Gpu, table: &Table) -> Result<(), Error> {
        if !self.tables.contains_key(&table.key) {
            let bytes: &[u8] = bytemuck::cast_slice(&table.values);
            while self.relieve(gpu, bytes.len())? {}
            let buffer = self.count(gpu.constant(bytes)?);
            self.tables.insert(table.key, buffer);
        }
        Ok(())
    }

    pub fn table(&self, table: &Table) -> &Buffer {
        &self.tables[&table.key]
    }

    fn count(&mut self, buffer: Buffer) -> Buffer {
        self.allocated += buffer.bytes();
        self.peak = self.peak.max(self.allocated);
        buffer
    }

    /// Takes one step towards making room for `bytes`. False once there is room.
    fn relieve(&mut self, gpu: &Gpu, bytes: usize) -> Result<bool, Error> {
        if self.allocated + bytes <= self.budget && self.spare() <= self.budget / 4 {
            return Ok(false);
        }
        if self.pool.borrow().is_empty() {
            return if self.evict_one() { Ok(true) } else { Err(Error::Budget(self.budget)) };
        }
        // The driver frees a buffer only when the commands that use it have run.
        gpu.finish()?;
        self.allocated -= self.pool.borrow_mut().remove(0).bytes();
        Ok(true)
    }

    /// Frees what it can until at most `bytes` are in use.
    pub fn shrink_to(&mut self, gpu: &Gpu, bytes: usize) {
        while self.allocated > bytes && self.relieve(gpu, self.budget - bytes).unwrap_or(false) {}
    }

    fn evict_one(&mut self) -> bool {
        let idle = self.entries.iter().flat_map(|(key, entries)| {
            let worth = self.wanted.get(key).copied();
            let idle = entries.iter().enumerate().filter(|(_, entry)| entry.is_idle());
            idle.map(move |(index, entry)| ((worth, entry.last_use, index), *key))
        });
        let Some(((_, _, index), key)) = idle.min_by_key(|(order, _)| *order) else { return false };
        self.entries.entry(key).or_default().remove(index);
        true
    }

    /// Drops every piece that no render holds, but for the sources of the last one.
    pub fn forget_results(&mut self) {
        for (key, entries) in &mut self.entries {
            entries.retain(|entry| !entry.is_idle() || self.wanted.get(key) == Some(&Worth::Source));
        }
    }
}
