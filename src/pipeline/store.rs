//! The cache of computed pieces, and the one budget that holds for everything on the device.
//!
//! Views and jobs share it, whatever their photos. When room is needed, what no client wants goes first, and what is on
//! screen goes last. What belongs to a photo that the program has dropped goes at once, however much room there is.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Error;
use super::buffers::{Buffers, Photo, Piece, buffer_bytes};
use super::client::{Client, ViewId};
use crate::gpu::{Buffer, Gpu};
use crate::plan::{Arg, Key, Rect, Stage, StageWork, Table};

const MAX_PIECES_PER_KEY: usize = 1024;
/// How many times its own area the pieces of one stage may cover. A long pan leaves many that overlap.
const MAX_COVERAGE: usize = 3;
/// How many times its own size a piece may leave unused in a buffer.
const MOST_WASTE: usize = 4;

/// What the cache must know about a render that begins.
pub struct Purpose {
    pub photo: Photo,
    pub dragging: bool,
    /// It counts the view that its client has just rendered, so neither may recycle what the other made.
    pub is_histogram: bool,
}

/// What it would cost to lose a value. The least goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    InPlan,
    /// The input of the step being edited, or a whole-image result.
    Costly,
    Source,
}

/// What a client's latest render needs.
#[derive(Default)]
struct Claim {
    /// Its stages and its tables.
    keys: HashMap<Key, Worth>,
    photo: Photo,
    is_histogram: bool,
}

/// A series of renders in which each replaces the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Drag {
    client: Client,
    is_histogram: bool,
}

struct Entry {
    piece: Arc<Piece>,
    photo: Photo,
    last_use: u64,
    /// The drag that made it in passing. Undo will never ask for it.
    drag: Option<Drag>,
}

impl Entry {
    /// No render holds it.
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.piece) == 1
    }
}

pub struct Store {
    pub budget: usize,
    /// The most that has been allocated since the latest render began.
    pub peak: usize,
    /// Whose render is running.
    pub client: Client,
    /// No two stores have the same, so a render that was paused can tell whether its pieces still exist.
    pub id: u64,
    buffers: Buffers,
    entries: HashMap<Key, Vec<Entry>>,
    tables: HashMap<Key, Buffer>,
    table_bytes: usize,
    claims: HashMap<Client, Claim>,
    /// For each paused render, the bytes that it will need beyond those that it holds.
    reserved: HashMap<Client, usize>,
    clock: u64,
}

impl Store {
    pub fn new(budget: usize) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            budget,
            peak: 0,
            client: Client::View(ViewId::CANVAS),
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            buffers: Buffers::default(),
            entries: HashMap::new(),
            tables: HashMap::new(),
            table_bytes: 0,
            claims: HashMap::new(),
            reserved: HashMap::new(),
            clock: 0,
        }
    }

    /// Frees everything. A render that is paused must start its tile again.
    pub fn clear(&mut self) {
        *self = Self { client: self.client, ..Self::new(self.budget) };
    }

    /// Everything on the device: pieces, spare buffers and tables.
    pub fn allocated(&self) -> usize {
        self.buffers.bytes() + self.table_bytes
    }

    /// Notes what the coming render wants, and lets go of what nobody will want again.
    pub fn begin(&mut self, stages: &[Stage], purpose: Purpose) {
        let Purpose { photo, dragging, is_histogram } = purpose;
        self.clock += 1;
        let mut keys = wanted_keys(stages);
        let this_drag = Drag { client: self.client, is_histogram };
        self.entries.retain(|key, entries| {
            if keys.contains_key(key) {
                for entry in entries.iter_mut() {
                    entry.last_use = self.clock;
                    // Some results, such as where each pixel lies, serve all photos of one size.
                    if self.client.is_view() || entry.photo.is_gone() {
                        entry.photo = photo.clone();
                    }
                    if !dragging {
                        entry.drag = None;
                    }
                }
            } else {
                entries.retain(|entry| entry.drag != Some(this_drag) && !entry.photo.is_gone());
            }
            !entries.is_empty()
        });
        if is_histogram && let Some(view) = self.claims.remove(&self.client) {
            keys.extend(view.keys);
        }
        self.claims.retain(|_, claim| !claim.photo.is_gone());
        self.claims.insert(self.client, Claim { keys, photo, is_histogram });
        self.buffers.wanted_sizes =
            stages.iter().map(|stage| buffer_bytes(stage.size.pixels() * stage.format.bytes())).collect();
        self.buffers.free_spares_of_gone_photos();
        let is_unused = |key: &Key| !self.claims.values().any(|claim| claim.keys.contains_key(key));
        let unused = self.tables.extract_if(|key, _| is_unused(key));
        self.table_bytes -= unused.map(|(_, table)| table.bytes()).sum::<usize>();
        if !is_histogram {
            self.peak = self.allocated();
        }
    }

    /// Forgets a client that has finished. Its results stay for others to find.
    pub fn release(&mut self, client: Client) {
        self.claims.remove(&client);
        for entries in self.entries.values_mut() {
            entries.retain(|entry| entry.drag.is_none_or(|drag| drag.client != client));
        }
    }

    /// Keeps `bytes` out of the room that others plan with, while the running render is paused.
    pub fn reserve(&mut self, bytes: usize) {
        self.reserved.insert(self.client, bytes);
    }

    pub fn end_reservation(&mut self) {
        self.reserved.remove(&self.client);
    }

    pub fn has_paused_renders(&self) -> bool {
        !self.reserved.is_empty()
    }

    pub fn pieces(&self, key: Key) -> impl Iterator<Item = &Arc<Piece>> {
        self.entries.get(&key).into_iter().flatten().map(|entry| &entry.piece)
    }

    pub fn buffer(&self, piece: &Piece) -> &Buffer {
        self.buffers.get(piece)
    }

    /// A piece that is `passing` is recycled as soon as its client's drag moves on.
    pub fn insert(&mut self, stage: &Stage, piece: Arc<Piece>, passing: bool) {
        let claim = self.claims.entry(self.client).or_default();
        let drag = passing.then_some(Drag { client: self.client, is_histogram: claim.is_histogram });
        let entries = self.entries.entry(stage.key).or_default();
        entries.retain(|entry| !piece.rect.contains(entry.piece.rect));
        entries.push(Entry { piece, photo: claim.photo.clone(), last_use: self.clock, drag });
        let area = |entries: &[Entry]| entries.iter().map(|entry| entry.piece.rect.pixels()).sum::<usize>();
        while entries.len() > MAX_PIECES_PER_KEY || area(entries) > MAX_COVERAGE * stage.size.pixels() {
            entries.remove(0);
        }
    }

    /// What could be allocated if everything that no render holds were evicted.
    pub fn room(&self) -> usize {
        let available = self.budget + self.idle_bytes(|_| true) + self.buffers.spare_bytes();
        available.saturating_sub(self.allocated() + self.reserved.values().sum::<usize>())
    }

    /// The part of [`Self::room`] that could be had only by evicting what a view is using.
    pub fn bytes_on_screen(&self) -> usize {
        self.idle_bytes(|key| self.worth_to_views(key).is_some())
    }

    fn idle_bytes(&self, is_counted: impl Fn(Key) -> bool) -> usize {
        let entries = self.entries.iter().filter(|(key, _)| is_counted(**key)).flat_map(|(_, entries)| entries);
        entries.filter(|entry| entry.is_idle()).map(|entry| entry.piece.bytes()).sum()
    }

    /// An unwritten piece, from the pool if it has a buffer of that size.
    pub fn piece(&mut self, gpu: &Gpu, rect: Rect, pixel_bytes: usize) -> Result<Piece, Error> {
        self.piece_within(gpu, rect, pixel_bytes, 0)
    }

    /// The same. When the budget is full, it takes a spare buffer that is up to `slack` bytes too large, because a GPU
    /// needs longer to free one and allocate another than to fill it.
    pub fn piece_within(&mut self, gpu: &Gpu, rect: Rect, pixel_bytes: usize, slack: usize) -> Result<Piece, Error> {
        let bytes = buffer_bytes(rect.pixels() * pixel_bytes);
        let photo = self.claims.get(&self.client).map(|claim| claim.photo.clone()).unwrap_or_default();
        loop {
            if let Some(piece) = self.buffers.reuse(bytes..=bytes, rect, &photo) {
                return Ok(piece);
            }
            if self.may_allocate(bytes) {
                let piece = self.buffers.add(gpu.allocate(bytes)?, rect, &photo);
                self.peak = self.peak.max(self.allocated());
                return Ok(piece);
            }
            if let Some(piece) = self.buffers.reuse(bytes..=bytes + slack.min(MOST_WASTE * bytes), rect, &photo) {
                return Ok(piece);
            }
            self.give_up_one(gpu, bytes)?;
        }
    }

    pub fn load_table(&mut self, gpu: &Gpu, table: &Table) -> Result<(), Error> {
        if self.tables.contains_key(&table.key) {
            return Ok(());
        }
        let bytes: &[u8] = bytemuck::cast_slice(&table.values);
        while !self.may_allocate(bytes.len()) {
            self.give_up_one(gpu, bytes.len())?;
        }
        self.tables.insert(table.key, gpu.constant(bytes)?);
        self.table_bytes += bytes.len();
        self.peak = self.peak.max(self.allocated());
        Ok(())
    }

    pub fn table(&self, table: &Table) -> &Buffer {
        &self.tables[&table.key]
    }

    /// Spare buffers of sizes that nobody asks for must not pile up either.
    fn may_allocate(&self, bytes: usize) -> bool {
        self.allocated() + bytes <= self.budget && self.buffers.unwanted_bytes() <= self.budget / 4
    }

    /// Frees a spare buffer, or else evicts a piece, whose buffer then is spare, to make room for `bytes`.
    fn give_up_one(&mut self, gpu: &Gpu, bytes: usize) -> Result<(), Error> {
        if self.buffers.spare_bytes() == 0 {
            return self.evict_one();
        }
        // The driver frees a buffer only when the commands that use it have run.
        gpu.finish()?;
        self.buffers.free_a_spare((self.allocated() + bytes).saturating_sub(self.budget));
        Ok(())
    }

    fn evict_one(&mut self) -> Result<(), Error> {
        let candidates = self.entries.iter().filter_map(|(&key, entries)| {
            // A key's pieces are in order of age.
            let index = entries.iter().position(Entry::is_idle)?;
            let rank = (self.worth_to_views(key), self.worth_to(key, |_| true), entries[index].last_use);
            Some((rank, key, index))
        });
        let (_, key, index) = candidates.min_by_key(|(rank, ..)| *rank).ok_or(Error::Budget(self.budget))?;
        self.entries.entry(key).or_default().remove(index);
        Ok(())
    }

    fn worth_to_views(&self, key: Key) -> Option<Worth> {
        self.worth_to(key, Client::is_view)
    }

    fn worth_to(&self, key: Key, is_counted: impl Fn(Client) -> bool) -> Option<Worth> {
        let claims = self.claims.iter().filter(|(client, _)| is_counted(**client));
        claims.filter_map(|(_, claim)| claim.keys.get(&key).copied()).max()
    }

    /// Drops every piece that no render holds. Their buffers stay, for the next photo.
    pub fn recycle(&mut self) {
        self.forget(self.entries.keys().copied().collect());
    }

    /// Drops every piece that no render holds, but for the sources that are in use.
    pub fn forget_results(&mut self) {
        let keys = self.entries.keys().copied().filter(|&key| self.worth_to(key, |_| true) != Some(Worth::Source));
        self.forget(keys.collect());
    }

    /// Drops the running render's own results, so that its next tile holds none. A job leaves those that are on screen.
    pub fn forget_own_results(&mut self) {
        let is_own_result =
            |key: Key| self.worth_to(key, |client| client == self.client).is_some_and(|worth| worth != Worth::Source);
        let may_drop = |key: Key| self.client.is_view() || self.worth_to_views(key).is_none();
        let keys = self.entries.keys().copied().filter(|&key| is_own_result(key) && may_drop(key));
        self.forget(keys.collect());
    }

    fn forget(&mut self, keys: Vec<Key>) {
        for key in keys {
            self.entries.entry(key).or_default().retain(|entry| !entry.is_idle());
        }
    }
}

fn wanted_keys(stages: &[Stage]) -> HashMap<Key, Worth> {
    let mut keys = HashMap::new();
    for stage in stages {
        let worth = match stage.task {
            StageWork::Upload(_) => Worth::Source,
            _ if stage.frontier.is_some() || stage.is_whole() => Worth::Costly,
            _ => Worth::InPlan,
        };
        keys.insert(stage.key, worth);
        for arg in &stage.args {
            if let Arg::Table(table) = arg {
                keys.insert(table.key, Worth::InPlan);
            }
        }
    }
    keys
}
